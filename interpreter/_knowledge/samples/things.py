"""The items and numbers that answers name."""

from collections.abc import Mapping
from functools import lru_cache
from typing import TypeAlias

from ..._machine.batch import Offers, numbers_in
from ..._model.types import Kind
from ..._program.moves import MoveTable, Told
from ..._program.program import Stop

Thing: TypeAlias = tuple[Kind | None, int]
"""An item, or with no kind a number."""
_MOST_REMEMBERED = 50_000


def things_in(move: Told) -> list[Thing]:
    return [(argument[0].item_kind, argument[1]) for argument in move.arguments if argument]


class Things:
    def __init__(self, moves: MoveTable) -> None:
        self._program = moves.program
        self._told = lru_cache(_MOST_REMEMBERED)(moves.told)

    def moves_in(self, offers: Offers) -> frozenset[Told]:
        return frozenset(self._told(number, True) for number in numbers_in(offers))

    def fitting(self, offers: Offers, known: Told | None, in_full: bool) -> list[int]:
        """The moves of which a seat would be told just this."""
        return [number for number in numbers_in(offers) if not known or self._told(number, in_full) == known]

    def named(self, stop: Stop, answer: int, known: Told | None = None) -> list[Thing]:
        """But for those that are known."""
        if stop.drawn:
            return [(stop.drawn.item_kind, answer)]
        things = things_in(self._told(answer, True))
        return [thing for thing, told in zip(things, known.arguments, strict=True) if not told] if known else things

    def traded(self, stop: Stop, answer: int, trades: Mapping[Thing, int], known: Told | None) -> int:
        """What is known of a move stays as it is."""
        if stop.drawn:
            return trades.get((stop.drawn.item_kind, answer), answer)
        signature, number = self._program.signature_of(answer), 0
        for at, (domain, value) in enumerate(zip(signature.domains, signature.arguments(answer), strict=True)):
            new = value if known and known.arguments[at] else trades.get((domain.type.item_kind, value), value)
            number = number * domain.size + (new if 0 <= new - domain.lo < domain.size else value) - domain.lo
        return signature.first + number

    def trades_between(self, stop: Stop, one: int, other: int) -> dict[Thing, int]:
        trades: dict[Thing, int] = {}
        for old, new in zip(self.named(stop, one), self.named(stop, other), strict=False):
            if old != new and old[0] is new[0]:
                trades |= {old: new[1], new: old[1]}
        return trades
