"""Checked statements, and the `Rules` that hold everything."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from .._base.source import Span
from .._read.nodes import Mapping, scalars
from .terms import Function, Holding, Local, Term
from .types import Field, Kind, Param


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


@dataclass
class Outcome:
    player: Local
    score: Term | None = None
    lowest_wins: bool = False
    ties: list[Term] = field(default_factory=list)
    wins: Term | None = None
    team: Term | None = None
    payoff: Term | None = None


@dataclass(eq=False)
class Strategy:
    """For an option's name and argument count: the arguments' locals, after `me`, and the move's value."""

    name: str
    span: Span
    doc: str
    values: dict[tuple[str, int], tuple[list[Local], Term]] = field(default_factory=dict)


@dataclass(eq=False)
class Rules:
    document: Mapping
    name: str
    players: range
    player: Kind
    direction: Kind
    play: Routine
    outcome: Outcome
    limits: dict[str, int] = field(default_factory=dict)
    params: dict[str, Param] = field(default_factory=dict)
    kinds: dict[str, Kind] = field(default_factory=dict)
    game_state: dict[str, Field] = field(default_factory=dict)
    functions: dict[str, Function] = field(default_factory=dict)
    routines: dict[str, Routine] = field(default_factory=dict)
    """Phases, steps as `phase.step`, and procedures."""
    events: dict[tuple[Kind, str], list[Effect]] = field(default_factory=dict)
    added_options: dict[str, list[Option]] = field(default_factory=dict)
    options: list[Option] = field(default_factory=list)
    invariants: dict[str, Term] = field(default_factory=dict)
    measures: dict[str, Term] = field(default_factory=dict)
    strategies: dict[str, Strategy] = field(default_factory=dict)
    flows: list[tuple[Field | Local, Field | Local]] = field(default_factory=list)
    """Pairs of places between which items pass. Places that are joined share one supply."""
    risky: set[Span] = field(default_factory=set)
    """Statements that would lose a copy by putting it into a set that has one."""
    fails_at_risks: bool = False

    @property
    def state(self) -> list[Field]:
        return [*self.game_state.values(), *(field for kind in self.kinds.values() for field in kind.state.values())]

    def options_of(self, choice: Choice) -> list[Option]:
        return choice.options + self.added_options.get(choice.name, [])

    def display(self, section: str, name: str) -> str:
        return self.document.mapping("display").mapping(section).text(name)

    def is_displayed(self, field: Field) -> bool:
        return all(name.text != field.name for name in scalars(self.document.mapping("display").get("hide")))

    def label(self, name: str) -> str:
        return self.display("labels", name) or name.replace("_", " ")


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
