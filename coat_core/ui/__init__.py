"""Session state, caching, shared widgets and escaping for the pages."""
