"""What there is to cut out: cards and tiles, each with its number of copies."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ..._api import Game, machine_of, rules_of
from ..._model import statements as s
from ..._model import terms as t
from ..._model.reach import reached
from ..._model.rules import Rules
from ..._model.types import Kind, Type, entry_type
from ..._program.evaluate import members
from ..table import shapes
from ..table.faces import Data, faces_of
from ..table.maps import routes_of
from ..table.shapes import Shape
from ..table.tiles import art_of


class Component(NamedTuple):
    """A tile has a drawing, and no face."""

    kind: str
    name: str
    copies: int
    face: Data | None
    drawing: Shape | None = None
    sides: int = 4


def _handled(rules: Rules) -> set[Type]:
    """The things that get moved about or picked, and are not only a field's values, as a suit is."""
    blocks = [rules.play.body, *(node.body for node in reached(rules, rules.play.body))]
    statements = [one for block in blocks for one in s.statements_in(block)]
    types = [one.what.type for one in statements if isinstance(one, s.Transfer)]
    types += [one.local.type for one in statements if isinstance(one, s.Draw)]
    types += [argument.entry.type for option in rules.options for argument in option.arguments]
    return {kind.type for type_ in types if (kind := entry_type(type_).item_kind)}


def kinds_in_the_box(game: Game) -> list[Kind]:
    rules = rules_of(game)
    handled, on_maps = _handled(rules), [kind for routes in routes_of(rules) for kind in routes[:2]]
    held = {entry_type(field.type).item_kind for field in rules.state}
    things = (kind for kind in rules.kinds.values() if not (kind.topology or kind.tiling or kind in on_maps))
    return [
        kind
        for kind in things
        if kind is not rules.player and (kind.type in handled and kind in held or kind.name in rules.display.faces)
    ]


def is_counted(game: Game, kind: Kind) -> bool:
    """Whether the rules say how many there are. Goods that are added from nowhere are not counted."""
    return any(copies != 1 for copies in kind.as_written.copies(game.players))


def _sets_needed(game: Game, kind: Kind) -> int:
    """Each pile that starts out with all of a kind needs its own: one for every player, if it is a player's."""
    rules, sets = rules_of(game), 0
    for field, start in rules.starts.items():
        is_whole = any(isinstance(term, t.Whole) and term.type.element == kind.type for term in t.walk(start.term))
        if is_whole and field.type.is_collection and field.type.element == kind.type:
            sets += game.players if field.owner is rules.player else 1
    return max(1, sets)


def copies_of(game: Game, kind: Kind) -> dict[int, int]:
    """By item as written, at this player count."""
    present = members(machine_of(game).program.in_play[kind])
    if kind.designs:
        return Counter(kind.fields["design"].numbers[piece] for piece in present)
    copies, sets = kind.copies(game.players), _sets_needed(game, kind)
    return {item: copies[item] * sets for item in present if copies[item]}


def _is_held_in_secret(game: Game, kind: Kind) -> bool:
    piles = (field for field in rules_of(game).state if field.secrecy == "owner" and field.type.is_collection)
    return is_counted(game, kind) and any(field.type.element == kind.type for field in piles)


def _is_only_a_word(rules: Rules, kind: Kind) -> bool:
    """Such as a keyword that cards bear."""
    fields = (field for other in rules.kinds.values() for field in other.fields.values() if not field.generated)
    return not kind.fields and any(entry_type(field.type) == kind.type for field in fields)


def components(game: Game) -> Iterator[Component]:
    """A plain token, such as a coin, is only listed on the reference sheet; but what is held in secret is a card."""
    rules, faces = rules_of(game), faces_of(rules_of(game))
    for kind in kinds_in_the_box(game):
        art, written = art_of(rules, kind), kind.as_written
        for item, copies in copies_of(game, kind).items():
            name = written.items[item].name
            if art:
                beyond = 0.078 * (art.sides == 6)  # a hexagon is taller than it is wide
                drawing = shapes.drawing(name, [(0, -beyond), (0, beyond)], 0.5, art.of(item))
                yield Component(kind.name, name, copies, None, drawing, art.sides)
            elif (
                faces.has_faces(kind)
                and not _is_only_a_word(rules, kind)
                or "card" in kind.name
                or _is_held_in_secret(game, kind)
            ):
                yield Component(kind.name, name, copies, faces.of(written, item))


def changed(new: list[Component], old: list[Component], pictures_differ: Callable[[str], bool]) -> list[Component]:
    """Those that are new or look different, and further copies of the others."""
    before, found = {one[:2]: one for one in old}, []
    for one in new:
        was = before.get(one[:2])
        is_alike = was and was[3:] == one[3:] and not pictures_differ(one.name)
        if (copies := one.copies - (was.copies if was and is_alike else 0)) > 0:
            found.append(one._replace(copies=copies))
    return found
