"""Saves the game on the workbench, and opens a saved one."""

from contextlib import suppress
from pathlib import Path

from ..._api import source_of
from ..._authoring.variants.diff import differences
from ..._base import output
from ..._base.diagnostics import RulesError, UsageError
from ..._compiler.checked import Checked, checked
from ..._match.match import Match
from ..._match.record import Record, fingerprint, read_record
from ..._match.recorder import record_text
from ..._source.merge.files import BUNDLED
from .match import WorkbenchMatch
from .workspace import Workspace


def save(name: object, workspace: Workspace, table: WorkbenchMatch) -> str:
    """The moves that were stepped back over are saved too. Rules that are not saved go into a file beside it."""
    folder = workspace.folder
    game = table.match.game
    path = folder.new_path(name, ".record")
    source = source_of(game)
    whole = Match(game, table.match.seed, table.match.seats)
    whole.annotations.notes = table.match.annotations.notes
    whole.annotations.names = table.match.annotations.names
    with suppress(RulesError):
        whole.replay(table.all_steps)
    if on_disk := _same_on_disk(workspace, source):
        rules = workspace.path
        variants = workspace.variants
        params = source.params
        message = f"Saved {path.name}."
    else:
        rules = folder.new_path(f"{path.stem[:54]}_rules", ".yaml")
        output.write_text(rules, workspace.as_variant(rules, source))
        on_disk = checked(rules, files=folder.files(with_edits=False))
        variants = []
        params = {}
        message = f"Saved {path.name}, and its rules as {rules.name}."
    record = Record(
        rules=rules,
        variants=variants,
        fingerprint=fingerprint(on_disk),  # an unsaved name or `doc` must not reach it
        players=game.players,
        seed=whole.seed,
        params=params,
        seats=whole.seat_names,
    )
    output.write_text(path, record_text(record, whole, folder.path))
    table.saved_steps = whole.steps
    return message


def _same_on_disk(workspace: Workspace, source: Checked) -> Checked | None:
    """The saved rules, if they give the same game."""
    with suppress(RulesError, UsageError):
        saved = checked(workspace.path, workspace.variants, source.params, workspace.folder.files(with_edits=False))
        if not differences(saved, source):
            return saved
    return None


def read(path: Path, workspace: Workspace, current: Checked) -> tuple[Record, bool]:
    """The record, and whether it has other rules or values than those on the table."""
    folder = workspace.folder
    name = path.name
    record = read_record(path)
    for rules in (one.resolve() for one in (record.rules, *record.variants)):
        if not (rules in folder.at_start or rules.is_relative_to(folder.path) or rules.is_relative_to(BUNDLED)):
            raise UsageError(f"The rules of {name} lie outside the folder that is served.")
    files = folder.files(with_edits=False)
    differs = bool(differences(checked(record.rules, record.variants, record.params, files), current))
    if (
        differs
        and {*folder.unsaved, *folder.edited_sheets} - set(files.read)
        and record.rules.resolve() != workspace.path.resolve()
    ):
        raise UsageError(f"{name} was played by other rules, {record.rules.name}. Save or revert your changes first.")
    return record, differs


def opening_message(path: Path, record: Record, match: Match) -> str:
    if record.result_lines and match.result_lines() != record.result_lines:
        return f"The rules have changed since {path.name} was played. It ended with {record.result_lines[0]}."
    return f"Opened {path.name}."
