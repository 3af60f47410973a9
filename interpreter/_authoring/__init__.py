"""The tools for writing rules, as libraries that the command line, the workbench and the editor share.

`check/` finds mistakes and runs rule tests, `variants/` prints, compares and exports rules, and `new/` starts a game.
"""
