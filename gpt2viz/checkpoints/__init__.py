"""Locate, convert, load and save model weights."""
