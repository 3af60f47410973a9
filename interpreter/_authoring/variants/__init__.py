"""`charon show`, `diff` and `export`, which turn checked rules back into text.

`show` gives the merged rules as plain data. `diff` and `variant_of` compare two such trees, key by key. `export` writes
a kind as a sheet, after `old_sheet` has made sure that this overwrites none of the designer's work.
"""
