"""Boards and holdings as plain text."""

from ..._base.wording import display_width
from ..._model.rules import Rules
from ..._model.types import BoolType, Kind
from ..._source.read.sheets import column_name
from .scene import Holdings, Scene
from .words import columns, is_blank, item_words, seat_words, value_words

_WIDEST_LABEL = 18


def _short(holdings: Holdings, rules: Rules) -> str:
    shown = [(field, value) for field, value in holdings if not is_blank(field.type, value)]
    text = " ".join(
        rules.label(f.name) if isinstance(f.type, BoolType) else value_words(f.type, value) for f, value in shown
    )
    return text if len(text) <= _WIDEST_LABEL else text[: _WIDEST_LABEL - 1] + "…"


def holdings_words(holdings: Holdings, rules: Rules) -> str:
    shown = [(field, value) for field, value in holdings if not is_blank(field.type, value)]
    return "; ".join(f"{rules.label(field.name)}: {value_words(field.type, value)}" for field, value in shown)


def _drawn(labels: list[tuple[int, int, str]]) -> list[str]:
    """Each label is centred on its column and row."""
    left = min(x - display_width(text) // 2 for x, _, text in labels)
    top = min(y for _, y, _ in labels)
    lines = [""] * (max(y for _, y, _ in labels) - top + 1)
    for x, y, text in sorted(labels):
        gap = x - left - display_width(text) // 2 - display_width(lines[y - top])
        lines[y - top] += " " * max(gap, bool(lines[y - top])) + text
    return [line.rstrip() for line in lines]


def board_lines(scene: Scene, kind: Kind, sites: list[Kind]) -> list[str]:
    topology, rules, places = kind.topology, scene.rules, scene.places(kind)
    assert topology
    if not places:
        return []
    if topology.shape == "graph":
        links = kind.fields["neighbours"].values
        rows = []
        for place in places:
            near = links[place.item]
            linked = ", ".join(item_words(kind, other) for other in near) if isinstance(near, tuple) else ""
            rows.append(
                [item_words(kind, place.item), holdings_words(place.holdings, rules), f"to {linked}" if linked else ""]
            )
        return columns(rows, left=3)
    texts = {place.item: _short(place.holdings, rules) for place in places}
    is_plain = bool(topology.columns) and not sites
    names = [] if is_plain else [item_words(kind, place.item) for place in places]
    width = max(8 if sites else 2, *map(display_width, [*texts.values(), *names])) + (6 if sites else 2)
    width += width % 2
    rows_apart = (1 if is_plain else 4 if sites else 2) / (0.866 if topology.shape == "hex" else 1)

    def at(x: float, y: float, text: str, down: int = 0) -> tuple[int, int, str]:
        return round(x * width), round(y * rows_apart) + down, text

    if is_plain:
        labels = [at(place.x, place.y, texts[place.item] or ".") for place in places]
        labels += [at(column, 0, column_name(column), -1) for column in range(topology.columns)]
        starts = topology.positions[:: topology.columns]
        return _drawn(labels + [at(x - 1, y, str(row)) for row, (x, y) in enumerate(starts, 1)])
    labels = [at(place.x, place.y, name, -1) for place, name in zip(places, names, strict=True)]
    labels += [at(place.x, place.y, texts[place.item] or "." * (not sites), int(bool(sites))) for place in places]
    for layer in sites:
        for place in scene.places(layer):
            cells = layer.fields["cells"].values[place.item]
            empty = (
                "o"
                if isinstance(cells, tuple) and len(cells) == 1
                else "+"
                if isinstance(cells, tuple) and len(cells) > 2
                else "."
            )
            labels.append(at(place.x, place.y, _short(place.holdings, rules) or empty))
    return _drawn(labels)


def boards_lines(scene: Scene) -> list[str]:
    return [line for kind, sites in scene.boards for line in (*board_lines(scene, kind, sites), "")]


def holdings_lines(scene: Scene) -> list[str]:
    rules = scene.rules
    rows = [("table", scene.holdings(None))]
    rows += [(item_words(kind, item), held) for kind in scene.others for item, held in scene.held[kind].items()]
    rows += [(seat_words(rules, seat), scene.holdings(rules.player, seat)) for seat in range(scene.game.players)]
    shown = [[name, text] for name, held in rows if (text := holdings_words(held, rules))]
    return columns(shown, left=2) if shown else []
