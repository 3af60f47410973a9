"""Searches. Each keys its nodes by position, proves what it can, and gives the statistics of its root.

| file | method |
| --- | --- |
| `uct` | UCT with a solver, on information sets where there are secrets. It takes any `Evaluator` |
| `best_first` | best-first minimax on a value network, with expectations at draws |
| `solver` | depth-first proof search with a transposition table, for small games of two sides |
"""
