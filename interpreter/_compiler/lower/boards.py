"""The built-ins that follow the links of a board."""

from ..._model.terms import Term
from ..._model.types import NO_ITEM, Kind
from ..._program import code as ir
from ..._program import expr as x
from ..._program.builder import Body, Found
from ..._program.expr import Area, Expr, Var
from ..._program.values import Value
from ..check.boards import DIRECTIONS, OPPOSITES
from .constants import Constants


class Boards:
    def __init__(self, constants: Constants) -> None:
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

    def ray(self, place: Term, towards: Term) -> Value:
        b, kind = self.b, place.type.kind
        start, direction, last = self.scope.held(place), self.scope.held(towards), len(kind.items) - 1

        def stream(body: Body) -> None:
            at = b.variable(start, 0, last)
            with b.loop(ir.Loop("ever"), _longest_line(kind)) as loop:
                following = b.hold(self.containers.look_up(self._steps(kind), at * len(DIRECTIONS) + direction))
                b.leave(loop, x.or_(x.lt(following, 0), x.eq(following, start)))
                b.assign(at, following)
                body(x.within(following, 0, last))

        return self.containers.gather_list(stream)

    def line(self, place: Term, among: Term) -> Value:
        b, kind = self.b, place.type.kind
        topology, start, places = kind.topology, self.scope.held(place), self.scope.held(among)
        assert topology
        edge, most = len(kind.items), _longest_line(kind)
        table, longest = self._steps(kind, edge), b.variable(0, 0, most)

        def go(direction: int, length: Var) -> None:
            at = b.variable(start, 0, edge)
            with b.loop(ir.Loop("ever"), most) as loop:
                b.assign(at, x.load(table, at * len(DIRECTIONS) + direction, 0, edge))
                b.leave(loop, x.not_(x.has(places, at)))
                if topology.shape == "track":
                    b.leave(loop, x.le(most, length))
                b.assign(length, length + 1)

        def measure() -> None:
            for axis in OPPOSITES:
                if any(ways[direction] >= 0 for ways in topology.steps for direction in axis):
                    length = b.variable(1, 1, most)
                    for direction in axis:
                        go(direction, length)
                    b.assign(longest, x.greatest(longest, length))
            b.assign(longest, x.greatest(longest, x.ONE))

        b.branch(x.has(places, start), measure)
        return longest

    def group(self, place: Term, among: Term) -> Value:
        b, kind = self.b, place.type.kind
        start, places, everything = self.scope.held(place), self.scope.held(among), (1 << len(kind.items)) - 1
        frontier = b.variable(x.bit(start) & places, 0, everything)
        unreached = b.variable(x.without(places, frontier), 0, everything)
        with b.loop(ir.Loop("ever"), len(kind.items) + 1) as loop:
            b.leave(loop, x.eq(frontier, 0))
            self._spread(frontier, unreached, kind)
        return b.hold(x.without(places, unreached))

    def _spread(self, frontier: Var, unreached: Var, kind: Kind) -> None:
        """Moves the frontier on to its unreached neighbours."""
        b, neighbours = self.b, self.constants.field_table(kind.fields["neighbours"])
        near, place = b.variable(0, 0, frontier.hi), Var(0, frontier.hi.bit_length() - 1, changes=False)
        # Each place is in one frontier, so all the rounds together take one turn a place.
        with b.loop(ir.Loop("bits", place, (frontier,)), 1):
            b.assign(near, near | self.containers.look_up(neighbours, place))
        b.assign(frontier, near & unreached)
        b.assign(unreached, x.without(unreached, frontier))

    def distance(self, one: Term, other: Term) -> Value:
        b, kind = self.b, one.type.kind
        start, goal = self.scope.held(one), self.scope.held(other)
        everything, count = (1 << len(kind.items)) - 1, self.constants.in_play(kind).bit_count()
        frontier = b.variable(x.bit(start), 0, everything)
        unreached = b.variable(x.without(x.const(everything), frontier), 0, everything)

        def look(found: Found) -> None:
            def further(distance: Expr) -> None:
                found(x.has(frontier, goal), distance)
                found(x.eq(frontier, 0), x.const(count))
                self._spread(frontier, unreached, kind)

            b.count(0, x.const(count), further)

        return b.search(look, count, count)


def _longest_line(kind: Kind) -> int:
    assert kind.topology
    return max(kind.topology.columns, kind.topology.rows) or len(kind.items)
