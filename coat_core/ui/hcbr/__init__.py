"""The views of the HCBR page."""
