"""The parts of a report, for any medium. In a text, `backticks` mark a name from the rules."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

from ..experiments.examples import Example
from ..requirements import Verdict
from ..results import Failure


class Table(NamedTuple):
    """The first row has the headings."""

    title: str
    rows: list[list[str]]


class Bullets(NamedTuple):
    texts: Sequence[str]
    is_minor: bool = False


class Lines(NamedTuple):
    """Short lines that are never wrapped."""

    texts: Sequence[str]


class Note(NamedTuple):
    text: str


class Chart(NamedTuple):
    """`draw` gives its HTML. It needs the `report` extra."""

    draw: Callable[[], str]


class Replay(NamedTuple):
    """A game to watch, on a page. `record` is its file, if it was kept."""

    example: Example
    record: str | None


class OnPage(NamedTuple):
    """What the terminal leaves out. With a `summary`, it is folded away under that."""

    blocks: "Sequence[Block]"
    summary: str = ""


class InTerminal(NamedTuple):
    blocks: "Sequence[Block]"


class Section(NamedTuple):
    """The terminal shows the title only if it `has_a_heading`, since its tables name themselves."""

    title: str
    blocks: "Sequence[Block]"
    has_a_heading: bool = False
    is_lead: bool = False


Block: TypeAlias = Table | Bullets | Lines | Note | Chart | Replay | OnPage | InTerminal | Section


class Document(NamedTuple):
    name: str
    heading: str
    warnings: list[str]
    blocks: list[Block]
    failures: list[Failure]


def broken(requirements: list[Verdict]) -> list[str]:
    lines = []
    for one in requirements:
        details = f"{one.rule} ({'; '.join(one.breaches)})."
        if one.needs_more_games:
            lines.append(f"Required, and not shown: {details} More games are needed.")
        elif not one.holds:
            lines.append(f"Required, and broken: {details}")
    return lines


def holding(requirements: list[Verdict]) -> InTerminal:
    failed = {one.rule for one in requirements if not one.holds}
    rules = dict.fromkeys(one.rule for one in requirements if one.rule not in failed)
    return InTerminal([Lines([f"Required, and holds: {rule}" for rule in rules])])
