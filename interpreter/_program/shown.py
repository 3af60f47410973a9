"""A pass that makes a program keep in its state what each seat was last shown.

Otherwise a `show` is only a trace event.

Values are kept by type and in order, as in a history, and not by the line that showed them: that line may be a secret.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .._model.types import ItemType, SetType, Type
from . import code as ir
from . import expr as x
from .expr import Area, Expr, Var, words_for
from .layout import Layout
from .trace_events import Shows

_LEAST_CAPACITY = 4


class ShownBuffer(NamedTuple):
    """Each seat has `capacity` values of `stride` cells in `area`, the latest first. `counts` has how many are set.

    An item is kept as a set of one, so that cells which were never set hold no item.
    """

    area: Area
    counts: Area
    capacity: int
    stride: int


def _statements(codes: Sequence[ir.Code], callees: Sequence[ir.Callee]) -> Iterator[ir.Statement]:
    for code in (*codes, *(case for callee in callees for case in callee.cases.values())):
        yield from ir.walk(code)


def shows_in(codes: Sequence[ir.Code], callees: Sequence[ir.Callee]) -> dict[ir.Statement, Type]:
    """The trace statement of each `show`, with the type of its value."""
    traces = (one for one in _statements(codes, callees) if isinstance(one, ir.Trace))
    return {trace: trace.topic.type for trace in traces if isinstance(trace.topic, Shows)}


def keep_shown(code: ir.Code, layout: Layout, players: int) -> dict[Type, ShownBuffer]:
    """Rewrites the code and its callees in place, and returns the buffer for each type."""
    callees = ir.callees_of(code)
    capacity = max(_LEAST_CAPACITY, players)
    span = layout.rules.play.span
    shows = shows_in([code], callees)
    strides: dict[Type, int] = {}
    for trace, type_ in shows.items():
        strides[type_] = max(strides.get(type_, 1), _cells_of(trace.exprs[0]))
    shown = {}
    for type_, stride in strides.items():
        words = words_for((1 << len(type_.kind.items)) - 1) if isinstance(type_, ItemType | SetType) else 1
        area, counts = (layout.allocate(one, span) for one in (Area(players * capacity * stride, words), Area(players)))
        shown[type_] = ShownBuffer(area, counts, capacity, stride)
    inner = [block for statement in _statements([code], callees) for block in statement.blocks]
    for block in (code, *inner, *(case for callee in callees for case in callee.cases.values())):
        for at, trace in reversed(list(enumerate(block))):
            if trace in shows:
                block.insert(at + 1, _push_to_buffers(shown[shows[trace]], shows[trace], *trace.exprs))
    return shown


def _cells_of(value: Expr) -> int:
    return value.args[1].lo if value.op == "cells" else 1


def _push_to_buffers(shown: ShownBuffer, type_: Type, value: Expr, seats: Expr) -> ir.Loop:
    area, counts, capacity, stride = shown
    seat = Var(0, counts.size - 1, changes=False)
    loop = ir.Loop("bits", seat, (seats & x.const((1 << counts.size) - 1),))
    latest = seat * (capacity * stride)
    body = loop.blocks[0]
    body.append(ir.Store(counts, seat, x.least(x.load(counts, seat, 0, capacity) + 1, x.const(capacity))))
    body.append(ir.Copy(area, latest + stride, area, latest, x.const((capacity - 1) * stride)))
    if value.op == "cells" and value.area:
        body.append(ir.Copy(area, latest, value.area, *value.args))
    elif isinstance(type_, ItemType):
        body.append(ir.Store(area, latest, x.at_most_one(value)))
    else:
        body.append(ir.Store(area, latest, value))
    return loop
