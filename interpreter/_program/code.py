"""The statements of the IR, and the header that every state starts with."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from .._base.diagnostics import Diagnostic
from .._model.statements import Routine
from .._model.terms import Local
from .expr import Area, Expr, Var
from .notes import Topic

STOP, SEAT, ANSWER, MANUAL, TICKS, MOVES, RANDOM = range(7)
HEADER_SIZE = 8
"""The random stream takes two slots, since it needs all 64 bits."""
CHANCE, OVER = -1, -2
"""What the SEAT slot holds when no player is to move."""
HEADER = Area(RANDOM, address=0)
MOST_BLOCKS = 1 << 30
Names: TypeAlias = tuple[tuple[Local, Expr], ...]
"""The local names in sight, each with its value or its cells."""


class _Statement:
    """`exprs` are all the expressions that it reads, `blocks` the code inside it, and `written` what it sets."""

    exprs: tuple[Expr, ...] = ()
    blocks: tuple[Code, ...] = ()
    written: Var | Area | None = None


class Assign(_Statement):
    def __init__(self, var: Var, value: Expr) -> None:
        self.var = self.written = var
        self.exprs = (value,)


class Random(_Statement):
    """Sets the variable to a number from 0 up to, but not including, the bound.

    With a `branch`, it takes the first number of that branch of the game's stream, which itself stays as it is.
    """

    def __init__(self, var: Var, bound: Expr, branch: Expr | None = None) -> None:
        self.var = self.written = var
        self.exprs = (bound, branch) if branch else (bound,)


class Store(_Statement):
    def __init__(self, area: Area, index: Expr, value: Expr) -> None:
        self.area = self.written = area
        self.exprs = (index, value)


class Clear(_Statement):
    """Brings a local area into being, with its first `count` cells zero."""

    def __init__(self, area: Area, count: int) -> None:
        self.area = self.written = area
        self.count = count


class Copy(_Statement):
    """The two stretches may overlap."""

    def __init__(self, area: Area, start: Expr, source: Area, source_start: Expr, count: Expr) -> None:
        self.area = self.written = area
        self.source = source
        self.exprs = (start, source_start, count)


class If(_Statement):
    def __init__(self, test: Expr, then: Code, otherwise: Code) -> None:
        self.exprs = (test,)
        self.blocks = (then, otherwise)


class Loop(_Statement):
    """It goes over a range (first and last) or the bits of a set. Its `exprs` are read once, at the start."""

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


class Break(_Statement):
    def __init__(self, loop: Loop) -> None:
        self.loop = loop
        loop.is_left = True


class Offer(_Statement):
    """Makes legal the moves `first + i` for each member i of a set. Or else: an outcome and its weight."""

    def __init__(self, first: Expr, members: Expr, is_outcome: bool = False) -> None:
        self.is_outcome = is_outcome
        self.exprs = (first, members)


class Mark(_Statement):
    """Starts the offers of a stop. From here to its `Wait` nothing changes, so the offers can be made again."""

    def __init__(self, stop: int) -> None:
        self.stop = stop


class Wait(_Statement):
    """Stops. The game goes on from here with the ANSWER slot set."""

    def __init__(self, stop: int, seat: Expr) -> None:
        self.stop = stop
        self.exprs = (seat,)
        self.is_draw = seat.lo == CHANCE


class Goto(_Statement):
    """`leaves` is the loop that it ends, if the game goes on after that."""

    def __init__(self, block: int, leaves: Loop | None = None) -> None:
        self.block = block
        self.leaves = leaves


@dataclass(eq=False)
class Callee:
    """One routine; or several that take the same arguments, such as the effects of one event, by their items.

    One that `is_framed` keeps its arguments, its locals and the place to go back to in the state, so that a game can
    stop inside it. Any other is an ordinary function.
    """

    params: list[Var]
    areas: list[Area] = field(default_factory=list)
    """The collections that a caller fills before the call, and those that it reads afterwards."""
    chained: set[int] = field(default_factory=set)
    """The cases that can be entered again before they have returned."""
    cases: dict[int, Code] = field(default_factory=dict)
    back: Var = field(default_factory=lambda: Var(0, MOST_BLOCKS))
    is_framed: bool = False
    is_pure: bool = False
    can_stop: bool = False
    can_fail: bool = False
    always_asks: bool = False
    cost: int = 1


class Call(_Statement):
    """Its `exprs` are the case and then the arguments. `within` and `names` tell of this place in the caller."""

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
    """Ends a query, or a routine that is not framed."""

    def __init__(self, value: Expr) -> None:
        self.exprs = (value,)


class Enter(_Statement):
    """What the call of a framed routine becomes: it ends a block, and `GoBack` goes on at the block `back`."""

    def __init__(self, call: Call, back: int) -> None:
        self.callee = call.callee
        self.exprs = call.exprs
        self.within = call.within
        self.names = call.names
        self.back = back


class GoBack(_Statement):
    def __init__(self, callee: Callee) -> None:
        self.exprs = (callee.back,)


Explanation = Callable[[Sequence[Any]], Diagnostic]


class Fail(_Statement):
    def __init__(self, explain: Explanation, values: Sequence[Expr] = (), is_of_steps: bool = False) -> None:
        self.explain = explain
        self.is_of_steps = is_of_steps
        self.exprs = tuple(values)


class Note(_Statement):
    """Tells what is happening. Only a traced game runs notes."""

    def __init__(self, topic: Topic, values: Sequence[Expr] = ()) -> None:
        self.topic = topic
        self.exprs = tuple(values)


Statement: TypeAlias = (
    Assign | Random | Store | Clear | Copy | If | Loop | Break | Offer | Mark | Wait | Goto
    | Call | Return | Enter | GoBack | Fail | Note
)  # fmt: skip
Code: TypeAlias = list[Statement]


def cuts_a_block(statement: Statement) -> bool:
    return isinstance(statement, Mark | Wait) or isinstance(statement, Call) and statement.callee.is_framed


def counts_steps(statement: Statement) -> bool:
    if not isinstance(statement, Store) or statement.area is not HEADER:
        return False
    return statement.exprs[0].lo == TICKS and not statement.exprs[1].is_const


def _can_fail(statement: Statement) -> bool:
    return isinstance(statement, Fail) or isinstance(statement, Call) and statement.callee.can_fail


def can_fail(code: Code) -> bool:
    return any(map(_can_fail, walk(code)))


def only_counts_steps(code: Code) -> bool:
    """Whether it can fail in no other way than by taking too long."""
    return all(isinstance(one, Fail) and one.is_of_steps for one in filter(_can_fail, walk(code)))


def walk(code: Code) -> Iterator[Statement]:
    stack = code[::-1]
    while stack:
        statement = stack.pop()
        yield statement
        if statement.blocks:
            for block in statement.blocks[::-1]:
                stack += block[::-1]


def callees_of(code: Code) -> list[Callee]:
    """All that the code can reach, each after those that it calls, unless they call each other."""
    found: dict[Callee, None] = {}
    met: set[Callee] = set()

    def visit(inner: Code) -> None:
        for statement in walk(inner):
            if isinstance(statement, Call) and statement.callee not in met:
                met.add(statement.callee)
                for case in statement.callee.cases.values():
                    visit(case)
                found[statement.callee] = None

    visit(code)
    return list(found)


def state_written(code: Code) -> list[Area]:
    """By the code itself, and not in the header."""
    return list(
        dict.fromkeys(one.written for one in walk(code) if isinstance(one.written, Area) and one.written.address)
    )


def size_of(code: Code) -> int:
    """The statements that an untraced game runs."""
    return sum(not isinstance(statement, Note) for statement in walk(code))


def reads(exprs: Sequence[Expr], skip_public: bool = False) -> list[Var | Area]:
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
