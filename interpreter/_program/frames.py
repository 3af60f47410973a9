"""Static frame allocation: gives an address in the state to each local that outlives a block.

A frame lies after the frames of all its callers, so frames that are never live together share cells. A program with
recursion has no such order, and there each frame has cells of its own.
"""

from collections import Counter

from .._base.source import Span
from . import code as ir
from .coroutines import Blocks, Frame
from .expr import Area, Var, shape_of
from .layout import Layout
from .recursion import save_frames

Local = Var | Area


def allocate_frames(blocks: Blocks, layout: Layout, span: Span) -> frozenset[Local]:
    """Allocates the frames, and returns the locals that now have an address.

    Cells of each width lie together, since the Python engine keeps a wide cell as one number.
    """
    callers_end: dict[ir.Callee | None, Counter[int]] = {None: Counter()}
    shared_end: dict[ir.Callee | None, Counter[int]] = {}
    offsets: dict[Local, int] = {}
    extent: Counter[int] = Counter()
    own: dict[Frame, list[Local]] = {}

    def allocate(locals_: list[Local], start: Counter[int]) -> Counter[int]:
        end = start.copy()
        for local in locals_:
            size, words = shape_of(local)
            offsets[local] = end[words]
            end[words] += size
        return end

    set_by_caller = {local for callee in blocks.entries for local in _set_by_caller(callee)}
    for frame in blocks.frames:
        callee = frame.callee
        if callee not in shared_end:
            shared_end[callee] = allocate(
                _set_by_caller(callee) if callee else [], extent if layout.chain else callers_end[callee]
            )
        start = shared_end[callee] | extent if layout.chain else shared_end[callee]
        own[frame] = [local for local in _outliving(blocks, frame) if local not in set_by_caller]
        extent |= (end := allocate(own[frame], start))
        for block in frame.blocks:
            if call := blocks.calls.get(block):
                callers_end[call.callee] = callers_end.get(call.callee, Counter()) | end
    starts = {words: layout.allocate(Area(size, words), span).address or 0 for words, size in sorted(extent.items())}
    for local, offset in offsets.items():
        words = shape_of(local)[1]
        local.address = starts[words] + offset * words
    recursive = (blocks.entries[callee][case] for callee in blocks.entries for case in sorted(callee.recursive_cases))
    save_frames(blocks, layout, {blocks.frame_of[entry]: own[blocks.frame_of[entry]] for entry in recursive}, span)
    return frozenset(offsets)


def _set_by_caller(callee: ir.Callee) -> list[Local]:
    """The locals that a caller sets."""
    return [callee.back, *callee.params, *callee.areas]


def _outliving(blocks: Blocks, frame: Frame) -> list[Local]:
    """The locals that several blocks mention. A local is set before it is read, so no other outlives its block."""
    first_block: dict[Local, int] = {}
    outliving: dict[Local, None] = {}
    for number in frame.blocks:
        for statement in ir.walk(blocks.code[number]):
            for local in (*ir.inputs(statement), statement.written):
                if local and first_block.setdefault(local, number) != number:
                    outliving[local] = None
    return [local for local in outliving if local.address is None and (isinstance(local, Var) or local.values is None)]
