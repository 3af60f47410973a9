"""The files of the game on the workbench: as they are on disk, and as they stand in the editor."""

import os
import re
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from pathlib import Path

from ..._base.diagnostics import UsageError, refuse
from ..._source.merge.files import BUNDLED, YAML_SUFFIXES, Files, role_of, shown
from ..._source.read.nodes import Scalar
from ..._source.read.text import source_of
from .draft import Draft, on_disk


def home_of(rules: Path) -> Path:
    """Where a workbench for these rules saves."""
    return Path.cwd().resolve() if rules.resolve().is_relative_to(BUNDLED) else rules.resolve().parent


class _Served(Files):
    """Whatever is typed, the rules reach only the folder served, the bundled games, and what they read at the start."""

    def __init__(self, folder: "Folder", unsaved: dict[Path, str]) -> None:
        super().__init__([folder.path, *folder.allowed], unsaved=unsaved)
        self.known = folder.at_start

    def reach(self, name: Scalar, beside: Path, roots: list[Path] | None, suffixes: tuple[str, ...]) -> Path:
        path = Path(os.path.realpath(beside.resolve().parent / name.text.strip().replace("\\", "/").replace("\0", " ")))
        if not (path in self.known or any(path.is_relative_to(root) for root in (*self.allowed, BUNDLED))):
            hint = "Move the file into the folder, or start the workbench with `--allow FOLDER`."
            raise refuse("outside-folder", name.span, f"`{name.text}` lies outside the folder that is served", hint)
        return super().reach(name, beside, roots, suffixes)


class Folder:
    def __init__(self, main: Path, allowed: Sequence[Path], at_start: Sequence[Path]) -> None:
        self.path = home_of(main)
        self.allowed = allowed
        self.at_start = set(at_start)
        self.drafts: dict[Path, Draft] = {}
        self.note(at_start)

    @property
    def unsaved(self) -> dict[Path, str]:
        return {path: draft.unsaved for path, draft in self.drafts.items() if draft.unsaved is not None}

    def files(self, with_edits: bool = True) -> Files:
        return _Served(self, self.unsaved if with_edits else {})

    def note(self, read: Iterable[Path]) -> None:
        for path in read:
            if path not in self.drafts:
                self.drafts[path] = Draft(path, on_disk(path))

    def _is_shown(self, draft: Draft) -> bool:
        """A sheet is not, nor is a file that is no rule file."""
        if draft.unsaved is not None or draft.path.suffix.lower() not in YAML_SUFFIXES:
            return draft.unsaved is not None
        return draft.path in self.at_start or role_of(source_of(draft.text, draft.path.name)) != "other"

    def shown(self) -> dict[str, Draft]:
        return {shown(path): draft for path, draft in self.drafts.items() if self._is_shown(draft)}

    def listing(self) -> list[dict[str, object]]:
        return [
            {
                "name": name,
                "label": draft.path.name,
                "revision": draft.revision,
                "author": draft.author,
                "unsaved": draft.unsaved is not None,
                "savable": self.is_savable(draft.path),
                "conflict": _differing(draft) if draft.conflicts else None,
            }
            for name, draft in self.shown().items()
        ]

    def named(self, name: object) -> Draft:
        if not (draft := self.shown().get(str(name))):
            raise UsageError("That is not one of this game's rule files.")
        return draft

    def others(self, suffix: str) -> list[str]:
        """The folder's own files of one sort, the newest first."""
        found = [path for path in self.path.glob(f"*{suffix}") if path.is_file() and not path.is_symlink()]
        return [path.name for path in sorted(found, key=lambda path: -path.stat().st_mtime)]

    def is_savable(self, path: Path) -> bool:
        return path.is_relative_to(self.path) and not path.is_relative_to(BUNDLED)

    def take_up_changes(self) -> bool:
        changed = [draft.take_up_disk() for draft in self.drafts.values()]
        return any(changed)

    def save(self, draft: Draft) -> None:
        if not self.is_savable(draft.path) or draft.path.resolve() != draft.path:
            raise UsageError(f"{draft.path.name} is not in the folder that is served. Use “Save as variant”.")
        draft.save()

    def new_path(self, name: object, suffix: str) -> Path:
        if not (isinstance(name, str) and re.fullmatch(r"\w[\w -]{0,60}", stem := name.strip().removesuffix(suffix))):
            raise UsageError("A name has letters, digits, spaces, `_` and `-`.")
        if os.path.lexists(path := self.path / f"{stem}{suffix}"):
            raise UsageError(f"{path.name} already exists. Use another name.")
        return path


def _differing(draft: Draft) -> dict[str, object]:
    """The stretches in which the two sides of its first conflict differ."""
    yours, theirs = draft.text.split("\n"), draft.conflicts[0].theirs.split("\n")
    steps = (step for step in SequenceMatcher(None, yours, theirs).get_opcodes() if step[0] != "equal")
    parts = [
        {"line": a + 1, "yours": "\n".join(yours[a:b]), "theirs": "\n".join(theirs[c:d])} for _, a, b, c, d in steps
    ]
    return {"where": draft.conflicts[0].where, "parts": parts}
