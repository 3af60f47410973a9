"""The files of the game on the workbench: as they are on disk, and as they stand in the editor."""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from difflib import SequenceMatcher
from pathlib import Path

from ..._base import limits
from ..._base.diagnostics import UsageError, refuse
from ..._source.merge.files import BUNDLED, YAML_SUFFIXES, Files, role_of, shown
from ..._source.read.nodes import Scalar
from ..._source.read.text import source_of
from .draft import Draft
from .row_edits import SheetEdits


def home_of(rules: Path) -> Path:
    """Where a workbench for these rules saves."""
    return Path.cwd().resolve() if rules.resolve().is_relative_to(BUNDLED) else rules.resolve().parent


class _ServedFiles(Files):
    """Whatever is typed, the rules reach only the folder served, the bundled games, and what they read at the start."""

    def __init__(self, folder: "Folder", unsaved: dict[Path, str], sheets: dict[Path, bytes]) -> None:
        super().__init__([folder.path, *folder.allowed], unsaved=unsaved)
        self.known = folder.at_start
        self.sheets = sheets

    def data(self, path: Path, limit: limits.Limit = limits.FILE_SIZE) -> bytes:
        return self.sheets.get(path.resolve(), super().data(path, limit))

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
        self.sheet_edits: SheetEdits = {}
        self.edited_sheets: dict[Path, bytes] = {}
        """The CSV files as they are with those edits, since the rules were last read."""
        self.add(at_start)

    @property
    def unsaved(self) -> dict[Path, str]:
        return {path: draft.unsaved for path, draft in self.drafts.items() if draft.unsaved is not None}

    def files(self, with_edits: bool = True) -> Files:
        return self.files_with(self.unsaved, self.edited_sheets) if with_edits else self.files_with({}, {})

    def files_with(self, texts: dict[Path, str], sheets: dict[Path, bytes]) -> Files:
        return _ServedFiles(self, texts, sheets)

    def add(self, read: Iterable[Path]) -> None:
        for path in read:
            if path not in self.drafts:
                self.drafts[path] = Draft(path)

    def _is_shown(self, draft: Draft) -> bool:
        """A sheet is not, nor is a file that is no rule file."""
        if draft.has_changes or draft.path.suffix.lower() not in YAML_SUFFIXES:
            return draft.has_changes
        return draft.path in self.at_start or role_of(source_of(draft.text, draft.path.name)) != "other"

    def shown(self) -> dict[str, Draft]:
        return {shown(path): draft for path, draft in self.drafts.items() if self._is_shown(draft)}

    def listing(self) -> list[dict[str, object]]:
        return [
            {
                "name": name,
                "label": self._label(draft.path),
                "revision": draft.revision,
                "author": draft.author,
                "unsaved": draft.unsaved is not None,
                "readable": draft.problem is None,
                "conflict": _conflict_data(draft) if draft.conflicts else None,
            }
            for name, draft in self.shown().items()
        ]

    def _label(self, path: Path) -> str:
        """With its folder, if another file has the same name, as a game's tests may."""
        is_shared = any(other.name == path.name and other != path for other in self.drafts)
        return f"{path.parent.name}/{path.name}" if is_shared and path.parent != self.path else path.name

    def named(self, name: object) -> Draft:
        if not (draft := self.shown().get(str(name))):
            raise UsageError("That is not one of this game's rule files.")
        return draft

    def files_with_suffix(self, suffix: str) -> list[str]:
        """The folder's own files, the newest first."""
        found = [path for path in self.path.glob(f"*{suffix}") if path.is_file() and not path.is_symlink()]
        return [path.name for path in sorted(found, key=lambda path: -path.stat().st_mtime)]

    def is_savable(self, path: Path) -> bool:
        return path.is_relative_to(self.path) and not path.is_relative_to(BUNDLED)

    def sync_with_disk(self) -> bool:
        changed = [draft.sync_with_disk() for draft in self.drafts.values()]
        return any(changed)

    def save(self, draft: Draft) -> bool:
        """Gives whether it was written."""
        return self.is_savable(draft.path) and draft.path.resolve() == draft.path and draft.save()

    def new_path(self, name: object, suffix: str, may_replace: Callable[[Path], bool] = lambda path: False) -> Path:
        if not (isinstance(name, str) and re.fullmatch(r"\w[\w -]{0,60}", stem := name.strip().removesuffix(suffix))):
            raise UsageError("A name has letters, digits, spaces, `_` and `-`.")
        if os.path.lexists(path := self.path / f"{stem}{suffix}") and not may_replace(path):
            raise UsageError(f"{path.name} already exists. Use another name.")
        return path


def _conflict_data(draft: Draft) -> dict[str, object]:
    """The stretches in which the two sides of its first conflict differ."""
    yours = draft.text.split("\n")
    theirs = draft.conflicts[0].theirs.split("\n")
    parts = [
        {"line": start + 1, "yours": "\n".join(yours[start:end]), "theirs": "\n".join(theirs[their_start:their_end])}
        for tag, start, end, their_start, their_end in SequenceMatcher(None, yours, theirs).get_opcodes()
        if tag != "equal"
    ]
    return {"where": draft.conflicts[0].where, "parts": parts}
