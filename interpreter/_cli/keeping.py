"""`balance --keep`: the bots, and a record for each plan and combination."""

import re
from argparse import Namespace
from pathlib import Path

from .._api import Game, source_of
from .._base import output
from .._match.annotations import STUDY, PlayerNote
from .._match.record import Record, fingerprint
from .._source.merge.files import find
from .._study.experiments.examples import Example
from .._study.results import BalanceResult
from .common import Contender, settings, variants

_KEPT = re.compile(r"(variant-\d+-)?(best|(learned|plan|combo)-\d+)\.(bot|record)")


def prepare_folder(folder: Path, overwrite: bool) -> None:
    """Raises UsageError now, and not after the study."""
    with output.naming(folder):
        folder.mkdir(exist_ok=True)
        kept = [path for path in folder.iterdir() if _KEPT.fullmatch(path.name)]
    for path in (folder / "best.bot", *kept):
        output.check(path, overwrite)


def name_records(result: BalanceResult, folder: Path, prefix: str) -> None:
    for line in (*result.plans, *result.combos):
        if line.example:
            line.record = str(folder / f"{prefix}{line.name}.record")


def keep(options: Namespace, contender: Contender, game: Game, result: BalanceResult, prefix: str) -> None:
    lines = [*result.plans, *result.combos]
    for bot in (*result.bots, *(line.bot for line in lines)):
        if bot and bot.source:
            output.write_bytes(options.keep / f"{prefix}{bot.name}", bot.source, options.overwrite)
    for line in lines:
        if line.example and line.record:
            record = _record(options, contender, game, line.example, line.text)
            output.write_text(Path(line.record), record.text(options.keep), options.overwrite)


def _record(options: Namespace, contender: Contender, game: Game, example: Example, text: str) -> Record:
    record = Record(
        rules=find(contender.name),
        variants=variants(options),
        fingerprint=fingerprint(source_of(game)),
        players=game.players,
        seed=example.seed,
        params=settings(options) | contender.params,
        seats=["human"] * game.players,
        steps=example.steps,
    )
    record.annotations.notes.append(PlayerNote(example.move, example.seat, STUDY, text))
    return record
