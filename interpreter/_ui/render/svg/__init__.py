"""A game as data, which the modules in `page/` make into elements, and which the printed kit sets on paper.

- `view`: all that one viewer's page shows. Its parts are `table`, `prompt`, `scores` and `recent`.
- `grids`, `maps`, `tiles`: the boards. `contents` sorts what lies on a place, `cells` draws it, and `shapes` is SVG.
- `faces`, `card_text`, `looks`, `pictures`: cards, and the names, colours, symbols and images of items.
- `answers`: what a page asks for when it needs it, such as the `guide` and the `refusals`, which `conditions` words.
- `glossary`: what a card's keywords and fields mean.
- `piles`: where the things lie that a move can name.
- `explain`: evaluates a term of the rules, and says in words what decided its value.
"""
