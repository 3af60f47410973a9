"""What plays: policies, the search, and the league that trains them.

| to do this | look in |
| --- | --- |
| choose a move | `policy.py` has the interface. `plan.py`, `policy_network.py` and `search/` implement it |
| play a game with any policies | `rollout.py` |
| give a bot a name | `registry.py` |
| describe a position as numbers | `features/`, with the tallies of `memory/` |
| learn | `training/` has a trainer for each kind of agent, and `league/` shares the time out among them |

An `Agent` is what was learned, as arrays. `bot_file.py` stores one by the names of its features.
"""
