"""Turns an agent into a `BotFile` and back. The file goes by names, so it fits any variant of its game."""

from collections.abc import Collection
from functools import lru_cache
from typing import Any

from .._api import Game
from .._base.diagnostics import UsageError
from .action_groups import move_grouping
from .agent import Agent, ValueSearch
from .bot_file import BotFile, StoredPlan, StoredPolicy, StoredValue
from .features.state import can_look_ahead
from .memory.augmented import AugmentedGame, augmented
from .parameter_layout import NamedWeights, ParameterLayout, policy_layout, value_layout
from .plan import WEIGHTS, Plan
from .value_network import Utility


def bot_file_of(game: AugmentedGame, agent: Agent, games: int, training: dict[str, Any]) -> BotFile:
    plan = policy = value = None
    if agent.plan:
        groups = enumerate(move_grouping(game.program).all)
        rows = {group.name: list(agent.plan.priorities[WEIGHTS * at : WEIGHTS * (at + 1)]) for at, group in groups}
        plan = StoredPlan(agent.plan.length, {name: row for name, row in rows.items() if any(row)})
    if agent.policy:
        policy = StoredPolicy(agent.policy.width, agent.inverse_temperature, policy_layout(game).named(agent.policy))
    if search := agent.value:
        weights = value_layout(game).named(search.parameters)
        value = StoredValue(search.parameters.width, *search.utility, search.evaluations, search.tolerance, weights)
    return BotFile(game.game.name, game.game.players, games, agent.reward, agent.name, plan, policy, value, training)


@lru_cache(maxsize=16)
def agent_in(file: BotFile, game: AugmentedGame) -> Agent:
    """Raises UsageError if the bot could only guess at this game."""
    plan = policy = search = None
    if file.plan:
        names = [group.name for group in move_grouping(game.program).all]
        _check_names(file, game, file.plan.priorities, names)
        priorities = [weight for name in names for weight in file.plan.priorities.get(name, [0] * WEIGHTS)]
        plan = Plan(priorities, file.plan.length)
    if file.policy:
        _check_networks(file, game, file.policy.weights, policy_layout(game))
        policy = policy_layout(game).parameters(file.policy.units, file.policy.weights)
    if value := file.value:
        _check_networks(file, game, value.weights, value_layout(game))
        if not can_look_ahead(game):
            raise UsageError(
                f"This bot looks ahead, which in this variant of {game.game.name} would show it secrets. "
                "Make one for it with `charon learn`."
            )
        parameters = value_layout(game).parameters(value.units, value.weights)
        search = ValueSearch(parameters, Utility(value.per_point, value.per_win), value.evaluations, value.tolerance)
    return Agent(file.member, file.reward, plan, policy, file.policy.inverse_temperature if file.policy else 1, search)


def check_fit(file: BotFile, game: Game) -> None:
    agent_in(file, augmented(game, file.remembers))


def _check_networks(file: BotFile, game: AugmentedGame, weights: NamedWeights, layout: ParameterLayout) -> None:
    if len(weights.keys() & layout.names.keys()) < min(2, len(weights)):
        raise _unfit(file, game)
    learned = {name for features in weights.values() for name in features}
    _check_names(file, game, learned, [name for names in layout.names.values() for name in names])


def _check_names(file: BotFile, game: AugmentedGame, learned: Collection[str], present: Collection[str]) -> None:
    if 4 * len(set(learned) & set(present)) < len(learned) and file.game != game.game.name:
        raise _unfit(file, game)


def _unfit(file: BotFile, game: AugmentedGame) -> UsageError:
    return UsageError(
        f"This bot learned {file.game}, and knows too little of {game.game.name}. Make one for it with `charon learn`."
    )
