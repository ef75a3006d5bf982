"""From a table, or a caller's X and y, to the cases that are counted: their outcome, groups, time and splits."""
