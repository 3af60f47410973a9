"""What a trainer has learned, and the policy that plays by it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from .._machine.jit.intrinsics import cells
from .._machine.jit.simulator import Simulator, SimulatorQueries
from .._program import code as ir
from .features.writer import ROOM
from .memory.augmented import AugmentedGame
from .network import LOGIT_SCALE, FloatNetwork
from .parameter_layout import Parameters, policy_layout, value_layout
from .plan import Plan, PlanPolicy
from .policy import EpsilonPolicy, Policy
from .policy_network import FloatNetworkPolicy, NetworkPolicy
from .reward import Reward, has_one_side
from .rollout import most_moves
from .search import best_first
from .search.best_first import BestFirstSearch, FloatBestFirstSearch
from .search.position_hash import hashed_cells
from .value_network import FloatValueFunction, Utility, ValueFunction

_EXPLORATION = LOGIT_SCALE // 8
_MOST_GRAPH_CELLS = 1 << 25


class ValueSearch(NamedTuple):
    """A value network, and how it searches. With no `evaluations` it looks one move ahead."""

    parameters: Parameters
    utility: Utility
    evaluations: int = 0
    tolerance: int = 0


@dataclass(frozen=True, eq=False)
class Agent:
    """It plays by its value network if it has one; else by its policy network and its plan; else by its plan alone."""

    name: str
    reward: Reward
    plan: Plan | None = None
    policy: Parameters | None = None
    inverse_temperature: int = 1
    value: ValueSearch | None = None
    epsilon: int = 0
    """Of a thousand moves, how many it makes at random."""


def simulator_for(
    game: AugmentedGame,
    agents: Iterable[Agent],
    native: bool,
    queries: SimulatorQueries = SimulatorQueries(),  # noqa: B008
) -> Simulator:
    """It can be asked the `queries`, and all that the agents need. On the native engine it is ready to begin a game."""
    queries = queries._replace(team=game.program.queries.team)
    for agent in agents:
        if agent.value:
            queries = queries._replace(state_features=value_layout(game).queries.state_features)
        elif agent.policy:
            needed = policy_layout(game).queries
            queries = queries._replace(position_features=needed.position_features, move_features=needed.move_features)
    simulator = game.machine.simulator(queries, ROOM, native)
    if native:
        simulator.take([game.machine.native.first_memory])
    return simulator


def strategies_of(game: AugmentedGame, names: Iterable[str]) -> tuple[ir.Code, ...]:
    return tuple(game.program.queries.strategies[name] for name in names)


def policy_for(game: AugmentedGame, simulator: Simulator, agent: Agent, native: bool) -> Policy:
    policy: Policy
    if agent.value:
        policy = value_search_for(game, simulator, agent.value, native)
    elif agent.policy:
        policy = network_policy_for(game, simulator, agent, native)
    else:
        policy = PlanPolicy.of(game, simulator, agent.plan)
    return EpsilonPolicy(policy, agent.epsilon) if agent.epsilon else policy


def network_policy_for(game: AugmentedGame, simulator: Simulator, agent: Agent, native: bool) -> NetworkPolicy:
    assert agent.policy
    network = policy_layout(game).network(agent.policy, native)
    sort: type[NetworkPolicy] = FloatNetworkPolicy if isinstance(network, FloatNetwork) else NetworkPolicy
    return sort(
        simulator,
        network,
        PlanPolicy.of(game, simulator, agent.plan),
        logits=cells(most_moves(game.program)),
        weights=cells(most_moves(game.program)),
        inverse_temperature=agent.inverse_temperature,
    )


def value_search_for(game: AugmentedGame, simulator: Simulator, search: ValueSearch, native: bool) -> BestFirstSearch:
    program, outcome = game.program, game.program.rules.outcome
    network = value_layout(game).network(search.parameters, native)
    has_floats = isinstance(network, FloatNetwork)
    function_class: type[ValueFunction] = FloatValueFunction if has_floats else ValueFunction
    search_class: type[BestFirstSearch] = FloatBestFirstSearch if has_floats else BestFirstSearch
    value_function = function_class(
        simulator,
        network,
        program.players,
        scores_at=program.layout.scores.address or 0,
        wins_at=program.layout.wins.address or 0,
        score_sign=-1 if outcome.lowest_wins else 1,
        per_point=search.utility.per_point,
        per_win=search.utility.per_win,
        one_side=has_one_side(program),
    )
    widest = most_moves(program)
    reserve = best_first.NODE + widest * best_first.EDGE
    room = 2 * reserve + min(search.evaluations * (best_first.NODE + best_first.EDGE), _MOST_GRAPH_CELLS)
    return search_class(
        simulator,
        value_function,
        hashed_cells(program),
        graph=cells(room),
        buckets=cells(best_first.BUCKETS),
        path=cells(best_first.DEEPEST + 1),
        moves=cells(widest),
        weights=cells(widest),
        states=simulator.new_cells(2 * simulator.size),
        samples=cells(0),
        room=room,
        reserve=reserve,
        budget=search.evaluations,
        exploration=_EXPLORATION,
        tolerance=search.tolerance,
        crosses_draws=not game.has_secrets,
        win_settles=not (outcome.payoff or has_one_side(program)),
    )
