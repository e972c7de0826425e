"""The public API. Invalid arguments raise `InputError`."""
