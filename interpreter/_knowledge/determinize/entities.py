"""Entities, which are the items and numbers that draws and moves name."""

from collections.abc import Mapping
from functools import lru_cache
from typing import TypeAlias

from ..._machine.batch import MoveMasks, numbers_in
from ..._model.types import Kind
from ..._program.moves import MoveTable, Told
from ..._program.program import YieldPoint

Entity: TypeAlias = tuple[Kind | None, int]
"""An item's kind and index, or None and a number."""
_MOST_CACHED = 50_000


def entities_in(move: Told) -> list[Entity]:
    return [(argument[0].item_kind, argument[1]) for argument in move.arguments if argument]


class Entities:
    """Reads and swaps the entities in answers."""

    def __init__(self, moves: MoveTable) -> None:
        self._program = moves.program
        self._observed = lru_cache(_MOST_CACHED)(moves.told)

    def moves_in(self, masks: MoveMasks) -> frozenset[Told]:
        return frozenset(self._observed(number, True) for number in numbers_in(masks))

    def matching(self, masks: MoveMasks, known: Told | None, in_full: bool) -> list[int]:
        """The legal moves that a seat would observe as `known`."""
        return [number for number in numbers_in(masks) if not known or self._observed(number, in_full) == known]

    def named(self, yield_point: YieldPoint, answer: int, known: Told | None = None) -> list[Entity]:
        """The entities that an answer names, except for the known ones."""
        if yield_point.drawn:
            return [(yield_point.drawn.item_kind, answer)]
        entities = entities_in(self._observed(answer, True))
        return (
            [entity for entity, observed in zip(entities, known.arguments, strict=True) if not observed]
            if known
            else entities
        )

    def swapped(self, yield_point: YieldPoint, answer: int, swaps: Mapping[Entity, int], known: Told | None) -> int:
        """The answer with its entities swapped. A move's known arguments stay as they are."""
        if yield_point.drawn:
            return swaps.get((yield_point.drawn.item_kind, answer), answer)
        signature = self._program.signature_of(answer)
        number = 0
        for at, (domain, value) in enumerate(zip(signature.domains, signature.arguments(answer), strict=True)):
            new = value if known and known.arguments[at] else swaps.get((domain.type.item_kind, value), value)
            number = number * domain.size + (new if 0 <= new - domain.lo < domain.size else value) - domain.lo
        return signature.first + number

    def swaps_between(self, yield_point: YieldPoint, one: int, other: int) -> dict[Entity, int]:
        swaps: dict[Entity, int] = {}
        for old, new in zip(self.named(yield_point, one), self.named(yield_point, other), strict=False):
            if old != new and old[0] is new[0]:
                swaps |= {old: new[1], new: old[1]}
        return swaps
