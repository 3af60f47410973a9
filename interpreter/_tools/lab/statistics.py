"""Estimates with 95% intervals, and tests that allow for the number of comparisons."""

import math
from collections.abc import Sequence
from statistics import NormalDist
from typing import NamedTuple

from .sums import Moments

_Z = NormalDist().inv_cdf(0.975)
_SMALL_SAMPLE_T = (12.706, 4.303, 3.182, 2.776)
FALSE_FINDINGS = 0.05
FEWEST_GAMES_FOR_A_FINDING = 30


class Estimate(NamedTuple):
    """With a single game a mean has no interval."""

    value: float
    low: float | None
    high: float | None


def rate(successes: float, trials: float) -> Estimate:
    """Wilson's interval. For shared wins it is a little wide."""
    if not trials:
        return Estimate(0.0, 0.0, 1.0)
    share, pull = successes / trials, _Z * _Z / trials
    middle, reach = share + pull / 2, math.sqrt(pull * (share * (1 - share) + pull / 4))
    return Estimate(
        share, max(0.0, min(share, (middle - reach) / (1 + pull))), min(1.0, max(share, (middle + reach) / (1 + pull)))
    )


def _standard_error(moments: Moments) -> float:
    games, total, squares = moments
    return math.sqrt((games * squares - total * total) / (games * games * (games - 1)))


def mean(moments: Moments, scale: int = 1) -> Estimate:
    """Student's interval."""
    value, freedom = moments.total / (max(1, moments.games) * scale), moments.games - 1
    if freedom < 1:
        return Estimate(value, None, None)
    t = _Z + (_Z**3 + _Z) / (4 * freedom) + (5 * _Z**5 + 16 * _Z**3 + 3 * _Z) / (96 * freedom**2)
    t += (3 * _Z**7 + 19 * _Z**5 + 17 * _Z**3 - 15 * _Z) / (384 * freedom**3)
    reach = (_SMALL_SAMPLE_T[freedom - 1] if freedom <= len(_SMALL_SAMPLE_T) else t) * _standard_error(moments) / scale
    return Estimate(value, value - reach, value + reach)


def clustered_rate(chosen: int, wins: float, chosen_squared: int, product: float, wins_squared: float) -> Estimate:
    """A win rate over seats, of which several may be in one game. The seats count as fewer if they win together."""
    share = wins / chosen if chosen else 0.0
    spread = wins_squared - 2 * share * product + share * share * chosen_squared
    effective = (
        min(chosen, share * (1 - share) * chosen * chosen / spread)
        if spread > 1e-9
        else chosen * chosen / (chosen_squared or 1)
    )
    return rate(share * effective, effective)._replace(value=share)


def p_value(total: float, variance: float) -> float:
    """Two-sided, for a sum that is 0 on average if nothing is going on."""
    return math.erfc(abs(total) / math.sqrt(2 * variance)) if variance > 0 else 1.0


def surviving(p_values: Sequence[float], false_findings: float = FALSE_FINDINGS) -> set[int]:
    """Holm's method: the chance that even one of these is a false finding is at most `false_findings`."""
    kept: set[int] = set()
    for at in sorted(range(len(p_values)), key=p_values.__getitem__):
        if p_values[at] > false_findings / (len(p_values) - len(kept)):
            break
        kept.add(at)
    return kept
