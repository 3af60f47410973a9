"""What a viewer has lately seen happen, so that the table can mark it."""

from collections import Counter
from collections.abc import Sequence

from ...._base.source import Span
from ...._knowledge.diff import Change, Shown
from ...._knowledge.history import Changed, Event, Moved
from ...._knowledge.visibility import Hidden, StateRef, Viewer
from ...._model.types import INT, Field, ListType, entry_type
from ...._program.values import amounts, describe, entries

_MOST_SHOWN = 4
_MOST_IN_A_TRICK = 12


class RecentEvents:
    """“Lately” is since the viewer's own last move; or, for one who has no seat, since anybody's."""

    def __init__(self, events: Sequence[Event] = (), viewer: Viewer = None, spans: Sequence[Span | None] = ()) -> None:
        self.changed: dict[StateRef, set[int]] = {}
        """With the entries that each has gained."""
        self.shown: list[Shown] = []
        self.last_roll: Shown | None = None
        """The numbers that were last shown, such as dice. They stay on the table."""
        self.last_move: Moved | None = None
        self.played_by: dict[Field, dict[int, int]] = {}
        """For each common list that the seats play to: whose each item is."""
        self.cleared: dict[Field, list[tuple[int, int]]] = {}
        """For such a list, if each seat had played once when it was last emptied: the items and their seats."""
        self.earned: dict[StateRef, Counter[Span | None]] = {}
        """For each number: how much of it came from each line of the rules. `spans` has the line of each event."""
        has_a_seat = viewer is not None and viewer >= 0
        moves = [at for at, event in enumerate(events) if isinstance(event, Moved) and not event.revealed]
        own = [at for at in moves if not has_a_seat or events[at][0] == viewer]
        since = own[-1] if own else moves[0] if moves else len(events)
        for at, event in enumerate(events):
            if isinstance(event, Moved) and event.move:
                self.last_move = event
            elif isinstance(event, Shown) and (at >= since or not moves):
                self.shown = [*self.shown, event][-_MOST_SHOWN:]
            if isinstance(event, Shown) and entry_type(event.type) == INT:
                self.last_roll = event
            for change in event.changes if isinstance(event, Changed) else ():
                self._add_change(change, spans[at] if spans else None, at >= since)

    def _add_change(self, change: Change, line: Span | None, is_recent: bool) -> None:
        field, holder, before, after = change
        is_seen = not isinstance(before, Hidden) and not isinstance(after, Hidden)
        gained = set[int]()
        if is_seen and field.type.is_collection:
            had = amounts(field.type, before)
            gained = {entry for entry, count in amounts(field.type, after).items() if count > had.get(entry, 0)}
        if is_recent:
            self.changed.setdefault((field, holder), set()).update(gained)
        if field.type == INT and isinstance(before, int) and isinstance(after, int):
            self.earned.setdefault((field, holder), Counter())[line] += after - before
        if is_seen and not field.holder and isinstance(field.type, ListType) and (moved := self.last_move):
            seats = self.played_by.setdefault(field, {})
            if moved.move:
                seats |= {one: moved.seat for one in gained if describe(field.type.element, one) in moved.move.words}
            if not entries(field.type, after):
                was = [(one, seats[one]) for one in entries(field.type, before) if one in seats]
                self.cleared[field] = was if 1 < len(was) == len(set(seats.values())) <= _MOST_IN_A_TRICK else []
                seats.clear()
