"""PNG images of a kit: card sheets as virtual tabletops import them, and single components."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..._source.read.nodes import name_from_label
from .model import Kit, Size
from .typesetting import (
    PIXELS_A_MILLIMETRE,
    Artwork,
    Fit,
    Page,
    Placement,
    as_images,
    back_of,
    board_artwork,
    front_of,
    mat_artwork,
    token_artwork,
)

_MOST_PIXELS = 4096
_MOST_COLUMNS, _MOST_ROWS = 10, 7
"""These are Tabletop Simulator's limits."""


class Sheet(NamedTuple):
    """A grid of equal cells with no gaps, which are filled row by row."""

    page: Page
    columns: int
    rows: int


class ImageFile(NamedTuple):
    name: str
    content: bytes
    shows: str
    columns: int = 1
    rows: int = 1
    cells: int = 1


def _in_whole_pixels(size: Size) -> tuple[Size, float]:
    """The size of a cell for it, and the scale at which it fills that."""
    scale = min(1, _MOST_PIXELS / PIXELS_A_MILLIMETRE / max(size))
    return Size(*(max(1, round(side * scale * PIXELS_A_MILLIMETRE)) / PIXELS_A_MILLIMETRE for side in size)), scale


def single(artwork: Artwork, bleed: float = 0, is_transparent: bool = False) -> Page:
    size, scale = _in_whole_pixels(Size(artwork.size.width + 2 * bleed, artwork.size.height + 2 * bleed))
    placement = Placement(artwork, bleed * scale, bleed * scale, scale, bleed=bleed)
    return Page(size, [placement], is_transparent=is_transparent)


def sheets(artworks: Sequence[Artwork], bleed: float = 0, least_side: int = 1) -> Iterator[Sheet]:
    """Of things of one size. A sheet has at least `least_side` columns and rows."""
    size = artworks[0].size
    cell, _ = _in_whole_pixels(Size(size.width + 2 * bleed, size.height + 2 * bleed))
    most_columns = min(_MOST_COLUMNS, int(_MOST_PIXELS / (cell.width * PIXELS_A_MILLIMETRE)))
    most_rows = min(_MOST_ROWS, int(_MOST_PIXELS / (cell.height * PIXELS_A_MILLIMETRE)))
    for first in range(0, len(artworks), most_columns * most_rows):
        some = artworks[first : first + most_columns * most_rows]
        columns = max(least_side, min(most_columns, len(some)))
        rows = max(least_side, math.ceil(len(some) / columns))
        placements = [
            Placement(artwork, at % columns * cell.width + bleed, at // columns * cell.height + bleed, bleed=bleed)
            for at, artwork in enumerate(some)
        ]
        yield Sheet(Page(Size(columns * cell.width, rows * cell.height), placements), columns, rows)


class FileNames:
    """Names that any file system takes, each given once."""

    def __init__(self) -> None:
        self._given: set[str] = set()

    def of(self, label: str) -> str:
        stem = name_from_label(label).strip("_").replace("_", "-")[:50] or "image"
        name, number = stem, 1
        while name in self._given:
            number += 1
            name = f"{stem}-{number}"
        self._given.add(name)
        return name


def image_files(kit: Kit, stem: str, paper: Size, bleed: float) -> tuple[list[ImageFile], Fit]:
    """The first is named `stem`, and the others after that and what they show. Each copy of a card has a cell."""
    labelled: list[tuple[str, Sheet]] = []
    for deck in kit.decks:
        fronts = [artwork for card in deck.cards for artwork in [front_of(deck, card)] * card.quantity.copies]
        labelled += [(deck.label, sheet) for sheet in sheets(fronts, bleed)]
        labelled.append((f"{deck.label} back", Sheet(single(back_of(deck), bleed), 1, 1)))
    labelled += [(board.label, Sheet(single(board_artwork(board)), 1, 1)) for board in kit.boards]
    labelled += [(f"{mat.label} mat", Sheet(single(mat_artwork(mat)), 1, 1)) for mat in kit.mats]
    if tokens := [artwork for token in kit.tokens for artwork in [token_artwork(token)] * token.quantity.copies]:
        labelled += [("tokens", sheet) for sheet in sheets(tokens)]

    images = as_images(kit, [sheet.page for _, sheet in labelled], paper)
    files = [
        ImageFile("", content, label, sheet.columns, sheet.rows, len(sheet.page.placements))
        for (label, sheet), content in zip(labelled, images.pages, strict=True)
    ]
    files += [ImageFile("", content, "reference") for content in images.reference]
    names = FileNames()
    named = [one._replace(name=f"{stem}-{names.of(one.shows)}") for one in files]
    return [named[0]._replace(name=stem), *named[1:]], images.fit
