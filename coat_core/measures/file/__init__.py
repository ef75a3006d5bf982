"""The measure file: JSON with a version, which every later release reads. docs/design.md describes its fields."""
