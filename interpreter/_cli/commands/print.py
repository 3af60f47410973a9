"""`print`."""

from argparse import Namespace
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from ..._api import Game
from ..._base import extras, output
from ..._base.diagnostics import UsageError
from ..._base.wording import counted, listed
from ..._compiler.checked import checked
from ..._source.merge.files import Files, find
from ..._ui.print import paper, sheets, tts, vtt
from ..._ui.print.decks import changed
from ..._ui.print.inventory import kit_of
from ..._ui.print.model import Kit, Size
from ..._ui.print.typesetting import Fit
from ..._ui.render.svg.pictures import picture_of
from ..._ui.terminal.screen import say_wrapped
from ..common import checked_rules, emit

_FORMS_BY_SUFFIX = {".pdf": "pdf", ".png": "png", ".vtt": "vtt"}


@dataclass(frozen=True)
class _Result:
    """What is to be written, and what to tell of it."""

    files: dict[Path, bytes] = field(default_factory=dict)
    fit: Fit = field(default_factory=lambda: Fit([], []))
    pages: int = 0
    advice: list[str] = field(default_factory=list)
    images: list[dict[str, object]] = field(default_factory=list)


def main(options: Namespace) -> int:
    extras.require("print", "charon print", "typst")
    form = _form_of(options)
    source = checked_rules(options, options.game)
    game = Game(source, source.rules.players[-1] if options.players is None else options.players, "python")
    if form != "tts":
        output.check(options.output, options.overwrite)
    kit = kit_of(game, Size(*options.size), options.seed or 0, is_virtual=form in ("tts", "vtt"))
    to_take_out: list[str] = []
    if options.changed_from:
        kit, to_take_out = _changed_from(options, kit)

    result = _Result()
    if kit.decks or kit.reference:
        with output.naming(options.output):  # Typst is given temporary files
            result = _typeset(kit, form, options)
        _write(result.files, options, form)
    if options.format == "json":
        emit(_as_json(kit, result, options.output))
    else:
        for line in _as_text(kit, result, options, to_take_out):
            say_wrapped(line, hanging=2 if line.startswith(" ") else 0)
    return 0


def _form_of(options: Namespace) -> str:
    path: Path = options.output
    by_suffix = _FORMS_BY_SUFFIX.get(path.suffix.lower())
    form: str | None = options.tabletop or by_suffix
    stem = path.stem or "kit"
    if form is None:
        raise UsageError(
            f"A kit's file ends in .pdf, as in `--output {stem}.pdf`, or in .png for image sheets. "
            "For a virtual tabletop, add `--for tts` or `--for vtt`."
        )
    if by_suffix not in (None, form) or (form == "tts" and path.is_file()):
        example = f"a folder, as in `--output {stem}-tts`" if form == "tts" else f"a file such as `--output {stem}.vtt`"
        raise UsageError(f"--for {form} writes {example}.")
    if options.bleed and form in ("tts", "vtt"):
        raise UsageError("--bleed is for cards that are cut out, and a virtual tabletop would show it. Leave it out.")
    return form


def _changed_from(options: Namespace, kit: Kit) -> tuple[Kit, list[str]]:
    """Only the cards that differ; and those that are gone, or of which there are fewer."""
    source = checked(find(options.changed_from), files=Files(options.allow))
    counts = source.rules.players
    base = Game(source, max(counts[0], min(kit.players, counts[-1])), "python")
    old = kit_of(base, Size(*options.size), options.seed or 0)
    decks, fewer = changed(
        kit.decks, old.decks, lambda name: picture_of(kit.pictures, name) != picture_of(old.pictures, name)
    )
    return Kit(kit.title, kit.players, kit.pictures, decks), fewer


def _typeset(kit: Kit, form: str, options: Namespace) -> _Result:
    path: Path = options.output
    page = paper.PAPERS[options.paper]
    if form == "pdf":
        pdf = paper.pdf_of(kit, paper.Layout(page, options.bleed, options.backs))
        advice = "Print it at 100%, on both sides, flipped on the long edge." if options.backs else "Print it at 100%."
        return _Result({path: pdf.content}, pdf.fit, pdf.pages, [advice])
    if form == "vtt":
        content, fit = vtt.game_file(kit, page)
        return _Result({path: content}, fit, advice=["Add it to a room's game shelf in VirtualTabletop."])
    if form == "tts":
        saved = tts.saved_object(kit, path, page)
        advice = (
            f"Copy {saved.name} into Tabletop Simulator's Saves/Saved Objects, and leave the images where they are."
        )
        return _Result({path / name: content for name, content in saved.files.items()}, saved.fit, advice=[advice])

    images, fit = sheets.image_files(kit, path.stem, page, options.bleed)
    result = _Result(fit=fit, pages=len(images), advice=["The images are:"])
    for one in images:
        file = path.with_stem(one.name)
        result.files[file] = one.content
        grid = f", {one.cells} in a grid {one.columns} wide and {one.rows} high" if one.cells > 1 else ""
        result.advice.append(f"  {file}: {one.shows}{grid}")
        result.images.append(
            {"file": str(file), "shows": one.shows, "columns": one.columns, "rows": one.rows, "count": one.cells}
        )
    return result


def _write(files: dict[Path, bytes], options: Namespace, form: str) -> None:
    """None of them, if one may not be written."""
    if form == "tts":
        with output.naming(options.output):
            options.output.mkdir(exist_ok=True)
    for path in files:
        output.check(path, options.overwrite)
    for path, content in files.items():
        output.write_bytes(path, content, options.overwrite)


def _as_json(kit: Kit, result: _Result, path: Path) -> dict[str, object]:
    copies = Counter[tuple[str, str]]()
    for deck in kit.decks:
        copies.update({(deck.kind, card.name): card.quantity.copies for card in deck.cards})
    tokens = [
        {
            "kind": token.source,
            "name": token.name,
            "seat": None if token.seat is None else f"p{token.seat + 1}",
            "value": token.value,
            "copies": token.quantity.copies,
        }
        for token in kit.tokens
    ]
    return {
        "output": str(path) if result.files else None,
        "files": [str(file) for file in result.files],
        "pages": result.pages,
        "players": kit.players,
        "cards": [{"kind": kind, "name": name, "copies": number} for (kind, name), number in copies.items()],
        "decks": [{"kind": deck.kind, "back": deck.label, "copies": deck.copies} for deck in kit.decks],
        "tokens": tokens,
        "boards": [{"name": board.name, "label": board.label} for board in kit.boards],
        "mats": [{"label": mat.label, "for": [area.content.name for area in mat.areas]} for mat in kit.mats],
        "dice": [{"name": die.name, "count": die.count, "sides": die.sides} for die in kit.dice],
        "images": result.images,
        "estimated": kit.estimated,
        "left_out": [one._asdict() for one in kit.left_out],
        "shrunk": result.fit.shrunk,
        "too_long": result.fit.too_long,
    }


def _as_text(kit: Kit, result: _Result, options: Namespace, to_take_out: list[str]) -> list[str]:
    lines = [f"No card differs from {options.changed_from}, so nothing was written."]
    if result.files:
        numbers = {
            "card": sum(deck.copies for deck in kit.decks if deck.outline == "card"),
            "tile": sum(deck.copies for deck in kit.decks if deck.outline != "card"),
            "board": len(kit.boards),
            "mat": len(kit.mats),
            "token": sum(token.quantity.copies for token in kit.tokens),
        }
        contents = listed(counted(number, noun) for noun, number in numbers.items() if number) or "a reference sheet"
        if result.pages:
            contents = f"{counted(result.pages, 'image' if result.images else 'page')}, with {contents}"
        lines = [f"Wrote {options.output}, for {counted(kit.players, 'player')}: {contents}.", *result.advice]
    for opening, names in (
        ("Take out of the old kit", to_take_out),
        ("In small type, to fit", result.fit.shrunk),
        ("Too long for a card, and so in full on the last pages", result.fit.too_long),
        ("Numbers estimated from trial games", kit.estimated),
    ):
        if names:
            lines.append(f"{opening}: {listed(names, most=40)}.")
    by_reason: dict[str, list[str]] = {}
    for name, why in kit.left_out:
        by_reason.setdefault(why, []).append(name)
    lines += [f"Left out {listed(names, most=40)}: {why}." for why, names in by_reason.items()]
    if kit.reference and kit.reference.has_gaps:
        lines.append("Some things have no text yet. The reference sheet lists them.")
    return lines
