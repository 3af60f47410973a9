"""From a file to one document: its includes, its sheets, its base and any further variants."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from ..._base import limits
from ..._base.diagnostics import Report, refuse, too_big
from ..._base.source import Span, start_of
from ..._base.wording import closest
from ..read.nodes import Mapping, Scalar, Sequence, as_mapping, is_empty, scalars, walk
from ..read.yaml_tree import read_yaml
from .files import BUNDLED, Files, role_of, shown
from .overrides import check_overrides
from .paths import PHRASE_SECTIONS, KeyPath, declares, matching_key
from .variants import Variant

if TYPE_CHECKING:
    from .sheet_items import Sheets


def read_document(path: Path, variants: Iterable[Path], files: Files, report: Report) -> Mapping:
    merger = _Merger(files, report)
    document = merger.game(path, None)
    touched: dict[KeyPath, Span] = {}
    for other in variants:
        latest = merger.further_variant(document, other)
        _report_conflicts(touched, latest, report)
        touched |= latest
    check_overrides(document, files.rows, report)
    merger.count(document, merger.sheets.size if merger.sheets else 0)
    return document


def check_format(document: Mapping) -> None:
    version = document.scalar("format")
    if version and version.number and version.number > limits.FORMAT:
        message = f"this file is written in format {version.number}, and this charon reads format {limits.FORMAT}"
        raise refuse("newer-format", version.span, message, "Upgrade charon.")


def _report_conflicts(earlier: dict[KeyPath, Span], later: dict[KeyPath, Span], report: Report) -> None:
    reported = set()
    for path, span in later.items():
        for other, where in earlier.items():
            subject = path[:2] if path[0] == "params" else path[: len(other)]
            if path[: len(other)] == other[: len(path)] and subject not in reported:
                reported.add(subject)
                message = f"two variants change `{'.'.join(subject)}`"
                hint = "Leave one out, or let one `extends` the other, so that it has the last word."
                report.error("conflict", span, message, hint, [(where, "also changed here")])


def _is_joined(path: KeyPath) -> bool:
    return declares(path) in (None, "kind") and path not in PHRASE_SECTIONS


class _Merger:
    def __init__(self, files: Files, report: Report) -> None:
        self.files = files
        self.report = report
        self.being_read: list[Path] = []
        self.merged: set[Path] = set()
        self.values = 0
        self.sheets: Sheets | None = None

    def file(self, path: Path, named_at: Scalar | None) -> Mapping:
        where = named_at.span if named_at else start_of(shown(path))
        if path.resolve() in self.being_read:
            chain = " → ".join(file.name for file in [*self.being_read[self.being_read.index(path.resolve()) :], path])
            raise refuse(
                "file-cycle", where, f"these files lead back to themselves: {chain}", "Delete one of the links."
            )
        source = self.files.source(path)
        if (role := role_of(source)) in ("other", "tests"):
            hint = "A rule file starts with `format: 1`." if role == "other" else "Run these tests with `charon test`."
            raise refuse("not-rules", where, f"{path.name} is not a rule file", hint)
        root = read_yaml(source, self.report)
        if not isinstance(root, Mapping):
            raise refuse("not-rules", where, f"{path.name} is not a rule file", "A rule file starts with `format: 1`.")
        check_format(root)
        self.values += self.count(root)
        if self.values > limits.VALUES.value:
            raise too_big(limits.VALUES, where, "the game", "Use fewer values or aliases.")
        self.merged.add(path.resolve())
        for key, value in root:
            if meant := closest(key.text, ("extends", "include", "add", "remove")):
                self.report.unknown("unknown-key", key.span, key.text, f"there is no key `{key.text}`", [meant])
                root.pop(key.text)
                if meant not in root:
                    root.put(Scalar(meant, key.span), value)
        return root

    def count(self, root: Mapping, from_sheets: int = 0) -> int:
        size = sum(1 for _ in walk(root)) - from_sheets
        if size > limits.VALUES.value:
            raise too_big(limits.VALUES, root.span, "the game", "Use fewer values.")
        return size

    def game(self, path: Path, named_at: Scalar | None) -> Mapping:
        root = self.file(path, named_at)
        self.being_read.append(path.resolve())
        if base_name := self.base_name(root):
            base = self.game(self.files.base(base_name, path), base_name)
            self.apply(base, root, path)
            root = base
        else:
            self.include(root, root, path, path.resolve().parent)
            self.read_sheets(root, path.resolve().parent, {})
        self.being_read.pop()
        return root

    def base_name(self, root: Mapping) -> Scalar | None:
        name = root.pop("extends")
        if name is not None and (is_empty(name) or not isinstance(name, Scalar)):
            hint = "Write `extends: charon` or a path. Combine several variants with `--with`."
            raise refuse("wrong-shape", name.span, "`extends` takes one game", hint)
        return name

    def further_variant(self, document: Mapping, path: Path, named_at: Scalar | None = None) -> dict[KeyPath, Span]:
        """Applies a variant, and those of its bases that the document does not have yet."""
        if path.resolve() in self.merged and path.resolve() not in self.being_read:
            return {}
        root = self.file(path, named_at)
        base_name = self.base_name(root)
        if base_name is None:
            hint = "Give `--with` a file that `extends` the game."
            raise refuse("conflict", (named_at or root).span, f"{path.name} is another game than the one named", hint)
        self.being_read.append(path.resolve())
        touched = self.further_variant(document, self.files.base(base_name, path), base_name)
        if (name := root.scalar("name")) and document.text("name"):
            root.put(root.key("name"), Scalar(f"{document.text('name')} + {name.text}", name.span))
        touched |= self.apply(document, root, path)
        self.being_read.pop()
        return touched

    def apply(self, base: Mapping, root: Mapping, path: Path) -> dict[KeyPath, Span]:
        variant = Variant(self.report)
        self.include(base, root, path, path.resolve().parent)
        variant.apply(base, root)
        self.read_sheets(base, path.resolve().parent, variant.replaced)
        return variant.touched

    def read_sheets(self, document: Mapping, home: Path, replaced: dict[str, Mapping]) -> None:
        kinds = [*document.mapping("board"), *document.mapping("kinds")]
        if any("from" in as_mapping(declaration).mapping("items") for _, declaration in kinds):
            from .sheet_items import Sheets  # slow to import, and many games have no sheet

            self.sheets = self.sheets or Sheets(self.files, self.report)
            self.sheets.read(document, home, replaced)

    def include(self, document: Mapping, root: Mapping, path: Path, home: Path) -> None:
        names = root.pop("include")
        if isinstance(names, Mapping) or isinstance(names, Sequence) and len(scalars(names)) < len(names.items):
            raise refuse("wrong-shape", names.span, "`include` takes a list of files", "Write `include: [cards.yaml]`.")
        for name in scalars(names):
            other = self.files.included(name, path, home)
            if other in self.merged and other not in self.being_read:
                continue
            part = self.file(other, name)
            if "extends" in part:
                raise refuse("not-rules", name.span, f"{other.name} is a variant", "Write `extends:` for `include:`.")
            part.pop("format")
            self.being_read.append(other)
            self.include(part, part, other, home)
            self.being_read.pop()
            if other.parent == BUNDLED / "phrases":  # two languages may both have `+{int n}`
                for section in ("joining_words", "inflections"):
                    for own in document.mapping(section).entries:
                        part.mapping(section).pop(own)
            self.join(document, part, ())

    def join(self, document: Mapping, part: Mapping, path: KeyPath) -> None:
        for key, value in part:
            name = matching_key(document, key.text, path)
            existing = document.get(name) if name else None
            if name is None or is_empty(existing):
                document.put(key, value)
            elif isinstance(existing, Mapping) and isinstance(value, Mapping) and _is_joined(path):
                self.join(existing, value, (*path, name))
            else:
                also = [(document.key(name).span, "also declared here")]
                self.report.error("duplicate", key.span, f"`{key.text}` is declared twice", "Keep one.", also)
