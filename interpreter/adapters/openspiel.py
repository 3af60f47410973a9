"""Any rule file as an OpenSpiel game. Importing this registers the name `charon`."""

import base64
import json
import zlib
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

from .._api import Game, State, knowledge_of, load, machine_of, rules_of, run_of, shared_game, stored_rules
from .._base import extras, limits
from .._base.diagnostics import IllegalMove, UsageError
from .._base.wording import listed
from .._program.moves import Move
from ._outcomes import Outcomes
from ._rendering import table_text
from ._utility import utility_bounds

extras.require("openspiel", "The OpenSpiel adapter", "pyspiel")

import numpy as np  # noqa: E402
import pyspiel  # noqa: E402

from ._encoding import FIRST, LARGEST_NUMBER, LATEST, Encoding  # noqa: E402

__all__ = ["game"]

_PARAMETERS: dict[str, Any] = {
    "rules": "charon",
    "players": 0,
    "engine": "",
    "utility": "",
    "largest_number": -1,
    "encoding": LATEST,
}
"""With what stands for one that is left out."""
_UTILITIES = {"": None, "zero_sum": True, "general_sum": False}
_PACKED = "packed:"
"""Starts `rules` that are no name but the rules themselves, so that a serialized game needs no file."""
_CHANCE = int(pyspiel.PlayerId.CHANCE)


def game(
    game: Game, *, zero_sum: bool | None = None, largest_number: int = LARGEST_NUMBER, encoding: int = FIRST
) -> Any:
    """A `pyspiel.Game` with explicit chance nodes. Secret choices are made in turn, and returns are the payoffs.

    A seat's information state is its history, as a string and not as a tensor. Rules with their own `payoff` or `wins`
    count as general-sum, unless you say `zero_sum=True`. `labels` names the entries of the observation tensor.
    """
    numbers = Encoding(game, encoding, largest_number)
    parameters = {
        "rules": _PACKED + base64.urlsafe_b64encode(zlib.compress(stored_rules(game).encode())).decode().rstrip("="),
        "players": game.players,
        "engine": machine_of(game).engine or "",
        "utility": "" if zero_sum is None else "zero_sum" if zero_sum else "general_sum",
        "largest_number": -1 if numbers.largest is None else numbers.largest,
        "encoding": numbers.version,
    }
    return _Game(parameters, numbers)


def _encoding_of(given: Mapping[str, Any]) -> Encoding:
    rules, players, engine = given["rules"], given["players"], given["engine"] or None
    if rules.startswith(_PACKED):
        played = shared_game(_unpacked(rules), players, engine)
    else:
        played = load(rules, players or None, engine=engine)
    largest = LARGEST_NUMBER if given["largest_number"] < 0 else given["largest_number"]
    return Encoding(played, given["encoding"], largest)


def _unpacked(rules: str) -> str:
    try:
        return zlib.decompress(base64.urlsafe_b64decode(rules.removeprefix(_PACKED) + "==")).decode()
    except (ValueError, zlib.error) as error:
        raise UsageError("The rules in this serialized game are damaged.") from error


def _game_type(name: str, players: range, has_draws: bool, has_secrets: bool, is_zero_sum: bool) -> Any:
    kinds = pyspiel.GameType
    return kinds(
        short_name="charon",
        long_name=name,
        dynamics=kinds.Dynamics.SEQUENTIAL,
        chance_mode=kinds.ChanceMode.EXPLICIT_STOCHASTIC if has_draws else kinds.ChanceMode.DETERMINISTIC,
        information=kinds.Information.IMPERFECT_INFORMATION if has_secrets else kinds.Information.PERFECT_INFORMATION,
        utility=kinds.Utility.ZERO_SUM if is_zero_sum else kinds.Utility.GENERAL_SUM,
        reward_model=kinds.RewardModel.TERMINAL,
        max_num_players=players[-1],
        min_num_players=players[0],
        provides_information_state_string=True,
        provides_information_state_tensor=False,
        provides_observation_string=True,
        provides_observation_tensor=True,
        parameter_specification=_PARAMETERS,
    )


_utility_bounds = lru_cache(maxsize=16)(utility_bounds)


class _Game(pyspiel.Game):  # type: ignore[misc]
    def __init__(self, parameters: dict[str, Any], encoding: Encoding | None = None) -> None:
        self._parameters = parameters = _PARAMETERS | parameters
        encoding = encoding or _encoding_of(parameters)
        self.encoding, self.labels = encoding, list(encoding.labels)
        self.outcomes = Outcomes(encoding.machine.program, apart=encoding.version > FIRST)
        played, utility = encoding.game, parameters["utility"]
        rules, players = rules_of(played), played.players
        if utility not in _UTILITIES:
            raise UsageError(f"`utility` is zero_sum or general_sum, not {utility!r}.")
        is_zero_sum = _UTILITIES[utility]
        if is_zero_sum is None:
            is_zero_sum = not (rules.outcome.payoff or rules.outcome.wins) and players > 1
        least, greatest = _utility_bounds(encoding.machine)
        info = pyspiel.GameInfo(
            num_distinct_actions=encoding.actions.count,
            max_chance_outcomes=self.outcomes.count,
            num_players=players,
            min_utility=least,
            max_utility=greatest,
            utility_sum=0.0 if is_zero_sum else None,
            max_game_length=rules.limits["game_length"],
        )
        has_draws, has_secrets = self.outcomes.count > 0, knowledge_of(played).has_secrets
        kind = _game_type(played.name, range(players, players + 1), has_draws, has_secrets, is_zero_sum)
        super().__init__(kind, info, parameters)

    def new_initial_state(self) -> "_State":
        return _State(self, self.encoding.game.start(0, manual_chance=True))

    def make_py_observer(self, iig_obs_type: Any = None, params: Any = None) -> "_Observer | None":
        if iig_obs_type and (
            not iig_obs_type.public_info or iig_obs_type.private_info != pyspiel.PrivateInfoType.SINGLE_PLAYER
        ):
            return None
        return _Observer(self.encoding, bool(iig_obs_type and iig_obs_type.perfect_recall))

    def __deepcopy__(self, memo: object) -> "_Game":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return _Game, (self._parameters, self.encoding)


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
        outcomes: Outcomes = self.get_game().outcomes
        return outcomes.at(run_of(self.played))

    def chance_outcomes(self) -> list[tuple[int, float]]:
        return [
            (action, float(odds)) for action, (_, odds) in zip(self._outcomes(), self.played.chances(), strict=True)
        ]

    def _legal_actions(self, player: int) -> list[int]:
        return sorted(set(map(self.get_game().encoding.actions.action, run_of(self.played).legal_numbers())))

    def _action_to_string(self, player: int, action: int) -> str:
        if player != _CHANCE:
            return str(self.get_game().encoding.actions.move(action))
        if name := self._outcomes().get(action) or self.get_game().outcomes.meaning(action):
            return str(name)
        past = zip(self.full_history(), self._steps(), strict=False)
        names = dict.fromkeys(step for made, step in past if (made.player, made.action) == (player, action))
        return listed(names, "or") or f"chance #{action}"

    def _apply_action(self, action: int) -> None:
        if self.played.player is not None:
            self.played.apply(self.get_game().encoding.actions.move(action))
        elif action in (outcomes := self._outcomes()):
            self.played.apply(outcomes[action])
        else:
            raise IllegalMove(f"Action {action} is no outcome here. The outcomes are {list(outcomes)}.")

    def _steps(self) -> list[Move]:
        try:
            return self.played.steps
        except UsageError:  # it is only the nearest to a sample
            return []

    def resample_from_infostate(self, player_id: int, probability_sampler: Callable[[], float]) -> "_State":
        """A game with the same history for the seat. If it is only the nearest, OpenSpiel's own `history` is empty."""
        game = self.get_game()
        sample = self.played.observe(player_id).sample(int(probability_sampler() * 2**53))
        try:
            answers = game.encoding.machine.answers(run_of(sample))
        except UsageError:
            return _State(game, sample)
        state: _State = game.new_initial_state()
        for number, move in answers:
            if state.played.player is None:
                state.apply_action(
                    next(action for action, one in game.outcomes.at(run_of(state.played)).items() if one == move)
                )
            else:
                state.apply_action(game.encoding.actions.action(number))
        return state

    def __deepcopy__(self, memo: object) -> Any:
        return self.clone()

    def __str__(self) -> str:
        """Where there are secrets, the way to a position decides what the seats know, so it counts."""
        state = self.played
        if knowledge_of(state.game).has_secrets:
            return f"{table_text(state, None)}\nSteps: {', '.join(self._steps())}"
        return f"{table_text(state, None)}\nKey: {state.key().hex()}"


class _Observer:
    def __init__(self, encoding: Encoding, recalls: bool) -> None:
        self._encoding, self._recalls = encoding, recalls
        self.tensor = None if recalls else np.zeros(encoding.size, np.float32)
        self.dict = {} if recalls else {"observation": self.tensor}

    def set_from(self, state: _State, player: int) -> None:
        if self.tensor is not None:
            self.tensor[:] = self._encoding.observation(state.played, player)

    def string_from(self, state: _State, player: int) -> str:
        if self._recalls:
            return state.played.observe(player).history
        if self._encoding.version == FIRST:
            return json.dumps(state.played.view(player))
        entries = zip(self._encoding.labels, self._encoding.observation(state.played, player).tolist(), strict=True)
        return "\n".join(f"{label} = {value:.0f}" for label, value in entries if value)


# It has to be a class: OpenSpiel lets go of it after Python has shut down, and freeing a function then is a crash.
pyspiel.register_game(_game_type("A charon rule file", range(1, limits.PLAYERS.value + 1), True, True, False), _Game)
