"""Estimates with 95% intervals, and tests that allow for the number of comparisons."""

import math
from collections.abc import Sequence
from statistics import NormalDist, fmean, stdev
from typing import NamedTuple

Z_95 = NormalDist().inv_cdf(0.975)
"""How many standard errors a 95% interval reaches to each side."""
_SMALL_SAMPLE_T = (12.706, 4.303, 3.182, 2.776)
ALPHA = 0.05
FEWEST_GAMES_FOR_A_FINDING = 30


class Moments(NamedTuple):
    games: int = 0
    total: int = 0
    squares: int = 0


class Estimate(NamedTuple):
    """With a single game a mean has no interval."""

    value: float
    low: float | None
    high: float | None

    @property
    def error(self) -> float:
        """The standard error of a normal estimate with this interval."""
        return math.inf if self.low is None or self.high is None else (self.high - self.low) / (2 * Z_95)


class Mean(NamedTuple):
    """Of enough games to be normal."""

    value: float
    error: float
    games: int

    @classmethod
    def of(cls, values: Sequence[float]) -> "Mean":
        error = stdev(values) / math.sqrt(len(values)) if len(values) > 1 else math.inf
        return cls(fmean(values or [0]), error, len(values))

    @property
    def p_value(self) -> float:
        return p_value(self.value, self.error**2 + 1e-12)

    def share(self) -> Estimate:
        return wilson_interval(self.value * self.games, self.games)

    def difference_of_shares(self) -> Estimate:
        reach = Z_95 * self.error
        return Estimate(self.value, max(-1.0, self.value - reach), min(1.0, self.value + reach))


class AcrossBots(NamedTuple):
    """A figure's mean over bots that learned apart, in a one-way random-effects model.

    Each bot is one observation, so the test is Student's. Its error is never taken to be less than what the games'
    own noise implies. That is the modified method of Knapp and Hartung (2003), with equal weights.
    """

    value: float
    error: float
    freedom: float

    @classmethod
    def of(cls, estimates: Sequence[Estimate]) -> "AcrossBots":
        from scipy import stats  # which takes a while

        values = [one.value for one in estimates]
        noise = math.sqrt(fmean(one.error**2 for one in estimates) / len(values))
        if len(values) == 1:
            return cls(values[0], noise, math.inf)
        return cls(fmean(values), max(float(stats.sem(values)), noise), len(values) - 1)

    def estimate(self, is_rate: bool) -> Estimate:
        from scipy import stats

        if math.isinf(self.error):
            return Estimate(self.value, None, None)
        low, high = map(float, stats.t.interval(1 - ALPHA, self.freedom, self.value, self.error + 1e-12))
        return Estimate(self.value, max(0.0, low), min(1.0, high)) if is_rate else Estimate(self.value, low, high)

    @property
    def p_value(self) -> float:
        """Two-sided, against 0."""
        from scipy import stats

        return 2 * float(stats.t.sf(abs(self.value) / (self.error + 1e-12), self.freedom))


def wilson_interval(successes: float, trials: float) -> Estimate:
    """Wilson's interval. For shared wins it is a little wide."""
    if not trials:
        return Estimate(0.0, 0.0, 1.0)
    share, pull = successes / trials, Z_95 * Z_95 / trials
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
    t = Z_95 + (Z_95**3 + Z_95) / (4 * freedom) + (5 * Z_95**5 + 16 * Z_95**3 + 3 * Z_95) / (96 * freedom**2)
    t += (3 * Z_95**7 + 19 * Z_95**5 + 17 * Z_95**3 - 15 * Z_95) / (384 * freedom**3)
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
    return wilson_interval(share * effective, effective)._replace(value=share)


def p_value(total: float, variance: float) -> float:
    """Two-sided, for a sum that is 0 on average if nothing is going on."""
    return math.erfc(abs(total) / math.sqrt(2 * variance)) if variance > 0 else 1.0


def holm(p_values: Sequence[float], false_findings: float = ALPHA) -> set[int]:
    """Holm's method: the chance that even one of these is a false finding is at most `false_findings`."""
    kept: set[int] = set()
    for at in sorted(range(len(p_values)), key=p_values.__getitem__):
        if p_values[at] > false_findings / (len(p_values) - len(kept)):
            break
        kept.add(at)
    return kept
