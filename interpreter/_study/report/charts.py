"""The charts of a report. Plotly reads a few HTML tags in its labels, so every name is escaped."""

from html import escape
from typing import Any, NamedTuple

from ..experiments.heat_maps import Place
from ..experiments.shape import Length, RoundScore
from ..experiments.worth import ItemRow
from ..statistics import Estimate

_COLOURS = ("#2f6f8f", "#d9822b", "#5a9a5f", "#8d5fb0", "#b8495a", "#7a7568", "#3b9c9c", "#a8a23a")
_VERDICTS = {None: ("in line", "#9aa5ad"), "strong": ("too strong", "#b8495a"), "weak": ("too weak", "#d9822b")}
_MOST_NAMED_PLACES, _MOST_NAMES_ON_AN_AXIS = 30, 40
_Plotly = dict[str, Any]


class Series(NamedTuple):
    name: str
    values: dict[str, Estimate]


def _chart(traces: list[_Plotly], x: _Plotly, y: _Plotly, height: int = 320, even: float = 0) -> str:
    import plotly.graph_objects as go

    figure: Any = go.Figure(traces)
    if even:
        figure.add_hline(y=even, line_dash="dash", line_color="#6a6256", line_width=1)
    figure.update_layout(
        template="simple_white",
        height=height,
        margin={"l": 60, "r": 10, "t": 10, "b": 40},
        bargap=0.4,
        xaxis=x,
        yaxis=y,
        showlegend=len(traces) > 1,
        legend={"orientation": "h", "y": 1.15},
    )
    return str(figure.to_html(full_html=False, include_plotlyjs=False, config={"displayModeBar": False}))


def _error_bars(values: list[Estimate], colour: str) -> _Plotly:
    above = [0 if one.high is None else one.high - one.value for one in values]
    below = [0 if one.low is None else one.value - one.low for one in values]
    return {"type": "data", "array": above, "arrayminus": below, "color": colour, "thickness": 0.8, "width": 0}


def bars(series: list[Series], title: str, is_rate: bool = True, even: float = 0) -> str:
    traces = [
        {
            "type": "bar",
            "name": escape(name),
            "x": [escape(label) for label in values],
            "y": [one.value for one in values.values()],
            "error_y": _error_bars(list(values.values()), "#23262d"),
            "marker": {"color": _COLOURS[at % len(_COLOURS)]},
        }
        for at, (name, values) in enumerate(series)
    ]
    y = {"tickformat": ".0%" if is_rate else "", "title": title, "rangemode": "tozero"}
    return _chart(traces, {"type": "category"}, y, 360 if len(series[0].values) > 12 else 290, even)


def wins(series: list[Series], even: float) -> str:
    return bars(series, "wins (dashed: an even share)", even=even)


def worth(items: list[ItemRow]) -> str:
    """Against the price, where the prices differ. Items of one price stand side by side."""
    prices = sorted({row.price or 0 for row in items})
    places: dict[str, object] = {row.name: escape(row.name) for row in items}
    x: _Plotly = {"type": "category", "categoryarray": list(places.values())}
    x["showticklabels"] = len(items) <= _MOST_NAMES_ON_AN_AXIS
    if len(prices) > 1:
        x = {"title": "price", "tickvals": prices}
        for price in prices:
            alike = sorted(row.name for row in items if (row.price or 0) == price)
            places |= {name: price + 0.5 * ((at + 0.5) / len(alike) - 0.5) for at, name in enumerate(alike)}
    traces = [
        {
            "type": "scatter",
            "name": name,
            "x": [places[row.name] for row in rows],
            "y": [row.effect.value for row in rows],
            "text": [escape(row.name) for row in rows],
            "mode": "markers+text" if verdict else "markers",
            "textposition": "middle right",
            "cliponaxis": False,
            "marker": {"color": colour, "size": 11 if verdict else 7},
            "error_y": _error_bars([row.effect for row in rows], colour),
            "hovertemplate": "%{text}: %{y:+.1%}<extra></extra>",
        }
        for verdict, (name, colour) in _VERDICTS.items()
        if (rows := [row for row in items if row.verdict == verdict])
    ]
    y = {"title": "change in the chance of winning", "tickformat": "+.0%", "zeroline": True, "zerolinecolor": "#ccc"}
    return _chart(traces, x, y, 400)


def heat_map(places: list[Place]) -> str:
    xs, ys = {place.x for place in places}, {place.y for place in places}
    size = max(9, min(44, 340 // len(ys), 760 // len(xs)))
    marker = {"color": [place.times for place in places], "colorscale": "YlOrRd", "cmin": 0, "size": size}
    marker |= {"symbol": "square", "line": {"color": "#d8d3c8", "width": 1}, "colorbar": {"title": "times a game"}}
    trace = {
        "type": "scatter",
        "x": [place.x for place in places],
        "y": [place.y for place in places],
        "text": [escape(place.name) for place in places],
        "mode": "markers+text" if len(places) <= _MOST_NAMED_PLACES else "markers",
        "textfont": {"size": 11},
        "marker": marker,
        "hovertemplate": "%{text}: %{marker.color:.2f} times a game<extra></extra>",
    }
    return _chart([trace], {"visible": False}, {"visible": False, "scaleanchor": "x", "autorange": "reversed"}, 440)


def scores(by_round: list[RoundScore]) -> str:
    rounds = [row.round for row in by_round]
    lines = {"all players": [row.score for row in by_round], "the winner": [row.winner for row in by_round]}
    traces = [
        {"type": "scatter", "name": name, "x": rounds, "y": values, "line": {"color": colour}}
        for (name, values), colour in zip(lines.items(), _COLOURS, strict=False)
    ]
    return _chart(traces, {"title": "after round", "dtick": 1 + len(rounds) // 15}, {"title": "mean score"})


def lengths(rows: list[Length]) -> str:
    trace = {"type": "bar", "x": [row.rounds for row in rows], "y": [row.share for row in rows]}
    x = {"title": "rounds", "dtick": 1 + (rows[-1].rounds - rows[0].rounds) // 15}
    return _chart([trace | {"marker": {"color": _COLOURS[0]}}], x, {"title": "games", "tickformat": ".0%"}, 240)
