"""How a field of a result appears in JSON. A plain field appears under its own name."""

HIDDEN = {"json": "hidden"}
OPTIONAL = {"json": "optional"}
"""It is left out if it is None."""
INLINE = {"json": "inline"}
"""Its own fields appear in its place."""
