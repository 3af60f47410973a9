"""The game on the workbench's table: who is looking, stepping back and forward, and playing on under new rules."""

import threading
from collections.abc import Callable
from contextlib import suppress
from itertools import pairwise
from typing import Any

from ..._api import (
    Game,
    knowledge_of,
)
from ..._base.diagnostics import Diagnostic, RulesError, UsageError, as_data
from ..._bots.own import Entrant
from ..._knowledge.sight import ONLOOKER, Viewer
from ..table.view import place_of, view
from ..terminal.match import Match, for_a_seat, is_amid_a_secret, whole_answer
from ..terminal.notes import Note
from .why import why, why_not

_LOG_LINES_AT_FIRST = 400


def _moves_in(steps: list[str]) -> list[int]:
    return [at for at, step in enumerate(steps) if not step.startswith("chance ")]


class Sitting:
    def __init__(self, game: Game, seed: int, seats: list[Entrant]) -> None:
        self.match = Match(game, seed, seats)
        self.people = [seat for seat, bot in enumerate(self.match.bots) if bot is None]
        self.looking: int | None = None
        """Of several people, the one who has taken over the screen."""
        self.future: list[list[str]] = []
        """The steps of each move that was stepped back over."""
        self.intended: list[str] = []
        """The game as it was before a change of rules cut it short."""
        self.now = 0
        self.is_paused = not self.people
        self.shows_whole_log = False
        self.notes: list[Note] = []
        self.because: dict[str, Any] | None = None
        self.is_thinking = False
        self.mistakes: list[Diagnostic] = []
        self.why: list[dict[str, Any]] | None = None
        self._guarded(self.match.draw)

    def _guarded(self, action: Callable[[], object]) -> None:
        self.mistakes, self.why, self.because = [], None, None
        try:
            action()
        except RulesError as error:
            self.mistakes = for_a_seat(error, self.match.game) if self.people else error.diagnostics
        if self.match.state.player in self.people and self.match.state.player != self.looking:
            self.looking = None  # the screen is being handed over

    @property
    def viewer(self) -> Viewer:
        if len(self.people) < 2:
            return self.people[0] if self.people else None
        seat = self.match.state.player
        if seat in self.people and (seat == self.looking or not knowledge_of(self.match.game).has_secrets):
            return seat
        return ONLOOKER if seat in self.people or self.looking is None else self.looking

    def take_over(self) -> None:
        if self.match.state.player in self.people:
            self.looking = self.match.state.player

    def move(self, text: str) -> None:
        if self.match.state.player != self.viewer or self.viewer is None:
            raise UsageError("It is not your move.")
        self._play(text)
        self.future, self.intended = [], []

    def _play(self, move: str) -> None:
        self._guarded(lambda: self.match.apply(move))
        if not self.mistakes:
            self._guarded(self.match.draw)

    def think(self, when_done: Callable[[Callable[[], None]], object], once: bool = False) -> None:
        """Lets the bot that is to move choose, on a thread of its own, so that a slow one holds nothing up."""
        state, bot = self.match.state, self.match.bot_to_move()
        if not bot or self.is_thinking or self.mistakes or self.future or self.is_paused and not once:
            return
        self.is_thinking = True

        def choose() -> None:
            found: list[str] | Exception
            try:
                found = whole_answer(bot, state)
            except (RulesError, UsageError) as error:
                found = error

            def arrive() -> None:
                self.is_thinking = False
                if self.match.state is not state:
                    return
                if isinstance(found, Exception):
                    self.is_paused = True
                    failure = UsageError("The bot could not choose: the rules fail in its search.")
                    raise found if isinstance(found, UsageError) else failure
                for move in found:
                    self._play(move)

            when_done(arrive)

        threading.Thread(target=choose, daemon=True).start()

    def back(self) -> None:
        """By one move. The picks of a secret answer are one, since their number would give it away."""
        steps = self.match.steps
        if not (moves := _moves_in(steps)):
            return
        self._guarded(lambda: self.match.rewind(moves.pop()))
        while is_amid_a_secret(self.match.state):
            self.match.rewind(moves.pop())
        self.future, self.intended = [steps[len(self.match.steps) :], *self.future], []
        self.looking = None

    def forward(self) -> None:
        if self.future:
            steps = self.future.pop(0)
            self._guarded(lambda: self.match.follow(steps))

    @property
    def whole_game(self) -> list[str]:
        """With the moves that were stepped back over."""
        return self.intended or [*self.match.steps, *(step for steps in self.future for step in steps)]

    def resume(self, steps: list[str], now: int) -> str:
        """Plays the steps as far as they fit, steps back to the first `now` of them, and says how far they fitted."""
        self.match.restart()
        with suppress(RulesError):  # the move on which the rules now fail is the first that does not fit
            self.match.follow(steps)
        fitting = self.match.steps
        starts = [at for at in _moves_in(fitting) if at >= now]
        self.future = [fitting[start:end] for start, end in pairwise([*starts, len(fitting)])]
        if starts:
            self.match.rewind(starts[0])
        self.intended, self.now = steps if len(fitting) < len(steps) else [], now
        self._guarded(self.match.draw)
        kept, played = len(_moves_in(fitting)), len(_moves_in(steps))
        return f"Under the new rules the game fits up to move {kept} of {played}." if kept < played else ""

    @property
    def position(self) -> int:
        """How many steps of the whole game the user wants to be at."""
        return self.now if self.intended else len(self.match.steps)

    def go_on_from(self, earlier: "Sitting") -> str:
        self.is_paused, self.notes = earlier.is_paused, earlier.notes
        said = self.resume(earlier.whole_game, earlier.position)
        self.looking = earlier.looking if self.match.steps == earlier.match.steps else None
        return said

    def take_back(self) -> None:
        """To before the last move that a person made."""
        if (count := self.match.last_move_of(self.people)) is not None:
            while len(self.match.steps) > count:
                self.back()

    def explain(self) -> None:
        if self.match.state.player == self.viewer and self.viewer is not None:
            self.why = []
            with suppress(RulesError):  # explaining works out conditions that play would have skipped
                self.why = why_not(self.match.state)

    def explain_line(self, number: object) -> None:
        lines, self.because = view(self.match.state, self.viewer, self._names, may_move=False)[1], None
        if isinstance(number, int) and 0 <= number < len(lines) and lines[number].causes:
            self.because = why(self.match.state, self.viewer, lines[number])

    @property
    def _names(self) -> list[str]:
        return [seat.name for seat in self.match.seats]

    def data(self) -> dict[str, Any]:
        match, viewer, state = self.match, self.viewer, self.match.state
        data, lines = view(state, viewer, self._names)
        first = 0 if self.shows_whole_log else max(0, len(lines) - _LOG_LINES_AT_FIRST)
        log = [
            {"number": at, "role": line.role, "text": line.text, "seat": line.seat}
            | {"lines": [place_of(span) for span in dict.fromkeys(cause.span for cause in line.causes)]}
            for at, line in enumerate(lines[first:], first)
        ]
        if state.player in self.people:  # people who share the screen have to know whom to hand it to
            data["player"] = state.player
        return data | {
            "hand_over": viewer == ONLOOKER and state.player in self.people,
            "verdict": data["verdict"] and f"{data['verdict']} Seed {match.seed}.",
            "log": log,
            "why": self.why if data["moves"] else None,
            "because": self.because,
            "moves_ahead": len(self.future),
            "may_take_back": match.last_move_of(self.people) is not None,
            "notes": [note._asdict() for note in self.notes],
            "paused": self.is_paused,
            "mistakes": [as_data(found) for found in self.mistakes],
        }
