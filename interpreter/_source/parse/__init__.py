"""The parser of the effect language, from text to syntax trees.

`words` is the lexer. `lines` parses one line at a time, with Lark's LALR parser and `grammar/effects.lark`, and decides
by context whether a word is a keyword. `blocks` nests the lines by their indentation, so that a syntax error spoils
only its own line. `syntax` is the tree, and `tables` loads the precomputed parse tables.
"""
