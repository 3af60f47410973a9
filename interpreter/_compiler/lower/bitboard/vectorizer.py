"""Computes for a whole board at once which places pass a test, what they reach, and where a ray ends.

The code for one place is lowered to scalar IR, executed symbolically for all lanes, and then thrown away. So it does
not matter how a rule is spelt. A lane that comes to something that masks cannot do, such as a failing check, is left
undecided, and the caller runs the scalar code for it.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from ...._model.types import Kind
from ...._program import code as ir
from ...._program import expr as x
from ...._program.builder import ScalarCodeTooLong
from ...._program.expr import Expr, Var
from ..boards import is_regular
from ..constants import ConstantFolder
from .cse import ExpressionDag, TooManyMasks
from .operations import Operations
from .predication import Path, PredicatedRun
from .values import Cases, LoopCarried, NotVectorizable, Value

_CHEAP = 30
"""So many operations cost less than a loop over very few places."""
_MOST_OPERATIONS = 3_000
"""More operations than this are too much code to emit."""
_FEW = 4
_Test = Callable[[Expr], Expr]


class FilterMasks(NamedTuple):
    """The places that are known to pass a test, and those for which the scalar code must decide."""

    sure: Expr
    undecided: Expr


class RayScan(NamedTuple):
    """What the body of a loop along a ray does: the places at which it breaks, and those that it adds to each set."""

    breaks: Expr
    added: dict[Var, Expr]


class _Execution(NamedTuple):
    run: PredicatedRun
    whole: Expr
    end: Path | None


class Vectorizer:
    def __init__(self, constants: ConstantFolder) -> None:
        self.constants = constants
        self.scope = constants.scope
        self.b = constants.b

    def can_vectorize(self, kind: Kind | None) -> bool:
        return self.b.purpose == "play" and (kind is self.constants.rules.direction or is_regular(kind))

    def _execute(self, kind: Kind, write: Callable[[Expr], object], given: _Test = lambda _: x.ONE) -> _Execution:
        """Executes the code symbolically. Only the lanes that meet `given` count, and no mask tests for that."""
        lane = Var(0, len(kind.items) - 1, changes=False)
        operations = Operations(len(kind.items), self.constants)
        outer = [value for value in self.scope.bound.values() if isinstance(value, Var) and value.changes]
        with self.b.scratch_code("vectorize") as opening:
            self.b.assign(is_given := Var(0, 1), given(lane))
        with self.b.scratch_code("vectorize") as code:
            write(lane)
        changed = {statement.written for statement in ir.walk(opening + code)}
        run = PredicatedRun(operations, changed)
        everyone = Path(operations.dag.all.lo, (), {lane: operations.tables.lane})
        everyone.known.update({var: LoopCarried(var) for var in outer if var in changed})
        start = run.assuming(opening, is_given, everyone)
        return _Execution(run, run.mask(start), run.block(code, start))

    def filter(self, kind: Kind, bits: Expr, given: _Test, condition: _Test) -> FilterMasks | None:
        """Tests the places in `bits`, which are known to meet `given`. None if vectorizing would gain nothing."""
        holds = Var(0, 1)
        tests: list[Expr] = []

        def write(lane: Expr) -> None:
            tests.append(condition(lane))
            self.b.assign(holds, tests[0])

        with suppress(NotVectorizable, TooManyMasks, ScalarCodeTooLong):
            run, whole, end = self._execute(kind, write, given)
            dag = run.dag
            left = run.dag.union(run.mask(path) for _, path in run.exited)
            if end and not tests[0].is_const and left is not whole:
                sure = dag.intersection(run.mask(end), run.operations.truth(run.value(holds, end)))
                return self._emit(dag, bits, FilterMasks(sure, left))
        return None

    def _emit(self, dag: ExpressionDag, bits: Expr, masks: FilterMasks) -> FilterMasks | None:
        b = self.b
        cost = dag.cost(masks)
        if cost > _MOST_OPERATIONS or cost > _CHEAP and _most_members(bits) <= _FEW:
            return None
        bits = b.hold(bits)
        sure, undecided = (Var(0, (1 << bits.hi.bit_length()) - 1, changes=False) for _ in masks)

        def assign(*values: Expr) -> None:
            for var, value in zip((sure, undecided), values, strict=True):
                b.assign(var, value & bits)

        is_worth_it = x.ONE if cost <= _CHEAP or masks.undecided is dag.none else x.lt(_FEW, x.size(bits))
        b.branch(is_worth_it, lambda: assign(*dag.emit(b, masks)), lambda: assign(x.ZERO, bits))
        return FilterMasks(sure, x.ZERO if masks.undecided is dag.none else undecided)

    def image(self, kind: Kind, bits: Expr, reach: Callable[[Expr], Expr]) -> Expr | None:
        """The union of the sets that `reach` gives for the places in `bits`.

        None unless masks can compute all of it.
        """
        own = Var(0, (1 << len(kind.items)) - 1)
        with suppress(NotVectorizable, TooManyMasks, ScalarCodeTooLong):
            run, _, end = self._execute(kind, lambda lane: self.b.assign(own, reach(lane)))
            dag = run.dag
            if end and not run.exited and _most_members(bits) > _FEW:
                masks = run.operations.relative_set(run.value(own, end), end.lanes).items()
                whole = dag.union(
                    dag.intern(x.shifted(dag.intersection(dag.intern(bits), mask), at, own.hi)) for at, mask in masks
                )
                if dag.cost([whole]) <= _MOST_OPERATIONS:
                    return self.b.variable(dag.emit(self.b, [whole])[0], 0, own.hi)
        return None

    def scan_ray(self, kind: Kind, body: Callable[[Expr, ir.Loop], object]) -> RayScan | None:
        """Vectorizes a loop's body. None unless the body only adds its place to sets, and breaks."""
        loop = ir.Loop("once")
        with suppress(NotVectorizable, TooManyMasks, ScalarCodeTooLong):
            run, _, end = self._execute(kind, lambda lane: body(lane, loop))
            dag = run.dag
            leaving = [path for target, path in run.exited if target is loop]
            if len(leaving) < len(run.exited):
                return None
            added: dict[Var, list[Expr]] = {}
            for path in filter(None, [*leaving, end]):
                for var in self.scope.bound.values():
                    if isinstance(var, Var) and var in path.known:
                        mask = _adding(dag, var, run.value(var, path))
                        added.setdefault(var, []).append(dag.intersection(run.mask(path), mask))
            masks = [dag.union(map(run.mask, leaving)), *map(dag.union, added.values())]
            if dag.cost(masks) <= 2 * _CHEAP:
                breaks, *sets = dag.emit(self.b, masks)
                return RayScan(breaks, dict(zip(added, sets, strict=True)))
        return None


def _adding(dag: ExpressionDag, var: Var, value: Value) -> Expr:
    if isinstance(value, Cases):
        return dag.union(dag.intersection(mask, _adding(dag, var, part)) for mask, part in value.parts)
    if not (isinstance(value, LoopCarried) and value.var is var):
        raise NotVectorizable
    return dag.all if value.is_added_to else dag.none


def _most_members(bits: Expr) -> int:
    if bits.is_const or bits.area and bits.area.values:
        return max(value.bit_count() for value in (bits.area.values or () if bits.area else [bits.lo]))
    return min(map(_most_members, bits.args)) if bits.op == "both" else bits.hi.bit_length()
