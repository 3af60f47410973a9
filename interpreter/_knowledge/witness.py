"""What a seat has seen happen, worked out by playing the log again with the notes turned on."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias, assert_never

from .._base.chance import by_weight
from .._base.source import Span
from .._machine.batch import Offers
from .._machine.log import Log, Origin, Resumed, answers_since, first_memory
from .._machine.python.engine import PythonEngine
from .._model.statements import Routine
from .._model.types import Field, ListType, RangeType, Type, collection
from .._program import code as ir
from .._program import notes
from .._program.moves import HIDDEN, Told
from .._program.program import Program
from .._program.secrets import Secrets
from .sight import ONLOOKER, Seen, Sight, Viewer, as_json, frozen


class Change(NamedTuple):
    field: Field
    holder: int
    before: Seen
    after: Seen


class Changed(NamedTuple):
    """What one statement did."""

    changes: tuple[Change, ...]


class Moved(NamedTuple):
    """`move` is None for another seat's secret answer, however many picks it took.

    `revealed` marks each of those picks when it is told, and `continues` all but the first.
    """

    seat: int
    move: Told | None
    phase: tuple[str, ...]
    revealed: bool = False
    continues: bool = False

    @property
    def text(self) -> str:
        return " ".join(self.move.words) if self.move else HIDDEN


class Shown(NamedTuple):
    """`source` is the state that was shown, unless a secret decided that."""

    source: tuple[Field, int] | None
    type: Type
    value: int | tuple[int, ...]


class Entered(NamedTuple):
    routine: Routine
    owner: int | None
    is_nested: bool


class Heading(NamedTuple):
    name: str
    number: int


Event: TypeAlias = Changed | Moved | Shown | Entered | Heading


class Base(NamedTuple):
    """The last stop at which no local held a secret, and how many events lay before it."""

    memory: list[int]
    events: int
    is_start: bool = False


class Witnesses:
    """Keeps the last witness of each viewer, since the next question is usually about more of the same game."""

    def __init__(self, sight: Sight, secrets: Secrets) -> None:
        self.sight = sight
        self.secrets = secrets
        self._last: dict[Viewer, Witness] = {}

    @cached_property
    def engine(self) -> PythonEngine:
        return PythonEngine(self.sight.program, traced=True)

    @contextmanager
    def of(self, viewer: Viewer, log: Log) -> Iterator[Witness]:
        """Meanwhile nobody else has it."""
        witness = self._following(viewer, log, self._last.pop(viewer, None), at_draws=False)
        yield witness
        self._last[viewer] = witness

    def at_draws(self, viewer: Viewer, log: Log) -> Witness:
        return self._following(viewer, log, None, at_draws=True)

    def _following(self, viewer: Viewer, log: Log, known: Witness | None, at_draws: bool) -> Witness:
        start, answers = answers_since(log, known.log if known else None)
        witness = known if known and start is known.log else Witness(self, viewer, start[1], at_draws)
        for answer in answers:
            witness.feed(answer)
        witness.log = log
        return witness


class Witness:
    """With `at_draws` it stops at a seeded game's draws too. That is slower, but may find a later `base`."""

    def __init__(self, shared: Witnesses, viewer: Viewer, origin: Origin, at_draws: bool = False) -> None:
        self.viewer = viewer
        self.events: list[Event] = []
        self.spans: list[Span | None] = []
        """For each event, the line that caused it; or, where a secret decided that, the last line before."""
        self.ran: set[Span] = set()
        self.named: set[Routine] = set()
        """The effects of which the viewer has been told when they last began."""
        self.log: Log | None = None
        self._sight, self._secrets, self._engine = shared.sight, shared.secrets, shared.engine
        self._program, self._moves = shared.sight.program, shared.sight.machine.moves
        self._conditional = list(self._sight.places([f for f in self._sight.secret_fields if f.secrecy == "condition"]))
        self._touched: list[tuple[Field, int]] = []
        self._pending: list[Moved] = []
        self._gathering: set[object] = set()
        self._line: Span | None = None
        self._source: tuple[Field, int] | None = None
        self._history: list[str] = []
        self._told = 0
        self.memory = first_memory(self._program, origin)
        if isinstance(origin, Resumed) and origin.seat == viewer:
            self._history += origin.known
        self._draws_itself = at_draws and not self.memory[ir.MANUAL]
        self.memory[ir.MANUAL] |= at_draws
        self._seen = {place: self._sight.read(self.memory, viewer, *place) for place in self._sight.places()}
        self.base = Base(self.memory[:], 0, is_start=not isinstance(origin, Resumed))
        self.offers: Offers = self._engine.offers(self.memory, lambda *_: None) if isinstance(origin, Resumed) else ()
        if not isinstance(origin, Resumed):
            self._arrive(self._engine.start(self.memory, self._hear))

    def feed(self, answer: int) -> None:
        seat, stop = self.memory[ir.SEAT], self._program.stops[self.memory[ir.STOP]]
        in_full, before = self.viewer in (None, seat), len(self.events)
        is_unseen = stop.secret and not in_full
        if seat >= 0:
            self._line = stop.span if in_full else self._line
            move = self._moves.told(answer, in_full)
            self._add(Moved(seat, None if is_unseen else move, tuple(self._sight.phase(self.memory))))
            if is_unseen:
                self._pending.append(Moved(seat, move, (), revealed=True, continues=stop.continues))
        self._arrive(self._engine.resume(self.memory, answer, self._hear))
        # How many picks an answer takes would give its option away, so only the last is seen.
        if is_unseen and is_amid_an_answer(self._program, self.memory):
            del self.events[before], self.spans[before]

    def _arrive(self, offers: Offers) -> None:
        self._stop(offers)
        while self._draws_itself and self.memory[ir.SEAT] == ir.CHANCE:
            self._stop(self._engine.resume(self.memory, by_weight(self.offers, self.memory, ir.RANDOM), self._hear))

    def _stop(self, offers: Offers) -> None:
        self._flush()
        self.offers = offers
        secrets, stop = self._secrets, self.memory[ir.STOP]
        is_over = self.memory[ir.SEAT] == ir.OVER
        if is_over or stop not in secrets.guarded_draws and secrets.secret_locals(self.memory) <= self._gathering:
            self.base = Base(self.memory[:], len(self.events))
        self._gathering = set()

    def _add(self, event: Event) -> None:
        self.events.append(event)
        self.spans.append(self._line)

    def _hear(self, note: ir.Note, values: list[Any]) -> None:
        topic = note.topic
        if not isinstance(topic, notes.Changes):
            self._flush()
        is_heard = self.viewer is None or note not in self._secrets.guarded_notes
        match topic:
            case notes.Changes():
                self._touched.append((topic.field, values[0]))
            case notes.Line():
                self.ran.add(topic.span)
                self._line = topic.span if is_heard else self._line
            case notes.Modifies():
                self.ran.add(topic.span)
            case notes.Gathers():
                self._gathering.add(topic.area)
            case notes.Reveals():
                for moved in self._pending:
                    self._add(moved)
                self._pending = []
            case notes.ShowsFrom():
                self._source = (topic.field, values[0]) if is_heard else self._source
            case notes.Shows():
                self._show(topic.type, *values)
            case notes.Enters():
                (self.named.add if is_heard else self.named.discard)(topic.routine)
                if is_heard and topic.routine.role in ("phase", "effect"):
                    self._add(Entered(topic.routine, values[0] if values else None, topic.is_nested))
            case notes.Round():
                if is_heard:
                    self._add(Heading(topic.name, values[0]))
            case notes.Refuses():
                pass
            case _:
                assert_never(topic)

    def _show(self, type_: Type, value: Any, seats: int) -> None:
        everyone = (1 << self._program.players) - 1
        needed = 0 if self.viewer is None else everyone if self.viewer == ONLOOKER else 1 << self.viewer
        if seats & needed == needed:
            type_ = collection(ListType, type_.element) if isinstance(type_, RangeType) else type_
            self._add(Shown(self._source, type_, frozen(type_, value)))
        self._source = None

    def _flush(self) -> None:
        if not self._touched:
            return
        changes = []
        for place in self._touched + self._conditional:
            if place in self._seen and (now := self._sight.read(self.memory, self.viewer, *place)) != self._seen[place]:
                changes.append(Change(*place, self._seen[place], now))
                self._seen[place] = now
        self._touched = []
        if changes:
            self._add(Changed(tuple(changes)))

    def known(self) -> list[str]:
        """The events as lines of a history."""
        for event in self.events[self._told :]:
            self._history += _lines(event)
        self._told = len(self.events)
        return self._history


def is_amid_an_answer(program: Program, memory: Sequence[int]) -> bool:
    """Whether a seat has made some of the picks of a secret answer, and not yet all."""
    stop = program.stops[memory[ir.STOP]] if memory[ir.SEAT] >= 0 else None
    return bool(stop and stop.secret and stop.continues)


def _lines(event: Event) -> list[str]:
    def text(type_: Type, value: Seen) -> str:
        return json.dumps(as_json(type_, value), ensure_ascii=False).replace('"', "")

    if isinstance(event, Moved):
        return [f"p{event.seat + 1} {'chose' if event.revealed else '.'.join(event.phase) or 'moves'}: {event.text}"]
    if isinstance(event, Shown):
        return [f"shown: {event.type} {text(event.type, event.value)}"]
    return [
        f"{f'{field.holder.items[holder].name}.' if field.holder else ''}{field.name} = {text(field.type, after)}"
        for field, holder, _, after in (event.changes if isinstance(event, Changed) else ())
    ]
