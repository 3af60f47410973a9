"""The events that a traced game reports as it runs. Each docstring says which run-time values come with the event."""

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


class LineRuns(NamedTuple):
    """A statement or an option runs. Several may share a span, and `asks` tells a choice from the others."""

    span: Span
    asks: bool = False


class Modifies(NamedTuple):
    """A modifier applies."""

    span: Span


class Enters(NamedTuple):
    """A routine starts. Value: the owner, if it is an effect. `is_nested` says whether a phase is already running."""

    routine: Routine
    is_nested: bool


class Round(NamedTuple):
    """A counting loop of `play` starts an iteration. Value: its number."""

    name: str


class Changes(NamedTuple):
    """A piece of state has changed. Value: its holder.

    If it became a copy of other state, `how` is that state, and the second value is that state's holder.
    """

    field: Field
    how: Field | Literal["in part", "shuffled", "from a local", "at once"]


class ShowsFrom(NamedTuple):
    """The next `Shows` event is of this piece of state. Value: its holder."""

    field: Field


class Shows(NamedTuple):
    """A `show` runs. Values: what is shown, and the set of seats that see it."""

    type: Type


class Reveals(NamedTuple):
    """The secret answers are revealed."""


class Refuses(NamedTuple):
    """An option is not legal: `condition` fails or, if that is None, the seat lacks its item.

    Values: those of `evidence`.
    """

    option: Option
    condition: Term | None
    evidence: list[Evidence]
    names: tuple[Local, ...] = ()
    """The locals that the condition reads. Their values come after those of the evidence."""


class Weighs(NamedTuple):
    """A statement is about to run, in a program lowered with `explaining`.

    Values: those of the locals that it reads.
    """

    statement: Statement
    names: tuple[Local, ...]


TraceEvent: TypeAlias = LineRuns | Modifies | Enters | Round | Changes | ShowsFrom | Shows | Reveals | Refuses | Weighs
