"""`charon new`: a folder with a working game or variant, a test, and a CI file."""

import json
import os
from contextlib import ExitStack
from pathlib import Path
from string import Template

from ..._api import (
    Game,
)
from ..._base import output
from ..._base.diagnostics import UsageError
from ..._compiler.checked import checked
from ..._model.types import BOOL
from ..._source.merge.files import name_from
from ..._source.read.nodes import name_from_label
from ..variants.show import flat, param_data
from .sheet_guess import SheetGuess
from .sheet_layout import layout_of
from .sheet_rules import doubts, template_values


def _template(name: str, **values: object) -> str:
    return Template((Path(__file__).parent / "templates" / name).read_text(encoding="utf-8")).substitute(values)


def start_project(name: str, base: Path | None, cards: Path | None = None) -> tuple[list[Path], list[str]]:
    """Gives the files written, the rules first, and what is in doubt. If any file is there, none is written."""
    folder = Path(name.removesuffix(".yaml"))
    folder_name = Path(os.path.realpath(folder)).name
    stem = name_from_label(folder_name).lstrip("_")
    if not stem:
        raise UsageError(f"`{name}` cannot name a game. Use letters or digits, as in `charon new my_game`.")
    title = folder_name.replace("_", " ").encode(errors="replace").decode()  # a name may be any bytes
    values = {"title": json.dumps(title[0].upper() + title[1:], ensure_ascii=False), "file": f"{stem}.yaml"}
    if base:
        values |= _variant_values(base, folder)
    copies: dict[Path, bytes] = {}
    doubtful: list[str] = []
    if cards:
        layout, home, sheet = layout_of(cards), Path(os.path.realpath(folder)), Path(os.path.realpath(cards))
        # Rules read only files in their own folder, so that the folder is the whole game.
        if not sheet.is_relative_to(home):
            copies[folder / cards.name], sheet = layout.data, home / cards.name
        guess = SheetGuess(layout)
        values |= template_values(layout, guess, sheet.relative_to(home).as_posix())
        doubtful = doubts(layout, guess)
    kind = "variant" if base else "cards_game" if cards else "game"
    texts = {
        folder / f"{stem}.yaml": _template(f"{kind}.txt", **values),
        folder / "tests" / f"{stem}.yaml": _template(f"{kind}_tests.txt", **values),
        folder / ".github" / "workflows" / "rules.yml": _template("workflow.txt"),
    }
    files = {path: text.encode(errors="replace") for path, text in texts.items()} | copies
    if there := [str(path) for path in files if os.path.lexists(path)]:
        raise UsageError(f"{there[0]} already exists, so nothing was written. Use another name.")
    _write_all_or_none(files)
    return list(files), doubtful


def _write_all_or_none(files: dict[Path, bytes]) -> None:
    """Half a project would stand in the way of the next try."""
    with ExitStack() as undo:
        for path, data in files.items():
            try:
                for folder in reversed(path.parents):
                    if not folder.is_dir():
                        folder.mkdir()
                        undo.callback(folder.rmdir)
            except OSError as error:
                raise UsageError(f"{error.filename} cannot be written: {error.strerror}.") from None
            output.write_bytes(path, data)
            undo.callback(path.unlink)
        undo.pop_all()


def _variant_values(base: Path, folder: Path) -> dict[str, str]:
    source = checked(base)
    game, lines = Game(source), []
    for name, param in source.rules.params.items():
        value = param_data(param)
        setting = flat({"by_players": value} if isinstance(value, dict) else value)
        lines.append(f"  # {name}: {setting}{f'    # {chr(32).join(param.doc.split())}' * bool(param.doc)}")
    first = game.start(1)
    numbers = [name for name, param in source.rules.params.items() if param.type != BOOL]
    steps = [f"p{first.player + 1} to move", first.legal_moves()[0]] if first.player is not None else ["over"]
    steps += [f"expect {name} == {game.params[name]}" for name in numbers[:1]]
    return {
        "base": json.dumps(name_from(folder, base), ensure_ascii=False)
        if "." in name_from(folder, base)
        else base.stem,
        "params": "\n".join(lines),
        "steps": "\n".join(f"      - {step}" for step in steps),
    }
