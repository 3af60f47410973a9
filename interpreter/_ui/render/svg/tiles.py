"""A tile, drawn from what lies round its rim; and a map of laid tiles."""

import cmath
import math
from collections import Counter
from functools import cached_property, lru_cache
from itertools import groupby

from ...._model.rules import Rules
from ...._model.types import BOOL, INT, NO_ITEM, Kind, ListType, Tiling
from ..text.scene import Scene
from ..text.words import facts
from . import shapes
from .contents import Contents, ContentsReader
from .looks import looks_of, paler, written
from .shapes import Point, Shape, shape

_LINEAR_TERRAINS = ("road", "path", "river", "rail", "track", "street", "canal")


def _between(one: Point, other: Point, share: float) -> Point:
    return one[0] + (other[0] - one[0]) * share, one[1] + (other[1] - one[1]) * share


def _at(point: Point) -> str:
    return f"{point[0]:.1f} {point[1]:.1f}"


class TileArt:
    """By design: `rims` has the part at each stretch of the rim, clockwise, and `terrains` what each part is."""

    def __init__(self, rules: Rules, kind: Kind, terrain: Kind, sides: int) -> None:
        self.looks = looks_of(rules)
        self.kind = kind.as_written
        self.terrain = terrain
        self.sides = sides
        self.rims: dict[int, tuple[int, ...]] = {}
        self.terrains: dict[int, tuple[int, ...]] = {}

    @cached_property
    def _ground(self) -> int:
        """The terrain that the whole stack has most of."""
        counts = Counter[int]()
        for design, rim in self.rims.items():
            for part in rim:
                counts[self.terrains[design][part]] += self.kind.items[design].copies
        return counts.most_common(1)[0][0]

    def _point(self, design: int, stretch: float) -> Point:
        """So far round the rim."""
        side, share = divmod(stretch * self.sides / len(self.rims[design]), 1)
        ring = shapes.corners(self.sides)
        return _between(ring[int(side) % self.sides], ring[(int(side) + 1) % self.sides], share)

    def _is_linear(self, design: int, part: int) -> bool:
        rim = self.rims[design]
        if len(rim) == self.sides:
            return self.terrain.items[self.terrains[design][part]].name.lower() in _LINEAR_TERRAINS
        width = len(rim) // self.sides
        return part in rim and all(0 < at % width < width - 1 for at, own in enumerate(rim) if own == part)

    def _runs(self, design: int, part: int) -> list[range]:
        rim = self.rims[design]
        first = next((at for at in range(len(rim)) if rim[at - 1] != rim[at]), 0)
        groups = groupby(range(first, first + len(rim)), key=lambda at: rim[at % len(rim)])
        return [range((run := list(group))[0], run[-1] + 1) for own, group in groups if own == part]

    def piece_position(self, design: int, part: int) -> Point:
        """Where a piece stands on a part."""
        if not (runs := self._runs(design, part)):
            return 0, 0
        run = max(runs, key=len)
        return _between((0, 0), self._point(design, (run.start + run.stop) / 2), 0.66)

    def of(self, design: int) -> Shape:
        rim = self.rims[design]
        terrains = self.terrains[design]
        ground = self._ground
        parts = [shapes.polygon(shapes.corners(self.sides), fill=self.looks.token_colour(self.terrain, ground))]
        lines = [part for part in range(len(terrains)) if self._is_linear(design, part)]
        parts += [self._line(design, part) for part in lines]
        for part, sort in enumerate(terrains):
            colour = self.looks.token_colour(self.terrain, sort)
            if part not in rim:
                house = [(-15, 15), (-15, -5), (0, -20), (15, -5), (15, 15)]
                parts.append(shapes.polygon(house, fill=colour, stroke="#ffffff", stroke_width=2))
            elif sort != ground and part not in lines:
                parts.append(
                    shape("path", d=self._outline(design, part), fill=colour, stroke="#00000055", stroke_width=2)
                )
        if sum(len(self._runs(design, part)) == 1 for part in lines) > 1:
            parts.append(shape("circle", r=9, fill="#7a6a50"))
        for at, (field, _) in enumerate(fact for fact in facts(self.kind, design) if fact[0].type == BOOL):
            sign = self.looks.display.symbols.get(field.name) or field.name[0].upper()
            x, y = (0.0, 0.0) if len(set(rim)) == 1 or lines else _between((0, 0), self._widest(design, ground), 0.6)
            parts.append(shapes.disc(x + 22 * at, y, 10, "#33507a", sign))
        return shape("g", *parts, shapes.polygon(shapes.corners(self.sides), fill="none", stroke="#00000044"))

    def _widest(self, design: int, ground: int) -> Point:
        rim = self.rims[design]
        return self._point(
            design, 0.5 + next((at for at, part in enumerate(rim) if self.terrains[design][part] != ground), 0)
        )

    def _line(self, design: int, part: int) -> Shape:
        ends = [_at(self._point(design, at + 0.5)) for at, own in enumerate(self.rims[design]) if own == part]
        path = f"M{ends[0]}Q0 0 {ends[1]}" if len(ends) == 2 else "".join(f"M{end}L0 0" for end in ends)
        colours = ("#00000055", 15), (self.looks.token_colour(self.terrain, self.terrains[design][part]), 11)
        return shape("g", *(shape("path", d=path, fill="none", stroke=one, stroke_width=wide) for one, wide in colours))

    def _outline(self, design: int, part: int) -> str:
        """Along the rim where the part has it, and across the tile in a curve where it has not."""
        runs = self._runs(design, part)
        path = ""
        for run in runs:
            path += f"{'Q0 0 ' if path else 'M'}{_at(self._point(design, run.start))}"
            path += "".join(f"L{_at(self._point(design, at + 1))}" for at in run)
        return f"{path}Q0 0 {_at(self._point(design, runs[0].start))}Z"


@lru_cache(maxsize=32)
def art_of(rules: Rules, kind: Kind) -> TileArt | None:
    """For the tiles of a map; or for a kind with a list of what lies along each of four or six sides."""
    for tiling in (one.tiling for one in rules.kinds.values() if one.tiling):
        if tiling.tiles.as_written is kind.as_written and tiling.rims:
            art = TileArt(rules, kind, kind.as_written.fields["parts"].type.kind, len(tiling.offsets))
            for piece, (rim, terrains) in enumerate(zip(tiling.rims, tiling.terrains, strict=True)):
                design = written(tiling.tiles, piece)[1]
                art.rims[design] = rim
                art.terrains[design] = terrains
            return art
    lists = [field for field in kind.as_written.fields.values() if isinstance(field.type, ListType)]
    for edges in (field for field in lists if field.name in ("edges", "sides") and field.type.element.item_kind):
        if (sides := {len(own) for own in edges.groups}) in ({4}, {6}):
            art = TileArt(rules, kind, edges.type.kind, sides.pop())
            joins = next((one.groups for one in lists if one.type.element == INT), None)
            for design, own in enumerate(edges.groups):
                fits = joins and len(joins[design]) == len(own)
                keys = list(zip(own, joins[design] if joins and fits else own, strict=True))
                parts = list(dict.fromkeys(keys))
                art.rims[design] = tuple(map(parts.index, keys))
                art.terrains[design] = tuple(key[0] for key in parts)
            return art
    return None


def turned(art: TileArt, kind: Kind, item: int, turn: int) -> Shape:
    return shape("g", art.of(written(kind, item)[1]), transform=f"rotate({360 // art.sides * turn})")


def tile_map(reader: ContentsReader, tiling: Tiling) -> Shape:
    scene = reader.scene
    looks = reader.looks
    kind = tiling.places
    sides = len(tiling.offsets)
    art = art_of(scene.rules, tiling.tiles)
    contents = reader.of_all(kind)
    on_parts = reader.of_all(tiling.parts) if tiling.parts else {}
    placed = scene.places(kind)
    ground = []
    above = []
    for item, x, y, _ in placed:
        tile = scene.number(kind, "tile", item)
        own = contents[item]
        name = kind.items[item].name
        outline = shapes.polygon(
            shapes.corners(sides, 94), fill="#00000008" if tile == NO_ITEM else "none", class_="land"
        )
        number = name.rpartition("_")[2]
        if tile == NO_ITEM:
            label = shapes.text(0, 0, 16, number, shapes.EDGE)
            ground.append(shapes.place(name, x, y, f"{looks.label(kind, item)}, an open place", outline, label))
            continue
        if art:
            face = turned(art, tiling.tiles, tile, scene.number(kind, "turn", item))
        else:
            colour = paler(looks.token_colour(tiling.tiles, tile), 0.4)
            title = shapes.fitted(0, 0, 16, 86, looks.label(tiling.tiles, tile))
            face = shape("g", shapes.polygon(shapes.corners(sides), fill=colour, stroke=shapes.EDGE), title)
        seats = [
            shapes.disc(26 * at, 28, 13, looks.colour(scene.rules.player, seat), seat + 1)
            for at, seat in enumerate(own.seats)
        ]
        label = shapes.haloed(-36 if sides == 4 else -28, -38 if sides == 4 else -28, 10, number)
        ground.append(shapes.place(name, x, y, own.words, face, outline, label, *seats, is_new=own.is_new))
        if art and tiling.parts:
            above += _parts(scene, art, tiling, on_parts, item, (x, y))
    return shapes.drawing(kind.name, [(one.x, one.y) for one in placed], 0.6, *ground, *above)


def _parts(
    scene: Scene, art: TileArt, tiling: Tiling, on_parts: dict[int, Contents], item: int, at: Point
) -> list[Shape]:
    assert tiling.parts
    tile = scene.number(tiling.places, "tile", item)
    drawn = []
    angle = cmath.rect(1, 2 * math.pi * scene.number(tiling.places, "turn", item) / art.sides)
    for number, part in enumerate(tiling.tiles.fields["features"].groups[tile]):
        own = on_parts[part]
        offset = complex(*art.piece_position(written(tiling.tiles, tile)[1], number)) * angle / shapes.UNIT
        seats = [shapes.disc(0, 0, 13, art.looks.colour(scene.rules.player, seat), seat + 1) for seat in own.seats]
        socket = shape("circle", r=12, fill="none", class_="socket")
        x, y = at[0] + offset.real, at[1] + offset.imag
        drawn.append(shapes.place(tiling.parts.items[part].name, x, y, own.words, socket, *seats, is_new=own.is_new))
    return drawn
