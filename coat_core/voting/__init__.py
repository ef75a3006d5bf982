"""What the nearest cases say about a row, and how well they do. All of this is ours, not the papers'."""
