"""A saved object for Tabletop Simulator: a JSON file, and the images that it names.

The format is in "Save File Format", in the Tabletop Simulator Knowledge Base. Its lengths are units of about an inch.
"""

import json
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ..render.svg.faces import Data
from .dice import die_table, stand_in
from .model import TOKEN_SIDE, Card, Deck, Die, Kit, Size, Token
from .packing import shelves
from .sheets import FileNames, sheets, single
from .typesetting import (
    Artwork,
    Fit,
    Page,
    as_images,
    back_of,
    board_artwork,
    front_of,
    mat_artwork,
    token_artwork,
)

_MILLIMETRES_A_UNIT = 28
_CARD_HEIGHT, _TILE_HEIGHT, _TOKEN_HEIGHT = 88, 56, 100
"""Of a card, a custom tile and a custom token at scale 1, in millimetres. The images' proportions give the widths."""
_BAG = Size(60, 60)
_GAP = 15
_ROUNDED, _SQUARE_CORNERS, _BOX, _AT_RANDOM = 0, 1, 0, 2
_BB_CODE = re.compile(r"(?i)\[(/?(?:[biusc]|su[bp]|url[^\]]*)|-|[0-9a-f]{2}|[0-9a-f]{6}|[0-9a-f]{8})\]")


@dataclass(frozen=True)
class SavedObject:
    """`files` are by their names in the folder."""

    name: str
    files: dict[str, bytes]
    fit: Fit


def saved_object(kit: Kit, folder: Path, paper: Size) -> SavedObject:
    """It names its images by their full paths in the `folder`, since Tabletop Simulator reads no relative ones."""
    table = _Table(folder)
    for board in kit.boards:
        table.add(table.tile(board.label, table.image(board.label, board_artwork(board)), board.size, True), board.size)
    for mat in kit.mats:
        table.add(table.tile(mat.label, table.image(f"{mat.label} mat", mat_artwork(mat)), mat.size, True), mat.size)
    for deck in kit.decks:
        table.add(*((table.hex_tiles(deck), _BAG) if deck.outline == "hex" else (table.deck(deck), deck.size)))
    for token in kit.tokens:
        table.add(table.tokens(token), _BAG)
    for source in kit.bags:
        table.add(table.random_bag(f"Draw {source.replace('_', ' ')} tokens from here", []), _BAG)
    for die in kit.dice:
        for one in table.dice(die):
            table.add(one, Size(30, 30))

    images = as_images(kit, list(table.pages.values()), paper)
    files = dict(zip(table.pages, images.pages, strict=True))
    for content in images.reference:
        name = f"{table.names.of('reference')}.png"
        files[name] = content
        table.add(table.tile("Reference sheet", table.url(name), paper, is_locked=False), paper)

    # An image of the same name is the saved object's thumbnail, so the name is kept apart from those of the others.
    name = f"{table.names.of(kit.title)}.json"
    save = {"SaveName": _plain(kit.title), "GameMode": "", "Note": "", "Rules": "", "LuaScript": "", "XmlUI": ""}
    text = json.dumps(save | {"ObjectStates": table.laid_out()}, indent=2)
    return SavedObject(name, {name: text.encode()} | files, images.fit)


def _plain(text: str) -> str:
    """Names and descriptions are read as BBCode, in which `[b]` would vanish."""
    return _BB_CODE.sub(r"(\1)", text)


class _Table:
    def __init__(self, folder: Path) -> None:
        self._folder = folder.resolve()
        self._objects: list[tuple[Data, Size]] = []
        self._last_guid = self._last_sheet = 0
        self.names = FileNames()
        self.pages: dict[str, Page] = {}

    def add(self, state: Data, size: Size) -> None:
        self._objects.append((state, size))

    def laid_out(self) -> list[Data]:
        """Round the middle of the table, where x runs to the right and z away from the viewer."""
        sizes = [size for _, size in self._objects]
        area = sum((size.width + _GAP) * (size.height + _GAP) for size in sizes)
        corners, whole = shelves(sizes, math.sqrt(2 * area), _GAP)
        for (state, size), (x, y) in zip(self._objects, corners, strict=True):
            state["Transform"]["posX"] = round((x + size.width / 2 - whole.width / 2) / _MILLIMETRES_A_UNIT, 3)
            state["Transform"]["posZ"] = round((whole.height / 2 - y - size.height / 2) / _MILLIMETRES_A_UNIT, 3)
        return [state for state, _ in self._objects]

    def url(self, name: str) -> str:
        return f"file:///{(self._folder / name).as_posix().lstrip('/')}"

    def _filed(self, label: str, page: Page) -> str:
        name = f"{self.names.of(label)}.png"
        self.pages[name] = page
        return self.url(name)

    def image(self, label: str, artwork: Artwork, is_transparent: bool = False) -> str:
        return self._filed(label, single(artwork, is_transparent=is_transparent))

    def _object(self, sort: str, label: str, text: str = "", scale: float = 1, is_face_down: bool = False) -> Data:
        self._last_guid += 1
        position = {"posX": 0, "posY": 1, "posZ": 0}
        rotation = {"rotX": 0, "rotY": 180, "rotZ": 180 if is_face_down else 0}
        return {
            "GUID": f"{0xA00000 + self._last_guid:06x}",
            "Name": sort,
            "Transform": position | rotation | {"scaleX": round(scale, 4), "scaleY": 1, "scaleZ": round(scale, 4)},
            "Nickname": _plain(label),
            "Description": _plain(text),
            "ColorDiffuse": {"r": 1, "g": 1, "b": 1},
        }

    def tile(self, label: str, image: str, size: Size, is_locked: bool) -> Data:
        options = {"Type": _BOX, "Thickness": 0.1, "Stackable": False, "Stretch": True}
        state = self._object("Custom_Tile", label, scale=size.height / _TILE_HEIGHT)
        return state | {"Locked": is_locked, "CustomImage": {"ImageURL": image, "CustomTile": options}}

    def deck(self, deck: Deck) -> Data:
        """A card's ID is 100 times the number of its sheet, plus its cell on that."""
        back = self.image(f"{deck.label} back", back_of(deck))
        scale = deck.size.height / _CARD_HEIGHT
        cards: dict[Artwork, Card] = {front_of(deck, card): card for card in deck.cards}
        contained: list[Data] = []
        all_sheets: Data = {}
        for sheet in sheets(list(cards), least_side=2):
            self._last_sheet += 1
            all_sheets[key := str(self._last_sheet)] = {
                "FaceURL": self._filed(deck.label, sheet.page),
                "BackURL": back,
                "NumWidth": sheet.columns,
                "NumHeight": sheet.rows,
                "BackIsHidden": True,
                "UniqueBack": False,
                "Type": _ROUNDED if deck.outline == "card" else _SQUARE_CORNERS,
            }
            for cell, placement in enumerate(sheet.page.placements):
                card = cards[placement.artwork]
                own = {"CardID": 100 * self._last_sheet + cell, "CustomDeck": {key: all_sheets[key]}, "Hands": True}
                contained += [
                    self._object("Card", card.label, card.text, scale, is_face_down=True) | own
                    for _ in range(card.quantity.copies)
                ]
        if len(contained) == 1:  # a deck has at least two cards
            return contained[0]
        return self._object("DeckCustom", deck.label, scale=scale, is_face_down=True) | {
            "DeckIDs": [card["CardID"] for card in contained],
            "CustomDeck": all_sheets,
            "ContainedObjects": contained,
        }

    def hex_tiles(self, deck: Deck) -> Data:
        """As custom tokens, which are cut to the outline of their image, in a bag that gives them out at random."""
        options = {"Thickness": 0.1, "MergeDistancePixels": 15, "Stackable": False}
        contained = []
        for card in deck.cards:
            image = {"ImageURL": self.image(card.label, front_of(deck, card), is_transparent=True)}
            contained += [
                self._object("Custom_Token", card.label, card.text, deck.size.height / _TOKEN_HEIGHT)
                | {"CustomImage": image | {"CustomToken": options}}
                for _ in range(card.quantity.copies)
            ]
        return self.random_bag(deck.label, contained)

    def random_bag(self, label: str, contained: list[Data]) -> Data:
        return self._object("Bag", label) | {"Bag": {"Order": _AT_RANDOM}, "ContainedObjects": contained}

    def tokens(self, token: Token) -> Data:
        """A lone one lies on the table. Where the rules set no limit, the bag never runs out."""
        label = token.full_label if token.seat is None else f"{token.full_label} of p{token.seat + 1}"
        image = self.image(f"{label} token", token_artwork(token))
        copies, is_endless = token.quantity
        size = Size(TOKEN_SIDE, TOKEN_SIDE)
        contained = [self.tile(label, image, size, is_locked=False) for _ in range(1 if is_endless else copies)]
        if copies == 1 and not is_endless:
            return contained[0]
        bag = self._object("Infinite_Bag" if is_endless else "Bag", label, scale=0.7) | {"ContainedObjects": contained}
        if token.colour:
            bag["ColorDiffuse"] = dict(
                zip("rgb", (part / 255 for part in bytes.fromhex(token.colour[1:])), strict=True)
            )
        return bag

    def dice(self, die: Die) -> Iterator[Data]:
        """Built-in ones. The description of a special die is its table."""
        table = "" if die.is_ordinary else "\n".join(f"{rolled}: {text}" for rolled, text in die_table(die))
        sorts = ["Die_10", "Die_10"] if stand_in(die) == 100 else [f"Die_{stand_in(die)}"]
        return (self._object(sort, die.label, table) for sort in sorts * die.count)
