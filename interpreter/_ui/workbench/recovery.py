"""A workbench's work as plain data, and back again."""

import ast
import zlib
from collections.abc import Iterator
from pathlib import Path

from ..._agents.specs import HUMAN
from ..._base import output, record_files
from ..._base.diagnostics import UsageError
from ..._base.wording import listed
from ..._match.annotations import PlayerNote
from ..._match.match import is_move_of
from ..._match.record import Record
from ..._source.merge.files import shown
from . import row_edits
from .draft import Conflict, Draft
from .match import WorkbenchMatch
from .persistence import SavedState
from .workspace import LaunchOptions, Workspace

_REVISIONS_STORED = 3
"""An open page may be a revision or two behind when the server stops."""


def flags_of(launch: LaunchOptions) -> str:
    """Other flags ask for another game. So does a record that has changed."""
    flags: tuple[object, ...] = (launch.variants, launch.players, launch.seed, launch.bots, launch.params)
    if launch.record:
        flags += (zlib.crc32(launch.record.read_bytes()),)
    return repr(flags)


def game_state(table: WorkbenchMatch, fingerprint: str) -> SavedState:
    return {
        "seats": table.match.seat_names,
        "seed": table.match.seed,
        "steps": table.all_steps,
        "now": table.cursor,
        "paused": table.is_paused,
        "notes": table.match.annotations.notes,
        "names": list(table.match.annotations.names.items()),
        "is_saved": table.all_steps == table.saved_steps,
        "fingerprint": fingerprint,
    }


def saved_state(flags: str, workspace: Workspace, game: SavedState | None) -> SavedState:
    return {
        "flags": flags,
        "rules": [str(path.resolve()) for path in (workspace.path, *workspace.variants)],
        "drafts": {str(draft.path): _draft_data(draft) for draft in workspace.folder.shown().values()},
        "params": workspace.params,
        "given": workspace.given,
        "waiting": workspace.unfitting,
        "sheet_edits": row_edits.as_state(workspace.folder.sheet_edits),
        "saved_variants": workspace.saved_variants,
        "game": game,
    }


def _draft_data(draft: Draft) -> SavedState:
    data: SavedState = {"revision": draft.revision, "author": draft.author, "base": draft.saved}
    data["earlier"] = list(draft.earlier.items())[-_REVISIONS_STORED:]
    if draft.has_changes:
        data |= {"text": draft.text, "conflicts": draft.conflicts}
    return data


def _given(state: SavedState) -> dict[str, object]:
    """The parameters that the flags or a record set. Earlier releases stored them only among the flags."""
    if "given" in state:
        return dict(state["given"])
    flags = ast.parse(state["flags"], mode="eval").body
    assert isinstance(flags, ast.Tuple)
    return dict(ast.literal_eval(flags.elts[4]))


def changes_in(state: SavedState) -> dict[str, object]:
    """The parameters and fields that were set in the page."""
    given = _given(state)
    return {name: value for name, value in state["params"].items() if given.get(name) != value}


def is_same_game(state: SavedState, flags: str, launch: LaunchOptions) -> bool:
    """Whether the command asks for the game that was on the table."""
    named = [str(path.resolve()) for path in (launch.rules, *launch.variants)]
    return bool(state["flags"] == flags and state["rules"] == named)


def restore(states: list[SavedState], flags: str, launch: LaunchOptions, workspace: Workspace) -> None:
    """Brings back the text and the changes that each of the stopped workbenches had, the first one's before all."""
    seen: set[str] = set()
    for state in states:
        workspace.saved_variants |= state.get("saved_variants", {})
        row_edits.restore(workspace.folder.sheet_edits, state.get("sheet_edits", []))
        for name, data in state["drafts"].items():
            if "text" in data or Path(name) in workspace.folder.drafts:
                workspace.folder.add([Path(name)])
                draft = workspace.folder.drafts[Path(name)]
                if name in seen:
                    _add_text(draft, data)
                else:
                    _restore_draft(draft, data)
                seen.add(name)
    first = states[0]
    if is_same_game(first, flags, launch):
        workspace.params = dict(first["params"])
        workspace.given = _given(first)
    elif launch.record:  # it is opened with its own values
        return
    elif _has_same_rules(first, launch):
        given = _given(first)
        newly_given = {name: value for name, value in launch.params.items() if given.get(name) != value}
        workspace.params = launch.params | changes_in(first) | newly_given
    for state in states[1:]:
        if _has_same_rules(state, launch):
            workspace.params = changes_in(state) | workspace.params


def _has_same_rules(state: SavedState, launch: LaunchOptions) -> bool:
    """Or else a saved game of other rules was open."""
    return Path(state["rules"][0]) == launch.rules.resolve()


def _restore_draft(draft: Draft, data: SavedState) -> None:
    """As it was, and then as if another editor had just saved what is on disk now."""
    draft.revision = data["revision"]
    if "base" not in data:  # earlier releases stored only a checksum of a text without changes
        if data["hash"] != zlib.crc32(draft.disk or b""):
            draft.revision += 1
        return
    on_disk = draft.saved
    draft.author = data.get("author")
    draft.earlier = dict(data.get("earlier", ()))
    draft.saved = data["base"] or ""
    draft.conflicts = [Conflict(*conflict) for conflict in data.get("conflicts", ())]
    if data.get("text", draft.saved) != draft.saved:
        draft.unsaved = data["text"]
    if draft.disk is not None and not draft.problem:
        draft.merge_from_disk(on_disk)


def _add_text(draft: Draft, data: SavedState) -> None:
    if "text" in data:
        for base, text in ((data["base"] or "", data["text"]), *(conflict[:2] for conflict in data["conflicts"])):
            draft.join(base, text, "in another workbench")


def restored_messages(workspace: Workspace) -> Iterator[str]:
    if names := workspace.unsaved_names:
        yield f"Your unsaved changes are back: {listed(names)}."


def has_unsaved_play(state: SavedState) -> bool:
    if not (game := state.get("game")) or game.get("is_saved"):
        return False
    people = [seat for seat, name in enumerate(game["seats"]) if name == HUMAN]
    return any(is_move_of(step, people) for step in game["steps"])


def has_lost_changes(state: SavedState, rules: Path, params: dict[str, object]) -> bool:
    """Whether something that was set in the page is not among these values for these rules."""
    kept = params if Path(state["rules"][0]) == rules.resolve() else {}
    return any(kept.get(name) != value for name, value in changes_in(state).items())


def move_aside(state: SavedState, folder: Path, spare_folder: Path) -> str:
    """Writes the game as a record, which has the values that were set too, and says where it is."""
    game = state.get("game") or {"seats": [HUMAN], "seed": 1, "steps": []}
    rules, *variants = map(Path, state["rules"])
    record = Record(
        rules=rules,
        variants=variants,
        fingerprint=game.get("fingerprint", "0"),
        players=len(game["seats"]),
        seed=game["seed"],
        params={name: value for name, value in state["params"].items() if name not in state.get("waiting", ())},
        seats=game["seats"],
        steps=game["steps"],
    )
    record.annotations.notes = [PlayerNote(*note) for note in game.get("notes", ())]
    path = record_files.name_aside(folder, rules.stem)
    try:
        output.check(path)
    except UsageError:
        path = record_files.name_aside(spare_folder, rules.stem)
    output.write_text(path, record.text(path.parent))
    return f"The earlier game, with the values that were set in it, is now in {shown(path)}."
