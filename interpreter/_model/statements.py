"""Checked statements."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias, assert_never

from .._base.source import Span
from .terms import Holding, Local, Term, is_true
from .types import Type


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


@dataclass(eq=False)
class Return:
    """If it `cancels`, it ends an `instead`."""

    span: Span
    value: Term | None = None
    cancels: bool = False


class Run(NamedTuple):
    """`local` gets what a procedure gives."""

    span: Span
    routine: Routine
    args: tuple[Term, ...] = ()
    local: Local | None = None


class AtOnce(NamedTuple):
    span: Span
    local: Local
    source: Term
    body: Block


class Lay(NamedTuple):
    span: Span
    tile: Term
    place: Term
    turn: Term


class Trigger(NamedTuple):
    span: Span
    event: str
    item: Term
    owner: Term
    args: tuple[Term, ...] = ()


class Transfer(NamedTuple):
    """`add`, `remove` or `move`. `what` is an item, with a `number`, or a collection.

    Of equal entries in a list it takes the one `at` a position, or the last if `from_bottom`, or else the first.
    In a list, an entry is put `into` a position, or `to_top`, or else at the bottom.
    """

    span: Span
    what: Term
    number: Term | None
    source: Term | None
    target: Term | None
    to_top: bool = False
    at: Term | None = None
    from_bottom: bool = False
    into: Term | None = None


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
    Let | Assign | If | For | While | Leave | Return | Run | Trigger | Transfer | Draw | Shuffle | Show | Choice
    | AtOnce | Lay
)  # fmt: skip
Block: TypeAlias = list[Statement]


@dataclass(eq=False)
class Routine:
    """`role` is play, phase, step, procedure or effect. `subject` is `self`, where the copies of a piece share it."""

    name: str
    role: str
    span: Span
    params: list[Local] = field(default_factory=list)
    body: Block = field(default_factory=list)
    before: list[Effect] = field(default_factory=list)
    after: list[Effect] = field(default_factory=list)
    subject: Local | None = None
    returns: list[Return] = field(default_factory=list)
    gives: Type | None = None
    is_recursive: bool = False

    @property
    def alters(self) -> bool:
        """Whether it is an effect that can change or cancel what it comes before."""
        return any(one.cancels for one in self.returns) or any(param.changed for param in self.params)


class Effect(NamedTuple):
    """The routine's parameters are the owner, the mover if it is on a move, and the arguments that it names."""

    holding: Holding
    routine: Routine


def blocks_in(statement: Statement) -> list[Block]:
    match statement:
        case If():
            return [statement.then, statement.otherwise]
        case For() | While() | AtOnce():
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


def terms_of(statement: Statement) -> list[Term]:
    """Those of the statement itself: not of the blocks inside it, nor of the options that powers add."""
    terms: list[Term | None]
    match statement:
        case Let() | Return():
            terms = [statement.value]
        case Assign():
            terms = [statement.place, statement.value]
        case If() | While():
            terms = [statement.condition]
        case For() | Draw() | AtOnce():
            terms = [statement.source]
        case Leave():
            terms = []
        case Run():
            terms = list(statement.args)
        case Trigger():
            terms = [statement.item, statement.owner, *statement.args]
        case Transfer():
            terms = [statement.what, statement.number, statement.source, statement.target, statement.into]
        case Shuffle():
            terms = [statement.place]
        case Show():
            terms = [statement.what, statement.audience]
        case Lay():
            terms = [statement.tile, statement.place, statement.turn]
        case Choice():
            terms = [statement.chooser, *(term for option in statement.options for term in terms_of_option(option))]
        case _:
            assert_never(statement)
    return [term for term in terms if term]


def terms_of_option(option: Option) -> list[Term]:
    given = (term for one in option.arguments for term in (one.source, one.condition, one.several))
    return [option.guard, *filter(None, given)]


def terms_in(block: Block) -> tuple[Term, ...]:
    return tuple(term for statement in statements_in(block) for term in terms_of(statement))


def locals_of(block: Block) -> frozenset[Local]:
    """Those that its statements bring in."""
    named = (one.local for one in statements_in(block) if isinstance(one, Let | For | Draw | Run | AtOnce))
    return frozenset(filter(None, named))


def always_returns(block: Block) -> bool:
    return any(map(_always_returns, block))


def _always_returns(statement: Statement) -> bool:
    match statement:
        case Return() | Leave(whole_game=True):
            return True
        case If():
            return always_returns(statement.then) and always_returns(statement.otherwise)
        case Choice(each=None):
            bodies = [option.body for option in statement.options]
            return all(map(always_returns, bodies if statement.otherwise is None else [*bodies, statement.otherwise]))
        case While():
            return is_true(statement.condition) and not _breaks(statement.body)
    return False


def _breaks(block: Block) -> bool:
    """Whether it can leave the loop that it is the body of."""
    inner = (inner for one in block if not isinstance(one, For | While) for inner in blocks_in(one))
    return any(isinstance(one, Leave) and not one.whole_game for one in block) or any(map(_breaks, inner))
