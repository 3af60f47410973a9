"""Card text: reads what is printed on an item with the game's `phrases`, and turns it into ordinary powers.

`words` is the lexer. A phrase has a pattern (`patterns`) and a meaning (`meanings`), and `phrasebook` holds a game's.
`chart` is a bottom-up chart parser, and `reader` picks a text's one reading from it. `expansion` is a hygienic macro
expander, from a reading to the text of effects. `prediction` finds what could have stood at a word, for the editors
and for `mistakes`, whose hints have `examples` and the stubs of `shapes`. No word of any language is in here: those
are in `rules/phrases/`.
"""
