"""HCBR's experiments: a walk through a small example, held-out studies of a table, and the published table."""
