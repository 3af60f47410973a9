"""Imposition: lays a kit out on sheets of paper, to be cut out."""

import math
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from ..._base.diagnostics import UsageError
from .model import TOKEN_SIDE, Board, Deck, Kit, Size
from .typesetting import (
    Artwork,
    Line,
    Page,
    Pdf,
    Placement,
    Window,
    as_pdf,
    back_of,
    board_artwork,
    front_of,
    mat_artwork,
    token_artwork,
)

PAPERS = {"a4": Size(210, 297), "letter": Size(215.9, 279.4)}
_MARGIN, _BOARD_MARGIN = 6.5, 12
_MARK_GAP, _MARK_LENGTH = 0.5, 2.5
_LEAST_BOARD_SCALE = 0.8


class Layout(NamedTuple):
    paper: Size
    bleed: float = 0
    has_backs: bool = False


def pdf_of(kit: Kit, layout: Layout) -> Pdf:
    return as_pdf(kit, pages_of(kit, layout), layout.paper, is_duplex=layout.has_backs)


def pages_of(kit: Kit, layout: Layout) -> list[Page]:
    """With backs, each page is followed by its reverse, which is blank for all but cards and tiles."""
    pages = [page for deck in kit.decks for page in _deck_pages(deck, layout)]
    one_sided = [page for board in kit.boards for page in _board_pages(board, layout.paper)]
    for _, mats in groupby(sorted(kit.mats, key=lambda mat: (mat.seat is not None, mat.size)), lambda mat: mat.size):
        one_sided += _grid_pages([mat_artwork(mat) for mat in mats], "mats", layout.paper)
    tokens = [artwork for token in kit.tokens for artwork in [token_artwork(token)] * token.quantity.copies]
    one_sided += _grid_pages(tokens, "tokens", layout.paper)
    for page in one_sided:
        pages += [page, Page(page.size)] if layout.has_backs else [page]
    return pages


def _deck_pages(deck: Deck, layout: Layout) -> Iterator[Page]:
    fronts = [artwork for card in deck.cards for artwork in [front_of(deck, card)] * card.quantity.copies]
    back = back_of(deck)
    title = deck.kind if deck.label == deck.kind else f"{deck.kind}: {deck.label}"
    for page in _grid_pages(fronts, title, layout.paper, layout.bleed):
        yield page
        if layout.has_backs:
            # Flipped on its long edge, the sheet is mirrored from left to right.
            right = page.size.width - _as_placed(deck.size, page.placements[0].turn).width
            backs = [one._replace(artwork=back, x=right - one.x, turn=-one.turn) for one in page.placements]
            yield Page(page.size, backs, f"{title}: backs")


def _as_placed(size: Size, turn: int) -> Size:
    return Size(size.height, size.width) if turn else size


def _grid_pages(artworks: list[Artwork], caption: str, paper: Size, bleed: float = 0) -> Iterator[Page]:
    """Things of one size, edge to edge in the middle of the page. They are turned only if they would not fit."""
    if not artworks:
        return
    room = Size(paper.width - 2 * _MARGIN, paper.height - 2 * _MARGIN)
    turn = 90 if artworks[0].size.width + 2 * bleed > room.width else 0
    size = _as_placed(artworks[0].size, turn)
    cell = Size(size.width + 2 * bleed, size.height + 2 * bleed)
    columns, rows = int(room.width / cell.width), int(room.height / cell.height)
    if not (columns and rows):
        raise UsageError(
            f"{cell.width:g} by {cell.height:g} mm does not fit on the paper, which has room for "
            f"{room.width:g} by {room.height:g}. Give a smaller --size, or write images with `--output deck.png`."
        )
    left, top = (paper.width - columns * cell.width) / 2, (paper.height - rows * cell.height) / 2
    for first in range(0, len(artworks), columns * rows):
        placements = []
        for at, artwork in enumerate(artworks[first : first + columns * rows]):
            row, column = divmod(at, columns)
            x, y = left + column * cell.width + bleed, top + row * cell.height + bleed
            placements.append(Placement(artwork, x, y, turn=turn, bleed=bleed))
        yield Page(paper, placements, caption, _cutting_lines(placements, size, bleed))


def _cutting_lines(placements: list[Placement], size: Size, bleed: float) -> list[Line]:
    """Crop marks in the margins. Without bleed there is a faint line along each cut too, for scissors."""
    xs = sorted({round(x, 3) for one in placements for x in (one.x, one.x + size.width)})
    ys = sorted({round(y, 3) for one in placements for y in (one.y, one.y + size.height)})
    near, far = bleed + _MARK_GAP, bleed + _MARK_GAP + _MARK_LENGTH
    lines = []
    for x in xs:
        lines += [Line((x, ys[0] - near), (x, ys[0] - far)), Line((x, ys[-1] + near), (x, ys[-1] + far))]
    for y in ys:
        lines += [Line((xs[0] - near, y), (xs[0] - far, y)), Line((xs[-1] + near, y), (xs[-1] + far, y))]
    if not bleed:
        lines += [Line((x, ys[0]), (x, ys[-1]), is_faint=True) for x in xs]
        lines += [Line((xs[0], y), (xs[-1], y), is_faint=True) for y in ys]
    return lines


def _board_pages(board: Board, paper: Size) -> Iterator[Page]:
    """On whichever way round needs fewer pages. One that is only a little too large is shrunk to fit."""
    least_scale = 1 if board.is_to_scale else min(1, max(_LEAST_BOARD_SCALE, TOKEN_SIDE / board.place_width))

    def pages_along(page: Size) -> tuple[int, int]:
        across, down = (
            math.ceil(least_scale * side / (length - 2 * _BOARD_MARGIN))
            for side, length in zip(board.size, page, strict=True)
        )
        return across, down

    page = min(paper, Size(paper.height, paper.width), key=lambda page: math.prod(pages_along(page)))
    columns, rows = pages_along(page)
    scale = min(
        1,
        columns * (page.width - 2 * _BOARD_MARGIN) / board.size.width,
        rows * (page.height - 2 * _BOARD_MARGIN) / board.size.height,
    )
    window = Window(_BOARD_MARGIN, _BOARD_MARGIN, scale * board.size.width / columns, scale * board.size.height / rows)
    artwork = board_artwork(board)
    for row in range(rows):
        for column in range(columns):
            caption = board.label
            if rows * columns > 1:
                caption += f": row {row + 1} of {rows}, column {column + 1} of {columns}. Cut along the line, and join."
            placement = Placement(artwork, window.x - column * window.width, window.y - row * window.height, scale)
            yield Page(page, [placement], caption, window=window)
