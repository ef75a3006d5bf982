"""Rank measures by their inversion rate, and say what the ranking means."""
