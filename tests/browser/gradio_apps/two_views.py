"""Two views beside a `gr.Plot`, on a tiny model. The first argument is the model's directory."""

import sys

import gradio as gr
import plotly.graph_objects as go

import gpt2viz

model = gpt2viz.load(sys.argv[1], "cpu")
THEME = gr.themes.Base(font=["sans-serif"], font_mono=["monospace"]).set(block_background_fill="#fffbea")


def trace_text(text):
    return model.trace(text) if text else None


def append_event(log, event: gr.SelectData):
    return f"{log}{event.index} {event.value} {event.layer}.{event.head} {event.level};"


with gr.Blocks(analytics_enabled=False) as demo:
    text = gr.Textbox("one two three", label="Text")
    with gr.Row():
        left = gpt2viz.AttentionView(trace_text(text.value), layer=1, head=2, elem_id="left")
        right = gpt2viz.AttentionView(
            trace_text("a b c d"), head=None, panels=["heatmap", "table"], label="Mean", elem_id="right"
        )
    gr.Plot(go.Figure(go.Pie(values=[1, 2])), elem_id="plot")  # a trace type that the views' plotly.js lacks
    gr.HTML('<p id="host" class="panel hint">The host</p>')
    log = gr.Textbox(label="Events")
    words = gr.Textbox(label="Words")
    text.change(trace_text, text, left, trigger_mode="always_last")
    left.select(append_event, log, log, trigger_mode="multiple")
    gr.Button("Read words").click(lambda trace: " ".join(trace.words), left, words, trigger_mode="multiple")
    gr.Button("Select 0.2").click(
        lambda: gpt2viz.AttentionView(layer=0, head=2), outputs=left, trigger_mode="multiple"
    )
    gr.Button("Return a string").click(lambda: "text", outputs=left)

demo.launch(theme=THEME)
