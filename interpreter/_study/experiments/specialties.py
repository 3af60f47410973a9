"""What each item is worth to a plan that is committed to it."""

from collections.abc import Sequence
from typing import NamedTuple

from ..._agents.commitment import Terms
from ..running.budget import Part
from ..statistics import Mean
from .specialists import Pairing, Specialist, Specialists, deals_for

_FEWEST_GAMES_EACH = 1_000
_FOR_TRAINING = 0.7


class Specialty(NamedTuple):
    """`gain` is in rewards. It is the lesser of two gaps: to an uncommitted plan, and to its own plan under a ban.

    The first alone would credit the item with whatever else its plan found, and the second with what a ban breaks.
    """

    specialist: Specialist
    gain: Mean
    reward: float
    use_rate: float


def specialise(specialists: Specialists, subjects: Sequence[int], part: Part) -> dict[int, Specialty]:
    """For as many of the first subjects as the part can afford."""
    games = specialists.affordable(part)
    if not (subjects := subjects[: games // _FEWEST_GAMES_EACH]):
        return {}
    each = games // (len(subjects) + 1)
    trained = [specialists.committed_to([subject]) for subject in subjects]
    control = specialists.uncommitted(Terms())
    specialists.train([*trained, control], round(each * _FOR_TRAINING), part)
    pairings: list[Pairing] = []
    for subject, specialist in zip(subjects, trained, strict=True):
        banned = specialists.terms([subject], banned=[subject])
        pairings += map(specialists.pairing, (specialist, specialist.under(banned), control.under(banned)))
    samples = specialists.play(pairings, deals_for(each * (1 - _FOR_TRAINING) / 3), part)
    found = {}
    for at, subject in enumerate(subjects):
        own, *without = samples[3 * at : 3 * at + 3]
        found[subject] = Specialty(trained[at], min(map(own.above, without)), own.reward.value, own.use_rate)
    return found
