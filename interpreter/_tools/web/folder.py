"""The files of the game on the workbench: as they are on disk, and as they stand in the editor."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from ..._base import limits, output
from ..._base.diagnostics import RulesError, UsageError, refuse
from ..._source.merge.files import BUNDLED, YAML_SUFFIXES, Files, role_of, shown
from ..._source.read.nodes import Scalar
from ..._source.read.text import decode, read_bytes


def _on_disk(path: Path) -> bytes | None:
    try:
        return read_bytes(path, path.name)
    except RulesError:
        return None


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
        self.path = Path.cwd().resolve() if main.resolve().is_relative_to(BUNDLED) else main.resolve().parent
        self.allowed = allowed
        self.at_start = set(at_start)
        self.disk: dict[Path, bytes | None] = {}
        """Each file as it was when the editor last took it up."""
        self.unsaved: dict[Path, str] = {}
        self.revisions: dict[Path, int] = {}
        """Rises whenever the editor is to take up a file's text again."""
        self.note(at_start)

    def files(self, with_edits: bool = True) -> Files:
        return _Served(self, dict(self.unsaved) if with_edits else {})

    def note(self, read: Sequence[Path]) -> None:
        for path in read:
            if path not in self.disk:
                self.disk[path], self.revisions[path] = _on_disk(path), 0

    def text(self, path: Path) -> str | None:
        """None for what is not to be shown: a sheet, or a file that is no rule file."""
        if path in self.unsaved:
            return self.unsaved[path]
        try:
            source = decode(self.disk[path] or b"", path.name)
        except RulesError:
            return None
        is_rules = path.suffix.lower() in YAML_SUFFIXES and (
            path in self.at_start or role_of(source) in ("game", "part")
        )
        return source.text if is_rules else None

    def listing(self) -> list[dict[str, object]]:
        return [
            {
                "name": shown(path),
                "label": path.name,
                "revision": self.revisions[path],
                "unsaved": path in self.unsaved,
                "savable": self.is_savable(path),
            }
            for path in self.disk
            if self.text(path) is not None
        ]

    def named(self, name: object) -> Path:
        for path in list(self.disk):
            if shown(path) == name and self.text(path) is not None:
                return path
        raise UsageError("That is not one of this game's rule files.")

    def is_savable(self, path: Path) -> bool:
        return path.is_relative_to(self.path) and not path.is_relative_to(BUNDLED)

    def edit(self, path: Path, text: str) -> None:
        if len(text.encode(errors="replace")) > limits.FILE_SIZE.value:
            raise UsageError(f"The text is {limits.over(limits.FILE_SIZE)}.")
        self.unsaved.pop(path, None)
        if text != self.text(path):
            self.unsaved[path] = text.encode(errors="replace").decode()

    def revert(self, path: Path) -> None:
        self.unsaved.pop(path, None)
        self.disk[path] = _on_disk(path)
        self.revisions[path] += 1

    def take_up_changes(self) -> bool:
        """Takes up what another editor has saved, unless the file has unsaved changes here."""
        changed = [
            path for path, data in self.disk.items() if path not in self.unsaved and _on_disk(path) not in (data, None)
        ]
        for path in changed:
            self.revert(path)
        return bool(changed)

    def save(self, path: Path) -> None:
        if not self.is_savable(path) or path.resolve() != path:
            raise UsageError(f"{path.name} is not in the folder that is served. Use “Save as variant”.")
        if _on_disk(path) != self.disk[path]:
            raise UsageError(
                f"{path.name} has changed on disk meanwhile, so nothing was saved. Copy your changes, and revert."
            )
        if path in self.unsaved:
            line_end = "\r\n" if b"\r\n" in (self.disk[path] or b"") else "\n"
            data = self.unsaved[path].replace("\n", line_end).encode()
            output.write_bytes(path, data, overwrite=True)
            self.disk[path] = data
            del self.unsaved[path]

    def new_path(self, name: object, suffix: str) -> Path:
        if not (isinstance(name, str) and re.fullmatch(r"\w[\w -]{0,60}", stem := name.strip().removesuffix(suffix))):
            raise UsageError("A name has letters, digits, spaces, `_` and `-`.")
        if os.path.lexists(path := self.path / f"{stem}{suffix}"):
            raise UsageError(f"{path.name} already exists. Use another name.")
        return path
