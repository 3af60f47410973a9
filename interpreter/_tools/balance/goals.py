"""What a designer asks of a game: the terms of `--require`, and an item's worth."""

import re
from typing import NamedTuple

from ..._api import Game
from ..._base.diagnostics import UsageError
from ..._base.wording import suggest
from ..._source.read.nodes import name_from_label
from ..lab import comparison
from ..lab.comparison import SIGNS, number
from ..lab.summary import Data
from .catalogue import catalogue_of
from .levels import error_of
from .move_findings import signed

FAIR = "is fair"
NEARLY_FAIR = 0.03
_WORTH = re.compile(r"\s*worth\s*\((.+?)\)\s*(<=|>=|<|>)\s*([-+]?[0-9]*\.?[0-9]+)\s*(%?)\s*")
_FAIR = re.compile(r"\s*(.+?)\s+is\s+fair\s*")


class Reading(NamedTuple):
    who: str
    value: float
    error: float
    is_rate: bool


class Goal(NamedTuple):
    """With `is_worth`, `name` is an item's. Its sign may then be FAIR."""

    text: str
    name: str
    sign: str
    bound: float
    is_worth: bool = False

    def readings(self, level: Data | None, items: list[Data]) -> list[Reading]:
        """Empty if it could not be measured."""
        if self.is_worth:
            rows = [(self.name, row, "worth") for row in items if row["name"] == self.name and row["worth"] is not None]
        else:
            rows = comparison.figures_for(self.name, level) if level and level["games"] else []
        return [Reading(who, row[key], error_of(row, key), row.get("is_rate", True)) for who, row, key in rows]

    def judged(self, level: Data | None, items: list[Data], where: str = "") -> Data:
        readings, breaches = self.readings(level, items), []
        has_a_verdict = any(row["name"] == self.name and row["verdict"] for row in items)
        for who, value, error, is_rate in readings:
            if self.sign == FAIR:
                holds = not has_a_verdict and abs(value) <= max(NEARLY_FAIR, min(2 * error, 2 * NEARLY_FAIR))
            else:
                holds = SIGNS[self.sign](value, self.bound)
            if not holds:
                breaches.append(f"{who} is at {signed(value) if self.is_worth else number(value, is_rate)}{where}")
        breaches += [f"it could not be measured{where}"] * (not readings)
        return {"rule": self.text, "holds": not breaches, "breaches": breaches}


def goal(text: str, games: list[Game], flag: str) -> Goal:
    if found := _FAIR.fullmatch(text):
        return Goal(text.strip(), _item(found[1], games), FAIR, 0, True)
    if found := _WORTH.fullmatch(text):
        if abs(bound := float(found[3]) / (100 if found[4] else 1)) > 1:
            raise UsageError(f"An item's worth is a share of the wins. Write {found[3]}% if that is what you mean.")
        return Goal(text.strip(), _item(found[1], games), found[2], bound, True)
    if "worth" in text.partition("(")[0].split():
        raise UsageError(f'An item\'s worth is written "worth(ITEM) <= 3%" or "ITEM is fair"; not `{text}`.')
    required = comparison.requirement(text, games, flag)
    if required.name == "bot_wins":
        raise UsageError(f"{flag} judges games between equal bots, so `bot_wins` is for `charon simulate`.")
    return Goal(*required)


def _item(typed: str, games: list[Game]) -> str:
    for game in games:
        known = dict.fromkeys(one.item for one in catalogue_of(game).all if one.kind and one.role is not None)
        if (name := typed.strip() if typed.strip() in known else name_from_label(typed)) not in known:
            hint = suggest(name, known) if known else "It has none."
            raise UsageError(f"{game.name} has no item `{typed}` that a move takes, so it cannot be weighed. {hint}")
    return name
