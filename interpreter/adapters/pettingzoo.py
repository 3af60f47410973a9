"""Any rule file as a PettingZoo AEC environment."""

from operator import attrgetter
from typing import Any

from .._api import Game
from .._base import extras
from .._base.chance import Stream, fresh_seed
from .._base.diagnostics import IllegalMove, RulesError, UsageError
from .._knowledge.sight import ONLOOKER
from ._rendering import MODES, checked_mode, rendered

extras.require("pettingzoo", "The PettingZoo adapter", "pettingzoo")

import numpy as np  # noqa: E402
from gymnasium import spaces  # noqa: E402
from pettingzoo import AECEnv  # noqa: E402
from pettingzoo.utils.wrappers import OrderEnforcingWrapper  # noqa: E402

from ._encoding import FIRST, LARGEST_NUMBER, Encoding  # noqa: E402

__all__ = ["env"]


def env(
    game: Game,
    *,
    render_mode: str | None = None,
    max_moves: int | None = None,
    largest_number: int = LARGEST_NUMBER,
    encoding: int = FIRST,
) -> Any:
    """An AEC environment whose agents are `player_0`, `player_1` and so on.

    An observation is a dict of `observation` and `action_mask`, and the rewards are the game's payoffs, at its end.
    After `max_moves` moves, or at the rules' own limit, the game is truncated rather than terminated.
    `render_mode` is "ansi" or "human". `move(action)` gives an action's text, and `labels` names the entries.
    """
    return _InOrder(_Env(Encoding(game, encoding, largest_number), checked_mode(render_mode), max_moves))


class _InOrder(OrderEnforcingWrapper):  # type: ignore[misc]
    """The wrapper would find these only after a failed look-up, which takes longer than a move."""

    agents, agent_selection, rewards, terminations, truncations, infos, _cumulative_rewards = (
        property(attrgetter(f"env.{name}"))
        for name in (
            "agents",
            "agent_selection",
            "rewards",
            "terminations",
            "truncations",
            "infos",
            "_cumulative_rewards",
        )
    )

    def __str__(self) -> str:
        return str(self.env)


class _Env(AECEnv):  # type: ignore[misc]
    metadata = {"name": "charon_v0", "render_modes": MODES, "is_parallelizable": False}

    def __init__(self, encoding: Encoding, render_mode: str | None, max_moves: int | None) -> None:
        super().__init__()
        self.render_mode = render_mode
        self.possible_agents = [f"player_{seat}" for seat in range(encoding.game.players)]
        self.labels = list(encoding.labels)
        self._encoding, self._max_moves = encoding, max_moves
        self._seeds = Stream(fresh_seed())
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
        if seed is not None:
            self._seeds = Stream(int(seed))
        self._state, self._moves = self._encoding.game.start(self._seeds.seed() if seed is None else seed), 0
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
            self._state.apply(self.move(action))
            self._moves += 1
            self._arrive(is_cut_off=self._moves == self._max_moves)
        except RulesError as error:
            if error.diagnostics[0].code != "endless-game":
                raise
            self._arrive(is_cut_off=True)
        if self.render_mode == "human":
            self.render()

    def observe(self, agent: str) -> dict[str, Any]:
        if agent not in self.possible_agents:
            raise UsageError(f"There is no agent {agent!r}. They are {', '.join(self.possible_agents)}.")
        encoding, seat = self._encoding, self.possible_agents.index(agent)
        return {"observation": encoding.observation(self._state, seat), "action_mask": encoding.mask(self._state, seat)}

    def render(self) -> str | None:
        """Shows only what every seat sees."""
        return rendered(self._state, ONLOOKER, self.render_mode)

    def close(self) -> None:
        """Nothing is held open."""
