"""The front end: name resolution and type checking, from syntax trees to `Rules`.

`checker` goes through the document's sections. `statements` and `expressions` have a method for each rule of the
grammar, and `names` is the symbol table. An expression gets the type that its context expects as a hint, which settles
the meaning of an item's name. A wrong one gets an error type that agrees with all others, so each mistake is reported
once.

Checks of the whole program come last: `calls` (recursion and speculation), `at_once`, `copies`, `stale_filters`,
`strategies` and `unused`.
"""
