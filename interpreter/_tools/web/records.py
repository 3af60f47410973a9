"""Saves the game on the workbench, and opens a saved one."""

from contextlib import suppress
from pathlib import Path

from ..._api import source_of
from ..._base import output
from ..._base.diagnostics import RulesError, UsageError
from ..._compiler.checked import Checked, checked
from ..._source.merge.files import BUNDLED
from ..terminal.match import Match
from ..terminal.notes import Note, notes_in, remark
from ..terminal.record import Record, fingerprint, read_record
from ..terminal.recorder import record_text
from ..variants.diff import differences
from .rulebook import Rulebook
from .sitting import Sitting


def save(name: object, rulebook: Rulebook, sitting: Sitting) -> str:
    """The moves that were stepped back over are saved too. Rules that are not saved go into a file beside it."""
    folder, game, seats = rulebook.folder, sitting.match.game, sitting.match.seats
    path, source, also = folder.new_path(name, ".record"), source_of(game), ""
    rules, variants, params = rulebook.path, rulebook.variants, source.params
    if not _is_as_saved(rulebook, source):
        rules, variants, params = folder.new_path(f"{path.stem[:54]}_rules", ".yaml"), [], {}
        output.write_text(rules, rulebook.as_variant(rules, source))
        source, also = checked(rules, files=folder.files(with_edits=False)), f", and its rules as {rules.name}"
    whole = Match(game, sitting.match.seed, seats)
    with suppress(RulesError):
        whole.follow(sitting.whole_game)
    record = Record(
        rules, variants, fingerprint(source), game.players, whole.seed, params, [seat.name for seat in seats]
    )
    notes = "".join(f"{remark('note', *note)}\n" for note in sitting.notes)
    output.write_text(path, record_text(record, whole, folder.path) + notes)
    return f"Saved {path.name}{also}."


def _is_as_saved(rulebook: Rulebook, source: Checked) -> bool:
    with suppress(RulesError, UsageError):
        files = rulebook.folder.files(with_edits=False)
        return not differences(checked(rulebook.path, rulebook.variants, source.params, files), source)
    return False


def take_up(path: Path, rulebook: Rulebook, current: Checked) -> tuple[Record, list[Note]]:
    """The rulebook turns to the record's rules, unless it has the same already."""
    folder, name, record = rulebook.folder, path.name, read_record(path)
    for rules in (one.resolve() for one in (record.rules, *record.variants)):
        if not (rules in folder.at_start or rules.is_relative_to(folder.path) or rules.is_relative_to(BUNDLED)):
            raise UsageError(f"The rules of {name} lie outside the folder that is served.")
    if differences(checked(record.rules, record.variants, record.params, folder.files(with_edits=False)), current):
        if folder.unsaved and record.rules.resolve() != rulebook.path.resolve():
            raise UsageError(
                f"{name} was played by other rules, {record.rules.name}. Save or revert your changes first."
            )
        rulebook.path, rulebook.variants, rulebook.params = record.rules, record.variants, record.params
    return record, notes_in(path.read_text(encoding="utf-8", errors="replace"))
