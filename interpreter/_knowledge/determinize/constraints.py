"""A seat's history as constraints on a trajectory. They hold no more information than the history's text."""

from bisect import bisect_left
from typing import NamedTuple, TypeAlias

from ..._model.types import INT, Type
from ..._program.moves import Told
from ..diff import Change, Shown
from ..history import Changed, Event, Moved
from ..visibility import Seen, StateRef
from . import constraint_codes
from .instrument import InstrumentedProgram

_MOST_MOVES_PER_STAGE = 24


class Revealed(NamedTuple):
    """The secret picks of the other seats, in the order in which they were made."""

    picks: list[Moved]


HistoryLine: TypeAlias = Change | Shown | Moved | Revealed


class Goal(NamedTuple):
    """A goal for a replay: to match the lines before `end`, and then to have this seat to move in this phase.

    `standing` has the scores and then the ranks of a game that is over. If `legal` is set, those must be the seat's
    moves.
    """

    end: int
    seat: int
    phase: tuple[str, ...]
    standing: tuple[int, ...] = ()
    legal: frozenset[Told] | None = None


class Constraints:
    """`numbers` is the encoded history. It begins with a line for the first value of each piece of state.

    A position is an index into a replay's memory, counted from its registers.
    """

    def __init__(self, instrumented: InstrumentedProgram, viewer: int, opening: dict[StateRef, Seen]) -> None:
        self.viewer = viewer
        self.opening = opening
        self.numbers: list[int] = []
        self.lines: list[HistoryLine] = []
        self.positions: list[int] = []
        self.stages: list[Goal] = []
        """The search reaches these one after the other, so the work for a history serves every longer one."""
        self._codes = instrumented.codes
        self._base = instrumented.registers.size
        self._read = self._moves = 0
        self.latest = [-1] * self._codes.ref_count
        for (field, holder), seen in opening.items():
            self.latest[self._codes.first_ref[field] + holder] = self.end
            self.numbers += constraint_codes.line(self._codes.of_state(field, holder, seen), field.type, seen)
        self.start = self.end

    @property
    def end(self) -> int:
        return self._base + len(self.numbers)

    def index_at(self, position: int) -> int:
        return bisect_left(self.positions, position)

    def between(self, position: int, end: int, most: int) -> list[HistoryLine]:
        first = self.index_at(position)
        return self.lines[first : min(first + most, self.index_at(end))]

    def catch_up(self, events: list[Event]) -> None:
        """Encodes the new events. `events` begins with those that it was given before."""
        picks: list[Moved] = []
        for event in events[self._read :]:
            if isinstance(event, Moved) and event.revealed:
                picks.append(event)
                continue
            self._reveal(picks)
            picks = []
            if isinstance(event, Changed):
                for change in event.changes:
                    code = self._codes.of_state(change.field, change.holder, change.after)
                    self._add(change, code, change.field.type, change.after)
            elif isinstance(event, Shown):
                self._add(event._replace(source=None), self._codes.of_shown(event.type), event.type, event.value)
            elif isinstance(event, Moved):
                self._move(event)
        self._reveal(picks)
        self._read = len(events)

    def _reveal(self, picks: list[Moved]) -> None:
        if picks:
            self._add(Revealed(picks), constraint_codes.REVEALED, INT, len(picks))

    def _move(self, moved: Moved) -> None:
        self._moves += 1
        if moved.seat == self.viewer or self._moves > _MOST_MOVES_PER_STAGE:
            self.stages.append(Goal(self.end, moved.seat, moved.phase))
            self._moves = 0
        self._add(moved, constraint_codes.MOVED, INT, ())

    def _add(self, line: HistoryLine, code: int, type_: Type, seen: Seen) -> None:
        self.lines.append(line)
        self.positions.append(self.end)
        self.numbers += constraint_codes.line(code, type_, seen)

    def revealed(self, position: int, end: int) -> Revealed | None:
        """The line before `end` that reveals the secret picks which are being made at this
        position, if there is one.
        """
        for index in range(self.index_at(position), self.index_at(end)):
            if isinstance(line := self.lines[index], Revealed):
                return line
        return None
