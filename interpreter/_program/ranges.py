"""The least and the greatest that a number can be in any game, from all that is ever stored in it.

An expression's own bounds take every number in the state to be anything up to the limit. These are often closer.
"""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from . import code as ir
from . import expr as x
from .expr import Area, Expr, Var
from .program import Program
from .trips import ENDLESS, codes_with_trips, trips_through

_Holder = Var | Area
_MOST_WIDENINGS = 4
"""What has grown more often than this is taken to grow for ever."""
_FOLLOWED: dict[str, Callable[..., Expr]] = {
    **{op: x.MAKERS[op] for op in ("add", "sub", "mul", "div", "mod", "min", "max")},
    "same": x.lift,
    "public": x.lift,
    "choose": lambda _, then, otherwise: x.choose(Var(0, 1), then, otherwise),
}


class Ends(NamedTuple):
    lo: int
    hi: int

    def within(self, lo: int, hi: int) -> "Ends":
        return Ends(min(max(self.lo, lo), hi), max(min(self.hi, hi), lo))


def _anything(ends: Ends | None) -> Expr:
    assert ends
    return x.const(ends.lo) if ends.lo == ends.hi else Var(*ends)


def _stored_by(statement: ir.Statement) -> Expr | None:
    match statement:
        case ir.Assign() | ir.Store():
            return statement.exprs[-1]
        case ir.Clear():
            return x.ZERO
        case ir.Copy(source=source) if source.values:
            return Var(min(source.values), max(source.values))
        case ir.Copy(source=source):
            return x.load(source, 0, -ENDLESS, ENDLESS)
    return None


def _step(holder: _Holder, value: Expr, before: ir.Statement | None) -> Expr | None:
    """What is added, if the value is the holder's own plus that. The statement before may have worked it out."""
    value = _bare(value)
    if isinstance(before, ir.Assign) and before.var is value is not holder:
        value = _bare(before.exprs[0])
    if value.op not in ("add", "sub") or holder not in ((own := _bare(value.args[0])), own.area):
        return None
    return value.args[1] if value.op == "add" else x.ZERO - value.args[1]


def _bare(value: Expr) -> Expr:
    return _bare(value.args[0]) if value.op in ("same", "public") else value


class Ranges:
    def __init__(self, program: Program) -> None:
        self._given: dict[_Holder, list[Expr]] = {}
        """All that is stored in each. A holder that is missing here can be anything."""
        self._steps: dict[_Holder, list[Expr]] = {}
        """Where a value is only added to, it is here instead: the most that this place adds, or takes away, in all."""
        self._known: dict[_Holder, Ends] = {}
        self._open: set[_Holder] = {ir.HEADER}
        blocks = program.blocks
        for callee in (*blocks.entries, *blocks.functions):
            self._open.update(callee.params)
        for code, trips in codes_with_trips(blocks):
            self._gather(code, trips, (), {})
        layout = program.layout
        for area in (layout.payoffs, *(slot.area for slot in layout.slots.values())):
            self._given.setdefault(area, [])
        for holder, given in self._given.items():
            if isinstance(holder, Area) and holder.address is not None and holder not in program.kept:
                first = program.memory[holder.address : holder.address + holder.size * holder.words]
                given += [x.const(min(first, default=0)), x.const(max(first, default=0))]

    def add(self, code: ir.Code) -> None:
        """Takes in more code, which changes no state, so that `of` knows its variables."""
        self._gather(code, ENDLESS, (), {})

    def _gather(self, code: ir.Code, trips: int, loops: tuple[ir.Loop, ...], set_within: dict[_Holder, int]) -> None:
        """`set_within` has the variables that got a fresh value on the way here, and in how many of the loops."""
        latest: ir.Statement | None = None
        for statement in code:
            holder, value = statement.written, _stored_by(statement)
            if holder and value is None:
                self._open.add(holder)
            elif holder and value and (step := _step(holder, value, latest)):
                times = trips_through(loops[set_within.get(holder, 0) :], 1 if holder in set_within else trips)
                self._given.setdefault(holder, [])
                self._steps.setdefault(holder, []).append(Expr("mul", (step, Var(0, times)), -ENDLESS, ENDLESS))
            elif holder and value:
                self._given.setdefault(holder, []).append(value)
                set_within |= {holder: len(loops)} if isinstance(holder, Var) and holder.changes else {}
            for inner in statement.blocks:
                inside = (*loops, statement) if isinstance(statement, ir.Loop) else loops
                self._gather(inner, trips, inside, dict(set_within))
            if not (statement.blocks and all(isinstance(one, ir.Fail) for inner in statement.blocks for one in inner)):
                latest = statement

    def of(self, expr: Expr) -> Ends:
        self._settle(self._read_by(expr))
        return self._ends(expr) or Ends(expr.lo, expr.hi)

    def _holder(self, expr: Expr) -> _Holder | None:
        holder = expr if isinstance(expr, Var) else expr.area
        return holder if holder in self._given and holder not in self._open else None

    def _read_by(self, expr: Expr) -> list[_Holder]:
        if holder := self._holder(expr):
            return [holder]
        return [one for arg in expr.args for one in self._read_by(arg)] if expr.op in _FOLLOWED else []

    def _settle(self, wanted: list[_Holder]) -> None:
        readers: dict[_Holder, dict[_Holder, None]] = {holder: {} for holder in wanted if holder not in self._known}
        waiting = list(readers)
        for holder in waiting:
            values = (*self._given[holder], *self._steps.get(holder, ()))
            for source in (one for value in values for one in self._read_by(value)):
                if source not in readers and source not in self._known:
                    readers[source] = {}
                    waiting.append(source)
                readers.get(source, {})[holder] = None
        stale, widenings = dict.fromkeys(waiting), Counter[_Holder]()
        while stale:
            holder, _ = stale.popitem()
            old = self._known.get(holder)
            found = [ends for ends in (old, self._reached(holder)) if ends]
            if not found or (new := Ends(min(lo for lo, _ in found), max(hi for _, hi in found))) == old:
                continue
            widenings[holder] += 1
            if old and widenings[holder] > _MOST_WIDENINGS:
                new = Ends(-ENDLESS if new.lo < old.lo else old.lo, ENDLESS if new.hi > old.hi else old.hi)
            self._known[holder] = new
            stale |= readers[holder]

    def _reached(self, holder: _Holder) -> Ends | None:
        if not (fresh := [ends for ends in map(self._ends, self._given[holder]) if ends]):
            return None
        steps = [ends for ends in map(self._ends, self._steps.get(holder, ())) if ends]
        least = min(lo for lo, _ in fresh) + sum(lo for lo, _ in steps)
        return Ends(least, max(hi for _, hi in fresh) + sum(hi for _, hi in steps)).within(-ENDLESS, ENDLESS)

    def _ends(self, expr: Expr) -> Ends | None:
        """None while nothing is known to reach it."""
        if holder := self._holder(expr):
            return self._known[holder].within(expr.lo, expr.hi) if holder in self._known else None
        if expr.op not in _FOLLOWED:
            return Ends(expr.lo, expr.hi)
        args = [self._ends(arg) for arg in expr.args]
        if not any(args[expr.op == "choose" :]) or not all(args) and expr.op != "choose":
            return None
        # A side of a choice that nothing reaches may as well be the other side.
        result = _FOLLOWED[expr.op](*(_anything(arg or args[1] or args[2]) for arg in args))
        return Ends(result.lo, result.hi).within(expr.lo, expr.hi)
