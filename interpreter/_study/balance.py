"""`balance`: the whole study of one game. Whatever is done when it stops can be reported."""

from dataclasses import dataclass, fields
from functools import partial

from .._agents.agent import Agent
from .._agents.commitment import Terms
from .._agents.search.solver import Solver, is_deterministic
from .._agents.specs import BotSpec
from .._api import Game, rules_of
from .experiments import combinations, plans
from .experiments.combinations import PairTrial
from .experiments.counterfactual import OFFERED
from .experiments.evidence import Evidence
from .experiments.habits import in_words, most_telling, telling
from .experiments.levels import LONGER, NOVICE, Level, pooled
from .experiments.loops import find_loops
from .experiments.population import Population, spec_of
from .experiments.shape import Shapes, shape_of, share_of_the_deal
from .experiments.specialists import Pairing, Specialists, deals_for, search_for_plans
from .experiments.specialties import specialise
from .experiments.summary import subject
from .experiments.worth import closer_weights, first_weights, is_suspect, judged_items, weigh
from .findings.balance import findings_in
from .findings.items import outliers
from .running.budget import Budget
from .running.sums import FailedGame, Sums
from .statistics import ALPHA
from .suggestions import Adviser, Suggestion
from .wording import lower_first, percent, proved_result

_BOTS = 5
_MOST_STRATEGIES = 3
_MOST_SHAPES = 3_000
_RUNGS = (5, 20, 80)
"""As in `mcts:N`. Each is about four times the search of the one before."""
_GAMES_FOR_A_BOT_ON_A_RUNG = 12
_FAR_BEHIND = 0.25
"""A bot that wins less than this against the best does not weigh the items."""
_SPECIALISTS_CONFIRMED = 3


@dataclass
class _Shares:
    """Of the budget, in proportion. A part that a game has no use for gets none."""

    lesser_levels: float = 1.5
    proof: float = 25
    each_bot: float = 5
    each_level: float = 0.8
    plan_search: float = 3
    specialists: float = 6
    pairs: float = 13
    plan_league: float = 2
    round_robin: float = 1
    longer: float = 6
    challenges: float = 2
    rival: float = 4
    ladder: float = 30
    trials: float = 11
    confirmations: float = 3
    ways: float = 3
    loops: float = 0.5
    shape: float = 1.5
    suggestions: float = 18

    @classmethod
    def of(cls, evidence: Evidence, whole: float) -> "_Shares":
        own, game, catalogue = cls(), evidence.game, evidence.catalogue
        has_items = any(one.job for one in catalogue.all)
        if not Solver.can_try(game):
            own.proof = 0
        if not is_deterministic(game) or evidence.has_one_side:
            own.ladder = 0
        if not has_items:
            own.specialists = own.pairs = own.confirmations = 0
            own.trials = 3
        if not has_items and len({one.option for one in catalogue.all} - catalogue.idle) < 2:
            own.plan_search = own.plan_league = own.ways = own.loops = 0
        if evidence.has_one_side:
            own.challenges = own.rival = 0
        total = sum(vars(own).values()) + (_BOTS - 1) * own.each_bot + (_BOTS + 1) * own.each_level
        return cls(*(getattr(own, field.name) * whole / total for field in fields(cls)))


class BalanceStudy:
    """It may spend this share of the budget."""

    def __init__(self, game: Game, seed: int, budget: Budget, share: float = 1) -> None:
        self.game = game
        self.budget = budget
        self.population = Population(game, seed, budget)
        self.evidence = Evidence(game)
        self.suggestions: list[Suggestion] = []
        self.best: BotSpec | None = None
        self._shares = _Shares.of(self.evidence, share)
        self._end = budget.done + share
        self._lesser: dict[str, BotSpec] = {}
        self._specialists: Specialists | None = None
        self._pairs: list[PairTrial] = []
        self._plans: list[Agent] = []

    @property
    def failures(self) -> list[FailedGame]:
        """Those that the named bots met can be repeated, so they come first."""
        return sorted(self.population.failures, key=lambda one: any(bot.endswith(".bot") for bot in one.bots))

    def run(self) -> None:
        """The plans come before most of the bots, so that those can start from what the plans have found."""
        names = ["random", *list(rules_of(self.game).strategies)[:_MOST_STRATEGIES]]
        for name in names:
            self._add_lesser_level(name, BotSpec(name), self._shares.lesser_levels / len(names))
        self.evidence.longest = self.population.longest
        self._add_bot(None)
        self._prove()
        self._search_with_plans()
        for at in range(_BOTS - 1):
            self._add_bot(self._plans[at % len(self._plans)] if self._plans else None)
        bots = self._find_the_best()
        self._test_the_best(bots[0])
        self._climb_the_ladder()
        self._weigh(bots)
        self._confirm_the_lines(bots)
        self._follow_games(bots)
        adviser = Adviser(self.evidence, self.population, self._specialists, bots[0], self._shares.suggestions)
        for suggestion in adviser.suggestions(findings_in(self.evidence)):
            self.suggestions.append(suggestion)
        if not self.suggestions and not is_deterministic(self.game):
            self._play_the_levels_again(self._shares.suggestions)
        self.budget.skip(max(0, self._end - self.budget.done))

    def _play_the_levels_again(self, share: float) -> None:
        """With nothing to mend, the time goes to a closer look at the seats."""
        evidence, bots = self.evidence, self.population.bots
        assert self.best
        for at, bot in enumerate(bots):
            evidence.bots[at] = self.population.level(evidence.bots[at].name, bot, share / (len(bots) + 1))
        evidence.longer = self.population.level(LONGER, self.best, share / (len(bots) + 1))

    def _tell_of(self, bots: str, level: Level) -> None:
        sections = level.compared() if level.games else {}
        if section := next((one for one in ("sides", "turn_order", "seats") if one in sections), None):
            row = sections[section][0]
            share = f"{percent(row.win_rate.value)}, where {percent(level.even(section))} is even"
            self.budget.watcher.tell(f"{subject(section, row.name)} wins {share}, between {bots}.")

    def _add_lesser_level(self, name: str, bot: BotSpec, share: float) -> None:
        self._lesser[name] = bot
        self.evidence.lesser.append(self.population.level(name, bot, share))
        self._tell_of(f"`{name}` bots", self.evidence.lesser[-1])

    def _add_bot(self, start: Agent | None) -> None:
        population, evidence, shares = self.population, self.evidence, self._shares
        result = population.add_bot(shares.each_bot, start)
        bot = population.bots[-1]
        evidence.bots.append(population.level(bot.name.removesuffix(".bot"), bot, shares.each_level))
        evidence.games_learned.append(result.games)
        self._tell_of(f"copies of learned bot {len(evidence.bots)}", evidence.bots[-1])
        if len(evidence.bots) == 1:
            self._add_lesser_level(NOVICE, population.spec_for("novice", result.leaders[1]), shares.each_level)

    def _prove(self) -> None:
        if not self._shares.proof:
            return
        part = self.budget.part("looking for a proof", self._shares.proof)
        solver, steps = Solver(self.game, table_bits=24 if part.positions > 1e7 else 20), 50
        for step in range(steps):
            if solution := solver.solve(part.seconds / steps, part.positions / steps):
                self.budget.watcher.tell(f"Proved: with perfect play, {proved_result(solution.winner)}.")
                self.evidence.solution = solution
                self.budget.skip(self._shares.ladder)
                return
            part.advance(step / steps)

    def _search_with_plans(self) -> None:
        population, evidence, shares, part = self.population, self.evidence, self._shares, self.budget.part
        if not shares.plan_search:
            return
        surveyed = population.survey([*population.bots, population.uniform_bot()], shares.plan_search / 10)
        subjects = judged_items(evidence.catalogue, surveyed)
        base, speed = search_for_plans(population, part("searching for plans", shares.plan_search * 9 / 10))
        self._specialists = specialists = Specialists(population, base, speed, subjects)
        offered = specialists.dealing.offered | {at for at in subjects.values() if surveyed.count(OFFERED, at)}
        specialists.subjects = subjects = {item: at for item, at in subjects.items() if at in offered}
        if habits := telling(specialists.habits(Pairing(base, Terms(), base)), evidence.catalogue):
            self.budget.watcher.tell(f"The best simple plan so far: {lower_first(in_words(most_telling(habits)))}.")
        if shares.specialists:
            own = part("training a specialist in each item", shares.specialists)
            evidence.specialties = specialise(specialists, list(subjects.values()), own)
            own = part("searching for combinations", shares.pairs)
            pairs = combinations.candidates(specialists, evidence.specialties)
            self._pairs, evidence.pairs_tried = combinations.search_for_pairs(specialists, pairs, own)
        for trial in self._promising_pairs():
            names = " and ".join(evidence.catalogue.all[at].item for at in trial.subjects)
            self.budget.watcher.tell(f"{names} look like a strong combination.")
        singles = sorted(evidence.specialties.values(), key=lambda one: -one.reward)
        field = [*(trial.arms[0] for trial in self._pairs), *(one.specialist for one in singles)]
        self._plans = plans.best_plans(specialists, field, part("matching the plans", shares.plan_league))

    def _promising_pairs(self) -> list[PairTrial]:
        return [trial for trial in self._pairs if trial.synergy.value >= combinations.LEAST_SYNERGY]

    def _find_the_best(self) -> list[BotSpec]:
        """The best learns for longer. Gives it first, and then those of the others that are not far behind."""
        population, evidence, shares = self.population, self.evidence, self._shares
        agents = list(map(population.agent_of, population.bots))
        tournament = population.round_robin(agents, self.budget.part("matching the bots", shares.round_robin))
        leader, *others = sorted(range(len(agents)), key=tournament.rating, reverse=True)
        result = population.learn("the best bot for longer", shares.longer, agents[leader])
        self.best = best = spec_of("best", result.bot_file(evidence.games_learned[leader]))
        evidence.longer = population.level(LONGER, best, shares.each_level)
        if shares.challenges:
            evidence.former_best = population.challenge("before", population.bots[leader], best, shares.challenges / 3)
        near = [at for at in others if at in others[:2] or tournament.edge(at, leader).share >= _FAR_BEHIND]
        return [best, *(population.bots[at] for at in near)]

    def _test_the_best(self, best: BotSpec) -> None:
        population, evidence, shares = self.population, self.evidence, self._shares
        if not shares.rival:
            return
        for name, bot in self._lesser.items():
            evidence.challenges.append(
                population.challenge(name, bot, best, shares.challenges * 2 / 3 / len(self._lesser))
            )
        agent = population.agent_of(best)
        result = population.learn("a rival of the best bot", shares.rival * 0.8, agent, [agent])
        evidence.rival = population.challenge("rival", spec_of("rival", result.bot_file()), best, shares.rival * 0.2)
        evidence.rival.games_learned = result.games

    def _climb_the_ladder(self) -> None:
        population, effort = self.population, self.budget.effort
        if not self._shares.ladder or self.evidence.solution:
            return
        seconds_a_game = population.seconds_a_game
        for at, playouts in enumerate(_RUNGS):
            share, cost = self._shares.ladder * 2**at / (2 ** len(_RUNGS) - 1), 4 ** (at + 1)
            fewest = _GAMES_FOR_A_BOT_ON_A_RUNG * _BOTS
            if effort.games:
                is_affordable = effort.games * share >= fewest * cost
            else:
                is_affordable = 1.5 * effort.seconds * effort.jobs * share >= fewest * 4 * seconds_a_game
            if not is_affordable:
                self.budget.skip(share)
                continue
            name = f"mcts:{playouts}"
            searching = [BotSpec(f"{name}:{bot.name}", bot.source) for bot in population.bots]
            rung = pooled(name, [population.level(bot.name, bot, share / _BOTS, cost) for bot in searching])
            self.evidence.ladder.append(rung)
            self._tell_of(f"the bots with `{name}`", rung)
            seconds_a_game = population.seconds_a_game

    def _weigh(self, bots: list[BotSpec]) -> None:
        population, evidence, share = self.population, self.evidence, self._shares.trials
        evidence.tried = tried = population.survey(bots, share * 0.04)
        population.try_out(tried, first_weights(evidence.catalogue), share * 0.48)
        evidence.worths = weigh(evidence.catalogue, tried)
        for worth in outliers(evidence.worths, ALPHA)[:6]:
            self.budget.watcher.tell(f"{worth.subject.item} looks too {'strong' if worth.gap > 0 else 'weak'}.")
        population.try_out(tried, closer_weights(evidence.catalogue, evidence.worths), share * 0.48)
        evidence.worths = weigh(evidence.catalogue, tried)

    def _confirm_the_lines(self, bots: list[BotSpec]) -> None:
        """What the plans found against each other is now played against the best bot."""
        population, evidence, shares, specialists = self.population, self.evidence, self._shares, self._specialists
        if not specialists:
            return
        agents = list(map(population.agent_of, bots))
        if shares.confirmations:
            self._confirm_the_items(specialists, agents[0])
        part = self.budget.part("comparing the ways to win", shares.ways)
        even = 0 if evidence.has_one_side else evidence.even
        evidence.ways, evidence.restriction = plans.ways_to_win(specialists, agents, self._plans, even, part)
        part = self.budget.part("looking for loops", shares.loops)
        groups = [*(trial.subjects for trial in self._pairs), *([one] for one in specialists.subjects.values())]
        pairings = [Pairing("random", specialists.forcing(group), "random") for group in [(), *groups]]
        pairings = [*(specialists.pairing(trial.arms[0]) for trial in self._pairs), *pairings]
        count = max(20, min(part.affordable(100), 300))
        games = (
            game
            for one in pairings[: count // 3]
            for game in specialists.whole_games(one, max(3, count // len(pairings)))
        )
        evidence.loops = find_loops(self.game, games)

    def _confirm_the_items(self, specialists: Specialists, best: Agent) -> None:
        evidence, share = self.evidence, self._shares.confirmations
        suspects = [one.number for one in evidence.worths if one.gap < 0 and is_suspect(one)]
        unheard = [one for one in suspects if one in specialists.subjects.values() and one not in evidence.specialties]
        evidence.specialties |= specialise(specialists, unheard, self.budget.part("training specialists", share / 3))
        part = self.budget.part("playing the specialists", share * 2 / 3)
        games, pairs = self.population.affordable(part), self._promising_pairs()
        for trial in pairs:
            evidence.combinations.append(
                combinations.against_the_best(specialists, trial, best, 0.7 * games / len(pairs), part)
            )
        top = sorted(evidence.specialties, key=lambda at: -evidence.specialties[at].gain.value)[:_SPECIALISTS_CONFIRMED]
        pairings = [specialists.pairing(evidence.specialties[at].specialist, best) for at in top]
        samples = specialists.play(pairings, deals_for(0.3 * games / _SPECIALISTS_CONFIRMED), part)
        evidence.specialists_wins = {at: sample.wins for at, sample in zip(top, samples, strict=True)}

    def _follow_games(self, bots: list[BotSpec]) -> None:
        population, sums = self.population, Sums()
        work = partial(Shapes, [self.game], tuple(bots), population.fresh_seed(), longest=population.longest)
        self.budget.play("following games", self._shares.shape, work, sums, 3, _MOST_SHAPES)
        self.evidence.shape = shape_of(self.game, sums)
        self.evidence.luck = share_of_the_deal(self.game, sums)
