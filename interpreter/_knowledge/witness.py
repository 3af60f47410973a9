"""What a seat has seen happen, worked out by playing the log again with the notes turned on."""

from __future__ import annotations

import json
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias, assert_never

from .._base.source import Span
from .._machine.batch import Offers
from .._machine.log import Log, Origin, Resumed, first_memory
from .._machine.python.engine import PythonEngine
from .._model.statements import Routine
from .._model.types import Field, Type
from .._program import code as ir
from .._program import notes
from .._program.moves import HIDDEN, Told
from .._program.program import Program
from .._program.secrets import Secrets
from .eyes import Change, Eyes, Shown
from .sight import Seen, Sight, Viewer, as_json

_KEPT_FOR_A_VIEWER = 3


class Changed(NamedTuple):
    """What one statement did."""

    changes: tuple[Change, ...]


class Moved(NamedTuple):
    """`move` is None for another seat's secret answer, however many picks it took.

    `revealed` marks each of those picks when it is told.
    """

    seat: int
    move: Told | None
    phase: tuple[str, ...]
    revealed: bool = False

    @property
    def text(self) -> str:
        return " ".join(self.move.words) if self.move else HIDDEN


class Entered(NamedTuple):
    routine: Routine
    owner: int | None
    is_nested: bool


class Heading(NamedTuple):
    name: str
    number: int


Event: TypeAlias = Changed | Moved | Shown | Entered | Heading
Overhear: TypeAlias = Callable[["Witness", notes.Weighs, list[Any]], object]


class Witnesses:
    """Keeps the last few of each viewer, since the next question is usually about more of the same game."""

    def __init__(self, sight: Sight, secrets: Secrets) -> None:
        self.sight = sight
        self.secrets = secrets
        self._kept: dict[Viewer, dict[int, Witness]] = {}
        """By the `id` of their logs."""
        self._lock = threading.Lock()

    @cached_property
    def engine(self) -> PythonEngine:
        return PythonEngine(self.sight.program, traced=True)

    @contextmanager
    def of(self, viewer: Viewer, log: Log) -> Iterator[Witness]:
        """Meanwhile nobody else has it."""
        answers: list[int] = []
        start = log
        with self._lock:
            kept = self._kept.setdefault(viewer, {})
            while id(start) not in kept and start[0] is not None:
                start, answer = start
                answers.append(answer)
            witness = kept.pop(id(start), None)
        witness = witness or Witness(self, viewer, start[1])
        for answer in reversed(answers):
            witness.feed(answer)
        witness.log = log
        yield witness
        with self._lock:
            kept[id(log)] = witness
            if len(kept) > _KEPT_FOR_A_VIEWER:
                # A search goes through many samples, and then comes back to the real game.
                samples = [key for key, other in kept.items() if other.is_of_a_sample]
                del kept[next(iter(samples[:-1] or kept))]


class Witness:
    """It starts before the first statement, or else at the stop that is its `beginning`."""

    def __init__(self, shared: Witnesses, viewer: Viewer, origin: Origin, overhear: Overhear = lambda *_: None) -> None:
        self.viewer, self._overhear = viewer, overhear
        self.events: list[Event] = []
        self.spans: list[Span | None] = []
        """For each event, the line that caused it; or, where a secret decided that, the last line before."""
        self.ran: set[Span] = set()
        self.named: set[Routine] = set()
        """The effects of which the viewer has been told when they last began."""
        self.log: Log | None = None
        self._sight, self._secrets, self._engine = shared.sight, shared.secrets, shared.engine
        self._program, self._moves = shared.sight.program, shared.sight.machine.moves
        self._pending: list[Moved] = []
        self._line: Span | None = None
        self._source: tuple[Field, int] | None = None
        self._history: list[str] = []
        self._told = 0
        self.is_of_a_sample = isinstance(origin, Resumed)
        past = origin.past if isinstance(origin, Resumed) else None
        self.beginning = origin if isinstance(origin, Resumed) and past is None else None
        self.memory = first_memory(self._program, origin if past is None else (0, True))
        self.eyes = Eyes(self._sight, viewer, self.memory)
        if self.beginning:
            self.offers: Offers = self._engine.offers(self.memory, lambda *_: None)
            self._history += self.beginning.known if self.beginning.seat == viewer else ()
        else:
            self._arrive(self._engine.start(self.memory, self._hear))
        for answer in past or ():
            self.feed(answer)
        if isinstance(origin, Resumed):
            self.memory[:] = origin.memory

    def feed(self, answer: int) -> None:
        seat, stop = self.memory[ir.SEAT], self._program.stops[self.memory[ir.STOP]]
        in_full, before = self.viewer in (None, seat), len(self.events)
        is_unseen = stop.secret and not in_full
        if seat >= 0:
            self._line = stop.span if in_full else self._line
            move = self._moves.told(answer, in_full)
            if not (is_unseen and stop.apart):
                self._add(Moved(seat, None if is_unseen else move, tuple(self._sight.phase(self.memory))))
            if is_unseen:
                self._pending.append(Moved(seat, move, (), revealed=True))
        self._arrive(self._engine.resume(self.memory, answer, self._hear))
        # How many picks an answer takes would give its option away, so only the last is seen.
        if is_unseen and not stop.apart and is_amid_an_answer(self._program, self.memory):
            del self.events[before], self.spans[before]

    def _arrive(self, offers: Offers) -> None:
        self._flush()
        self.offers = offers

    def _add(self, event: Event) -> None:
        self.events.append(event)
        self.spans.append(self._line)

    def _hear(self, note: ir.Note, values: list[Any]) -> None:
        topic = note.topic
        if not isinstance(topic, notes.Changes):
            self._flush()
        is_heard = self.viewer is None or note not in self._secrets.guarded_notes and not self.eyes.are_shut
        match topic:
            case notes.Changes():
                self.eyes.touch(topic.field, values[0])
            case notes.Line():
                self.ran.add(topic.span)
                self._line = topic.span if is_heard else self._line
            case notes.Modifies():
                self.ran.add(topic.span)
            case notes.Reveals():
                for moved in self._pending:
                    self._add(moved)
                self._pending = []
            case notes.ShowsFrom():
                self._source = (topic.field, values[0]) if is_heard else self._source
            case notes.Shows():
                if shown := self.eyes.shown(self._source, topic.type, *values):
                    self._add(shown)
                self._source = None
            case notes.Enters():
                (self.named.add if is_heard else self.named.discard)(topic.routine)
                if is_heard and topic.routine.role in ("phase", "effect"):
                    self._add(Entered(topic.routine, values[0] if values else None, topic.is_nested))
            case notes.Round():
                if is_heard:
                    self._add(Heading(topic.name, values[0]))
            case notes.Refuses():
                pass
            case notes.Weighs():
                self._overhear(self, topic, values)
            case _:
                assert_never(topic)

    def _flush(self) -> None:
        if changes := self.eyes.changes():
            self._add(Changed(changes))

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
        f"{field.full_name(holder)} = {text(field.type, after)}"
        for field, holder, _, after in (event.changes if isinstance(event, Changed) else ())
    ]
