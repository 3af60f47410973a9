"""Reads a file's bytes into a tree of YAML nodes, or into the rows of a sheet, and keeps every position.

`yaml_tree` builds the `nodes` from PyYAML's events, and leaves every scalar as text. `sheets` has the rows and tables,
which `separated` reads from CSV and TSV, and `workbook` from the spreadsheet formats.
"""
