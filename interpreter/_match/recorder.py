"""Writes a record as its game goes, and turns a game into a rule test."""

from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import yaml

from .._api import source_of
from .._base import limits, output
from .._base.diagnostics import UsageError
from .._source.merge.files import name_from
from .annotations import Annotations
from .match import Match
from .record import Record, fingerprint


def current_record(record: Record, match: Match) -> Record:
    """The match as it now stands, under the record's rules."""
    return replace(
        record,
        seats=match.seat_names,
        steps=match.steps,
        result_lines=match.result_lines(),
        annotations=match.annotations,
    )


def record_text(record: Record, match: Match, folder: Path) -> str:
    """For a file in this folder."""
    return current_record(record, match).text(folder)


def resume_in_place(path: Path, record: Record, match: Match, hint: str) -> None:
    """Replays a record that is to be written again. Under other rules that would change its game, so they are refused.

    A bundled game's text may change with a release, but its records keep their meaning.
    """
    present = fingerprint(source_of(match.game))
    if present != record.fingerprint and not record.is_of_a_bundled_game:
        raise UsageError(f"The rules have changed since the game in {path} was played, so it stays as it is. {hint}")
    match.replay_record(record)
    if record.result_lines and match.result_lines() != record.result_lines:
        raise UsageError(f"These rules give the game in {path} another result, so it stays as it is. {hint}")
    record.fingerprint = present


class Recorder:
    """Each step reaches the file before the next is taken. No other process writes the file until `close`.

    With `is_update`, the file holds this game already.
    """

    def __init__(
        self, path: Path, record: Record, match: Match, overwrite: bool = False, is_update: bool = False
    ) -> None:
        self.path = path
        self.record = record
        self.match = match
        with ExitStack() as stack:
            stack.enter_context(output.reserving(path))
            if is_update:
                self.rewrite()
            else:
                output.write_text(path, record_text(record, match, path.parent), overwrite)
            self._reservation = stack.pop_all()
        match.on_step = self.add

    def close(self) -> None:
        self._reservation.close()

    def rewrite(self) -> None:
        output.update_record(self.path, record_text(self.record, self.match, self.path.parent))

    def add(self, step: str) -> None:
        if self.match.annotations == Annotations():
            output.append(self.path, "".join(f"{line}\n" for line in (step, *self.match.result_lines())))
        else:  # the step may be a move that was pending, whose line has to go
            self.rewrite()


def as_rule_test(record: Record, match: Match, title: str, folder: Path) -> str:
    test: dict[str, object] = {"players": record.players, "seed": record.seed}
    if record.params:
        test["params"] = {name: match.game.params.get(name, value) for name, value in record.params.items()}
    test["steps"] = [*match.steps, *match.result_lines()]
    document: dict[str, object] = {"format": limits.FORMAT, "rules": name_from(folder, record.rules)}
    if record.variants:
        document["with"] = [name_from(folder, variant) for variant in record.variants]
    return yaml.safe_dump(document | {"tests": {title: test}}, sort_keys=False, allow_unicode=True)
