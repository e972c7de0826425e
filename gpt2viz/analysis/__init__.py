"""Functions of recorded activations. Nothing here runs a network."""
