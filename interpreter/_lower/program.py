"""What lowering gives: code, the layout of the state, and the meaning of every stop and move number."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from .._base.source import Span
from .._check.model import Routine
from .._check.types import Type
from .._ir.code import Blocks
from .._ir.expr import Area
from .layout import Layout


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
    """A decision, or a draw of a `drawn`. `within` lists the phases, steps and effects that are running."""

    span: Span
    within: tuple[Routine, ...]
    choice: str = ""
    secret: bool = False
    drawn: Type | None = None


@dataclass(eq=False)
class Program:
    layout: Layout
    players: int
    blocks: Blocks = field(default_factory=Blocks)
    stops: list[Stop] = field(default_factory=list)
    signatures: list[Signature] = field(default_factory=list)
    memory: list[int] = field(default_factory=list)
    """The state before the first statement runs."""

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
