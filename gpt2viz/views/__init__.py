"""The state and data that the browser renders."""
