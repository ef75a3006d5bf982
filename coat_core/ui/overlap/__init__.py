"""The overlap lab: its settings, and the picture that follows them."""
