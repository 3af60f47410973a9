"""Writes a report down. `as_json` gives its JSON. `matches` and `balance` lay it out as a `Document`, which the command
line prints and `html` turns into a page."""
