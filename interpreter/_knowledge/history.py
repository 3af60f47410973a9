"""A seat's observation history. It is found by replaying the game's log with trace events turned on."""

from __future__ import annotations

import json
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias, assert_never

from .._base.source import Span
from .._machine.batch import MoveMasks
from .._machine.log import Log, Origin, Resumed, first_memory
from .._machine.python.engine import PythonEngine
from .._model.statements import Routine
from .._model.types import Field, Type
from .._program import code as ir
from .._program import trace_events
from .._program.moves import HIDDEN, Told
from .._program.program import Program
from .._program.taint import TaintAnalysis
from .diff import Change, ObservationDiffer, Shown
from .openings import Openings
from .visibility import Seen, Viewer, Visibility, as_json

_TRACKERS_PER_VIEWER = 3


class Changed(NamedTuple):
    """The changes of one statement, or of a whole `at once` block."""

    changes: tuple[Change, ...]
    at_once: bool = False


class Moved(NamedTuple):
    """A move. `move` is None for another seat's secret answer, however many picks that took.

    When the answer is revealed, each of its picks is an event with `revealed` set.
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
InputsListener: TypeAlias = Callable[["HistoryTracker", trace_events.Weighs, list[Any]], object]


class HistoryCache:
    """Keeps the last few trackers of each viewer, since the next request is usually for more of the same game."""

    def __init__(self, visibility: Visibility, taint: TaintAnalysis) -> None:
        self.visibility = visibility
        self.taint = taint
        self._trackers: dict[Viewer, dict[int, HistoryTracker]] = {}
        """Each viewer's trackers, by the `id` of their logs."""
        self._lock = threading.Lock()
        self.openings = Openings(taint)

    @cached_property
    def engine(self) -> PythonEngine:
        return PythonEngine(self.visibility.program, traced=True)

    @contextmanager
    def of(self, viewer: Viewer, log: Log) -> Iterator[HistoryTracker]:
        """Lends the viewer's tracker, brought up to date with the log. No other thread gets it meanwhile."""
        answers: list[int] = []
        start = log
        with self._lock:
            trackers = self._trackers.setdefault(viewer, {})
            while id(start) not in trackers and start[0] is not None:
                start, answer = start
                answers.append(answer)
            tracker = trackers.pop(id(start), None)
        tracker = tracker or HistoryTracker(self, viewer, start[1])
        for answer in reversed(answers):
            tracker.feed(answer)
        tracker.log = log
        yield tracker
        with self._lock:
            trackers[id(log)] = tracker
            if len(trackers) > _TRACKERS_PER_VIEWER:
                # A search goes through many samples, and then comes back to the real game.
                samples = [key for key, other in trackers.items() if other.is_of_a_sample]
                del trackers[next(iter(samples[:-1] or trackers))]


class HistoryTracker:
    """Replays one game and records what one viewer sees.

    It starts before the first statement or, if it has a `beginning`, at that yield point.
    """

    def __init__(
        self, shared: HistoryCache, viewer: Viewer, origin: Origin, on_inputs: InputsListener = lambda *_: None
    ) -> None:
        self.viewer = viewer
        self._on_inputs = on_inputs
        self.events: list[Event] = []
        self.spans: list[Span | None] = []
        """For each event, the line that caused it; or, where a secret decided that, the last line before."""
        self.ran: set[Span] = set()
        self.named: set[Routine] = set()
        """The effects whose latest start the viewer saw."""
        self.log: Log | None = None
        self._visibility = shared.visibility
        self._taint = shared.taint
        self._engine = shared.engine
        self._program = shared.visibility.program
        self._moves = shared.visibility.machine.moves
        self._pending: list[Moved] = []
        self._openings = shared.openings
        self._idle: Entered | None = None
        """The effect that started last, if it has done nothing so far."""
        self._line: Span | None = None
        self._source: tuple[Field, int] | None = None
        self._history: list[str] = []
        self._events_in_history = 0
        self._is_merging = False
        self.is_of_a_sample = isinstance(origin, Resumed)
        past = origin.past if isinstance(origin, Resumed) else None
        self.beginning = origin if isinstance(origin, Resumed) and past is None else None
        self.memory = first_memory(self._program, origin if past is None else (0, True))
        self.differ = ObservationDiffer(self._visibility, viewer, self.memory)
        if self.beginning:
            self.move_masks: MoveMasks = self._engine.offers(self.memory, lambda *_: None)
            self._history += self.beginning.known if self.beginning.seat == viewer else ()
        else:
            self._arrive(self._engine.start(self.memory, self._on_trace))
        for answer in past or ():
            self.feed(answer)
        if isinstance(origin, Resumed):
            self.memory[:] = origin.memory

    def feed(self, answer: int) -> None:
        """Plays one more answer."""
        seat = self.memory[ir.SEAT]
        yield_point = self._program.yield_points[self.memory[ir.YIELD_POINT]]
        in_full = self.viewer in (None, seat)
        before = len(self.events)
        is_unseen = yield_point.secret and not in_full
        if seat >= 0:
            self._line = yield_point.span if in_full else self._line
            move = self._moves.told(answer, in_full)
            if not (is_unseen and yield_point.apart):
                phase = self._visibility.phase(self.memory, with_secrets=self.viewer is None)
                self._add(Moved(seat, None if is_unseen else move, tuple(phase)))
            if is_unseen:
                self._pending.append(Moved(seat, move, (), revealed=True))
        self._arrive(self._engine.resume(self.memory, answer, self._on_trace))
        # How many picks an answer takes would give its option away, so only the last is seen.
        if is_unseen and not yield_point.apart and is_amid_an_answer(self._program, self.memory):
            del self.events[before], self.spans[before]

    def _arrive(self, masks: MoveMasks) -> None:
        self._flush()
        self.move_masks = masks
        if self._idle and self.memory[ir.SEAT] >= 0:
            self._tell_of_effect(self._program.yield_points[self.memory[ir.YIELD_POINT]].span, is_asking=True)

    def _tell_of_effect(self, line: Span, is_asking: bool = False) -> None:
        """An effect becomes an event at the first line with which it does something, or asks something."""
        if self._idle:
            lines = self._openings.of(self._idle.routine, sees_all=self.viewer is None)
            if line in (lines.asking if is_asking else lines.acting):
                self._add(self._idle)
                self._idle = None

    def _add(self, event: Event) -> None:
        self.events.append(event)
        self.spans.append(self._line)

    def _on_trace(self, trace: ir.Trace, values: list[Any]) -> None:
        event = trace.topic
        if not isinstance(event, trace_events.Changes):
            self._flush()
        is_observed = self.viewer is None or trace not in self._taint.guarded_events and not self.differ.is_blind
        match event:
            case trace_events.Changes():
                self.differ.touch(event.field, values[0])
                self._is_merging = event.how == "at once"
            case trace_events.LineRuns():
                self.ran.add(event.span)
                if is_observed:
                    self._tell_of_effect(event.span)
                    self._line = event.span
            case trace_events.Modifies():
                self.ran.add(event.span)
            case trace_events.Reveals():
                for moved in self._pending:
                    self._add(moved)
                self._pending = []
            case trace_events.ShowsFrom():
                self._source = (event.field, values[0]) if is_observed else self._source
            case trace_events.Shows():
                if shown := self.differ.shown(self._source, event.type, *values):
                    self._add(shown)
                self._source = None
            case trace_events.Enters():
                (self.named.add if is_observed else self.named.discard)(event.routine)
                entered = Entered(event.routine, values[0] if values else None, event.is_nested)
                if event.routine.role == "effect":
                    self._idle = entered if is_observed else None
                elif is_observed and event.routine.role == "phase":
                    self._add(entered)
            case trace_events.Round():
                if is_observed:
                    self._add(Heading(event.name, values[0]))
            case trace_events.Refuses():
                pass
            case trace_events.Weighs():
                self._on_inputs(self, event, values)
            case _:
                assert_never(event)

    def _flush(self) -> None:
        if changes := self.differ.changes():
            self._add(Changed(changes, self._is_merging))

    def known(self) -> list[str]:
        """The events as lines of a history."""
        for event in self.events[self._events_in_history :]:
            self._history += _lines(event)
        self._events_in_history = len(self.events)
        return self._history


def is_amid_an_answer(program: Program, memory: Sequence[int]) -> bool:
    """Whether a seat has made some of the picks of a secret answer, and not yet all."""
    yield_point = program.yield_points[memory[ir.YIELD_POINT]] if memory[ir.SEAT] >= 0 else None
    return bool(yield_point and yield_point.secret and yield_point.continues)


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
