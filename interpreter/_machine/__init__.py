"""Runs a `Program`, as generated Python or as machine code."""
