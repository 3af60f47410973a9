"""Generates the places of a board, their links and their fields."""

import math
from typing import Literal

from ..._base import limits
from ..._base.diagnostics import too_big
from ..._base.wording import listed
from ..._model import terms as t
from ..._model.rules import ItemExpression
from ..._model.terms import fixed_number
from ..._model.types import BOOL, ERROR, INT, NO_ITEM, Item, Kind, SetType, Topology, collection
from ..._source.read.nodes import Mapping, Scalar, scalars
from ..._source.read.sheets import column_name
from .expressions import ExpressionChecker
from .fields import generated_field
from .names import Names, Scope
from .sites import make_sites

SHAPES = ("grid", "hex", "track", "graph", "sites", "tiles", "parts")
COMPASS = {
    "north": (0, -1),
    "north_east": (1, -1),
    "east": (1, 0),
    "south_east": (1, 1),
    "south": (0, 1),
    "south_west": (-1, 1),
    "west": (-1, 0),
    "north_west": (-1, -1),
}
DIRECTIONS = (*COMPASS, "forward", "back")
OPPOSITES = ((0, 4), (1, 5), (2, 6), (3, 7), (8, 9))
_DIRECTIONS_OF = {"grid": set(COMPASS), "hex": set(COMPASS) - {"north", "south"}, "track": {"forward", "back"}}


def limit_directions(names: Names) -> None:
    """Takes the directions that no board has out of play. They keep their numbers, which the tables of steps use."""
    present: set[str] = set()
    boards = names.document.mapping("board")
    for board in map(boards.mapping, boards.entries):
        shapes = [shape for shape in _DIRECTIONS_OF if shape in board]
        if "tiles" in board:
            shapes.append("hex" if board.mapping("tiles").text("shape") == "hex" else "grid")
        present.update(*(_DIRECTIONS_OF[shape] for shape in shapes))
    kind = names.rules.direction
    subject = t.Local("self", kind.type, kind.span)
    members = tuple(t.Const(kind.type, kind.span, at) for at, name in enumerate(DIRECTIONS) if name in present)
    if members:
        among = t.ListOf(SetType(kind.type), kind.span, members)
        names.rules.in_play[kind] = ItemExpression(subject, t.In(BOOL, kind.span, t.read(subject), among))


class Board:
    def __init__(self, names: Names, kind: Kind, key: Scalar, declaration: Mapping) -> None:
        self.names = names
        self.report = names.report
        self.kind = kind
        self.key = key
        self.declaration = declaration

    def generate(self) -> None:
        shapes = [shape for shape in SHAPES if shape in self.declaration]
        if len(shapes) != 1:
            if not self.report.excused & set(SHAPES):
                message = f"the board `{self.kind.name}` needs exactly one of {listed(SHAPES, 'or')}"
                self.report.error("missing-key", self.key.span, message, "Write, say, `grid: {columns: 3, rows: 3}`.")
            return
        build = {"track": self.track, "graph": self.graph, "sites": self.sites}.get(shapes[0], self.cells)
        if links := build(self.declaration.key(shapes[0]), self.declaration.mapping(shapes[0])):
            neighbours = [tuple(sorted(set(linked) - {NO_ITEM})) for linked in links]
            generated_field(
                self.kind, "neighbours", collection(SetType, self.kind.type), neighbours, "The places next to it."
            )

    def size(self, details: Mapping, name: str, key: Scalar) -> int:
        text = self.names.required(details, name, key, "3")
        if text is None:
            return 0
        term = ExpressionChecker(self.names).text(text, Scope(), INT)
        value = fixed_number(term)
        if term.type != ERROR and (value is None or value < 1):
            hint = (
                "Use numbers and parameters that are the same for every player count; `in_play` can leave places out."
            )
            self.report.error("bad-value", text.span, f"`{name}` must be a fixed number of 1 or more", hint)
        return max(value or 0, 0)

    def refuse_too_many(self, count: int) -> None:
        if count > limits.ITEMS.value:
            raise too_big(
                limits.ITEMS, self.key.span, f"`{self.kind.name}`, with {count:,} places,", "Use a smaller board."
            )

    def cells(self, key: Scalar, details: Mapping) -> list[list[int]]:
        columns, rows = self.size(details, "columns", key), self.size(details, "rows", key)
        self.refuse_too_many(columns * rows)
        is_hex = key.text == "hex"
        rhombus = details.text("shape") == "rhombus"
        cells = [(column, row) for row in range(rows) for column in range(columns)] if columns else []
        # Across the board, places are counted in half cells, so that hex rows can be shifted by one.
        points = [(2 * column + (is_hex and (row if rhombus else row % 2)), row) for column, row in cells]
        at = {point: index for index, point in enumerate(points)}
        offsets = [(dx if is_hex and dy else 2 * dx, dy) for dx, dy in COMPASS.values()]
        steps = [[at.get((x + dx, y + dy), NO_ITEM) for dx, dy in offsets] + [NO_ITEM] * 2 for x, y in points]
        positions = [(x / 2, y * (math.sqrt(3) / 2 if is_hex else 1)) for x, y in points]
        from_below = details.text("first_row") == "bottom"
        numbers = [rows - row if from_below else row + 1 for row in range(rows)]
        letters = [column_name(column) for column in range(columns)]
        letters = [letter.lower() for letter in letters] if details.text("letters") == "small" else letters
        shape: Literal["hex", "grid"] = "hex" if is_hex else "grid"
        self.kind.topology = Topology(
            shape, positions, steps, columns, rows, base=None, row_names=list(map(str, numbers)), column_names=letters
        )
        for column, row in cells:
            self.kind.add(Item(f"{letters[column]}{numbers[row]}", self.key.span))
        doc = f"Its row, from 1 at the {'bottom' if from_below else 'top'}."
        generated_field(self.kind, "column", INT, [at + 1 for at, _ in cells], "Its column, from 1 at the left.")
        generated_field(self.kind, "row", INT, [numbers[row] for _, row in cells], doc)
        diagonals = details.scalar("diagonals")
        return steps if is_hex or diagonals and diagonals.truth else [ways[::2] for ways in steps]

    def track(self, key: Scalar, details: Mapping) -> list[list[int]]:
        if "places" in details:
            if "length" in details:
                self.report.error("duplicate", key.span, "a track has `places` or a `length`, not both", "Delete one.")
            self.named_places(scalars(details.get("places")))
        else:
            self.refuse_too_many(length := self.size(details, "length", key))
            for number in range(1, length + 1):
                self.kind.add(Item(f"{self.kind.name}_{number}", self.key.span))
        length = len(self.kind.items)
        loop = details.text("loop").lower() == "true"
        steps = [
            [NO_ITEM] * 8 + [other % length if loop or 0 <= other < length else NO_ITEM for other in (at + 1, at - 1)]
            for at in range(length)
        ]
        width = (length + 1) // 2 if loop else 12
        rows = [divmod(at, width) for at in range(length)]
        positions = [(float(width - 1 - x if y % 2 else x), float(1 - y if loop else y)) for y, x in rows]
        self.kind.topology = Topology("track", positions, steps)
        return steps

    def named_places(self, keys: list[Scalar]) -> None:
        self.refuse_too_many(len(keys))
        for key in keys:
            if key.text in self.kind.index:
                self.report.error("duplicate", key.span, f"`{key.text}` is listed twice", "Rename or delete one.")
            elif self.names.is_name(key, "place"):
                self.kind.add(Item(key.text, key.span))

    def sites(self, key: Scalar, details: Mapping) -> list[list[int]]:
        links = make_sites(self.names, self.kind, key, details, COMPASS)
        self.refuse_too_many(len(self.kind.items))
        return links

    def graph(self, key: Scalar, details: Mapping) -> list[list[int]]:
        self.named_places([place for place, _ in details])
        index = self.kind.index
        links: list[list[int]] = [[] for _ in index]
        for place, linked in details:
            for other in scalars(linked):
                if other.text not in index:
                    hint = f"Give it a line of its own, such as `{other.text}: []`."
                    message = f"there is no place called `{other.text}`"
                    self.report.unknown("unknown-place", other.span, other.text, message, known=index, hint=hint)
                elif place.text in index and other.text != place.text:
                    self.names.refer(
                        other.span, self.kind.items[index[other.text]].span, f"{self.kind.name} {other.text}"
                    )
                    links[index[place.text]].append(index[other.text])
                    links[index[other.text]].append(index[place.text])
        for item, linked_to in zip(self.kind.items, links, strict=True):
            if not linked_to and not self.report.error_count:
                self.report.warning(
                    "unconnected-place", item.span, f"nothing connects to `{item.name}`", "Link or delete it."
                )
        self.kind.topology = Topology("graph", circle(len(index)))
        return links


def circle(count: int) -> list[tuple[float, float]]:
    turn = 2 * math.pi / max(1, count)
    radius = max(1.2, count / 4)
    return [(radius * math.sin(turn * at), -radius * math.cos(turn * at)) for at in range(count)]
