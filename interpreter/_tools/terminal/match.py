"""One game with its steps kept, for telling, recording, undoing and replaying.

The game stops at each draw, and the match draws from the seed, so it is the same game as `start(seed)` would give.
"""

import itertools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from ..._api import (
    Game,
    State,
    knowledge_of,
    machine_of,
    rules_of,
    run_of,
)
from ..._base.chance import MASK, derive
from ..._base.diagnostics import Diagnostic, IllegalMove, RulesError, diagnostic
from ..._bots.bot import Bot
from ..._bots.own import HUMAN, Entrant
from ..._knowledge.sight import Viewer
from ..._knowledge.witness import Moved, is_amid_an_answer
from ..._program import code as ir
from ..words.scene import Scene
from ..words.story import Line, Story
from .record import Record

_DRAWS_WITHOUT_SUSPICION = 2_000


class Match:
    def __init__(self, game: Game, seed: int, seats: Sequence[Entrant]) -> None:
        self.game = game
        self.seed = seed
        self.seats = seats
        self.bots: list[Bot | None] = [
            None if e.name == HUMAN else e.make(derive(seed, at)) for at, e in enumerate(seats)
        ]
        self.on_step: Callable[[str], object] = lambda step: None
        self.restart()

    def seat(self, at: int, entrant: Entrant) -> None:
        self.bots[at] = None if entrant.name == HUMAN else entrant.make(derive(self.seed, at))
        self.seats = [*self.seats[:at], entrant, *self.seats[at + 1 :]]

    def restart(self) -> None:
        self.state: State = self.game.start(self.seed, manual_chance=True)
        self.steps: list[str] = []
        self._stream = [self.seed & MASK]
        if not self.is_at_draw:
            machine_of(self.game).check_invariants(run_of(self.state).values())

    @property
    def is_at_draw(self) -> bool:
        return self.state.player is None and not self.state.over

    def apply(self, move: str) -> None:
        """Takes a move or an outcome. On any error the match is as it was."""
        state, stream = self.state.copy(), self._stream[:]
        if self.is_at_draw:
            run_of(state).draw(stream)
        step = " ".join(move.split()) if state.player is None else f"p{state.player + 1} {' '.join(move.split())}"
        state.apply(move)
        if state.player is not None or state.over:
            machine_of(self.game).check_invariants(run_of(state).values())
        self.state, self._stream = state, stream
        self.steps.append(step)
        self.on_step(step)

    def draw(self) -> None:
        """Makes the draws up to the next decision."""
        for count in itertools.count():
            if not self.is_at_draw:
                return
            outcome = run_of(self.state).draw(stream := self._stream[:])
            if count == _DRAWS_WITHOUT_SUSPICION:  # an engine meets the end of an endless loop far sooner
                memory = run_of(self.state).values()[:]
                memory[ir.MANUAL], memory[ir.RANDOM] = 0, stream[0]
                machine_of(self.game).python.resume(memory, run_of(self.state).number_of(outcome))
            self.apply(outcome)

    def bot_to_move(self) -> Bot | None:
        return None if self.state.player is None else self.bots[self.state.player]

    def let_bots_play(self, at_each_decision: Callable[[], object] = lambda: None) -> None:
        """Goes on until a person is to move or the game ends."""
        while True:
            self.draw()
            at_each_decision()
            if not (bot := self.bot_to_move()):
                return
            self.apply(bot.choose(self.state.observe(self.state.player or 0)))

    def follow(self, steps: Iterable[str]) -> str | None:
        """Takes recorded steps as far as they fit, and gives the reason why the next does not."""
        for step in steps:
            who, _, move = step.partition(" ")
            due = "chance" if self.state.player is None else f"p{self.state.player + 1}"
            if self.state.over or who != due:
                return f"Here {run_of(self.state).now()}."
            try:
                self.apply(step if who == "chance" else move)
            except IllegalMove as error:
                return str(error)
        return None

    def follow_record(self, record: Record, most: int | None = None) -> None:
        reason = self.follow(record.steps[:most])
        if reason:
            span = record.spans[len(self.steps)]
            if span.end == len(span.within.text):  # without its line end, it was cut off while being written
                return
            message = f"step {len(self.steps) + 1}, `{span.text}`, does not fit these rules"
            raise RulesError(
                [diagnostic("record", span, message, f"{reason}\n`--to {len(self.steps)}` replays the game up to it.")]
            )

    def rewind(self, count: int) -> None:
        """Keeps the first `count` steps."""
        steps, listener, self.on_step = self.steps[:count], self.on_step, lambda step: None
        self.restart()
        self.follow(steps)
        self.on_step = listener

    def last_move_of(self, seats: Iterable[int]) -> int | None:
        """How many steps lie before the last move of one of these seats."""
        names = tuple(f"p{seat + 1} " for seat in seats)
        return next((at for at in reversed(range(len(self.steps))) if self.steps[at].startswith(names)), None)

    def moves_seen(self, viewer: Viewer) -> int:
        """Another seat's secret answer is one move, when it is whole."""
        with knowledge_of(self.game).witnesses.of(viewer, run_of(self.state).log) as witness:
            return sum(isinstance(event, Moved) and not event.revealed for event in witness.events)

    def story(self, viewer: Viewer, since: int = 0) -> tuple[list[Line], int]:
        """What the viewer has seen happen since an event, and the number of events so far."""
        with knowledge_of(self.game).witnesses.of(viewer, run_of(self.state).log) as witness:
            return Story(rules_of(self.game)).lines(witness.events[since:], witness.spans[since:]), len(witness.events)

    def scene(self, viewer: Viewer) -> Scene:
        return Scene(self.game, run_of(self.state).values(), viewer)

    def ending(self) -> list[str]:
        if not self.state.over:
            return []
        result = self.state.result
        return [f"scores {' '.join(map(str, result.scores))}", f"ranks {' '.join(map(str, result.ranks))}"]


def is_amid_a_secret(state: State) -> bool:
    return is_amid_an_answer(machine_of(state.game).program, run_of(state).memory)


def whole_answer(bot: Bot, state: State) -> list[str]:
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
        if not is_amid_a_secret(state):
            return moves


def for_a_seat(error: RulesError, game: Game) -> list[Diagnostic]:
    """A mistake met in play, without the values that it would give away."""
    if not knowledge_of(game).has_secrets:
        return error.diagnostics
    hint = "The values are left out, since they may be secret. `charon check` or `charon replay` shows them."
    return [replace(found, message="the rules fail here", hint=hint) for found in error.diagnostics]
