"""A just-in-time compiler for a small part of Python, in which the bots, the search and the adapters are written.

A *kernel* is a method of a dataclass in that subset, which `intrinsics.py` describes. The Python engine runs it as it
is, and `compiler.py` translates the same text to LLVM IR, so both give the same result. `runner.py` calls the machine
code. Kernels play a game through a `Simulator`.
"""
