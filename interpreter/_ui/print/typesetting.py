"""The artwork of each component, and pages of it, set by Typst.

All that comes from the rules goes in as data, in kit.json, and none of it as Typst's own markup.
"""

import json
import re
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from ..._base.diagnostics import UsageError
from ..render.svg.faces import Data
from ..render.svg.looks import ink
from ..render.svg.pictures import picture_of
from ..render.svg.shapes import Shape, as_file
from . import fonts
from .model import TOKEN_SIDE, Board, Card, Deck, Kit, Mat, Size, Token, Track

PIXELS_A_MILLIMETRE = 6
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


@dataclass(frozen=True, eq=False)
class Artwork:
    """`data` is for the function of artwork.typ that its `sort` names. `size` is without any bleed."""

    sort: str
    size: Size
    data: Data
    drawing: Shape | None = None


def front_of(deck: Deck, card: Card) -> Artwork:
    data = {"face": card.face, "colour": deck.colour, "footer": deck.label if deck.is_named_on_fronts else ""}
    return Artwork("tile" if card.drawing else "card", deck.size, data, card.drawing)


def back_of(deck: Deck) -> Artwork:
    return Artwork("back", deck.size, {"label": deck.label, "colour": deck.colour, "outline": deck.outline})


def token_artwork(token: Token) -> Artwork:
    colour = token.colour or "#f1ede1"
    data = {
        "label": token.label,
        "symbol": token.symbol,
        "colour": colour,
        "ink": ink(colour),
        "seat": "" if token.seat is None else f"p{token.seat + 1}",
        "multiple": token.multiple,
    }
    return Artwork("token", Size(TOKEN_SIDE, TOKEN_SIDE), data)


def board_artwork(board: Board) -> Artwork:
    return Artwork("board", board.size, {}, board.drawing)


def mat_artwork(mat: Mat) -> Artwork:
    areas = [asdict(one) | {"x": x, "y": y, "is_track": isinstance(one, Track)} for one, x, y in mat.areas]
    data = {"label": mat.label, "colour": mat.colour, "ink": ink(mat.colour), "areas": areas, "cell": TOKEN_SIDE}
    return Artwork("mat", mat.size, data)


class Placement(NamedTuple):
    """`x` and `y` are the top left corner, after it is turned by so many degrees. `bleed` lies outside that."""

    artwork: Artwork
    x: float = 0
    y: float = 0
    scale: float = 1
    turn: int = 0
    bleed: float = 0


class Line(NamedTuple):
    """A crop mark; or, if it is faint, a line to cut along."""

    start: tuple[float, float]
    end: tuple[float, float]
    is_faint: bool = False


class Window(NamedTuple):
    x: float
    y: float
    width: float
    height: float


@dataclass(frozen=True)
class Page:
    """With a `window`, only that part of the page is printed on."""

    size: Size
    placements: list[Placement] = field(default_factory=list)
    caption: str = ""
    lines: list[Line] = field(default_factory=list)
    window: Window | None = None
    is_transparent: bool = False


class Fit(NamedTuple):
    """The cards that are set in small type, and those whose text is on the last pages instead."""

    shrunk: list[str]
    too_long: list[str]


class Pdf(NamedTuple):
    content: bytes
    pages: int
    fit: Fit


class Images(NamedTuple):
    """PNG files: one for each page that was asked for, and those of the reference sheet and of the long texts."""

    pages: list[bytes]
    reference: list[bytes]
    fit: Fit


def as_pdf(kit: Kit, pages: Sequence[Page], paper: Size, is_duplex: bool) -> Pdf:
    content, told = _typeset(kit, pages, {"paper": paper, "is_duplex": is_duplex, "is_pdf": True}, format="pdf")
    return Pdf(content, told["pages"], Fit(told["shrunk"], told["too_long"]))


def as_images(kit: Kit, pages: Sequence[Page], paper: Size) -> Images:
    settings = {"paper": paper, "is_duplex": False, "is_pdf": False}
    content, told = _typeset(kit, pages, settings, format="png", ppi=PIXELS_A_MILLIMETRE * 25.4)
    images = content if isinstance(content, list) else [content]
    return Images(images[: len(pages)], images[len(pages) :], Fit(told["shrunk"], told["too_long"]))


def _typeset(kit: Kit, pages: Sequence[Page], settings: Data, **output: object) -> tuple[Any, Data]:
    import typst

    artworks = list(dict.fromkeys(one.artwork for page in pages for one in page.placements))
    numbers = {artwork: number for number, artwork in enumerate(artworks)}
    data = settings | {
        "title": kit.title,
        "fonts": fonts.FAMILIES,
        "artworks": [one.data | {"sort": one.sort, "size": one.size} for one in artworks],
        "pages": [
            vars(page) | {"placements": [one._asdict() | {"artwork": numbers[one.artwork]} for one in page.placements]}
            for page in pages
        ],
        "reference": kit.reference and vars(kit.reference),
    }
    installed = fonts.installed()
    fonts.require(_printed_texts([data, [one.drawing and _texts_of(one.drawing) for one in artworks]]), installed)

    with tempfile.TemporaryDirectory(prefix="charon-kit-") as name:
        folder = Path(name)
        for template in Path(__file__).parent.glob("*.typ"):
            shutil.copyfile(template, folder / template.name)
        for number, artwork in enumerate(artworks):
            if artwork.drawing:
                (folder / f"{number}.svg").write_bytes(as_file(artwork.drawing, ", ".join(fonts.FAMILIES)))
        data["pictures"] = _copy_pictures(kit, artworks, folder)
        (folder / "kit.json").write_text(json.dumps(_cleaned(data), ensure_ascii=False), encoding="utf-8")
        compiler: Any = typst.Compiler(str(folder / "kit.typ"), root=str(folder), font_paths=installed)
        try:
            content = compiler.compile(**output)
            (told,) = json.loads(compiler.query("<told>", field="value"))
        except RuntimeError as error:
            message = f"The kit cannot be set: {error}. If it is about an image, save that picture again."
            raise UsageError(message) from None
    return content, told


def _copy_pictures(kit: Kit, artworks: list[Artwork], folder: Path) -> dict[str, str]:
    """By item: the file of its picture, for the cards and for the symbols in their text."""
    faces = [face for one in artworks if (face := one.data.get("face"))]
    symbols = [part for face in faces for line in face["lines"] for part in line if not isinstance(part, str)]
    files: dict[str, str] = {}
    for name in dict.fromkeys(one["name"] for one in (*faces, *symbols)):
        if picture := picture_of(kit.pictures, name):
            files[name] = f"picture-{len(files)}.{picture[1]}"
            (folder / files[name]).write_bytes(picture[0])
    return files


def _texts_of(drawing: Shape) -> list[Any]:
    tag, _, *children = drawing
    return [] if tag == "title" else [child if isinstance(child, str) else _texts_of(child) for child in children]


def _printed_texts(data: object) -> Iterator[str]:
    if isinstance(data, str):
        yield data
    elif isinstance(data, dict):
        yield from _printed_texts([value for key, value in data.items() if key not in ("name", "names", "kind")])
    elif isinstance(data, list | tuple):
        yield from (text for part in data for text in _printed_texts(part))


def _cleaned(data: object) -> object:
    """A control character has no glyph in any font."""
    if isinstance(data, str):
        return _CONTROL_CHARACTERS.sub(" ", data)
    if isinstance(data, dict):
        return {key: _cleaned(value) for key, value in data.items()}
    return [_cleaned(part) for part in data] if isinstance(data, list | tuple) else data
