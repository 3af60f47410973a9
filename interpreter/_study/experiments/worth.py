"""From paired play to each item's and option's worth, and how it compares with its peers'."""

import math
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from statistics import fmean, variance

from ..._model.types import Kind
from ..statistics import Estimate, Mean
from .catalogue import Catalogue, Subject
from .counterfactual import GAIN, LEAD, OFFERED, WINS
from .interactions import Item
from .paired_play import TrialSums
from .regression import DataPoint, PeerFit, usual_for
from .roles import Role

FEWEST_GAMES = 30
LEAST_GAIN = 0.06
"""In the bots' reward, whose spread over games is about 1. A smaller gap is not worth a designer's time."""
_FEWEST_FOR_A_BOT = 8
_FEWEST_PEERS = 3
_FEWEST_PEERS_WITH_PRICES = 5
_SUSPECT = 1.5
_AGREEMENT = 0.8


@dataclass
class Worth:
    """`gain` is in the bots' reward, which counts points as well as the win and so is the surer test.

    The errors allow for the spread between the bots.
    """

    number: int
    subject: Subject
    gain: Mean
    wins: Mean
    lead: Mean
    gains: list[Mean]
    """By bot."""
    taken_rate: float
    peers: list["Worth"] = field(default_factory=list, repr=False, compare=False)
    """With itself."""
    usual: dict[int, PeerFit] = field(default_factory=dict)
    """Empty if it has too few peers."""

    @property
    def gap(self) -> float:
        return self.gain.value - self.usual[GAIN].value if self.usual else 0.0

    @property
    def gap_error(self) -> float:
        return math.hypot(self.gain.error, self.usual[GAIN].error) if self.usual else math.inf

    @property
    def gap_in_wins(self) -> Mean | None:
        if not (usual := self.usual.get(WINS)):
            return None
        return Mean(self.wins.value - usual.value, math.hypot(self.wins.error, usual.error), self.wins.games)

    def bots_agree(self, above: float, sign: float) -> bool:
        agreeing = sum((one.value - above) * sign > 0 for one in self.gains)
        return len(self.gains) > 1 and agreeing >= _AGREEMENT * len(self.gains)

    def point(self, part: int) -> DataPoint:
        mean = {GAIN: self.gain, WINS: self.wins, LEAD: self.lead}[part]
        return DataPoint(self.subject.price or 0, self.subject.tier, mean.value, mean.error)


@dataclass
class ActionRow:
    """`effect` is the change in the chance of winning."""

    name: str
    effect: Estimate
    points: float
    chosen_rate: float
    games: int

    @classmethod
    def of(cls, worth: Worth) -> "ActionRow":
        name = worth.subject.item or worth.subject.option
        return cls(name, worth.wins.difference_of_shares(), worth.lead.value, worth.taken_rate, worth.gain.games)


@dataclass
class ItemRow(ActionRow):
    """`worth` is its effect, less what is usual for its peers."""

    kind: str
    option: str
    is_kept: bool
    price: int | None
    tier: int | None
    worth: Estimate | None
    verdict: str | None


def item_row(worth: Worth, verdict: str | None) -> ItemRow:
    subject, gap = worth.subject, worth.gap_in_wins
    assert subject.kind
    return ItemRow(
        **vars(ActionRow.of(worth)),
        kind=subject.kind.name,
        option=subject.option,
        is_kept=subject.role == Role.GIVES_UP,
        price=subject.price,
        tier=subject.tier,
        worth=gap.difference_of_shares() if gap else None,
        verdict=verdict,
    )


def worth_of(tried: TrialSums, number: int, subject: Subject) -> Worth:
    """What is given up is worth what keeping it does."""
    sign = -1 if subject.role == Role.GIVES_UP else 1

    def mean(part: int, bot: int | None) -> Mean:
        found = tried.mean(part, number, bot)
        return found._replace(value=sign * found.value + 0.0)

    def by_bot(part: int) -> list[Mean]:
        return [one for bot in tried.bots if (one := mean(part, bot)).games >= _FEWEST_FOR_A_BOT]

    gain, wins, lead = (_with_spread(mean(part, None), by_bot(part)) for part in (GAIN, WINS, LEAD))
    return Worth(number, subject, gain, wins, lead, by_bot(GAIN), tried.taken_rate(number))


def _with_spread(whole: Mean, parts: list[Mean]) -> Mean:
    """The spread between the bots, by the method of moments."""
    if len(parts) < 2:
        return whole
    excess = variance(one.value for one in parts) - fmean(one.error**2 for one in parts)
    return whole._replace(error=math.sqrt(whole.error**2 + max(0.0, excess) / len(parts)))


def _usual_ways(catalogue: Catalogue, tried: TrialSums) -> list[int]:
    ways: dict[tuple[Kind | None, str], int] = {}
    for number in sorted(range(len(catalogue.all)), key=lambda at: tried.count(OFFERED, at)):
        subject = catalogue.all[number]
        if subject.role is not None and (subject.kind or tried.count(OFFERED, number)):
            ways[subject.kind, subject.item or subject.option] = number
    return sorted(ways.values())


def judged_items(catalogue: Catalogue, tried: TrialSums) -> dict[Item, int]:
    """The subject that stands for each item that is taken and gets a verdict. Those with powers come first."""
    numbers = sorted(_usual_ways(catalogue, tried), key=lambda at: not catalogue.all[at].has_powers)
    subjects = {number: catalogue.all[number] for number in numbers}
    return {
        Item(one.kind.as_written, one.item): number
        for number, one in subjects.items()
        if one.kind and one.job and one.role != Role.GIVES_UP
    }


def weigh(catalogue: Catalogue, tried: TrialSums) -> list[Worth]:
    """The options that came up, and every item, each by the option that offers it most."""
    found = [worth_of(tried, number, catalogue.all[number]) for number in _usual_ways(catalogue, tried)]
    for group in _groups_of_peers([one for one in found if one.subject.job and one.gain.games >= FEWEST_GAMES]):
        hold_against_each_other(group)
    return found


def _groups_of_peers(worths: list[Worth]) -> list[list[Worth]]:
    """An item that does nothing has no job to go by, and joins the largest group that it can."""
    by_option = defaultdict[object, defaultdict[str, list[Worth]]](lambda: defaultdict(list))
    for worth in sorted(worths, key=lambda one: one.subject.is_blank):
        by_job = by_option[worth.subject.kind, worth.subject.option]
        job = worth.subject.job
        if worth.subject.is_blank and by_job:
            job = max(by_job, key=lambda other: len(by_job[other]))
        by_job[job].append(worth)
    return [group for by_job in by_option.values() for group in by_job.values() if _is_enough(group)]


def _is_enough(group: list[Worth]) -> bool:
    has_prices = len({one.subject.price for one in group}) > 1
    return len(group) >= (_FEWEST_PEERS_WITH_PRICES if has_prices else _FEWEST_PEERS)


def hold_against_each_other(group: list[Worth]) -> None:
    for part in (GAIN, WINS, LEAD):
        for worth, usual in zip(group, usual_for([one.point(part) for one in group]), strict=True):
            worth.usual[part] = usual
            worth.peers = group


def first_weights(catalogue: Catalogue) -> list[float]:
    """Items that get no verdict need fewer trials."""
    return [0 if one.role is None else 0.3 if one.kind and not one.job else 1 for one in catalogue.all]


def is_suspect(worth: Worth) -> bool:
    return abs(worth.gap) > max(_SUSPECT * worth.gap_error, LEAST_GAIN / 2)


def closer_weights(catalogue: Catalogue, worths: list[Worth]) -> list[float]:
    """Further trials go mostly to the items that may stand out, or that have hardly been tried."""
    weights, usual = [0.0] * len(catalogue.all), first_weights(catalogue)
    for worth in worths:
        weights[worth.number] = 5 if is_suspect(worth) or worth.gain.games < FEWEST_GAMES else usual[worth.number]
    return weights


def weights_for(catalogue: Catalogue, items: Collection[str]) -> list[float]:
    """A quarter of the trials go to these items, and the rest to the others of their kinds."""
    kinds = {one.kind for one in catalogue.all if one.item in items}
    weights = [
        weight if one.kind in kinds else 0 for one, weight in zip(catalogue.all, first_weights(catalogue), strict=True)
    ]
    focus = sum(weights) / 3 / len(items)
    return [
        focus if weight and one.item in items else weight for one, weight in zip(catalogue.all, weights, strict=True)
    ]
