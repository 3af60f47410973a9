"""The compiler: from a rule file to checked `Rules`, and from those to a `Program`.

`check/` is the front end, which resolves names and checks types, once for every player count. `lower/` generates IR for
one player count. `checked` runs the front end on a file, `item_fields` applies `--set ITEM.FIELD`, and `scenario`
replaces the rules' `play` with a position to start from.
"""
