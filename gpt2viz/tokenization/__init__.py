"""Convert text to token ids, readable labels and words."""
