"""A whole run of learning: its rounds, who gets the time, and the champion."""

import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import NamedTuple

from ..._api import Game
from ..._base.cluster import Cluster, connected
from ..._base.rng import derive
from ..._machine.machine import check_engine
from ..agent import Agent
from ..bot_file import BotFile
from ..features.state import can_look_ahead
from ..memory.augmented import AugmentedGame, augmented
from ..plan import Plan
from ..reward import has_one_side
from ..stored_agent import bot_file_of
from ..training.config import TrainConfig
from ..training.plan_trainer import PlanTrainer
from ..training.policy_trainer import PolicyTrainer
from ..training.trainer import Threads, Trainer
from ..training.value_trainer import ValueTrainer
from .tournament import Edge, Tournament
from .turn import Turn, take_turn, take_turns_on

USUAL_SECONDS = 60
VALUE, POLICY, PLAN, GUIDED = "value network", "policy network", "plan", "guided network"
_ROUNDS = (0, 0.1, 0.22, 0.36, 0.52, 0.68, 0.84, 1)
_TOURNAMENT_SHARE = 0.05
_PLAN_IN_THE_GUIDE = 0.5
_LAST_RESTART = 0.6
_WORTH_BEING_PREDICTABLE = 0.56
"""Where there are secrets, a policy plays its best moves more often than it practised only to gain this."""
_GAMES_FOR_A_FULL_SEARCH = 2_000


class LeagueConfig(NamedTuple):
    """With `games`, the seconds do not count. With `rivals`, the members practise against those alone."""

    games: int | None = None
    seconds: float = USUAL_SECONDS
    jobs: int = 1
    cluster: str | None = None
    training: TrainConfig = TrainConfig()
    start: Agent | None = None
    rivals: Sequence[Agent] = ()


class Standing(NamedTuple):
    member: str
    games: int
    """That it has learned from."""
    against_leader: Edge
    score: float
    share: float
    """Of the next round."""


class Round(NamedTuple):
    """The standings have the leader first. `against_former` is how it did against the best of the earlier rounds."""

    games: int
    seconds: float
    played: int
    standings: list[Standing]
    against_former: Edge | None


@dataclass
class LeagueResult:
    game: AugmentedGame
    config: LeagueConfig
    leaders: list[Agent] = field(default_factory=list)
    """The best after each round. The last is the champion."""
    members: dict[str, Agent] = field(default_factory=dict)
    """Each as it last played."""
    plans: list[Agent] = field(default_factory=list)
    """All that reached the end of a bracket."""
    rounds: list[Round] = field(default_factory=list)
    games: int = 0
    seconds: float = 0
    unfinished: int = 0
    was_interrupted: bool = False

    @property
    def champion(self) -> Agent:
        return self.leaders[-1]

    def bot_file(self, earlier_games: int = 0) -> BotFile:
        """A value network searches more than it did in the tournaments, unless it has hardly learned."""
        agent, training = self.champion, self.config.training
        if agent.value and agent.value.evaluations and self.games >= _GAMES_FOR_A_FULL_SEARCH:
            agent = replace(agent, value=agent.value._replace(evaluations=training.playing_evaluations))
        return bot_file_of(self.game, agent, self.games + earlier_games, training._asdict())


def learn(
    game: Game,
    config: LeagueConfig,
    on_round: Callable[[Round], object] = lambda round_: None,
    on_step: Callable[[float], object] = lambda progress: None,
) -> LeagueResult:
    """Ctrl-C ends the run early, with the best agent so far."""
    check_engine("native")
    with ExitStack() as stack:
        threads = stack.enter_context(Threads(config.jobs))
        cluster = stack.enter_context(connected(config.cluster)) if config.cluster else None
        return _League(augmented(game, True), config, threads, cluster).run(on_round, on_step)


class _League:
    def __init__(self, game: AugmentedGame, config: LeagueConfig, threads: Threads, cluster: Cluster | None) -> None:
        self.game = game
        self.config = config
        self.threads = threads
        self.cluster = cluster
        self.result = LeagueResult(game, config, [config.start] if config.start else [])
        self.trainers = {trainer.name: trainer for trainer in self._first_members()}
        self.shares = dict.fromkeys(self.trainers, 1.0)
        """Of the next round, for the members that go on."""
        for trainer in self.trainers.values():
            trainer.prepare(threads)
        self._began = time.perf_counter()

    def _first_members(self) -> list[Trainer]:
        """In the order of preference, for when they do equally well."""
        game, config, start = self.game, self.config, self.config.start
        common = game, config.training, config.rivals
        # Minimax takes every other seat for an opponent, and would work against a partner.
        has_partners = game.program.rules.outcome.team and not has_one_side(game.program)
        members: list[Trainer] = []
        if can_look_ahead(game) and not has_partners:
            members.append(ValueTrainer(VALUE, *common, start))
        has_policy = bool(start and start.policy)
        name = GUIDED if start and start.policy and start.plan else POLICY
        members.append(PolicyTrainer(name, *common, start if has_policy else None))
        members.append(PlanTrainer(PLAN, *common, None if has_policy else start))
        return members

    def run(self, on_round: Callable[[Round], object], on_step: Callable[[float], object]) -> LeagueResult:
        result = self.result
        try:
            for start, end in pairwise(_ROUNDS):
                self._practise(start, end, on_step)
                self._hold_tournament(start, end)
                on_round(result.rounds[-1])
        except KeyboardInterrupt:
            result.was_interrupted = True
            self._hold_tournament(1, 1)
        self._keep_the_start_if_better()
        self._choose_way_of_playing()
        result.unfinished = sum(trainer.unfinished for trainer in self.trainers.values())
        result.games, result.seconds = self._games(), self._seconds()
        plans = self.trainers[PLAN]
        result.plans = plans.finalists if isinstance(plans, PlanTrainer) else []
        return result

    def _games(self) -> int:
        """A plan's games are quick, so several count as one."""
        return sum(trainer.games // trainer.speed for trainer in self.trainers.values())

    def _seconds(self) -> float:
        return time.perf_counter() - self._began

    def _practise(self, start: float, end: float, on_step: Callable[[float], object]) -> None:
        config = self.config
        seconds = max(0.001, config.seconds * (end - _TOURNAMENT_SHARE * (end - start)) - self._seconds())
        games = None if config.games is None else round(config.games * end) - self._games()
        turns = []
        for name, weight in self.shares.items():
            trainer, share = self.trainers[name], weight / sum(self.shares.values())
            turns.append(Turn(trainer, games and int(games * share) * trainer.speed, seconds * share, start, end))
        self._take(turns, on_step)
        if config.games is not None and end == 1:  # a plan cannot play just any number of games
            network = self.trainers[turns[0].trainer.name]
            self._take([Turn(network, config.games - self._games(), 0, 1, 1)], on_step)

    def _take(self, turns: list[Turn], on_step: Callable[[float], object]) -> None:
        config = self.config
        if self.cluster:
            self.trainers |= {trainer.name: trainer for trainer in take_turns_on(self.cluster, turns)}
            return

        def report() -> None:
            on_step(self._games() / config.games if config.games else self._seconds() / config.seconds)

        for turn in turns:
            take_turn(turn, self.threads, report)

    def _play(self, entrants: list[Agent], part: float) -> Tournament:
        """For as long as a tournament takes after this part of the run."""
        config = self.config
        tournament = Tournament(self.game, entrants, derive(config.training.seed, len(self.result.rounds)))
        share = _TOURNAMENT_SHARE * part
        games = None if config.games is None else int(share * min(self._games(), self._network_games() * 3))
        tournament.play(self.threads, games, share * config.seconds)
        return tournament

    def _network_games(self) -> int:
        return sum(trainer.games for name, trainer in self.trainers.items() if name != PLAN)

    def _hold_tournament(self, start: float, end: float) -> None:
        result, names = self.result, list(self.shares)
        agents = [self.trainers[name].agents()[0] for name in names]
        former = result.leaders[-1:]
        result.members |= dict(zip(names, agents, strict=True))
        tournament = self._play([*agents, *former, *self.config.rivals], end - start)
        members = range(len(names))
        if self.config.rivals:
            ratings = [tournament.edge(at, len(tournament.entrants) - 1).share for at in members]
        else:
            ratings = [tournament.rating(at) for at in members]
        leader = max(members, key=ratings.__getitem__)
        leader = next(at for at in members if not tournament.edge(leader, at).exceeds(0.5, 1))
        against_former = tournament.edge(leader, len(agents)) if former else None
        # More practice nearly always helps, so the former best stays only if the leader is clearly worse.
        is_worse = against_former and against_former.reversed().exceeds(0.5, 2.5) and not self.config.rivals
        result.leaders.append(former[0] if is_worse else agents[leader])
        edges = {name: tournament.edge(at, leader) for at, name in enumerate(names)}
        self._share_out(edges, names[leader], end)
        total = sum(self.shares.values())
        standings = [
            Standing(
                name,
                self.trainers[name].games,
                edges[name],
                tournament.mean_score(at),
                self.shares.get(name, 0) / total,
            )
            for at, name in sorted(enumerate(names), key=lambda member: (member[0] != leader, -edges[member[1]].share))
        ]
        result.rounds.append(Round(self._games(), self._seconds(), tournament.games, standings, against_former))
        for name in self.shares:
            self.trainers[name].meet(result.champion)

    def _share_out(self, edges: dict[str, Edge], leader: str, progress: float) -> None:
        """The later it is, the closer a member must be to go on. A network always does."""
        needed = 0.15 + 0.6 * progress
        self.shares = {
            name: 1 if name == leader else 0.2 if name == PLAN else 0.5
            for name, edge in edges.items()
            if name == leader or edge.share + edge.error >= needed
        }
        # One policy network is all that there is time for. If a plan outdoes it early, it starts again from that.
        if leader == PLAN and GUIDED not in self.shares and (progress < _LAST_RESTART or POLICY not in self.shares):
            self.shares.pop(POLICY, None)
            self._guide_a_network(self.trainers[PLAN].agents()[0])
        self.shares = {name: self.shares[name] for name in (VALUE, POLICY, GUIDED, PLAN) if name in self.shares}

    def _guide_a_network(self, agent: Agent) -> None:
        assert agent.plan
        plan = Plan([int(priority * _PLAN_IN_THE_GUIDE) for priority in agent.plan.priorities], agent.plan.length)
        trainer = PolicyTrainer(GUIDED, self.game, self.config.training, self.config.rivals, plan=plan)
        if earlier := self.trainers.get(GUIDED):
            trainer.games, trainer.unfinished = earlier.games, earlier.unfinished
        self.trainers[GUIDED] = trainer
        self.shares[GUIDED] = 1

    def _keep_the_start_if_better(self) -> None:
        """The early tournaments are small, and may have let a good start go."""
        start, champion = self.config.start, self.result.champion
        if not start or start is champion or self.config.rivals:
            return
        if self._play([start, champion], 0.3).edge(0, 1).exceeds(0.5, 2.5):
            self.result.leaders[-1] = start

    def _choose_way_of_playing(self) -> None:
        """Whether a policy keeps the mixture that it learned, which a game of bluffing needs."""
        sharp = self.result.champion
        if not (sharp.policy and self.game.has_secrets) or self.config.rivals:
            return
        mixed = replace(sharp, inverse_temperature=1)
        # Few games tell little. They are few where games are long, and there the odd moves add up.
        edge = self._play([sharp, mixed], 0.2).edge(0, 1)
        if edge.share + 1.5 * edge.error < _WORTH_BEING_PREDICTABLE:
            self.result.leaders[-1] = mixed
