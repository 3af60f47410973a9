"""The game on the workbench's table: who is looking, stepping back and forward, and playing on under new rules."""

import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from ..._api import (
    Game,
    State,
    knowledge_of,
    machine_of,
    rules_of,
    run_of,
    source_of,
)
from ..._base.diagnostics import Diagnostic, RulesError, UsageError, as_data
from ..._bots.bot import Bot
from ..._bots.own import Entrant
from ..._knowledge.sight import ONLOOKER, Viewer
from ..._knowledge.witness import is_amid_an_answer
from ..terminal.match import Match, for_a_seat
from ..terminal.picking import question
from ..words.ending import verdict
from ..words.scene import is_kept_waiting
from .knowledge import place_of, reasons, scores_so_far
from .picture import Picture, sources

_MOST_LOG_LINES = 400


def _moves_in(steps: list[str]) -> list[int]:
    return [at for at, step in enumerate(steps) if not step.startswith("chance ")]


def _is_amid_an_answer(state: State) -> bool:
    return is_amid_an_answer(machine_of(state.game).program, run_of(state).memory)


def _whole_answer(bot: Bot, state: State) -> list[str]:
    """All the picks of a secret answer reach the table at once, so that nobody can count them."""
    moves, state = list[str](), state.copy()
    while True:
        moves.append(bot.choose(state.observe(state.player or 0)))
        if not run_of(state).stop.secret:
            return moves
        try:
            state.apply(moves[-1])
        except RulesError:  # the table meets it again, and tells it as a seat may know it
            return moves
        if not _is_amid_an_answer(state):
            return moves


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
        self.is_paused = not self.people
        self.is_thinking = False
        self.mistakes: list[Diagnostic] = []
        self.why: list[dict[str, Any]] | None = None
        self._guarded(self.match.draw)

    def _guarded(self, action: Callable[[], object]) -> None:
        self.mistakes, self.why = [], None
        try:
            action()
        except RulesError as error:
            self.mistakes = for_a_seat(error, self.match.game) if self.people else error.diagnostics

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
        self.future, self.intended, self.is_paused = [], [], False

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
                found = _whole_answer(bot, state)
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
        while _is_amid_an_answer(self.match.state):
            self.match.rewind(moves.pop())
        self.future, self.intended = [steps[len(self.match.steps) :], *self.future], []

    def forward(self) -> None:
        if self.future:
            steps = self.future.pop(0)
            self._guarded(lambda: self.match.follow(steps))

    def go_on_from(self, earlier: "Sitting") -> str:
        """Replays the earlier game as far as it fits, and says how far that was."""
        steps = earlier.intended or earlier.match.steps
        self.looking, self.is_paused = earlier.looking, earlier.is_paused
        self.match.restart()
        with suppress(RulesError):  # the move on which the rules now fail is the first that does not fit
            self.match.follow(steps)
        kept, played = len(_moves_in(self.match.steps)), len(_moves_in(steps))
        self.intended = steps if len(self.match.steps) < len(steps) else []
        self._guarded(self.match.draw)
        return f"Under the new rules the game fits up to move {kept} of {played}." if kept < played else ""

    def explain(self) -> None:
        if self.match.state.player == self.viewer and self.viewer is not None:
            game = self.match.game
            twin = Match(
                Game(source_of(game), game.players, "python", explaining=True), self.match.seed, self.match.seats
            )
            twin.follow(self.match.steps)
            self.why = []
            with suppress(RulesError):  # explaining works out conditions that play would have skipped
                self.why = reasons(twin.state)

    def data(self) -> dict[str, Any]:
        match, viewer = self.match, self.viewer
        state, rules = match.state, rules_of(match.game)
        picture = Picture(match.scene(viewer))
        is_asked = viewer is not None and state.player == viewer
        moves = state.legal_moves() if is_asked else []
        data = picture.data()
        # People who share the screen have to know whom to hand it to.
        is_waiting = state.player not in self.people and is_kept_waiting(state, viewer)
        for seat, entrant, score in zip(data["seats"], match.seats, scores_so_far(state, viewer), strict=True):
            seat |= {
                "player": entrant.name,
                "score": score,
                "rank": state.result.ranks[seat["seat"]] if state.over else None,
            }
        log = [
            {
                "role": line.role,
                "text": line.text,
                "seat": line.seat,
                "lines": [place_of(span) for span in dict.fromkeys(line.spans)],
            }
            for line in match.story(viewer)[0][-_MOST_LOG_LINES:]
        ]
        return data | {
            "viewer": viewer,
            "player": None if is_waiting else state.player,
            "phase": [rules.label(name) for name in knowledge_of(match.game).sight.phase(run_of(state).values())],
            "question": question(state) if is_asked else "",
            "moves": moves,
            "options": {
                name: {
                    "label": rules.label(name),
                    "help": rules.display.help.get(name, ""),
                    "sources": sources(rules, name),
                }
                for name in dict.fromkeys(move.name for move in moves)
            },
            "hand_over": viewer == ONLOOKER and state.player in self.people,
            "verdict": f"{verdict(rules, state.result)} Seed {match.seed}." if state.over else "",
            "log": log,
            "why": self.why if is_asked else None,
            "moves_made": match.moves_seen(viewer),
            "moves_ahead": len(self.future),
            "paused": self.is_paused,
            "mistakes": [as_data(found) for found in self.mistakes],
        }
