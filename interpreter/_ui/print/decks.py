"""Cards and tiles: how many there are of each, and which of them share a back."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from ..._base.wording import told_apart
from ..._model.types import INT, Field, Kind, SetType, Type
from ..._model.visibility import is_public
from ..render.svg import shapes
from ..render.svg.faces import Data, blank_face
from ..render.svg.looks import ink, written
from ..render.svg.shapes import Shape
from ..render.svg.tiles import art_of
from ..render.text.words import value_words
from .model import Board, Card, Deck, Quantity, Size
from .roles import Analysis, Role
from .survey import Peak

TILE_WIDTH = 45
_HEX_ASPECT = 2 / math.sqrt(3)
_BACK_COLOURS = ("#2d4a68", "#8c2f39", "#2f6b45", "#8a5a14", "#5b3f8c", "#1f6f78", "#6b4a3a", "#a23b72", "#4a4f57")


def quantities(game: Analysis, kind: Kind, fields: list[Field]) -> dict[int, Quantity]:
    """By item as written: the declared copies, or more if the `fields` come to hold more."""
    items = game.items(kind)
    if kind.designs:
        return {design: Quantity(n) for design, n in Counter(written(kind, piece)[1] for piece in items).items()}
    declared = kind.copies(game.game.players)
    peaks = _peaks(game, kind.type, fields)
    return {item: peaks.get(item, Peak()).quantity(declared[item]) for item in items if declared[item] or item in peaks}


def _peaks(game: Analysis, element: Type, fields: list[Field]) -> dict[int, Peak]:
    """A pile that only a local name holds shows in the odds of the draws from it."""
    peaks = game.survey.entry_peaks(fields)
    if element in game.flow.dealt and element not in game.flow.added_singly:
        # The decks are all there is. So a game that came to more only named a card twice, as when a power copies one.
        peaks = {entry: Peak(max(1, peak.least), max(1, peak.least)) for entry, peak in peaks.items()}
    for outcomes in _blind_draws(game, element):
        for entry, copies in outcomes:
            peak = peaks.get(entry, Peak())
            peaks[entry] = Peak(max(peak.most, copies), max(peak.least, copies))
    return peaks


def _blind_draws(game: Analysis, element: Type) -> Iterator[tuple[tuple[int, int], ...]]:
    rolls = {roll.span for roll in game.flow.rolls}
    return (draw.outcomes for draw in game.survey.draws if draw.type == element and draw.span not in rolls)


def holding_fields(game: Analysis, element: Type) -> list[Field]:
    fields = game.fields_of(element)
    holders = [one for one in fields if one in game.flow.holders]
    if not holders and element not in game.flow.dealt:
        return [one for one in fields if one.type.is_collection] or fields
    return holders


def is_a_pile_of_cards(game: Analysis, state: Field) -> bool:
    """Whether it holds the cards that stand for places or numbers, where those are dealt."""
    if not state.type.is_collection:
        return False
    if state.type.element == INT:
        return game.has_number_cards()
    is_held = state in game.flow.holders or not is_public(state) or not isinstance(state.type, SetType)
    return is_held and game.is_dealt_from_state(state.type.element)


def decks(game: Analysis, card_size: Size, boards: list[Board]) -> list[Deck]:
    found: list[Deck] = []
    for kind, role in game.roles.items():
        has_place_cards = role is Role.PLACE and game.is_dealt_from_state(kind.type)
        has_location_cards = role is Role.LOCATION and game.faces.has_faces(kind)
        if role in (Role.CARD, Role.TILE) or has_place_cards or has_location_cards:
            found += _decks_of(game, kind, card_size, boards)
    if game.has_number_cards():
        found.append(_number_cards(game, card_size))
    labels = told_apart(deck.label for deck in found)
    return [
        replace(deck, label=label, colour=_BACK_COLOURS[at % len(_BACK_COLOURS)])
        for at, (deck, label) in enumerate(zip(found, labels, strict=True))
        if deck.cards
    ]


def _decks_of(game: Analysis, kind: Kind, size: Size, boards: list[Board]) -> Iterator[Deck]:
    # An item with state of its own is one of a kind, however many piles name it.
    counts = quantities(game, kind, [] if game.roles[kind] is Role.LOCATION else holding_fields(game, kind.type))
    if game.roles[kind] is Role.PLACE:
        held = _peaks(game, kind.type, holding_fields(game, kind.type))
        counts = {item: count for item, count in counts.items() if item in held} or counts
    outline: Literal["card", "square", "hex"] = "card"
    if game.roles[kind] is Role.TILE:
        grid = game.grid_under(kind)
        width = next((board.place_width for board in boards if grid and board.name == grid.name), TILE_WIDTH)
        outline = "hex" if _sides(game, kind) == 6 else "square"
        size = Size(width, width * _HEX_ASPECT if outline == "hex" else width)
    by_back = list(_by_back(game, kind, counts))
    for label, own in by_back:
        cards = [_card(game, kind, item, quantity) for item, quantity in sorted(own.items())]
        yield Deck(kind.name, label, "", size, outline, cards, is_named_on_fronts=len(by_back) > 1)


def _card(game: Analysis, kind: Kind, item: int, quantity: Quantity) -> Card:
    face = game.faces.of(kind.as_written, item)
    if game.roles[kind] is not Role.TILE:
        return Card(face["name"], face["title"], face_words(face), quantity, face=face)
    sides = _sides(game, kind)
    beyond = (_HEX_ASPECT - 1) / 2 if sides == 6 else 0
    art = art_of(game.rules, kind)
    drawn = art.of(item) if art else _plain_tile(game.looks.token_colour(kind.as_written, item), face, sides)
    drawing = shapes.drawing(face["name"], [(0, -beyond), (0, beyond)], 0.5, drawn)
    return Card(face["name"], face["title"], face["text"] if art else face_words(face), quantity, drawing=drawing)


def _sides(game: Analysis, kind: Kind) -> int:
    if art := art_of(game.rules, kind):
        return art.sides
    for other in game.rules.kinds.values():
        if other.tiling and other.tiling.tiles is kind:
            return len(other.tiling.offsets)
    grid = game.grid_under(kind)
    return 6 if grid and grid.topology and grid.topology.shape == "hex" else 4


def _plain_tile(colour: str, face: Data, sides: int) -> Shape:
    """Its middle is left free for what is put on it. Its full text is on the reference sheet."""
    title = shapes.fitted(0, -22, 14, 78, f"{face['symbol']} {face['title']}".strip(), ink(colour), font_weight=700)
    details = [line for line in face_words(face | {"text": ""}).splitlines() if len(line) < 36][:2]
    lines = [shapes.fitted(0, 22 + 10 * at, 8, 66, line, ink(colour)) for at, line in enumerate(details)]
    return shapes.shape("g", shapes.polygon(shapes.corners(sides), fill=colour, stroke=shapes.EDGE), title, *lines)


def _number_cards(game: Analysis, size: Size) -> Deck:
    piles = [one for one in holding_fields(game, INT) if one.type.is_collection]
    cards = []
    for number, peak in sorted(_peaks(game, INT, piles).items()):
        face = blank_face("number", str(number), str(number)) | {"rank": str(number)}
        cards.append(Card(str(number), str(number), "", peak.quantity(), face=face))
    return Deck("number", "number", "", size, "card", cards)


def face_words(face: Data) -> str:
    """What a face says below its title, in plain characters."""

    def entry(one: Data) -> str:
        tokens = [
            f"{token['count']} {token['label']}" if token["count"] > 1 or one.get("is_counted") else token["label"]
            for token in one["tokens"]
        ]
        value = ", ".join(tokens) if one["number"] is None else str(one["number"])
        return ": ".join(filter(None, [one["label"], value]))

    lines = [entry(one) for one in (*face["tags"], *face["cost"], *face["gives"])]
    if face["points"] is not None:
        lines.append(f"points: {face['points']}")
    return "\n".join(filter(None, [*lines, face["text"]]))


@dataclass(eq=False)
class _Group:
    """Cards that must look alike from behind. It has a label while it is just one pile of the set-up."""

    label: str = ""
    is_drawn: bool = False
    cards: Counter[int] = field(default_factory=Counter)


def _by_back(game: Analysis, kind: Kind, counts: dict[int, Quantity]) -> Iterator[tuple[str, dict[int, Quantity]]]:
    """Each face-down pile of the set-up is a deck. Cards that are ever shuffled together are of one deck, or else
    their backs would tell them apart."""

    def design(entry: int) -> int:
        return written(kind, entry)[1]

    groups = _set_up_piles(game, kind, {item: count.copies for item, count in counts.items()}, design)
    pools = (frozenset(design(entry) for entry, _ in outcomes) for outcomes in _blind_draws(game, kind.type))
    for items in dict.fromkeys(pools):
        if whole := [group for group in groups if items <= group.cards.keys()]:
            whole[0].is_drawn = True
        elif mixed := [group for group in groups if not items.isdisjoint(group.cards)]:
            groups = [group for group in groups if group not in mixed]
            groups.append(_Group(is_drawn=True, cards=sum((group.cards for group in mixed), Counter())))

    drawn = [group for group in groups if group.is_drawn]
    rest = sum((group.cards for group in groups if not group.is_drawn), Counter[int]())
    if len(drawn) < 2:
        yield game.rules.label(kind.name), counts
        return
    drawn.sort(key=lambda group: min(group.cards))
    labels = _labels(game, kind, drawn)
    for label, cards in [*zip(labels, (group.cards for group in drawn), strict=True), (kind.name, rest)]:
        if cards:
            yield label.replace("_", " "), {item: counts[item]._replace(copies=n) for item, n in cards.items()}


def _set_up_piles(game: Analysis, kind: Kind, copies: Mapping[int, int], design: Callable[[int], int]) -> list[_Group]:
    """And a group for each item that is in none of them."""
    groups, left = [], Counter(copies)
    for (pile, holder), entries in game.survey.set_up.items():
        is_face_down = pile in game.flow.dealt_from or not is_public(pile)
        if pile.type.element == kind.type and pile in game.flow.stocks and not pile.owner and is_face_down:
            cards = Counter[int]()
            for entry, number in entries.items():
                cards[design(entry)] += number
            if cards := cards & left:
                groups.append(_Group(game.rules.label(pile.own_name(holder)), True, cards))
                left -= cards
    for item, number in left.items():
        if not (home := next((group for group in groups if item in group.cards), None)):
            groups.append(home := _Group())
        home.cards[item] += number
    return groups


def _labels(game: Analysis, kind: Kind, groups: list[_Group]) -> list[str]:
    """The piles' own; or else the value of a field that tells the decks apart, such as `age 2`."""
    if all(group.label for group in groups):
        return [group.label for group in groups]
    written_kind = kind.as_written
    for fact in (one for one in written_kind.fields.values() if one.type.is_scalar and not one.generated):
        values = [{fact.values[item] for item in group.cards} for group in groups]
        if all(len(own) == 1 for own in values) and len(set().union(*values)) == len(groups):
            words = [value_words(fact.type, fact.numbers[min(group.cards)]) for group in groups]
            name = game.rules.label(fact.name)
            return [word if word.startswith(name) else f"{name} {word}" for word in words]
    return [group.label or f"{kind.name} {at}" for at, group in enumerate(groups, 1)]


def changed(new: list[Deck], old: list[Deck], pictures_differ: Callable[[str], bool]) -> tuple[list[Deck], list[str]]:
    """The cards that are new or look different, and further copies of the others; and those to take out."""
    spare = Counter[tuple[str, str]]()
    before: dict[tuple[str, str], Card] = {}
    for deck in old:
        for card in deck.cards:
            before[deck.kind, card.name] = card
            spare[deck.kind, card.name] += card.quantity.copies
    found = []
    for deck in new:
        cards = []
        for card in deck.cards:
            key, copies = (deck.kind, card.name), card.quantity.copies
            kept = min(copies, spare[key])
            spare[key] -= kept
            was = before.get(key)
            if was and (was.face, was.drawing) == (card.face, card.drawing) and not pictures_differ(card.name):
                copies -= kept
            if copies:
                cards.append(replace(card, quantity=card.quantity._replace(copies=copies)))
        if cards:
            found.append(replace(deck, cards=cards))
    return found, [f"{number} {name}" for (_, name), number in spare.items() if number]
