"""What `simulate` and `compare` found, as one HTML page."""

from html import escape
from operator import itemgetter

from . import tables
from .markup import bars, bullets, document, folded, mistakes, note, require_charts, section, table
from .summary import Data

_MOST_BARS = 60
_METHOD = (
    "Every interval is a 95% interval. A difference is called real only if it survives Holm's correction for the "
    "number of comparisons, so a fair game gets a false finding in at most 1 report of 20. The bots move round one "
    "seat a game, and a shared win is split. Turn order is the order of the seats' first open decisions. An option "
    "or an item counts once a seat and game; that its takers win need not mean that it made them win. The figures "
    "describe these bots, and people may play differently."
)


def _win_chart(variants: list[Data], title: str) -> str:
    series = []
    for variant in variants:
        rows = dict(tables.win_sections(variant)).get(title, [])
        series += [(variant.get("label", ""), [row["name"] for row in rows], rows)] * bool(rows)
    even = sum(row["win_rate"] for row in variants[0]["seats"]) / len(
        variants[0]["sides" if title == "Sides" else "seats"]
    )
    return bars(series, "win_rate", "wins (dashed: an even share)", even)


def _option_sections(data: Data) -> list[str]:
    whole = [row for row in data["options"] if not row["item"]]
    parts = [table(tables.option_table("", whole))]
    for option in whole:
        items = [row for row in data["options"] if row["item"] and row["option"] == option["option"]]
        if items:
            is_routine = all(row["chosen_rate"] > 0.9 for row in items)
            key, title = ("times", "times a seat and game") if is_routine else ("chosen_rate", "chosen, when on offer")
            shown = sorted(items, key=itemgetter(key), reverse=True)[:_MOST_BARS]
            chart = bars([("", [row["item"] for row in shown], shown)], key, title)
            figures = table(tables.option_table("", items))
            details = folded(f"All {len(items)} in figures", figures)
            parts.append(f"<h3>{escape(option['option'])}</h3>{chart * bool(option['chosen'])}{details}")
    return [section("What gets chosen", *parts)] * bool(whole)


def page(data: Data) -> str:
    require_charts()
    variants = data.get("variants", [data])
    first = variants[0]
    parts = [note(text, "warning") for text in tables.warnings(data)]
    parts.append(section("Findings", bullets(finding["text"] for finding in data["findings"]), style="findings"))
    for variant in variants[1:]:
        changes = tables.difference_table(variant, first["label"])
        parts.append(
            section(changes.title, bullets(variant["rule_changes"] or ["The rules are the same."]), table(changes))
        )
    for title, rows in tables.win_sections(first):
        parts.append(
            section(title, _win_chart(variants, title), table(tables.win_table(title, rows)) * (len(variants) == 1))
        )
    if len(variants) == 1:
        parts += [section("The game", table(tables.figure_table(first))), *_option_sections(first)]
    else:
        parts += [
            section(f"Findings in {v['label']}", bullets(finding["text"] for finding in v["findings"]))
            for v in variants
        ]
    parts += mistakes(data["failures"]), note(_METHOD)
    return document(first["name"], tables.heading(data), parts)
