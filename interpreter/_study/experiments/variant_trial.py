"""A quick measurement of changed rules, by bots that adapt to them. `tune` and the suggestions use it."""

from collections.abc import Collection
from typing import NamedTuple

from ..._agents.specs import BotSpec
from ..._api import Game
from ..running.budget import Budget
from .catalogue import catalogue_of
from .levels import LEARNED, Level, pooled
from .population import Population
from .worth import Worth, weigh, weights_for

_FOR_LEARNING = 0.55


class VariantTrial(NamedTuple):
    level: Level | None
    worths: list[Worth]
    bots: list[BotSpec]


def try_variant(
    game: Game,
    seed: int,
    budget: Budget,
    share: float,
    starts: list[BotSpec | None],
    seats: bool,
    items: Collection[str],
) -> VariantTrial:
    """A bot learns from each start. It measures the `seats`, the worth of some `items`, or both."""
    population, level, worths = Population(game, seed, budget), None, []
    for start in starts:
        population.add_bot(share * _FOR_LEARNING / len(starts), start and population.agent_of(start))
    bots, share = population.bots, share * (1 - _FOR_LEARNING) / (seats + bool(items))
    if seats:
        level = pooled(LEARNED, [population.level(bot.name, bot, share / len(bots)) for bot in bots])
    if items:
        catalogue, tried = catalogue_of(game), population.survey(bots, share / 20)
        population.try_out(tried, weights_for(catalogue, items), share * 19 / 20)
        worths = [worth for worth in weigh(catalogue, tried) if worth.subject.kind]
    return VariantTrial(level, worths, bots)
