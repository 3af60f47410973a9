"""`charon new`: a folder with a working game or variant, a test, and a CI file."""

import json
import os
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from string import Template

from ..._api import Game
from ..._base import output
from ..._base.diagnostics import UsageError
from ..._compiler.checked import Checked, checked
from ..._model.types import BOOL
from ..._source.merge.files import name_from
from ..._source.read.nodes import name_from_label
from ..variants.export import Cell, sheet_bytes, sheet_of
from ..variants.show import flat, param_data
from .questions import Answers
from .sheet_deck import Deck
from .sheet_game import working_guess
from .sheet_layout import layout_of
from .sheet_rules import doubts, template_values

VARIANT_SHEET = "cards.csv"


def _template(name: str, **values: object) -> str:
    return Template((Path(__file__).parent / "templates" / name).read_text(encoding="utf-8")).substitute(values)


def start_project(
    name: str, base: Path | None, cards: Path | None = None, answers: Answers | None = None
) -> tuple[list[Path], list[str]]:
    """Writes a project, unless any of its files exists.

    Returns the files, the rules first, and the doubtful guesses.
    """
    folder = Path(name.removesuffix(".yaml"))
    folder_name = Path(os.path.realpath(folder)).name
    stem = name_from_label(folder_name).lstrip("_")
    if not stem:
        raise UsageError(f"`{name}` cannot name a game. Use letters or digits, as in `charon new my_game`.")
    title = folder_name.replace("_", " ").encode(errors="replace").decode()  # a name may be any bytes
    values = {"title": json.dumps(title[0].upper() + title[1:], ensure_ascii=False), "file": f"{stem}.yaml"}
    copies: dict[Path, bytes] = {}
    if base:
        values |= _variant_values(base, folder) | {"cards": ""}
        if card_kind := _kind_with_text(source := checked(base)):
            values["cards"] = _template("variant_cards.txt", kind=card_kind, sheet=VARIANT_SHEET)
            copies[folder / VARIANT_SHEET] = sheet_bytes(_with_one_name(sheet_of(source, card_kind)), ".csv")
    doubtful: list[str] = []
    if cards:
        _refuse_to_replace([folder / f"{stem}.yaml"])  # before any question is asked
        answers = answers or Answers()
        layout = layout_of(cards, answers)
        home = Path(os.path.realpath(folder))
        sheet = Path(os.path.realpath(cards))
        # Rules read only files in their own folder, so that the folder is the whole game.
        if not sheet.is_relative_to(home):
            copies[folder / cards.name] = layout.data
            sheet = home / cards.name
        guess = working_guess(
            Deck(layout, answers), cards.name, lambda more: _template("cards_game.txt", **values, **more)
        )
        values |= template_values(guess, sheet.relative_to(home).as_posix())
        doubtful = doubts(guess)
    if base:
        kind = "variant"
    elif cards:
        kind = "cards_game"
    else:
        kind = "game"
    texts = {
        folder / f"{stem}.yaml": _template(f"{kind}.txt", **values),
        folder / "tests" / f"{stem}.yaml": _template(f"{kind}_tests.txt", **values),
        folder / ".github" / "workflows" / "rules.yml": _template("workflow.txt"),
    }
    files = {path: text.encode(errors="replace") for path, text in texts.items()} | copies
    _refuse_to_replace(files)
    _write_all_or_none(files)
    return list(files), doubtful


def _refuse_to_replace(paths: Iterable[Path]) -> None:
    if there := [path for path in paths if os.path.lexists(path)]:
        raise UsageError(f"{there[0]} already exists, so nothing was written. Use another name.")


def _write_all_or_none(files: dict[Path, bytes]) -> None:
    """Removes what it has written if a write fails, since half a project would block the next try."""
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
    game = Game(source)
    lines = []
    for name, param in source.rules.params.items():
        value = param_data(param)
        setting = flat({"by_players": value} if isinstance(value, dict) else value)
        comment = f"    # {' '.join(param.doc.split())}" if param.doc else ""
        lines.append(f"  # {name}: {setting}{comment}")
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


def _with_one_name(rows: list[list[Cell]]) -> list[list[Cell]]:
    """Where each name follows from its label, the label is enough, and a new card needs only that."""
    headings, *cards = rows
    if headings[:2] == ["name", "label"] and all(name_from_label(str(label)) == name for name, label, *_ in cards):
        return [["name", *headings[2:]], *(row[1:] for row in cards)]
    return rows


def _kind_with_text(source: Checked) -> str | None:
    """The kind that has the most items with card text, if any has."""
    kinds = source.document.mapping("kinds").entries
    counts = {name: sum(bool(item.text) for item in source.rules.kinds[name].as_written.items) for name in kinds}
    return max(counts, key=counts.__getitem__) if any(counts.values()) else None
