"""What a hosted game adds to its record. They are comment lines, so that any release reads the record."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple


class Note(NamedTuple):
    """`step` is how many steps lay before it."""

    step: int
    seat: int
    name: str
    text: str


def remark(sort: str, *values: object) -> str:
    """JSON's escapes keep any text on one line."""
    return f"# {sort} {json.dumps(values)}"


def remarks(text: str, sort: str, *types: type) -> Iterator[list[Any]]:
    """Those whose values have these types."""
    for line in text.splitlines():
        with suppress(ValueError, TypeError, RecursionError):
            if line.startswith(f"# {sort} ") and list(map(type, values := json.loads(line[len(sort) + 3 :]))) == [
                *types
            ]:
                yield values


def notes_in(text: str) -> list[Note]:
    return [Note(*values) for values in remarks(text, "note", int, int, str, str)]
