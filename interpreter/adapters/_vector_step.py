"""Makes a move in each of many games, and resets those that end in the same step. The methods are kernels."""

from array import array
from dataclasses import dataclass

from .._machine.jit.intrinsics import Cells, Flags, Floats, cells, copy_cells, derive, floats
from .._machine.jit.simulator import Simulator
from .._machine.status import FAILED
from .._program.code import MOVES, OVER, SEAT
from ._encoding import Encoding
from ._masks import MaskWriter
from ._observer import Observer

MOST_STARTS = 1_000
"""How many games in a row may end before their first decision."""

# How rewards are worked out, as in `result_in`.
_BY_PAYOFFS, _BY_WINS, _ZERO_SUM = range(3)

# What can go wrong. All are negative.
ILLEGAL, MOVE_FAILED, START_FAILED, VISIBILITY_FAILED, NO_DECISION = range(FAILED + 1, FAILED + 6)


@dataclass
class VectorStep:
    """The arrays have a cell or a row for each game. A game's legal moves lie in the mask writer's runs.

    The seed of a row's game is derived from its `root_seeds` and its count of `episodes`.
    """

    play: Simulator
    observer: Observer
    mask_writer: MaskWriter
    memories: list[Cells]
    before_move: Cells
    """A copy of the game that is moving, from which the Python engine can word a failure."""
    chosen: Cells
    legal_starts: Cells
    root_seeds: Cells
    episodes: Cells
    seeds: Cells
    seats: Cells
    final_seats: Cells
    final_rows: Floats
    final_masks: Flags
    """These two are written where a game is truncated, and the caller clears them."""
    ended: Flags
    truncated: Flags
    rewards: Floats
    failed_game: Cells
    games: int
    state_size: int
    observation_size: int
    action_count: int
    max_moves: int
    reward_rule: int
    results_address: int

    def reset(self, rows: Floats, masks: Flags) -> int:
        for game in range(self.games):
            self.failed_game[0] = game
            self._clear_ending(game)
            self.play.memory = self.memories[game]
            status = self._start(game, rows, masks)
            if status < 0:
                return status
        return 0

    def restore(self, masks: Flags) -> int:
        """Lists the legal moves again, after `memories` was filled from outside."""
        for game in range(self.games):
            self.play.memory = self.memories[game]
            self.play.offer()
            self._write_mask(game, masks)
        return 0

    def step(self, rows: Floats, masks: Flags) -> int:
        """`chosen` has the actions. No game changes unless all are legal. Gives how many games were truncated."""
        for game in range(self.games):
            if not self._find_move(game):
                self.failed_game[0] = game
                return ILLEGAL
        truncated = 0
        for game in range(self.games):
            if self.ended[game]:
                self._clear_ending(game)
            status = self._make_move(game, rows, masks)
            if status < 0:
                self.failed_game[0] = game
                return status
            truncated += self.truncated[game]
        return truncated

    def _clear_ending(self, game: int) -> None:
        self.ended[game] = 0
        self.truncated[game] = 0
        for seat in range(self.observer.players):
            self.rewards[game * self.observer.players + seat] = 0

    def _find_move(self, game: int) -> int:
        """Replaces a legal action in `chosen` by the number of its move."""
        flag = game * self.action_count + self.chosen[game]
        number = self.mask_writer.move_at(flag, self.legal_starts[game], self.legal_starts[game + 1])
        if number >= 0:
            self.chosen[game] = number
        return number >= 0

    def _make_move(self, game: int, rows: Floats, masks: Flags) -> int:
        memory = self.memories[game]
        self.play.memory = memory
        copy_cells(self.before_move, 0, memory, 0, self.state_size)
        seat = self.play.make(self.chosen[game])
        if seat == FAILED:
            return MOVE_FAILED
        if seat == OVER:
            self._write_rewards(game * self.observer.players)
        elif memory[MOVES] < self.max_moves and self._write_mask(game, masks):
            return self._observe(game, rows)
        else:
            self.truncated[game] = 1
            self.final_seats[game] = seat
            self._write_mask(game, self.final_masks)
            if self._observe(game, self.final_rows) < 0:
                return VISIBILITY_FAILED
        self.ended[game] = 1
        return self._start(game, rows, masks)

    def _write_rewards(self, row: int) -> None:
        memory = self.play.memory
        players = self.observer.players
        winners = 0
        for seat in range(players):
            winners += memory[self.results_address + seat]
        for seat in range(players):
            result = memory[self.results_address + seat]
            if self.reward_rule == _BY_PAYOFFS:
                self.rewards[row + seat] = result
            elif self.reward_rule == _BY_WINS:
                self.rewards[row + seat] = 1 if result else -1
            else:
                self.rewards[row + seat] = 1.0 * (result * players - winners) / (winners * (players - 1))

    def _start(self, game: int, rows: Floats, masks: Flags) -> int:
        """A game that ends before anyone can take an action is passed over."""
        for _ in range(MOST_STARTS):
            self.seeds[game] = derive(self.root_seeds[game], self.episodes[game])
            self.episodes[game] += 1
            self.play.start(0, self.seeds[game])
            seat = self.play.begin()
            if seat == FAILED:
                return START_FAILED
            if seat != OVER and self._write_mask(game, masks):
                return self._observe(game, rows)
        return NO_DECISION

    def _write_mask(self, game: int, masks: Flags) -> int:
        """Gives whether any action is legal."""
        start = self.legal_starts[game]
        end = self.mask_writer.append(masks, game * self.action_count, start)
        self.legal_starts[game + 1] = end
        return end > start

    def _observe(self, game: int, rows: Floats) -> int:
        seat = self.play.memory[SEAT]
        self.seats[game] = seat
        if self.observer.observe(rows, 1 + game * self.observation_size, seat, seat) == FAILED:
            return VISIBILITY_FAILED
        return 0


def new_vector_step(encoding: Encoding, games: int, max_moves: int | None) -> VectorStep:
    program = encoding.machine.program
    layout = program.layout
    outcome = program.rules.outcome
    play = encoding.new_play()
    play.take([encoding.machine.native.first_memory if encoding.is_native else program.memory])
    play.start(0, 0)
    if outcome.payoff:
        reward_rule = _BY_PAYOFFS
    elif outcome.wins or program.players == 1:
        reward_rule = _BY_WINS
    else:
        reward_rule = _ZERO_SUM
    results = layout.payoffs if outcome.payoff else layout.wins
    return VectorStep(
        play=play,
        observer=encoding.new_observer(play),
        mask_writer=encoding.new_mask_writer(play, games),
        memories=[play.new_cells(layout.size) for _ in range(games)],
        before_move=play.new_cells(layout.size),
        chosen=cells(games),
        legal_starts=cells(games + 1),
        root_seeds=cells(games),
        episodes=cells(games),
        seeds=cells(games),
        seats=cells(games),
        final_seats=cells(games),
        final_rows=floats(1 + games * encoding.size),
        final_masks=array("b", bytes(games * encoding.actions.count)),
        ended=array("b", bytes(games)),
        truncated=array("b", bytes(games)),
        rewards=floats(games * program.players),
        failed_game=cells(1),
        games=games,
        state_size=layout.size,
        observation_size=encoding.size,
        action_count=encoding.actions.count,
        max_moves=min(max_moves or encoding.game_length, encoding.game_length),
        reward_rule=reward_rule,
        results_address=results.address or 0,
    )
