"""Runs the rules on only what one seat knows, to tell what is certain.

This is abstract interpretation. `masking` replaces whatever the seat does not see by `Unknown`, a number that can be
passed on and added to, but not tested. So a result cannot reveal a secret, and it holds whatever the secrets are.

- `unknown`: that number, and the code generator for it. `masking`: a seat's memory, and formulas on it.
- `choices`: what the text of the rules says about each choice and move.
- `probe`: runs from one answer, as far as what follows is certain. `trial`: tries a move, and its further choices.
"""
