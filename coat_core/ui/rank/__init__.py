"""The Rank page."""
