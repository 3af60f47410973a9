"""A match with guests: their names and notes, how long they think, taking back, and resigning."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from ..._agents.registry import usual_opponent
from ..._agents.specs import HUMAN, BotSpec
from ..._api import State, rules_of
from ..._base import output
from ..._base.diagnostics import UsageError
from ..._base.wording import listed
from ..._match.annotations import DecisionTime, PlayerNote, Resignation, TakeBackRequest
from ..._match.match import Match, names_at_the_table
from ..._match.record import Record
from ..._match.recorder import current_record
from ..render.text.ending import verdict
from ..render.text.seat_names import SeatNames

LONGEST_NOTE = 2_000
MOST_NOTES_A_SEAT = 500
LONGEST_NAME = 40


class Announcement(NamedTuple):
    """What everyone is told of a change that the log does not show."""

    text: str = ""
    number: int = 0


class HostedMatch:
    """The match has replayed the record's steps."""

    def __init__(self, path: Path, record: Record, match: Match) -> None:
        self.path = path
        self.announcement = Announcement()
        self.begin(record, match)

    def begin(self, record: Record, match: Match) -> None:
        self.record = record
        self.match = match
        self._asked_at: dict[int, float] = {}
        match.asks_early = True
        match.annotations.take_backs = match.annotations.take_backs or 0
        match.advance()

    def announce(self, text: str) -> None:
        self.announcement = Announcement(text, self.announcement.number + 1)

    @property
    def game_number(self) -> int:
        return len(self.match.annotations.earlier) + 1

    def name_of(self, seat: int) -> str:
        """That of the seat's person."""
        return self.match.annotations.names.get(seat, f"p{seat + 1}")

    @property
    def seat_names(self) -> dict[int, str]:
        return names_at_the_table(self.match)

    def position_of(self, seat: int) -> State | None:
        return None if self.is_given_up else self.match.position_of(seat)

    def decision_id(self, seat: int) -> str:
        return f"{self.game_number}.{self.match.decision_id(seat)}"

    def seconds_of(self, seat: int) -> list[float]:
        """How long each of the seat's decisions took."""
        return [time.seconds for time in self.match.annotations.times if time.seat == seat]

    def start_clock(self, seat: int) -> None:
        self._asked_at.setdefault(seat, time.monotonic())

    def current_record(self) -> Record:
        return current_record(self.record, self.match)

    def text(self) -> str:
        return self.current_record().text(self.path.parent)

    def store(self) -> None:
        output.update_record(self.path, self.text())

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """The block's changes are written to the record. If it raises, or they cannot be, nothing has happened."""
        before = vars(self) | {"_asked_at": dict(self._asked_at)}
        try:
            with self.match.transaction():
                yield
                self.store()
        except Exception:
            vars(self).update(before)
            raise

    def move(self, seat: int, move: str, decision_id: object) -> None:
        match = self.match
        if decision_id != self.decision_id(seat) or self.is_given_up:
            raise UsageError("That move came too late: the game has gone on.")
        now = time.monotonic()
        taken = DecisionTime(len(match.steps), seat, move, round(now - self._asked_at.pop(seat, now), 1))
        match.submit(seat, move)
        match.annotations.times.append(taken)

    # Taking back

    def may_ask_to_take_back(self, seat: int) -> bool:
        return not self.is_over and self.match.last_move_of([seat]) is not None

    def request_take_back(self, seat: int) -> None:
        """The request is for the move that is now the seat's last. It stands while others move on."""
        annotations = self.match.annotations
        if not self.may_ask_to_take_back(seat):
            raise UsageError("You have no move to take back.")
        if (request := annotations.take_back_request) and request.seat != seat:
            raise UsageError(f"First answer the request from {self.name_of(request.seat)}.")
        annotations.take_back_request = TakeBackRequest(self.match.take_back_point([seat]), seat, (seat,))
        self._count_votes()

    def answer_take_back(self, seat: int | None, requester: object, agrees: bool) -> None:
        """None is the host, whose answer settles it."""
        annotations = self.match.annotations
        request = annotations.take_back_request
        if not request or request.seat != requester:
            return
        if agrees:
            voters = self.match.people if seat is None else [seat]
            annotations.take_back_request = request._replace(agreed=tuple({*request.agreed, *voters}))
            self._count_votes()
            return
        annotations.take_back_request = None
        if seat != request.seat:
            self.announce(f"{'The host' if seat is None else self.name_of(seat)} refused to take the move back.")

    def _count_votes(self) -> None:
        request = self.match.annotations.take_back_request
        if request and request.seat not in self.match.people:
            self.match.annotations.take_back_request = None
        elif request and set(request.agreed).issuperset(self.match.people):
            self._take_back_to(request.step)
            self.announce(f"The move of {self.name_of(request.seat)} was taken back.")

    @property
    def may_host_take_back(self) -> bool:
        return self.is_given_up or self.match.last_move_of(self.match.people) is not None

    def take_back_as_host(self) -> None:
        """The last move that a person made, or the resignation that ended the game."""
        if not self.may_host_take_back:
            raise UsageError("Nobody has made a move yet.")
        if self.is_given_up:
            seat = self.match.annotations.resignations.pop().seat
            self.announce(f"The host took back the resignation of {self.name_of(seat)}.")
        else:
            self._take_back_to(self.match.take_back_point(self.match.people))
            self.announce("The host took back the last move.")

    def _take_back_to(self, step_count: int) -> None:
        self.match.take_back_to(step_count)
        self.match.advance()
        self._asked_at = {}

    # Resigning

    @property
    def resigned(self) -> list[int]:
        return [one.seat for one in self.match.annotations.resignations]

    @property
    def _seats_left(self) -> list[int]:
        return [seat for seat in range(self.match.game.players) if seat not in self.resigned]

    @property
    def is_given_up(self) -> bool:
        """Whether resignations have left only one seat, or no person."""
        left = self._seats_left
        has_no_game = len(left) < 2 or set(left).isdisjoint(self.match.people)
        return bool(self.resigned) and has_no_game and not self.match.state.over

    @property
    def is_over(self) -> bool:
        return self.match.state.over or self.is_given_up

    def resign(self, seat: int) -> None:
        """If the others still have a game, a bot plays the seat from here on."""
        if self.is_over:
            raise UsageError("The game is over.")
        self.match.annotations.resignations.append(Resignation(len(self.match.steps), seat))
        if self.is_given_up:
            self.match.annotations.take_back_request = None
            self._asked_at = {}
        else:
            self.set_seat(seat, BotSpec(usual_opponent(self.match.game)))
            self.announce(f"{self.name_of(seat)} has resigned. A bot plays that seat now.")

    def verdict(self) -> str:
        rules = rules_of(self.match.game)
        names = SeatNames(rules, self.seat_names)
        sentences = [f"{listed(map(self.name_of, self.resigned))} resigned."] if self.resigned else []
        if self.match.state.over:
            sentences.append(names.put_in(verdict(rules, self.match.state.result)))
        elif not self.is_given_up:
            sentences.append("The game was not finished.")
        elif len(self._seats_left) == 1 and not rules.outcome.wins:  # or else they may have been on one side
            sentences.append(f"{names.of(self._seats_left[0])} wins.")
        else:
            sentences.append("The game is over.")
        return " ".join(sentences)

    # Notes, names and seats

    def add_note(self, seat: int, text: object) -> None:
        notes = self.match.annotations.notes
        if not (isinstance(text, str) and 0 < len(text.strip()) <= LONGEST_NOTE):
            raise UsageError(f"A note has from 1 to {LONGEST_NOTE:,} characters.")
        if sum(note.seat == seat for note in notes) >= MOST_NOTES_A_SEAT:
            raise UsageError(f"A seat can pin {MOST_NOTES_A_SEAT} notes.")
        note = PlayerNote(len(self.match.steps), seat, self.name_of(seat), _encodable(text.strip()))
        if note not in notes:  # or else it was sent twice
            notes.append(note)

    def rename(self, seat: int, name: object) -> None:
        if not (isinstance(name, str) and 0 < len(name.strip()) <= LONGEST_NAME):
            raise UsageError(f"A name has from 1 to {LONGEST_NAME} characters.")
        name = _encodable(" ".join(name.split()))
        annotations = self.match.annotations
        if name.casefold() in (other.casefold() for at, other in annotations.names.items() if at != seat):
            raise UsageError("Someone at the table has that name. Add a letter, so that the log tells you apart.")
        annotations.names[seat] = name
        unnamed = (seat, f"p{seat + 1}")
        annotations.notes = [
            note._replace(name=name) if (note.seat, note.name) == unnamed else note for note in annotations.notes
        ]

    def set_seat(self, seat: int, spec: BotSpec) -> None:
        if spec.name != HUMAN:  # the person's clock starts again when they are next asked
            self._asked_at.pop(seat, None)
        else:
            annotations = self.match.annotations
            annotations.resignations = [one for one in annotations.resignations if one.seat != seat]
        self.match.set_seat(seat, spec)
        self.match.advance()  # if it was the old bot that failed, the game can now go on
        self._count_votes()


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()
