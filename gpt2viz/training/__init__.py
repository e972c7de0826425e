"""Train and store the twins and the date model."""
