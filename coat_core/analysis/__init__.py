"""Ranking measures, diagnosing a table, and learning a measure."""
