"""A seat's history, in the forms that the search for samples needs. It holds no more than the history's text does."""

from bisect import bisect_left
from typing import NamedTuple, TypeAlias

from ..._model.types import INT, Type
from ..._program.moves import Told
from ..eyes import Change, Shown
from ..sight import Place, Seen
from ..witness import Changed, Event, Moved
from . import coding
from .rewriting import Rewriting

_MOST_MOVES_A_STAGE = 24


class Revealed(NamedTuple):
    """The secret picks of the other seats, in the order in which they were made."""

    picks: list[Moved]


Line: TypeAlias = Change | Shown | Moved | Revealed


class Goal(NamedTuple):
    """A game must match the lines before `end`, and then be where this says.

    `standing` has the scores and then the ranks of a game that is over. With `legal`, those must be the seat's moves.
    """

    end: int
    seat: int
    phase: tuple[str, ...]
    standing: tuple[int, ...] = ()
    legal: frozenset[Told] | None = None


class Clues:
    """`numbers` begins with a line for each place as it starts. Positions are those in a replay's memory."""

    def __init__(self, rewriting: Rewriting, viewer: int, opening: dict[Place, Seen]) -> None:
        self.viewer = viewer
        self.opening = opening
        self.numbers: list[int] = []
        self.lines: list[Line] = []
        self.positions: list[int] = []
        self.stages: list[Goal] = []
        """A game is fitted to one after the other, so the work for a history serves every longer one."""
        self._codes, self._base = rewriting.codes, rewriting.cells.size
        self._read = self._moves = 0
        self.latest = [-1] * self._codes.places
        for (field, holder), seen in opening.items():
            self.latest[self._codes.first_place[field] + holder] = self.end
            self.numbers += coding.line(self._codes.of_place(field, holder, seen), field.type, seen)
        self.start = self.end

    @property
    def end(self) -> int:
        return self._base + len(self.numbers)

    def index_at(self, position: int) -> int:
        return bisect_left(self.positions, position)

    def between(self, position: int, end: int, most: int) -> list[Line]:
        first = self.index_at(position)
        return self.lines[first : min(first + most, self.index_at(end))]

    def catch_up(self, events: list[Event]) -> None:
        """`events` begins with those that it has been given before."""
        picks: list[Moved] = []
        for event in events[self._read :]:
            if isinstance(event, Moved) and event.revealed:
                picks.append(event)
                continue
            self._reveal(picks)
            picks = []
            if isinstance(event, Changed):
                for change in event.changes:
                    code = self._codes.of_place(change.field, change.holder, change.after)
                    self._add(change, code, change.field.type, change.after)
            elif isinstance(event, Shown):
                self._add(event._replace(source=None), self._codes.of_shown(event.type), event.type, event.value)
            elif isinstance(event, Moved):
                self._move(event)
        self._reveal(picks)
        self._read = len(events)

    def _reveal(self, picks: list[Moved]) -> None:
        if picks:
            self._add(Revealed(picks), coding.REVEALED, INT, len(picks))

    def _move(self, moved: Moved) -> None:
        self._moves += 1
        if moved.seat == self.viewer or self._moves > _MOST_MOVES_A_STAGE:
            self.stages.append(Goal(self.end, moved.seat, moved.phase))
            self._moves = 0
        self._add(moved, coding.MOVED, INT, ())

    def _add(self, line: Line, code: int, type_: Type, seen: Seen) -> None:
        self.lines.append(line)
        self.positions.append(self.end)
        self.numbers += coding.line(code, type_, seen)

    def revealed(self, position: int, end: int) -> Revealed | None:
        """What is told, before `end`, of the secret picks that are being made at this position."""
        for index in range(self.index_at(position), self.index_at(end)):
            if isinstance(line := self.lines[index], Revealed):
                return line
        return None
