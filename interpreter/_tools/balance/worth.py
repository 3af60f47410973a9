"""From paired play to each item's and option's worth, and the verdict on it."""

import math
from collections import defaultdict
from dataclasses import dataclass, field
from statistics import fmean, variance

from ..._model.types import Kind
from ..lab import statistics
from ..lab.summary import Data
from .catalogue import Catalogue, Subject
from .forks import GAIN, LEAD, OFFERED, WINS
from .peers import FEW, OUTLYING, OUTLYING_AMONG_FEW, Mark, Usual, usual_for
from .roles import Role
from .trials import Mean, Tried

FALSE_FINDINGS = 0.01
"""For each of the five sorts of finding."""
FEWEST_GAMES, _FEWEST_FOR_A_BOT = 30, 10
_FEWEST_ITEMS, _FEWEST_WITH_PRICES = 3, 5
LEAST_GAIN = 0.06
"""In the bots' reward, whose spread over games is about 1. A smaller gap is not worth a designer's time."""
_SUSPECT = 1.5
_HARDLY_EVER, _NEARLY_ALWAYS = 0.01, 0.85


@dataclass
class Worth:
    """`gain` is in the bots' reward, which counts points as well as the win and so is the surer test."""

    number: int
    subject: Subject
    gain: Mean
    wins: Mean
    lead: Mean
    gains: list[Mean]
    """By bot."""
    win_error: float
    """With the bots' disagreement."""
    taken_rate: float
    usual: dict[int, Usual] = field(default_factory=dict)
    verdict: str | None = None

    @property
    def gap(self) -> float:
        return self.gain.value - self.usual[GAIN].value if self.usual else 0.0

    @property
    def gap_error(self) -> float:
        return math.hypot(self.gain.error, self.usual[GAIN].error) if self.usual else math.inf

    def all_agree(self, above: float, sign: float) -> bool:
        return len(self.gains) > 1 and all((one.value - above) * sign > 0 for one in self.gains)


def _with_disagreement(whole: Mean, parts: list[Mean]) -> float:
    if len(parts) < 2:
        return whole.error
    excess = variance(one.value for one in parts) - fmean(one.error**2 for one in parts)
    return math.sqrt(whole.error**2 + max(0.0, excess) / len(parts))


def _worth(tried: Tried, number: int, subject: Subject) -> Worth:
    """What is given up is worth what keeping it does."""
    sign = -1 if subject.role == Role.GIVES_UP else 1

    def mean(part: int, bot: int | None = None) -> Mean:
        found = tried.mean(part, number, bot)
        return found._replace(value=sign * found.value + 0.0)

    gains, wins = (
        [one for bot in tried.bots if (one := mean(part, bot)).games >= _FEWEST_FOR_A_BOT] for part in (GAIN, WINS)
    )
    error = _with_disagreement(mean(WINS), wins)
    return Worth(number, subject, mean(GAIN), mean(WINS), mean(LEAD), gains, error, tried.taken_rate(number))


def weigh(catalogue: Catalogue, tried: Tried) -> list[Worth]:
    """The options, and for each item the option that offers it most."""
    usual_way: dict[tuple[Kind | None, str], int] = {}
    for number in sorted(range(len(catalogue.all)), key=lambda at: tried.count(OFFERED, at)):
        if (subject := catalogue.all[number]).role is not None and tried.count(OFFERED, number):
            usual_way[subject.kind, subject.item or subject.option] = number
    found = [_worth(tried, number, catalogue.all[number]) for number in sorted(usual_way.values())]
    groups = defaultdict[object, list[Worth]](list)
    for worth in found:
        if worth.subject.kind and worth.gain.games >= FEWEST_GAMES:
            groups[worth.subject.kind, worth.subject.option].append(worth)
    for group in groups.values():
        if len(group) >= (_FEWEST_ITEMS if len({one.subject.price for one in group}) == 1 else _FEWEST_WITH_PRICES):
            _hold_against_each_other(group)
    _give_verdicts([worth for worth in found if worth.usual])
    return found


def _hold_against_each_other(group: list[Worth]) -> None:
    for part in (GAIN, WINS, LEAD):
        means = [{GAIN: one.gain, WINS: one.wins, LEAD: one.lead}[part] for one in group]
        marks = [
            Mark(one.subject.price or 0, one.subject.tier, *mean[:2]) for one, mean in zip(group, means, strict=True)
        ]
        for worth, usual in zip(group, usual_for(marks), strict=True):
            worth.usual[part] = usual


def _give_verdicts(items: list[Worth]) -> None:
    """It must be beyond doubt, large, and so for every bot; and far outside its peers' range, or do nothing at all."""
    p_values = [statistics.p_value(one.gap, one.gap_error**2 + 1e-12) for one in items]
    for worth in (items[at] for at in statistics.surviving(p_values, FALSE_FINDINGS)):
        usual, kin = worth.usual[GAIN], [one for one in items if one.subject.kind is worth.subject.kind]
        bots_concur = worth.taken_rate > _NEARLY_ALWAYS if worth.gap > 0 else worth.taken_rate < _HARDLY_EVER
        reach = (OUTLYING_AMONG_FEW if len(kin) <= FEW or bots_concur else OUTLYING) * math.hypot(
            usual.spread, worth.gap_error
        )
        if worth.gap < 0 and worth.subject.is_blank and 4 * sum(one.subject.is_blank for one in kin) <= len(kin):
            reach = 0
        wins_agree = (worth.wins.value - worth.usual[WINS].value) * worth.gap >= 0
        if abs(worth.gap) > max(LEAST_GAIN, reach) and wins_agree and worth.all_agree(usual.value, worth.gap):
            worth.verdict = "strong" if worth.gap > 0 else "weak"


def first_weights(catalogue: Catalogue) -> list[float]:
    """Items that have no fields or powers to tell them apart need fewer trials."""
    rules = catalogue.rules
    return [
        0 if one.role is None else 0.3 if one.kind and not (one.kind.fields or one.kind in rules.held_by) else 1
        for one in catalogue.all
    ]


def closer_weights(catalogue: Catalogue, worths: list[Worth]) -> list[float]:
    """Further trials go mostly to the items that may stand out."""
    weights, usual = [0.0] * len(catalogue.all), first_weights(catalogue)
    for worth in worths:
        is_suspect = abs(worth.gap) > max(_SUSPECT * worth.gap_error, LEAST_GAIN / 2) or worth.gain.games < FEWEST_GAMES
        weights[worth.number] = 5 if is_suspect else usual[worth.number]
    return weights


def _interval(value: float, error: float) -> list[float]:
    return [max(-1.0, value - 1.96 * error), min(1.0, value + 1.96 * error)] if error < 1 else [-1.0, 1.0]


def as_row(worth: Worth) -> Data:
    subject, wins = worth.subject, worth.wins.value
    row = {"effect": wins, "effect_interval": _interval(wins, worth.win_error), "points": worth.lead.value}
    row |= {"chosen_rate": worth.taken_rate, "games": worth.gain.games}
    if not subject.kind:
        return {"name": subject.option} | row
    usual = worth.usual.get(WINS)
    gap = _interval(wins - usual.value, math.hypot(worth.win_error, usual.error)) if usual else None
    return (
        {"kind": subject.kind.name, "name": subject.item, "option": subject.option}
        | {"is_kept": subject.role == Role.GIVES_UP, "price": subject.price, "tier": subject.tier}
        | row
        | {"worth": usual and wins - usual.value, "worth_interval": gap, "verdict": worth.verdict}
    )
