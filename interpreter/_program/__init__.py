"""The intermediate representation (IR), its passes and its analyses. A `Program` is a game lowered to it.

The IR is structured code over integers and arrays of integers. A game's whole state is one flat array, the memory.

- The IR: `expr`, `code` and `trace_events` define it, `builder` writes it, `listing` prints it, and `evaluate`
  interprets it at compile time. `values` says how a bag or a list is stored, and `layout` where the state lies.
- Passes: `coroutines` turns the code into a state machine that can wait at each yield point, `frames` moves the locals
  that must survive the wait into the memory, and `recursion` adds a stack for them.
- Analyses: `liveness`, `trip_counts`, `intervals` and `taint`. Interval analysis is abstract interpretation with
  widening (Cousot and Cousot, "Abstract interpretation: a unified lattice model", 1977). Taint analysis follows
  explicit and implicit flows (Denning and Denning, "Certification of programs for secure information flow", 1977).
"""
