"""A study as one HTML page that needs no network. Text from a rule file stays text, in the page and in its charts."""

from collections.abc import Iterable
from html import escape
from operator import itemgetter
from pathlib import Path
from typing import Any

from ..._base import extras
from . import tables
from .summary import Data

_COLOURS = ("#2f6f8f", "#d9822b", "#5a9a5f", "#8d5fb0", "#b8495a", "#7a7568")
_MOST_BARS = 60
_METHOD = (
    "Every interval is a 95% interval. A difference is called real only if it survives Holm's correction for the "
    "number of comparisons, so a fair game gets a false finding in at most 1 report of 20. The bots move round one "
    "seat a game, and a shared win is split. Turn order is the order of the seats' first open decisions. An option "
    "or an item counts once a seat and game; that its takers win need not mean that it made them win. The figures "
    "describe these bots, and people may play differently."
)


def require_charts() -> None:
    extras.require("report", "An HTML report", "plotly")


def _bars(series: list[tuple[str, list[str], list[Data]]], key: str, title: str, even: float | None = None) -> str:
    import plotly.graph_objects as go

    figure: Any = go.Figure()
    for at, (name, labels, rows) in enumerate(series):
        values = [row[key] for row in rows]
        ends = [[row[key] if end is None else end for end in row[f"{key}_interval"]] for row in rows]
        below, above = ([abs(pair[side] - value) for pair, value in zip(ends, values, strict=True)] for side in (0, 1))
        error = {
            "type": "data",
            "array": above,
            "arrayminus": below,
            "color": "#23262d",
            "thickness": 1,
            "width": 3 * (len(rows) < 20),
        }
        # Plotly reads a few HTML tags in its labels.
        figure.add_bar(
            name=escape(name),
            x=[escape(text) for text in labels],
            y=values,
            error_y=error,
            marker_color=_COLOURS[at % len(_COLOURS)],
        )
    if even:
        figure.add_hline(y=even, line_dash="dash", line_color="#6a6256", line_width=1)
    figure.update_layout(
        template="simple_white",
        height=280 + 70 * (len(series[0][1]) > 12),
        margin={"l": 60, "r": 10, "t": 10, "b": 30},
        bargap=0.45,
        yaxis={"tickformat": ".0%" * key.endswith("rate"), "title": title, "rangemode": "tozero"},
        xaxis={"type": "category"},
        showlegend=len(series) > 1,
        legend={"orientation": "h", "y": 1.15},
    )
    return str(figure.to_html(full_html=False, include_plotlyjs=False, config={"displayModeBar": False}))


def _table(table: tables.Table) -> str:
    head, *body = table.rows
    rows = [
        "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in row)
        for tag, row in [("th", head), *(("td", row) for row in body)]
    ]
    return f"<table>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>"


def _list(texts: Iterable[str]) -> str:
    return f"<ul>{''.join(f'<li>{escape(text)}</li>' for text in texts)}</ul>"


def _section(title: str, *parts: str, style: str = "") -> str:
    return f'<section class="{style}"><h2>{escape(title)}</h2>{"".join(parts)}</section>'


def _win_chart(variants: list[Data], title: str) -> str:
    series = []
    for variant in variants:
        rows = dict(tables.win_sections(variant)).get(title, [])
        series += [(variant.get("label", ""), [row["name"] for row in rows], rows)] * bool(rows)
    even = sum(row["win_rate"] for row in variants[0]["seats"]) / len(
        variants[0]["sides" if title == "Sides" else "seats"]
    )
    return _bars(series, "win_rate", "wins (dashed: an even share)", even)


def _option_sections(data: Data) -> list[str]:
    whole = [row for row in data["options"] if not row["item"]]
    parts = [_table(tables.option_table("", whole))]
    for option in whole:
        items = [row for row in data["options"] if row["item"] and row["option"] == option["option"]]
        if items:
            is_routine = all(row["chosen_rate"] > 0.9 for row in items)
            key, title = ("times", "times a seat and game") if is_routine else ("chosen_rate", "chosen, when on offer")
            shown = sorted(items, key=itemgetter(key), reverse=True)[:_MOST_BARS]
            chart = _bars([("", [row["item"] for row in shown], shown)], key, title)
            figures = _table(tables.option_table("", items))
            details = f"<details><summary>All {len(items)} in figures</summary>{figures}</details>"
            parts.append(f"<h3>{escape(option['option'])}</h3>{chart * bool(option['chosen'])}{details}")
    return [_section("What gets chosen", *parts)] * bool(whole)


def page(data: Data) -> str:
    require_charts()
    from plotly.offline import get_plotlyjs

    variants = data.get("variants", [data])
    first = variants[0]
    parts = [f'<p class="warning">{escape(text)}</p>' for text in tables.warnings(data)]
    parts.append(_section("Findings", _list(finding["text"] for finding in data["findings"]), style="findings"))
    for variant in variants[1:]:
        table = tables.difference_table(variant, first["label"])
        parts.append(
            _section(table.title, _list(variant["rule_changes"] or ["The rules are the same."]), _table(table))
        )
    for title, rows in tables.win_sections(first):
        parts.append(
            _section(title, _win_chart(variants, title), _table(tables.win_table(title, rows)) * (len(variants) == 1))
        )
    if len(variants) == 1:
        parts += [_section("The game", _table(tables.figure_table(first))), *_option_sections(first)]
    else:
        parts += [
            _section(f"Findings in {v['label']}", _list(finding["text"] for finding in v["findings"])) for v in variants
        ]
    if data["failures"]:
        parts.append(
            _section(
                "Mistakes in the rules",
                _list(f"{f['file']}:{f['line']}: {f['message']}. {f['command']}" for f in data["failures"]),
            )
        )
    style, name = (Path(__file__).parent / "report.css").read_text(encoding="utf-8"), escape(first["name"])
    return (
        f'<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">'
        f'<link rel="icon" href="data:,"><title>{name}: balance report</title>'
        f"<style>{style}</style><script>{get_plotlyjs()}</script>"
        f'<main><p class="kicker">Balance report</p><h1>{name}</h1><p class="sub">{escape(tables.heading(data))}</p>'
        f'{"".join(parts)}<p class="note">{_METHOD}</p></main></html>'
    )
