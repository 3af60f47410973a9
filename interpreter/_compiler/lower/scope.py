"""The lowerer's environment: the value of each local in scope."""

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
from .inlining import InliningPlan

_LARGEST_PROGRAM_TO_INLINE_IN = 250_000


class Environment:
    """Binds locals, and lowers terms through `value`.

    A term can contain any other, so the lowerer's modules call each other through that function, which
    `ExpressionLowerer` supplies.
    """

    def __init__(
        self, builder: Builder, containers: Containers, plan: InliningPlan, value: Callable[[Term], Value]
    ) -> None:
        self.b = builder
        self.containers = containers
        self.plan = plan
        self.value = value
        self.bound: dict[Local, Value] = {}
        self._inlines = False

    @contextmanager
    def binding(self, pairs: Iterable[tuple[Local, Value]]) -> Iterator[None]:
        with self.only(self.bound | dict(pairs)):
            yield

    @contextmanager
    def only(self, bound: dict[Local, Value]) -> Iterator[None]:
        """Replaces all the bindings for the `with` block."""
        outer = self.bound
        self.bound = bound
        try:
            yield
        finally:
            self.bound = outer

    @contextmanager
    def inlining(self, inlines: bool = True) -> Iterator[None]:
        """Inlines every function, for code in which a value's bounds matter or no call can be made."""
        outer = self._inlines
        self._inlines = inlines
        try:
            yield
        finally:
            self._inlines = outer

    def is_inlined(self, function: t.Function) -> bool:
        if self.b.purpose == "vectorize" or not self.plan.is_called(function):
            return True
        gains = self._inlines or self.plan.makes_ranges(function) or self.plan.searches(function)
        return gains and self.b.size < _LARGEST_PROGRAM_TO_INLINE_IN

    def scalar(self, term: Term) -> Expr:
        result = self.value(term)
        assert isinstance(result, Expr)
        return result

    def held(self, term: Term) -> Expr:
        """A scalar term's value, in a temporary."""
        return self.b.hold(self.scalar(term))

    def shared(self, term: Term) -> Value:
        """A term's value, cheap to use again as long as the state does not change."""
        result = self.value(term)
        return result if isinstance(result, Bag | List) else self.containers.snapshot(result)

    def snapshot(self, term: Term) -> Value:
        return self.containers.snapshot(self.value(term))

    def is_const(self, local: Local) -> bool:
        value = self.bound[local]
        return isinstance(value, Expr) and value.is_const

    def body_of(self, term: Term) -> Term | None:
        """The body of a `let` or of an inlined call. None for any other term."""
        if isinstance(term, t.LetIn):
            return term.body
        if isinstance(term, t.Call) and not term.function.modifiers and self.is_inlined(term.function):
            return term.function.body
        return None

    @contextmanager
    def entering(self, term: Term) -> Iterator[None]:
        """Binds the locals of a `let` or of an inlined call."""
        if isinstance(term, t.LetIn):
            pairs = [(term.local, self.shared(term.value))]
        else:
            assert isinstance(term, t.Call)
            pairs = list(zip(term.function.params, map(self.shared, term.args), strict=True))
        with self.binding(pairs):
            yield

    def short_circuit(self, first: Expr, second: Term, is_or: bool) -> Expr:
        """Short-circuit evaluation: `first or second` if `is_or`, or else `first and second`."""
        if first.is_const:
            return first if bool(first.lo) == is_or else self.scalar(second)
        with self.b.into([]) as code:
            rest = self.scalar(second)
        if not code and self.b.purpose != "vectorize":  # the vectorizer needs the branch, to skip lanes
            return (x.or_ if is_or else x.and_)(first, rest)
        result = self.b.variable(first, 0, 1)
        self.b.emit(ir.If(x.not_(result) if is_or else result, [*code, ir.Assign(result, rest)], []))
        return result

    def all_of(self, conditions: list[Term]) -> Expr:
        result = x.ONE
        for condition in conditions:
            result = self.short_circuit(self.b.shallow(result), condition, is_or=False)
        return result
