"""The statements of the IR, and the header that every state starts with."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from .._base.diagnostics import Diagnostic
from .expr import Area, Expr, Var

STOP, SEAT, ANSWER, MANUAL, TICKS, MOVES, RANDOM = range(7)
HEADER_SIZE = 8
"""The random stream takes two slots, since it needs all 64 bits."""
CHANCE, OVER = -1, -2
"""What the SEAT slot holds when no player is to move."""
HEADER = Area(RANDOM, address=0)


class Statement:
    """`exprs` are all the expressions that it reads, and `blocks` the statement lists inside it."""

    exprs: tuple[Expr, ...] = ()
    blocks: tuple[Code, ...] = ()


Code = list[Statement]


class Assign(Statement):
    def __init__(self, var: Var, value: Expr) -> None:
        self.var = var
        self.exprs = (value,)


class Random(Statement):
    """Sets the variable to a number from 0 up to, but not including, the bound."""

    def __init__(self, var: Var, bound: Expr) -> None:
        self.var = var
        self.exprs = (bound,)


class Store(Statement):
    def __init__(self, area: Area, index: Expr, value: Expr) -> None:
        self.area = area
        self.exprs = (index, value)


class Clear(Statement):
    """Brings a local area into being, with its first `count` cells zero."""

    def __init__(self, area: Area, count: int) -> None:
        self.area = area
        self.count = count


class Copy(Statement):
    """The two stretches may overlap."""

    def __init__(self, area: Area, start: Expr, source: Area, source_start: Expr, count: Expr) -> None:
        self.area = area
        self.source = source
        self.exprs = (start, source_start, count)


class If(Statement):
    def __init__(self, test: Expr, then: Code, otherwise: Code) -> None:
        self.exprs = (test,)
        self.blocks = (then, otherwise)


class Loop(Statement):
    """`over` is "range" (first and last), "bits" (a set), "ever" or "once". Its `exprs` are read once, at the start."""

    def __init__(self, over: str, var: Var | None = None, exprs: tuple[Expr, ...] = ()) -> None:
        self.over = over
        self.var = var
        self.exprs = exprs
        self.blocks = ([],)
        self.cost = 1
        self.is_left = False


class Break(Statement):
    def __init__(self, loop: Loop) -> None:
        self.loop = loop
        loop.is_left = True


class Offer(Statement):
    """Makes legal the moves `first + i` for each member i of a set. At a draw: an outcome and its weight."""

    def __init__(self, first: Expr, members: Expr) -> None:
        self.exprs = (first, members)


class Mark(Statement):
    """Starts the offers of a stop. From here to its `Wait` nothing changes, so the offers can be made again."""

    def __init__(self, stop: int) -> None:
        self.stop = stop


class Wait(Statement):
    """Stops. The game goes on from here with the ANSWER slot set."""

    def __init__(self, stop: int, seat: Expr) -> None:
        self.stop = stop
        self.exprs = (seat,)
        self.is_draw = seat.lo == CHANCE


STOPPING = (Mark, Wait)


class Goto(Statement):
    """`leaves` is the loop that it ends, if the game goes on after that."""

    def __init__(self, block: int, leaves: Loop | None = None) -> None:
        self.block = block
        self.leaves = leaves


class Return(Statement):
    """Ends a query."""

    def __init__(self, value: Expr) -> None:
        self.exprs = (value,)


Explanation = Callable[[Sequence[Any]], Diagnostic]


class Fail(Statement):
    def __init__(self, explain: Explanation, values: Sequence[Expr] = ()) -> None:
        self.explain = explain
        self.exprs = tuple(values)


class Note(Statement):
    """Tells what is happening. Only a traced game runs notes."""

    def __init__(self, topic: str, subject: Any, values: Sequence[Expr] = ()) -> None:
        self.topic = topic
        self.subject = subject
        self.guarded = False
        """Whether something hidden decides that it runs or, for a `source`, what it names."""
        self.exprs = tuple(values)


@dataclass
class Blocks:
    """A program cut at its stops. Block 0 starts the game."""

    code: list[Code] = field(default_factory=list)
    within: list[frozenset[Statement]] = field(default_factory=list)
    """For each block, the branches and loops that it was cut out of."""
    offers: dict[int, int] = field(default_factory=dict)
    resumes: dict[int, int] = field(default_factory=dict)
    kept: list[Var | Area] = field(default_factory=list)
    """The locals that live in the state."""


def counts_steps(statement: Statement) -> bool:
    if not isinstance(statement, Store) or statement.area is not HEADER:
        return False
    return statement.exprs[0].lo == TICKS and not statement.exprs[1].is_const


def walk(code: Code) -> Iterator[Statement]:
    stack = code[::-1]
    while stack:
        statement = stack.pop()
        yield statement
        if statement.blocks:
            for block in statement.blocks[::-1]:
                stack += block[::-1]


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


def output(statement: Statement) -> Var | Area | None:
    written: Var | Area | None = getattr(statement, "var", None) or getattr(statement, "area", None)
    return written
