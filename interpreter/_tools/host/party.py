"""A hosted game: its moves, those that wait to be made, its notes, and the record that stores them all."""

import time
from collections.abc import Callable
from copy import copy
from pathlib import Path
from typing import NamedTuple

from ..._api import Game, State
from ..._base import output
from ..._base.diagnostics import RulesError, UsageError
from ..._bots.own import HUMAN, Entrant
from ..terminal.match import Match
from ..terminal.notes import Note, notes_in, remark, remarks
from ..terminal.record import Record
from ..terminal.recorder import record_text
from .ahead import ends_the_block, is_simultaneous, look_ahead

LONGEST_NOTE, MOST_NOTES_A_SEAT, LONGEST_NAME = 2_000, 500, 40


class Decision(NamedTuple):
    """A person's, after so many steps."""

    step: int
    seat: int
    move: str
    seconds: float


class Party:
    """Every change is on disk before it is in effect: see `change`. `text` is the record's so far."""

    def __init__(self, path: Path, record: Record, game: Game, seats: list[Entrant], text: str) -> None:
        self.path, self.record, self.match = path, record, Match(game, record.seed, seats)
        self.match.follow_record(record)
        self.waiting: dict[int, tuple[str, ...]] = dict.fromkeys(range(game.players), ())
        """Moves that a seat has made before the engine came to ask for them."""
        for seat, move in remarks(text, "waiting", int, str):
            if seat in self.waiting:
                self.waiting[seat] += (move,)
        self.notes = notes_in(text)
        self.names: dict[int, str] = dict(remarks(text, "name", int, str))
        self.times = [Decision(*one) for one in remarks(text, "took", int, int, str, float)]
        self.take_backs: int = next(remarks(text, "take_backs", int), [0])[0]
        self.proposer: int | None = None
        self.agreed: set[int] = set()
        self.failure = ""
        self._asked_at: dict[int, float] = {}
        self._go_on()

    @property
    def people(self) -> list[int]:
        return [seat for seat, one in enumerate(self.match.seats) if one.name == HUMAN]

    def name_of(self, seat: int) -> str:
        return self.names.get(seat, f"p{seat + 1}")

    def position_of(self, seat: int) -> State | None:
        """Where the seat is to move, if it is."""
        return None if self.failure else look_ahead(self.match.state, seat, self.waiting[seat])

    def turn_of(self, seat: int) -> str:
        """Names the seat's present decision, by nothing that the seat does not know."""
        made = sum(step.startswith(f"p{seat + 1} ") for step in self.match.steps) + len(self.waiting[seat])
        return f"{self.take_backs}.{made}"

    def start_clock(self, seat: int) -> None:
        self._asked_at.setdefault(seat, time.monotonic())

    def store(self) -> None:
        self.record.bots = [seat.name for seat in self.match.seats]
        lines = [remark("name", *pair) for pair in self.names.items()] + [remark("note", *note) for note in self.notes]
        lines += [remark("took", *one) for one in self.times] + [remark("take_backs", self.take_backs)]
        lines += [remark("waiting", seat, move) for seat, moves in self.waiting.items() for move in moves]
        text = record_text(self.record, self.match, self.path.parent) + "".join(f"{line}\n" for line in lines)
        output.write_text(self.path, text, overwrite=True)

    def change(self, action: Callable[[], object]) -> None:
        """If the record cannot be written, nothing has happened."""
        steps, seats, bots = self.match.steps[:], self.match.seats, self.match.bots[:]
        own = {name: copy(value) for name, value in vars(self).items() if name not in ("match", "record")}
        try:
            action()
            self.store()
        except (OSError, UsageError):
            vars(self).update(own)
            self.match.seats, self.match.bots = seats, bots
            if self.match.steps != steps:
                self.match.restart()
                self.match.follow(steps)
            raise

    def move(self, seat: int, move: str, turn: object) -> None:
        if turn != self.turn_of(seat) or not (state := self.position_of(seat)):
            raise UsageError("That move came too late: the game has gone on.")
        if move not in state.legal_moves():
            raise UsageError("That move is not on offer.")
        if seat in self.people:
            seconds = time.monotonic() - self._asked_at.pop(seat, time.monotonic())
            self.times.append(Decision(len(self.match.steps), seat, move, round(abs(seconds), 1)))
        self.waiting[seat] += (move,)
        self.proposer = None
        self._go_on()

    def _go_on(self) -> None:
        match = self.match
        try:
            match.draw()
            while (seat := match.state.player) is not None and self.waiting[seat]:
                move, self.waiting[seat] = self.waiting[seat][0], self.waiting[seat][1:]
                if move in match.state.legal_moves():  # or else the rules were changed meanwhile
                    match.apply(move)
                    match.draw()
        except RulesError as error:
            self.failure = str(error)

    def _before_last_move_of(self, seat: int) -> int:
        """The number of steps. Moves that were made at once are taken back together."""
        match = self.match
        count = len(match.steps) if self.waiting[seat] else match.last_move_of([seat]) or 0
        twin, start = Match(match.game, match.seed, [Entrant(HUMAN)] * match.game.players), None
        for at, step in enumerate(match.steps[:count]):
            start = at if start is None and is_simultaneous(twin.state) else start
            move = step if twin.state.player is None else step.partition(" ")[2]
            if start is not None and ends_the_block(twin.state, move):
                start = None
            twin.apply(move)
        return count if start is None else start

    def propose_take_back(self, seat: int) -> None:
        if self.match.state.over or not self.waiting[seat] and self.match.last_move_of([seat]) is None:
            raise UsageError("You have no move to take back.")
        self.proposer, self.agreed = seat, set()
        self.answer_take_back(seat, seat, agrees=True)

    def answer_take_back(self, seat: int, proposer: object, agrees: bool) -> None:
        if self.proposer is None or proposer != self.proposer:
            return
        self.agreed.add(seat)
        if agrees and self.agreed >= set(self.people):
            self.match.rewind(count := self._before_last_move_of(self.proposer))
            self.waiting, self._asked_at, self.failure = dict.fromkeys(self.waiting, ()), {}, ""
            self.notes = [note._replace(step=min(note.step, count)) for note in self.notes]
            self.times = [one for one in self.times if one.step < count]
            self.take_backs += 1
        if not agrees or self.agreed >= set(self.people):
            self.proposer = None

    def pin(self, seat: int, text: object) -> None:
        if not (isinstance(text, str) and 0 < len(text.strip()) <= LONGEST_NOTE):
            raise UsageError(f"A note has from 1 to {LONGEST_NOTE:,} characters.")
        if sum(note.seat == seat for note in self.notes) >= MOST_NOTES_A_SEAT:
            raise UsageError(f"A seat can pin {MOST_NOTES_A_SEAT} notes.")
        self.notes.append(Note(len(self.match.steps), seat, self.name_of(seat), _encodable(text.strip())))

    def rename(self, seat: int, name: object) -> None:
        if not (isinstance(name, str) and 0 < len(name.strip()) <= LONGEST_NAME):
            raise UsageError(f"A name has from 1 to {LONGEST_NAME} characters.")
        self.names[seat] = _encodable(" ".join(name.split()))

    def hand_to(self, seat: int, entrant: Entrant) -> None:
        self.match.seat(seat, entrant)
        self.proposer = None


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()
