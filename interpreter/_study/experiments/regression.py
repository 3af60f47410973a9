"""What is usual for an item of some price and tier. All is by medians, so that a few odd items do not move it."""

import math
from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

_FEWEST_PEERS, _FEWEST_IN_A_TIER, _MOST_FOR_A_SLOPE = 8, 3, 120
_FEWEST_FOR_A_SLOPE = 3
DEVIATION_A_MEDIAN = 1.4826
OUTLYING = 2.5
"""In standard deviations of the peers. Cards always differ: one stands out only if it differs far more."""
OUTLYING_AMONG_FEW, FEW = 2.0, 30
"""Few items are not expected to reach as far."""


class DataPoint(NamedTuple):
    price: int
    tier: int | None
    value: float
    error: float


class PeerFit(NamedTuple):
    """`spread` is how far the items truly differ from what is usual for them, without the noise of measuring."""

    value: float
    error: float
    spread: float


def usual_for(marks: Sequence[DataPoint]) -> list[PeerFit]:
    """Each is judged without itself, and then again without those that stand far out."""
    first = _fitted(marks, list(range(len(marks))))
    gaps = [abs(mark.value - usual.value) for mark, usual in zip(marks, first, strict=True)]
    plain = [at for at, gap in enumerate(gaps) if gap <= OUTLYING * math.hypot(first[at].spread, marks[at].error)]
    return _fitted(marks, plain) if max(3, len(marks) / 2) <= len(plain) < len(marks) else first


def _slope(marks: Sequence[DataPoint]) -> float:
    """Siegel's repeated median, within the tiers."""
    usual_price = median(mark.price for mark in marks)
    if sum(mark.price != usual_price for mark in marks) < _FEWEST_FOR_A_SLOPE:  # they would only explain themselves
        return 0.0
    some = marks[:: 1 + len(marks) // _MOST_FOR_A_SLOPE]
    rises = (
        [(b.value - a.value) / (b.price - a.price) for b in some if b.tier == a.tier and b.price != a.price]
        for a in some
    )
    return median([median(own) for own in rises if own] or [0.0])


def _fitted(marks: Sequence[DataPoint], plain: list[int]) -> list[PeerFit]:
    slope, count = _slope([marks[at] for at in plain]), max(_FEWEST_PEERS, len(plain) // 4)
    flat = [mark.value - slope * mark.price for mark in marks]
    nearest = {key: _nearest(marks, plain, *key, count + 1) for key in {(mark.price, mark.tier) for mark in marks}}
    peers = [[other for other in nearest[mark.price, mark.tier] if other != at] for at, mark in enumerate(marks)]
    middles = [median(flat[other] for other in own) for own in peers]
    gaps = [abs(value - middle) for value, middle in zip(flat, middles, strict=True)]

    def spread(among: list[int]) -> float:
        seen, noise = DEVIATION_A_MEDIAN * median(gaps[at] for at in among), median(marks[at].error for at in among)
        return math.sqrt(max(0.0, seen * seen - noise * noise))

    overall = spread(list(range(len(marks))))
    return [
        PeerFit(
            middle + slope * mark.price,
            1.25 * median(marks[at].error for at in own) / math.sqrt(len(own)),
            max(overall, spread(own)),
        )
        for mark, middle, own in zip(marks, middles, peers, strict=True)
    ]


def _nearest(marks: Sequence[DataPoint], plain: list[int], price: int, tier: int | None, count: int) -> list[int]:
    alike = [at for at in plain if marks[at].tier == tier]
    pool = alike if len(alike) > _FEWEST_IN_A_TIER else plain
    reach = sorted(abs(marks[at].price - price) for at in pool)[min(count, len(pool)) - 1]
    return [at for at in pool if abs(marks[at].price - price) <= reach]
