"""Write directories that a hosting service can run."""
