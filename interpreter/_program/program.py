"""What lowering gives: code, the layout of the state, and the meaning of every stop and move number."""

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
from .code import STOP, Code, Enter, Names
from .expr import Area, Var
from .layout import Layout
from .shown import Shown
from .split import Blocks
from .values import List


class Domain(NamedTuple):
    """The values that one argument of a move can take."""

    type: Type
    lo: int
    size: int
    secret: bool


class Signature(NamedTuple):
    """A move's number is `first` plus its arguments, read as digits."""

    name: str
    domains: tuple[Domain, ...]
    first: int

    def arguments(self, number: int) -> list[int]:
        rest, values = number - self.first, []
        for domain in reversed(self.domains):
            rest, digit = divmod(rest, domain.size)
            values.append(domain.lo + digit)
        return values[::-1]


class Stop(NamedTuple):
    """A decision, or a draw of a `drawn`. `within` is what runs at this place, as far as its own frame tells.

    One that `continues` asks for a further pick of the same answer. One that is `apart` lies in an `at once` block.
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
    """Those of the names that hold what the seat to move has itself chosen."""
    picks: tuple[Option, List] | None = None
    """If it `continues`: the option, and what has been picked so far."""
    outcomes: range = range(0)
    """Of a draw: all that it can ever give."""

    @property
    def named(self) -> list[tuple[Local, Var]]:
        """The local names in sight that are single values."""
        return [(local, value) for local, value in self.names if local.type.is_scalar and isinstance(value, Var)]


@dataclass(frozen=True, eq=False)
class Queries:
    """Code that runs beside the game, on any of its states. Each is given one number, and gives one."""

    invariants: tuple[Code, ...]
    score: Code | None
    """Given a seat, as are `team` and the `measures`."""
    team: Code | None
    measures: Mapping[str, Code]
    strategies: Mapping[str, Code]
    """Given a move's number: what it is worth to the seat to move."""
    visibility: Mapping[Field, Code]
    """Given `holder * players + viewer`: whether the viewer sees the holder's piece of state."""


@dataclass(frozen=True, eq=False)
class Program:
    """Rules for one player count, ready to run. Nothing of the compiler lives on in it."""

    rules: Rules
    players: int
    layout: Layout
    blocks: Blocks
    kept: frozenset[Var | Area]
    """The locals that live in the state."""
    stops: tuple[Stop, ...]
    signatures: tuple[Signature, ...]
    memory: tuple[int, ...]
    """The state before the first statement runs."""
    in_play: Mapping[Kind, int]
    """A bit for each item that takes part."""
    queries: Queries
    shown: Mapping[Type, Shown]
    """Empty unless the program was lowered to keep that."""

    def calls(self, memory: Sequence[int]) -> list[Enter]:
        """The calls that have not yet returned at this stop, the outermost first."""
        blocks, calls = self.blocks, list[Enter]()
        frame = blocks.frame_of[blocks.offers[memory[STOP]] if memory[STOP] >= 0 else 0]
        chain = (self.layout.chain.address if self.layout.chain else 0) or 0
        link = chain + memory[chain]
        while frame.callee:
            assert frame.callee.back.address
            is_chained = frame in blocks.saved
            calls.append(call := blocks.calls[memory[link if is_chained else frame.callee.back.address]])
            frame, link = blocks.frame_of[call.back], link - is_chained
        return calls[::-1]

    def position(self, memory: Sequence[int]) -> tuple[int, ...]:
        """Equal for two states that are at the same place in the rules, called from the same places."""
        return (*(call.back for call in self.calls(memory)), memory[STOP])

    def within(self, memory: Sequence[int]) -> list[Routine]:
        """The phases, steps, procedures and effects that are running."""
        if memory[STOP] < 0:
            return []
        callers = [routine for call in self.calls(memory) for routine in call.within]
        return [*callers, *self.stops[memory[STOP]].within]

    def signature_index(self, number: int) -> int:
        return bisect_right(self.signatures, number, key=lambda signature: signature.first) - 1

    def signature_of(self, number: int) -> Signature:
        return self.signatures[self.signature_index(number)]

    @property
    def totalled(self) -> tuple[Area, Area]:
        return self.layout.wins, self.layout.scores

    def by_seat(self, memory: Sequence[int], area: Area) -> list[int]:
        assert area.address
        return [int(value) for value in memory[area.address : area.address + self.players]]
