"""Interval analysis: the least and the greatest value that a number can have in any game.

An expression's own bounds let every number in the state be anything up to the limit. This analysis looks at every
value that is ever stored in it, and so it often finds narrower bounds.
"""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from . import code as ir
from . import expr as x
from .expr import Area, Expr, Var
from .program import Program
from .trip_counts import ENDLESS, codes_with_trips, trips_through

_Variable = Var | Area
_MOST_WIDENINGS = 4
"""An interval that has grown more often than this is widened to infinity."""
_TRANSFER_FUNCTIONS: dict[str, Callable[..., Expr]] = {
    **{op: x.CONSTRUCTORS[op] for op in ("add", "sub", "mul", "div", "mod", "min", "max")},
    "same": x.lift,
    "public": x.lift,
    "choose": lambda _, then, otherwise: x.choose(Var(0, 1), then, otherwise),
}


class Interval(NamedTuple):
    lo: int
    hi: int

    def within(self, lo: int, hi: int) -> "Interval":
        return Interval(min(max(self.lo, lo), hi), max(min(self.hi, hi), lo))


def _stand_in(interval: Interval | None) -> Expr:
    assert interval
    return x.const(interval.lo) if interval.lo == interval.hi else Var(*interval)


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


def _increment(variable: _Variable, value: Expr, before: ir.Statement | None) -> Expr | None:
    """The increment, if the stored value is the variable's old value plus something.

    The statement before may have computed that sum into a variable.
    """
    value = _bare(value)
    if isinstance(before, ir.Assign) and before.var is value is not variable:
        value = _bare(before.exprs[0])
    if value.op not in ("add", "sub") or variable not in ((own := _bare(value.args[0])), own.area):
        return None
    return value.args[1] if value.op == "add" else x.ZERO - value.args[1]


def _bare(value: Expr) -> Expr:
    return _bare(value.args[0]) if value.op in ("same", "public") else value


class IntervalAnalysis:
    def __init__(self, program: Program) -> None:
        self._stored: dict[_Variable, list[Expr]] = {}
        """Every value that is stored in each variable or area. One that is missing here can hold anything."""
        self._increments: dict[_Variable, list[Expr]] = {}
        """The increments of each, which are not in `_stored`. Each is multiplied by its trip count."""
        self._known: dict[_Variable, Interval] = {}
        self._unknown: set[_Variable] = {ir.HEADER}
        """Those that can hold anything."""
        blocks = program.blocks
        for callee in (*blocks.entries, *blocks.functions):
            self._unknown.update(callee.params)
        for code, trips in codes_with_trips(blocks):
            self._gather(code, trips, (), {})
        layout = program.layout
        for area in (layout.payoffs, *(slot.area for slot in layout.slots.values())):
            self._stored.setdefault(area, [])
        for variable, stored in self._stored.items():
            if isinstance(variable, Area) and variable.address is not None and variable not in program.frame_locals:
                first = program.memory[variable.address : variable.address + variable.size * variable.words]
                stored += [x.const(min(first, default=0)), x.const(max(first, default=0))]

    def add(self, code: ir.Code) -> None:
        """Adds code that changes no state, so that `of` knows its variables."""
        self._gather(code, ENDLESS, (), {})

    def _gather(self, code: ir.Code, trips: int, loops: tuple[ir.Loop, ...], set_within: dict[_Variable, int]) -> None:
        """Collects the stores.

        `set_within` has the variables that were set on the way here, each with its loop depth.
        """
        latest: ir.Statement | None = None
        for statement in code:
            variable = statement.written
            value = _stored_by(statement)
            if variable and value is None:
                self._unknown.add(variable)
            elif variable and value and (increment := _increment(variable, value, latest)):
                times = trips_through(loops[set_within.get(variable, 0) :], 1 if variable in set_within else trips)
                self._stored.setdefault(variable, [])
                self._increments.setdefault(variable, []).append(
                    Expr("mul", (increment, Var(0, times)), -ENDLESS, ENDLESS)
                )
            elif variable and value:
                self._stored.setdefault(variable, []).append(value)
                set_within |= {variable: len(loops)} if isinstance(variable, Var) and variable.changes else {}
            for inner in statement.blocks:
                inside = (*loops, statement) if isinstance(statement, ir.Loop) else loops
                self._gather(inner, trips, inside, dict(set_within))
            if not (statement.blocks and all(isinstance(one, ir.Fail) for inner in statement.blocks for one in inner)):
                latest = statement

    def of(self, expr: Expr) -> Interval:
        self._solve(self._read_by(expr))
        return self._interval(expr) or Interval(expr.lo, expr.hi)

    def _variable(self, expr: Expr) -> _Variable | None:
        variable = expr if isinstance(expr, Var) else expr.area
        return variable if variable in self._stored and variable not in self._unknown else None

    def _read_by(self, expr: Expr) -> list[_Variable]:
        if variable := self._variable(expr):
            return [variable]
        return [one for arg in expr.args for one in self._read_by(arg)] if expr.op in _TRANSFER_FUNCTIONS else []

    def _solve(self, wanted: list[_Variable]) -> None:
        """Iterates to a fixed point, for the wanted variables and for all that they depend on."""
        readers: dict[_Variable, dict[_Variable, None]] = {
            variable: {} for variable in wanted if variable not in self._known
        }
        worklist = list(readers)
        for variable in worklist:
            values = (*self._stored[variable], *self._increments.get(variable, ()))
            for source in (one for value in values for one in self._read_by(value)):
                if source not in readers and source not in self._known:
                    readers[source] = {}
                    worklist.append(source)
                readers.get(source, {})[variable] = None
        dirty = dict.fromkeys(worklist)
        widenings = Counter[_Variable]()
        while dirty:
            variable, _ = dirty.popitem()
            old = self._known.get(variable)
            found = [interval for interval in (old, self._transfer(variable)) if interval]
            if not found or (new := Interval(min(lo for lo, _ in found), max(hi for _, hi in found))) == old:
                continue
            widenings[variable] += 1
            if old and widenings[variable] > _MOST_WIDENINGS:
                new = Interval(-ENDLESS if new.lo < old.lo else old.lo, ENDLESS if new.hi > old.hi else old.hi)
            self._known[variable] = new
            dirty |= readers[variable]

    def _transfer(self, variable: _Variable) -> Interval | None:
        if not (fresh := [interval for interval in map(self._interval, self._stored[variable]) if interval]):
            return None
        increments = [interval for interval in map(self._interval, self._increments.get(variable, ())) if interval]
        least = min(lo for lo, _ in fresh) + sum(lo for lo, _ in increments)
        return Interval(least, max(hi for _, hi in fresh) + sum(hi for _, hi in increments)).within(-ENDLESS, ENDLESS)

    def _interval(self, expr: Expr) -> Interval | None:
        """The expression's interval so far. None while no value is known to reach it."""
        if variable := self._variable(expr):
            return self._known[variable].within(expr.lo, expr.hi) if variable in self._known else None
        if expr.op not in _TRANSFER_FUNCTIONS:
            return Interval(expr.lo, expr.hi)
        args = [self._interval(arg) for arg in expr.args]
        is_reached = any(args[1:]) if expr.op == "choose" else all(args)
        if not is_reached:
            return None
        # A side of a `choose` that no value reaches is replaced by the other side.
        result = _TRANSFER_FUNCTIONS[expr.op](*(_stand_in(arg or args[1] or args[2]) for arg in args))
        return Interval(result.lo, result.hi).within(expr.lo, expr.hi)
