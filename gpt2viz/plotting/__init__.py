"""Plotly figures.

A figure is built as a dict, which `go.Figure` and plotly.js both read. Plotly's Python validation is too slow
to run on each keystroke.
"""
