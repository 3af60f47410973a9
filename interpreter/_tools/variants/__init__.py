"""Seeing what rules say and how they differ: `show`, `diff` and `export`."""
