"""Any rule file as an OpenSpiel game. Importing this registers the name `charon`."""

import base64
import math
import zlib
from collections.abc import Callable, Mapping
from typing import Any

from .._api import Game, State, knowledge_of, load, machine_of, rules_of, run_of, shared_game, stored_rules
from .._base import extras, limits
from .._base.diagnostics import IllegalMove, UsageError
from .._base.wording import listed
from .._program.moves import Move
from ._chance import ChanceActions, most_draws
from ._rendering import table_text

extras.require("openspiel", "The OpenSpiel adapter", "pyspiel")

import numpy as np  # noqa: E402
import pyspiel  # noqa: E402

from ._encoding import VERSION, Encoding  # noqa: E402
from ._episode import must_truncate  # noqa: E402
from ._setup import new_encoding  # noqa: E402
from ._utility import utility_bounds  # noqa: E402

__all__ = ["game"]

_NO_LARGEST_NUMBER = -1
_PARAMETERS: dict[str, Any] = {
    "rules": "charon",
    "players": 0,
    "engine": "",
    "utility": "",
    "largest_number": _NO_LARGEST_NUMBER,
    "encoding": VERSION,
}
"""With what stands for one that is left out."""
_PACKED = "packed:"
"""Starts `rules` that are no name but the rules themselves, so that a serialized game needs no file."""
_CHANCE = int(pyspiel.PlayerId.CHANCE)


def game(
    game: Game, *, zero_sum: bool | None = None, largest_number: int | None = None, encoding: int = VERSION
) -> Any:
    """A `pyspiel.Game` with explicit chance nodes. Secret choices are made in turn, and returns are the payoffs.

    A seat's information state is its history, as a string: asking for it as a tensor raises `UsageError`. `labels`
    names the entries of the observation tensor.

    Rules with their own `payoff` or `wins` count as general-sum, unless you say `zero_sum=True`. Then payoffs that do
    not add up to 0 raise `UsageError`.
    """
    game_encoding = new_encoding(game, encoding, largest_number)
    parameters = {
        "rules": _packed(stored_rules(game)),
        "players": game.players,
        "engine": machine_of(game).engine or "",
        "largest_number": _NO_LARGEST_NUMBER if game_encoding.largest is None else game_encoding.largest,
    }
    if zero_sum is not None:
        parameters["utility"] = "zero_sum" if zero_sum else "general_sum"
    return _Game(parameters, game_encoding)


def _encoding_of(parameters: Mapping[str, Any]) -> Encoding:
    rules = parameters["rules"]
    players = parameters["players"]
    engine = parameters["engine"] or None
    largest = None if parameters["largest_number"] == _NO_LARGEST_NUMBER else parameters["largest_number"]
    if rules.startswith(_PACKED):  # a serialized game, and no new one
        return Encoding(shared_game(_unpacked(rules), players, engine), parameters["encoding"], largest)
    return new_encoding(load(rules, players or None, engine=engine), parameters["encoding"], largest)


def _packed(rules: str) -> str:
    return _PACKED + base64.urlsafe_b64encode(zlib.compress(rules.encode())).decode().rstrip("=")


def _unpacked(rules: str) -> str:
    try:
        return zlib.decompress(base64.urlsafe_b64decode(rules.removeprefix(_PACKED) + "==")).decode()
    except (ValueError, zlib.error) as error:
        raise UsageError("The rules in this serialized game are damaged.") from error


def _is_zero_sum(game: Game, utility: str) -> bool:
    if utility not in ("", "zero_sum", "general_sum"):
        raise UsageError(f"`utility` is zero_sum or general_sum, not {utility!r}.")
    if utility:
        return utility == "zero_sum"
    outcome = rules_of(game).outcome
    return not (outcome.payoff or outcome.wins) and game.players > 1


def _game_type(name: str, players: range, *, has_draws: bool, has_secrets: bool, is_zero_sum: bool) -> Any:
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


class _Game(pyspiel.Game):  # type: ignore[misc]
    def __init__(self, parameters: dict[str, Any], encoding: Encoding | None = None) -> None:
        self._parameters = parameters = _PARAMETERS | parameters
        self.encoding = encoding = encoding or _encoding_of(parameters)
        self.labels = list(encoding.labels)
        self.chance_actions = ChanceActions(encoding.machine.program)
        played = encoding.game
        self.is_zero_sum = _is_zero_sum(played, parameters["utility"])
        least, greatest = utility_bounds(encoding)
        info = pyspiel.GameInfo(
            num_distinct_actions=encoding.actions.count,
            max_chance_outcomes=self.chance_actions.count,
            num_players=played.players,
            min_utility=least,
            max_utility=greatest,
            utility_sum=0.0 if self.is_zero_sum else None,
            max_game_length=encoding.game_length,
        )
        game_type = _game_type(
            played.name,
            range(played.players, played.players + 1),
            has_draws=self.chance_actions.count > 0,
            has_secrets=knowledge_of(played).has_secrets,
            is_zero_sum=self.is_zero_sum,
        )
        super().__init__(game_type, info, parameters)

    def max_chance_nodes_in_history(self) -> int:
        """OpenSpiel would assume no more draws than moves."""
        return most_draws(self.encoding.machine.program)

    def new_initial_state(self) -> "_State":
        return _State(self, self.encoding.game.start(0, manual_chance=True))

    def make_py_observer(self, iig_obs_type: Any = None, params: Any = None) -> "_Observer | None":
        if iig_obs_type and (
            not iig_obs_type.public_info or iig_obs_type.private_info != pyspiel.PrivateInfoType.SINGLE_PLAYER
        ):
            return None
        return _Observer(self.encoding, perfect_recall=bool(iig_obs_type and iig_obs_type.perfect_recall))

    def __deepcopy__(self, memo: object) -> "_Game":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return _Game, (self._parameters, self.encoding)


class _State(pyspiel.State):  # type: ignore[misc]
    """OpenSpiel has no truncation, so a game that cannot go on is terminal, with returns of 0."""

    def __init__(self, game: _Game, state: State) -> None:
        super().__init__(game)
        self.played = state
        self.is_truncated = must_truncate(game.encoding, state)

    def current_player(self) -> Any:
        if self.is_terminal():
            return pyspiel.PlayerId.TERMINAL
        return pyspiel.PlayerId.CHANCE if self.played.player is None else self.played.player

    def is_terminal(self) -> bool:
        return self.played.over or self.is_truncated

    def returns(self) -> list[float]:
        if not self.played.over:
            return [0.0] * self.played.game.players
        payoffs = self.played.result.payoffs
        if self.get_game().is_zero_sum and not math.isclose(sum(payoffs), 0, abs_tol=1e-9):
            raise UsageError(
                f"{self.played.game.name} is not zero-sum: a game has ended with the payoffs {payoffs}. "
                "Leave out `zero_sum`, or make the rules' `payoff` add up to 0."
            )
        return payoffs

    def _outcomes(self) -> dict[int, Move]:
        chance_actions: ChanceActions = self.get_game().chance_actions
        return chance_actions.at(run_of(self.played))

    def chance_outcomes(self) -> list[tuple[int, float]]:
        probabilities = [float(probability) for _, probability in self.played.chances()]
        return list(zip(self._outcomes(), probabilities, strict=True))

    def _legal_actions(self, player: int) -> list[int]:
        actions = set(map(self.get_game().encoding.actions.action, run_of(self.played).legal_numbers()))
        return sorted(actions - {None})

    def _action_to_string(self, player: int, action: int) -> str:
        if player != _CHANCE:
            return str(self.get_game().encoding.actions.move(action))
        if name := self._outcomes().get(action) or self.get_game().chance_actions.fixed_outcome(action):
            return str(name)
        # Its meaning depends on the draw, so it is named by all that it has meant in this game.
        past = zip(self.full_history(), self.played.steps, strict=False)
        names = dict.fromkeys(step for made, step in past if (made.player, made.action) == (player, action))
        return listed(names, "or") or f"chance #{action}"

    def _apply_action(self, action: int) -> None:
        if self.is_terminal():
            raise IllegalMove(f"Action {action} is not legal: the game is over.")
        encoding = self.get_game().encoding
        if self.played.player is not None:
            self.played.apply(encoding.actions.move(action))
        elif action in (outcomes := self._outcomes()):
            self.played.apply(outcomes[action])
        else:
            raise IllegalMove(f"Action {action} is no outcome here. The outcomes are {list(outcomes)}.")
        self.is_truncated = must_truncate(encoding, self.played)

    def resample_from_infostate(self, player_id: int, probability_sampler: Callable[[], float]) -> "_State":
        """A determinization: a game with the same information state for the seat."""
        game = self.get_game()
        sample = self.played.observe(player_id).sample(int(probability_sampler() * 2**53))
        state: _State = game.new_initial_state()
        for number, move in game.encoding.machine.answers(run_of(sample)):
            if state.played.player is None:
                outcomes = game.chance_actions.at(run_of(state.played))
                action = next(action for action, outcome in outcomes.items() if outcome == move)
            else:
                action = game.encoding.actions.action(number)
            if action is None:  # a hidden move beyond `largest_number`, which OpenSpiel's `history` cannot hold
                return _State(game, sample)
            state.apply_action(action)
        return state

    def __deepcopy__(self, memo: object) -> Any:
        return self.clone()

    def __str__(self) -> str:
        """Where there are secrets, the way to a position decides what the seats know, so it counts."""
        state = self.played
        if knowledge_of(state.game).has_secrets:
            return f"{table_text(state, None)}\nSteps: {', '.join(state.steps)}"
        return f"{table_text(state, None)}\nKey: {state.key().hex()}"


class _Observer:
    """With `perfect_recall` it gives the information state, and otherwise the observation."""

    def __init__(self, encoding: Encoding, perfect_recall: bool) -> None:
        self._encoding = encoding
        self._perfect_recall = perfect_recall
        self.tensor = None if perfect_recall else np.zeros(encoding.size, np.float32)
        self.dict = {} if perfect_recall else {"observation": self.tensor}

    def set_from(self, state: _State, player: int) -> None:
        if self.tensor is None:  # OpenSpiel would hand out an empty tensor
            raise UsageError(
                "A charon game has no information-state tensor. Use `information_state_string`, "
                "or `observation_tensor`, which does not have perfect recall."
            )
        self.tensor[:] = self._encoding.observation(state.played, player)

    def string_from(self, state: _State, player: int) -> str:
        if self._perfect_recall:
            return state.played.observe(player).history
        values = self._encoding.observation(state.played, player).tolist()
        entries = zip(self._encoding.labels, values, strict=True)
        return "\n".join(f"{label} = {value:.0f}" for label, value in entries if value)


_REGISTERED_TYPE = _game_type(
    "A charon rule file", range(1, limits.PLAYERS.value + 1), has_draws=True, has_secrets=True, is_zero_sum=False
)
# It has to be a class: OpenSpiel lets go of it after Python has shut down, and freeing a function then is a crash.
pyspiel.register_game(_REGISTERED_TYPE, _Game)
