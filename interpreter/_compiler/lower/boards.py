"""Lowers the built-ins that move in straight lines on a board: `step`, `around`, `offset`, `ray` and `line`."""

from functools import cache
from typing import TypeGuard

from ..._model.terms import BuiltIn, Term
from ..._model.types import NO_ITEM, Kind
from ..._program import code as ir
from ..._program import expr as x
from ..._program.builder import Body
from ..._program.expr import Area, Expr, Var
from ..._program.values import Value
from ..check.boards import COMPASS, DIRECTIONS, OPPOSITES
from .constants import ConstantFolder

_RISING_DIRECTIONS = sum(1 << way for way, (across, down) in enumerate(COMPASS.values()) if (down, across) > (0, 0))
"""The set of the directions in which the places' indices rise."""


class Boards:
    def __init__(self, constants: ConstantFolder) -> None:
        self.constants = constants
        self.scope = constants.scope
        self.b = constants.b
        self.containers = constants.containers

    def _steps(self, kind: Kind, edge: int = NO_ITEM) -> Area:
        """For each place and direction: the next place in play, or else `edge`."""
        if (table := self.constants.tables.get(key := (kind, "steps", edge))) is None:
            assert kind.topology
            present = self.constants.in_play(kind)
            cells = [to if to >= 0 and present >> to & 1 else edge for ways in kind.topology.steps for to in ways]
            table = self.constants.tables[key] = self.containers.table(cells)
        return table

    def step(self, place: Term, direction: Term) -> Value:
        index = self.scope.scalar(place) * len(DIRECTIONS) + self.scope.scalar(direction)
        return self.containers.look_up(self._steps(place.type.kind), index)

    def around(self, place: Term) -> Value:
        kind = place.type.kind
        if (table := self.constants.tables.get(key := (kind, "around"))) is None:
            assert kind.topology
            present = self.constants.in_play(kind)
            sets = [sum(1 << to for to in set(ways) - {NO_ITEM}) & present for ways in kind.topology.steps]
            table = self.constants.tables[key] = self.containers.table(sets)
        return self.containers.look_up(table, self.scope.scalar(place))

    def offset(self, place: Term, columns: Term, rows: Term) -> Value:
        b = self.b
        kind = place.type.kind
        start = self.scope.held(place)
        assert kind.topology
        width, height = kind.topology.columns, kind.topology.rows
        across, along = (b.limited(self.scope.scalar(term)) for term in (columns, rows))
        is_from_below = kind.topology.row_names[0] != "1"
        column = b.hold(start % width + across)
        row = b.hold(start // width + (x.ZERO - along if is_from_below else along))
        is_inside = x.and_(x.and_(x.le(0, column), x.lt(column, width)), x.and_(x.le(0, row), x.lt(row, height)))
        present = self.constants.in_play(kind)
        if (table := self.constants.tables.get(key := (kind, "in play"))) is None:
            cells = [at if present >> at & 1 else NO_ITEM for at in range(width * height)]
            table = self.constants.tables[key] = self.containers.table([*cells, NO_ITEM])
        index = x.within(x.choose(is_inside, row * width + column, width * height), 0, width * height)
        return self.containers.look_up(table, index)

    def each_on_ray(self, ray: BuiltIn, body: Body) -> None:
        b = self.b
        kind = ray.type.kind
        (start, direction) = map(self.scope.held, ray.args)
        last = len(kind.items) - 1
        at = b.variable(start, 0, last)
        with b.loop(ir.Loop("ever"), _longest_line(kind)) as loop:
            following = b.hold(self.containers.look_up(self._steps(kind), at * len(DIRECTIONS) + direction))
            b.leave(
                loop, x.or_(x.lt(following, 0), x.eq(following, start)) if _can_circle(kind) else x.lt(following, 0)
            )
            b.assign(at, following)
            body(x.within(following, 0, last))

    def ray_as_a_set(self, kind: Kind, start: Expr, direction: Expr) -> Expr:
        """The places on a ray, on a board that `is_regular`. The ray from `none` is empty."""
        if (table := self.constants.tables.get(key := (kind, "rays"))) is None:
            steps = self._steps(kind).values or ()
            ways = len(DIRECTIONS)

            @cache
            def ray(place: int, way: int) -> int:
                to = steps[place * ways + way] if place >= 0 else NO_ITEM
                return 0 if to < 0 else 1 << to | ray(to, way)

            sets = [ray(place, way) for place in range(NO_ITEM, len(kind.items)) for way in range(ways)]
            table = self.constants.tables[key] = self.containers.table(sets)
        return self.containers.look_up(table, (start + 1) * len(DIRECTIONS) + direction)

    def nearest(self, on_a_ray: Expr, direction: Expr) -> Expr:
        """The member of a subset of a ray that is nearest to the ray's start."""
        bits = self.b.hold(on_a_ray)
        ends = x.end_member(bits, "lowest"), x.end_member(bits, "highest")
        return self.b.hold(x.choose(x.has(x.const(_RISING_DIRECTIONS), direction), *ends))

    def line(self, place: Term, among: Term) -> Value:
        b = self.b
        kind = place.type.kind
        topology = kind.topology
        start = self.scope.held(place)
        members = self.scope.held(among)
        assert topology
        edge = len(kind.items)
        most = _longest_line(kind)
        table = self._steps(kind, edge)
        longest = b.variable(0, 0, most)

        def go(direction: int, length: Var) -> None:
            at = b.variable(start, 0, edge)
            with b.loop(ir.Loop("ever"), most) as loop:
                b.assign(at, x.load(table, at * len(DIRECTIONS) + direction, 0, edge))
                b.leave(loop, x.not_(x.has(members, at)))
                if topology.shape == "track":
                    b.leave(loop, x.le(most, length))
                b.assign(length, length + 1)

        def run(direction: int) -> Expr:
            """The members on the ray, up to its first gap."""
            ray = b.hold(self.ray_as_a_set(kind, start, x.const(direction)))
            if not _RISING_DIRECTIONS >> direction & 1:
                return x.above(ray, x.end_member(x.without(ray, members), "highest"))
            gaps = b.hold(x.within(x.without(ray, members) | x.const(1 << edge), 1, (2 << edge) - 1))
            return x.without(ray & (gaps - 1), gaps)

        def length_along(axis: tuple[int, int]) -> Expr:
            # A loop's end is often mispredicted. But the vectorizer needs the loops, which it turns into shifts.
            if is_regular(kind) and x.words_for(1 << edge) == 1 and b.purpose == "play":
                return b.hold(x.within(x.size(run(axis[0]) | run(axis[1])) + 1, 1, most))
            length = b.variable(1, 1, most)
            for direction in axis:
                go(direction, length)
            return length

        def measure() -> None:
            for axis in OPPOSITES:
                if any(ways[direction] >= 0 for ways in topology.steps for direction in axis):
                    length = length_along(axis)
                    b.assign(longest, x.greatest(longest, length))
            b.assign(longest, x.greatest(longest, x.ONE))

        b.branch(x.has(members, start), measure)
        return longest


def is_ray(term: Term) -> TypeGuard[BuiltIn]:
    return isinstance(term, BuiltIn) and term.name == "ray"


def is_regular(kind: Kind | None) -> bool:
    """Whether the kind is a board on which one step in a direction is a shift of a bit set."""
    if not (kind and kind.topology) or kind.tiling:
        return False
    return kind.topology.shape in ("grid", "hex") and len(kind.items) <= x.MOST_SHIFTED


def _can_circle(kind: Kind) -> bool:
    return bool(kind.topology and kind.topology.shape == "track")


def _longest_line(kind: Kind) -> int:
    assert kind.topology
    return max(kind.topology.columns, kind.topology.rows) or len(kind.items)
