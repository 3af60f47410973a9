"""Gives a place in the state to each local that outlives a block.

A frame lies after those of all its callers, so frames that are never live together share cells.
"""

from collections import Counter

from .._base.source import Span
from . import code as ir
from .expr import Area, Var, words_for
from .layout import Layout
from .split import Blocks, Frame

Local = Var | Area


def place_frames(blocks: Blocks, layout: Layout, span: Span) -> frozenset[Local]:
    """Gives the locals that now have an address.

    Cells of each width have a stretch of their own, since the Python engine keeps a wide cell as one number.
    """
    callers_end: dict[ir.Callee | None, Counter[int]] = {None: Counter()}
    shared_end: dict[ir.Callee | None, Counter[int]] = {}
    offsets: dict[Local, int] = {}
    extent: Counter[int] = Counter()

    def place(locals_: list[Local], start: Counter[int]) -> Counter[int]:
        end = start.copy()
        for local in locals_:
            offsets[local] = end[_words(local)]
            end[_words(local)] += local.size if isinstance(local, Area) else 1
        return end

    given = {local for callee in blocks.entries for local in _given(callee)}
    for frame in blocks.frames:
        callee = frame.callee
        if callee not in shared_end:
            shared_end[callee] = place(_given(callee) if callee else [], callers_end[callee])
        end = place([local for local in _outliving(blocks, frame) if local not in given], shared_end[callee])
        extent |= end
        for block in frame.blocks:
            if call := blocks.calls.get(block):
                callers_end[call.callee] = callers_end.get(call.callee, Counter()) | end
    starts = {words: layout.allocate(Area(size, words), span).address or 0 for words, size in sorted(extent.items())}
    for local, offset in offsets.items():
        local.address = starts[_words(local)] + offset * _words(local)
    return frozenset(offsets)


def cells_of(local: Local) -> slice:
    assert local.address is not None
    return slice(local.address, local.address + (local.size if isinstance(local, Area) else 1))


def _words(local: Local) -> int:
    return local.words if isinstance(local, Area) else words_for(local.hi)


def _given(callee: ir.Callee) -> list[Local]:
    """What a caller sets."""
    return [callee.back, *callee.params, *callee.areas]


def _outliving(blocks: Blocks, frame: Frame) -> list[Local]:
    """A local is set before it is read, so one that a single block mentions never has to outlive that block."""
    home: dict[Local, int] = {}
    kept: dict[Local, None] = {}
    for number in frame.blocks:
        for statement in ir.walk(blocks.code[number]):
            for local in (*ir.inputs(statement), statement.written):
                if local and home.setdefault(local, number) != number:
                    kept[local] = None
    return [local for local in kept if local.address is None and (isinstance(local, Var) or local.values is None)]
