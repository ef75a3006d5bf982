"""Fit a measure to an outcome. This is ours, not the papers'."""
