"""Any rule file as an OpenSpiel game."""

import json
from typing import Any

from .._api import (
    Game,
    State,
    knowledge_of,
    machine_of,
    rules_of,
    run_of,
)
from .._base import extras
from .._base.diagnostics import IllegalMove
from .._program.moves import Move
from ._encoding import LARGEST_NUMBER, Actions, Features, table_text

extras.require("openspiel", "The OpenSpiel adapter", "pyspiel")

import numpy as np  # noqa: E402
import pyspiel  # noqa: E402

__all__ = ["game"]


def game(game: Game, *, zero_sum: bool | None = None, largest_number: int = LARGEST_NUMBER) -> Any:
    """A `pyspiel.Game` with explicit chance nodes. Secret choices are made in turn, and returns are the payoffs.

    A seat's information state is its history. Rules with their own `payoff` or `wins` count as general-sum, unless you
    say `zero_sum=True`.
    """
    outcome = rules_of(game).outcome
    return _Game(
        game,
        not (outcome.payoff or outcome.wins) and game.players > 1 if zero_sum is None else zero_sum,
        largest_number,
    )


class _Game(pyspiel.Game):  # type: ignore[misc]
    def __init__(self, rules: Game, zero_sum: bool, largest_number: int) -> None:
        self.rules = rules
        self.actions, self.features = Actions(rules, largest_number), Features(rules)
        limits, kinds = rules_of(rules).limits, pyspiel.GameType
        outcomes = [
            len(s.drawn.kind.items) if s.drawn.item_kind else limits["legal_moves"]
            for s in machine_of(rules).program.stops
            if s.drawn
        ]
        largest = float(limits["integer"]) if rules_of(rules).outcome.payoff else 1.0
        kind = kinds(
            short_name="charon",
            long_name=rules.name,
            dynamics=kinds.Dynamics.SEQUENTIAL,
            chance_mode=kinds.ChanceMode.EXPLICIT_STOCHASTIC if outcomes else kinds.ChanceMode.DETERMINISTIC,
            information=kinds.Information.IMPERFECT_INFORMATION
            if knowledge_of(rules).has_secrets
            else kinds.Information.PERFECT_INFORMATION,
            utility=kinds.Utility.ZERO_SUM if zero_sum else kinds.Utility.GENERAL_SUM,
            reward_model=kinds.RewardModel.TERMINAL,
            max_num_players=rules.players,
            min_num_players=rules.players,
            provides_information_state_string=True,
            provides_information_state_tensor=False,
            provides_observation_string=True,
            provides_observation_tensor=True,
        )
        info = pyspiel.GameInfo(
            num_distinct_actions=self.actions.count,
            max_chance_outcomes=max(outcomes, default=0),
            num_players=rules.players,
            min_utility=-largest,
            max_utility=largest,
            utility_sum=0.0 if zero_sum else None,
            max_game_length=limits["game_length"],
        )
        super().__init__(kind, info, {})

    def new_initial_state(self) -> "_State":
        return _State(self, self.rules.start(0, manual_chance=True))

    def make_py_observer(self, iig_obs_type: Any = None, params: Any = None) -> "_Observer | None":
        if iig_obs_type and (
            not iig_obs_type.public_info or iig_obs_type.private_info != pyspiel.PrivateInfoType.SINGLE_PLAYER
        ):
            return None
        return _Observer(self.features, bool(iig_obs_type and iig_obs_type.perfect_recall))


class _State(pyspiel.State):  # type: ignore[misc]
    def __init__(self, game: _Game, state: State) -> None:
        super().__init__(game)
        self.played = state

    def current_player(self) -> Any:
        state = self.played
        return (
            pyspiel.PlayerId.TERMINAL
            if state.over
            else pyspiel.PlayerId.CHANCE
            if state.player is None
            else state.player
        )

    def is_terminal(self) -> bool:
        return self.played.over

    def returns(self) -> list[float]:
        return self.played.result.payoffs if self.played.over else [0.0] * self.played.game.players

    def _outcomes(self) -> dict[int, Move]:
        """An item goes by its place in its kind, and a number by its place among those that can come."""
        drawn = run_of(self.played).stop.drawn
        weights = enumerate(run_of(self.played).weights().items())
        return {value if drawn and drawn.item_kind else at: move for at, (move, (value, _)) in weights}

    def chance_outcomes(self) -> list[tuple[int, float]]:
        return [
            (action, float(odds)) for action, (_, odds) in zip(self._outcomes(), self.played.chances(), strict=True)
        ]

    def _legal_actions(self, player: int) -> list[int]:
        actions: Actions = self.get_game().actions
        return actions.legal(self.played)

    def _action_to_string(self, player: int, action: int) -> str:
        if player == pyspiel.PlayerId.CHANCE:
            return str(self._outcomes().get(action, f"chance #{action}"))
        return str(self.get_game().actions.move(action))

    def _apply_action(self, action: int) -> None:
        if self.played.player is None and action not in self._outcomes():
            raise IllegalMove(f"Action {action} is no outcome here. The outcomes are {list(self._outcomes())}.")
        self.played.apply(self._action_to_string(self.current_player(), action))

    def __str__(self) -> str:
        return table_text(self.played, None)


class _Observer:
    def __init__(self, features: Features, recalls: bool) -> None:
        self._features, self._recalls = features, recalls
        self.tensor = None if recalls else np.zeros(features.size, np.float32)
        self.dict = {} if recalls else {"observation": self.tensor}

    def set_from(self, state: _State, player: int) -> None:
        if self.tensor is not None:
            self.tensor[:] = self._features.of(state.played, player)

    def string_from(self, state: _State, player: int) -> str:
        return state.played.observe(player).history if self._recalls else json.dumps(state.played.view(player))
