"""One game with its steps kept, so that it can be shown, recorded, taken back and replayed.

The game stops at each draw, and the match draws from the seed, so it is the same game as `start(seed)` would give.
"""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from dataclasses import replace

from .._agents.bot import Bot
from .._agents.registry import usual_opponent
from .._agents.specs import HUMAN, BotSpec
from .._api import Game, State, knowledge_of, machine_of, run_of
from .._base.diagnostics import Diagnostic, IllegalMove, RulesError, UsageError, diagnostic
from .._base.rng import MASK, derive
from .._knowledge.history import Moved
from .._knowledge.visibility import Viewer
from .._program import code as ir
from .annotations import Annotations
from .bot_turn import BotTurn
from .record import Record
from .simultaneous import early_position, ends_the_block, is_simultaneous

_DRAWS_BEFORE_LOOP_CHECK = 2_000


def is_draw(step: str) -> bool:
    return step.partition(" ")[0] == "chance"


def is_move_of(step: str, seats: Iterable[int]) -> bool:
    return any(step.startswith(f"p{seat + 1} ") for seat in seats)


def one_person_against_bots(game: Game) -> list[str]:
    """Who sits down if nobody is named."""
    return [HUMAN] + [usual_opponent(game)] * (game.players - 1)


def _move_in(step: str) -> str:
    """What `State.apply` takes for a step."""
    return step if is_draw(step) else step.partition(" ")[2]


class Match:
    """A failure of the rules is raised by `apply`, `draw` and `play_pending`, and kept by `submit` and `advance`."""

    def __init__(self, game: Game, seed: int, seats: Sequence[BotSpec]) -> None:
        self.game = game
        self.seed = seed
        self.seats = list(seats)
        self.bots = [self._make_bot(seat, spec) for seat, spec in enumerate(seats)]
        self.annotations = Annotations()
        self.on_step: Callable[[str], object] | None = None
        self.asks_early = False
        """Whether the seats make simultaneous moves in any order. That needs a screen for each person."""
        self.restarts = 0
        self.restart()

    def restart(self) -> None:
        self.state: State = self.game.start(self.seed, manual_chance=True)
        self.steps: list[str] = []
        self.failure: RulesError | UsageError | None = None
        """Why the game cannot go on: the rules have failed, or a bot has."""
        self.annotations.pending = {}
        self.restarts += 1
        self._rng_state = [self.seed & MASK]
        if not self.is_at_draw:
            machine_of(self.game).check_invariants(run_of(self.state).values())

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """If the block raises, the match is as it was before."""
        # The state is replaced at each step and never changed, so it needs no copy.
        before = vars(self) | {
            "seats": copy(self.seats),
            "bots": copy(self.bots),
            "steps": copy(self.steps),
            "annotations": self.annotations.copy(),
        }
        try:
            yield
        except Exception:
            vars(self).update(before)
            raise

    # Seats

    def _make_bot(self, seat: int, spec: BotSpec) -> Bot | None:
        return None if spec.name == HUMAN else spec.make(derive(self.seed, seat))

    def set_seat(self, seat: int, spec: BotSpec) -> None:
        self.bots[seat] = self._make_bot(seat, spec)
        self.seats[seat] = spec

    @property
    def seat_names(self) -> list[str]:
        """For each seat, `human` or the name of its bot."""
        return [spec.name for spec in self.seats]

    @property
    def people(self) -> list[int]:
        return [seat for seat, name in enumerate(self.seat_names) if name == HUMAN]

    def pending(self, seat: int) -> list[str]:
        return self.annotations.pending.get(seat, [])

    def position_of(self, seat: int) -> State | None:
        """The position in which the seat is to move, or None if it has nothing to answer now."""
        if self.failure:
            return None
        if self.asks_early and is_simultaneous(self.state):
            return early_position(self.state, seat, self.pending(seat))
        return self.state if self.state.player == seat else None

    def decision_id(self, seat: int) -> str:
        """Tells the seat's present decision from its earlier ones, by nothing that the seat does not know."""
        moves_made = sum(is_move_of(step, [seat]) for step in self.steps) + len(self.pending(seat))
        return f"{self.annotations.take_backs}.{moves_made}"

    def bot_turn(self) -> BotTurn | None:
        """That of the first bot which has something to answer."""
        for seat, bot in enumerate(self.bots):
            if bot and (position := self.position_of(seat)):
                return BotTurn(seat, bot, position)
        return None

    # Playing

    @property
    def is_at_draw(self) -> bool:
        return self.state.player is None and not self.state.over

    def apply(self, move: str) -> None:
        """Takes a move or an outcome. On any error the match is as it was."""
        state = self.state.copy()
        rng_state = self._rng_state[:]
        if self.is_at_draw:
            run_of(state).draw(rng_state)
        step = " ".join(move.split())
        if state.player is not None:
            step = f"p{state.player + 1} {step}"
        state.apply(move)
        if state.player is not None or state.over:
            machine_of(self.game).check_invariants(run_of(state).values())
        self.state = state
        self._rng_state = rng_state
        self.steps.append(step)
        if self.on_step:
            self.on_step(step)

    def draw(self) -> None:
        """Makes the draws up to the next decision."""
        for count in itertools.count():
            if not self.is_at_draw:
                return
            rng_state = self._rng_state[:]
            outcome = run_of(self.state).draw(rng_state)
            if count == _DRAWS_BEFORE_LOOP_CHECK:  # an engine meets the limit on an endless loop far sooner
                memory = run_of(self.state).values()[:]
                memory[ir.MANUAL] = 0
                memory[ir.RANDOM] = rng_state[0]
                machine_of(self.game).python.resume(memory, run_of(self.state).number_of(outcome))
            self.apply(outcome)

    def play_pending(self) -> None:
        """Makes the draws and the pending moves, as far as they go. A move on which the rules fail stays pending."""
        self.draw()
        while (seat := self.state.player) is not None and (moves := self.pending(seat)):
            move = moves.pop(0)
            if move not in self.state.legal_moves():  # the rules were changed meanwhile
                continue
            try:
                self.apply(move)
            except RulesError:
                moves.insert(0, move)
                raise
            self.draw()

    def advance(self) -> None:
        self.failure = None
        try:
            self.play_pending()
        except RulesError as error:
            self.failure = error

    def submit(self, seat: int, move: str) -> None:
        """Takes a seat's answer, and makes the move as soon as the game comes to it."""
        position = self.position_of(seat)
        if not position:
            raise UsageError("It is not your move.")
        if move not in position.legal_moves():
            raise UsageError("That move is not on offer.")
        self.annotations.pending.setdefault(seat, []).append(move)
        self.advance()

    def let_bots_play(self, at_each_decision: Callable[[], object] = lambda: None) -> None:
        """Goes on until a person is to move or the game ends. The bots think in this thread, so Ctrl-C stops them."""
        while True:
            self.play_pending()
            at_each_decision()
            if not (turn := self.bot_turn()):
                return
            for move in turn.choose():
                self.apply(move)

    # Replaying

    def replay(self, steps: Iterable[str]) -> str | None:
        """Takes recorded steps as far as they fit, and gives the reason why the next does not."""
        for step in steps:
            due = "chance" if self.state.player is None else f"p{self.state.player + 1}"
            if self.state.over or step.partition(" ")[0] != due:
                return f"Here {run_of(self.state).now()}."
            try:
                self.apply(_move_in(step))
            except IllegalMove as error:
                return str(error)
        return None

    def replay_record(self, record: Record, step_count: int | None = None) -> None:
        """Takes the record's annotations too."""
        self.annotations = record.annotations
        reason = self.replay(record.steps[:step_count])
        if not reason:
            return
        span = record.spans[len(self.steps)]
        if span.end == len(span.within.text):  # without its line end, it was cut off while being written
            return
        message = f"step {len(self.steps) + 1}, `{span.text}`, does not fit these rules"
        hint = f"{reason}\n`--to {len(self.steps)}` replays the game up to it."
        raise RulesError([diagnostic("record", span, message, hint)])

    def rewind(self, step_count: int) -> None:
        """Keeps only the first steps."""
        steps = self.steps[:step_count]
        listener = self.on_step
        self.on_step = None
        self.restart()
        self.replay(steps)
        self.on_step = listener

    # Taking back

    def last_move_of(self, seats: Sequence[int]) -> int | None:
        """How many steps lie before the last move of one of these seats. A pending move comes after all steps."""
        if any(self.pending(seat) for seat in seats):
            return len(self.steps)
        return next((at for at in reversed(range(len(self.steps))) if is_move_of(self.steps[at], seats)), None)

    def take_back_point(self, seats: Sequence[int]) -> int:
        """How many steps stay when one of these seats takes back its last move.

        Simultaneous moves that were made in any order go together: their steps do not tell which came later.
        """
        step_count = self.last_move_of(seats)
        if step_count is None:
            raise UsageError("You have no move to take back.")
        if not self.asks_early:
            return step_count
        state = self.game.start(self.seed, manual_chance=True)
        block_start = None
        for at, step in enumerate(self.steps[:step_count]):
            if block_start is None and is_simultaneous(state):
                block_start = at
            if block_start is not None and ends_the_block(state, _move_in(step)):
                block_start = None
            state.apply(_move_in(step))
        return step_count if block_start is None else block_start

    def take_back(self, seat: int) -> None:
        """Takes back the seat's last move, and all that came after it."""
        self.take_back_to(self.take_back_point([seat]))

    def take_back_to(self, step_count: int) -> None:
        self.rewind(step_count)
        self.annotations.take_back_to(step_count)

    # Reporting

    def moves_seen(self, viewer: Viewer) -> int:
        """Another seat's secret answer is one move, when it is whole."""
        with knowledge_of(self.game).histories.of(viewer, run_of(self.state).log) as tracker:
            return sum(isinstance(event, Moved) and not event.revealed for event in tracker.events)

    def result_lines(self) -> list[str]:
        """The last lines of a record."""
        if not self.state.over:
            return []
        result = self.state.result
        return [f"scores {' '.join(map(str, result.scores))}", f"ranks {' '.join(map(str, result.ranks))}"]


def names_at_the_table(match: Match) -> dict[int, str]:
    """What the log calls each seat. A bot is marked as one, and a person who has given no name is left out."""
    names = dict(match.annotations.names)
    for seat in (seat for seat in range(match.game.players) if seat not in match.people):
        names[seat] = f"Bot for {names[seat]}" if seat in names else f"Bot {seat + 1}"
    return names


def without_secrets(error: RulesError, game: Game) -> list[Diagnostic]:
    """A mistake met in play, without the values that it would give away."""
    if not knowledge_of(game).has_secrets:
        return error.diagnostics
    hint = "The values are left out, since they may be secret. `charon check` or `charon replay` shows them."
    return [replace(found, message="the rules fail here", hint=hint) for found in error.diagnostics]
