"""What the seats are called, once people have given their names."""

import re
from collections.abc import Mapping

from ...._model.rules import Rules
from .words import seat_words


class SeatNames:
    def __init__(self, rules: Rules, names: Mapping[int, str] | None = None) -> None:
        self.rules = rules
        self.names = names or {}

    def of(self, seat: int) -> str:
        """A seat that the game labels keeps its label: `White (Ann)`."""
        label = seat_words(self.rules, seat)
        name = self.names.get(seat)
        if not name:
            return label
        return name if label == f"p{seat + 1}" else f"{label} ({name})"

    def put_in(self, text: str) -> str:
        """Replaces each `p1`, `p2` and so on. It is the last step, so that a name stays as it was typed."""
        return re.sub(r"\bp([1-9]\d?)\b", lambda seat: self.of(int(seat[1]) - 1), text)
