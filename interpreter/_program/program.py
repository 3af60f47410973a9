"""`Program`, the result of lowering: code, the layout of the state, and the meaning of each
yield point and move number.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from .._base.source import Span
from .._model.rules import Rules
from .._model.statements import Option, Routine
from .._model.terms import Local
from .._model.types import Field, Kind, Type
from .code import YIELD_POINT, Code, Enter, Names
from .coroutines import Blocks
from .expr import Area, Var
from .layout import Layout
from .shown import ShownBuffer
from .values import List


class Domain(NamedTuple):
    """The values that one argument of a move can take."""

    type: Type
    lo: int
    size: int
    secret: bool


class Signature(NamedTuple):
    """The move numbers of one option: `first`, plus the arguments read as the digits of a mixed-radix number."""

    name: str
    domains: tuple[Domain, ...]
    first: int

    def arguments(self, number: int) -> list[int]:
        rest = number - self.first
        values = []
        for domain in reversed(self.domains):
            rest, digit = divmod(rest, domain.size)
            values.append(domain.lo + digit)
        return values[::-1]


class YieldPoint(NamedTuple):
    """A place where the game waits: for a decision or, if `drawn` is a type, for a draw.

    `within` has the running routines of its own frame. One that `continues` asks for a further pick of the same
    answer. One that is `apart` lies in an `at once` block.
    """

    span: Span
    within: tuple[Routine, ...]
    choice: str = ""
    secret: bool = False
    drawn: Type | None = None
    continues: bool = False
    options: tuple[str, ...] = ()
    apart: bool = False
    names: Names = ()
    own: frozenset[Local] = frozenset()
    """The locals among `names` whose values the seat to move chose itself."""
    picks: tuple[Option, List] | None = None
    """If it `continues`: the option, and what has been picked so far."""
    outcomes: range = range(0)
    """Every outcome that a draw can ever have."""
    offered: tuple[Option, ...] = ()
    """The options themselves. Every card that uses a phrase has its own, at one span."""

    @property
    def named(self) -> list[tuple[Local, Var]]:
        """The scalar locals that are in scope."""
        return [(local, value) for local, value in self.names if local.type.is_scalar and isinstance(value, Var)]


@dataclass(frozen=True, eq=False)
class Queries:
    """Compiled functions that can run on any state of the game. Each takes one number and returns one."""

    invariants: tuple[Code, ...]
    score: Code | None
    """Takes a seat, as do `team` and the `measures`."""
    team: Code | None
    measures: Mapping[str, Code]
    strategies: Mapping[str, Code]
    """Each takes a move's number, and returns its value to the seat to move."""
    visibility: Mapping[Field, Code]
    """Each takes `holder * players + viewer`, and returns whether the viewer sees the holder's piece of state."""


@dataclass(frozen=True, eq=False)
class Program:
    """Rules for one player count, ready to run. Nothing of the compiler lives on in it."""

    rules: Rules
    players: int
    layout: Layout
    blocks: Blocks
    frame_locals: frozenset[Var | Area]
    """The locals that have an address in the state."""
    yield_points: tuple[YieldPoint, ...]
    signatures: tuple[Signature, ...]
    memory: tuple[int, ...]
    """The state before the first statement runs."""
    in_play: Mapping[Kind, int]
    """A bit for each item that takes part."""
    queries: Queries
    shown: Mapping[Type, ShownBuffer]
    """The buffers of what each seat was shown. Empty unless the program was lowered to keep them."""

    def calls(self, memory: Sequence[int]) -> list[Enter]:
        """The call stack at the current yield point, the outermost call first."""
        blocks = self.blocks
        calls: list[Enter] = []
        frame = blocks.frame_of[blocks.offers[memory[YIELD_POINT]] if memory[YIELD_POINT] >= 0 else 0]
        stack = (self.layout.chain.address if self.layout.chain else 0) or 0
        top = stack + memory[stack]
        while frame.callee:
            assert frame.callee.back.address
            is_recursive = frame in blocks.saved
            calls.append(call := blocks.calls[memory[top if is_recursive else frame.callee.back.address]])
            frame = blocks.frame_of[call.back]
            if is_recursive:
                top -= 1
        return calls[::-1]

    def position(self, memory: Sequence[int]) -> tuple[int, ...]:
        """The return addresses and the yield point. It is equal for two states at the same point of control."""
        return (*(call.back for call in self.calls(memory)), memory[YIELD_POINT])

    def within(self, memory: Sequence[int]) -> list[Routine]:
        """The phases, steps, procedures and effects that are running."""
        if memory[YIELD_POINT] < 0:
            return []
        callers = [routine for call in self.calls(memory) for routine in call.within]
        return [*callers, *self.yield_points[memory[YIELD_POINT]].within]

    def signature_index(self, number: int) -> int:
        return bisect_right(self.signatures, number, key=lambda signature: signature.first) - 1

    def signature_of(self, number: int) -> Signature:
        return self.signatures[self.signature_index(number)]

    @property
    def totalled(self) -> tuple[Area, Area]:
        """The areas that a batch of playouts adds up."""
        return self.layout.wins, self.layout.scores

    def by_seat(self, memory: Sequence[int], area: Area) -> list[int]:
        assert area.address
        return [int(value) for value in memory[area.address : area.address + self.players]]
