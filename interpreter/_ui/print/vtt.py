"""A game file for VirtualTabletop: a ZIP archive of `0.json`, which maps IDs to widgets, and of the images.

The format is that of the project's source: server/fileloader.mjs reads the archive, and client/js/widgets the widgets.
"""

import io
import json
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from ..render.svg.faces import Data
from .model import TOKEN_SIDE, Die, Kit, Quantity, Size, Token
from .packing import shelves
from .sheets import single
from .typesetting import (
    Artwork,
    Fit,
    as_images,
    back_of,
    board_artwork,
    front_of,
    mat_artwork,
    token_artwork,
)

_FILE_VERSION = 11
"""A server brings any earlier version up to its own."""
_ROOM = Size(1600, 1000)
_EDGE, _GAP, _BUTTON_HEIGHT, _HOLDER_PADDING = 10, 8, 26, 4
_ENLARGED_TOKEN, _ENLARGED_CARD, _ENLARGED_PAGE = 100, 500, 950
_DIE = Size(50, 50)
"""These are in the room's pixels."""
_LARGEST_SCALE = 2.0
_REFERENCE_SCALE = 0.3


class _Piece(NamedTuple):
    label: str
    text: str
    copies: int
    front: Artwork | bytes


@dataclass(frozen=True)
class _Stack:
    """A deck, or tokens of one sort. What has a back starts face down, in a holder, with a button that shuffles it."""

    size: Size
    pieces: list[_Piece]
    enlarged_height: int
    back: Artwork | None = None


def game_file(kit: Kit, paper: Size) -> tuple[bytes, Fit]:
    fixed = [*map(board_artwork, kit.boards), *map(mat_artwork, kit.mats)]
    stacks = []
    for deck in kit.decks:
        pieces = [_Piece(card.label, card.text, card.quantity.copies, front_of(deck, card)) for card in deck.cards]
        stacks.append(_Stack(deck.size, pieces, _ENLARGED_CARD, back_of(deck)))
    stacks += _token_stacks(kit)

    sides = [side for stack in stacks for side in (stack.back, *(piece.front for piece in stack.pieces))]
    artworks = [*fixed, *(side for side in sides if isinstance(side, Artwork))]
    pages = [single(one, is_transparent=one.sort == "tile" or one.data.get("outline") == "hex") for one in artworks]
    images = as_images(kit, pages, paper)
    small = Size(paper.width * _REFERENCE_SCALE, paper.height * _REFERENCE_SCALE)
    for page in images.reference:
        stacks.append(_Stack(small, [_Piece("Reference sheet", "", 1, page)], _ENLARGED_PAGE))

    room = _Room(dict(zip(artworks, images.pages, strict=True)))
    room.fill(fixed, stacks, [die for die in kit.dice for _ in range(die.count)])
    info = {"name": kit.title, "players": str(kit.players), "mode": "", "variant": "", "language": ""}
    state = {"_meta": {"version": _FILE_VERSION, "info": info}} | room.widgets

    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as files:
        # A bare ZipInfo has a fixed date, so the same kit gives the same bytes.
        files.writestr(zipfile.ZipInfo("0.json"), json.dumps(state, indent=1), zipfile.ZIP_DEFLATED)
        for name, content in room.assets.items():
            files.writestr(zipfile.ZipInfo(name), content)
    return archive.getvalue(), images.fit


def _token_stacks(kit: Kit) -> Iterator[_Stack]:
    """A room has no bags, so the tokens that are drawn blindly are one face-down deck."""
    size = Size(TOKEN_SIDE, TOKEN_SIDE)
    pieces = {one: _Piece(one.full_label, "", one.quantity.copies, token_artwork(one)) for one in kit.tokens}
    for source in kit.bags:
        back = token_artwork(Token(source, source, source.replace("_", " "), Quantity(1)))
        yield _Stack(size, [piece for one, piece in pieces.items() if one.source == source], _ENLARGED_TOKEN, back)
    yield from (_Stack(size, [piece], _ENLARGED_TOKEN) for one, piece in pieces.items() if one.source not in kit.bags)


class _Room:
    """IDs are of our own making, since routines and styles expand `${...}` in them. The rules' text is only ever the
    value of a property that is shown as text, or not at all."""

    def __init__(self, images: dict[Artwork, bytes]) -> None:
        self._images = images
        self._scale = _LARGEST_SCALE
        self.widgets: dict[str, Data] = {}
        self.assets: dict[str, bytes] = {}

    def fill(self, fixed: list[Artwork], stacks: list[_Stack], dice: list[Die]) -> None:
        """At the largest scale at which everything lies side by side, above the hand."""
        hand = max((stack.size for stack in stacks if stack.back), key=lambda size: size.height, default=None)
        while True:
            sizes = [*(self._scaled(one.size) for one in fixed), *map(self._room_for, stacks), *(_DIE for _ in dice)]
            corners, whole = shelves(sizes, _ROOM.width - 2 * _EDGE, _GAP)
            hand_height = self._scaled(hand).height + 2 * _HOLDER_PADDING + _GAP if hand else 0
            fits = whole.width <= _ROOM.width - 2 * _EDGE and whole.height <= _ROOM.height - 2 * _EDGE - hand_height
            if fits or self._scale < 0.05:
                break
            self._scale *= 0.95

        things: list[Artwork | _Stack | Die] = [*fixed, *stacks, *dice]
        for number, (thing, (x, y)) in enumerate(zip(things, corners, strict=True), 1):
            at = {"x": round(x + _EDGE), "y": round(y + _EDGE)}
            if isinstance(thing, Artwork):
                look = {"image": self._asset(thing), "movable": False, "layer": -4}
                self._add(f"{thing.sort}{number}", at | self._scaled(thing.size)._asdict() | look)
            elif isinstance(thing, _Stack):
                self._add_stack(f"{'deck' if thing.back else 'tokens'}{number}", thing, at)
            else:
                self._add_die(f"die{number}", thing, at)
        if hand:
            self._add_hand(self._scaled(hand))

    def _scaled(self, size: Size) -> Size:
        return Size(round(size.width * self._scale), round(size.height * self._scale))

    def _holder_for(self, stack: _Stack) -> Size:
        return Size(*(side + 2 * _HOLDER_PADDING for side in self._scaled(stack.size)))

    def _room_for(self, stack: _Stack) -> Size:
        width, height = self._holder_for(stack)
        # A pile shows its count on a handle, which juts out at one corner.
        return Size(max(width, 70), height + _BUTTON_HEIGHT) if stack.back else Size(width + 15, height + 15)

    def _asset(self, image: Artwork | bytes) -> str:
        """The server stores it under its length and its CRC-32, which its ZIP library reads as a signed number."""
        content = self._images[image] if isinstance(image, Artwork) else image
        checksum = int.from_bytes(zlib.crc32(content).to_bytes(4), signed=True)
        name = f"assets/{checksum}_{len(content)}"
        self.assets[name] = content
        return f"/{name}"

    def _add(self, id_: str, properties: Data) -> None:
        self.widgets[id_] = {"id": id_} | properties

    def _add_stack(self, id_: str, stack: _Stack, at: Data) -> None:
        size, holder = self._scaled(stack.size)._asdict(), f"{id_}Holder"
        image = {"type": "image", "x": 0, "y": 0, "color": "transparent"} | size
        faces = [{"objects": [image | {"dynamicProperties": {"value": "image"}}]}]
        if stack.back:
            faces.insert(0, {"objects": [image | {"value": self._asset(stack.back)}]})
            self._add(holder, {"type": "holder", "dropTarget": {"deck": id_}} | at | self._holder_for(stack)._asdict())
            self._add_shuffle_button(f"{id_}Shuffle", holder)
        types = {
            f"type{number}": {"image": self._asset(piece.front), "label": piece.label, "text": piece.text}
            for number, piece in enumerate(stack.pieces, 1)
        }
        defaults = size | {"enlarge": max(1, round(stack.enlarged_height / max(1, size["height"]), 1))}
        deck = {"type": "deck", "cardDefaults": defaults, "cardTypes": types}
        self._add(id_, deck | {"faceTemplates": faces} | ({"parent": holder} if stack.back else at))

        lies = {"parent": holder, "x": _HOLDER_PADDING, "y": _HOLDER_PADDING} if stack.back else at
        cards = [name for name, piece in zip(types, stack.pieces, strict=True) for _ in range(piece.copies)]
        if len(cards) > 1:
            self._add(f"{id_}Pile", {"type": "pile"} | lies | size)
            lies = {"parent": f"{id_}Pile"}
        for number, name in enumerate(cards, 1):
            self._add(f"{id_}Card{number}", {"type": "card", "deck": id_, "cardType": name, "z": number} | lies)

    def _add_shuffle_button(self, id_: str, holder: str) -> None:
        routine = [{"func": "FLIP", "holder": holder, "face": 0}, {"func": "SHUFFLE", "holder": holder}]
        above = self.widgets[holder]
        at = {"x": above["x"], "y": above["y"] + above["height"], "width": max(above["width"], 70)}
        look = {"height": _BUTTON_HEIGHT, "borderRadius": 4, "css": "font-size: 14px"}
        self._add(id_, {"type": "button", "text": "Shuffle", "clickRoutine": routine} | at | look)

    def _add_die(self, id_: str, die: Die, at: Data) -> None:
        faces: list[int | Data] = list(range(1, die.sides + 1))
        look = {}
        if not die.is_ordinary:
            faces = [{"text": text.partition("\n")[0]} for text, share in die.faces for _ in range(share)]
            look = {"faceCSS": "font-size: 11px"}
        self._add(id_, {"type": "dice", "faces": faces, "movable": True} | at | look)

    def _add_hand(self, card: Size) -> None:
        """Each player sees only their own cards in it."""
        height = card.height + 2 * _HOLDER_PADDING
        at = {"x": _EDGE, "y": _ROOM.height - _EDGE - height, "width": _ROOM.width - 2 * _EDGE, "height": height}
        two_sided = [{"deck": id_} for id_, one in self.widgets.items() if len(one.get("faceTemplates", ())) == 2]
        turning = {"dropTarget": two_sided, "onEnter": {"activeFace": 1}, "onLeave": {"activeFace": 0}}
        self._add(
            "hand", {"type": "holder", "childrenPerOwner": True, "stackOffsetX": card.width * 2 // 3} | at | turning
        )
