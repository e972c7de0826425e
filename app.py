"""Serve the page. `python app.py` is the `gpt2viz` command, and `gradio app.py` reloads on every edit."""

import os

import gpt2viz
from gpt2viz.cli import main

if __name__ != "__main__":
    demo = gpt2viz.create_app()
elif "GRADIO_WATCH_DIRS" in os.environ:  # set by `gradio app.py`
    demo = gpt2viz.create_app(hosted=False)
    demo.launch()
else:
    main()
