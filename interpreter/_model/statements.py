"""Checked statements. To add one, start with its class and the `Statement` union."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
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
    """`return`. With `cancels` it ends an `instead`, and so cancels the action that the effect comes before."""

    span: Span
    value: Term | None = None
    cancels: bool = False


class Need(NamedTuple):
    """Unless the condition holds, it *stops*: it leaves every procedure up to the nearest `Attempt` or effect."""

    span: Span
    condition: Term


class Attempt(NamedTuple):
    """A block that a `Need` can stop. If it is not stopped, each of the locals in `done` becomes true."""

    span: Span
    body: Block
    done: list[Local]


class Invoke(NamedTuple):
    """A call of a phase, a step or a procedure. `local` receives a procedure's return value."""

    span: Span
    routine: Routine
    args: tuple[Term, ...] = ()
    local: Local | None = None


class AtOnce(NamedTuple):
    """A block that the players in `source` run simultaneously. `local` is each of them."""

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
    """Fires an event on an item, which runs the item's effect for `owner`. In it, `self` is the `copier` if any."""

    span: Span
    event: str
    item: Term
    owner: Term
    args: tuple[Term, ...] = ()
    copier: Term | None = None


class Transfer(NamedTuple):
    """`add`, `remove` or `move`. `what` is an item, with a `number`, or a collection.

    A list may hold equal entries. The one taken is the one `at` a position, or the last if `from_bottom`, or else
    the first. An entry goes into a list at the position `into`, or at the top if `to_top`, or else at the bottom.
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
    """One argument of an option. `entry` stands for a candidate in `condition`.

    With `several`, the player picks that many, and `local` is the collection of them. Otherwise `local` is `entry`.
    """

    local: Local
    entry: Local
    source: Term
    condition: Term
    secret: bool
    several: Term | None


@dataclass(eq=False)
class Option:
    """One kind of move in a choice.

    `owner` is set if a `moves` section adds the option, and `holding` if that section is an item's.
    """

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
    """A decision. With `each`, `chooser` is a collection of players, who all choose secretly."""

    span: Span
    chooser: Term
    each: Local | None
    name: str
    options: list[Option]
    otherwise: Block | None


Statement: TypeAlias = (
    Let | Assign | If | For | While | Leave | Return | Invoke | Trigger | Transfer | Draw | Shuffle | Show | Choice
    | AtOnce | Lay | Need | Attempt
)  # fmt: skip
Block: TypeAlias = list[Statement]


@dataclass(eq=False)
class Routine:
    """A named block of statements. `role` is play, phase, step, procedure or effect.

    `before` and `after` are its hooks. `subject` is the local `self`, in an effect that the copies of a piece share.
    `prologue` and `epilogue` run outside the hooks: they hold what waits for this routine's start and end.
    """

    name: str
    role: str
    span: Span
    params: list[Local] = field(default_factory=list)
    body: Block = field(default_factory=list)
    before: list[Effect] = field(default_factory=list)
    after: list[Effect] = field(default_factory=list)
    subject: Local | None = None
    returns: list[Return] = field(default_factory=list)
    return_type: Type | None = None
    is_recursive: bool = False
    prologue: Routine | None = None
    epilogue: Routine | None = None

    @property
    def prologue_and_epilogue(self) -> list[Routine]:
        return [routine for routine in (self.prologue, self.epilogue) if routine]

    @property
    def alters_action(self) -> bool:
        """Whether it is a hook that can cancel the action that it comes before, or change that action's arguments."""
        return any(one.cancels for one in self.returns) or any(param.changed for param in self.params)


class Effect(NamedTuple):
    """An item's routine.

    Its parameters are the owner, the mover if it hooks a move, and the arguments that it names. An `after own`
    effect runs only if its item is the one at `own_at` among those after the owner.
    """

    holding: Holding
    routine: Routine
    own_at: int | None = None


def blocks_in(statement: Statement) -> list[Block]:
    match statement:
        case If():
            return [statement.then, statement.otherwise]
        case For() | While() | AtOnce() | Attempt():
            return [statement.body]
        case Choice():
            return [*(option.body for option in statement.options), statement.otherwise or []]
        case (
            Let()
            | Assign()
            | Leave()
            | Return()
            | Invoke()
            | Trigger()
            | Transfer()
            | Draw()
            | Shuffle()
            | Show()
            | Lay()
            | Need()
        ):
            return []
        case _:
            assert_never(statement)


def with_blocks(statement: Statement, change: Callable[[Block], Block]) -> Statement:
    """A copy of the statement, with each block inside it changed."""
    match statement:
        case If():
            return statement._replace(then=change(statement.then), otherwise=change(statement.otherwise))
        case For() | While() | AtOnce() | Attempt():
            return statement._replace(body=change(statement.body))
        case Choice():
            options = [replace(option, body=change(option.body)) for option in statement.options]
            return statement._replace(options=options, otherwise=statement.otherwise and change(statement.otherwise))
    assert not blocks_in(statement)
    return statement


def statements_in(block: Block) -> list[Statement]:
    """The statements of a block and of the blocks inside it."""
    found = []
    for statement in block:
        found.append(statement)
        for inner in blocks_in(statement):
            found += statements_in(inner)
    return found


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
    """Whether a loop's body has a `break` for that loop."""
    inner = (inner for one in block if not isinstance(one, For | While) for inner in blocks_in(one))
    return any(isinstance(one, Leave) and not one.whole_game for one in block) or any(map(_breaks, inner))
