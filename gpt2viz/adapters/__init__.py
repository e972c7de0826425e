"""One interface, `ModelAdapter`, over every supported network."""
