"""SVG as plain data: `[tag, attributes, *children]`. A page makes elements of it, and a kit a file.

A cell is 100 wide. Text is only ever a child, so it stays text.
"""

import math
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any
from xml.etree import ElementTree

from .looks import ink

Shape = list[Any]
Point = tuple[float, float]
UNIT = 100
DARK = "#22252b"
FAINT = "#5e5a50"
LAND = "#e6dfca"
EDGE = "#a59d86"


@cache
def _attribute_name(keyword: str) -> str:
    return keyword.strip("_").replace("_", "-")


def shape(tag: str, *children: Shape | str | None, **attributes: object) -> Shape:
    named = {
        _attribute_name(name): round(value, 1) if isinstance(value, float) else value
        for name, value in attributes.items()
        if value is not None
    }
    return [tag, named, *filter(None, children)]


def text(x: float, y: float, size: float, words: object, fill: str = DARK, **more: object) -> Shape:
    return shape("text", str(words), x=x, y=y + 0.35 * size, font_size=size, fill=fill, text_anchor="middle", **more)


def fitted(x: float, y: float, size: float, width: float, words: str, fill: str = DARK, **more: object) -> Shape:
    return text(x, y, min(size, max(size / 2, width / (0.58 * len(words) + 0.1))), words, fill, **more)


def haloed(x: float, y: float, size: float, words: str) -> Shape:
    """It can be read on any ground."""
    return text(x, y, size, words, stroke="#fbf8ee", stroke_width=size / 4, paint_order="stroke", font_weight=600)


def polygon(points: Iterable[Point], **attributes: object) -> Shape:
    return shape("polygon", points=" ".join(f"{x:.1f},{y:.1f}" for x, y in points), **attributes)


def corners(sides: int, width: float = UNIT) -> list[Point]:
    """Clockwise: of a square from the top left, and of a hexagon from the top."""
    first = -math.pi / 4 if sides == 4 else 0
    radius = width / 2 / math.cos(math.pi / sides)
    angles = (first + 2 * math.pi * at / sides for at in range(sides))
    return [(radius * math.sin(angle), -radius * math.cos(angle)) for angle in angles]


def disc(x: float, y: float, radius: float, colour: str, words: object = "") -> Shape:
    edge = "#ffffff" if ink(colour) == "#ffffff" else "#55524a"
    circle = shape("circle", cx=x, cy=y, r=radius, fill=colour, stroke=edge, stroke_width=radius / 8, class_="piece")
    return shape("g", circle, text(x, y, radius * 1.1, words, ink(colour), font_weight=700) if words != "" else None)


def glyph(x: float, y: float, size: float, symbol: str, colour: str) -> Shape:
    """A piece that is drawn as its symbol. The variation selector keeps it from turning into an emoji."""
    colour = colour or DARK
    edge = DARK if ink(colour) != "#ffffff" else "#ffffff"
    symbol = chr(ord(symbol) + 6) if len(symbol) == 1 and "♔" <= symbol <= "♙" else symbol  # the solid ones take colour
    style = {"stroke": edge, "stroke_width": size / 18, "paint_order": "stroke", "class_": "piece"}
    if len(symbol) > 1:
        return fitted(x, y, size, size, symbol, colour, **style)
    if symbol < "\U0001f000":
        symbol += "\ufe0e"
    return text(x, y, size, symbol, colour, **style)


def place(
    name: str, x: float, y: float, about: str, *parts: Shape | None, is_new: bool = False, **more: object
) -> Shape:
    """What a move can name, and so a player click."""
    at = f"translate({x * UNIT:.1f} {y * UNIT:.1f})"
    style = "new" if is_new else None
    return shape(
        "g", shape("title", about), *parts, transform=at, data_name=name, aria_label=about, class_=style, **more
    )


def drawing(name: str, points: Sequence[Point], margin: float, *parts: Shape | None) -> Shape:
    """It is cropped to the points."""
    xs, ys = zip(*points, strict=True)
    box = min(xs) - margin, min(ys) - margin, max(xs) - min(xs) + 2 * margin, max(ys) - min(ys) + 2 * margin
    return shape("svg", *parts, viewBox=" ".join(f"{part * UNIT:.0f}" for part in box), role="group", aria_label=name)


def size_of(whole: Shape) -> Point:
    width, height = map(float, whole[1]["viewBox"].split()[2:])
    return width, height


def as_file(whole: Shape, font: str) -> bytes:
    def element(one: Shape) -> ElementTree.Element:
        tag, attributes, *children = one
        made = ElementTree.Element(tag, {name: _legal(str(value)) for name, value in attributes.items()})
        made.text = _legal("".join(child for child in children if isinstance(child, str)))
        made.extend(element(child) for child in children if not isinstance(child, str))
        return made

    root = element(whole)
    root.attrib |= {"xmlns": "http://www.w3.org/2000/svg", "font-family": font}
    return bytes(ElementTree.tostring(root))


def _legal(words: str) -> str:
    return "".join(letter for letter in words if letter >= " " and letter not in "\ufffe\uffff\ufe0e")
