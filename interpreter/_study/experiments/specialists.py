"""Plans that are committed to some items, so that a card which pays only when it is used well gets its chance."""

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

from ..._agents.agent import Agent
from ..._agents.arena import Arena, Entrant, SeatResult
from ..._agents.commitment import COMMITTED_POLICY, MOST_STEPS, NOT_TAKEN, Commitment, Terms
from ..._agents.league.turn import Turn, take_turn
from ..._agents.reward import has_one_side
from ..._agents.training.config import TrainConfig
from ..._agents.training.plan_space import plan_space
from ..._agents.training.plan_trainer import PlanTrainer
from ..._agents.training.plan_worker import Candidate, PlanWorker, committed
from ..._agents.training.trainer import Threads
from ..._base.diagnostics import RulesError
from ..._base.rng import derive
from ..running.budget import Part
from ..statistics import Mean
from .catalogue import catalogue_of
from .dealing import Dealing, dealing_for
from .examples import Example, example_of
from .habits import Habit, HabitObserver
from .interactions import Item
from .population import Population

PLAN_GAMES_A_GAME = PlanTrainer.speed
"""Games between plans are quick, so a budget counts this many as one."""
_CONFIG = TrainConfig()
_GAMES_A_STEP = 2 * _CONFIG.plan_pairs
_KEEP_IF_IT_NEVER_COMES_UP = 0.15
_RANDOM_MOVES_IN_1000 = 40
"""Of the plan that the specialists face. Against one that always plays alike, they would learn its habits."""
_PILOT_GAMES = 16
_HABIT_GAMES = 120
_TRIES_FOR_AN_EXAMPLE = 60
_FEWEST_DEALS, _MOST_DEALS = 48, 2_000
_OPPONENT = 1


@dataclass
class Specialist:
    """`subjects` are the items that it began with a liking for."""

    subjects: tuple[int, ...]
    terms: Terms
    candidate: Candidate

    def under(self, terms: Terms) -> "Specialist":
        return Specialist(self.subjects, terms, replace(self.candidate, weights=self.candidate.weights[:]))


@dataclass
class Sample:
    """One seat's results, deal by deal. A game that fails or is given up is the worst."""

    results: list[SeatResult] = field(default_factory=list)
    used_all: int = 0
    """The games in which the seat took every item that its terms name and allow."""

    @property
    def reward(self) -> Mean:
        return Mean.of([one.reward for one in self.results])

    @property
    def wins(self) -> Mean:
        return Mean.of([one.share for one in self.results])

    @property
    def score(self) -> float:
        return Mean.of([one.score for one in self.results]).value

    @property
    def use_rate(self) -> float:
        return self.used_all / max(1, len(self.results))

    def above(self, other: "Sample") -> Mean:
        """On the same deals."""
        return Mean.of([one.reward - two.reward for one, two in zip(self.results, other.results, strict=True)])


class Pairing(NamedTuple):
    """One entrant, on these terms, among copies of another."""

    entrant: Entrant
    terms: Terms
    opponent: Entrant


_UNFINISHED = SeatResult(share=0, lead=0, score=0, has_won=False, reward=-2)


def deals_for(games: float) -> int:
    return max(_FEWEST_DEALS, min(round(games), _MOST_DEALS))


def search_for_plans(population: Population, part: Part, start: Agent | None = None) -> tuple[Agent, float]:
    """The best plan, and how many games plans play in a second."""
    trainer = PlanTrainer("plan", population.played, TrainConfig(population.fresh_seed() >> 1), (), start)
    games = part.games and part.games * PLAN_GAMES_A_GAME
    with Threads(population.budget.effort.jobs) as threads:
        trainer.prepare(threads)
        began = time.perf_counter()
        take_turn(Turn(trainer, games, part.seconds, 0, 1), threads, lambda: part.count(0))
    part.count(trainer.games / PLAN_GAMES_A_GAME)
    return trainer.agents()[0], trainer.games / (time.perf_counter() - began)


class Specialists:
    """Trains them from the `base` plan, and plays any entrant on a commitment's terms.

    `subjects` has the one that stands for each item that gets a verdict.
    """

    def __init__(
        self,
        population: Population,
        base: Agent,
        games_a_second: float,
        subjects: dict[Item, int],
        dealing: Dealing | None = None,
    ) -> None:
        assert base.plan
        self.population = population
        self.game = population.played
        self.catalogue = catalogue_of(population.game)
        self.base = base
        self._opponent = replace(base, epsilon=_RANDOM_MOVES_IN_1000)
        self.games_a_second = games_a_second
        self.subjects = subjects
        self.dealing = dealing or dealing_for(self.game, self.catalogue, subjects)
        self._length = base.plan.length
        self._start = Candidate(plan_space(self.game.program).point_of(base.plan.priorities))
        self._workers: list[tuple[PlanWorker, Commitment]] = []

    def affordable(self, part: Part) -> int:
        """In games between plans."""
        return part.affordable(self.games_a_second / PLAN_GAMES_A_GAME) * PLAN_GAMES_A_GAME

    def terms(self, subjects: Sequence[int], banned: Sequence[int] = ()) -> Terms:
        """A subject that draws give out is dealt to the seat, which is made to take it. A plan would soon stop."""
        dealt = tuple(one for one in subjects if one in self.dealing.dealt)
        return self._with_forced(Terms(tuple(subjects), dealt, tuple(banned)), dealt)

    def forcing(self, subjects: Sequence[int], banned: Sequence[int] = ()) -> Terms:
        """For a player that does not know to take them."""
        return self._with_forced(self.terms(subjects, banned), subjects)

    def _with_forced(self, terms: Terms, subjects: Sequence[int]) -> Terms:
        forced = tuple(one for one in subjects if one not in terms.banned)
        gateways = dict.fromkeys(other for one in forced for other in self.dealing.gateways.get(one, ()))
        return terms._replace(forced=forced, gateways=tuple(gateways))

    def restored(self, agent: Agent, subjects: Sequence[int]) -> Specialist:
        assert agent.plan
        candidate = Candidate(plan_space(self.game.program).point_of(agent.plan.priorities))
        return Specialist(tuple(subjects), self.terms(subjects), candidate)

    def uncommitted(self, terms: Terms) -> Specialist:
        return Specialist((), terms, self._start).under(terms)

    def committed_to(self, subjects: Sequence[int]) -> Specialist:
        """If the base plan's ways seldom bring the items up, it forgets most of them, and so comes upon new ones."""
        names = [self.catalogue.all[one].item for one in subjects]
        for keep in (_CONFIG.plan_keep, _KEEP_IF_IT_NEVER_COMES_UP):
            candidate = committed(self.game.program, self._start, names, keep)
            specialist = Specialist(tuple(subjects), self.terms(subjects), candidate)
            if self._sample(self.pairing(specialist), range(_PILOT_GAMES), 0).use_rate >= 0.5:
                break
        return specialist

    def agent_of(self, specialist: Specialist) -> Agent:
        return Agent("plan", self.base.reward, specialist.candidate.plan(self.game.program, self._length))

    def pairing(self, specialist: Specialist, opponent: Entrant | None = None) -> Pairing:
        return Pairing(self.agent_of(specialist), specialist.terms, opponent or self._opponent)

    def train(self, specialists: Sequence[Specialist], games: int, part: Part, opponents: Sequence[Agent] = ()) -> None:
        """Each plays about so many games against the base plan, or against other plans."""
        steps, seed = max(1, games // _GAMES_A_STEP), self.population.fresh_seed()
        faced = [] if has_one_side(self.game.program) else list(opponents or [self._opponent])

        def train_one(index: int, thread: int) -> None:
            worker, commitment = self._workers[thread]
            commitment.impose(specialists[index].terms)
            worker.set_up(faced, self.base.reward, self._length)
            worker.train(specialists[index].candidate, steps, derive(seed, index), 0, 0)

        with Threads(self.population.budget.effort.jobs) as threads:
            while len(self._workers) < threads.count:
                worker = PlanWorker(self.game, _CONFIG, ())
                commitment = Commitment.installed_in(worker.rollout, self.catalogue.subjects, self.dealing.table)
                self._workers.append((worker, commitment))
            for some in _in_chunks(len(specialists), 2 * threads.count):
                threads.run(partial(train_one, index) for index in some)
                part.count(len(some) * steps * _GAMES_A_STEP / PLAN_GAMES_A_GAME)

    def play(self, pairings: Sequence[Pairing], deals: int, part: Part) -> list[Sample]:
        """All on the same fresh deals."""
        seed, samples = self.population.fresh_seed(), [Sample() for _ in pairings]

        def play_one(index: int, thread: int) -> None:
            samples[index] = self._sample(pairings[index], range(deals), seed)

        with Threads(self.population.budget.effort.jobs) as threads:
            for some in _in_chunks(len(pairings), 2 * threads.count):
                threads.run(partial(play_one, index) for index in some)
                part.count(sum(deals / _games_a_game(pairings[index]) for index in some))
        return samples

    def _arena(self, pairing: Pairing, keeps_every_draw: bool = False) -> tuple[Arena, Commitment]:
        arena = Arena(self.game, [pairing.entrant, pairing.opponent], self.population.longest, self.base.reward)
        commitment = Commitment.installed_in(arena.rollout, self.catalogue.subjects, self.dealing.table)
        commitment.impose(pairing.terms)
        commitment.keeps_every_draw = keeps_every_draw
        arena.take_changes()
        return arena, commitment

    def _play_deal(self, arena: Arena, seed: int, deal: int) -> SeatResult:
        """Each deal is played from every seat in turn."""
        players = self.game.program.players
        seating = [COMMITTED_POLICY if has_one_side(self.game.program) else _OPPONENT] * players
        seating[deal % players] = COMMITTED_POLICY
        results = arena.play(seating, derive(seed, deal // players) >> 1)
        return results[deal % players] if results else _UNFINISHED

    def _sample(self, pairing: Pairing, deals: range, seed: int) -> Sample:
        (arena, commitment), sample = self._arena(pairing), Sample()
        for deal in deals:
            sample.results.append(self._play_deal(arena, seed, deal))
            sample.used_all += NOT_TAKEN not in commitment.times_of_taking()
        return sample

    def habits(self, pairing: Pairing) -> dict[int, Habit]:
        arena, _ = self._arena(pairing)
        arena.rollout.observer = observer = HabitObserver.of(self.catalogue, arena.rollout.seating)
        arena.take_changes()
        moves = seats = 0
        for deal in range(games := _HABIT_GAMES if _games_a_game(pairing) > 1 else _HABIT_GAMES // 4):
            observer.clock[0] = 0
            self._play_deal(arena, 0, deal)
            moves += observer.clock[0]
            seats += list(arena.rollout.seating).count(COMMITTED_POLICY)
        return observer.habits(self.catalogue, seats, moves / games or 1)

    def whole_games(self, pairing: Pairing, count: int) -> list[list[int]]:
        """The numbers of all their moves and draws."""
        (arena, commitment), games = self._arena(pairing, keeps_every_draw=True), []
        for deal in range(count):
            self._play_deal(arena, 0, deal)
            games.append(list(commitment.steps[: commitment.step_count[0]]))
        return games

    def example(self, pairing: Pairing) -> Example | None:
        """If it can, a game that the entrant wins, at the move by which it has taken all the items of its terms."""
        arena, commitment = self._arena(pairing, keeps_every_draw=True)
        best: tuple[tuple[bool, bool], list[int], int] | None = None
        for deal in range(_TRIES_FOR_AN_EXAMPLE):
            result, times = self._play_deal(arena, 0, deal), commitment.times_of_taking()
            merit = NOT_TAKEN not in times, result.has_won
            if result is not _UNFINISHED and commitment.step_count[0] < MOST_STEPS and (not best or merit > best[0]):
                best = merit, list(commitment.steps[: commitment.step_count[0]]), max(times, default=NOT_TAKEN) + 1
                if all(merit):
                    break
        with suppress(RulesError):
            return best and example_of(self.population.game, 0, best[1], best[2])
        return None


def _games_a_game(pairing: Pairing) -> int:
    agents = [one for one in (pairing.entrant, pairing.opponent) if isinstance(one, Agent)]
    return 1 if any(agent.policy or agent.value for agent in agents) else PLAN_GAMES_A_GAME


def _in_chunks(count: int, size: int) -> list[range]:
    """Between two chunks, Ctrl-C is heard."""
    return [range(start, min(start + size, count)) for start in range(0, count, size)]
