"""Any rule file as a Gymnasium environment, in which one agent plays against bots.

Importing this registers the id `charon`.
"""

import os
from collections.abc import Sequence
from typing import Any

from .._agents.bot import Bot
from .._agents.registry import bot, usual_opponent
from .._api import Game, State, load
from .._base import extras
from .._base.diagnostics import UsageError
from .._base.rng import derive
from ._rendering import MODES, checked_mode, rendered

extras.require("gymnasium", "The Gymnasium adapter", "gymnasium")

import numpy as np  # noqa: E402
from gymnasium import Env, register, spaces  # noqa: E402
from gymnasium.envs.registration import EnvSpec  # noqa: E402
from gymnasium.error import ResetNeeded  # noqa: E402
from numpy.typing import NDArray  # noqa: E402

from ._arguments import checked_illegal_reward, checked_max_moves, whole_number  # noqa: E402
from ._encoding import VERSION, Encoding  # noqa: E402
from ._episode import Episode, EpisodeConfig, moves_made, must_truncate  # noqa: E402
from ._released_pickles import migrated  # noqa: E402
from ._setup import new_encoding  # noqa: E402
from ._vector_step import MOST_STARTS  # noqa: E402

__all__ = ["env"]

_ID = "charon"
_ENTRY_POINT = f"{__name__}:_make"
_MOST_MOVES_PASSED_OVER = 100_000
_Observation = NDArray[np.float32]


def env(
    game: Game,
    bots: str | Bot | Sequence[str | Bot] | None = None,
    *,
    seat: int | None = None,
    strict: bool = False,
    render_mode: str | None = None,
    max_moves: int | None = None,
    largest_number: int | None = None,
    encoding: int = VERSION,
    illegal_reward: float | None = None,
) -> Any:
    """An environment in which the agent takes one seat, drawn for each game unless you give `seat`.

    `bots` is a bot or its name, or a list with one for each other seat. Left out, it is the rules' first strategy, or
    else "mcts:200". The reward is the agent's payoff, at the end. Once all seats together have made `max_moves` moves,
    the game is truncated at the agent's next turn.

    The legal actions are in `action_masks()` and in `info["action_mask"]`. An illegal action ends the game as a loss,
    with `illegal_reward`, and `info["illegal"]` is true. If `strict`, it raises `IllegalMove` instead.
    `move(action)` gives an action's text, and `labels` names the entries.
    """
    config = EpisodeConfig(checked_max_moves(max_moves), strict, checked_illegal_reward(illegal_reward))
    game_encoding = new_encoding(game, encoding, largest_number, config.max_moves)
    made = _Env(game_encoding, config, _opponents(game, bots), _checked_seat(game, seat), checked_mode(render_mode))
    arguments = {
        "game": game,
        "bots": bots,
        "seat": seat,
        "strict": strict,
        "render_mode": render_mode,
        "max_moves": max_moves,
        "largest_number": largest_number,
        "encoding": encoding,
        "illegal_reward": illegal_reward,
    }
    made.spec = EnvSpec(_ID, _ENTRY_POINT, kwargs=arguments)
    return made


def _make(game: Game | str | os.PathLike[str] | None = None, **arguments: Any) -> Any:
    """What `gymnasium.make` calls. Its arguments often come from a file, so `game` may be a name."""
    if game is None:
        raise UsageError(f'Say which game, as in `gymnasium.make("{_ID}", game="rules.yaml")`.')
    return env(load(game) if isinstance(game, str | os.PathLike) else game, **arguments)


def _opponents(game: Game, bots: Any) -> list[str | Bot]:
    count = game.players - 1
    if bots is None:
        bots = usual_opponent(game)
    opponents = list(bots) if isinstance(bots, list | tuple) else [bots] * count
    if len(opponents) != count or not all(isinstance(one, str) or hasattr(one, "choose") for one in opponents):
        raise UsageError(f"`bots` is a bot or its name, or a list of {count} for the other seats, not {bots!r}.")
    return opponents


def _checked_seat(game: Game, seat: int | None) -> int | None:
    if seat is None:
        return None
    if seat not in range(game.players):
        raise UsageError(f"There is no seat {seat!r}. The seats are 0 to {game.players - 1}.")
    return int(seat)


class _Env(Env[_Observation, np.int64]):
    metadata = {"render_modes": MODES, "render_fps": 1}

    def __init__(
        self,
        encoding: Encoding,
        config: EpisodeConfig,
        opponents: list[str | Bot],
        seat: int | None,
        render_mode: str | None,
    ) -> None:
        self.render_mode = render_mode
        self.labels = list(encoding.labels)
        self.action_space = spaces.Discrete(encoding.actions.count)
        self.observation_space = spaces.Box(*encoding.bounds(), dtype=np.float32)
        self._encoding = encoding
        self._config = config
        self._opponents = opponents
        self._fixed_seat = seat
        self._episode: Episode | None = None
        self._seat = 0
        self._bots: dict[int, Bot] = {}
        self._is_truncated = False

    def move(self, action: int) -> str:
        return self._encoding.actions.move(whole_number("action", action))

    def action_masks(self) -> NDArray[np.bool_]:
        return self._current().mask(self._seat).astype(np.bool_)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[_Observation, dict[str, Any]]:
        """A game in which the agent never gets a move is passed over."""
        super().reset(seed=seed)
        self._episode = None
        self._is_truncated = False
        games = 0
        moves = 0
        while games < MOST_STARTS and moves < _MOST_MOVES_PASSED_OVER:
            state = self._new_game()
            # A reset cannot report a truncation, so `max_moves` waits for the agent's first move.
            if not (state.over or must_truncate(self._encoding, state)):
                self._episode = Episode(self._encoding, self._config, state)
                return self._observe(self._episode)
            games += 1
            moves += moves_made(state)
        raise UsageError(f"{games:,} games of {self._encoding.game.name} in a row ended before the agent had a move.")

    def step(self, action: Any) -> tuple[_Observation, float, bool, bool, dict[str, Any]]:
        episode = self._current()
        if episode.is_terminated or self._is_truncated:
            raise ResetNeeded("The game has ended: call `reset()`.")
        if episode.state.player != self._seat:
            raise ResetNeeded("A bot's move has failed: call `reset()`.")
        agents_last_turn = episode.state.copy()
        episode.step(self.move(action))
        if not episode.is_terminated:
            self._let_bots_move(episode.state)
        self._is_truncated = episode.is_truncated
        if self._is_truncated and episode.state.player != self._seat:
            # The rules allow no more moves. A learner bootstraps from the last observation, which it can value only
            # on its own turn.
            episode.state = agents_last_turn
        observation, info = self._observe(episode)
        return observation, episode.rewards()[self._seat], episode.is_terminated, self._is_truncated, info

    def render(self) -> Any:
        """Shows what the agent sees."""
        return rendered(self._current().state, self._seat, self.render_mode)

    def _current(self) -> Episode:
        if self._episode is None:
            raise ResetNeeded("No game has begun: call `reset()`.")
        return self._episode

    def _new_game(self) -> State:
        """Seats the agent and the bots, and plays up to the agent's first turn."""
        game = self._encoding.game
        seed = int(self.np_random.integers(1 << 62))
        drawn_seat = int(self.np_random.integers(game.players))
        self._seat = drawn_seat if self._fixed_seat is None else self._fixed_seat
        other_seats = [seat for seat in range(game.players) if seat != self._seat]
        self._bots = {
            seat: bot(opponent, derive(seed, seat)) if isinstance(opponent, str) else opponent
            for seat, opponent in zip(other_seats, self._opponents, strict=True)
        }
        state = game.start(seed)
        self._let_bots_move(state)
        return state

    def _let_bots_move(self, state: State) -> None:
        """Only the rules' own limit stops them. They need no actions, so `largest_number` does not bind them."""
        while state.player is not None and state.player != self._seat:
            if moves_made(state) >= self._encoding.game_length:
                return
            state.apply(self._bots[state.player].choose(state.observe(state.player)))

    def _observe(self, episode: Episode) -> tuple[_Observation, dict[str, Any]]:
        if self.render_mode == "human":
            self.render()
        is_illegal = episode.forfeited_by is not None
        info = {"action_mask": episode.mask(self._seat), "seat": self._seat, "illegal": is_illegal}
        return episode.observation(self._seat), info

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        self.__dict__.update(migrated(attributes))


register(_ID, _ENTRY_POINT)
