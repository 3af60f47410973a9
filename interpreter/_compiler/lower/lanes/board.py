"""Asks things of a whole board at once: which places meet a condition, what they reach, and where a ray stops.

The code for one place is lowered as a sketch, which is followed for all lanes and then thrown away. So it does not
matter how a rule is spelt. A lane that comes to something that masks cannot do, a failing check for one, is left open,
and the caller runs the usual code for it.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from ...._model.types import Kind
from ...._program import code as ir
from ...._program import expr as x
from ...._program.builder import SketchTooLong
from ...._program.expr import Expr, Var
from ..boards import is_regular
from ..constants import Constants
from .operations import Operations
from .pool import Pool, TooMuch
from .run import Path, Run
from .values import Beyond, Carried, Cases, Value

_CHEAP, _DEAREST = 30, 3_000
"""In operations: what costs less than a loop over very few places, and what is too much code to write."""
_FEW = 4
_Test = Callable[[Expr], Expr]


class Sorted(NamedTuple):
    """The places that are sure to meet a condition, and those that have still to be asked."""

    sure: Expr
    open: Expr


class Stretch(NamedTuple):
    """What the body of a loop does: the places at which it leaves, and those that it adds to each set."""

    stops: Expr
    added: dict[Var, Expr]


class _Followed(NamedTuple):
    run: Run
    whole: Expr
    end: Path | None


class Lanes:
    def __init__(self, constants: Constants) -> None:
        self.constants = constants
        self.scope = constants.scope
        self.b = constants.b

    def serve(self, kind: Kind | None) -> bool:
        return self.b.purpose == "play" and (kind is self.constants.rules.direction or is_regular(kind))

    def _followed(self, kind: Kind, write: Callable[[Expr], object], given: _Test = lambda _: x.ONE) -> _Followed:
        """Only the lanes that meet `given` count, and nothing is spent on telling them from the others."""
        lane, operations = Var(0, len(kind.items) - 1, changes=False), Operations(len(kind.items), self.constants)
        outer = [value for value in self.scope.bound.values() if isinstance(value, Var) and value.changes]
        with self.b.aside("sketch") as opening:
            self.b.assign(is_given := Var(0, 1), given(lane))
        with self.b.aside("sketch") as code:
            write(lane)
        changed = {statement.written for statement in ir.walk(opening + code)}
        run, everyone = Run(operations, changed), Path(operations.pool.all.lo, (), {lane: operations.tables.lane})
        everyone.known.update({var: Carried(var) for var in outer if var in changed})
        start = run.assuming(opening, is_given, everyone)
        return _Followed(run, run.mask(start), run.block(code, start))

    def sorted(self, kind: Kind, bits: Expr, given: _Test, condition: _Test) -> Sorted | None:
        """Of places that are known to meet `given`. None if that would gain nothing."""
        holds, tests = Var(0, 1), list[Expr]()

        def write(lane: Expr) -> None:
            tests.append(condition(lane))
            self.b.assign(holds, tests[0])

        with suppress(Beyond, TooMuch, SketchTooLong):
            run, whole, end = self._followed(kind, write, given)
            pool, left = run.pool, run.pool.either(run.mask(path) for _, path in run.left)
            if end and not tests[0].is_const and left is not whole:
                sure = pool.both(run.mask(end), run.operations.truth(run.value(holds, end)))
                return self._written(pool, bits, Sorted(sure, left))
        return None

    def _written(self, pool: Pool, bits: Expr, masks: Sorted) -> Sorted | None:
        b, cost = self.b, pool.cost(masks)
        if cost > _DEAREST or cost > _CHEAP and _most_members(bits) <= _FEW:
            return None
        bits = b.hold(bits)
        sure, open_ = (Var(0, (1 << bits.hi.bit_length()) - 1, changes=False) for _ in masks)

        def assign(*values: Expr) -> None:
            for var, value in zip((sure, open_), values, strict=True):
                b.assign(var, value & bits)

        is_worth_it = x.ONE if cost <= _CHEAP or masks.open is pool.none else x.lt(_FEW, x.size(bits))
        b.branch(is_worth_it, lambda: assign(*pool.written(b, masks)), lambda: assign(x.ZERO, bits))
        return Sorted(sure, x.ZERO if masks.open is pool.none else open_)

    def reached(self, kind: Kind, bits: Expr, reach: Callable[[Expr], Expr]) -> Expr | None:
        """All that is in the set that any of these places gives. None unless masks can do the whole of it."""
        own = Var(0, (1 << len(kind.items)) - 1)
        with suppress(Beyond, TooMuch, SketchTooLong):
            run, _, end = self._followed(kind, lambda lane: self.b.assign(own, reach(lane)))
            pool = run.pool
            if end and not run.left and _most_members(bits) > _FEW:
                masks = run.operations.near(run.value(own, end), end.lanes).items()
                whole = pool.either(
                    pool.kept(x.shifted(pool.both(pool.kept(bits), mask), at, own.hi)) for at, mask in masks
                )
                if pool.cost([whole]) <= _DEAREST:
                    return self.b.variable(pool.written(self.b, [whole])[0], 0, own.hi)
        return None

    def stretch(self, kind: Kind, body: Callable[[Expr, ir.Loop], object]) -> Stretch | None:
        """None unless the body does no more than add its place to sets, and leave the loop."""
        loop = ir.Loop("once")
        with suppress(Beyond, TooMuch, SketchTooLong):
            run, _, end = self._followed(kind, lambda lane: body(lane, loop))
            pool, leaving = run.pool, [path for target, path in run.left if target is loop]
            if len(leaving) < len(run.left):
                return None
            added: dict[Var, list[Expr]] = {}
            for path in filter(None, [*leaving, end]):
                for var in self.scope.bound.values():
                    if isinstance(var, Var) and var in path.known:
                        mask = _adding(pool, var, run.value(var, path))
                        added.setdefault(var, []).append(pool.both(run.mask(path), mask))
            masks = [pool.either(map(run.mask, leaving)), *map(pool.either, added.values())]
            if pool.cost(masks) <= 2 * _CHEAP:
                stops, *sets = pool.written(self.b, masks)
                return Stretch(stops, dict(zip(added, sets, strict=True)))
        return None


def _adding(pool: Pool, var: Var, value: Value) -> Expr:
    if isinstance(value, Cases):
        return pool.either(pool.both(mask, _adding(pool, var, part)) for mask, part in value.parts)
    if not (isinstance(value, Carried) and value.var is var):
        raise Beyond
    return pool.all if value.is_added_to else pool.none


def _most_members(bits: Expr) -> int:
    if bits.is_const or bits.area and bits.area.values:
        return max(value.bit_count() for value in (bits.area.values or () if bits.area else [bits.lo]))
    return min(map(_most_members, bits.args)) if bits.op == "both" else bits.hi.bit_length()
