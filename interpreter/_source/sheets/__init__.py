"""`items: {from: ...}`: reads a designer's own sheet as the items of a kind.

`items` is the entry point. `finding` locates the table, `columns` and `rows` classify its parts, and `values` converts
its cells. Each classification is a heuristic with a certainty (`verdict`), and a doubtful one is reported.
"""
