"""A workbench's work as plain data, and back again."""

import zlib
from pathlib import Path
from typing import Any

from .draft import Conflict, Draft
from .rulebook import Rulebook, Setup
from .sitting import Sitting

Work = dict[str, Any]


def _hash(draft: Draft) -> int:
    return zlib.crc32(draft.disk or b"")


def _flags(setup: Setup) -> str:
    return repr((setup.variants, setup.players, setup.seed, setup.bots, setup.params))


def work_of(setup: Setup, rulebook: Rulebook, sitting: Sitting | None) -> Work:
    drafts = {
        str(path): {"revision": draft.revision, "hash": _hash(draft)}
        | (
            {"base": draft.saved, "text": draft.text, "conflicts": draft.conflicts}
            if draft.unsaved is not None or draft.conflicts
            else {}
        )
        for path, draft in rulebook.folder.drafts.items()
    }
    work: Work = {"flags": _flags(setup), "drafts": drafts, "params": rulebook.params}
    work["rules"] = [str(path.resolve()) for path in (rulebook.path, *rulebook.variants)]
    if sitting:
        work["game"] = {"seats": [seat.name for seat in sitting.match.seats], "seed": sitting.match.seed}
        work["game"] |= {"steps": sitting.whole_game, "now": sitting.position, "paused": sitting.is_paused}
    return work


def has_same_flags(kept: Work, setup: Setup) -> bool:
    """Other flags ask for another game. Unsaved text comes back all the same."""
    return kept.get("flags") == _flags(setup)


def restore_rules(kept: Work, setup: Setup, rulebook: Rulebook) -> bool:
    """Gives whether there was anything to restore. A file that was saved meanwhile is a conflict."""
    for name, own in kept.get("drafts", {}).items():
        if "text" in own or Path(name) in rulebook.folder.drafts:
            rulebook.folder.note([Path(name)])
            _restore(rulebook.folder.drafts[Path(name)], own)
    if has_same_flags(kept, setup):
        rulebook.params, paths = kept["params"], list(map(Path, kept["rules"]))
        if paths[0] != setup.rules.resolve() and all(path.is_file() for path in paths):
            rulebook.path, *rulebook.variants = paths
    return bool(kept)


def _restore(draft: Draft, own: Work) -> None:
    draft.revision = own["revision"] + ("text" not in own and own["hash"] != _hash(draft))
    if "text" in own and own["text"] != draft.saved:
        draft.unsaved, draft.conflicts = own["text"], [Conflict(*one) for one in own["conflicts"]]
        if own["base"] != draft.saved:
            draft.conflicts.append(Conflict(own["base"] or "", draft.saved or "", "on disk"))
