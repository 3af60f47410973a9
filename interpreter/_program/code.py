"""The statements of the IR, and the header that every state starts with."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from .._base.diagnostics import Diagnostic
from .._base.source import Span
from .._model.statements import Routine
from .._model.terms import Local
from .expr import Area, Expr, Var
from .trace_events import TraceEvent

YIELD_POINT, SEAT, ANSWER, MANUAL, TICKS, MOVES, RANDOM = range(7)
HEADER_SIZE = 8
"""The random stream takes two slots, since it needs all 64 bits."""
CHANCE = -1
"""What the SEAT slot holds at a draw."""
OVER = -2
"""What the SEAT slot holds at the end of the game."""
HEADER = Area(RANDOM, address=0)
MOST_BLOCKS = 1 << 30
Names: TypeAlias = tuple[tuple[Local, Expr], ...]
"""The locals that are in scope, each with its value or its cells."""


class _Statement:
    """`exprs` are all the expressions that a statement reads, `blocks` the code inside it, and
    `written` what it sets.
    """

    exprs: tuple[Expr, ...] = ()
    blocks: tuple[Code, ...] = ()
    written: Var | Area | None = None


class Assign(_Statement):
    def __init__(self, var: Var, value: Expr) -> None:
        self.var = self.written = var
        self.exprs = (value,)


class Random(_Statement):
    """Sets the variable to a random number from 0 up to, but not including, the bound.

    With a `branch`, the number comes from that substream of the game's random stream, and the stream does not
    advance.
    """

    def __init__(self, var: Var, bound: Expr, branch: Expr | None = None) -> None:
        self.var = self.written = var
        self.exprs = (bound, branch) if branch else (bound,)


class Store(_Statement):
    def __init__(self, area: Area, index: Expr, value: Expr) -> None:
        self.area = self.written = area
        self.exprs = (index, value)


class Clear(_Statement):
    """Declares a local area, and sets its first `count` cells to zero."""

    def __init__(self, area: Area, count: int) -> None:
        self.area = self.written = area
        self.count = count


class Copy(_Statement):
    """Copies cells between areas. The source and the target may overlap."""

    def __init__(self, area: Area, start: Expr, source: Area, source_start: Expr, count: Expr) -> None:
        self.area = self.written = area
        self.source = source
        self.exprs = (start, source_start, count)


class If(_Statement):
    def __init__(self, test: Expr, then: Code, otherwise: Code) -> None:
        self.exprs = (test,)
        self.blocks = (then, otherwise)


class Loop(_Statement):
    """A loop over a range (first and last) or the bits of a set; or one that runs for ever, or once.

    Its `exprs` are read once, at the start. `is_left` says whether some `Break` exits it.
    """

    def __init__(
        self, over: Literal["range", "bits", "ever", "once"], var: Var | None = None, exprs: tuple[Expr, ...] = ()
    ) -> None:
        self.over = over
        self.var = self.written = var
        self.exprs = exprs
        self.blocks = ([],)
        self.cost = 1
        self.is_left = False
        self.always_asks = False
        self.span: Span | None = None


class Break(_Statement):
    def __init__(self, loop: Loop) -> None:
        self.loop = loop
        loop.is_left = True


class AddLegalMoves(_Statement):
    """Adds a legal-move mask: the move `first + i` is legal for each member i of a set.

    With `is_outcome`, it adds one outcome of a draw instead: `first` is the outcome, and `members` its weight.
    """

    def __init__(self, first: Expr, members: Expr, is_outcome: bool = False) -> None:
        self.is_outcome = is_outcome
        self.exprs = (first, members)


class BeginYield(_Statement):
    """Starts the code that lists a yield point's legal moves.

    The state does not change from here to the `Yield`, so an engine can run this code again to list the moves again.
    """

    def __init__(self, yield_point: int) -> None:
        self.yield_point = yield_point


class Yield(_Statement):
    """Suspends the game for a decision or a draw. The game resumes here with the ANSWER slot set."""

    def __init__(self, yield_point: int, seat: Expr) -> None:
        self.yield_point = yield_point
        self.exprs = (seat,)
        self.is_draw = seat.lo == CHANCE


class Goto(_Statement):
    """Jumps to a block. `leaves` is the loop that the jump exits, unless that ends the game."""

    def __init__(self, block: int, leaves: Loop | None = None) -> None:
        self.block = block
        self.leaves = leaves


@dataclass(eq=False)
class Callee:
    """A compiled routine; or several that take the same arguments, such as the effects of one
    event, as `cases` by item.

    A callee that `is_coroutine` is a coroutine. It keeps its arguments, its locals and its return address (`back`) in
    the state, so that the game can yield inside it. Any other callee is an ordinary function.
    """

    params: list[Var]
    areas: list[Area] = field(default_factory=list)
    """The collections that a caller fills before the call, and those that it reads afterwards."""
    recursive_cases: set[int] = field(default_factory=set)
    """The cases that can be called again before they have returned."""
    cases: dict[int, Code] = field(default_factory=dict)
    back: Var = field(default_factory=lambda: Var(0, MOST_BLOCKS))
    is_coroutine: bool = False
    is_pure: bool = False
    can_yield: bool = False
    can_fail: bool = False
    always_asks: bool = False
    cost: int = 1


class Call(_Statement):
    """A call. Its `exprs` are the case and then the arguments.

    `within` and `names` are the caller's running routines and its locals in scope.
    """

    def __init__(
        self,
        callee: Callee,
        exprs: Sequence[Expr],
        var: Var | None = None,
        within: tuple[Routine, ...] = (),
        names: Names = (),
    ) -> None:
        self.callee = callee
        self.exprs = tuple(exprs)
        self.var = self.written = var
        self.within = within
        self.names = names


class Return(_Statement):
    """Returns from a query, or from a callee that is not a coroutine."""

    def __init__(self, value: Expr) -> None:
        self.exprs = (value,)


class Enter(_Statement):
    """The call of a coroutine, once the code is split into blocks.

    It ends a block, and `back` is the block to return to.
    """

    def __init__(self, call: Call, back: int) -> None:
        self.callee = call.callee
        self.exprs = call.exprs
        self.within = call.within
        self.names = call.names
        self.back = back


class GoBack(_Statement):
    """Returns from a coroutine, by a jump to its return address."""

    def __init__(self, callee: Callee) -> None:
        self.exprs = (callee.back,)


Explanation = Callable[[Sequence[Any]], Diagnostic]


class Fail(_Statement):
    """Stops the game with an error. `explain` makes the diagnostic from the values of `exprs`."""

    def __init__(self, explain: Explanation, values: Sequence[Expr] = (), is_step_limit: bool = False) -> None:
        self.explain = explain
        self.is_step_limit = is_step_limit
        self.exprs = tuple(values)


class Trace(_Statement):
    """Reports an event to a listener. Only a traced engine runs these statements."""

    def __init__(self, topic: TraceEvent, values: Sequence[Expr] = ()) -> None:
        self.topic = topic
        self.exprs = tuple(values)


Statement: TypeAlias = (
    Assign | Random | Store | Clear | Copy | If | Loop | Break | AddLegalMoves | BeginYield | Yield | Goto
    | Call | Return | Enter | GoBack | Fail | Trace
)  # fmt: skip
Code: TypeAlias = list[Statement]


def ends_a_block(statement: Statement) -> bool:
    return isinstance(statement, BeginYield | Yield) or isinstance(statement, Call) and statement.callee.is_coroutine


def counts_steps(statement: Statement) -> bool:
    if not isinstance(statement, Store) or statement.area is not HEADER:
        return False
    return statement.exprs[0].lo == TICKS and not statement.exprs[1].is_const


def _can_fail(statement: Statement) -> bool:
    return isinstance(statement, Fail) or isinstance(statement, Call) and statement.callee.can_fail


def can_fail(code: Code) -> bool:
    return any(map(_can_fail, walk(code)))


def fails_only_on_steps(code: Code) -> bool:
    """Whether the step limit is the only check in the code that can fail."""
    return all(isinstance(one, Fail) and one.is_step_limit for one in filter(_can_fail, walk(code)))


def walk(code: Code) -> Iterator[Statement]:
    stack = code[::-1]
    while stack:
        statement = stack.pop()
        yield statement
        if statement.blocks:
            for block in statement.blocks[::-1]:
                stack += block[::-1]


def callees_of(code: Code) -> list[Callee]:
    """Every callee that the code can reach. Each comes after those that it calls, except in a cycle."""
    found: dict[Callee, None] = {}
    visited: set[Callee] = set()

    def visit(inner: Code) -> None:
        for statement in walk(inner):
            if isinstance(statement, Call) and statement.callee not in visited:
                visited.add(statement.callee)
                for case in statement.callee.cases.values():
                    visit(case)
                found[statement.callee] = None

    visit(code)
    return list(found)


def state_written(code: Code) -> list[Area]:
    """The areas of the state that the code writes, leaving out the header and whatever its callees write."""
    return list(
        dict.fromkeys(one.written for one in walk(code) if isinstance(one.written, Area) and one.written.address)
    )


def size_of(code: Code) -> int:
    """The number of statements, not counting trace events."""
    return sum(not isinstance(statement, Trace) for statement in walk(code))


def reads(exprs: Sequence[Expr], skip_public: bool = False) -> list[Var | Area]:
    """The variables and areas that some expressions read. `skip_public` leaves out those under a `public` operation."""
    found: list[Var | Area] = []
    stack = list(exprs)
    while stack:
        expr = stack.pop()
        if isinstance(expr, Var):
            found.append(expr)
        elif expr.args and not (skip_public and expr.op == "public"):
            if expr.area:
                found.append(expr.area)
            stack += expr.args
    return found


def inputs(statement: Statement, skip_public: bool = False) -> list[Var | Area]:
    found = reads(statement.exprs, skip_public)
    return [*found, statement.source] if isinstance(statement, Copy) else found
