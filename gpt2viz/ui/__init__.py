"""The Gradio app that hosts the page."""
