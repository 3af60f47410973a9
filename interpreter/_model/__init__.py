"""The typed syntax tree: what the rules are once the checker has resolved every name.

`types`, `terms` (expressions) and `statements` define the nodes, and `rules` holds a whole game, for every player
count. Each sort of node is a closed union. Code takes it apart with `match` and `assert_never`, so mypy names every
place that a new node needs.

Three modules answer questions about the tree: `footprint` gives a statement's side effects, `reach` is the call graph,
and `visibility` says whether a seat may see a piece of state.
"""
