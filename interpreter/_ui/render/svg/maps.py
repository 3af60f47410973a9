"""Graphs and tracks, and maps whose routes are items with a length, a colour and an owner."""

import cmath
import math
from collections import Counter
from functools import lru_cache
from importlib.util import find_spec
from itertools import combinations
from typing import NamedTuple

from ...._model.rules import Rules
from ...._model.types import INT, NO_ITEM, ItemType, Kind
from . import shapes
from .cells import BoardCell, outline
from .contents import Contents, ContentsReader
from .looks import paler
from .shapes import UNIT, Point, Shape, shape

_MOST_LAID_OUT = 400
_MOST_SEGMENTS = 12
_LONGEST_ROW = 12


class Routes(NamedTuple):
    kind: Kind
    places: Kind
    ends: list[tuple[int, ...]]

    def length(self, route: int) -> int:
        fields = [field for field in self.kind.fields.values() if field.type == INT and not field.generated]
        named = [field for field in fields if field.name in ("length", "distance", "size", "cost")] or fields
        return max(1, named[0].numbers[route]) if named else 1


@lru_cache(maxsize=4)
def routes_of(rules: Rules) -> list[Routes]:
    """Those declared as `links`; and any kind with state that names two items of a kind which is no board."""
    found = []
    for kind in rules.kinds.values():
        named = [field for field in kind.fields.values() if isinstance(field.type, ItemType) and not field.generated]
        pairs = [pair for pair in combinations(named, 2) if pair[0].type == pair[1].type]
        if kind.ends and kind.topology and kind.topology.shape == "links":
            found.append(Routes(kind, kind.ends.type.kind, kind.ends.groups))
        elif pairs and kind.state and not kind.topology and not kind.parts and not pairs[0][0].type.optional:
            places = pairs[0][0].type.kind
            if not places.topology and places is not rules.player and len(kind.items) >= len(places.items) > 3:
                found.append(Routes(kind, places, list(zip(*(one.numbers for one in pairs[0]), strict=True))))
    return found


@lru_cache(maxsize=8)
def _laid_out(count: int, links: tuple[tuple[int, int, float], ...]) -> list[Point]:
    """So that linked places lie about their link's length apart. Without NetworkX, they stand in a ring."""
    if count > _MOST_LAID_OUT or not (find_spec("networkx") and find_spec("scipy")):
        return [(math.cos(2 * math.pi * at / count), math.sin(2 * math.pi * at / count)) for at in range(count)]
    import networkx

    graph = networkx.empty_graph(count)
    graph.add_weighted_edges_from(links)
    firsts = [min(part) for part in networkx.connected_components(graph)]
    graph.add_weighted_edges_from((one, other, 3.0) for one, other in zip(firsts, firsts[1:], strict=False))
    start = networkx.spring_layout(graph, weight=None, seed=1, iterations=200)
    found = networkx.kamada_kawai_layout(graph, pos=start)
    points = [complex(*found[at]) for at in range(count)]
    longest_way = cmath.rect(1, cmath.phase(sum(point * point for point in points)) / 2)
    return [((point / longest_way).real, (point / longest_way).imag) for point in points]


def _positions(rules: Rules, kind: Kind, links: list[tuple[int, int, float]]) -> list[Point]:
    given = rules.display.positions
    is_a_line = kind.topology and kind.topology.shape == "track" and len({y for _, y in kind.topology.positions}) == 1
    if is_a_line and len(kind.items) > _LONGEST_ROW and not any(name in given for name in kind.index):
        rows = (divmod(at, _LONGEST_ROW) for at in range(len(kind.items)))  # it winds to and fro
        return [(_LONGEST_ROW - 1 - column if row % 2 else column, 1.3 * row) for row, column in rows]
    if kind.topology and (kind.topology.shape == "track" or any(name in given for name in kind.index)):
        return [given.get(item.name, usual) for item, usual in zip(kind.items, kind.topology.positions, strict=True)]
    if all(name in given for name in kind.index):
        return [given[name] for name in kind.index]
    return _laid_out(len(kind.items), tuple(links))


def _scaled(points: list[Point], scale: float) -> list[Point]:
    return [(x * scale, y * scale) for x, y in points]


def graph(reader: ContentsReader, kind: Kind) -> Shape | None:
    """Its places are large enough to hold things."""
    contents = reader.of_all(kind)
    near = kind.fields["neighbours"].groups
    if not contents:
        return None
    links = [(one, other, 1.0) for one in contents for other in near[one] if one < other and other in contents]
    points = _positions(reader.rules, kind, links)
    gaps = [math.dist(points[one], points[other]) for one, other in combinations(list(contents)[:_MOST_LAID_OUT], 2)]
    points = _scaled(points, 1.05 / max(0.02, min(gaps, default=1)))
    lines = [_line(points[one], points[other], stroke=shapes.EDGE, stroke_width=6) for one, other, _ in links]
    places = []
    for item, own in contents.items():
        parts = BoardCell(reader.looks, own, outline(reader.looks, kind, item, "round"), own.about[0]).parts()
        places.append(shapes.place(kind.items[item].name, *points[item], own.words, *parts, is_new=own.is_new))
    return shapes.drawing(kind.name, [points[item] for item in contents], 0.6, *lines, *places)


def _line(one: Point, other: Point, **style: object) -> Shape:
    return shape("line", x1=one[0] * UNIT, y1=one[1] * UNIT, x2=other[0] * UNIT, y2=other[1] * UNIT, **style)


def route_map(reader: ContentsReader, routes: Routes) -> Shape | None:
    places = reader.of_all(routes.places)
    on_routes = reader.of_all(routes.kind)
    if not places:
        return None
    links = [(one, other, 1.5 + routes.length(at)) for at, (one, other) in enumerate(routes.ends) if one != other]
    points = _positions(reader.rules, routes.places, links)
    usual = sorted(math.dist(points[one], points[other]) / length for one, other, length in links)
    points = _scaled(points, 0.42 / max(1e-3, usual[len(usual) // 2] if usual else 1))
    parallel = Counter(frozenset(routes.ends[at]) for at in on_routes)
    seen = Counter[frozenset[int]]()
    drawn = []
    for route, own in on_routes.items():
        ends = frozenset(routes.ends[route])
        offset = 20 * (seen[ends] - (parallel[ends] - 1) / 2)
        seen[ends] += 1
        drawn.append(_route(reader, routes, route, own, (points[min(ends)], points[max(ends)]), offset))
    for item, own in places.items():
        seats = [
            shapes.disc(24 + 22 * at, 0, 11, reader.looks.colour(reader.rules.player, seat), seat + 1)
            for at, seat in enumerate(own.seats)
        ]
        dot = shape("circle", r=14, fill="#fbf8ee", stroke=shapes.DARK, stroke_width=4, class_="land")
        label = shapes.haloed(0, -30, 23, own.about[0].title())
        held = [shapes.haloed(0, 30, 15, ", ".join(own.about[1:]))] if own.numbers or own.tokens or own.pieces else []
        drawn.append(shapes.place(routes.places.items[item].name, *points[item], own.words, dot, label, *seats, *held))
    return shapes.drawing(routes.places.name, [points[item] for item in places], 0.8, *drawn)


def _route(
    reader: ContentsReader, routes: Routes, route: int, own: Contents, ends: tuple[Point, Point], offset: float
) -> Shape:
    """As many segments as it is long while it is free, and then as many of its owner's discs on a dark bar."""
    (x1, y1), (x2, y2) = ends
    span = max(20, math.dist(*ends) * UNIT - 40)
    count = min(routes.length(route), _MOST_SEGMENTS)
    fields = [
        field for field in routes.kind.fields.values() if isinstance(field.type, ItemType) and not field.generated
    ]
    sorts = [(field.type.kind, field.numbers[route]) for field in fields if field.type.kind is not routes.places]
    sorts = [sort for sort in sorts if sort[1] != NO_ITEM]
    colour = reader.looks.token_colour(*sorts[0]) if sorts else "#b9b6ad"
    owner = reader.looks.colour(reader.rules.player, own.seats[0]) if own.seats else ""
    parts = [
        shape(
            "rect",
            x=-span / 2 - 2,
            y=offset - 10,
            width=span + 4,
            height=20,
            rx=6,
            fill=shapes.DARK if owner else "#00000000",
            class_="land",
        )
    ]
    for at in range(count):
        left = span * (at / count - 0.5) + 2
        width = span / count - 4
        if owner:
            parts.append(shapes.disc(left + width / 2, offset, 12, owner, own.seats[0] + 1))
        else:
            style = {"fill": paler(colour, 0.15), "stroke": "#55524a", "stroke_width": 1}
            parts.append(shape("rect", x=left, y=offset - 7, width=width, height=14, rx=3, **style))
    angle = (math.degrees(math.atan2(y2 - y1, x2 - x1)) + 90) % 180 - 90
    about = ", ".join([own.words, *(reader.looks.label(*sort) for sort in sorts)])
    name = routes.kind.items[route].name
    middle = ((x1 + x2) / 2, (y1 + y2) / 2)
    return shapes.place(name, *middle, about, shape("g", *parts, transform=f"rotate({angle:.1f})"), is_new=own.is_new)
