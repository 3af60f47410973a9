"""Checked statements."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from .._base.source import Span
from .terms import Holding, Local, Term


class Let(NamedTuple):
    span: Span
    local: Local
    value: Term


class Assign(NamedTuple):
    span: Span
    place: Term
    value: Term


class If(NamedTuple):
    span: Span
    condition: Term
    then: Block
    otherwise: Block


class For(NamedTuple):
    span: Span
    local: Local
    source: Term
    body: Block


class While(NamedTuple):
    span: Span
    condition: Term
    body: Block


class Leave(NamedTuple):
    """`break`, or `end game`."""

    span: Span
    whole_game: bool


class Run(NamedTuple):
    span: Span
    routine: Routine
    args: tuple[Term, ...] = ()


class Trigger(NamedTuple):
    span: Span
    event: str
    item: Term
    owner: Term


class Transfer(NamedTuple):
    """`add`, `remove` or `move`. `what` is an item, with a `number`, or a collection.

    Of equal entries in a list it takes the one `at` a position, or the last if `from_bottom`, or else the first.
    """

    span: Span
    what: Term
    number: Term | None
    source: Term | None
    target: Term | None
    to_top: bool = False
    at: Term | None = None
    from_bottom: bool = False


class Draw(NamedTuple):
    """`draw`, which takes the entry out, or `roll`, which does not."""

    span: Span
    local: Local
    source: Term
    takes: bool


class Shuffle(NamedTuple):
    span: Span
    place: Term


class Show(NamedTuple):
    span: Span
    what: Term
    audience: Term | None


class Argument(NamedTuple):
    """`entry` is one candidate. With `several`, that many are picked and `local` is the collection of them."""

    local: Local
    entry: Local
    source: Term
    condition: Term
    secret: bool
    several: Term | None


@dataclass(eq=False)
class Option:
    """`owner` is set for an option that `moves` adds, and `holding` if an item adds it."""

    name: str
    span: Span
    arguments: list[Argument]
    guard: Term
    body: Block
    owner: Local | None = None
    holding: Holding | None = None
    before: list[Effect] = field(default_factory=list)
    after: list[Effect] = field(default_factory=list)


class Choice(NamedTuple):
    """With `each`, `chooser` is a collection of players who choose secretly."""

    span: Span
    chooser: Term
    each: Local | None
    name: str
    options: list[Option]
    otherwise: Block | None


Statement: TypeAlias = (
    Let | Assign | If | For | While | Leave | Run | Trigger | Transfer | Draw | Shuffle | Show | Choice
)
Block: TypeAlias = list[Statement]


@dataclass(eq=False)
class Routine:
    """`role` is play, phase, step, procedure or effect."""

    name: str
    role: str
    span: Span
    params: list[Local] = field(default_factory=list)
    body: Block = field(default_factory=list)
    before: list[Effect] = field(default_factory=list)
    after: list[Effect] = field(default_factory=list)


class Effect(NamedTuple):
    """The routine's parameters are the owner and then, for an effect on a move, the mover and its arguments."""

    holding: Holding
    routine: Routine


def blocks_in(statement: Statement) -> list[Block]:
    match statement:
        case If():
            return [statement.then, statement.otherwise]
        case For() | While():
            return [statement.body]
        case Choice():
            return [*(option.body for option in statement.options), statement.otherwise or []]
    return []


def statements_in(block: Block) -> list[Statement]:
    """The statements of a block and of the blocks inside it."""
    found = []
    for statement in block:
        found.append(statement)
        for inner in blocks_in(statement):
            found += statements_in(inner)
    return found
