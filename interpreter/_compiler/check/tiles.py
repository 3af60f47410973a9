"""A map that grows as tiles are laid, and the parts of those tiles."""

from collections import Counter

from ..._base import limits
from ..._base.diagnostics import too_big
from ..._base.source import Span
from ..._base.wording import counted
from ..._model import terms as t
from ..._model.rules import ItemExpression
from ..._model.types import BOOL, INT, Field, Item, Kind, ListType, SetType, Tiling, Type, or_none
from ..._source.read.nodes import Mapping
from .boards import SHAPES
from .fields import generated_field
from .names import Names

SQUARE = ((0, -1), (1, 0), (0, 1), (-1, 0))
HEX = ((1, -1), (2, 0), (1, 1), (-1, 1), (-2, 0), (-1, -1))
_LONGEST_RIM = 60


def grows(declaration: Mapping) -> bool:
    return sum(shape in declaration for shape in SHAPES) == 1 and ("tiles" in declaration or "parts" in declaration)


def make_places(names: Names, kind: Kind, declaration: Mapping) -> None:
    key = declaration.key("tiles" if "tiles" in declaration else "parts")
    details = declaration.mapping(key.text)
    name = names.required(details, "of", key, "tile" if key.text == "tiles" else "cell")
    if name and (other := names.kind(name.text, name.span)):
        names.used.add(other)
        if key.text == "tiles":
            _make_map(names, kind, other, name.span, HEX if details.text("shape") == "hex" else SQUARE)
        else:
            _make_parts(names, kind, other, name.span)


def _make_map(names: Names, places: Kind, tiles: Kind, span: Span, offsets: tuple[tuple[int, int], ...]) -> None:
    if not tiles.designs or "place" in tiles.state or "place" in tiles.designs.fields:
        hint = f"Write `pieces: true` under `{tiles.name}`. It lies on one map, and needs the name `place` for that."
        names.report.error("bad-value", span, f"the items of `{tiles.name}` cannot be laid as tiles", hint)
        return
    # A straight row of tiles has the most empty places round it.
    count = 3 * len(tiles.items) + len(offsets) - 2
    if count > limits.ITEMS.value:
        raise too_big(limits.ITEMS, span, f"a map for {len(tiles.items):,} tiles, with {count:,} places,", "Use fewer.")
    for number in range(1, count + 1):
        places.add(Item(f"{places.name}_{number}", places.span))
    places.tiling = Tiling(places, tiles, offsets)
    _read_rims(names, places.tiling, tiles.designs)

    def state(holder: Kind, name: str, type_: Type, doc: str) -> Field:
        holder.state[name] = Field(name, type_, places.span, holder, doc, generated=True)
        return holder.state[name]

    state(tiles, "place", or_none(places.type), "Where it lies.")
    state(places, "tile", or_none(tiles.type), "The tile that lies here.")
    state(places, "turn", INT, "By how many sides that is turned, clockwise.")
    state(places, "column", INT, "From 0 at the first place, to the right.")
    state(places, "row", INT, "From 0 at the first place, downwards.")
    is_open = state(places, "is_open", BOOL, "Whether it is empty, and the first place or next to a tile.")
    subject = t.Local("self", places.type, span)
    is_first = t.Compare(BOOL, span, t.read(subject), t.Const(places.type, span, 0), "==")
    names.rules.starts[is_open] = ItemExpression(subject, is_first)


def _read_rims(names: Names, tiling: Tiling, designs: Kind) -> None:
    parts = designs.fields.get("parts")
    rim = designs.fields.get("rim")
    sides = len(tiling.offsets)
    report = names.report
    if not (parts or rim) or report.error_count:
        return
    has_parts = parts and isinstance(parts.type, ListType) and parts.type.element.item_kind and parts.values
    if not (parts and has_parts) or rim and rim.type != ListType(INT):
        hint = "Write `fields: {parts: list of terrain, rim: list of int}`."
        report.error("wrong-type", (parts or rim or designs).span, "this does not tell what is on a tile", hint)
        return
    rims = rim.groups if rim else [tuple(range(1, len(own) + 1)) for own in parts.groups]
    for design, terrains, numbers in zip(designs.items, parts.groups, rims, strict=True):
        if len(numbers) != len(rims[0]) or len(numbers) % sides or not 0 < len(numbers) <= _LONGEST_RIM:
            message = f"`{design.name}` has {counted(len(numbers), 'value')} round its rim"
            hint = (
                f"Give each of the {sides} sides as many as on every other tile, and at most {_LONGEST_RIM // sides}."
            )
            report.error("bad-value", design.span, message, hint)
        elif wrong := [number for number in numbers if not 1 <= number <= len(terrains)]:
            message = f"the rim of `{design.name}` names part {wrong[0]}, and it has {counted(len(terrains), 'part')}"
            report.error("bad-value", design.span, message, "Parts count from 1, in the order of `parts`.")
    report.stop_on_errors()
    of_pieces = tiling.tiles.fields["design"].numbers
    tiling.rims = [tuple(number - 1 for number in rims[design]) for design in of_pieces]
    tiling.terrains = [parts.groups[design] for design in of_pieces]


def _make_parts(names: Names, kind: Kind, places: Kind, span: Span) -> None:
    tiling = places.tiling
    if not (tiling and tiling.rims) or tiling.parts:
        if not names.report.error_count:
            hint = "Name, once, a board of `tiles` whose tiles have the field `parts: list of terrain`."
            names.report.error("bad-value", span, f"`{places.name}` has no tiles with parts", hint)
        return
    if sum(map(len, tiling.terrains)) > limits.ITEMS.value:
        raise too_big(limits.ITEMS, span, f"`{kind.name}`", "Use fewer tiles, or fewer parts on each.")
    terrain = tiling.tiles.as_written.fields["parts"].type.kind
    beside: list[tuple[int, ...]] = []
    for tile, terrains, rim in zip(tiling.tiles.items, tiling.terrains, tiling.rims, strict=True):
        first = len(kind.items)
        name = tile.label.rpartition(" ")[0] if tiling.tiles.designs else tile.label  # without the copy's number
        so_far = Counter[int]()
        pairs = {(rim[at - 1], rim[at]) for at in range(len(rim))} | {(rim[at], rim[at - 1]) for at in range(len(rim))}
        for part, sort in enumerate(terrains):
            so_far[sort] += 1
            number = f"_{so_far[sort]}" if terrains.count(sort) > 1 else ""
            label = name and f"{name}'s {terrain.items[sort].name}{number.replace('_', ' ')}"
            kind.add(Item(f"{tile.name}_{terrain.items[sort].name}{number}", tile.span, label))
            beside.append(tuple(sorted(first + other for one, other in pairs if one == part != other)))
    kind.tiling = tiling
    tiling.parts = kind
    tiles = [tile for tile, terrains in enumerate(tiling.terrains) for _ in terrains]
    kind.parts.append(generated_field(kind, "tile", tiling.tiles.type, tiles, "The tile that it is on."))
    generated_field(kind, "terrain", terrain.type, [sort for own in tiling.terrains for sort in own], "What it is.")
    generated_field(kind, "beside", SetType(kind.type), beside, "The parts of its tile that it meets at the rim.")
    own = [tuple(part for part, its in enumerate(tiles) if its == tile) for tile in range(len(tiling.terrains))]
    if taken := tiling.tiles.as_written.fields.get("features"):
        names.report.error("duplicate", taken.span, "every tile already has `features`", "Use another name.")
    generated_field(tiling.tiles, "features", SetType(kind.type), own, "Its own parts.")
