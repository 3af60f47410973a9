"""The charts of a balance report. Plotly reads a few HTML tags in its labels, so every name is escaped."""

from html import escape
from typing import Any

from ..lab.markup import COLOURS, drawn
from ..lab.summary import Data

_VERDICTS = {None: ("in line", "#9aa5ad"), "strong": ("too strong", "#b8495a"), "weak": ("too weak", "#d9822b")}
_MOST_NAMED_PLACES, _MOST_NAMES_ON_AN_AXIS = 30, 40


def _chart(traces: list[Data], x: Data, y: Data, height: int = 320) -> str:
    import plotly.graph_objects as go

    figure: Any = go.Figure(traces)
    figure.update_layout(
        template="simple_white",
        height=height,
        margin={"l": 60, "r": 10, "t": 10, "b": 40},
        xaxis=x,
        yaxis=y,
        showlegend=len(traces) > 1,
        legend={"orientation": "h", "y": 1.12},
    )
    return drawn(figure)


def worth(items: list[Data]) -> str:
    """Against the price, where the prices differ. Items of one price stand side by side."""
    has_prices, traces = len({row["price"] for row in items} - {None}) > 1, []
    places: dict[str, object] = {row["name"]: escape(row["name"]) for row in items}
    for price in {row["price"] for row in items} if has_prices else ():
        alike = sorted(row["name"] for row in items if row["price"] == price)
        places |= {name: (price or 0) + 0.5 * ((at + 0.5) / len(alike) - 0.5) for at, name in enumerate(alike)}
    for verdict, (name, colour) in _VERDICTS.items():
        if rows := [row for row in items if row["verdict"] == verdict]:
            reach = [row["effect_interval"][1] - row["effect"] for row in rows]
            traces.append(
                {
                    "type": "scatter",
                    "name": name,
                    "x": [places[row["name"]] for row in rows],
                    "y": [row["effect"] for row in rows],
                    "text": [escape(row["name"]) for row in rows],
                    "mode": "markers+text" if verdict else "markers",
                    "textposition": "middle right",
                    "cliponaxis": False,
                    "marker": {"color": colour, "size": 11 if verdict else 7},
                    "error_y": {"array": reach, "color": colour, "thickness": 0.7, "width": 0},
                    "hovertemplate": "%{text}: %{y:+.1%}<extra></extra>",
                }
            )
    by_name = {"type": "category", "categoryarray": list(places.values())}
    by_name |= {"showticklabels": len(items) <= _MOST_NAMES_ON_AN_AXIS}  # type: ignore[dict-item]
    y = {"title": "change in the chance of winning", "tickformat": "+.0%", "zeroline": True, "zerolinecolor": "#ccc"}
    return _chart(
        traces,
        {"title": "price", "tickvals": sorted({row["price"] or 0 for row in items})} if has_prices else by_name,
        y,
        400,
    )


def heat_map(places: list[Data]) -> str:
    xs, ys = (sorted({place[axis] for place in places}) for axis in "xy")
    size = max(9, min(44, 340 // len(ys), 760 // len(xs)))
    marker = {"color": [place["times"] for place in places], "colorscale": "YlOrRd", "cmin": 0, "size": size}
    marker |= {"symbol": "square", "line": {"color": "#d8d3c8", "width": 1}, "colorbar": {"title": "times a game"}}
    trace = {
        "type": "scatter",
        "x": [place["x"] for place in places],
        "y": [place["y"] for place in places],
        "text": [escape(place["name"]) for place in places],
        "mode": "markers+text" if len(places) <= _MOST_NAMED_PLACES else "markers",
        "textfont": {"size": 11},
        "marker": marker,
        "hovertemplate": "%{text}: %{marker.color:.2f} times a game<extra></extra>",
    }
    return _chart([trace], {"visible": False}, {"visible": False, "scaleanchor": "x", "autorange": "reversed"}, 440)


def scores(by_round: list[Data]) -> str:
    rounds = [row["round"] for row in by_round]
    traces = [
        {"type": "scatter", "name": name, "x": rounds, "y": [row[key] for row in by_round], "line": {"color": colour}}
        for key, name, colour in (("winner", "the winner", COLOURS[1]), ("score", "all players", COLOURS[0]))
    ]
    return _chart(traces, {"title": "after round", "dtick": 1 + len(rounds) // 15}, {"title": "mean score"})


def lengths(rows: list[Data]) -> str:
    trace = {"type": "bar", "x": [row["rounds"] for row in rows], "y": [row["share"] for row in rows]}
    x = {"title": "rounds", "dtick": 1 + (rows[-1]["rounds"] - rows[0]["rounds"]) // 15}
    return _chart([trace | {"marker": {"color": COLOURS[0]}}], x, {"title": "games", "tickformat": ".0%"}, 240)
