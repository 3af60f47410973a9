"""Bytes to a tree of YAML nodes, or a sheet to rows, with positions kept."""
