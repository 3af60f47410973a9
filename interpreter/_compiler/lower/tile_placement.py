"""Lowers `lay`: the tile takes its place, the places round it open, and the regions that meet are merged."""

from itertools import accumulate

from ..._model import statements as s
from ..._model.types import Field, Tiling
from ..._program import expr as x
from ..._program.expr import Expr
from ..._program.layout import Layout
from ..._program.trace_events import LineRuns
from .places import Assignments
from .tiles import tiling_of


def start_maps(layout: Layout, memory: list[int]) -> None:
    """Initialises each map: the first place is in use, and each part is a region by itself."""
    for tiling, areas in layout.maps.items():
        memory[areas.used.address or 0] = memory[areas.by_point.address or 0] = 1
        own = zip(tiling.terrains, tiling.rims, strict=True) if tiling.parts else ()
        for part, open_ends in enumerate(rim.count(at) for terrains, rim in own for at in range(len(terrains))):
            for area, value in ((areas.leader, part), (areas.members, 1 << part), (areas.open_ends, open_ends)):
                memory[(area.address or 0) + part * area.words] = value


class TilePlacement:
    def __init__(self, assignments: Assignments, statement: s.Lay) -> None:
        self.assignments = assignments
        self.b = assignments.b
        self.tiles = assignments.expressions.tiles
        self.containers = assignments.containers
        self.tiling: Tiling = tiling_of(statement.place)
        self.areas = assignments.layout.maps[self.tiling]
        self.count = len(self.tiling.offsets)
        self.tile = assignments.scope.held(statement.tile)
        self.place = assignments.scope.held(statement.place)
        self.turn = self.b.hold(assignments.scope.scalar(statement.turn) % self.count)

    def write(self) -> None:
        b = self.b
        tiling = self.tiling
        state = self.tiling.places.state
        lies_on = self.assignments.of_state(tiling.tiles.state["place"], self.tile).value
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
        lvalue = self.assignments.of_state(field, holder)
        lvalue.set(value)
        self.assignments.trace_change(lvalue)
        self.b.trace(LineRuns(self.b.span))  # each change is seen by itself

    def _table(self, values: list[int], index: Expr) -> Expr:
        return self.containers.look_up(self.containers.table(values), index)

    def _across(self, side: Expr) -> None:
        b = self.b
        tiling = self.tiling
        last = len(self.tiling.places.items) - 1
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
            facing = b.hold((side + self.count // 2) % self.count)
            its_tile = b.hold(self.tiles.read(tiling, "tile", other))
            b.branch(
                x.lt(its_tile, 0),
                lambda: self._record_pattern(other, side, facing),
                lambda: self._meet(other, x.within(its_tile, 0, its_tile.hi), side, facing),
            )

    def _record_pattern(self, other: Expr, side: Expr, facing: Expr) -> None:
        """Records, at the empty place across this side, the pattern that would fit against it."""
        sides = self.tiles.sides(self.tiling)
        count = self.count
        needed = self.containers.look_up(sides.needed, self.tile * count + (side - self.turn) % count)
        shift = self._table([1 << sides.bits * at for at in range(count)], facing)
        most = (1 << sides.bits * count) - 1
        for area, value in ((self.areas.asked, x.const((1 << sides.bits) - 1)), (self.areas.wanted, needed)):
            self.b.store(area, other, x.load(area, other, 0, most) | value * shift)

    def _meet(self, other: Expr, its_tile: Expr, side: Expr, facing: Expr) -> None:
        """Merges the regions that meet along a side that two tiles share."""
        b = self.b
        tiling = self.tiling
        if not tiling.parts:
            return
        length = len(tiling.rims[0])
        width = length // self.count
        firsts = accumulate(map(len, tiling.terrains), initial=0)
        parts = self.containers.table(
            [first + at for first, rim in zip(firsts, tiling.rims, strict=False) for at in rim]
        )
        terrains = self.containers.table(tiling.parts.fields["terrain"].numbers)
        look_up = self.containers.look_up
        its_turn = b.hold(x.within(self.tiles.read(tiling, "turn", other), 0, self.count - 1))

        def meet(along: Expr) -> None:
            ours = b.hold(look_up(parts, self.tile * length + ((side - self.turn) * width + along) % length))
            theirs = b.hold(look_up(parts, its_tile * length + ((facing - its_turn + 1) * width - 1 - along) % length))
            one, two = (b.hold(self.tiles.leader(tiling, part)) for part in (ours, theirs))
            for leader in (one, two):
                b.store(self.areas.open_ends, leader, self.tiles.open_ends(tiling, leader) - 1)
            are_alike = x.eq(look_up(terrains, ours), look_up(terrains, theirs))
            b.branch(x.and_(are_alike, x.ne(one, two)), lambda: self._join(one, two))

        b.count(0, x.const(width - 1), meet)

    def _join(self, one: Expr, two: Expr) -> None:
        b = self.b
        tiles = self.tiles
        tiling = self.tiling
        areas = self.areas
        joining = b.hold(tiles.members(tiling, one))
        b.members(joining, lambda part: b.store(areas.leader, part, two))
        b.store(areas.members, two, tiles.members(tiling, two) | joining)
        b.store(areas.open_ends, two, tiles.open_ends(tiling, two) + tiles.open_ends(tiling, one))
