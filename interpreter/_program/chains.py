"""Lets a routine start again before it has returned.

Its locals have fixed addresses. So on entry it saves what they hold, and it puts that back as it leaves.
"""

from collections import Counter

from .._base.source import Span
from . import code as ir
from . import expr as x
from .expr import Area, Var, shape_of
from .layout import Layout
from .split import Blocks, Frame, Saved


def save_frames(blocks: Blocks, layout: Layout, frames: dict[Frame, list[Var | Area]], span: Span) -> None:
    """`frames` are the chained ones, each with its locals, which lie side by side."""
    if not layout.chain:
        return
    stretches = {frame: _stretches(locals_) for frame, locals_ in frames.items()}
    row_sizes: Counter[int] = Counter()
    for own in stretches.values():
        row_sizes |= Counter({cells.words: cells.size for cells in own})
    rows = layout.chain.size - 1
    stacks = {words: layout.allocate(Area(rows * size, words), span) for words, size in sorted(row_sizes.items())}
    for frame, own in stretches.items():
        blocks.saved[frame] = [Saved(cells, stacks[cells.words], row_sizes[cells.words]) for cells in own]
        _save(blocks, frame, layout.chain)


def _stretches(locals_: list[Var | Area]) -> list[Area]:
    by_words: dict[int, Area] = {}
    for local in locals_:
        size, words = shape_of(local)
        by_words.setdefault(words, Area(0, words, local.address)).size += size
    return list(by_words.values())


def _save(blocks: Blocks, frame: Frame, chain: Area) -> None:
    assert frame.callee
    back, most = frame.callee.back, chain.size - 1
    outside, inside = x.load(chain, 0, 0, most - 1), x.load(chain, 0, 1, most)
    pushes: ir.Code = []
    pops: ir.Code = []
    for cells, stack, row_size in blocks.saved[frame]:
        pushes.append(ir.Copy(stack, outside * row_size, cells, x.ZERO, x.const(cells.size)))
        pops.append(ir.Copy(cells, x.ZERO, stack, outside * row_size, x.const(cells.size)))
    blocks.code[frame.blocks.start][:0] = [
        *pushes,
        ir.Store(chain, x.ZERO, outside + 1),
        ir.Store(chain, inside, back),
    ]
    last = next(code for number in frame.blocks if (code := blocks.code[number]) and isinstance(code[-1], ir.GoBack))
    last[-1:-1] = [
        ir.Assign(back, x.load(chain, inside, back.lo, back.hi)),
        ir.Store(chain, inside, x.ZERO),
        ir.Store(chain, x.ZERO, inside - 1),
        *pops,
    ]
