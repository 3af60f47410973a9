"""Writes IR: variables, branches, loops that cannot spin for ever, and checks."""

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
from .notes import Modifies, Topic

Action = Callable[[], object]
Body = Callable[[Expr], object]
Found = Callable[[Expr, Expr], None]
Questions = dict[Span, list[str]]
"""Choices, each with the names of its options."""
_FREE_LOOP_COST = 2_000
"""A loop that does less than this is not counted against the step limit by itself, only as part of a larger one."""
_COST_OF_A_STEP = 32
_MOST_STEPS_OF_AN_OWN_TURN = 8
_DEEPEST_SHARED = 8
_LONGEST_FREE_LOOP = 10_000
_LONGEST_SKETCH = 3_000
Purpose = Literal["play", "constant", "sketch"]


class SketchTooLong(Exception):
    pass


class _OpenLoop(NamedTuple):
    span: Span
    turns: Var
    questions: Questions


class Builder:
    def __init__(self, limit_values: dict[str, int], span: Span) -> None:
        self.limits = limit_values
        self.largest = limit_values["integer"]
        self.span = span
        """The text being lowered."""
        self.code: ir.Code = []
        self.size = 0
        self.trips = 1
        """How often, at most, the code being written runs for one run of the game's top level."""
        self._held: list[dict[object, Var]] = [{}]
        """For each open block, the variables that already hold a value which cannot change."""
        self._open_ended: list[_OpenLoop] = []
        self._questions: Questions = {}
        self._is_in_a_routine = False
        self.is_quiet = False
        """Whether the statements being written only work out a value, so that nobody is told of them."""
        self.preamble: ir.Code | None = None
        """Runs once before the whole expression. There a search makes room to remember what it has found."""
        self._trips_of_preamble = 1
        self.purpose: Purpose = "play"
        """Of the code being written. That for a constant is run at once, and a sketch is only looked at."""
        self._sketch_end = 0

    def spend(self) -> None:
        self.size += 1
        if self.purpose == "sketch" and self.size > self._sketch_end:
            raise SketchTooLong
        if self.size > limits.PROGRAM_SIZE.value:
            hint = "Put what is written out many times into a loop or a procedure."
            raise too_big(limits.PROGRAM_SIZE, self.span, "the game", hint)

    def emit(self, statement: ir.Statement) -> None:
        self.spend()
        self.code.append(statement)
        if ir.cuts_a_block(statement):  # working a value out again is cheaper than keeping it in the state
            self._held = [{} for _ in self._held]

    @contextmanager
    def into(self, code: ir.Code) -> Iterator[ir.Code]:
        outer, self.code = self.code, code
        self._held.append(dict(self._held[-1]))
        try:
            yield code
        finally:
            self.code = outer
            self._held.pop()

    @contextmanager
    def aside(self, purpose: Purpose) -> Iterator[ir.Code]:
        """Code that is no part of the game. It may be given up half way."""
        outer = self.purpose, self.span, self.trips, list(self._open_ended)
        size, self.purpose = self.size, purpose
        if purpose == "sketch":
            self._sketch_end = size + _LONGEST_SKETCH
        try:
            with self.into([]) as code, self.with_a_preamble():
                yield code
        finally:
            self.purpose, self.span, self.trips, self._open_ended = outer
            self.size = size if purpose == "sketch" else self.size

    @contextmanager
    def with_a_preamble(self) -> Iterator[None]:
        outer, code, start = (self.preamble, self._trips_of_preamble), self.code, len(self.code)
        self.preamble = preamble = list[ir.Statement]()
        self._trips_of_preamble = self.trips
        try:
            yield
        finally:
            self.preamble, self._trips_of_preamble = outer
        code[start:start] = preamble

    @property
    def runs_for_each_preamble(self) -> int:
        return self.trips // self._trips_of_preamble if self.preamble is not None else 1

    def variable(self, first: Expr | int, lo: int, hi: int) -> Var:
        self.assign(var := Var(lo, hi), first)
        return var

    def assign(self, var: Var, value: Expr | int) -> None:
        self.emit(ir.Assign(var, x.lift(value)))

    def store(self, area: Area, index: Expr | int, value: Expr | int) -> None:
        self.emit(ir.Store(area, x.lift(index), x.lift(value)))

    def hold(self, value: Expr) -> Expr:
        """The value as it is now, cheap to use again."""
        inner = value.args[0] if value.op == "same" else value
        if value.is_const or isinstance(inner, Var) and not inner.changes:
            return value
        if (key := _fixed_form(value)) and key in self._held[-1]:
            return self._held[-1][key]
        self.assign(var := Var(value.lo, value.hi, changes=False), value)
        self._held[-1][key] = var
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
        """Runs the last case whose number is not above the value."""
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
        """A stretch that can be left early."""
        loop = ir.Loop("once")
        with self.into(loop.blocks[0]):
            yield loop
        loop.cost = _cost(loop.blocks[0])
        self.code += [loop] if loop.is_left else loop.blocks[0]

    @contextmanager
    def loop(
        self, loop: ir.Loop, turns: int | None, likely: int | None = None, is_own: bool = False
    ) -> Iterator[ir.Loop]:
        """`turns` is the most that the loop can take, if that is known, and `likely` the most to make room for.

        A turn of a loop that `is_own`, and not one of the rules, counts as a few steps at most, whatever it does.
        """
        span, outer_trips, body = self.span, self.trips, loop.blocks[0]
        self.trips *= max(1, likely or (turns if turns and turns <= _LONGEST_FREE_LOOP else self.limits["list_length"]))
        with self.into(body):
            yield loop
        self.trips = outer_trips
        loop.cost = cost = _cost(body)
        loop.always_asks = _always_asks(body)
        if not loop.always_asks:
            is_leaf = not any(isinstance(statement, ir.Loop | ir.Call) for statement in ir.walk(body))
            if turns is not None and (turns * cost <= _FREE_LOOP_COST or is_leaf and turns <= _LONGEST_FREE_LOOP):
                loop.cost = turns * cost
            else:
                steps = max(1, cost // _COST_OF_A_STEP)
                with self.into([]) as counting:
                    self._count_steps(span, min(steps, _MOST_STEPS_OF_AN_OWN_TURN) if is_own else steps)
                body[:0] = counting
                loop.cost = 1
        self.emit(loop)

    @contextmanager
    def open_ended(self) -> Iterator[ir.Loop]:
        """A loop that only the rules can end. Its turns are counted, to tell which of several is the endless one."""
        turns = self.variable(0, 0, 1 << 60)
        turns.bookkeeping = True
        self._open_ended.append(_OpenLoop(self.span, turns, {}))
        with self.loop(ir.Loop("ever"), None) as loop:
            yield loop
            if not _always_asks(self.code):
                self.assign(turns, turns + 1)
        self._open_ended.pop()

    @contextmanager
    def routine(self, callee: ir.Callee, case: int, questions: Questions) -> Iterator[None]:
        """Writes one case of a callee, in which nothing of the caller is in sight. Its choices go into `questions`."""
        outer = (self.code, self.trips, self._held, self._open_ended, self._questions, self._is_in_a_routine)
        span, preamble, code = self.span, self.preamble, list[ir.Statement]()
        self.preamble, is_chained = None, case in callee.chained
        self.code, self.trips, self._held, self._open_ended = code, 1, [{}], []
        self._questions, self._is_in_a_routine = questions, True
        try:
            yield
            cost = _cost(code)
            # Calls that double can do as much as any loop.
            if is_chained or cost > _FREE_LOOP_COST and not _always_asks(code):
                with self.into([]) as counting:
                    self._count_steps(span, max(1, cost // _COST_OF_A_STEP), is_a_loop=False)
                code[:0], cost = counting, 1
        finally:
            self.code, self.trips, self._held, self._open_ended, self._questions, self._is_in_a_routine = outer
            self.span, self.preamble = span, preamble
        callee.always_asks = _always_asks(code) and (callee.always_asks or not callee.cases) and not callee.chained
        callee.can_fail = callee.can_fail or ir.can_fail(code)
        callee.cost = max(callee.cost, cost)
        callee.cases[case] = code

    def note_questions(self, questions: Questions) -> None:
        self._questions |= questions
        for loop in self._open_ended:
            loop.questions.update(questions)

    def _count_steps(self, span: Span, steps: int, is_a_loop: bool = True) -> None:
        most, loops = self.limits["steps"], list(self._open_ended)

        def explain(turns: Sequence[int]) -> Diagnostic:
            loop = loops[turns.index(max(turns))] if loops and max(turns) > 50 else None
            if loop and loop.questions:
                return _nobody_can_move(loop)
            if not is_a_loop:
                message = f"this is run too often: the game is {limits.over(limits.STEPS, most)}"
                hint = f"Look at the loops and calls that lead here. {limits.how_to_raise(limits.STEPS, most)}"
                return diagnostic("endless-loop", span, message, hint)
            culprit = loop.span if loop else span
            hint = f"Make sure that it reaches a `break` or a decision. {limits.how_to_raise(limits.STEPS, most)}"
            return diagnostic(
                "endless-loop", culprit, f"this loop does not end: it is {limits.over(limits.STEPS, most)}", hint
            )

        ticks = x.load(ir.HEADER, ir.TICKS, 0, 1 << 60)
        self.store(ir.HEADER, ir.TICKS, ticks + steps)
        # A routine cannot tell which of its callers' loops is endless, so it leaves them room to fail first.
        allowed = 2 * most if self._is_in_a_routine else most
        self.branch(
            x.lt(allowed, ticks), lambda: self.emit(ir.Fail(explain, [loop.turns for loop in loops], is_of_steps=True))
        )

    def count(self, first: Expr | int, last: Expr, body: Body, likely: int | None = None, is_own: bool = False) -> None:
        first = x.lift(first)
        if first.lo <= last.hi:
            var = Var(first.lo, last.hi, changes=False)
            with self.loop(ir.Loop("range", var, (first, last)), last.hi - first.lo + 1, likely, is_own):
                body(var)

    def members(self, bits: Expr, body: Body, among: Expr | None = None) -> None:
        """`among` is a set that holds them all. The bounds then follow from that."""
        if (among := among or bits).hi:
            var = Var(0, among.hi.bit_length() - 1, changes=False)
            turns = among.lo.bit_count() if among.is_const else among.hi.bit_length()
            with self.loop(ir.Loop("bits", var, (bits,)), turns):
                body(var)

    def fail_if(
        self, test: Expr, code: str, message: str | Callable[..., str], hint: str, values: Sequence[Expr] = ()
    ) -> None:
        """`message` may be a function of the values, as they are when the check fails."""
        span = self.span

        def explain(found: Sequence[Any]) -> Diagnostic:
            return diagnostic(code, span, message if isinstance(message, str) else message(*found), hint)

        self.branch(test, lambda: self.emit(ir.Fail(explain, values)))

    def limited(self, value: Expr, limit: limits.Limit = limits.INTEGER) -> Expr:
        """The number, checked to be no larger than the limit."""
        most = self.limits.get(limit.name, limit.value)
        if -most <= value.lo and value.hi <= most:
            return value
        value = self.hold(value)
        hint = limits.how_to_raise(limit, most) if limit.ceiling else "Count in a larger unit."
        beyond = x.or_(x.lt(value, -most), x.lt(most, value))
        self.fail_if(beyond, "limit", lambda found: f"{found:,} is {limits.over(limit, most)}", hint, [value])
        return x.within(value, -most, most)

    def note(self, topic: Topic, *values: Expr) -> None:
        if not self.is_quiet or isinstance(topic, Modifies):
            self.emit(ir.Note(topic, values))

    def search(self, stream: Callable[[Found], object], missing: int, hi: int, lo: int = 0) -> Expr:
        """The stream calls `found(test, value)`. Gives the first value whose test holds, or else `missing`."""
        result = self.variable(missing, min(lo, missing), max(hi, missing))

        def take(value: Expr) -> None:
            self.assign(result, value)
            self.leave(rest)

        with self.once() as rest:
            stream(lambda test, value: self.branch(test, lambda: take(value)))
        return result

    def shallow(self, value: Expr) -> Expr:
        """The value, held if it has grown deep."""
        return self.hold(value) if value.depth > _DEEPEST_SHARED else value


def _nobody_can_move(loop: _OpenLoop) -> Diagnostic:
    moves = listed(dict.fromkeys(f"`{name}`" for names in loop.questions.values() for name in names), "or")
    message = f"this loop goes round and round, and nobody can move: {moves} is never possible again"
    hint = "Say what happens then: leave the loop with `break` or `end game`, or add an option such as `pass`."
    also = [(span, "nobody is asked here") for span in list(loop.questions)[:3]]
    return diagnostic("endless-loop", loop.span, message, hint, also)


def _fixed_form(value: Expr) -> object:
    """Equal for two expressions that give the same value whenever they are worked out; None if it can change."""
    if value.is_const:
        return ("const", value.lo)
    if isinstance(value, Var):
        return None if value.changes else value
    if not value.args or value.depth > 3 or value.area and value.area.values is None:
        return None
    parts = [_fixed_form(arg) for arg in value.args]
    return (value.op, value.area, value.lo, value.hi, *parts) if all(parts) else None


def _always_asks(code: ir.Code) -> bool:
    return any(
        isinstance(one, ir.Wait) and one.exprs[0].lo >= 0 or isinstance(one, ir.Call) and one.callee.always_asks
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
        elif not isinstance(statement, ir.Note):
            total += 1 + max(map(_cost, statement.blocks), default=0)
    return max(total, 1)
