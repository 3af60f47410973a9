"""Writes a record as its game goes, and turns a game into a rule test."""

import os
from pathlib import Path

import yaml

from ..._base import limits, output
from ..._base.diagnostics import UsageError
from ..._source.merge.files import name_from
from .match import Match
from .record import Record


def record_text(record: Record, match: Match, folder: Path) -> str:
    return "".join(f"{line}\n" for line in (*record.heading(folder), *match.steps, *match.ending()))


class Recorder:
    """Each step reaches the file before the next is taken."""

    def __init__(self, path: Path, record: Record, match: Match, overwrite: bool) -> None:
        self.path = path
        self.record = record
        self.match = match
        output.check(path, overwrite)
        if os.path.exists(path) and not os.path.isfile(path):
            raise UsageError(f"{path} is not an ordinary file, and a record needs one.")
        self.rewrite()
        match.on_step = self.add

    def rewrite(self) -> None:
        output.write_text(self.path, record_text(self.record, self.match, self.path.parent), overwrite=True)

    def add(self, step: str) -> None:
        output.append(self.path, "".join(f"{line}\n" for line in (step, *self.match.ending())))


def as_rule_test(record: Record, match: Match, title: str, folder: Path) -> str:
    test: dict[str, object] = {"players": record.players, "seed": record.seed}
    if record.params:
        test["params"] = {name: match.game.params.get(name, value) for name, value in record.params.items()}
    test["steps"] = [*match.steps, *match.ending()]
    document: dict[str, object] = {"format": limits.FORMAT, "rules": name_from(folder, record.rules)}
    if record.variants:
        document["with"] = [name_from(folder, variant) for variant in record.variants]
    return yaml.safe_dump(document | {"tests": {title: test}}, sort_keys=False, allow_unicode=True)
