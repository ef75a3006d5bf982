"""The Hardness page."""
