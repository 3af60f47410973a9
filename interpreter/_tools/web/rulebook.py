"""The rules on the workbench: the files with their edits, the parameters that are set, and what comes of them."""

import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..._base.diagnostics import Diagnostic, Report, RulesError, UsageError, as_data
from ..._base.wording import listed
from ..._compiler.check.checker import Checker
from ..._compiler.checked import Checked, checked, examine
from ..._source.merge.files import Files, name_from, shown
from ..._source.read.nodes import as_mapping
from ..._source.read.yaml_tree import read_yaml
from ..check.rule_tests import read_tests, tests_of
from ..check.script import Script
from ..variants.diff import differences
from ..variants.show import as_yaml, merged
from ..variants.variant_of import variant_text
from .folder import Folder
from .merging import MARKS

_BLANK = "players: 1-8\nplay: |\n  end game\nresult: {score: 0}\n"
"""Stands on the table until the rules first work."""
_COMMENT = re.compile(r"(?:^|\s)#(?:\s.*|$)")


@dataclass
class Setup:
    rules: Path
    variants: list[Path]
    allowed: list[Path]
    engine: str | None
    players: int | None
    seed: int | None
    bots: list[str] | None
    params: dict[str, object]
    record: Path | None = None


class Rulebook:
    """`params` are all that the user has set. One that does not fit the rules waits until it fits again."""

    def __init__(self, setup: Setup) -> None:
        self.path, self.variants, self.params = setup.rules, setup.variants, dict(setup.params)
        self.checker: Checker | None
        self.checker, self.diagnostics, is_sound = examine(
            self.path, self.variants, self.params, files := Files(setup.allowed)
        )
        self.folder = Folder(self.path, setup.allowed, [self.path.resolve(), *files.read])
        self.at_start = checked(self.path, files=Files(setup.allowed)) if is_sound else None
        self.waiting: list[str] = []

    def blank(self) -> Checked:
        return checked(self.path, files=Files(unsaved={self.path.resolve(): _BLANK}))

    def _examined(self, params: dict[str, object]) -> Checked | None:
        checker, self.diagnostics, is_sound = examine(self.path, self.variants, params, files := self.folder.files())
        self.folder.note(files.read)
        if not (checker and is_sound):
            return None
        self.checker = checker
        return Checked(checker.rules, checker.document, dict(params))

    def read(self) -> Checked | None:
        """None if the rules have a mistake."""
        with suppress(UsageError):
            source, self.waiting = self._examined(self.params), []
            return source
        fitting: dict[str, object] = {}
        for name, value in self.params.items():
            with suppress(UsageError):
                self._examined(fitting | {name: value})
                fitting[name] = value
        self.waiting = [name for name in self.params if name not in fitting]
        return self._examined(fitting)

    def set(self, changes: dict[str, object]) -> None:
        """None takes a value back. Nothing changes unless all of them fit."""
        params = {name: value for name, value in (self.params | changes).items() if value is not None}
        trial = {name: value for name, value in params.items() if name in changes or name not in self.waiting}
        known = set(self.diagnostics)
        found = examine(self.path, self.variants, trial, self.folder.files()).diagnostics
        if new := [one for one in found if one.severity == "error" and one not in known]:
            raise UsageError(f"{new[0].message[0].upper()}{new[0].message[1:]}. {new[0].hint}")
        self.params = params

    def said_of_waiting(self) -> str:
        return f"Set aside, since the rules do not take them now: {listed(self.waiting)}." if self.waiting else ""

    @property
    def is_broken(self) -> bool:
        return any(found.severity == "error" for found in self.diagnostics)

    def saved(self) -> Checked:
        return checked(self.path, files=self.folder.files(with_edits=False))

    def base(self, which: object, current: Checked) -> tuple[str, Checked]:
        """What to compare with, and its name. Unless told, it is the first that differs."""
        files, bases = self.folder.files(), {}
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
            draft.check_is_settled()
        files, comments = self.folder.files(with_edits=False), self._new_comments()
        with suppress(RulesError):
            base = self.saved()
            words = [[(one.rules.name, one.rules.doc, merged(one, []).get("credit"))] for one in (base, edited)]
            if not (differences(base, edited) or comments or words[0] != words[1]):
                raise UsageError("Nothing differs from the saved rules yet.")
            title = f"{base.rules.name}, {path.stem}"
            text = variant_text(base, name_from(self.folder.path, self.path), edited, list(edited.params), title)
            files.unsaved = {path: text}
            if not differences(checked(path, files=files), edited):
                return "".join(f"{line}\n" for line in comments if line.partition("  (at ")[0] not in text) + text
        return "".join(f"{line}\n" for line in comments) + as_yaml(merged(edited, list(edited.params)))

    def _new_comments(self) -> list[str]:
        """Each says beside what it stood."""
        found = []
        for draft in (draft for draft in self.folder.drafts.values() if draft.unsaved is not None):
            old = {*MARKS, *(comment.strip() for comment in _COMMENT.findall(draft.saved or ""))}
            for line in draft.text.split("\n"):
                if (comment := _COMMENT.search(line)) and (text := comment[0].strip()) not in old:
                    beside = line[: comment.start()].strip()
                    found.append(text + f"  (at {beside})" * bool(beside))
        return found

    def test_files(self) -> list[Path]:
        found = [path.resolve() for path in tests_of(self.path, self.folder.allowed)]
        self.folder.note(found)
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
