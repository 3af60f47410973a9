"""Pairs of items that are worth far more together than apart.

Likely pairs get a committed plan each, and successive halving keeps the best. For each of those, four plans are trained
apart: with both items, with either, and with neither. That is a 2 × 2 factorial design.
"""

from collections.abc import Sequence
from typing import NamedTuple

from ..._agents.agent import Agent
from ..._agents.commitment import Terms
from ..running.budget import Part
from ..statistics import Mean
from .examples import Example
from .interactions import likely_pairs
from .specialists import Pairing, Sample, Specialist, Specialists, deals_for
from .specialties import Specialty

LEAST_SYNERGY = 0.3
"""In the bots' reward, whose spread over games is about 1."""
FINALISTS = 3
_TIMES_THE_SUM = 1.5
"""Two items together must be worth this many times the sum of what each is worth alone."""
_FIRST_LOOK = (450, 1_300)
"""The fewest games for a pair, and enough."""
_PAIRS_WANTED = 30
_WORTH_A_FINAL = 0.4
"""Of the best pair's score."""
_FIRST_ROUND, _LATER_ROUNDS, _FINAL = 0.45, 0.25, 0.3
_FOR_TRAINING = 0.75
_FEWEST_DEALS_TO_CONFIRM = 180
_OFTEN = 0.3
_MOST_COMPANIONS = 6
Pair = tuple[int, int]


class PairTrial(NamedTuple):
    """`arms` are the plans with both items, the first, the second and neither. `synergy` is in rewards."""

    subjects: Pair
    arms: list[Specialist]
    synergy: Mean


class Combination(NamedTuple):
    """`samples` are one seat's games among copies of the best bot, in the order of the arms."""

    trial: PairTrial
    samples: list[Sample]
    agent: Agent
    example: Example | None


def candidates(specialists: Specialists, specialties: dict[int, Specialty]) -> list[Pair]:
    """First the items that the best specialists took up beside their own, and then those whose rules fit together."""
    subjects = {item: at for item, at in specialists.subjects.items() if specialists.catalogue.all[at].is_acquired}
    pairs: list[Pair] = []
    usual = specialists.habits(specialists.pairing(specialists.uncommitted(Terms())))
    acquired = [(at, one) for at, one in specialties.items() if at in subjects.values()]
    best = sorted(acquired, key=lambda entry: -entry[1].gain.value)[:_MOST_COMPANIONS]
    for subject, specialty in best:
        habits = specialists.habits(specialists.pairing(specialty.specialist))
        gains = {
            other: habit.times**0.5 - (usual[other].times ** 0.5 if other in usual else 0)
            for other, habit in habits.items()
            if other != subject and other in subjects.values()
        }
        companions = sorted(gains, key=gains.__getitem__, reverse=True)[:2]
        pairs += [(subject, other) for other in companions if gains[other] > 0.3]
    pairs += [(subjects[one], subjects[other]) for one, other in likely_pairs(specialists.catalogue.rules, subjects)]
    return list(dict.fromkeys((min(pair), max(pair)) for pair in pairs))


def search_for_pairs(specialists: Specialists, pairs: Sequence[Pair], part: Part) -> tuple[list[PairTrial], int]:
    """The finalists, and how many of the first pairs were tried."""
    games = specialists.affordable(part)
    first_look = max(_FIRST_LOOK[0], min(games * _FIRST_ROUND / _PAIRS_WANTED, _FIRST_LOOK[1]))
    if not (pairs := pairs[: int(games * _FIRST_ROUND / first_look)]):
        return [], 0
    field = [specialists.committed_to(pair) for pair in pairs]
    control = specialists.uncommitted(Terms())
    sizes = [max(FINALISTS, len(field) // 4), max(FINALISTS, len(field) // 12), FINALISTS]
    for share, size in zip((_FIRST_ROUND, _LATER_ROUNDS / 2, _LATER_ROUNDS / 2), sizes, strict=True):
        each = games * share / (len(field) + 1)
        specialists.train([*field, control], round(each * _FOR_TRAINING), part)
        scores = _first_scores(specialists, field, control, deals_for(each * (1 - _FOR_TRAINING) / 4), part)
        best = sorted(range(len(field)), key=lambda at: -scores[at])[:size]
        field, scores = [field[at] for at in best], [scores[at] for at in best]
    least = _WORTH_A_FINAL * max(0, scores[0])
    field = [field[0], *(one for one, score in zip(field[1:], scores[1:], strict=True) if score > least)]
    return [try_pair(specialists, both, games * _FINAL / len(field), part) for both in field], len(pairs)


def _bans(pair: Sequence[int]) -> list[Sequence[int]]:
    return [(), pair[1:], pair[:1], pair]


def _first_scores(
    specialists: Specialists, field: list[Specialist], control: Specialist, deals: int, part: Part
) -> list[float]:
    """By ablation: what the plan loses without either item, or what it gains on an uncommitted one if that is less."""
    pairings = []
    for both in field:
        for plan, banned in zip((both, both, both, control), _bans(both.subjects), strict=True):
            pairings.append(specialists.pairing(plan.under(specialists.terms(both.subjects, banned))))
    samples = specialists.play(pairings, deals, part)
    return [
        min(samples[at].above(other).value for other in samples[at + 1 : at + 4]) for at in range(0, len(samples), 4)
    ]


def try_pair(specialists: Specialists, both: Specialist, games: float, part: Part) -> PairTrial:
    """The lesser arms each start twice, from the base plan and from the pair's, and keep the better."""
    first, second = both.subjects
    starts = [both]
    for banned in _bans(both.subjects)[1:]:
        terms = specialists.terms(both.subjects, banned)
        starts += specialists.uncommitted(terms), both.under(terms)
    each = games / len(starts)
    specialists.train(starts, round(each * _FOR_TRAINING), part)
    samples = specialists.play(list(map(specialists.pairing, starts)), deals_for(each * (1 - _FOR_TRAINING)), part)
    kept = [0, *(max(at, at + 1, key=lambda one: samples[one].reward.value) for at in (1, 3, 5))]
    together, *alone, neither = (samples[at] for at in kept)
    useful = [one for one in alone if one.reward.value > neither.reward.value]
    differences = []
    for deal, result in enumerate(together.results):
        base = neither.results[deal].reward
        apart = sum(one.results[deal].reward - base for one in useful)
        differences.append(result.reward - base - _TIMES_THE_SUM * apart)
    return PairTrial((first, second), [starts[at] for at in kept], Mean.of(differences))


def against_the_best(specialists: Specialists, trial: PairTrial, best: Agent, games: float, part: Part) -> Combination:
    """Each arm is played by its plan, by the best bot, and by that bot when it is made to take the items.

    Of those that take them, the one that does best counts.
    """
    pairings: list[Pairing] = []
    for arm, banned in zip(trial.arms, _bans(trial.subjects), strict=True):
        pairings.append(specialists.pairing(arm, best))
        pairings += (
            Pairing(best, terms(trial.subjects, banned), best) for terms in (specialists.terms, specialists.forcing)
        )
    samples = specialists.play(pairings, deals_for(games / 3 / len(pairings)), part)

    def merit(at: int) -> tuple[bool, float]:
        return samples[at].use_rate >= _OFTEN, samples[at].reward.value

    kept = [pairings[max(range(at, at + 3), key=merit)] for at in range(0, len(samples), 3)]
    # On fresh deals, since the best of three was also the luckiest.
    samples = specialists.play(kept, max(_FEWEST_DEALS_TO_CONFIRM, deals_for(games * 2 / 3 / len(kept))), part)
    assert isinstance(kept[0].entrant, Agent)
    return Combination(trial, samples, kept[0].entrant, specialists.example(kept[0]))
