"""Attention and weight tying in a Gradio app. Run it with `python gradio_app.py`."""

import gradio as gr

import gpt2viz

tied_model = gpt2viz.load("gpt2")  # lm_head is the token embedding
untied_model = tied_model.untied()  # the same body with a new, random lm_head


def trace_text(text, is_tied):
    if not text.strip():
        return None, None
    try:
        trace = (tied_model if is_tied else untied_model).trace(text)
    except gpt2viz.InputError as error:
        raise gr.Error(str(error)) from None
    return trace, trace.predictions(5).round(4)


def describe_selection(event: gr.SelectData):
    return f"{event.value} (position {event.index}), layer {event.layer}, head {event.head}"


with gr.Blocks(title="GPT-2 attention", analytics_enabled=False) as demo:
    text = gr.Textbox("The cat sat on the mat", label="Sentence")
    view = gpt2viz.AttentionView(layer=0, head=11, panels=["sentence", "heads", "heatmap", "table"])
    with gr.Row():
        with gr.Column():
            tying = gr.Checkbox(True, label="Tie lm_head to the token embedding")
            selection = gr.Textbox(label="Selection, as Python receives it", interactive=False)
        predictions = gr.Dataframe(label="Next token")
    events = [demo.load, text.change, tying.change]
    gr.on(
        events,
        trace_text,
        [text, tying],
        [view, predictions],
        trigger_mode="always_last",
        show_progress="hidden",
    )
    view.select(describe_selection, outputs=selection, trigger_mode="always_last")

if __name__ == "__main__":
    demo.launch()
