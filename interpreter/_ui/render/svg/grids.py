"""Boards of squares or hexagons, with the sites on their edges and corners."""

import cmath
import math

from ...._model.types import Kind
from ..text.scene import Placed, cropped
from . import shapes
from .cells import BoardCell, outline
from .contents import Contents, ContentsReader
from .looks import Looks
from .shapes import Point, Shape, shape

_BESIDE = 26


def grid(
    reader: ContentsReader, kind: Kind, sites: list[Kind], contents: dict[int, Contents], wanted: set[str]
) -> Shape | None:
    topology = kind.topology
    looks = reader.looks
    assert topology
    used = {item for item, own in contents.items() if not own.is_empty or kind.items[item].name in wanted}
    if not (places := cropped(reader.scene.places(kind), used | reader.scene.named_in_common(kind))):
        return None
    is_chequered = any(looks.symbol(*piece) for own in contents.values() for piece in own.pieces)
    has_middles = any(1 in layer.topology.meeting for layer in sites if layer.topology)
    cells = []
    for item, x, y, _ in places:
        own = contents[item]
        name = kind.items[item].name
        land = outline(
            looks, kind, item, topology.shape, is_chequered and topology.shape == "grid" and (x + y) % 2 == 1
        )
        title = looks.label(kind, item) if has_middles else ""
        parts = BoardCell(looks, own, land, title, is_crowded=bool(sites)).parts()
        if sites and not has_middles:  # the sites on the rim leave no room for the names of rows and columns
            parts.append(shapes.haloed(-24 if own.tokens else 0, 30, 11, looks.label(kind, item)))
        column = item % topology.columns + 1
        cells.append(shapes.place(name, x, y, own.words, *parts, is_new=own.is_new, data_column=column))
    points = [(one.x, one.y) for one in places]
    if not sites:
        return shapes.drawing(kind.name, points, 0.85, *_margins(kind, places), *cells)
    centres = {one.item: (one.x, one.y) for one in places}
    drawn = [pair for layer in sites for pair in _sites(reader, layer, centres, 6 if topology.shape == "hex" else 4)]
    in_order = (one for _, one in sorted(drawn, key=lambda pair: pair[0] != 2))
    absent = _absent_places(reader, kind, sites, centres) if topology.shape == "grid" else []
    margin = 1.05 if topology.shape == "hex" else 0.9 if absent else 0.7
    return shapes.drawing(kind.name, points, margin, *absent, *cells, *in_order)


def _absent_places(reader: ContentsReader, kind: Kind, sites: list[Kind], centres: dict[int, Point]) -> list[Shape]:
    """A site may be named after a place that is out of play. That name then stands where the place would begin."""
    assert kind.topology
    names = (layer.items[item].name for layer in sites for item in reader.scene.in_play(layer))
    named = {kind.index[word] for name in names for word in name.split("_") if word in kind.index}
    drawn = []
    for item in sorted(named - set(reader.scene.in_play(kind))):
        place = complex(*kind.topology.positions[item])
        nearest = min((complex(*centre) for centre in centres.values()), key=lambda centre: abs(centre - place))
        at = (nearest + 0.72 * (place - nearest)) * shapes.UNIT
        drawn.append(shapes.text(at.real, at.imag, 12, f"({reader.looks.label(kind, item)})", shapes.FAINT))
    return drawn


def _margins(kind: Kind, places: list[Placed]) -> list[Shape]:
    """Each column's name stands over its first place, and each row's before its first."""
    topology = kind.topology
    assert topology
    columns = dict[int, Placed]()
    rows = dict[int, Placed]()
    for one in sorted(places, key=lambda one: (one.y, one.x)):
        columns.setdefault(one.item % topology.columns, one)
        rows.setdefault(one.item // topology.columns, one)
    names = [(one.x, one.y - 0.69, topology.column_names[at]) for at, one in columns.items()]
    names += [(one.x - 0.68, one.y, topology.row_names[at]) for at, one in rows.items()]
    return [shapes.text(x * shapes.UNIT, y * shapes.UNIT, 20, name, shapes.FAINT) for x, y, name in names]


def _sites(reader: ContentsReader, layer: Kind, centres: dict[int, Point], sides: int) -> list[tuple[int, Shape]]:
    """Each with the number of places that meet there."""
    assert layer.topology
    contents = reader.of_all(layer)
    drawn = []
    for item, x, y, _ in reader.scene.places(layer):
        own = contents[item]
        meeting = layer.topology.meeting[item]
        if touched := [centres[cell] for cell in layer.fields["cells"].groups[item] if cell in centres]:
            outward = cmath.phase(complex(x, y) - complex(*touched[0]))
            parts = _site(reader.looks, own, meeting, outward)
            if meeting == 2 and len(touched) == 1 and len(own.pieces) > bool(own.seats):
                parts = [_ties(outward, sides), *parts]
            drawn.append((meeting, shapes.place(layer.items[item].name, x, y, own.words, *parts, is_new=own.is_new)))
    return drawn


def _ties(outward: float, sides: int) -> Shape:
    """What is written beside an edge of the rim is tied to the corners at both its ends."""
    half = shapes.UNIT / 2 * math.tan(math.pi / sides)
    style = {"fill": "none", "stroke": shapes.FAINT, "stroke_width": 2.5, "stroke_dasharray": "4 2"}
    along = f"rotate({math.degrees(outward):.0f})"
    return shape("polyline", points=f"0,{-half:.1f} {_BESIDE - 4},0 0,{half:.1f}", transform=along, **style)


def _site(looks: Looks, own: Contents, meeting: int, outward: float) -> list[Shape]:
    """An owner's piece stands on it. Anything else is written beside it."""
    style = {"fill": "#00000026", "class_": "socket"}
    along = f"rotate({math.degrees(outward):.0f})"
    parts = [shape("circle", r=13, fill="#00000000")]
    parts.append(
        shape("rect", x=-5, y=-10, width=10, height=20, rx=4, transform=along, **style)
        if meeting == 2
        else shape("circle", r=7.5, **style)
    )
    others = list(own.pieces)
    if own.seats:
        colour = looks.colour(looks.rules.player, own.seats[0])
        piece = others.pop(0) if others else None
        if piece and meeting == 2:
            parts.append(
                shape(
                    "rect",
                    x=-5,
                    y=-21,
                    width=10,
                    height=42,
                    rx=3,
                    transform=along,
                    fill=colour,
                    stroke="#ffffff",
                    stroke_width=1.5,
                    class_="piece",
                )
            )
        elif piece:
            parts.append(shapes.disc(0, 0, 13, colour, looks.symbol(*piece) or looks.label(*piece)[0].upper()))
        else:
            parts.append(shapes.disc(0, 0, 11.5, colour, own.seats[0] + 1))
    words = [looks.symbol(*one) or looks.label(*one) for one in others] + own.signs
    words += [f"{count} {looks.label(kind, item)}" for kind, item, count in own.tokens]
    words += [str(number) for _, number in own.numbers if number]
    if words:
        beside = cmath.rect(_BESIDE + 4, outward)
        parts.append(shapes.haloed(beside.real, beside.imag, 10, ", ".join(words)))
    return parts
