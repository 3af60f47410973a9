"""Hashes a position, for transposition tables."""

import hashlib

from .._model.types import ListType
from . import code as ir
from .expr import Area
from .liveness import Liveness

_KEY_BYTES = 16


class PositionHasher:
    """Hashes the memory, without the random stream, the counters, dead locals and the cells past a list's end."""

    def __init__(self, liveness: Liveness) -> None:
        self.liveness = liveness
        self.layout = layout = liveness.program.layout
        self._lists = [
            (layout.address(field, holder), slot.stride)
            for field, slot in layout.slots.items()
            if isinstance(field.type, ListType)
            for holder in range(field.holders)
        ]
        self._ignored = [ir.ANSWER, ir.MANUAL, ir.TICKS, ir.MOVES, ir.RANDOM]
        if at_once := layout.at_once:
            self._ignored += [
                (area.address or 0) + at for area in (at_once.branch, at_once.draws) for at in range(area.size)
            ]
            for field, rows in at_once.rows.items():
                stride = layout.slots[field].stride
                start = rows.address or 0
                if isinstance(field.type, ListType):
                    self._lists += [(address, stride) for address in range(start, start + rows.size, stride)]

    def of(self, values: list[int]) -> bytes:
        memory = self.liveness.without_dead_locals(values)
        for slot in self._ignored:
            memory[slot] = 0
        lists = [
            (at, local.size) for local, at in self.liveness.at(values) if isinstance(local, Area) and local.is_list
        ]
        for address, size in (*self._lists, *lists):
            end = address + 1 + memory[address]
            memory[end : address + size] = [0] * (address + size - end)
        return hashlib.blake2b(self.layout.packed(memory), digest_size=_KEY_BYTES).digest()
