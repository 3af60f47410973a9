"""`new`: the start of a game or a variant."""
