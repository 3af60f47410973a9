"""One rule file in the editor. No version of its text is dropped unless the user says so."""

from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from ..._base import limits, output
from ..._base.diagnostics import RulesError, UsageError
from ..._source.read.text import decode, read_bytes
from .merging import merged

_REVISIONS_KEPT = 200


def on_disk(path: Path) -> bytes | None:
    with suppress(RulesError):
        return read_bytes(path, path.name)
    return None


def text_of(data: bytes | None, path: Path) -> str | None:
    with suppress(RulesError):
        return decode(data or b"", path.name).text
    return None


class Conflict(NamedTuple):
    """Another text, which grew from `base` apart from the draft's."""

    base: str
    theirs: str
    where: str


@dataclass
class Draft:
    """`disk` is the file as it was last seen. Every change of the text makes a new revision."""

    path: Path
    disk: bytes | None
    unsaved: str | None = None
    revision: int = 0
    conflicts: list[Conflict] = field(default_factory=list)
    author: object = None
    """The tab that made the latest revisions, or None for another editor."""
    _earlier: dict[int, str] = field(default_factory=dict)

    @property
    def saved(self) -> str | None:
        return text_of(self.disk, self.path)

    @property
    def text(self) -> str:
        return (self.saved or "") if self.unsaved is None else self.unsaved

    def _become(self, text: str, before: str, author: object = None) -> None:
        self._earlier[self.revision] = before
        self._earlier.pop(self.revision - _REVISIONS_KEPT, None)
        self.author = author
        self.unsaved = None if text == self.saved else text
        self.revision += 1

    def edit(self, text: str, revision: object, tab: object) -> None:
        """`revision` is the one that the edit was made on. A tab need not wait to hear of its own."""
        if len(data := text.encode(errors="replace")) > limits.FILE_SIZE.value:
            raise UsageError(f"The text is {limits.over(limits.FILE_SIZE)}.")
        if (text := data.decode()) == self.text:
            return
        is_own = tab is not None and tab == self.author
        if isinstance(revision, int) and revision != self.revision and not is_own:
            where = "on disk" if self.unsaved is None else "in another tab"
            self.conflicts.append(Conflict(self._earlier.get(revision, ""), self.text, where))
        self._become(text, self.text, tab or "a program")

    def take_up_disk(self) -> bool:
        """Gives whether another editor has saved it."""
        if (data := on_disk(self.path)) in (self.disk, None):
            return False
        before, base, self.disk = self.text, self.saved or "", data
        if self.unsaved is None and not self.conflicts or self.saved == before:
            self._become(self.saved or "", before)
        elif (theirs := self.saved or "") != base:
            self.conflicts.append(Conflict(base, theirs, "on disk"))
            self.unsaved = before
        return True

    def resolve(self, keep: object) -> None:
        if self.conflicts and keep in ("yours", "theirs", "both"):
            base, theirs, _ = self.conflicts.pop(0)
            text = self.text if keep == "yours" else theirs if keep == "theirs" else merged(base, self.text, theirs)
            self._become(text, self.text)

    def revert(self) -> None:
        self.take_up_disk()
        self.conflicts = []
        self._become(self.saved or "", self.text)

    def check_is_settled(self) -> None:
        self.take_up_disk()
        if self.conflicts:
            where = self.conflicts[0].where
            raise UsageError(
                f"{self.path.name} has changed {where} meanwhile, so nothing was saved. Choose what to keep."
            )

    def save(self) -> None:
        self.check_is_settled()
        if self.unsaved is not None or on_disk(self.path) is None:
            line_end = "\r\n" if b"\r\n" in (self.disk or b"") else "\n"
            data = self.text.replace("\n", line_end).encode()
            output.write_bytes(self.path, data, overwrite=True)
            self.disk, self.unsaved = data, None
