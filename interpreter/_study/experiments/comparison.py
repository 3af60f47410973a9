"""Variants against the first one, on the same seeds."""

from dataclasses import dataclass, field

from ..._api import Game, source_of
from ..._authoring.variants.diff import differences
from ..._machine.batch import win_unit
from .. import statistics
from ..fields import HIDDEN
from ..running.batch import Study
from ..running.sums import Sums
from ..statistics import Estimate
from .summary import GROUPS, Figure, Section, Summary, estimate, members, whole_game_figures

_LABELS: dict[Section, str] = {"bots": "wins of {}", "seats": "wins in seat {}", "turn_order": "wins when moving {}"}


@dataclass
class Difference:
    label: str
    is_rate: bool
    base: float
    value: float
    difference: Estimate
    p_value: float = field(metadata=HIDDEN)
    is_real: bool = False
    """Whether it survives Holm's correction over all the differences of the comparison."""


def rule_changes(base: Game, variant: Game) -> list[str]:
    return [found.text for found in differences(source_of(base), source_of(variant))]


def paired_differences(study: Study, summaries: list[Summary], sums: list[Sums]) -> list[list[Difference]]:
    """For each variant after the first."""
    figures = _figures(study, summaries)
    found = [[_difference(sums[0], own, figure) for figure in figures if figure.key in own.paired] for own in sums[1:]]
    rows = [row for own in found for row in own]
    for at in statistics.holm([row.p_value for row in rows]):
        rows[at].is_real = True
    return found


def _figures(study: Study, summaries: list[Summary]) -> list[Figure]:
    figures = list(whole_game_figures(study.games[0]).values())
    # Only some places in the turn order mean something in every variant.
    places = min((one.places_in_turn_order for one in summaries if one.turn_order_varies), default=0)
    for section, label in _LABELS.items():
        rows = members(study, section)
        for key, name, seats in rows[: places if section == "turn_order" else None] if len(rows) > 1 else ():
            scale = win_unit(study.players) * seats
            figures.append(Figure((f"{GROUPS[section]} wins", key), label.format(name), scale, True))
    return figures


def _difference(base: Sums, variant: Sums, figure: Figure) -> Difference:
    paired = variant.paired[figure.key]
    is_enough = paired.games >= statistics.FEWEST_GAMES_FOR_A_FINDING
    return Difference(
        figure.label,
        figure.is_rate,
        base=estimate(base, figure).value,
        value=estimate(variant, figure).value,
        difference=statistics.mean(paired, figure.scale),
        p_value=statistics.p_value(paired.total, paired.squares) if is_enough else 1.0,
    )
