"""The rules on the workbench: the files with their edits, the parameters that are set, and what comes of them."""

import re
import zlib
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..._authoring.check.rule_tests import read_tests, tests_of
from ..._authoring.check.script import Script
from ..._authoring.variants.diff import differences
from ..._authoring.variants.show import as_yaml, merged
from ..._authoring.variants.variant_of import variant_text
from ..._base import output
from ..._base.diagnostics import Diagnostic, Report, RulesError, UsageError, as_data
from ..._base.wording import listed
from ..._compiler.check.checker import Checker
from ..._compiler.checked import Checked, checked, examine
from ..._compiler.item_fields import item_field, names_a_field
from ..._match.record import Record
from ..._source.merge.files import Files, name_from, shown
from ..._source.read.nodes import as_mapping
from ..._source.read.yaml_tree import read_yaml
from .cards.editor import CardEditor
from .cards.sheet_edits import edited_sheets
from .folder import Folder
from .merging import MARKS
from .row_edits import Card

_BLANK = "players: 1-8\nplay: |\n  end game\nresult: {score: 0}\n"
"""Stands on the table until the rules first work."""
_COMMENT = re.compile(r"(?:^|\s)#(?:\s.*|$)")


@dataclass
class LaunchOptions:
    """What the command line asked for."""

    rules: Path
    variants: list[Path]
    allowed: list[Path]
    engine: str | None
    players: int | None
    seed: int | None
    bots: list[str] | None
    params: dict[str, object]
    record: Path | None = None


def _description(source: Checked) -> tuple[object, ...]:
    """What `differences` leaves out, since it changes no game."""
    return source.rules.name, source.rules.doc, merged(source, []).get("credit")


class Workspace:
    """`params` are all that the user has set. Those that are `unfitting` are left out until the rules take them."""

    def __init__(self, launch: LaunchOptions) -> None:
        self.path = launch.rules
        self.variants = launch.variants
        self.params = dict(launch.params)
        self.given = dict(launch.params)
        """Those that came from the flags or from a record, and not from the page."""
        self.checker: Checker | None
        files = Files(launch.allowed)
        self.checker, self.diagnostics, is_sound = examine(self.path, self.variants, self.params, files)
        self.folder = Folder(self.path, launch.allowed, [self.path.resolve(), *files.read])
        self.at_start = checked(self.path, files=Files(launch.allowed)) if is_sound else None
        self.last_sound = self.at_start
        self._cards = CardEditor(self.folder)
        self.unfitting: list[str] = []
        self.saved_variants: dict[str, int] = {}
        """The checksum of each variant as it was written from here."""

    @property
    def changes(self) -> dict[str, object]:
        """What has been set in the page."""
        return {name: value for name, value in self.params.items() if self.given.get(name) != value}

    @property
    def fitting_params(self) -> dict[str, object]:
        return {name: value for name, value in self.params.items() if name not in self.unfitting}

    @property
    def unsaved_names(self) -> list[str]:
        """Of files, parameters and fields."""
        folder = self.folder
        sheets = [path.name for path in folder.edited_sheets] or [card.name for card in folder.sheet_edits]
        return [*(draft.path.name for draft in folder.drafts.values() if draft.has_changes), *sheets, *self.changes]

    @property
    def cards(self) -> CardEditor:
        self._cards.rule_files = [self.path, *self.variants]
        self._cards.rules = self.last_sound.rules if self.last_sound else None
        return self._cards

    def settings_of(self, card: Card, key: str) -> dict[str, object]:
        """Those that lie over this field of the card."""
        found = {}
        for name in filter(names_a_field, self.params):
            with suppress(UsageError):
                named = item_field(self.last_sound.rules, name) if self.last_sound else None
                if named and (named.kind.name, named.item, named.name) == (*card, key):
                    found[name] = self.params[name]
        return found

    def set_card_value(self, card: Card, key: str, value: object) -> None:
        self.cards.set_value(card, key, value)
        self.unset(self.settings_of(card, key))
        self._edit_sheets()

    def _edit_sheets(self) -> None:
        self.folder.edited_sheets = {}
        if edits := self.folder.sheet_edits:
            with suppress(RulesError, UnicodeError):  # the rules then meet the same mistake, or else Save does
                self.folder.edited_sheets = edited_sheets(edits, self.cards.with_sheets_on_disk())

    def unset(self, names: Collection[str]) -> None:
        self.params = {name: value for name, value in self.params.items() if name not in names}
        self.given = {name: value for name, value in self.given.items() if name not in names}

    def use_rules_of(self, record: Record) -> None:
        self.path = record.rules
        self.variants = record.variants
        self.params = dict(record.params)
        self.given = dict(record.params)

    def add_mistakes(self, error: RulesError) -> None:
        """Those that show only once the game is set up."""
        self.diagnostics = error.diagnostics + self.diagnostics

    def blank(self) -> Checked:
        return checked(self.path, files=Files(unsaved={self.path.resolve(): _BLANK}))

    def _examined(self, params: dict[str, object]) -> Checked | None:
        files = self.folder.files()
        checker, self.diagnostics, is_sound = examine(self.path, self.variants, params, files)
        self.folder.add(files.read)
        if not (checker and is_sound):
            return None
        self.checker = checker
        self.last_sound = Checked(checker.rules, checker.document, dict(params))
        return self.last_sound

    def read(self) -> Checked | None:
        """None if the rules have a mistake."""
        self._edit_sheets()
        with suppress(UsageError):
            source = self._examined(self.params)
            self.unfitting = []
            return source
        fitting: dict[str, object] = {}
        for name, value in self.params.items():
            with suppress(UsageError):
                self._examined(fitting | {name: value})
                fitting[name] = value
        self.unfitting = [name for name in self.params if name not in fitting]
        return self._examined(fitting)

    def set(self, changes: dict[str, object]) -> None:
        """None takes a value back. Nothing changes unless all of them fit."""
        params = {name: value for name, value in (self.params | changes).items() if value is not None}
        trial = {name: value for name, value in params.items() if name in changes or name not in self.unfitting}
        known = set(self.diagnostics)
        found = examine(self.path, self.variants, trial, self.folder.files()).diagnostics
        if new := [one for one in found if one.severity == "error" and one not in known]:
            raise UsageError(f"{new[0].message[0].upper()}{new[0].message[1:]}. {new[0].hint}")
        self.params = params

    def unfitting_message(self) -> str:
        if not self.unfitting:
            return ""
        return f"Set aside, since the rules do not take them now: {listed(self.unfitting)}."

    def all_diagnostics(self) -> list[Diagnostic]:
        """With those on files that cannot be read, which the rules do not meet while an unsaved text stands in."""
        problems = [draft.problem for draft in self.folder.shown().values() if draft.problem]
        return [found for found in problems if found not in self.diagnostics] + self.diagnostics

    @property
    def is_broken(self) -> bool:
        return any(found.severity == "error" for found in self.diagnostics)

    def saved(self) -> Checked:
        return checked(self.path, files=self.folder.files(with_edits=False))

    def base(self, which: object, current: Checked) -> tuple[str, Checked]:
        """What to compare with, and its name. Unless told, it is the first that differs."""
        files = self.folder.files()
        bases = {}
        with suppress(RulesError):
            bases["saved"] = "the saved rules", self.saved()
        if self.at_start:
            bases["start"] = "the rules as they were when the workbench started", self.at_start
        if name := as_mapping(read_yaml(files.source(self.path), Report())).scalar("extends"):
            bases["extends"] = (
                name.text,
                checked(files.base(name, self.path), files=self.folder.files(with_edits=False)),
            )
        wanted = [bases[key] for key in bases if which in (key, None, "")]
        if not (differing := [base for base in wanted if differences(base[1], current)]):
            raise UsageError(
                f"Nothing differs from {wanted[0][0] if wanted else 'a base'} yet. Change a rule or a parameter first."
            )
        return differing[0]

    def as_variant(self, path: Path, edited: Checked) -> str:
        """Where a variant cannot say the changes, it is the whole game in one file."""
        for draft in self.folder.drafts.values():
            draft.refuse_conflicts()
        files = self.folder.files(with_edits=False)
        comments = self._new_comments()
        with suppress(RulesError):
            base = self.saved()
            if not (differences(base, edited) or comments or _description(base) != _description(edited)):
                raise UsageError("Nothing differs from the saved rules yet.")
            title = f"{base.rules.name}, {path.stem}"
            text = variant_text(base, name_from(self.folder.path, self.path), edited, list(edited.params), title)
            files.unsaved = {path: text}
            if not differences(checked(path, files=files), edited):
                return "".join(f"{line}\n" for line in comments if line.partition("  (at ")[0] not in text) + text
        return "".join(f"{line}\n" for line in comments) + as_yaml(merged(edited, list(edited.params)))

    def save_variant(self, name: object, edited: Checked) -> Path:
        """It replaces only a variant that was written from here, has not changed since, and is not being served."""

        def is_own(path: Path) -> bool:
            is_unchanged = path.is_file() and zlib.crc32(path.read_bytes()) == self.saved_variants.get(path.name)
            return is_unchanged and path not in self.folder.drafts

        path = self.folder.new_path(name, ".yaml", may_replace=is_own)
        output.write_text(path, self.as_variant(path, edited), overwrite=is_own(path))
        self.saved_variants[path.name] = zlib.crc32(path.read_bytes())
        return path

    def _new_comments(self) -> list[str]:
        """Each says beside what it stood."""
        found = []
        for draft in (draft for draft in self.folder.drafts.values() if draft.unsaved is not None):
            old = {*MARKS, *(comment.strip() for comment in _COMMENT.findall(draft.saved))}
            for line in draft.text.split("\n"):
                if (comment := _COMMENT.search(line)) and (text := comment[0].strip()) not in old:
                    beside = line[: comment.start()].strip()
                    found.append(f"{text}  (at {beside})" if beside else text)
        return found

    def test_files(self) -> list[Path]:
        found = [path.resolve() for path in tests_of(self.path, self.folder.allowed)]
        self.folder.add(found)
        return list(dict.fromkeys(found))

    def run_tests(self) -> list[dict[str, Any]]:
        """On the rules as they stand in the editor."""
        outcomes: list[dict[str, Any]] = []

        def add(title: str, line: int, mistakes: list[Diagnostic]) -> None:
            outcomes.append(
                {"name": title, "file": shown(path), "line": line, "diagnostics": list(map(as_data, mistakes))}
            )

        for path in self.test_files():
            try:
                rules, variants, tests = read_tests(path, self.folder.files())
                document = checked(rules, variants, {}, self.folder.files()).document
            except RulesError as error:
                add(f"{path.name} and its rules", 1, error.diagnostics)
                continue
            for title, test in tests:
                try:
                    Script(document, title, as_mapping(test)).run(False)
                    add(title.text, title.span.position.line, [])
                except RulesError as error:
                    add(title.text, title.span.position.line, error.diagnostics)
        return outcomes
