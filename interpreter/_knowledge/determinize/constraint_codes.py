"""Encodes the lines of a history as numbers, so that generated code can compare a game with them.

A line is a code, the count of the numbers that follow, and those numbers.
"""

from ..._model.types import BagType, Field, SetType, Type
from ..._program.evaluate import members
from ..._program.expr import words_for
from ..._program.program import Program
from ..._program.values import amounts
from ..visibility import Hidden, Seen

HEAD = 2
MOVED = -1
REVEALED = -2


def is_wide(type_: Type) -> bool:
    """Whether it is a set that one number cannot hold. Its members are listed instead."""
    return isinstance(type_, SetType) and words_for((1 << len(type_.kind.items)) - 1) > 1


def line(code: int, type_: Type, seen: Seen) -> list[int]:
    if isinstance(seen, Hidden):
        numbers = [seen.count or 0]
    elif isinstance(seen, int):
        numbers = members(seen) if is_wide(type_) else [seen]
    elif isinstance(type_, BagType):
        numbers = [seen[0], *(number for pair in amounts(type_, seen).items() for number in pair)]
    else:
        numbers = list(seen[1:])
    return [code, len(numbers), *numbers]


class Codes:
    """The code of each sort of line.

    A piece of state has two for each holder: one if it is seen, and the next if hidden.
    """

    def __init__(self, program: Program) -> None:
        self.first_ref: dict[Field, int] = {}
        self.ref_count = 0
        for field in program.rules.state:
            self.first_ref[field] = self.ref_count
            self.ref_count += field.holders
        self._shown: dict[str, int] = {}

    def of_state(self, field: Field, holder: int, seen: Seen) -> int:
        code = 2 * (self.first_ref[field] + holder)
        return code + 1 if isinstance(seen, Hidden) else code

    def of_shown(self, type_: Type) -> int:
        return self._shown.setdefault(str(type_), REVEALED - 1 - len(self._shown))
