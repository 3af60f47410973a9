"""The IR builder: variables, branches, run-time checks, and loops that count their steps so that none runs for ever."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Literal, NamedTuple

from .._base import limits
from .._base.diagnostics import Diagnostic, diagnostic, too_big
from .._base.source import Span
from .._base.wording import listed
from . import code as ir
from . import expr as x
from .expr import Area, Expr, Var
from .trace_events import Modifies, TraceEvent

Action = Callable[[], object]
Body = Callable[[Expr], object]
Found = Callable[[Expr, Expr], None]
"""Takes a test and a value, and writes code that ends a `Builder.search` with the value if the test holds."""
ChoicesBySpan = dict[Span, list[str]]
"""For each choice's span, the names of its options. A message about an endless loop lists them."""
_FREE_LOOP_COST = 2_000
"""A loop that costs less than this does not count its own steps. Its cost is added to the loop round it."""
_COST_OF_A_STEP = 32
_MOST_STEPS_PER_INTERNAL_ITERATION = 8
_MOST_ITERATIONS_OF_A_SHORT_LOOP = 50
_DEEPEST_SHARED = 8
_LONGEST_FREE_LOOP = 10_000
_LONGEST_SCALAR_CODE = 3_000
Purpose = Literal["play", "constant", "vectorize"]


class ScalarCodeTooLong(Exception):
    """The scalar IR for one lane has grown too long to be worth vectorizing."""


class _UnboundedLoop(NamedTuple):
    """A loop with no known bound, the variable that counts its iterations, and the choices inside it."""

    span: Span
    iterations: Var
    choices: ChoicesBySpan


class Builder:
    """Appends statements to `code`. A method that takes a callback calls it to write the inner block."""

    def __init__(self, limit_values: dict[str, int], span: Span) -> None:
        self.limits = limit_values
        self.largest = limit_values["integer"]
        self.span = span
        """The source text that is being lowered."""
        self.code: ir.Code = []
        self.size = 0
        self.trips = 1
        """The trip count: how often, at most, the code being written runs for one run of the game's top level."""
        self._temporaries: list[dict[object, Var]] = [{}]
        """For each open block, the variable that already has each unchanging value: local value numbering."""
        self._unbounded_loops: list[_UnboundedLoop] = []
        self._choices: ChoicesBySpan = {}
        self._is_in_a_routine = False
        self.is_untraced = False
        """Whether the statements being written only compute a value, and so emit no trace events."""
        self.trial_depth = 0
        """How many trials the code being written is inside."""
        self.preamble: ir.Code | None = None
        """Code that runs once before the whole expression. A graph search hoists the set-up of its cache to there."""
        self._trips_of_preamble = 1
        self.purpose: Purpose = "play"
        """What the code is for: the game, constant evaluation, or input to the vectorizer."""
        self._scalar_size_limit = 0

    def count_size(self) -> None:
        """Counts one statement or term against the limit on a program's size."""
        self.size += 1
        if self.purpose == "vectorize" and self.size > self._scalar_size_limit:
            raise ScalarCodeTooLong
        if self.size > limits.PROGRAM_SIZE.value:
            hint = "Put what is written out many times into a loop or a procedure."
            raise too_big(limits.PROGRAM_SIZE, self.span, "the game", hint)

    def emit(self, statement: ir.Statement) -> None:
        self.count_size()
        self.code.append(statement)
        if ir.ends_a_block(statement):  # computing a value again is cheaper than keeping it in the state
            self._temporaries = [{} for _ in self._temporaries]

    @contextmanager
    def into(self, code: ir.Code) -> Iterator[ir.Code]:
        """Redirects the output to another list of statements."""
        outer = self.code
        self.code = code
        self._temporaries.append(dict(self._temporaries[-1]))
        try:
            yield code
        finally:
            self.code = outer
            self._temporaries.pop()

    @contextmanager
    def scratch_code(self, purpose: Purpose) -> Iterator[ir.Code]:
        """Collects code that is no part of the game. An exception may abandon it half written."""
        outer_purpose = self.purpose
        outer_span = self.span
        outer_trips = self.trips
        outer_loops = list(self._unbounded_loops)
        size = self.size
        self.purpose = purpose
        if purpose == "vectorize":
            self._scalar_size_limit = size + _LONGEST_SCALAR_CODE
        try:
            with self.into([]) as code, self.with_a_preamble():
                yield code
        finally:
            self.purpose = outer_purpose
            self.span = outer_span
            self.trips = outer_trips
            self._unbounded_loops = outer_loops
            if purpose == "vectorize":
                self.size = size

    @contextmanager
    def with_a_preamble(self) -> Iterator[None]:
        outer = self.preamble, self._trips_of_preamble
        code = self.code
        start = len(code)
        self.preamble = preamble = list[ir.Statement]()
        self._trips_of_preamble = self.trips
        try:
            yield
        finally:
            self.preamble, self._trips_of_preamble = outer
        code[start:start] = preamble

    @property
    def trips_per_preamble(self) -> int:
        return self.trips // self._trips_of_preamble if self.preamble is not None else 1

    def variable(self, first: Expr | int, lo: int, hi: int) -> Var:
        """A new variable with the bounds `lo` and `hi`, set to `first`."""
        self.assign(var := Var(lo, hi), first)
        return var

    def assign(self, var: Var, value: Expr | int) -> None:
        self.emit(ir.Assign(var, x.lift(value)))

    def store(self, area: Area, index: Expr | int, value: Expr | int) -> None:
        self.emit(ir.Store(area, x.lift(index), x.lift(value)))

    def hold(self, value: Expr) -> Expr:
        """Evaluates the value now, into a temporary, unless it is a constant or an unchanging variable already."""
        inner = value.args[0] if value.op == "same" else value
        if value.is_const or isinstance(inner, Var) and not inner.changes:
            return value
        if (key := _value_key(value)) and key in self._temporaries[-1]:
            return self._temporaries[-1][key]
        self.assign(var := Var(value.lo, value.hi, changes=False), value)
        self._temporaries[-1][key] = var
        return var

    def branch(self, test: Expr, then: Action, otherwise: Action = lambda: None) -> None:
        if test.is_const:
            (then if test.lo else otherwise)()
            return
        statement = ir.If(test, [], [])
        for block, action in zip(statement.blocks, (then, otherwise), strict=True):
            with self.into(block):
                action()
        if any(statement.blocks):
            self.emit(statement)

    def switch(self, value: Expr, cases: Sequence[tuple[int, Action]]) -> None:
        """Runs the last case whose number is not above the value, by binary search."""
        if len(cases) == 1:
            cases[0][1]()
        elif cases:
            half = len(cases) // 2
            low, high = cases[:half], cases[half:]
            self.branch(x.lt(value, high[0][0]), lambda: self.switch(value, low), lambda: self.switch(value, high))

    def leave(self, loop: ir.Loop, test: Expr = x.ONE) -> None:
        self.branch(test, lambda: self.emit(ir.Break(loop)))

    @contextmanager
    def once(self) -> Iterator[ir.Loop]:
        """A block that `leave` can exit early."""
        loop = ir.Loop("once")
        with self.into(loop.blocks[0]):
            yield loop
        loop.cost = _cost(loop.blocks[0])
        self.code += [loop] if loop.is_left else loop.blocks[0]

    @contextmanager
    def loop(
        self, loop: ir.Loop, iterations: int | None, likely: int | None = None, is_internal: bool = False
    ) -> Iterator[ir.Loop]:
        """Writes a loop round the `with` block, with a step counter if the loop can be costly.

        `iterations` is the bound on its iterations, if there is one, and `likely` the number to size its lists for. One
        iteration of a loop that `is_internal` counts as a few steps at most: the compiler made that loop, and not the
        rules.
        """
        span = loop.span = self.span
        outer_trips = self.trips
        body = loop.blocks[0]
        self.trips *= max(
            1, likely or (iterations if iterations and iterations <= _LONGEST_FREE_LOOP else self.limits["list_length"])
        )
        with self.into(body):
            yield loop
        self.trips = outer_trips
        loop.cost = cost = _cost(body)
        loop.always_asks = _always_asks(body)
        if not loop.always_asks:
            is_leaf = not any(isinstance(statement, ir.Loop | ir.Call) for statement in ir.walk(body))
            if iterations is not None and (
                iterations * cost <= _FREE_LOOP_COST or is_leaf and iterations <= _LONGEST_FREE_LOOP
            ):
                loop.cost = iterations * cost
            else:
                steps = max(1, cost // _COST_OF_A_STEP)
                with self.into([]) as counting:
                    self._count_steps(span, min(steps, _MOST_STEPS_PER_INTERNAL_ITERATION) if is_internal else steps)
                body[:0] = counting
                loop.cost = 1
        self.emit(loop)

    @contextmanager
    def unbounded_loop(self) -> Iterator[ir.Loop]:
        """A loop that only the rules can end. It counts its iterations, so that an error can name the endless loop."""
        iterations = self.variable(0, 0, 1 << 60)
        iterations.bookkeeping = True
        self._unbounded_loops.append(_UnboundedLoop(self.span, iterations, {}))
        with self.loop(ir.Loop("ever"), None) as loop:
            yield loop
            if not _always_asks(self.code):
                self.assign(iterations, iterations + 1)
        self._unbounded_loops.pop()

    @contextmanager
    def routine(self, callee: ir.Callee, case: int, choices: ChoicesBySpan) -> Iterator[None]:
        """Writes one case of a callee, with none of the caller's context. Its choices are added to `choices`."""
        outer = (self.code, self.trips, self._temporaries, self._unbounded_loops, self._choices, self._is_in_a_routine)
        span = self.span
        preamble = self.preamble
        code: list[ir.Statement] = []
        self.preamble = None
        is_recursive = case in callee.recursive_cases
        self.code = code
        self.trips = 1
        self._temporaries = [{}]
        self._unbounded_loops = []
        self._choices = choices
        self._is_in_a_routine = True
        try:
            yield
            cost = _cost(code)
            # Routines that each call the next twice can run as long as any loop.
            if is_recursive or cost > _FREE_LOOP_COST and not _always_asks(code):
                with self.into([]) as counting:
                    self._count_steps(span, max(1, cost // _COST_OF_A_STEP))
                code[:0] = counting
                cost = 1
        finally:
            self.code, self.trips, self._temporaries, self._unbounded_loops, self._choices, self._is_in_a_routine = (
                outer
            )
            self.span = span
            self.preamble = preamble
        callee.always_asks = (
            _always_asks(code) and (callee.always_asks or not callee.cases) and not callee.recursive_cases
        )
        callee.can_fail = callee.can_fail or ir.can_fail(code)
        callee.cost = max(callee.cost, cost)
        callee.cases[case] = code

    def record_choices(self, choices: ChoicesBySpan) -> None:
        self._choices |= choices
        for loop in self._unbounded_loops:
            loop.choices.update(choices)

    def _count_steps(self, span: Span, steps: int) -> None:
        most = self.limits["steps"]
        loops = list(self._unbounded_loops)

        def explain(values: Sequence[int]) -> Diagnostic:
            moves, *iterations = values
            over = limits.over(limits.STEPS, most)
            how_to_raise = limits.how_to_raise(limits.STEPS, most)
            # A game's main loop may go round once for each move, so only the iterations beyond that are suspect.
            if not loops or max(iterations) <= moves + _MOST_ITERATIONS_OF_A_SHORT_LOOP:
                highest = limits.how_to_raise(limits.STEPS, most, factor=limits.STEPS.ceiling or 1)
                hint = f"Look at the loops and calls that lead here. {highest}"
                return diagnostic("limit", span, f"this is worked out too often: the game is {over}", hint)
            loop = loops[iterations.index(max(iterations))]
            if loop.choices:
                return _nobody_can_move(loop)
            hint = f"Make sure that it reaches a `break` or a decision. {how_to_raise}"
            return diagnostic("endless-loop", loop.span, f"this loop does not end: it is {over}", hint)

        ticks = x.load(ir.HEADER, ir.TICKS, 0, 1 << 60)
        self.store(ir.HEADER, ir.TICKS, ticks + steps)
        # A routine cannot tell which of its callers' loops is endless, so it leaves them room to fail first.
        allowed = 2 * most if self._is_in_a_routine else most
        values = [x.load(ir.HEADER, ir.MOVES, 0, 1 << 60), *(loop.iterations for loop in loops)]
        self.branch(x.lt(allowed, ticks), lambda: self.emit(ir.Fail(explain, values, is_step_limit=True)))

    def count(
        self, first: Expr | int, last: Expr, body: Body, likely: int | None = None, is_internal: bool = False
    ) -> None:
        """A loop from `first` to `last`, both included."""
        first = x.lift(first)
        if first.lo <= last.hi:
            var = Var(first.lo, last.hi, changes=False)
            with self.loop(ir.Loop("range", var, (first, last)), last.hi - first.lo + 1, likely, is_internal):
                body(var)

    def members(self, bits: Expr, body: Body, among: Expr | None = None) -> None:
        """A loop over the members of a bit set. If `among` is a superset of it, the loop's bounds come from that."""
        if (among := among or bits).hi:
            var = Var(0, among.hi.bit_length() - 1, changes=False)
            iterations = among.lo.bit_count() if among.is_const else among.hi.bit_length()
            with self.loop(ir.Loop("bits", var, (bits,)), iterations):
                body(var)

    def fail_if(
        self, test: Expr, code: str, message: str | Callable[..., str], hint: str, values: Sequence[Expr] = ()
    ) -> None:
        """A run-time check. `message` may be a function of the values that `values` have when the check fails."""
        span = self.span

        def explain(found: Sequence[Any]) -> Diagnostic:
            return diagnostic(code, span, message if isinstance(message, str) else message(*found), hint)

        self.branch(test, lambda: self.emit(ir.Fail(explain, values)))

    def limited(self, value: Expr, limit: limits.Limit = limits.INTEGER) -> Expr:
        """The number, after a run-time check that its magnitude is within the limit."""
        most = self.limits.get(limit.name, limit.value)
        if -most <= value.lo and value.hi <= most:
            return value
        value = self.hold(value)
        hint = limits.how_to_raise(limit, most) if limit.ceiling else "Count in a larger unit."
        beyond = x.or_(x.lt(value, -most), x.lt(most, value))
        self.fail_if(beyond, "limit", lambda found: f"{found:,} is {limits.over(limit, most)}", hint, [value])
        return x.within(value, -most, most)

    def trace(self, event: TraceEvent, *values: Expr) -> None:
        if not self.is_untraced or isinstance(event, Modifies):
            self.emit(ir.Trace(event, values))

    def search(self, producer: Callable[[Found], object], missing: int, hi: int, lo: int = 0) -> Expr:
        """The first value whose test holds, or else `missing`.

        `producer` calls `found(test, value)` for each candidate.
        """
        result = self.variable(missing, min(lo, missing), max(hi, missing))

        def take(value: Expr) -> None:
            self.assign(result, value)
            self.leave(rest)

        with self.once() as rest:
            producer(lambda test, value: self.branch(test, lambda: take(value)))
        return result

    def shallow(self, value: Expr) -> Expr:
        """The value, put into a temporary if its expression tree has grown deep."""
        return self.hold(value) if value.depth > _DEEPEST_SHARED else value


def _nobody_can_move(loop: _UnboundedLoop) -> Diagnostic:
    moves = listed(dict.fromkeys(f"`{name}`" for names in loop.choices.values() for name in names), "or")
    message = f"this loop goes round and round, and nobody can move: {moves} is never possible again"
    hint = "Say what happens then: leave the loop with `break` or `end game`, or add an option such as `pass`."
    also = [(span, "nobody is asked here") for span in list(loop.choices)[:3]]
    return diagnostic("endless-loop", loop.span, message, hint, also)


def _value_key(value: Expr) -> object:
    """A key that is equal for two expressions which always have the same value. None if the value can change."""
    if value.is_const:
        return ("const", value.lo)
    if isinstance(value, Var):
        return None if value.changes else value
    if not value.args or value.depth > 3 or value.area and value.area.values is None:
        return None
    parts = [_value_key(arg) for arg in value.args]
    return (value.op, value.area, value.lo, value.hi, *parts) if all(parts) else None


def _always_asks(code: ir.Code) -> bool:
    """Whether every run of the code comes to a player's decision."""
    return any(
        isinstance(one, ir.Yield) and one.exprs[0].lo >= 0 or isinstance(one, ir.Call) and one.callee.always_asks
        for one in code
    )


def _cost(code: ir.Code) -> int:
    """Roughly the most work that the code can do, leaving out loops that count their own."""
    total = 0
    for statement in code:
        if isinstance(statement, ir.Loop):
            total += statement.cost
        elif isinstance(statement, ir.Call):
            total += 1 + statement.callee.cost
        elif isinstance(statement, ir.Copy | ir.Clear):
            total += 1 + (statement.exprs[2].hi if statement.exprs else statement.area.size) // 16
        elif not isinstance(statement, ir.Trace):
            total += 1 + max(map(_cost, statement.blocks), default=0)
    return max(total, 1)
