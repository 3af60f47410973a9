"""What a seat could have counted, kept as extra state in a copy of the rules.

This is state augmentation: a few running tallies stand in for the seat's whole history. `plan.py` decides what to keep,
`instrument.py` adds the statements that keep it, and `mirror.py` follows a real game in the augmented one. A tally is
updated only from what its owner sees, and has a `seen_by` like any other state, so it gives no secret away.
"""
