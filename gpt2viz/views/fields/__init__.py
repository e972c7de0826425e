"""The fields of `ViewState`, with one module for each tab."""
