"""`print`."""

from argparse import Namespace

from .._api import Game, rules_of
from .._base import extras, output
from .._base.diagnostics import UsageError
from .._base.wording import counted, listed
from .._compiler.checked import checked
from .._source.merge.files import Files, find
from .._tools.kit.boards import boards
from .._tools.kit.components import Component, changed, components
from .._tools.kit.reference import Reference
from .._tools.kit.typesetting import Kit, Layout, typeset
from .._tools.table.pictures import picture_of
from .._tools.terminal.screen import say_wrapped
from .common import checked_rules, emit


def _changed_from(options: Namespace, game: Game, found: list[Component]) -> tuple[list[Component], list[str]]:
    """And those that are gone, or of which there are fewer."""
    source = checked(find(options.changed_from), files=Files(options.allow))
    counts = source.rules.players
    base = Game(source, max(counts[0], min(game.players, counts[-1])), "python")
    old, copies = list(components(base)), {one[:2]: one.copies for one in found}

    def pictures_differ(name: str) -> bool:
        return len({picture_of(rules_of(one).display.pictures, name) for one in (base, game)}) > 1

    fewer = [f"{one.copies - copies.get(one[:2], 0)} {one.name}" for one in old if one.copies > copies.get(one[:2], 0)]
    return changed(found, old, pictures_differ), fewer


def print_kit(options: Namespace) -> int:
    extras.require("print", "charon print", "typst")
    if options.output.suffix.lower() != ".pdf":
        raise UsageError(f"A kit's file ends in .pdf, as in `--output {options.output.stem or 'kit'}.pdf`.")
    source = checked_rules(options, options.game)
    game = Game(source, source.rules.players[-1] if options.players is None else options.players, "python")
    found, fewer, reference, own_boards = list(components(game)), list[str](), None, []
    if options.changed_from:
        found, fewer = _changed_from(options, game, found)
    else:
        reference, own_boards = Reference(game).data(), list(boards(game))
    output.check(options.output, options.overwrite)
    kit, lines = Kit(b"", 0, [], []), [f"No card differs from {options.changed_from}, so nothing was written."]
    if found or reference:
        kit = typeset(game, found, own_boards, reference, Layout(options.paper, options.size, options.backs))
        output.write_bytes(options.output, kit.pdf, options.overwrite)
        contents = f"{counted(kit.pages, 'page')}, with {sum(one.copies for one in found):,} to cut out"
        contents += f" and {counted(len(own_boards), 'board')}" * bool(own_boards)
        lines = [f"Wrote {options.output}, for {counted(game.players, 'player')}: {contents}. Print it at 100%."]
    if options.format == "json":
        cards = [{"kind": one.kind, "name": one.name, "copies": one.copies} for one in found]
        totals = {"output": str(options.output) if kit.pages else None, "pages": kit.pages, "players": game.players}
        emit(totals | {"cards": cards, "shrunk": kit.shrunk, "too_long": kit.overfull})
        return 0
    for opening, names in (
        ("Take out of the old kit", fewer),
        ("In small type, to fit", kit.shrunk),
        ("Too long for a card, and so in full on the last pages", kit.overfull),
    ):
        lines += [f"{opening}: {listed(names, most=40)}."] if names else []
    if reference and reference["untold"]:
        lines.append("Some things have no text yet. The reference sheet lists them.")
    for line in lines:
        say_wrapped(line, hanging=0)
    return 0
