"""What a traced game tells as it runs. Each says which values come with it."""

from typing import Literal, NamedTuple, TypeAlias

from .._base.source import Span
from .._model.statements import Option, Routine, Statement
from .._model.terms import Local, Term
from .._model.types import Field, Type
from .expr import Expr


class Evidence(NamedTuple):
    """A part of a condition, with its value."""

    text: str
    type: Type
    value: Expr
    term: Term


class Line(NamedTuple):
    """A statement or an option runs."""

    span: Span


class Modifies(NamedTuple):
    span: Span


class Enters(NamedTuple):
    """With an effect's owner. `is_nested` tells whether it is a phase inside another."""

    routine: Routine
    is_nested: bool


class Round(NamedTuple):
    """A counting loop of `play` goes round, with its number."""

    name: str


class Changes(NamedTuple):
    """With the holder. If it becomes a copy of other state, `how` is that, and its holder comes too."""

    field: Field
    how: Field | Literal["in part", "shuffled", "from a local", "at once"]


class ShowsFrom(NamedTuple):
    """With the holder: what is shown next is this piece of state."""

    field: Field


class Shows(NamedTuple):
    """With the value, and the set of seats that see it."""

    type: Type


class Reveals(NamedTuple):
    """The secret answers are told."""


class Refuses(NamedTuple):
    """With the evidence's values: an option is not on offer, for this condition or else for want of its item."""

    option: Option
    condition: Term | None
    evidence: list[Evidence]
    names: tuple[Local, ...] = ()
    """Those that the condition reads. Their values come after the evidence's."""


class Weighs(NamedTuple):
    """With the values of the names that it reads: a statement is about to run, in a game that explains itself."""

    statement: Statement
    names: tuple[Local, ...]


Topic: TypeAlias = Line | Modifies | Enters | Round | Changes | ShowsFrom | Shows | Reveals | Refuses | Weighs
