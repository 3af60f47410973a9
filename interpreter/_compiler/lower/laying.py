"""Lowers `lay`: the tile takes its place, the places round it open, and the regions that meet become one."""

from itertools import accumulate

from ..._model import statements as s
from ..._model.types import Field, Tiling
from ..._program import expr as x
from ..._program.expr import Expr
from ..._program.layout import Layout
from ..._program.notes import Line
from .places import Places
from .tiles import tiling_of


def start_maps(layout: Layout, memory: list[int]) -> None:
    """The first place is in use, and each part is a region by itself."""
    for tiling, areas in layout.maps.items():
        memory[areas.used.address or 0] = memory[areas.by_point.address or 0] = 1
        own = zip(tiling.terrains, tiling.rims, strict=True) if tiling.parts else ()
        for part, loose in enumerate(rim.count(at) for terrains, rim in own for at in range(len(terrains))):
            for area, value in ((areas.leader, part), (areas.members, 1 << part), (areas.loose, loose)):
                memory[(area.address or 0) + part * area.words] = value


class Laying:
    def __init__(self, places: Places, statement: s.Lay) -> None:
        self.places = places
        self.b = places.b
        self.tiles = places.expressions.tiles
        self.containers = places.containers
        self.tiling: Tiling = tiling_of(statement.place)
        self.areas = places.layout.maps[self.tiling]
        self.count = len(self.tiling.offsets)
        self.tile, self.place = places.scope.held(statement.tile), places.scope.held(statement.place)
        self.turn = self.b.hold(places.scope.scalar(statement.turn) % self.count)

    def write(self) -> None:
        b, tiling, state = self.b, self.tiling, self.tiling.places.state
        lies_on = self.places.of_state(tiling.tiles.state["place"], self.tile).value
        assert isinstance(lies_on, Expr)
        b.fail_if(
            x.le(0, lies_on),
            "not-there",
            lambda tile: f"{tiling.tiles.items[tile].name} is laid already",
            "A tile is laid once. Take it out of its pile.",
            [self.tile],
        )
        b.fail_if(
            x.not_(self.tiles.read(tiling, "is_open", self.place)),
            "not-there",
            lambda place: f"{tiling.places.items[place].name} is not open: it has a tile, or none is next to it",
            "Check first, with `fits` or `is_open`.",
            [self.place],
        )
        self._set(tiling.tiles.state["place"], self.tile, self.place)
        for name, value in (("tile", self.tile), ("turn", self.turn), ("is_open", x.ZERO)):
            self._set(state[name], self.place, value)
        b.count(0, x.const(self.count - 1), self._across)

    def _set(self, field: Field, holder: Expr, value: Expr) -> None:
        place = self.places.of_state(field, holder)
        place.set(value)
        self.places.note_change(place)
        self.b.note(Line(self.b.span))  # each change is seen by itself

    def _table(self, values: list[int], index: Expr) -> Expr:
        return self.containers.look_up(self.containers.table(values), index)

    def _across(self, side: Expr) -> None:
        b, tiling, last = self.b, self.tiling, len(self.tiling.places.items) - 1
        column, row = (
            b.hold(self.tiles.read(tiling, name, self.place) + self._table(list(axis), side))
            for name, axis in zip(("column", "row"), zip(*tiling.offsets, strict=True), strict=True)
        )
        found, cell = self.tiles.find(tiling, column, row)
        other = b.variable(x.greatest(found, x.ZERO), 0, last)

        def open_a_place() -> None:
            b.assign(other, x.load(self.areas.used, 0, 1, last))
            b.store(self.areas.used, 0, other + 1)
            b.store(self.areas.by_point, cell, other + 1)
            for name, value in (("column", column), ("row", row), ("is_open", x.ONE)):
                self._set(tiling.places.state[name], b.hold(other), value)

        b.branch(x.lt(found, 0), open_a_place)
        if tiling.rims:
            facing, its_tile = (
                b.hold((side + self.count // 2) % self.count),
                b.hold(self.tiles.read(tiling, "tile", other)),
            )
            b.branch(
                x.lt(its_tile, 0),
                lambda: self._ask(other, side, facing),
                lambda: self._meet(other, x.within(its_tile, 0, its_tile.hi), side, facing),
            )

    def _ask(self, other: Expr, side: Expr, facing: Expr) -> None:
        """Notes at an empty place what would fit against this side."""
        sides, count = self.tiles.sides(self.tiling), self.count
        needed = self.containers.look_up(sides.needed, self.tile * count + (side - self.turn) % count)
        shift, most = self._table([1 << sides.bits * at for at in range(count)], facing), (1 << sides.bits * count) - 1
        for area, value in ((self.areas.asked, x.const((1 << sides.bits) - 1)), (self.areas.wanted, needed)):
            self.b.store(area, other, x.load(area, other, 0, most) | value * shift)

    def _meet(self, other: Expr, its_tile: Expr, side: Expr, facing: Expr) -> None:
        b, tiling = self.b, self.tiling
        if not tiling.parts:
            return
        length = len(tiling.rims[0])
        width, firsts = length // self.count, accumulate(map(len, tiling.terrains), initial=0)
        parts = self.containers.table(
            [first + at for first, rim in zip(firsts, tiling.rims, strict=False) for at in rim]
        )
        terrains, look_up = self.containers.table(tiling.parts.fields["terrain"].numbers), self.containers.look_up
        its_turn = b.hold(x.within(self.tiles.read(tiling, "turn", other), 0, self.count - 1))

        def meet(along: Expr) -> None:
            ours = b.hold(look_up(parts, self.tile * length + ((side - self.turn) * width + along) % length))
            theirs = b.hold(look_up(parts, its_tile * length + ((facing - its_turn + 1) * width - 1 - along) % length))
            one, two = (b.hold(self.tiles.leader(tiling, part)) for part in (ours, theirs))
            for leader in (one, two):
                b.store(self.areas.loose, leader, self.tiles.loose(tiling, leader) - 1)
            are_alike = x.eq(look_up(terrains, ours), look_up(terrains, theirs))
            b.branch(x.and_(are_alike, x.ne(one, two)), lambda: self._join(one, two))

        b.count(0, x.const(width - 1), meet)

    def _join(self, one: Expr, two: Expr) -> None:
        b, tiles, tiling, areas = self.b, self.tiles, self.tiling, self.areas
        joining = b.hold(tiles.members(tiling, one))
        b.members(joining, lambda part: b.store(areas.leader, part, two))
        b.store(areas.members, two, tiles.members(tiling, two) | joining)
        b.store(areas.loose, two, tiles.loose(tiling, two) + tiles.loose(tiling, one))
