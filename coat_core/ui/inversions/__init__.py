"""The Inversions page."""
