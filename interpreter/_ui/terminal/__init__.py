"""A match in the terminal.

`terminal` is the loop of `charon play`, and `picking` builds a move from what is typed. `screen` prints, for the other
commands too.
"""
