"""Use a measure: find similar cases, say why, and keep only the cases that matter."""
