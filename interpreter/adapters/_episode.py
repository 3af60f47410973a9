"""When a game is terminated or truncated, and what each seat then gets."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .._api import State, run_of
from .._base.diagnostics import IllegalMove
from .._program.code import MOVES
from ._encoding import Encoding
from ._utility import utility_bounds


def moves_made(state: State) -> int:
    return int(run_of(state).memory[MOVES])


def must_truncate(encoding: Encoding, state: State, max_moves: int | None = None) -> bool:
    """Whether a seat is to move and cannot: a limit on moves is reached, or no legal move has an action."""
    if state.player is None:
        return False
    moves = moves_made(state)
    if moves >= encoding.game_length or (max_moves is not None and moves >= max_moves):
        return True
    capped = encoding.actions.capped
    if not capped or any(move.name not in capped for move in state.legal_moves()):  # quicker than the mask
        return False
    return not encoding.mask(state, state.player).any()


@dataclass(frozen=True)
class EpisodeConfig:
    max_moves: int | None = None
    strict: bool = False
    illegal_reward: float | None = None


@dataclass
class Episode:
    """One game of a Gymnasium or PettingZoo environment. A seat that takes an illegal action forfeits it."""

    encoding: Encoding
    config: EpisodeConfig
    state: State
    forfeited_by: int | None = None

    def step(self, move: str) -> None:
        try:
            self.state.apply(move)
        except IllegalMove:
            if self.config.strict:
                raise
            self.forfeited_by = self.state.player

    @property
    def is_terminated(self) -> bool:
        return self.state.over or self.forfeited_by is not None

    @property
    def is_truncated(self) -> bool:
        return self.forfeited_by is None and must_truncate(self.encoding, self.state, self.config.max_moves)

    def rewards(self) -> list[float]:
        """By seat. They are 0 until the game is terminated."""
        if self.state.over:
            return self.state.result.payoffs
        rewards = [0.0] * self.encoding.game.players
        if self.forfeited_by is not None:
            rewards[self.forfeited_by] = self._illegal_reward()
        return rewards

    def _illegal_reward(self) -> float:
        if self.config.illegal_reward is not None:
            return self.config.illegal_reward
        # With PettingZoo's fixed -1, an agent that is about to lose more than that would learn to forfeit.
        least, _ = utility_bounds(self.encoding)
        return min(least, -1.0)

    def observation(self, seat: int) -> NDArray[np.float32]:
        return self.encoding.observation(self.state, seat)

    def mask(self, seat: int) -> NDArray[np.int8]:
        return self.encoding.mask(self.state, None if self.is_terminated else seat)
