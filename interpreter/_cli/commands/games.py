"""`charon games` lists the bundled games and variants."""

from argparse import Namespace
from dataclasses import asdict, dataclass
from pathlib import Path

from ..._base.diagnostics import Report
from ..._source.merge.document import read_document
from ..._source.merge.files import BUNDLED, Files, bundled
from ..._ui.render.text.words import columns
from ..._ui.terminal.screen import say_lines
from ..common import emit


@dataclass
class BundledGame:
    name: str
    title: str
    is_variant: bool
    players: str
    doc: str
    credit: str


def main(options: Namespace) -> int:
    games = described(BUNDLED)
    variants = described(BUNDLED / "variants")
    if options.format == "json":
        emit({"games": [asdict(game) for game in games + variants]})
        return 0
    game_rows = [[game.name, game.players, game.doc] for game in games]
    variant_rows = [[variant.name, variant.players, variant.title] for variant in variants]
    say_lines(columns([["game", "players", ""], *game_rows], left=3))
    print()
    say_lines(columns([["variant", "players", ""], *variant_rows], left=3))
    return 0


def described(folder: Path) -> list[BundledGame]:
    """The rules are only read, since checking them all would take seconds."""
    games = []
    for name, path in bundled(folder).items():
        document = read_document(path, (), Files(), Report())
        game = BundledGame(
            name=name,
            title=document.text("name"),
            is_variant=folder != BUNDLED,
            players=document.text("players"),
            doc=document.text("doc"),
            credit=document.text("credit"),
        )
        games.append(game)
    return games
