"""Boards, holdings and results as plain text."""

from collections.abc import Sequence

from .._base.wording import display_width, listed
from .._check.boards import column_name
from .._check.model import Rules
from .._check.types import Kind
from .._play.state import Result
from .scene import Holdings, Scene
from .words import columns, is_blank, item_words, seat_words, value_words

_WIDEST_LABEL = 18


def _short(holdings: Holdings, rules: Rules) -> str:
    shown = [(field, value) for field, value in holdings if not is_blank(field.type, value)]
    text = " ".join(rules.label(f.name) if f.type.shape == "bool" else value_words(f.type, value) for f, value in shown)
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
    topology, rules, spots = kind.topology, scene.rules, scene.spots(kind)
    assert topology
    if not spots:
        return []
    if topology.shape == "graph":
        links = kind.fields["neighbours"].values
        rows = []
        for spot in spots:
            near = links[spot.item]
            linked = ", ".join(item_words(kind, other) for other in near) if isinstance(near, tuple) else ""
            rows.append(
                [item_words(kind, spot.item), holdings_words(spot.holdings, rules), f"to {linked}" if linked else ""]
            )
        return columns(rows, left=3)
    texts = {spot.item: _short(spot.holdings, rules) for spot in spots}
    is_plain = bool(topology.columns) and not sites
    names = [] if is_plain else [item_words(kind, spot.item) for spot in spots]
    width = max(8 if sites else 2, *map(display_width, [*texts.values(), *names])) + (6 if sites else 2)
    width += width % 2
    rows_apart = (1 if is_plain else 4 if sites else 2) / (0.866 if topology.shape == "hex" else 1)

    def at(x: float, y: float, text: str, down: int = 0) -> tuple[int, int, str]:
        return round(x * width), round(y * rows_apart) + down, text

    if is_plain:
        labels = [at(spot.x, spot.y, texts[spot.item] or ".") for spot in spots]
        labels += [at(column, 0, column_name(column), -1) for column in range(topology.columns)]
        starts = topology.positions[:: topology.columns]
        return _drawn(labels + [at(x - 1, y, str(row)) for row, (x, y) in enumerate(starts, 1)])
    labels = [at(spot.x, spot.y, name, -1) for spot, name in zip(spots, names, strict=True)]
    labels += [at(spot.x, spot.y, texts[spot.item] or "." * (not sites), int(bool(sites))) for spot in spots]
    for layer in sites:
        for spot in scene.spots(layer):
            cells = layer.fields["cells"].values[spot.item]
            empty = (
                "o"
                if isinstance(cells, tuple) and len(cells) == 1
                else "+"
                if isinstance(cells, tuple) and len(cells) > 2
                else "."
            )
            labels.append(at(spot.x, spot.y, _short(spot.holdings, rules) or empty))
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


def verdict(rules: Rules, result: Result) -> str:
    winners = [seat_words(rules, seat) for seat, share in enumerate(result.wins) if share]
    if len(winners) == len(result.wins) > 1:
        return "Everyone wins." if rules.outcome.wins else "The game is drawn."
    return (
        f"{listed(winners, most=32)} {'wins' if len(winners) == 1 else 'share the win'}." if winners else "Nobody wins."
    )


def result_lines(rules: Rules, result: Result, bots: Sequence[str]) -> list[str]:
    seats = sorted(range(len(result.ranks)), key=result.ranks.__getitem__)
    rows = [[seat_words(rules, s), bots[s], str(result.scores[s]), str(result.ranks[s])] for s in seats]
    return [*columns([["seat", "player", "score", "rank"], *rows], left=2), verdict(rules, result)]
