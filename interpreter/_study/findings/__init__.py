"""What may be said about a game. A finding is one class, with its test and its words.

To add one to `balance`, subclass `Finding` and list it in `balance.FINDINGS`. `matches` has those of `simulate` and
`compare`, and `variants` those that compare two studies.
"""
