"""The Python engine: translates each block of the IR to a Python function, and runs those in a trampoline.

`source` and `expressions` generate the code, `engine` runs it, and `run` is a game in progress. Only this engine can
report trace events and word an error. `checking` is a variant for tests, which asserts every value's bounds.
"""
