"""Adds a stack for recursive routines.

A routine's locals have fixed addresses. So a recursive one pushes their old values on entry, and pops them as it
returns.
"""

from collections import Counter

from .._base.source import Span
from . import code as ir
from . import expr as x
from .coroutines import Blocks, Frame, SavedCells
from .expr import Area, Var, shape_of
from .layout import Layout


def save_frames(blocks: Blocks, layout: Layout, frames: dict[Frame, list[Var | Area]], span: Span) -> None:
    """Adds the pushes and the pops. `frames` has each recursive frame with its locals, which lie side by side."""
    if not layout.chain:
        return
    areas = {frame: _areas_by_width(locals_) for frame, locals_ in frames.items()}
    row_sizes: Counter[int] = Counter()
    for own in areas.values():
        row_sizes |= Counter({cells.words: cells.size for cells in own})
    rows = layout.chain.size - 1
    stacks = {words: layout.allocate(Area(rows * size, words), span) for words, size in sorted(row_sizes.items())}
    for frame, own in areas.items():
        blocks.saved[frame] = [SavedCells(cells, stacks[cells.words], row_sizes[cells.words]) for cells in own]
        _save(blocks, frame, layout.chain)


def _areas_by_width(locals_: list[Var | Area]) -> list[Area]:
    """One area for each width of cell, which covers the locals of that width."""
    by_words: dict[int, Area] = {}
    for local in locals_:
        size, words = shape_of(local)
        by_words.setdefault(words, Area(0, words, local.address)).size += size
    return list(by_words.values())


def _save(blocks: Blocks, frame: Frame, return_stack: Area) -> None:
    assert frame.callee
    back = frame.callee.back
    most = return_stack.size - 1
    depth_outside = x.load(return_stack, 0, 0, most - 1)
    depth_inside = x.load(return_stack, 0, 1, most)
    pushes: ir.Code = []
    pops: ir.Code = []
    for cells, stack, row_size in blocks.saved[frame]:
        pushes.append(ir.Copy(stack, depth_outside * row_size, cells, x.ZERO, x.const(cells.size)))
        pops.append(ir.Copy(cells, x.ZERO, stack, depth_outside * row_size, x.const(cells.size)))
    blocks.code[frame.blocks.start][:0] = [
        *pushes,
        ir.Store(return_stack, x.ZERO, depth_outside + 1),
        ir.Store(return_stack, depth_inside, back),
    ]
    last = next(code for number in frame.blocks if (code := blocks.code[number]) and isinstance(code[-1], ir.GoBack))
    last[-1:-1] = [
        ir.Assign(back, x.load(return_stack, depth_inside, back.lo, back.hi)),
        ir.Store(return_stack, depth_inside, x.ZERO),
        ir.Store(return_stack, x.ZERO, depth_inside - 1),
        *pops,
    ]
