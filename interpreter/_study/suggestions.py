"""For the top findings, the smallest change to one number that removes each, tried with bots that adapt.

A remedy measures a finding's size: above 1 or below -1 it would be reported, and 0 is ideal. Along each tunable, the
secant method looks for a size near 0.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from .._agents.agent import Agent
from .._agents.commitment import Terms
from .._agents.memory.augmented import AugmentedGame
from .._agents.search.solver import Solver, is_deterministic
from .._agents.specs import BotSpec
from .._api import Game
from .._base.diagnostics import RulesError, UsageError
from .experiments.combinations import LEAST_SYNERGY, Combination, try_pair
from .experiments.evidence import Evidence
from .experiments.plans import Restriction, best_without
from .experiments.population import Population
from .experiments.specialists import Specialists, deals_for
from .experiments.tunables import Tunable, item_tunables, seat_tunables, with_setting
from .experiments.variant_trial import try_variant
from .experiments.worth import Worth
from .findings.dominant_strategies import LOSES_WITHOUT, DominantPlan, StrongPair
from .findings.finding import Finding
from .findings.items import BlankItem, OddItem, least_gap
from .findings.seats import Claim, SeatAdvantage

_MOST_FINDINGS = 3
_TRIALS, _MOST_FOR_A_TUNABLE = 12, 5
_REMOVED = 0.7
"""The size at which a finding counts as removed. The margin lets a fresh run agree."""
_GROWN = 1.15
_SEAT_LEAD = 0.035
_LONGEST_STEP = 4
"""Times the step before."""


@dataclass
class Suggestion:
    """`set` is as for `--set`. It is None if no change was found."""

    set: str | None
    text: str


class _Remedy(NamedTuple):
    what: str
    tunables: list[Tunable]
    size: float
    measure: Callable[[Game], float]


class Adviser:
    """`best` is the best bot. It may spend this share of the budget."""

    def __init__(
        self, evidence: Evidence, population: Population, specialists: Specialists | None, best: BotSpec, share: float
    ) -> None:
        self.evidence = evidence
        self.population = population
        self.budget = population.budget
        self.specialists = specialists
        self.best = best
        self._share = share / _TRIALS
        self._end = self.budget.done + share
        self._trials_left = _TRIALS

    def suggestions(self, findings: list[Finding]) -> Iterator[Suggestion]:
        remedies = [remedy for finding in findings if (remedy := self._remedy(finding))][:_MOST_FINDINGS]
        for at, remedy in enumerate(remedies):
            yield self._suggestion(remedy, keep=2 * (len(remedies) - 1 - at))

    def _remedy(self, finding: Finding) -> _Remedy | None:
        game, catalogue = self.evidence.game, self.evidence.catalogue
        match finding:
            case SeatAdvantage() if self.evidence.solution and finding.seat:
                return _Remedy(f"{finding.seat}'s forced win", seat_tunables(game), 2, self._forced_win)
            case SeatAdvantage(claim=Claim() as claim) if not is_deterministic(game):
                what = f"the uneven share of {claim.row.name}" + " in the turn order" * (claim.section == "turn_order")
                return _Remedy(what, seat_tunables(game), claim.lead.value / _SEAT_LEAD, partial(self._lead, claim))
            case OddItem(worth=Worth() as worth) if (
                worth.subject.kind and worth.usual and type(finding) is not BlankItem
            ):
                what = f"the verdict on {worth.subject.item}"
                if abs(worth.gap) > least_gap(worth) or finding.topic == "useless":
                    size = math.copysign(max(1, abs(worth.gap) / least_gap(worth)), worth.gap)
                    return _Remedy(what, item_tunables(game, worth.subject), size, partial(self._gap, worth))
                return _Remedy(what, item_tunables(game, worth.subject), 2, partial(self._specialty, worth.number))
            case StrongPair(combination=Combination() as pair):
                one, other = (catalogue.all[at] for at in pair.trial.subjects)
                tunables = _by_turns(item_tunables(game, one), item_tunables(game, other))
                size = pair.trial.synergy.value / LEAST_SYNERGY
                return _Remedy(
                    f"the combination of {one.item} and {other.item}", tunables, size, partial(self._synergy, pair)
                )
            case DominantPlan() if restriction := self.evidence.restriction:
                subject = catalogue.all[restriction.subject]
                tunables = item_tunables(game, subject) if subject.kind else seat_tunables(game)
                size = self._dominance_of(restriction.wins.value)
                return _Remedy(
                    "the plan that beats all the rest", tunables, size, partial(self._dominance, restriction)
                )
        return None

    def _suggestion(self, remedy: _Remedy, keep: int) -> Suggestion:
        """It leaves `keep` trials for the later findings."""
        tried = []
        for tunable in remedy.tunables:
            sizes = self._along(remedy, tunable, keep)
            if good := [value for value, size in sizes.items() if abs(size) <= _REMOVED]:
                value = min(good, key=lambda one: abs(one - tunable.value))
                is_least = abs(value - tunable.value) == 1 or value + (1 if value < tunable.value else -1) in sizes
                text = f"Changing {tunable.name} from {tunable.value} to {value} removes {remedy.what}."
                return Suggestion(f"{tunable.name}={value}", text + " A smaller change may do." * (not is_least))
            tried += [f"{tunable.name}={value}" for value in sizes if value != tunable.value]
        if tried:
            return Suggestion(None, f"No change was found that removes {remedy.what}. Tried: {', '.join(tried)}.")
        why = "there was no time to try one" if remedy.tunables else "no parameter or field bears on it"
        return Suggestion(None, f"No change was found that removes {remedy.what}: {why}.")

    def _along(self, remedy: _Remedy, tunable: Tunable, keep: int) -> dict[int, float]:
        sizes, refused = {tunable.value: remedy.size}, set[int]()
        while len(sizes) <= _MOST_FOR_A_TUNABLE and self._trials_left > keep and not self.budget.is_past(self._end):
            if (value := _next_value(tunable, sizes, refused)) is None:
                break
            try:
                game = with_setting(self.evidence.game, tunable.name, value)
                self._trials_left -= 1
                sizes[value] = remedy.measure(game)
                if abs(sizes[value]) <= _REMOVED and self._trials_left > keep:  # it may have been luck
                    self._trials_left -= 1
                    sizes[value] = (sizes[value] + remedy.measure(game)) / 2
            except (RulesError, UsageError):
                refused.add(value)
        return sizes

    def _forced_win(self, game: Game) -> float:
        part = self.budget.part("trying a change", self._share)
        solution = Solver(game, table_bits=22).solve(part.seconds, part.positions) if Solver.can_try(game) else None
        return 0 if solution and solution.winner is None else 2

    def _lead(self, claim: Claim, game: Game) -> float:
        level = try_variant(game, self.population.fresh_seed(), self.budget, self._share, [self.best], True, ()).level
        lead = level and level.lead(claim.section, claim.row.name)
        return _size(lead.value, lead.error, _SEAT_LEAD, claim.lead.value) if lead else claim.lead.value / _SEAT_LEAD

    def _gap(self, worth: Worth, game: Game) -> float:
        seed, items = self.population.fresh_seed(), [worth.subject.item]
        worths = try_variant(game, seed, self.budget, self._share, [self.best], False, items).worths
        if not (now := next((one for one in worths if one.number == worth.number and one.usual), None)):
            return -2  # what nobody can afford is weak
        return _size(now.gap, now.gap_error, least_gap(worth), worth.gap)

    def _adapted(self, game: Game, *plans: Agent) -> tuple[Specialists, list[Agent]]:
        """The specialists of the changed game, and these plans as they play it."""
        old, population = self.specialists, Population(game, self.population.fresh_seed(), self.budget)
        assert old
        base, *others = (population.agent_of(self.population.spec_for("plan", one)) for one in (old.base, *plans))
        dealing = old.dealing if _draws(population.played) == _draws(old.game) else None
        return Specialists(population, base, old.games_a_second, old.subjects, dealing), others

    def _synergy(self, pair: Combination, game: Game) -> float:
        assert self.specialists
        specialists, (plan,) = self._adapted(game, self.specialists.agent_of(pair.trial.arms[0]))
        part = self.budget.part("trying a change", self._share)
        trial = try_pair(
            specialists, specialists.restored(plan, pair.trial.subjects), specialists.affordable(part), part
        )
        return max(0, trial.synergy.value) / LEAST_SYNERGY

    def _specialty(self, subject: int, game: Game) -> float:
        assert self.specialists
        before = self.evidence.specialties[subject]
        specialists, (plan,) = self._adapted(game, self.specialists.agent_of(before.specialist))
        part = self.budget.part("trying a change", self._share)
        own, games = specialists.restored(plan, [subject]), specialists.affordable(part)
        control = specialists.uncommitted(specialists.terms([subject], banned=[subject]))
        specialists.train([own, control], games // 3, part)
        with_it, without = specialists.play(list(map(specialists.pairing, (own, control))), deals_for(games / 6), part)
        return 2 * max(0, with_it.above(without).value) / before.gain.value

    def _dominance(self, restriction: Restriction, game: Game) -> float:
        specialists, (plan,) = self._adapted(game, restriction.plan)
        part = self.budget.part("trying a change", self._share)
        adapted = specialists.restored(plan, ()).under(Terms())
        specialists.train([adapted], specialists.affordable(part) // 2, part, [plan])
        return self._dominance_of(
            best_without(specialists, specialists.agent_of(adapted), restriction.subject, part).value
        )

    def _dominance_of(self, wins: float) -> float:
        return max(0, 1 - wins / self.evidence.even) / (1 - LOSES_WITHOUT)


def _draws(game: AugmentedGame) -> list[range | None]:
    return [point.outcomes if point.drawn else None for point in game.program.yield_points]


def _size(value: float, error: float, unit: float, before: float) -> float:
    """What lies within the noise of a trial counts as small, as long as it is far less than it was before."""
    return value / max(unit, min(2.5 * error, 0.6 * abs(before)))


def _by_turns(one: list[Tunable], other: list[Tunable]) -> list[Tunable]:
    ranked = [(at, tunable) for tunables in (one, other) for at, tunable in enumerate(tunables)]
    return list(dict.fromkeys(tunable for _, tunable in sorted(ranked, key=lambda pair: pair[0])))


def _next_value(tunable: Tunable, sizes: dict[int, float], refused: set[int]) -> int | None:
    """None when there is nothing more to learn along this tunable."""
    origin, first = tunable.value, sizes[tunable.value]
    least = tunable.least if origin >= tunable.least else -math.inf
    if len(sizes) == 1:
        step = tunable.weakens * (1 if first > 0 else -1) * max(1, math.ceil(abs(origin) / 2))
        step *= max(1, min(round(abs(first) / 2), _LONGEST_STEP)) if step > 0 and tunable.is_a_price else 1
        steps = [step] if tunable.is_a_price else [step, -step]
        return next((one for one in (origin + own for own in steps) if one >= least and one not in refused), None)
    # The way from the origin on which the size falls, and the values along it, the nearest first.
    probe = list(sizes)[1]
    has_grown = sizes[probe] / first > _GROWN
    way = (1 if probe > origin else -1) * (-1 if has_grown and not tunable.is_a_price else 1)
    line = sorted((one for one in sizes if (one - origin) * way >= 0), key=lambda one: abs(one - origin))
    target = math.copysign(_REMOVED / 2, first)
    beyond = next((one for one in line if sizes[one] * math.copysign(1, first) <= _REMOVED), None)
    if beyond is not None:
        before = line[line.index(beyond) - 1]
        if abs(beyond - before) == 1:
            return None
        part = min(1, (sizes[before] - target) / (sizes[before] - sizes[beyond]))
        if abs(sizes[beyond]) > _REMOVED:  # it has overshot, perhaps to where the size levels off
            part = min(part, 0.5)
        value = before + way * max(1, min(round(abs(beyond - before) * part), abs(beyond - before) - 1))
    else:
        last, other = line[-1], line[-2] if len(line) > 1 else probe
        slope, longest = (sizes[last] - sizes[other]) / (last - other), _LONGEST_STEP * abs(last - other)
        wanted = abs((sizes[last] - target) / slope) if slope * way * first < 0 else longest
        value = int(max(least, last + way * max(1, min(round(wanted), longest))))
    value = value if tunable.most is None else min(value, tunable.most)
    return None if value in sizes or value in refused else value
