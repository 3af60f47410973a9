"""Imperfect information: what one seat sees and knows. `Knowledge` is the entry point.

`visibility` gives a seat's view of one state. `history` replays a game with trace events, and keeps what `diff` says
that the seat saw change, and the effects that `openings` says did something. That observation history identifies the
seat's information set, and `determinize/` samples games from it. `random_testing` uses those samples to
find rules that leak a secret.
"""
