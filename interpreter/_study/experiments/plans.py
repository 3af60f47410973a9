"""The ways to win: the players whose habits differ, and how they fare against each other."""

from collections.abc import Sequence
from typing import NamedTuple

from ..._agents.agent import Agent
from ..._agents.commitment import Terms
from ..._agents.league.tournament import Edge
from ..running.budget import Part
from ..statistics import Mean
from .catalogue import Catalogue, Subject
from .examples import Example
from .habits import Habit, distance, in_words, most_telling, surprise, telling
from .specialists import Pairing, Specialist, Specialists, deals_for

_MOST_CONTENDERS, _MOST_WAYS = 6, 4
_DISTINCT = 0.28
_WORTH_TELLING = 0.5
"""A way must win this part of an even share against the best bot."""
_CLOSE_TO_THE_BEST = 0.35


class Way(NamedTuple):
    """`wins` are those of one seat among copies of the best bot. `against` has an edge for each of the ways."""

    agent: Agent
    habits: dict[int, Habit]
    wins: Mean
    against: list[Edge]
    example: Example | None

    @property
    def words(self) -> str:
        return in_words(most_telling(self.habits))

    @property
    def items(self) -> list[str]:
        return [habit.subject.item for habit in most_telling(self.habits) if habit.subject.item]


class Restriction(NamedTuple):
    """The best that a player does against a way's plan without that way's most telling move."""

    way: int
    plan: Agent
    subject: int
    wins: Mean


def best_plans(specialists: Specialists, field: Sequence[Specialist], part: Part) -> list[Agent]:
    """The first few that need no luck of the deal practise against each other. Gives those near the best, in order."""
    field = [one.under(Terms()) for one in field if not one.terms.dealt][: _MOST_CONTENDERS - 1]
    field = [*field, specialists.uncommitted(Terms())]
    games = specialists.affordable(part) * 3 // 4 // len(field)
    specialists.train(field, games, part, list(map(specialists.agent_of, field)))
    agents = list(map(specialists.agent_of, field))
    if len(agents) == 1:
        return agents
    tournament = specialists.population.round_robin(agents, part, 0.2)
    order = sorted(range(len(agents)), key=tournament.rating, reverse=True)
    return [agents[at] for at in order if tournament.edge(at, order[0]).share >= _CLOSE_TO_THE_BEST]


def ways_to_win(
    specialists: Specialists, bots: Sequence[Agent], plans: Sequence[Agent], even: float, part: Part
) -> tuple[list[Way], Restriction | None]:
    """The first of the bots is the best, and so is the first of the plans."""
    population, catalogue, best = specialists.population, specialists.catalogue, bots[0]
    agents, games = [*plans, *bots], population.affordable(part)
    pairings = [Pairing(agent, Terms(), best) for agent in agents]
    wins = [sample.wins for sample in specialists.play(pairings, deals_for(0.35 * games / len(agents)), part)]
    order = sorted(range(len(agents)), key=lambda at: -wins[at].value)
    habits = {at: specialists.habits(pairings[at]) for at in order if wins[at].value >= _WORTH_TELLING * even}
    told = {at: own for at in habits if (own := telling(habits[at], catalogue))}
    among = {subject for own in told.values() for subject in own}
    leaders: dict[int, int] = {}
    for at in told:
        alike = (other for other in leaders.values() if distance(habits[at], habits[other], among) < _DISTINCT)
        leaders[at] = next(alike, at)
    distinct = list(dict.fromkeys(leaders.values()))[:_MOST_WAYS]
    tournament = population.round_robin([agents[at] for at in distinct], part, 0.2) if len(distinct) > 1 else None
    ways = []
    for place, at in enumerate(distinct):
        edges = [tournament.edge(place, other) for other in range(len(distinct))] if tournament else [Edge(0.5, 0)]
        key = max(told[at], key=lambda subject: surprise(told[at][subject]))
        example = specialists.example(pairings[at]._replace(terms=Terms(watched=(key,))))
        ways.append(Way(agents[at], told[at], wins[at], edges, example))
    signature = _signature(told.get(0, {}), catalogue)
    if signature is None or leaders[0] not in distinct:
        return ways, None
    without = best_without(specialists, plans[0], signature, part, best)
    return ways, Restriction(distinct.index(leaders[0]), plans[0], signature, without)


def _signature(habits: dict[int, Habit], catalogue: Catalogue) -> int | None:
    """The most telling move that a player might do without: not what ends the game, nor a move that takes any item."""
    options = {one.option for one in catalogue.all} - {one.option for one in catalogue.all if one.kind}
    if any(one.job for one in catalogue.all):  # in a game of cards, to attack or to draw is no plan
        options &= {option.name for option in catalogue.rules.options if option.holding}

    def is_optional(subject: Subject) -> bool:
        return bool(subject.job) if subject.kind else subject.option in options

    optional = [at for at, habit in habits.items() if is_optional(habit.subject)]
    return max(optional, key=lambda at: surprise(habits[at]), default=None)


def best_without(specialists: Specialists, plan: Agent, subject: int, part: Part, bot: Agent | None = None) -> Mean:
    """Two plans practise against this one under the ban, and the bot just plays under it. Gives the most wins."""
    terms, games = Terms(banned=(subject,)), specialists.affordable(part) // 3
    rivals = [specialists.uncommitted(terms), specialists.restored(plan, ()).under(terms)]
    specialists.train(rivals, games * 2 // 5, part, [plan])
    samples = specialists.play([specialists.pairing(one, plan) for one in rivals], deals_for(games / 10), part)
    if bot:
        samples += specialists.play(
            [Pairing(bot, terms, plan)], deals_for(specialists.population.affordable(part) / 8), part
        )
    return max(sample.wins for sample in samples)
