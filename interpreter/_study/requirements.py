"""What a designer asks of a game: the terms of `--require`, and the goals of `tune`."""

import operator
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from .._api import Game
from .._base.diagnostics import UsageError
from .._base.wording import suggest
from .._source.read.nodes import name_from_label
from .experiments.catalogue import catalogue_of
from .experiments.fairness import may_have_sides
from .experiments.summary import Section, Shares, whole_game_figures
from .experiments.worth import ItemRow
from .fields import OPTIONAL
from .statistics import Estimate
from .wording import number, signed

FAIR = "is fair"
NEARLY_FAIR = 0.03
_SIGNS = {"<=": operator.le, ">=": operator.ge, "<": operator.lt, ">": operator.gt}
_WIN_RATES: dict[str, Section] = {
    "seat_wins": "seats",
    "order_wins": "turn_order",
    "side_wins": "sides",
    "bot_wins": "bots",
}
_FIGURE = re.compile(r"\s*(.+?)\s*(<=|>=|<|>)\s*(-?[0-9]*\.?[0-9]+)\s*(%?)\s*")
_WORTH = re.compile(r"\s*worth\s*\((.+?)\)\s*(<=|>=|<|>)\s*([-+]?[0-9]*\.?[0-9]+)\s*(%?)\s*")
_FAIR = re.compile(r"\s*(.+?)\s+is\s+fair\s*")


class Measured(NamedTuple):
    """What a requirement is judged on. `where` ends each breach. A `doubt` says why the bots cannot show anything."""

    shares: Shares | None
    items: Sequence[ItemRow] = ()
    where: str = ""
    doubt: str = ""


class Reading(NamedTuple):
    who: str
    estimate: Estimate
    is_rate: bool


class _Breach(NamedTuple):
    """Unless it `is_certain`, the interval has room for either answer."""

    text: str
    is_certain: bool


@dataclass
class Verdict:
    rule: str
    holds: bool
    breaches: list[str]
    needs_more_games: bool | None = field(default=None, metadata=OPTIONAL)


class Requirement(NamedTuple):
    """With `is_worth`, `name` is an item's. Its sign may then be FAIR."""

    text: str
    name: str
    sign: str
    bound: float
    is_worth: bool = False

    def readings(self, measured: Measured) -> list[Reading]:
        """All that it must hold for. Empty if it could not be measured."""
        if self.is_worth:
            return [Reading(row.name, row.worth, True) for row in measured.items if row.name == self.name and row.worth]
        if not (shares := measured.shares) or not shares.games:
            return []
        if self.name in _WIN_RATES:
            return [Reading(row.name, row.win_rate, True) for row in shares.rows(_WIN_RATES[self.name])]
        return [Reading(row.label, row.value, row.is_rate) for row in shares.figures if row.name == self.name]

    def shown(self, value: float, is_rate: bool) -> str:
        return signed(value) if self.is_worth else number(value, is_rate)

    def by_the_estimate(self, measured: Measured) -> Verdict:
        """For `tune`, which looks for the edge of a goal."""
        readings, breaches = self.readings(measured), []
        has_a_verdict = any(row.name == self.name and row.verdict for row in measured.items)
        for who, estimate, is_rate in readings:
            if self.sign == FAIR:
                room = max(NEARLY_FAIR, min(2 * estimate.error, 2 * NEARLY_FAIR))
                holds = not has_a_verdict and abs(estimate.value) <= room
            else:
                holds = _SIGNS[self.sign](estimate.value, self.bound)
            if not holds:
                breaches.append(f"{who} is at {self.shown(estimate.value, is_rate)}")
        if not readings:
            breaches.append("it could not be measured")
        return Verdict(self.text, not breaches, breaches)

    def by_the_interval(self, variants: Sequence[Measured]) -> Verdict:
        """For `--require`: it holds only if the whole 95% interval shows it."""
        breaches = [(breach, one.where) for one in variants for breach in self._breaches(one)]
        needs_more_games = bool(breaches) and not any(breach.is_certain for breach, _ in breaches)
        return Verdict(self.text, not breaches, [breach.text + where for breach, where in breaches], needs_more_games)

    def _breaches(self, measured: Measured) -> list[_Breach]:
        if measured.doubt:
            return [_Breach(f"the bots are not good enough: {measured.doubt}", is_certain=False)]
        readings, bounds = self.readings(measured), [(self.sign, self.bound)]
        if self.sign == FAIR or not readings:
            if broken := self.by_the_estimate(measured).breaches:
                return [_Breach(text, is_certain=True) for text in broken]
            bounds = [(">=", -2 * NEARLY_FAIR), ("<=", 2 * NEARLY_FAIR)]
        found = [[breach for bound in bounds if (breach := self._breach(one, *bound))] for one in readings]
        return [own[0] for own in found if own]

    def _breach(self, reading: Reading, sign: str, bound: float) -> _Breach | None:
        value, low, high = reading.estimate
        text = f"{reading.who} is at {self.shown(value, reading.is_rate)}"
        if low is None or high is None:
            return _Breach(text, is_certain=False)
        ends = [_SIGNS[sign](end, bound) for end in (low, high)]
        if all(ends):
            return None
        if not any(ends):
            return _Breach(text, is_certain=True)
        span = f"from {self.shown(low, reading.is_rate)} to {self.shown(high, reading.is_rate)}"
        return _Breach(f"{text}, and may be anywhere {span}", is_certain=False)


def of_a_match(text: str, games: list[Game], flag: str = "--require") -> Requirement:
    if not (found := _FIGURE.fullmatch(text)):
        raise UsageError(
            f'{flag} takes a figure, a sign and a number, in quotes, as in "order_wins <= 30%"; not `{text}`.'
        )
    for game in games:
        figures = whole_game_figures(game)
        known = [*_WIN_RATES, *figures]
        if (name := found[1] if found[1] in known else f"measure:{found[1]}") not in known:
            hint = suggest(found[1], (one.removeprefix("measure:") for one in known))
            raise UsageError(f"{flag} knows no figure `{found[1]}` in {game.name}. {hint}")
        if name == "side_wins" and not may_have_sides(game):
            raise UsageError(
                f"{game.name} has no sides for {flag} to judge: no seats always win together. Write `seat_wins`."
            )
    bound = float(found[3]) / (100 if found[4] else 1)
    if (name in _WIN_RATES or figures[name].is_rate) and not 0 <= bound <= 1:
        raise UsageError(f"`{found[1]}` is a share from 0 to 1. Write {found[3]}% if that is what you mean.")
    return Requirement(text.strip(), name, found[2], bound)


def of_a_study(text: str, games: list[Game], flag: str) -> Requirement:
    """Between learned bots, where an item's worth can be asked for too."""
    if found := _FAIR.fullmatch(text):
        return Requirement(text.strip(), _item(found[1], games), FAIR, 0, is_worth=True)
    if found := _WORTH.fullmatch(text):
        if abs(bound := float(found[3]) / (100 if found[4] else 1)) > 1:
            raise UsageError(f"An item's worth is a share of the wins. Write {found[3]}% if that is what you mean.")
        return Requirement(text.strip(), _item(found[1], games), found[2], bound, is_worth=True)
    if "worth" in text.partition("(")[0].split():
        raise UsageError(f'An item\'s worth is written "worth(ITEM) <= 3%" or "ITEM is fair"; not `{text}`.')
    requirement = of_a_match(text, games, flag)
    if requirement.name == "bot_wins":
        raise UsageError(f"{flag} judges games between equal bots, so `bot_wins` is for `charon simulate`.")
    return requirement


def _item(typed: str, games: list[Game]) -> str:
    for game in games:
        known = dict.fromkeys(one.item for one in catalogue_of(game).all if one.kind and one.role is not None)
        if (name := typed.strip() if typed.strip() in known else name_from_label(typed)) not in known:
            hint = suggest(name, known) if known else "It has none."
            raise UsageError(f"{game.name} has no item `{typed}` that a move takes, so it cannot be weighed. {hint}")
    return name
