"""Studies of a game. `simulate`, `compare`, `balance` and `tune` are presets of one pipeline.

| step | where | gives |
| --- | --- | --- |
| play many games, within a budget | `running/` | exact sums |
| measure | `experiments/` | typed results |
| decide what may be said | `findings/` | findings, each with its standing |
| look for a change that removes a finding | `suggestions.py` | a `--set` |
| write it down | `report/` | JSON, and one document for the terminal and for HTML |
"""
