"""Seats, turn order and sides at each level of skill, and which of that is a fact about the game."""

import math
from collections.abc import Iterator
from statistics import fmean, stdev
from typing import NamedTuple

from ..._base.wording import listed
from ..lab import statistics
from ..lab.statistics import FEWEST_GAMES_FOR_A_FINDING
from ..lab.summary import Data, compared, percent, subject
from .panel import Match
from .worth import FALSE_FINDINGS

STRONG, NOVICE = "learned", "novice learner"
_SECTIONS = ("seats", "turn_order", "sides")
_LEAST_FOR_EACH, _LEAST_FOR_ONE = 0.02, 0.05
"""How far from an even share each strong bot must be for a fact, and how far one level must be to be named."""
_AGREEMENT = 3
"""How many times its own standard error, over the bots, their mean must lie from an even share."""
_NOUNS = {"seats": "seat", "turn_order": "place in the turn order", "sides": "side"}


class Finding(NamedTuple):
    """The greater its weight, the earlier it is told."""

    weight: float
    topic: str
    text: str


def error_of(row: Data, key: str = "win_rate") -> float:
    low, high = row[f"{key}_interval"]
    return math.inf if low is None else float(high - low) / 3.92


def with_range(row: Data, key: str = "win_rate") -> str:
    low, high = map(percent, row[f"{key}_interval"])
    return f"{percent(row[key])} ({low} to {high})"


def level_of(name: str, match: Match) -> Data:
    data = match.data
    kept = ("players", "games", *_SECTIONS, "turn_order_varies", "places_in_turn_order", "figures")
    return {"name": name} | {key: data[key] for key in kept} | {"unfinished": match.sums.given_up}


def pooled(bots: list[Data]) -> Data:
    """The mean of the bots, with an interval that takes in each one's own."""
    level = bots[0] | {"name": STRONG, "bots": bots}
    level |= {key: sum(bot[key] for bot in bots) for key in ("games", "unfinished")}
    playing = [bot for bot in bots if bot["games"]] or bots
    for section in (*_SECTIONS, "figures"):
        named = [{row["name"]: row for row in bot[section]} for bot in playing]
        level[section] = [
            _pooled([own[name] for own in named]) for name in named[0] if all(name in own for own in named)
        ]
    level["turn_order_varies"] = any(bot["turn_order_varies"] for bot in bots)
    level["places_in_turn_order"] = max(bot["places_in_turn_order"] for bot in bots)
    return level


def _pooled(rows: list[Data]) -> Data:
    whole = dict(rows[0])
    for key in (key for key in rows[0] if f"{key}_interval" in whole):
        ends = [end for row in rows for end in row[f"{key}_interval"]]
        whole[key] = fmean(row[key] for row in rows)
        whole[f"{key}_interval"] = [None, None] if None in ends else [min(ends), max(ends)]
    return whole


def _row(level: Data, section: str, name: str) -> Data | None:
    """With the share that would be even at this level, where games may have no winner."""
    if not (row := next((row for row in level[section] if row["name"] == name), None)):
        return None
    even = sum(seat["win_rate"] for seat in level["seats"]) / len(level[section])
    return dict(row) | {"lead": row["win_rate"] - even}


def _p_value(row: Data) -> float:
    return statistics.p_value(row["lead"], error_of(row) ** 2)


def _by_level(levels: list[Data], section: str, name: str) -> str:
    rows = ((level["name"], _row(level, section, name)) for level in levels)
    return ", ".join(f"{level} {percent(row['win_rate'])}" for level, row in rows if row)


def _tested(top: Data) -> Iterator[tuple[str, Data]]:
    for section, rows in compared(top).items():
        if len(top[section]) == 2:  # one's lead is the other's lag
            rows = [max(rows, key=lambda row: row["win_rate"])]
        yield from ((section, row) for row in rows)


def share_findings(levels: list[Data], top: Data, is_trusted: bool) -> Iterator[Finding]:
    """`top` is the level of the strong bots. They are trusted if there are three, and nothing is seen to beat them."""
    if top["games"] < FEWEST_GAMES_FOR_A_FINDING * len(top["bots"]):
        return
    tests, named = list(_tested(top)), set[str]()
    bar = FALSE_FINDINGS / max(1, len(tests))
    for section, row in tests:
        own = [found for bot in top["bots"] if (found := _row(bot, section, row["name"]))]
        leads, who = [one["lead"] for one in own], subject(section, row["name"])
        lead, each = fmean(leads), listed(percent(one["win_rate"]) for one in own)
        agree = all(one["lead"] * lead > 0 and abs(one["lead"]) >= _LEAST_FOR_EACH for one in own)
        agree &= len(own) < 2 or abs(lead) >= _AGREEMENT * stdev(leads) / math.sqrt(len(own))
        is_sure = statistics.p_value(lead, fmean(error_of(one) ** 2 for one in own) / len(own)) < bar
        claim = f"wins {'more' if lead > 0 else 'less'} than an even share: "
        claim += f"{with_range(row)} against {percent(row['even'])}"
        levels_text = f"By level: {_by_level(levels, section, row['name'])}."
        if agree and is_sure and is_trusted:
            yield Finding(30 + 300 * abs(lead), section, f"{who} {claim}. All three strong bots agree. {levels_text}")
        elif agree and is_sure:
            yield Finding(
                20 + 200 * abs(lead), "between_bots", f"Between these bots, {_small(who)} {claim}. {levels_text}"
            )
        elif any(abs(one["lead"]) >= _LEAST_FOR_ONE and _p_value(one) < bar / len(own) for one in own):
            text = f"Between these bots, {_small(who)} wins {each}, against an even {percent(row['even'])}."
            text += f" They differ too much for that to be a fact about the game. {levels_text}"
            yield Finding(15 + 100 * abs(lead), "between_bots", text)
        else:
            continue
        named.add(section)
    if quiet := [_NOUNS[section] for section in dict(tests) if section not in named]:
        rows = [row for section, row in tests if section not in named]
        reach = max(abs(end - row["even"]) for row in rows for end in row["win_rate_interval"])
        text = f"No {listed(quiet, 'or')} has an advantage that the strong bots agree on"
        yield Finding(12, "note", f"{text}: each is within {percent(reach)} of an even share.")
    yield from _changes_with_skill(levels, top, tests)


def _small(text: str) -> str:
    return text[0].lower() + text[1:]


def _changes_with_skill(levels: list[Data], top: Data, tests: list[tuple[str, Data]]) -> Iterator[Finding]:
    """For each section, the first row on which some other level would mislead."""
    told, others = set[str](), [one for one in levels if one is not top and one["games"] >= FEWEST_GAMES_FOR_A_FINDING]
    bar = FALSE_FINDINGS / max(1, len(tests) * len(others))
    for section, row in tests:
        strong, differing = _row(top, section, row["name"]), []
        for level in others if strong and section not in told else ():
            if strong and (own := _row(level, section, row["name"])):
                gap, variance = own["lead"] - strong["lead"], error_of(own) ** 2 + error_of(strong) ** 2
                if abs(gap) >= _LEAST_FOR_ONE and statistics.p_value(gap, variance) < bar:
                    differing.append(f"{percent(own['win_rate'])} between `{level['name']}` bots")
        if differing:
            told.add(section)
            text = f"The answer changes with the players: {_small(subject(section, row['name']))} wins "
            yield Finding(25, "skill", f"{text}{listed(differing)}, but {with_range(row)} between the learned bots.")
