"""The moves that can ever be legal, as far as the rules tell without a state.

The adapters number their actions by it.
"""

from collections.abc import Callable, Iterator, Sequence

from ..._model import terms as t
from ..._model.statements import Argument, Option
from ..._model.terms import Local, Term, conjuncts
from ..._model.types import INT, SetType
from ..._program import code as ir
from ..._program import expr as x
from ..._program.evaluate import ConstantEvaluator, EvaluationFailed, OutOfFuel, members
from ..._program.expr import Expr, Var
from ..._program.intervals import IntervalAnalysis
from ..._program.program import Domain, Program
from .queries import expressions_of

_FUEL = 100_000
_Values = Callable[[tuple[int, ...]], Sequence[int]]
"""Takes the earlier arguments, and returns the values that the next one can have."""


class PossibleMoves:
    def __init__(self, program: Program, intervals: IntervalAnalysis) -> None:
        self.intervals = intervals
        self.expressions = expressions_of(program)
        self.scope = self.expressions.scope
        self.b = self.expressions.b
        self.layout = program.layout

    def numbers(self, argument: Argument, domain: Domain) -> range:
        """Every value that a numeric argument can ever have."""
        lo = domain.lo
        hi = domain.lo + domain.size - 1
        source = argument.source
        if isinstance(source, t.Between) and all(_is_one_integer(local) for local in source.free):
            anything = [(local, Var(*self.layout.bounds(local.type))) for local in source.free]
            with self.b.into([]) as code, self.b.with_a_preamble(), self.scope.binding(anything):
                first, last = map(self.scope.held, source.children)
            if not ir.state_written(code):
                self.intervals.add(code)
                lo, hi = max(lo, self.intervals.of(first).lo), min(hi, self.intervals.of(last).hi)
        return range(lo, hi + 1)

    def moves(self, option: Option, allowed: Sequence[range]) -> Iterator[tuple[int, ...]]:
        """The arguments of each possible move. `allowed` has the values to consider for each argument."""
        self.b.size = 0
        earlier: dict[Local, Var] = {}
        steps: list[_Values] = []
        for argument, values in zip(option.arguments, allowed, strict=True):
            guards = conjuncts(option.guard) if argument is option.arguments[-1] else []
            steps.append(self._values(argument, [*conjuncts(argument.condition), *guards], dict(earlier), values))
            earlier[argument.entry] = Var(values.start, max(values.start, values.stop - 1), changes=False)

        def following(before: tuple[int, ...]) -> Iterator[tuple[int, ...]]:
            if len(before) == len(steps):
                yield before
            else:
                for value in steps[len(before)](before):
                    yield from following((*before, value))

        return following(())

    def _values(self, argument: Argument, conditions: list[Term], earlier: dict[Local, Var], all_: range) -> _Values:
        source = argument.source
        entry = argument.entry
        fusion = self.expressions.fusion
        is_fixed = not source.dynamic and source.free <= earlier.keys()
        fixed = [one for one in conditions if not one.dynamic and one.free <= {*earlier, entry}]
        results: list[Expr] = []
        with self.b.into([]) as code, self.b.with_a_preamble(), self.scope.binding(earlier.items()):
            if entry.type != INT:
                bits = fusion.source_bits(source) if is_fixed else x.const((1 << len(all_)) - 1)
                results = [self.b.hold(fusion.filtered(bits, entry, fixed))]
            elif is_fixed and isinstance(source, t.Between):
                results = [self.scope.held(end) for end in source.children]

        def values(before: tuple[int, ...]) -> Sequence[int]:
            evaluator = ConstantEvaluator(_FUEL)
            evaluator.variables.update(zip(earlier.values(), before, strict=True))
            try:
                evaluator.run(code)
            except (EvaluationFailed, OutOfFuel):
                return all_
            found = [evaluator.value(result) for result in results]
            if entry.type != INT:
                return members(found[0])
            return range(max(found[0], all_.start), min(found[1] + 1, all_.stop)) if found else all_

        return values


def _is_one_integer(local: Local) -> bool:
    return local.type.is_scalar or isinstance(local.type, SetType)
