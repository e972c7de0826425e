from gpt2viz.cli import main

main()
