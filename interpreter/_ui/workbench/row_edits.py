"""Unsaved changes to the rows of CSV files.

They are kept by card and field, and not as text, so they still fit after a spreadsheet has sorted or saved the file.
"""

from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

from ..._source.sheets.words import Data


class Card(NamedTuple):
    kind: str
    name: str


@dataclass
class RowEdit:
    values: dict[str, Data] = field(default_factory=dict)
    had: dict[str, str] = field(default_factory=dict)
    """What the cells of each field held when it was changed."""
    new_label: str = ""
    """The name of a card that has no row yet."""


SheetEdits = dict[Card, RowEdit]


def as_state(edits: SheetEdits) -> list[Any]:
    return [[*card, asdict(edit)] for card, edit in edits.items()]


def restore(edits: SheetEdits, state: list[Any]) -> None:
    """Adds those of a stopped workbench. Where both have changed a field, the one that is there stays."""
    for kind, name, stored in state:
        edit = edits.setdefault(Card(kind, name), RowEdit(new_label=stored["new_label"]))
        edit.values = stored["values"] | edit.values
        edit.had = stored["had"] | edit.had
