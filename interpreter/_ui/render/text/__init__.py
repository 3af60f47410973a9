"""A game as text.

- `scene`: the state as one viewer sees it. A *holding* is one piece of state with its value, such as a hand.
- `words`: values and names, as a player reads them.
- `table_text`: a scene as lines. `log`: events as lines. `transfers`: a data-flow analysis that the log needs.
- `quotes`: the card text behind a part of the rules.
- `consequences`: what a move will do, of which `changes` words the state. `present`: the values that hold now.
- `sorts`: which kinds are goods, and which are cards.
- `sentences`: moves in the words of `display`. `terms`, `rulebook`: expressions and statements in plain words.
- `score_terms`: the parts of a score.
- `question`, `ending`: what a seat is asked, and the result.
"""
