"""Save: every change goes into the file in which that value lives."""

from contextlib import suppress

from ..._authoring.variants.diff import differences
from ..._base import output
from ..._base.diagnostics import RulesError, UsageError
from ..._base.wording import listed
from ..._compiler.checked import checked
from ..._compiler.item_fields import item_field, names_a_field
from ..._source.read.nodes import Mapping
from .cards.catalogue import file_of
from .cards.sheet_edits import conflicts, edited_sheets, misfits, without_sheet
from .row_edits import Card
from .workspace import Workspace
from .yaml_edit import node_at, with_value


def save(workspace: Workspace) -> tuple[str, bool]:
    """Gives what was written and what was not, and whether something is still unsaved."""
    folder = workspace.folder
    for draft in folder.shown().values():
        draft.refuse_to_save()
    _refuse_changed_sheets(workspace)
    for name in workspace.changes:
        write_setting(workspace, name)
    written = _save_sheets(workspace) if folder.sheet_edits else []
    written += [draft.path.name for draft in folder.shown().values() if folder.save(draft)]
    folder.sync_with_disk()
    left = [*(path.name for path in folder.unsaved), *workspace.changes]
    sentences = [f"Saved {listed(written)}." if written else "Nothing was written."]
    if left:
        sentences.append(f"No file in your folder can take the changes to {listed(left)}. Use “Save as variant”.")
    elif not written:
        sentences.append("All is as saved.")
    return " ".join(sentences), bool(left)


def _save_sheets(workspace: Workspace) -> list[str]:
    folder = workspace.folder
    on_disk = workspace.cards.with_sheets_on_disk()
    sheets = edited_sheets(folder.sheet_edits, on_disk)
    for path, data in sheets.items():
        output.write_bytes(path, data, overwrite=True)
        folder.sheet_edits = without_sheet(folder.sheet_edits, path, on_disk)  # the next one may fail
    return [path.name for path in sheets]


def _refuse_changed_sheets(workspace: Workspace) -> None:
    if edits := workspace.folder.sheet_edits:
        on_disk = workspace.cards.with_sheets_on_disk()
        cards = [*misfits(edits, on_disk), *(card for card, _ in conflicts(edits, on_disk))]
        if names := [*dict.fromkeys(card.name for card in cards)]:
            raise UsageError(
                f"The sheet has changed for {listed(names)} too, so nothing was saved. Choose under Cards."
            )


def write_setting(workspace: Workspace, name: str) -> None:
    """Turns a value that is set into an unsaved edit of its file. If none of the user's can take it, it stays set."""
    with suppress(RulesError, UsageError):
        if name in workspace.params and name not in workspace.unfitting and workspace.last_sound:
            (_write_field if names_a_field(name) else _write_parameter)(workspace, name)


def _write_field(workspace: Workspace, name: str) -> None:
    editor = workspace.cards
    assert editor.rules
    named = item_field(editor.rules, name)
    card = Card(named.kind.name, named.item)
    now = editor.current()
    if now.has(card) and workspace.folder.is_savable(editor.rule_file_for(now, card, named.name)):
        now = now.with_settings(workspace.settings_of(card, named.name))
        workspace.set_card_value(card, named.name, now.value(card, now.fields(card.kind)[named.name]))


def _write_parameter(workspace: Workspace, name: str) -> None:
    folder = workspace.folder
    before = checked(workspace.path, workspace.variants, workspace.fitting_params, folder.files())
    if (node := before.document.mapping("params").get(name)) is None:
        return
    default = node.get("default") if isinstance(node, Mapping) else None
    draft = folder.drafts[workspace.cards.own_file(file_of((default or node).span))]
    path = ["add", "params", name] if node_at(draft.text, ["add", "params", name]) else ["params", name]
    if isinstance(node_at(draft.text, path), Mapping):
        path.append("default")
    text = with_value(draft.text, path, str(workspace.params[name]).lower())
    others = {other: value for other, value in before.params.items() if other != name}
    files = folder.files_with(folder.unsaved | {draft.path: text}, folder.edited_sheets)
    if folder.is_savable(draft.path) and not differences(
        before, checked(workspace.path, workspace.variants, others, files)
    ):
        draft.change(text)
        workspace.unset([name])
