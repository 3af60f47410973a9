"""Hands a kit to Typst. All that comes from the rules goes in as data, and none of it as Typst's own markup."""

import json
import shutil
import tempfile
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from ..._api import Game, rules_of
from ..._base.diagnostics import UsageError
from ..table.faces import Data
from ..table.pictures import picture_of
from ..table.shapes import Shape, as_file
from .boards import Board
from .components import Component

_CARD_SIZES = {"poker": (63, 88), "bridge": (56, 87), "mini": (41, 63), "tarot": (70, 120)}
_PAPERS = {"a4": (210, 297), "letter": (215.9, 279.4)}
_MOST_COPIES = 5_000
_FONTS = ["DejaVu Sans", "Arial", "Helvetica", "Libertinus Serif", "DejaVu Sans Mono"]
"""The last two come with Typst, and have Cyrillic, Greek and the common symbols."""


class Layout(NamedTuple):
    paper: str
    size: str
    has_backs: bool


class Kit(NamedTuple):
    """`shrunk` and `overfull` name cards: those set in small type, and those whose text is on the last pages."""

    pdf: bytes
    pages: int
    shrunk: list[str]
    overfull: list[str]


def typeset(
    game: Game, components: list[Component], boards: list[Board], reference: Data | None, layout: Layout
) -> Kit:
    if (total := sum(one.copies for one in components)) > _MOST_COPIES:
        raise UsageError(f"The kit would have {total:,} cards, and the most is {_MOST_COPIES:,}. Look at `copies`.")
    with tempfile.TemporaryDirectory(prefix="charon-kit-") as name:
        folder, numbers = Path(name), count()

        def filed(content: bytes, suffix: str) -> str:
            (path := folder / f"{next(numbers)}.{suffix}").write_bytes(content)
            return path.name

        def drawn(drawing: Shape) -> str:
            return filed(as_file(drawing, ", ".join(_FONTS)), "svg")

        groups: dict[str, Data] = {}
        for one in components:
            group = groups.setdefault(
                one.kind, {"kind": one.kind, "sides": one.sides if one.drawing else 0, "items": []}
            )
            picture = picture_of(rules_of(game).display.pictures, one.name)
            file = drawn(one.drawing) if one.drawing else filed(*picture) if picture else None
            group["items"].append({"name": one.name, "copies": one.copies, "face": one.face, "file": file})
        data = {
            "title": game.name,
            "players": game.players,
            "fonts": _FONTS,
            "paper": _PAPERS[layout.paper],
            "card": _CARD_SIZES[layout.size],
            "has_backs": layout.has_backs,
            "groups": list(groups.values()),
            "boards": [{"name": one.name, "file": drawn(one.drawing), "size": one[2:]} for one in boards],
            "reference": reference,
        }
        (folder / "kit.json").write_bytes(json.dumps(data, ensure_ascii=False).encode(errors="replace"))
        return _compiled(folder)


def _compiled(folder: Path) -> Kit:
    import typst

    for template in Path(__file__).parent.glob("*.typ"):
        shutil.copyfile(template, folder / template.name)
    compiler: Any = typst.Compiler(str(folder / "kit.typ"), root=str(folder))
    try:
        pdf = compiler.compile(format="pdf")
        (told,) = json.loads(compiler.query("<told>", field="value"))
    except (typst.TypstError, RuntimeError) as error:
        raise UsageError(f"The kit cannot be set: {error}. If it is about an image, save that picture again.") from None
    return Kit(pdf, told["pages"], told["shrunk"], told["overfull"])
