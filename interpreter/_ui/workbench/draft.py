"""One rule file in the editor. No version of its text is dropped unless the user says so."""

import os
from pathlib import Path
from typing import NamedTuple

from ..._base import limits, output
from ..._base.diagnostics import Diagnostic, RulesError, UsageError
from ..._source.merge.files import shown
from ..._source.read.text import decode, read_bytes, source_of
from .merging import merged
from .raw_text import rewritten

_REVISIONS_KEPT = 200
_ON_DISK = "on disk"


class Conflict(NamedTuple):
    """Another text, which grew from `base` apart from the draft's."""

    base: str
    theirs: str
    where: str


class Draft:
    """Every change of the text makes a new revision."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.disk: bytes | None = None
        """The file as it was last seen."""
        self.problem: Diagnostic | None = None
        """Why the file cannot be read now. Meanwhile it is never written."""
        self.saved = self._read() or ""
        """Its text, as it was when it could last be read."""
        if self.problem and self.disk:  # only to look at
            self.saved = source_of(self.disk.decode(errors="replace"), path.name).text
        self.unsaved: str | None = None
        self.revision = 0
        self.earlier: dict[int, str] = {}
        self.conflicts: list[Conflict] = []
        self.author: str | None = None
        """The tab that made the latest revisions, or None for another editor."""

    @property
    def text(self) -> str:
        return self.saved if self.unsaved is None else self.unsaved

    @property
    def has_changes(self) -> bool:
        return self.unsaved is not None or bool(self.conflicts)

    def _read(self) -> str | None:
        """The file's text, unless it is as it was, cannot be read, or is gone, as it is while some editors save."""
        data = None
        try:
            data = read_bytes(self.path, shown(self.path))
            if data == self.disk:
                return None
            text = decode(data, shown(self.path)).text
        except RulesError as error:
            self.disk = data
            self.problem = error.diagnostics[0] if os.path.lexists(self.path) else None
            return None
        self.disk = data
        self.problem = None
        return text

    def _new_revision(self, text: str, before: str, author: str | None = None) -> None:
        self.earlier[self.revision] = before
        self.earlier.pop(self.revision - _REVISIONS_KEPT, None)
        self.author = author
        self.unsaved = None if text == self.saved else text
        self.revision += 1

    def edit(self, text: str, revision: int, tab: str) -> None:
        """`revision` is the one that the edit was made on. A tab need not wait to hear of its own."""
        data = text.encode(errors="replace")
        if len(data) > limits.FILE_SIZE.value:
            raise UsageError(f"The text is {limits.over(limits.FILE_SIZE)}.")
        text = data.decode()
        if text == self.text:
            return
        if revision != self.revision and tab != self.author:
            where = _ON_DISK if self.unsaved is None else "in another tab"
            self.conflicts.append(Conflict(self.earlier.get(revision, ""), self.text, where))
        self._new_revision(text, self.text, tab)

    def change(self, text: str) -> None:
        """An edit that the workbench makes itself."""
        if text != self.text:
            self._new_revision(text, self.text)

    def sync_with_disk(self) -> bool:
        """Gives whether another program has changed the file."""
        problem = self.problem
        disk = self.disk
        if (text := self._read()) is not None:
            self.merge_from_disk(text)
        return self.problem != problem or self.disk not in (disk, None)

    def merge_from_disk(self, theirs: str) -> None:
        """The text that is now on disk."""
        before = self.text
        base = self.saved
        if theirs == base:
            return
        self.saved = theirs
        if self.conflicts and self.conflicts[-1][1:] == (base, _ON_DISK):  # their new text replaces their last
            base = self.conflicts.pop().base
        if theirs == before or before == base and not self.conflicts:
            self._new_revision(theirs, before)
            return
        self.unsaved = before
        if theirs != base:
            self.conflicts.append(Conflict(base, theirs, _ON_DISK))

    def join(self, base: str, theirs: str, where: str) -> None:
        """Takes in an unsaved text from elsewhere."""
        if theirs in (base, self.text, self.saved):
            return
        if self.text == base:
            self._new_revision(theirs, self.text)
        else:
            self.conflicts.append(Conflict(base, theirs, where))

    def resolve(self, keep: object) -> None:
        if self.conflicts and keep in ("yours", "theirs", "both"):
            base, theirs, _ = self.conflicts.pop(0)
            if keep == "yours":
                text = self.text
            elif keep == "theirs":
                text = theirs
            else:
                text = merged(base, self.text, theirs)
            self._new_revision(text, self.text)

    def revert(self) -> None:
        self.sync_with_disk()
        self.conflicts = []
        self._new_revision(self.saved, self.text)

    def refuse_conflicts(self) -> None:
        self.sync_with_disk()
        if self.conflicts:
            where = self.conflicts[0].where
            raise UsageError(
                f"{self.path.name} has changed {where} meanwhile, so nothing was saved. Choose what to keep."
            )

    def refuse_to_save(self) -> None:
        self.refuse_conflicts()
        if self.problem:
            raise UsageError(f"Nothing was saved. {self.path.name}: {self.problem.message}. {self.problem.hint}")

    def save(self) -> bool:
        """Gives whether there was anything to write."""
        self.refuse_to_save()
        if self.unsaved is None and self.path.exists():
            return False
        data = rewritten(self.disk or b"", self.text)
        output.write_bytes(self.path, data, overwrite=True)
        self.disk = data
        self.saved = decode(data, self.path.name).text
        self.unsaved = None
        return True
