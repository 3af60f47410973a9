"""Tells positions apart, for transposition tables."""

import hashlib

from .._model.types import ListType
from . import code as ir
from .expr import Area
from .liveness import Liveness

_KEY_BYTES = 16


class Keys:
    """A key is a hash of the memory, without what cannot change the rest of the game."""

    def __init__(self, liveness: Liveness) -> None:
        self.liveness = liveness
        self.layout = layout = liveness.program.layout
        self._lists = [
            (layout.address(field, holder), slot.stride)
            for field, slot in layout.slots.items()
            if isinstance(field.type, ListType)
            for holder in range(len(field.holder.items) if field.holder else 1)
        ]

    def of(self, values: list[int]) -> bytes:
        memory = self.liveness.without_dead_locals(values)
        for slot in (ir.ANSWER, ir.MANUAL, ir.TICKS, ir.MOVES, ir.RANDOM):
            memory[slot] = 0
        areas = [local for local in self.liveness.at(values) if isinstance(local, Area) and local.is_list]
        for address, size in (*self._lists, *((area.address or 0, area.size) for area in areas)):
            end = address + 1 + memory[address]
            memory[end : address + size] = [0] * (address + size - end)
        return hashlib.blake2b(self.layout.packed(memory), digest_size=_KEY_BYTES).digest()
