"""Any rule file as a PettingZoo AEC environment."""

from typing import Any

from .._api import (
    Game,
    rules_of,
)
from .._base import extras
from .._base.chance import Stream, fresh_seed
from .._base.diagnostics import RulesError, UsageError
from .._base.wording import printable
from .._knowledge.sight import ONLOOKER
from ._encoding import LARGEST_NUMBER, Actions, Features, table_text

extras.require("pettingzoo", "The PettingZoo adapter", "pettingzoo")

import numpy as np  # noqa: E402
from gymnasium import spaces  # noqa: E402
from pettingzoo import AECEnv  # noqa: E402
from pettingzoo.utils.wrappers import OrderEnforcingWrapper  # noqa: E402

__all__ = ["env"]


def env(
    game: Game, *, render_mode: str | None = None, max_moves: int | None = None, largest_number: int = LARGEST_NUMBER
) -> Any:
    """An AEC environment whose agents are `player_0`, `player_1` and so on.

    An observation is a dict of `observation` and `action_mask`, and the rewards are the game's payoffs, at its end.
    After `max_moves` moves, or at the rules' own limit, the game is truncated rather than terminated.
    `render_mode` is "ansi" or "human". `move(action)` gives an action's text.
    """
    if render_mode not in (None, "ansi", "human"):
        raise UsageError(f'`render_mode` is "ansi" or "human", not {render_mode!r}.')
    return OrderEnforcingWrapper(_Env(game, render_mode, max_moves, largest_number))


class _Env(AECEnv):  # type: ignore[misc]
    metadata = {"name": "charon_v0", "render_modes": ["ansi", "human"], "is_parallelizable": False}

    def __init__(self, game: Game, render_mode: str | None, max_moves: int | None, largest_number: int) -> None:
        super().__init__()
        self.render_mode = render_mode
        self.possible_agents = [f"player_{seat}" for seat in range(game.players)]
        self._game, self._max_moves = game, max_moves
        self._actions, self._features = Actions(game, largest_number), Features(game)
        self._seeds = Stream(fresh_seed())
        largest = rules_of(game).limits["integer"]
        self.action_spaces: dict[str, Any] = {
            agent: spaces.Discrete(self._actions.count) for agent in self.possible_agents
        }
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(-largest, largest, (self._features.size,), np.float32),
                action_mask=spaces.Box(0, 1, (self._actions.count,), np.int8),
            )
            for agent in self.possible_agents
        }

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def move(self, action: int) -> str:
        return self._actions.move(int(action))

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if seed is not None:
            self._seeds = Stream(int(seed))
        self._state, self._moves = self._game.start(self._seeds.seed() if seed is None else seed), 0
        self.agents = self.possible_agents[:]
        self.rewards, self._cumulative_rewards = (dict.fromkeys(self.agents, 0.0) for _ in range(2))
        self.terminations, self.truncations = (dict.fromkeys(self.agents, False) for _ in range(2))
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._arrive(is_cut_off=False)

    def _arrive(self, is_cut_off: bool) -> None:
        self.agent_selection = self.possible_agents[self._state.player or 0]
        if self._state.over:
            self.rewards = dict(zip(self.agents, self._state.result.payoffs, strict=True))
            self.terminations = dict.fromkeys(self.agents, True)
            self._accumulate_rewards()
        elif is_cut_off:
            self.truncations = dict.fromkeys(self.agents, True)

    def step(self, action: int | None) -> None:
        if self.terminations[self.agent_selection] or self.truncations[self.agent_selection]:
            self._was_dead_step(action)
            return
        try:
            self._state.apply(self.move(-1 if action is None else action))
            self._moves += 1
            self._arrive(is_cut_off=self._moves == self._max_moves)
        except RulesError as error:
            if error.diagnostics[0].code != "endless-game":
                raise
            self._arrive(is_cut_off=True)
        if self.render_mode == "human":
            self.render()

    def observe(self, agent: str) -> dict[str, Any]:
        seat, mask = self.possible_agents.index(agent), np.zeros(self._actions.count, np.int8)
        if seat == self._state.player:
            mask[self._actions.legal(self._state)] = 1
        return {"observation": np.array(self._features.of(self._state, seat), np.float32), "action_mask": mask}

    def render(self) -> str | None:
        """Shows only what every seat sees."""
        text = printable(table_text(self._state, ONLOOKER))
        if self.render_mode == "human":
            print(text)
        return text if self.render_mode == "ansi" else None

    def close(self) -> None:
        """Nothing is held open."""
