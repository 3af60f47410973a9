"""Sites: places on the cells, edges and corners of another board."""

import math
from collections.abc import Mapping as AnyMapping
from itertools import combinations
from typing import NamedTuple

from ..._model.types import Item, Kind, SetType, Topology
from ..._source.read.nodes import Mapping, Scalar
from .fields import generated_field
from .names import Names

_Compass = AnyMapping[str, tuple[int, int]]
_LEVELS = ("cell", "edge", "corner")


class _Site(NamedTuple):
    """`cells` are the cells round the site. Those beyond the board's edge are numbered after the board's own."""

    sort: int
    level: str
    cells: tuple[int, ...]


class _Surface:
    """The cells of a board, and one more ring of cells if it has a rim."""

    def __init__(self, topology: Topology, compass: _Compass, has_rim: bool) -> None:
        self.is_hex = topology.shape == "hex"
        self.height = math.sqrt(3) / 2 if self.is_hex else 1
        self.points = [(round(2 * x), round(y / self.height)) for x, y in topology.positions]
        self.real = len(self.points)
        self.compass = compass
        ways = [(dx, dy) for dx, dy in compass.values() if dx or not self.is_hex]
        around = [(dx if self.is_hex and dy else 2 * dx, dy) for dx, dy in ways]
        self.sides = [(dx, dy) for dx, dy in around if self.is_hex or not (dx and dy)]
        if has_rim:
            beyond = {(x + dx, y + dy) for x, y in self.points for dx, dy in around} - set(self.points)
            self.points += sorted(beyond, key=lambda point: point[::-1])
        self.at = {point: cell for cell, point in enumerate(self.points)}

    def next_to(self, cell: int) -> list[int]:
        x, y = self.points[cell]
        return sorted(self.at[x + dx, y + dy] for dx, dy in self.sides if (x + dx, y + dy) in self.at)

    def groups(self, level: str) -> list[tuple[int, ...]]:
        """The groups of cells that share a cell, an edge or a corner. At least one cell of each is on the board."""
        cells = range(len(self.points))
        found: list[tuple[int, ...]]
        if level == "cell":
            found = [(cell,) for cell in cells]
        elif level == "edge":
            found = [(cell, other) for cell in cells for other in self.next_to(cell) if other > cell]
        elif self.is_hex:
            pairs = ((cell, *pair) for cell in cells for pair in combinations(self.next_to(cell), 2))
            found = [(cell, one, other) for cell, one, other in pairs if one > cell and other in self.next_to(one)]
        else:
            squares = ([(x, y), (x + 2, y), (x, y + 1), (x + 2, y + 1)] for x, y in self.points)
            whole = (square for square in squares if all(point in self.at for point in square))
            found = sorted(tuple(sorted(self.at[point] for point in square)) for square in whole)
        return [group for group in found if group[0] < self.real]

    def middle(self, cells: tuple[int, ...]) -> tuple[float, float]:
        xs, ys = zip(*(self.points[cell] for cell in cells), strict=True)
        return sum(x / 2 for x in xs) / len(cells), sum(y * self.height for y in ys) / len(cells)

    def name(self, cells: tuple[int, ...], base: Kind) -> str:
        """Names a site after the cells round it.

        With a rim, the name is a direction from the innermost cell, which is the most likely to be in play.
        """
        if self.real == len(self.points) or len(cells) == 1:
            return "_".join(base.items[cell].name for cell in (cells if len(cells) < 4 else (cells[0], cells[-1])))
        own = min((cell for cell in cells if cell < self.real), key=self._from_the_middle)
        sums = (sum(self.points[cell][axis] - self.points[own][axis] for cell in cells) for axis in (0, 1))
        way = tuple(max(-1, min(total, 1)) for total in sums)
        return f"{base.items[own].name}_{next(name for name, offset in self.compass.items() if offset == way)}"

    def _from_the_middle(self, cell: int) -> int:
        """The squared distance from the board's middle, scaled to a whole number."""
        (x, y) = self.points[cell]
        (last_x, last_y) = self.points[self.real - 1]
        return (2 * x - last_x) ** 2 + (3 if self.is_hex else 4) * (2 * y - last_y) ** 2


def make_sites(names: Names, kind: Kind, key: Scalar, details: Mapping, compass: _Compass) -> list[list[int]]:
    """Makes the sites, and returns the neighbours of each."""
    of = names.required(details, "of", key, "cell")
    base = names.kind(of.text, of.span) if of else None
    if not (of and base and base.topology and base.topology.columns):
        if of and base and not names.report.error_count:
            hint = "Name a `grid` or `hex` board that is declared above this one."
            names.report.error("bad-value", of.span, f"`{base.name}` has no cells for sites to lie on", hint)
        return []
    has_rim = bool((rim := details.scalar("rim")) and rim.truth)
    surface = _Surface(base.topology, compass, has_rim)
    sort = names.rules.kinds.setdefault(f"{kind.name}_site", Kind(f"{kind.name}_site", key.span))
    sites: list[_Site] = []
    for level in _LEVELS:
        if (name := details.scalar(level)) and name.text not in sort.index and names.is_name(name, "site"):
            sites += [_Site(len(sort.items), level, cells) for cells in surface.groups(level)]
            sort.add(Item(name.text, name.span))
    touching: list[list[int]] = [[] for _ in surface.points]
    for index, site in enumerate(sites):
        kind.add(Item(f"{sort.items[site.sort].name}_{surface.name(site.cells, base)}", kind.span))
        for cell in site.cells:
            touching[cell].append(index)
    positions = [surface.middle(site.cells) for site in sites]
    kind.topology = Topology("sites", positions, base=base, meeting=[len(site.cells) for site in sites])
    real_cells = [tuple(cell for cell in site.cells if cell < surface.real) for site in sites]
    generated_field(kind, "site", sort.type, [site.sort for site in sites], "Which sort of site it is.")
    cells = generated_field(kind, "cells", SetType(base.type), real_cells, "The cells that it touches.")
    around = list(map(tuple, touching[: surface.real]))
    generated_field(base, "sites", SetType(kind.type), around, "The sites that touch it.")

    def are_linked(one: _Site, other: _Site) -> bool:
        low, high = sorted((one, other))
        return high.sort == low.sort + 1 and set(low.cells) < set(high.cells)

    links = [[at for cell in site.cells for at in touching[cell] if are_linked(site, sites[at])] for site in sites]
    if has_rim:
        kind.rests_on = cells
    if has_rim and "edge" in details and "corner" in details:
        corners = ({at for at in near if sites[at].level == "corner"} for near in links)
        ends = [tuple(sorted(own)) for own in corners]
        kind.ends = generated_field(kind, "ends", SetType(kind.type), ends, "Of an edge, its two corners.")
    return links
