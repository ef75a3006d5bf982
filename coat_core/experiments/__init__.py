"""The papers' experiments: seeded functions that return data frames."""
