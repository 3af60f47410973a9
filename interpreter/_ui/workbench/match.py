"""The match on the workbench: who is at the screen, stepping back and forward, and playing on under new rules."""

from contextlib import suppress
from itertools import pairwise

from ..._agents.specs import BotSpec
from ..._api import Game, knowledge_of
from ..._base.diagnostics import Diagnostic, RulesError, UsageError, as_data
from ..._knowledge.visibility import ONLOOKER, Viewer
from ..._match.match import Match, is_draw, names_at_the_table, without_secrets
from ..._match.simultaneous import is_within_secret_answer
from ..render.svg.faces import Data
from ..render.svg.view import source_line, view
from .why import why, why_not

_LOG_LINES_AT_FIRST = 400


def _move_indices(steps: list[str]) -> list[int]:
    return [at for at, step in enumerate(steps) if not is_draw(step)]


class WorkbenchMatch:
    def __init__(self, game: Game, seed: int, seats: list[BotSpec]) -> None:
        self.match = Match(game, seed, seats)
        self.people = self.match.people
        self.at_screen: int | None = None
        """Of several people, the one who has taken over the screen."""
        self.redo: list[list[str]] = []
        """The steps of each move that was stepped back over."""
        self.is_paused = not self.people
        self.shows_whole_log = False
        self.saved_steps: list[str] = []
        """The game as a record has it, if it was saved or opened."""
        self._uncut: tuple[list[str], int] | None = None
        """The steps and the cursor, as they were before a change of the rules cut the game short."""
        self._bot_step_at: tuple[int, int] | None = None
        """Where Forward was pressed to let a paused bot make one move."""
        self._why_not: list[Data] | None = None
        self._why: Data | None = None
        self.match.on_step = lambda step: self._position_changed()
        self.match.advance()

    def _position_changed(self) -> None:
        self._why_not = None
        self._why = None
        if self.match.state.player in self.people and self.match.state.player != self.at_screen:
            self.at_screen = None  # the screen is being handed over

    # The screen

    @property
    def viewer(self) -> Viewer:
        if len(self.people) < 2:
            return self.people[0] if self.people else None
        seat = self.match.state.player
        if seat not in self.people:
            return ONLOOKER if self.at_screen is None else self.at_screen
        may_look = seat == self.at_screen or not knowledge_of(self.match.game).has_secrets
        return seat if may_look else ONLOOKER

    @property
    def _is_viewers_move(self) -> bool:
        return self.viewer is not None and self.match.state.player == self.viewer

    @property
    def names(self) -> dict[int, str]:
        """Only a game that was hosted has any."""
        return names_at_the_table(self.match) if self.match.annotations.names else {}

    def take_over(self) -> None:
        if self.match.state.player in self.people:
            self.at_screen = self.match.state.player

    # Playing

    def move(self, move: str) -> None:
        seat = self.viewer
        if seat is None or not self._is_viewers_move:
            raise UsageError("It is not your move.")
        self._drop_failed_move()
        self.match.submit(seat, move)
        if not self.match.pending(seat):  # or else the rules failed on it
            self.redo = []
            self._uncut = None

    def _drop_failed_move(self) -> None:
        self.match.annotations.pending.clear()
        self.match.advance()

    def pause(self, is_paused: bool) -> None:
        self.is_paused = is_paused
        self._bot_step_at = None
        if not is_paused:
            self.redo = []

    @property
    def _moment(self) -> tuple[int, int]:
        return self.match.restarts, len(self.match.steps)

    @property
    def may_bots_move(self) -> bool:
        return not self.redo and (not self.is_paused or self._bot_step_at == self._moment)

    # Stepping

    def back(self) -> None:
        """By one move. The picks of a secret answer are one, since their number would give it away."""
        steps = self.match.steps
        if not (moves := _move_indices(steps)):
            return
        self.match.rewind(moves.pop())
        while is_within_secret_answer(self.match.state):
            self.match.rewind(moves.pop())
        self.redo.insert(0, steps[len(self.match.steps) :])
        self._uncut = None
        self.at_screen = None
        self._position_changed()

    def forward(self) -> None:
        if self.redo:
            self.match.annotations.pending.clear()
            self.match.replay(self.redo.pop(0))
            self.match.advance()
        else:
            self._bot_step_at = self._moment

    def take_back(self) -> None:
        """Steps back over the last move that a person made, so that Forward brings it back."""
        step_count = self.match.take_back_point(self.people)
        self._drop_failed_move()
        while len(self.match.steps) > step_count:
            self.back()

    def go_to(self, step_count: int) -> None:
        self.replay(self.all_steps, step_count)
        self.at_screen = None

    @property
    def all_steps(self) -> list[str]:
        """With the moves that were stepped back over, and those that do not fit the rules just now."""
        if self._uncut:
            return self._uncut[0]
        return [*self.match.steps, *(step for move in self.redo for step in move)]

    @property
    def cursor(self) -> int:
        """How many of `all_steps` the user wants to see played."""
        return self._uncut[1] if self._uncut else len(self.match.steps)

    def replay(self, steps: list[str], cursor: int) -> str:
        """Plays the steps as far as they fit, and steps back to the cursor. If some do not fit, it says so."""
        self.match.restart()
        with suppress(RulesError):  # the move on which the rules now fail is the first that does not fit
            self.match.replay(steps)
        fitting = self.match.steps
        starts = [at for at in _move_indices(fitting) if at >= cursor]
        self.redo = [fitting[start:end] for start, end in pairwise([*starts, len(fitting)])]
        if starts:
            self.match.rewind(starts[0])
        self._uncut = (steps, cursor) if len(fitting) < len(steps) else None
        self.match.advance()
        self._position_changed()
        kept = len(_move_indices(fitting))
        played = len(_move_indices(steps))
        return f"Under the new rules the game fits up to move {kept} of {played}." if kept < played else ""

    def continue_from(self, earlier: "WorkbenchMatch") -> str:
        """Takes over the game that was played under the last rules."""
        self.is_paused = earlier.is_paused
        self.saved_steps = earlier.saved_steps
        self.match.annotations.notes = earlier.match.annotations.notes
        self.match.annotations.names = earlier.match.annotations.names
        message = self.replay(earlier.all_steps, earlier.cursor)
        self.at_screen = earlier.at_screen if self.match.steps == earlier.match.steps else None
        return message

    # What the page shows

    def explain_missing_moves(self) -> None:
        if self._is_viewers_move:
            self._why_not = []
            with suppress(RulesError):  # explaining works out conditions that play would have skipped
                self._why_not = why_not(self.match.state)

    def explain_log_line(self, number: object) -> None:
        """Without a line's number, it closes the explanation."""
        self._why = None
        _, lines = view(self.match.state, self.viewer, self.match.seat_names, may_move=False, names=self.names)
        if isinstance(number, int) and 0 <= number < len(lines) and lines[number].causes:
            self._why = why(self.match.state, self.viewer, lines[number])

    def _mistakes(self) -> list[Diagnostic]:
        failure = self.match.failure
        if not isinstance(failure, RulesError):
            return []
        return without_secrets(failure, self.match.game) if self.people else failure.diagnostics

    def data(self) -> Data:
        match = self.match
        data, lines = view(match.state, self.viewer, match.seat_names, names=self.names)
        first = 0 if self.shows_whole_log else max(0, len(lines) - _LOG_LINES_AT_FIRST)
        log = [
            {
                "number": number,
                "role": line.role,
                "text": line.text,
                "seat": line.seat,
                "lines": [source_line(span) for span in dict.fromkeys(cause.span for cause in line.causes)],
            }
            for number, line in enumerate(lines[first:], first)
        ]
        is_a_persons_move = match.state.player in self.people
        if is_a_persons_move:  # people who share the screen have to know whom to hand it to
            data["player"] = match.state.player
        return data | {
            "hand_over": self.viewer == ONLOOKER and is_a_persons_move,
            "verdict": data["verdict"] and f"{data['verdict']} Seed {match.seed}.",
            "log": log,
            "why_not": self._why_not if data["moves"] else None,
            "why": self._why,
            "moves_ahead": len(self.redo),
            "may_take_back": match.last_move_of(self.people) is not None,
            "notes": [note._asdict() for note in match.annotations.notes],
            "is_saved": self.all_steps == self.saved_steps,
            "paused": self.is_paused,
            "mistakes": [as_data(found) for found in self._mistakes()],
        }
