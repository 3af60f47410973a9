"""Hashes the position in a simulator, for a transposition table."""

from array import array
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from ..._machine.jit.intrinsics import Cells, hash_cells
from ..._program import code as ir
from ..._program.expr import shape_of
from ..._program.liveness import Liveness
from ..._program.program import Program
from ..memory.plan import is_memory


@dataclass
class HashedCells:
    """`spans` has a first address and a count for each stretch of cells that matters. The method is a kernel.

    Those of a yield point start at its entry in `starts`, and end at the next.
    """

    spans: Cells
    starts: Cells

    def hash_of(self, memory: Cells) -> int:
        point = memory[ir.YIELD_POINT]
        total = hash_cells(memory, ir.YIELD_POINT, 2, 0)
        for at in range(self.starts[point], self.starts[point + 1], 2):
            total = hash_cells(memory, self.spans[at], self.spans[at + 1], total)
        return total


@lru_cache(maxsize=16)
def hashed_cells(program: Program) -> HashedCells:
    """A cell too many only hides a transposition, so this takes the live locals of every possible caller."""
    layout, blocks = program.layout, program.blocks
    state = set(range(layout.payoffs.address or 0, layout.size if layout.chain else layout.frames_start))
    for field, slot in layout.slots.items():
        for area in (slot.by_value, slot.area if is_memory(field) else None):
            if area and area.address:
                state -= set(range(area.address, area.address + area.size * area.words))
    state -= set(range(layout.payoffs.address or 0, (layout.payoffs.address or 0) + layout.payoffs.size))
    live = Liveness(program).by_block
    callers: dict[ir.Callee | None, list[int]] = {}
    for back, call in blocks.calls.items():
        callers.setdefault(call.callee, []).append(back)
    spans, starts, state_spans = array("q"), array("q"), _spans(state)
    for point in range(len(program.yield_points)):
        starts.append(len(spans))
        running = [blocks.offers[point]] if point in blocks.offers else []
        addresses: set[int] = set()
        callees: set[ir.Callee | None] = {None}
        for block in running:
            callee = blocks.frame_of[block].callee
            for local in (*live[block], *([callee.back] if callee else [])):
                size, words = shape_of(local)
                addresses.update(range(local.address or 0, (local.address or 0) + size * words))
            if callee not in callees:
                callees.add(callee)
                running += callers.get(callee, [])
        spans.extend(state_spans + _spans(addresses - state))
    starts.append(len(spans))
    return HashedCells(spans, starts)


def _spans(addresses: Iterable[int]) -> list[int]:
    spans: list[int] = []
    for address in sorted(addresses):
        if spans and spans[-2] + spans[-1] == address:
            spans[-1] += 1
        else:
            spans += [address, 1]
    return spans
