"""Any rule file as a PettingZoo AEC environment."""

from operator import attrgetter
from typing import Any

from .._api import Game
from .._base import extras
from .._base.diagnostics import IllegalMove, UsageError
from .._base.rng import RandomStream, fresh_seed
from .._knowledge.visibility import ONLOOKER
from ._rendering import MODES, checked_mode, rendered

extras.require("pettingzoo", "The PettingZoo adapter", "pettingzoo")

import numpy as np  # noqa: E402
from gymnasium import spaces  # noqa: E402
from pettingzoo import AECEnv  # noqa: E402
from pettingzoo.utils.wrappers import OrderEnforcingWrapper  # noqa: E402

from ._arguments import checked_illegal_reward, checked_max_moves  # noqa: E402
from ._encoding import VERSION, Encoding  # noqa: E402
from ._episode import Episode, EpisodeConfig  # noqa: E402
from ._released_pickles import migrated  # noqa: E402
from ._setup import new_encoding  # noqa: E402

__all__ = ["env"]


def env(
    game: Game,
    *,
    render_mode: str | None = None,
    max_moves: int | None = None,
    largest_number: int | None = None,
    encoding: int = VERSION,
    strict: bool = False,
    illegal_reward: float | None = None,
) -> Any:
    """An AEC environment whose agents are `player_0`, `player_1` and so on.

    An observation is a dict of `observation` and `action_mask`, and the rewards are the game's payoffs, at its end.
    After `max_moves` moves, or at the rules' own limit, the game is truncated rather than terminated.

    An illegal action ends the game: its agent gets `illegal_reward`, and `info["illegal"]` is true; the others get 0.
    If `strict`, it raises `IllegalMove` instead.

    `render_mode` is "ansi" or "human". `move(action)` gives an action's text, and `labels` names the entries.
    """
    config = EpisodeConfig(checked_max_moves(max_moves), strict, checked_illegal_reward(illegal_reward))
    game_encoding = new_encoding(game, encoding, largest_number, config.max_moves)
    return _InOrder(_Env(game_encoding, config, checked_mode(render_mode)))


def _forwarded(name: str) -> property:
    return property(attrgetter(f"env.{name}"))


class _InOrder(OrderEnforcingWrapper):  # type: ignore[misc]
    """The wrapper would find these only after a failed look-up, which takes longer than a move."""

    agents = _forwarded("agents")
    agent_selection = _forwarded("agent_selection")
    rewards = _forwarded("rewards")
    terminations = _forwarded("terminations")
    truncations = _forwarded("truncations")
    infos = _forwarded("infos")
    _cumulative_rewards = _forwarded("_cumulative_rewards")

    def __str__(self) -> str:
        return str(self.env)


class _Env(AECEnv):  # type: ignore[misc]
    metadata = {"name": "charon_v0", "render_modes": MODES, "is_parallelizable": False}
    _episode: Episode
    """From the first reset on. The wrapper refuses any call before that."""

    def __init__(self, encoding: Encoding, config: EpisodeConfig, render_mode: str | None) -> None:
        super().__init__()
        self.render_mode = render_mode
        self.possible_agents = [f"player_{seat}" for seat in range(encoding.game.players)]
        self.labels = list(encoding.labels)
        self._encoding = encoding
        self._config = config
        self._seeds = RandomStream(fresh_seed())
        count = encoding.actions.count
        self.action_spaces: dict[str, Any] = {agent: spaces.Discrete(count) for agent in self.possible_agents}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(*encoding.bounds(), dtype=np.float32),
                action_mask=spaces.Box(0, 1, (count,), np.int8),
            )
            for agent in self.possible_agents
        }

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def move(self, action: int | None) -> str:
        number = np.asarray(action)
        if number.size != 1 or number.dtype.kind not in "biuf" or number.item() % 1:
            raise IllegalMove(f"An action is one whole number, not {action!r}.")
        return self._encoding.actions.move(int(number.item()))

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if seed is None:
            seed = self._seeds.seed()
        else:
            self._seeds = RandomStream(int(seed))
        self._episode = Episode(self._encoding, self._config, self._encoding.game.start(seed))
        self.agents = self.possible_agents[:]
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._update_agents()

    def step(self, action: int | None) -> None:
        if self.terminations[self.agent_selection] or self.truncations[self.agent_selection]:
            self._was_dead_step(action)
            return
        self._episode.step(self.move(action))
        self._update_agents()
        if self.render_mode == "human":
            self.render()

    def _update_agents(self) -> None:
        episode = self._episode
        if episode.is_terminated:
            self.agent_selection = self.agents[0]
            self.rewards = dict(zip(self.agents, episode.rewards(), strict=True))
            self.terminations = dict.fromkeys(self.agents, True)
            self._accumulate_rewards()
            if episode.forfeited_by is not None:
                self.infos[self.agents[episode.forfeited_by]] = {"illegal": True}
            return
        assert episode.state.player is not None
        self.agent_selection = self.agents[episode.state.player]
        if episode.is_truncated:
            self.truncations = dict.fromkeys(self.agents, True)

    def observe(self, agent: str) -> dict[str, Any]:
        if agent not in self.possible_agents:
            raise UsageError(f"There is no agent {agent!r}. They are {', '.join(self.possible_agents)}.")
        seat = self.possible_agents.index(agent)
        return {"observation": self._episode.observation(seat), "action_mask": self._episode.mask(seat)}

    def render(self) -> str | None:
        """Shows only what every seat sees."""
        return rendered(self._episode.state, ONLOOKER, self.render_mode)

    def close(self) -> None:
        """Nothing is held open."""

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        self.__dict__.update(migrated(attributes))
