"""Makes a program keep in its state what each seat was last shown. Otherwise a `show` is only a note.

The values go by their type and their order, as in a history. Which line showed them may be a secret.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .._model.types import ItemType, SetType, Type
from . import code as ir
from . import expr as x
from .expr import Area, Expr, Var, words_for
from .layout import Layout
from .notes import Shows

_LEAST_KEPT = 4


class Shown(NamedTuple):
    """Each seat has `kept` values in `area`, the latest first, each of `stride` cells; `counts` has how many are set.

    An item is kept as a set of one, so that cells which were never set hold no item.
    """

    area: Area
    counts: Area
    kept: int
    stride: int


def _statements(codes: Sequence[ir.Code], callees: Sequence[ir.Callee]) -> Iterator[ir.Statement]:
    for code in (*codes, *(case for callee in callees for case in callee.cases.values())):
        yield from ir.walk(code)


def shows_in(codes: Sequence[ir.Code], callees: Sequence[ir.Callee]) -> dict[ir.Statement, Type]:
    notes = (one for one in _statements(codes, callees) if isinstance(one, ir.Note))
    return {note: note.topic.type for note in notes if isinstance(note.topic, Shows)}


def keep_shown(code: ir.Code, layout: Layout, players: int) -> dict[Type, Shown]:
    """Changes the code, and all that it calls."""
    callees, kept, span = ir.callees_of(code), max(_LEAST_KEPT, players), layout.rules.play.span
    shows, strides = shows_in([code], callees), dict[Type, int]()
    for note, type_ in shows.items():
        strides[type_] = max(strides.get(type_, 1), _cells_of(note.exprs[0]))
    shown = {}
    for type_, stride in strides.items():
        words = words_for((1 << len(type_.kind.items)) - 1) if isinstance(type_, ItemType | SetType) else 1
        area, counts = (layout.allocate(one, span) for one in (Area(players * kept * stride, words), Area(players)))
        shown[type_] = Shown(area, counts, kept, stride)
    inner = [block for statement in _statements([code], callees) for block in statement.blocks]
    for block in (code, *inner, *(case for callee in callees for case in callee.cases.values())):
        for at, note in reversed(list(enumerate(block))):
            if note in shows:
                block.insert(at + 1, _keeping(shown[shows[note]], shows[note], *note.exprs))
    return shown


def _cells_of(value: Expr) -> int:
    return value.args[1].lo if value.op == "cells" else 1


def _keeping(shown: Shown, type_: Type, value: Expr, seats: Expr) -> ir.Loop:
    area, counts, kept, stride = shown
    seat = Var(0, counts.size - 1, changes=False)
    loop, latest = ir.Loop("bits", seat, (seats & x.const((1 << counts.size) - 1),)), seat * (kept * stride)
    body = loop.blocks[0]
    body.append(ir.Store(counts, seat, x.least(x.load(counts, seat, 0, kept) + 1, x.const(kept))))
    body.append(ir.Copy(area, latest + stride, area, latest, x.const((kept - 1) * stride)))
    if value.op == "cells" and value.area:
        body.append(ir.Copy(area, latest, value.area, *value.args))
    elif isinstance(type_, ItemType):
        body.append(ir.Store(area, latest, x.at_most_one(value)))
    else:
        body.append(ir.Store(area, latest, value))
    return loop
