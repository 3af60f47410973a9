"""Lowering: generates IR from checked rules, for one player count, in one pass over the tree.

`game` is the driver. `statements` and `expressions` each have one `match` over their nodes, and hand the larger cases
to a module of their own: `choices`, `draws`, `routines`, `reductions`, `sorting`, `boards`, `graph` and others.

The optimisations happen as the code is written: constant folding and tabulation (`constants`), inlining and
specialisation (`inlining`, `calls`), loop fusion (`fusion`), and conditions on whole sets (`masks`, `bitboard/`).
"""
