"""Boards and holdings as plain text."""

from textwrap import wrap

from ...._base.wording import display_width
from ...._model.rules import Rules
from ...._model.types import INT, NO_ITEM, BoolType, Kind, Tiling
from .scene import HEX_HEIGHT, MOST_UNCROPPED, Holdings, Placed, Scene, cropped
from .words import columns, facts, is_blank, item_words, seat_words, value_words

_WIDEST_LABEL = 18
_WIDEST_ROW = 96


def _short(holdings: Holdings, rules: Rules) -> str:
    shown = [(field, value) for field, value in holdings if not is_blank(field.type, value)]
    shown = shown if len(shown) < 2 or _is_in_use(holdings) else []
    text = " ".join(
        rules.label(f.name) if isinstance(f.type, BoolType) else value_words(f.type, value) for f, value in shown
    )
    return text if len(text) <= _WIDEST_LABEL else text[: _WIDEST_LABEL - 1] + "…"


def _is_in_use(holdings: Holdings) -> bool:
    return any(not is_blank(field.type, value) and (value or field.type != INT) for field, value in holdings)


def holdings_words(holdings: Holdings, rules: Rules) -> str:
    shown = [(field, value) for field, value in holdings if not is_blank(field.type, value)]
    return "; ".join(f"{rules.label(field.name)}: {value_words(field.type, value)}" for field, value in shown)


def _plot(labels: list[tuple[int, int, str]]) -> list[str]:
    """Each label is centred on its column and row."""
    left = min(x - display_width(text) // 2 for x, _, text in labels)
    top = min(y for _, y, _ in labels)
    lines = [""] * (max(y for _, y, _ in labels) - top + 1)
    for x, y, text in sorted(labels):
        gap = x - left - display_width(text) // 2 - display_width(lines[y - top])
        lines[y - top] += " " * max(gap, 1 if lines[y - top] else 0) + text
    return [line.rstrip() for line in lines]


def _graph_lines(scene: Scene, kind: Kind, links: list[Kind]) -> list[str]:
    """Each place, and where it leads: along each link, if those are items, with the state of that."""
    ways: dict[int, list[str]] = {place: [] for place in scene.in_play(kind)}
    for layer in links:
        for link in scene.places(layer):
            one, other = layer.ends.groups[link.item] if layer.ends else ()
            known = [pair for pair in facts(layer, link.item) if pair[0] not in layer.parts]
            state = _short(link.holdings, scene.rules) or _short(known, scene.rules)
            for here, there in ((one, other), (other, one)):
                name = item_words(kind, there)
                ways[here].append(f"{name} ({state})" if state else name)
    rows = []
    for place in scene.places(kind):
        near = ways[place.item] or [item_words(kind, other) for other in kind.fields["neighbours"].groups[place.item]]
        linked = f"to {', '.join(near)}" if near else ""
        rows.append([item_words(kind, place.item), holdings_words(place.holdings, scene.rules), linked])
    if not links:
        return columns(rows, left=3)
    heads = columns([[*row[:2], "|"] for row in rows], left=3)
    wrapped = (
        wrap(head[:-1] + row[2], _WIDEST_ROW, subsequent_indent=" " * (len(head) + 2))
        for head, row in zip(heads, rows, strict=True)
    )
    return [line for lines in wrapped for line in lines]


def map_lines(scene: Scene, tiling: Tiling) -> list[str]:
    """An open place shows its number. A tile shows the initial of what is in the middle of each side, and of itself.

    Where a seat has a part, the initial is a capital, and the seat stands in the middle.
    """
    kind = tiling.places
    count = len(tiling.offsets)
    labels = list[tuple[int, int, str]]()
    seats = scene.seats_on(tiling.parts) if tiling.parts else {}
    for place in scene.places(kind):
        tile, turn, column, row = (scene.number(kind, name, place.item) for name in ("tile", "turn", "column", "row"))
        x, y = column * (4 if count == 6 else 8), row * 3
        if tile == NO_ITEM or not tiling.rims:
            labels.append((x, y, str(place.item + 1) if tile == NO_ITEM else item_words(tiling.tiles, tile)[:7]))
            continue
        rim = tiling.rims[tile]
        terrain = tiling.tiles.fields["parts"].type.kind
        first = sum(map(len, tiling.terrains[:tile]))
        width = len(rim) // count
        letters = [item_words(terrain, sort)[0].lower() for sort in tiling.terrains[tile]]
        taken = {part: seats[first + part] for part in range(len(letters)) if first + part in seats}
        letters = [letter.upper() if part in taken else letter for part, letter in enumerate(letters)]
        inside = "".join(letter for part, letter in enumerate(letters) if part not in rim)[:1]
        labels.append((x, y, inside + "".join(f"p{seat + 1}" for seat in taken.values())[:2] or "#"))
        for side, (dx, dy) in enumerate(tiling.offsets):
            letter = letters[rim[(side - turn) % count * width + width // 2]]
            labels.append((x + dx * (1 if count == 6 else 3), y + dy, letter))
    return _plot(labels)


def own_boards_lines(scene: Scene, kind: Kind) -> list[str]:
    """Side by side, as many as fit."""
    drawings = []
    for seat, held in scene.own_boards[kind].items():
        places = [place._replace(holdings=held[place.item]) for place in scene.places(kind)]
        drawings.append([seat_words(scene.rules, seat), *board_lines(scene, kind, [], places)])
    in_a_row = max(1, _WIDEST_ROW // (4 + max(display_width(line) for drawing in drawings for line in drawing)))
    rows = []
    for at in range(0, len(drawings), in_a_row):
        for parts in zip(*drawings[at : at + in_a_row], strict=True):
            rows.append([f"{part}  " for part in parts] + [""] * (in_a_row - len(parts)))
    return columns(rows, left=in_a_row)


def board_lines(scene: Scene, kind: Kind, sites: list[Kind], places: list[Placed]) -> list[str]:
    topology = kind.topology
    rules = scene.rules
    assert topology
    if not places:
        return []
    if topology.shape == "graph":
        return _graph_lines(scene, kind, sites)
    texts = {place.item: _short(place.holdings, rules) for place in places}
    is_plain = bool(topology.columns) and not sites
    if is_plain:
        places = cropped(places, {one.item for one in places if _is_in_use(one.holdings)} | scene.named_in_common(kind))
        texts = {place.item: texts[place.item] for place in places}
    names = [] if is_plain else [item_words(kind, place.item) for place in places]
    width = max(8 if sites else 2, *map(display_width, [*texts.values(), *names])) + (6 if sites else 2)
    width += width % 2
    rows_apart = (1 if is_plain else 4 if sites else 2) / (HEX_HEIGHT if topology.shape == "hex" else 1)

    def at(x: float, y: float, text: str, down: int = 0) -> tuple[int, int, str]:
        return round(x * width), round(y * rows_apart) + down, text

    if is_plain:
        labels = [at(place.x, place.y, texts[place.item] or ".") for place in places]
        columns_ = range(topology.columns)
        rows = range(topology.rows)
        if len(kind.items) > MOST_UNCROPPED:
            columns_ = range(places[0].item % topology.columns, places[-1].item % topology.columns + 1)
            rows = range(places[0].item // topology.columns, places[-1].item // topology.columns + 1)
        starts = {row: topology.positions[row * topology.columns + columns_.start] for row in rows}
        left, top = starts[rows.start] if len(kind.items) > MOST_UNCROPPED else (0, 0)
        labels += [at(left + column - columns_.start, top, topology.column_names[column], -1) for column in columns_]
        return _plot(labels + [at(x - 1, y, topology.row_names[row]) for row, (x, y) in starts.items()])
    labels = [at(place.x, place.y, name, -1) for place, name in zip(places, names, strict=True)]
    if sites:
        labels += [at(place.x, place.y, texts[place.item], 1) for place in places]
    else:
        labels += [at(place.x, place.y, texts[place.item] or ".") for place in places]
    for layer in sites:
        for place in scene.places(layer):
            empty = {1: "o", 2: "."}.get(layer.topology.meeting[place.item] if layer.topology else 0, "+")
            labels.append(at(place.x, place.y, _short(place.holdings, rules) or empty))
    return _plot(labels)


def boards_lines(scene: Scene) -> list[str]:
    shared = [(kind, sites) for kind, sites in scene.boards if sites or kind.state or kind not in scene.own_boards]
    drawings = [board_lines(scene, kind, sites, scene.places(kind)) for kind, sites in shared]
    drawings += [own_boards_lines(scene, kind) for kind in scene.own_boards]
    drawings += [map_lines(scene, tiling) for tiling in scene.maps]
    return [line for drawing in drawings for line in (*drawing, "")]


def holdings_lines(scene: Scene) -> list[str]:
    rules = scene.rules

    def undrawn(seat: int) -> Holdings:
        return [pair for pair in scene.holdings(rules.player, seat) if pair[0].each not in scene.own_boards]

    rows = [("table", scene.holdings(None))]
    rows += [(item_words(kind, item), held) for kind in scene.others for item, held in scene.held[kind].items()]
    rows += [(seat_words(rules, seat), undrawn(seat)) for seat in range(scene.game.players)]
    shown = [[name, text] for name, held in rows if (text := holdings_words(held, rules))]
    return columns(shown, left=2) if shown else []
