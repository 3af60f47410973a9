"""The league: several kinds of agent learn side by side, and a round robin picks the champion.

No one method wins every kind of game. So the run has rounds. In each, every member has a `turn` of practice. Then they
play a `tournament`, and `league` gives the next round's time to those that are doing best.
"""
