"""What a seat has seen happen, worked out by playing the log again with the notes turned on."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from .._base.chance import by_weight
from .._base.source import Span
from .._check.model import Routine
from .._check.types import Field, Type, collection
from .._engine.batch import Offers
from .._ir import code as ir
from .moves import HIDDEN
from .sight import ONLOOKER, Seen, Viewer, as_json, frozen

if TYPE_CHECKING:
    from .game import Game


class Resumed(NamedTuple):
    """The start of a game that begins at a stop, with what one seat already knows."""

    memory: list[int]
    seat: Viewer = None
    known: tuple[str, ...] = ()


Origin: TypeAlias = tuple[int, bool] | Resumed
"""A seed and whether draws are manual, or else a memory."""
Log: TypeAlias = tuple[Any, Any]
"""The log before and the last answer; at the root, None and the origin. Copies of a state share it."""


class Change(NamedTuple):
    field: Field
    holder: int
    before: Seen
    after: Seen


class Changed(NamedTuple):
    """What one statement did."""

    changes: tuple[Change, ...]


class Moved(NamedTuple):
    """`text` has a `?` for what the viewer does not learn. `revealed` marks a secret answer that is now told."""

    seat: int
    text: str
    phase: tuple[str, ...]
    revealed: bool = False


class Shown(NamedTuple):
    """`source` is the state that was shown, unless a secret decided that."""

    source: tuple[Field, int] | None
    type: Type
    value: int | tuple[int, ...]


class Entered(NamedTuple):
    routine: Routine
    owner: int | None
    depth: int


class Heading(NamedTuple):
    name: str
    number: int


Event: TypeAlias = Changed | Moved | Shown | Entered | Heading


class Base(NamedTuple):
    """The last stop at which no local held a secret, and how many events lay before it."""

    memory: list[int]
    events: int
    is_start: bool = False


class Witness:
    """With `at_draws` it stops at a seeded game's draws too. That is slower, but may find a later `base`."""

    def __init__(self, game: Game, viewer: Viewer, origin: Origin, at_draws: bool = False) -> None:
        self.game = game
        self.viewer = viewer
        self.events: list[Event] = []
        self.spans: list[Span | None] = []
        """For each event, the line that caused it; or, where a secret decided that, the last line before."""
        self.ran: set[Span] = set()
        self.log: Log | None = None
        self._sight, self._engine = game._sight, game._traced
        self._conditional = list(self._sight.places([f for f in self._sight.secret_fields if f.secrecy == "condition"]))
        self._touched: list[tuple[Field, int]] = []
        self._pending: list[tuple[int, int]] = []
        self._gathering: set[object] = set()
        self._line: Span | None = None
        self._source: tuple[Field, int] | None = None
        self._history: list[str] = []
        self._told = 0
        if isinstance(origin, Resumed):
            self.memory = origin.memory[:]
            self._history += origin.known if origin.seat == viewer else ()
        else:
            self.memory = game._first_memory(*origin)
        self._draws_itself = at_draws and not self.memory[ir.MANUAL]
        self.memory[ir.MANUAL] |= at_draws
        self._seen = {place: self._sight.read(self.memory, viewer, *place) for place in self._sight.places()}
        self.base = Base(self.memory[:], 0, is_start=not isinstance(origin, Resumed))
        self.offers: Offers = self._engine.offers(self.memory, lambda *_: None) if isinstance(origin, Resumed) else ()
        if not isinstance(origin, Resumed):
            self._arrive(self._engine.start(self.memory, self._hear))

    def feed(self, answer: int) -> None:
        seat, stop = self.memory[ir.SEAT], self.game._program.stops[self.memory[ir.STOP]]
        if seat >= 0:
            self._line = stop.span if self.viewer in (None, seat) else self._line
            in_full = self.viewer in (None, seat)
            text = HIDDEN if stop.secret and not in_full else self.game._moves.text(answer, in_full)
            self._add(Moved(seat, text, tuple(self._sight.phase(self.memory))))
            self._pending += [(seat, answer)] * (stop.secret and not in_full)
        self._arrive(self._engine.resume(self.memory, answer, self._hear))

    def _arrive(self, offers: Offers) -> None:
        self._stop(offers)
        while self._draws_itself and self.memory[ir.SEAT] == ir.CHANCE:
            self._stop(self._engine.resume(self.memory, by_weight(self.offers, self.memory, ir.RANDOM), self._hear))

    def _stop(self, offers: Offers) -> None:
        self._flush()
        self.offers = offers
        secrets, stop = self.game._secrets, self.memory[ir.STOP]
        is_over = self.memory[ir.SEAT] == ir.OVER
        if is_over or stop not in secrets.guarded_draws and secrets.at_stop[stop].secrets <= self._gathering:
            self.base = Base(self.memory[:], len(self.events))
        self._gathering = set()

    def _add(self, event: Event) -> None:
        self.events.append(event)
        self.spans.append(self._line)

    def _hear(self, note: ir.Note, values: list[Any]) -> None:
        topic, subject = note.topic, note.subject
        if topic == "change":
            self._touched.append((subject, values[0]))
            return
        if topic in ("line", "modifier"):
            self.ran.add(subject)
        self._flush()
        if topic == "gather":
            self._gathering.add(subject)
        elif topic == "reveal":
            for seat, answer in self._pending:
                self._add(Moved(seat, self.game._moves.text(answer, in_full=False), (), revealed=True))
            self._pending = []
        elif topic == "show":
            everyone = (1 << self.game.players) - 1
            needed = 0 if self.viewer is None else everyone if self.viewer == ONLOOKER else 1 << self.viewer
            if values[1] & needed == needed:
                type_ = collection("list", subject.type.element) if subject.type.shape == "range" else subject.type
                self._add(Shown(self._source, type_, frozen(type_, values[0])))
            self._source = None
        elif self.viewer is not None and note.guarded:
            return
        elif topic == "source":
            self._source = (subject, values[0])
        elif topic == "line":
            self._line = subject
        elif topic == "enter" and subject[-1].role in ("phase", "effect"):
            self._add(Entered(subject[-1], values[0] if values else None, sum(r.role == "phase" for r in subject)))
        elif topic == "heading":
            self._add(Heading(subject, values[0]))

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


def answers_since(log: Log, earlier: Log | None) -> tuple[Log, list[int]]:
    """Walks back to `earlier` or to the root, and gives that and the answers after it."""
    answers = []
    while log is not earlier and log[0] is not None:
        log, answer = log
        answers.append(answer)
    return log, answers[::-1]


def witness_of(game: Game, viewer: Viewer, log: Log, known: Witness | None = None, at_draws: bool = False) -> Witness:
    """Goes on from `known` where that saw the start of the same game."""
    start, answers = answers_since(log, known.log if known else None)
    witness = known if known and start is known.log else Witness(game, viewer, start[1], at_draws)
    witness.log = None
    for answer in answers:
        witness.feed(answer)
    witness.log = log
    return witness
