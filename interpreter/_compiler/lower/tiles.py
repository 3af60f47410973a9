"""Lowers queries on a map that grows. `TilePlacement` maintains the indexes that answer them."""

from collections.abc import Callable
from typing import NamedTuple

from ..._base.diagnostics import refuse
from ..._model.terms import Term
from ..._model.types import NO_ITEM, Field, Tiling
from ..._program import code as ir
from ..._program import expr as x
from ..._program.expr import Area, Expr
from ..._program.values import Value
from ..check.boards import COMPASS, DIRECTIONS
from .constants import ConstantFolder

_ROW_STRIDE = 23


class Sides(NamedTuple):
    """Each pattern of terrains along a side has a number of `bits` bits.

    For each tile and rotation, `shown` packs the numbers of all its sides into one word. For each tile and side,
    `needed` has the number of the pattern that fits against it.
    """

    bits: int
    shown: Area
    needed: Area


def tiling_of(term: Term) -> Tiling:
    tiling = term.type.kind.tiling
    assert tiling
    return tiling


class Tiles:
    def __init__(self, constants: ConstantFolder, state: Callable[[Field, Expr], Value]) -> None:
        self.state = state
        self.scope = constants.scope
        self.b = constants.b
        self.containers = constants.containers
        self.maps = self.containers.layout.maps
        self._sides: dict[Tiling, Sides] = {}

    def read(self, tiling: Tiling, name: str, place: Expr) -> Expr:
        value = self.state(tiling.places.state[name], place)
        assert isinstance(value, Expr)
        return value

    def sides(self, tiling: Tiling) -> Sides:
        if tiling not in self._sides:
            self._sides[tiling] = self._number_sides(tiling)
        return self._sides[tiling]

    def _number_sides(self, tiling: Tiling) -> Sides:
        count = len(tiling.offsets)
        width = len(tiling.rims[0]) // count
        rims = [[terrains[part] for part in rim] for terrains, rim in zip(tiling.terrains, tiling.rims, strict=True)]
        sides = [[tuple(rim[at : at + width]) for at in range(0, len(rim), width)] for rim in rims]
        patterns = sorted({pattern for own in sides for side in own for pattern in (side, side[::-1])})
        numbers = {pattern: number for number, pattern in enumerate(patterns)}
        bits = len(patterns).bit_length()
        if bits * count > 60:
            most = 2 ** (60 // count) - 1
            message = f"the tiles have {len(patterns):,} different sides, and at most {most:,} can be matched"
            raise refuse("limit", tiling.tiles.span, message, "Use fewer terrains.")
        shown = [
            sum(numbers[own[(side - turn) % count]] << bits * side for side in range(count))
            for own in sides
            for turn in range(count)
        ]
        needed = [numbers[side[::-1]] for own in sides for side in own]
        return Sides(bits, self.containers.table(shown), self.containers.table(needed))

    def find(self, tiling: Tiling, column: Expr, row: Expr) -> tuple[Expr, Expr]:
        """A hash lookup.

        Returns the place at a point, or NO_ITEM, and the cell of `by_point` that has it or is free for it.
        """
        b = self.b
        table = self.maps[tiling].by_point
        last = len(tiling.places.items) - 1
        column, row = b.hold(column), b.hold(row)
        cell = b.variable((column + row * _ROW_STRIDE) % table.size, 0, table.size - 1)
        place = b.variable(0, NO_ITEM, last)
        with b.loop(ir.Loop("ever"), 4) as loop:  # the table is at most half full, so few probes are needed
            b.assign(place, x.load(table, cell, 0, last + 1) - 1)
            b.leave(loop, x.lt(place, 0))
            there = x.within(place, 0, last)
            b.leave(
                loop,
                x.and_(x.eq(self.read(tiling, "column", there), column), x.eq(self.read(tiling, "row", there), row)),
            )
            b.assign(cell, (cell + 1) % table.size)
        return place, cell

    def _at_offset(self, tiling: Tiling, place: Expr, columns: Expr, rows: Expr) -> Expr:
        """The place at an offset from this one. From a place that is not yet in use, there is none."""
        found, _ = self.find(
            tiling, self.read(tiling, "column", place) + columns, self.read(tiling, "row", place) + rows
        )
        return x.choose(x.lt(place, x.load(self.maps[tiling].used, 0, 1, len(tiling.places.items))), found, NO_ITEM)

    def offset(self, place: Term, columns: Term, rows: Term) -> Value:
        start = self.scope.held(place)
        across, down = (self.b.hold(self.b.limited(self.scope.scalar(term))) for term in (columns, rows))
        return self._at_offset(tiling_of(place), start, across, down)

    def step(self, place: Term, towards: Term) -> Value:
        return self._step(tiling_of(place), self.scope.held(place), self.scope.held(towards))

    def around(self, place: Term) -> Value:
        b = self.b
        tiling = tiling_of(place)
        start = self.scope.held(place)
        places = b.variable(0, 0, (1 << len(tiling.places.items)) - 1)

        def add(direction: Expr) -> None:
            b.assign(places, places | x.at_most_one(b.hold(self._step(tiling, start, direction))))

        b.count(0, x.const(len(COMPASS) - 1), add)
        return places

    def _step(self, tiling: Tiling, start: Expr, direction: Expr) -> Expr:
        is_hex = len(tiling.offsets) == 6
        nowhere = self.b.largest
        ways = [(2 * dx if is_hex and not dy else dx, dy) for dx, dy in COMPASS.values()]
        ways += [(nowhere, 0)] * (len(DIRECTIONS) - len(ways))
        columns, rows = (
            self.containers.look_up(self.containers.table(list(axis)), direction) for axis in zip(*ways, strict=True)
        )
        return self._at_offset(tiling, start, columns, rows)

    def fits(self, tile: Term, place: Term, turn: Term) -> Value:
        tiling = tiling_of(place)
        piece = self.scope.held(tile)
        where = self.scope.held(place)
        count = len(tiling.offsets)
        areas = self.maps[tiling]
        turned = self.scope.scalar(turn) % count
        is_open = self.read(tiling, "is_open", where)
        if not tiling.rims:
            return is_open
        sides = self.sides(tiling)
        asked, wanted = (x.load(area, where, 0, (1 << sides.bits * count) - 1) for area in (areas.asked, areas.wanted))
        return x.and_(is_open, x.eq(self.containers.look_up(sides.shown, piece * count + turned) & asked, wanted))

    def leader(self, tiling: Tiling, part: Expr) -> Expr:
        leaders = self.maps[tiling].leader
        return x.load(leaders, part, 0, leaders.size - 1)

    def members(self, tiling: Tiling, leader: Expr) -> Expr:
        members = self.maps[tiling].members
        return x.load(members, leader, 0, (1 << members.size) - 1)

    def open_ends(self, tiling: Tiling, leader: Expr) -> Expr:
        return x.load(self.maps[tiling].open_ends, leader, 0, sum(map(len, tiling.rims)))

    def region(self, part: Term) -> Value:
        return self.members(tiling_of(part), self.leader(tiling_of(part), self.scope.scalar(part)))

    def is_closed(self, part: Term) -> Value:
        return x.eq(self.open_ends(tiling_of(part), self.leader(tiling_of(part), self.scope.scalar(part))), 0)
