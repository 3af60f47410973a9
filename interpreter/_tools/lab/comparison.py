"""Variants against the first one, on the same seeds, and the rules that a study is required to keep."""

import operator
import re
from collections.abc import Iterator
from typing import NamedTuple

from ..._api import (
    Game,
    source_of,
)
from ..._base.diagnostics import UsageError
from ..._base.wording import suggest
from ..._machine.batch import win_unit
from ..variants.diff import differences
from . import statistics
from .batch import Study
from .summary import (
    GROUPS,
    POINTER,
    Data,
    Figure,
    between,
    estimate,
    members,
    percent,
    summarise,
    whole_game_figures,
    with_interval,
)
from .sums import Moments, Sums

SIGNS = {"<=": operator.le, ">=": operator.ge, "<": operator.lt, ">": operator.gt}
_WIN_RATES = {"seat_wins": "seats", "order_wins": "turn_order", "side_wins": "sides", "bot_wins": "bots"}


def number(value: float, is_rate: bool) -> str:
    return percent(value) if is_rate else f"{value:,.2f}" if abs(value) < 100 else f"{value:,.1f}"


def compare(study: Study, labels: list[str], sums: list[Sums]) -> Data:
    variants: list[Data] = [
        summarise(study, game, own) | {"label": label}
        for game, own, label in zip(study.games, sums, labels, strict=True)
    ]
    unit, base = win_unit(study.players), study.games[0]
    figures = list(whole_game_figures(base).values())
    for group, section in GROUPS.items():
        if len(variants[0][section]) > 1:
            label = {"bot": "wins of {}", "seat": "wins in seat {}", "order": "wins when moving {}"}[group]
            figures += [
                Figure((f"{group} wins", key), label.format(name), unit * seats, True)
                for key, name, seats in members(study, group)[: _places(variants) if group == "order" else None]
            ]
    rows, p_values = [], []
    for variant, game, own in list(zip(variants, study.games, sums, strict=True))[1:]:
        variant["rule_changes"] = [found.text for found in differences(source_of(base), source_of(game))]
        variant["differences"] = []
        for figure in (figure for figure in figures if figure.key in own.paired):
            paired = own.paired.get(figure.key, Moments())
            row = {"label": figure.label, "is_rate": figure.is_rate, "base": estimate(sums[0], figure).value}
            row |= {"value": estimate(own, figure).value} | with_interval(
                "difference", statistics.mean(paired, figure.scale)
            )
            variant["differences"].append(row)
            rows.append((variant, row))
            is_enough = paired.games >= statistics.FEWEST_GAMES_FOR_A_FINDING
            p_values.append(statistics.p_value(paired.total, paired.squares) if is_enough else 1.0)
    real, findings = statistics.surviving(p_values), []
    for at, (_, row) in enumerate(rows):
        row["is_real"] = at in real
    for variant in variants[1:]:
        changes = [_change_words(row) for row in variant["differences"] if row["is_real"]]
        text = "; ".join(changes) or f"no difference that {variant['games']:,} games can show"
        findings.append(
            {
                "topic": "difference" if changes else "note",
                "text": f"With {variant['label']}: {text}, {between(study)}.",
            }
        )
    return {"findings": [*findings, POINTER], "variants": variants}


def _places(variants: list[Data]) -> int:
    """Those of the turn order that mean something in every variant."""
    return min((one["places_in_turn_order"] for one in variants if one["turn_order_varies"]), default=0)


def _change_words(row: Data) -> str:
    before, after = (number(row[key], row["is_rate"]) for key in ("base", "value"))
    return f"{row['label']} {'up' if row['difference'] > 0 else 'down'} from {before} to {after}"


class Requirement(NamedTuple):
    text: str
    name: str
    sign: str
    bound: float


def requirement(text: str, games: list[Game], flag: str = "--require") -> Requirement:
    found = re.fullmatch(r"\s*(.+?)\s*(<=|>=|<|>)\s*(-?[0-9]*\.?[0-9]+)\s*(%?)\s*", text)
    if not found:
        raise UsageError(
            f'{flag} takes a figure, a sign and a number, in quotes, as in "order_wins <= 30%"; not `{text}`.'
        )
    for game in games:
        figures = whole_game_figures(game)
        if (name := found[1] if found[1] in (*figures, *_WIN_RATES) else f"measure:{found[1]}") not in (
            *figures,
            *_WIN_RATES,
        ):
            known = [*_WIN_RATES, *(name.removeprefix("measure:") for name in figures)]
            raise UsageError(f"{flag} knows no figure `{found[1]}` in {game.name}. {suggest(found[1], known)}")
    bound = float(found[3]) / (100 if found[4] else 1)
    if (name in _WIN_RATES or figures[name].is_rate) and not 0 <= bound <= 1:
        raise UsageError(f"`{found[1]}` is a share from 0 to 1. Write {found[3]}% if that is what you mean.")
    return Requirement(text.strip(), name, found[2], bound)


def figures_for(name: str, data: Data) -> list[tuple[str, Data, str]]:
    """All that a requirement must hold for: its name, its row, and the row's key."""
    if name in _WIN_RATES:
        return [(row["name"], row, "win_rate") for row in data[_WIN_RATES[name]] or data["seats"]]
    return [(row["label"], row, "value") for row in data["figures"] if row["name"] == name]


def judged(requirements: list[Requirement], variants: list[Data]) -> Iterator[Data]:
    for text, name, sign, bound in requirements:
        breaches = []
        for variant in variants:
            where = f" in {variant['label']}" if "label" in variant else ""
            breaches += [
                f"{who} is at {number(row[key], row.get('is_rate', True))}{where}"
                for who, row, key in figures_for(name, variant)
                if not SIGNS[sign](row[key], bound)
            ]
        yield {"rule": text, "holds": not breaches, "breaches": breaches}
