"""Agents of one kind, trained for a few games."""

from collections import Counter
from functools import cache

from charon._agents.league.turn import Turn, take_turn
from charon._agents.learned import LearnedBot
from charon._agents.memory.augmented import augmented
from charon._agents.stored_agent import bot_file_of
from charon._agents.training.config import TrainConfig
from charon._agents.training.plan_trainer import PlanTrainer
from charon._agents.training.policy_trainer import PolicyTrainer
from charon._agents.training.trainer import Threads
from charon._agents.training.value_trainer import ValueTrainer

TRAINERS = {"plan": PlanTrainer, "policy": PolicyTrainer, "value": ValueTrainer}


def trained(game, kind, games, jobs=1, **config):
    trainer = TRAINERS[kind](kind, augmented(game, True), TrainConfig(**config), ())
    with Threads(jobs) as threads:
        take_turn(Turn(trainer, games * trainer.speed, 0, 0, 1), threads)
    return trainer


@cache
def trained_file(game, kind, games, **config):
    trainer = trained(game, kind, games, **config)
    return bot_file_of(trainer.game, trainer.agents()[0], trainer.games, {})


def shares_of_moves(file, state, tries=400):
    bot, seen = LearnedBot(file, 1), state.observe(state.player)
    counts = Counter(bot.choose(seen) for _ in range(tries))
    return {move: counts[move] / tries for move in seen.legal_moves()}
