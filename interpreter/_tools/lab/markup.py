"""The parts of an HTML report that needs no network. Text from a rule file stays text, in the charts too."""

import re
from collections.abc import Iterable
from html import escape
from pathlib import Path
from typing import Any

from ..._base import extras
from .summary import Data
from .tables import Table

COLOURS = ("#2f6f8f", "#d9822b", "#5a9a5f", "#8d5fb0", "#b8495a", "#7a7568")


def require_charts() -> None:
    extras.require("report", "An HTML report", "plotly")


def bars(series: list[tuple[str, list[str], list[Data]]], key: str, title: str, even: float | None = None) -> str:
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
            marker_color=COLOURS[at % len(COLOURS)],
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
    return drawn(figure)


def drawn(figure: Any) -> str:
    return str(figure.to_html(full_html=False, include_plotlyjs=False, config={"displayModeBar": False}))


def table(found: Table) -> str:
    head, *body = found.rows
    rows = [
        "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in row)
        for tag, row in [("th", head), *(("td", row) for row in body)]
    ]
    return f"<table>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>"


def _with_names(text: str) -> str:
    return re.sub(r"`([^`]+)`", r"<i>\1</i>", escape(text))


def bullets(texts: Iterable[str]) -> str:
    return f"<ul>{''.join(f'<li>{_with_names(text)}</li>' for text in texts)}</ul>"


def section(title: str, *parts: str, style: str = "") -> str:
    return f'<section class="{style}"><h2>{escape(title)}</h2>{"".join(parts)}</section>'


def folded(summary: str, *parts: str) -> str:
    return f"<details><summary>{escape(summary)}</summary>{''.join(parts)}</details>"


def note(text: str, style: str = "note") -> str:
    return f'<p class="{style}">{escape(text)}</p>'


def mistakes(failures: list[Data]) -> str:
    texts = [f"{one['file']}:{one['line']}: {one['message']}. {one['command']}" for one in failures]
    return section("Mistakes in the rules", bullets(texts)) if texts else ""


def document(name: str, heading: str, parts: Iterable[str]) -> str:
    from plotly.offline import get_plotlyjs

    style, name = (Path(__file__).parent / "report.css").read_text(encoding="utf-8"), escape(name)
    return (
        f'<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">'
        f'<link rel="icon" href="data:,"><title>{name}: balance report</title>'
        f"<style>{style}</style><script>{get_plotlyjs()}</script>"
        f'<main><p class="kicker">Balance report</p><h1>{name}</h1><p class="sub">{escape(heading)}</p>'
        f"{''.join(parts)}</main></html>"
    )
