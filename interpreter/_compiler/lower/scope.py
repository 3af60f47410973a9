"""The locals in sight, and how each part of the lowerer asks for the value of a term."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from ..._model import terms as t
from ..._model.terms import Local, Term
from ..._program import code as ir
from ..._program import expr as x
from ..._program.builder import Builder
from ..._program.expr import Expr
from ..._program.values import Bag, List, Value
from .containers import Containers
from .plan import Plan

_ROOM_FOR_EXACTNESS = 250_000


class Scope:
    """Terms hold terms of every sort, so the parts call each other through `value`, which `Expressions` gives."""

    def __init__(self, builder: Builder, containers: Containers, plan: Plan, value: Callable[[Term], Value]) -> None:
        self.b = builder
        self.containers = containers
        self.plan = plan
        self.value = value
        self.bound: dict[Local, Value] = {}
        self._is_steering = False

    @contextmanager
    def binding(self, pairs: Iterable[tuple[Local, Value]]) -> Iterator[None]:
        with self.only(self.bound | dict(pairs)):
            yield

    @contextmanager
    def only(self, bound: dict[Local, Value]) -> Iterator[None]:
        outer, self.bound = self.bound, bound
        try:
            yield
        finally:
            self.bound = outer

    @contextmanager
    def steering(self, is_steering: bool = True) -> Iterator[None]:
        """For terms whose bounds decide which moves get numbers: see `Plan`."""
        outer, self._is_steering = self._is_steering, is_steering
        try:
            yield
        finally:
            self._is_steering = outer

    @property
    def has_room_for_exactness(self) -> bool:
        """A game this large is beyond the first release, so it has no numbering to keep."""
        return self.b.size < _ROOM_FOR_EXACTNESS

    def is_written_out(self, function: t.Function) -> bool:
        if self.b.purpose == "sketch":
            return True
        needs_bounds = self._is_steering or self.plan.makes_ranges(function) or self.plan.searches(function)
        return not self.plan.is_called(function) or needs_bounds and self.has_room_for_exactness

    def scalar(self, term: Term) -> Expr:
        result = self.value(term)
        assert isinstance(result, Expr)
        return result

    def held(self, term: Term) -> Expr:
        return self.b.hold(self.scalar(term))

    def shared(self, term: Term) -> Value:
        """The value, cheap to use again for as long as nothing changes."""
        result = self.value(term)
        return result if isinstance(result, Bag | List) else self.containers.snapshot(result)

    def snapshot(self, term: Term) -> Value:
        return self.containers.snapshot(self.value(term))

    def is_const(self, local: Local) -> bool:
        value = self.bound[local]
        return isinstance(value, Expr) and value.is_const

    def inside(self, term: Term) -> Term | None:
        """The term that gives a `let`, or a call that is written out, its value."""
        if isinstance(term, t.LetIn):
            return term.body
        if isinstance(term, t.Call) and not term.function.modifiers and self.is_written_out(term.function):
            return term.function.body
        return None

    @contextmanager
    def entering(self, term: Term) -> Iterator[None]:
        """Binds what a `let` or a call binds."""
        if isinstance(term, t.LetIn):
            pairs = [(term.local, self.shared(term.value))]
        else:
            assert isinstance(term, t.Call)
            pairs = list(zip(term.function.params, map(self.shared, term.args), strict=True))
        with self.binding(pairs):
            yield

    def unless_settled(self, first: Expr, second: Term, settles: bool) -> Expr:
        """`first or second` if `settles`, or else `first and second`."""
        if first.is_const:
            return first if bool(first.lo) == settles else self.scalar(second)
        with self.b.into([]) as code:
            rest = self.scalar(second)
        if not code and self.b.purpose != "sketch":  # where the first part may settle some lanes
            return (x.or_ if settles else x.and_)(first, rest)
        result = self.b.variable(first, 0, 1)
        self.b.emit(ir.If(x.not_(result) if settles else result, [*code, ir.Assign(result, rest)], []))
        return result

    def all_of(self, conditions: list[Term]) -> Expr:
        result = x.ONE
        for condition in conditions:
            result = self.unless_settled(self.b.shallow(result), condition, settles=False)
        return result
