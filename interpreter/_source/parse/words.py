"""The reserved words. The lexer does not know them: the parser decides whether a word is a keyword."""

_RESERVED_WORDS = "and or not in if then else for where by from to of as true false none chooses"
RESERVED = frozenset(_RESERVED_WORDS.split())
"""The words that cannot name a variable."""
