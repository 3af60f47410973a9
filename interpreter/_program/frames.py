"""Gives a place in the state to each local that outlives a block.

A frame lies after those of all its callers, so frames that are never live together share cells. Where
routines can call each other in a circle there is no such order, and each frame has cells of its own.
"""

from collections import Counter

from .._base.source import Span
from . import code as ir
from .chains import save_frames
from .expr import Area, Var, shape_of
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
    own: dict[Frame, list[Local]] = {}

    def place(locals_: list[Local], start: Counter[int]) -> Counter[int]:
        end = start.copy()
        for local in locals_:
            size, words = shape_of(local)
            offsets[local] = end[words]
            end[words] += size
        return end

    given = {local for callee in blocks.entries for local in _given(callee)}
    for frame in blocks.frames:
        callee = frame.callee
        if callee not in shared_end:
            shared_end[callee] = place(
                _given(callee) if callee else [], extent if layout.chain else callers_end[callee]
            )
        start = shared_end[callee] | extent if layout.chain else shared_end[callee]
        own[frame] = [local for local in _outliving(blocks, frame) if local not in given]
        extent |= (end := place(own[frame], start))
        for block in frame.blocks:
            if call := blocks.calls.get(block):
                callers_end[call.callee] = callers_end.get(call.callee, Counter()) | end
    starts = {words: layout.allocate(Area(size, words), span).address or 0 for words, size in sorted(extent.items())}
    for local, offset in offsets.items():
        words = shape_of(local)[1]
        local.address = starts[words] + offset * words
    chained = (blocks.entries[callee][case] for callee in blocks.entries for case in sorted(callee.chained))
    save_frames(blocks, layout, {blocks.frame_of[entry]: own[blocks.frame_of[entry]] for entry in chained}, span)
    return frozenset(offsets)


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
