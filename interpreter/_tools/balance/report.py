"""What `balance` found, as one HTML page: the answers first, then a chart for each, and the figures folded away."""

from collections.abc import Iterator
from html import escape

from ..lab.markup import bars, bullets, document, folded, mistakes, note, section, table
from ..lab.summary import Data
from . import charts, tables
from .worth import FEWEST_GAMES

_METHOD = (
    "Three bots learn the game apart, and the third is pushed into what the others leave unused. A finding is stated "
    "as a fact about the game only if all three agree; otherwise it says “between these bots”. Intervals are 95% "
    "intervals, widened by the bots' disagreement. A fair game gets a false finding in at most 1 report of 20. People "
    "may still find what the bots did not."
)
_WORTH = (
    "A position is played on twice with the same draws: once taking the item, and once making the best other move. "
    "The effect is the difference in that player's chance of winning. An item is marked only if it lies far from "
    "the trend of the nearest others in price and tier, for every bot. Items of one price stand side by side."
)
_SKILL = "Each takes one seat, and the best learned bot takes the others."


def _title(text: str) -> str:
    return f"<h3>{escape(text)}</h3>"


def _seats(data: Data) -> Iterator[str]:
    for title, levels in tables.by_level(data):
        strongest = levels[-1][1]
        even = sum(row["win_rate"] for row in strongest) / len(strongest)
        series = [(name, [row["name"] for row in rows], rows) for name, rows in levels]
        chart = bars(series, "win_rate", "wins (dashed: an even share)", even)
        figures = folded("In figures", table(tables.level_table(title, levels)))
        yield section(f"{title}, from the weakest bots to the strongest", chart, figures)


def _worth(data: Data) -> Iterator[str]:
    parts = []
    for kind, items in tables.item_groups(data).items():
        measured = [row for row in items if row["games"] >= FEWEST_GAMES]
        parts += [_title(kind), charts.worth(measured) if measured else ""]
        parts.append(folded(f"All {len(items)} in figures", table(tables.item_table(kind, items))))
    if data["actions"]:
        parts += [_title("Actions"), table(tables.action_table(data["actions"]))]
    if parts:
        yield section("What each move is worth", note(_WORTH), *parts)


def _sections(data: Data) -> Iterator[str]:
    """The worth of moves comes first if an item stands out."""
    parts = [_seats(data), _worth(data)]
    for part in reversed(parts) if any(row["verdict"] for row in data["items"]) else parts:
        yield from part
    if boards := [_title(one["option"]) + charts.heat_map(one["places"]) for one in data["boards"]]:
        yield section("Where the strong bots play", *boards)
    if skill := data["skill"]:
        series = [("", [row["name"] for row in skill], skill)]
        chart = bars(series, "win_rate", "wins (dashed: an even share)", skill[-1]["even"])
        told = bullets(one["text"] for one in data["findings"] if one["topic"] == "luck")
        yield section(
            "Luck and skill", told, note(_SKILL), chart, folded("In figures", table(tables.skill_table(skill)))
        )
    if shape := data["shape"]:
        has_scores = len(shape["scores"]) > 1 and any(row["score"] for row in shape["scores"][:-1])
        scores = charts.scores(shape["scores"]) if has_scores else ""
        lengths = charts.lengths(shape["lengths"]) if len(shape["lengths"]) > 1 else ""
        if scores or lengths:
            yield section("The shape of a game", scores, lengths)


def _answers(title: str, findings: list[Data]) -> str:
    """What calls for no change is set apart."""
    calm = [one["text"] for one in findings if one["topic"] in ("note", "luck", "shape")]
    urgent = [one["text"] for one in findings if one["text"] not in calm]
    if not (calm and urgent):
        return section(title, bullets(urgent or calm), style="findings")
    return section(title, bullets(urgent), f'<div class="note">{bullets(calm)}</div>', style="findings")


def page(data: Data) -> str:
    parts = [note(text, "warning") for text in tables.warnings(data)]
    parts.append(_answers("Answers", data["findings"]))
    for at, variant in enumerate(data.get("variants", ())):
        changes = bullets(variant.get("rule_changes") or ["The rules are the same."]) if at else ""
        details = folded("Its answers and charts", _answers("Answers", variant["findings"]), *_sections(variant))
        parts.append(section(variant["label"], changes, details))
    if "variants" not in data:
        parts += _sections(data)
    return document(data["name"], tables.heading(data), [*parts, mistakes(data["failures"]), note(_METHOD)])
