"""The figures of the HCBR page."""
