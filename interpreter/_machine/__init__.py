"""The back ends: run a `Program` as generated Python (`python/`) or as machine code (`native/`).

`Machine` chooses between them by tiered compilation: it starts in Python, and compiles once that would be quicker. A
`Run` is one game in progress, with the same interface on both. The two engines must agree in every step, and the tests
compare them. `jit/` compiles the bots' inner loops from a subset of Python.
"""
