"""`charon test`: finds rule tests, runs them, and sees which lines of the rules they reach."""

import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ..._base import limits
from ..._base.diagnostics import Diagnostic, Report, RulesError, refuse
from ..._base.source import Span, start_of
from ..._compiler.check.checker import Checker
from ..._compiler.checked import checked, checker_of
from ..._model.statements import statements_in
from ..._source.merge.document import check_format
from ..._source.merge.files import Files, shown
from ..._source.read.nodes import Mapping, as_mapping, scalars
from ..._source.read.yaml_tree import read_yaml
from ..._source.schema import validate
from .finding import named, role, yaml_files
from .script import Script


class TestFile(NamedTuple):
    rules: Path
    variants: list[Path]
    tests: Mapping


class Outcome(NamedTuple):
    file: str
    title: str
    mistakes: list[Diagnostic]
    seconds: float


def read_tests(path: Path, files: Files) -> TestFile:
    report = Report()
    with limits.deep_stack():
        document = read_yaml(files.source(path), report)
        if isinstance(document, Mapping):
            check_format(document)
            validate(document, "tests", report)
    report.stop_on_errors()
    if not isinstance(document, Mapping) or not (rules := document.scalar("rules")):
        raise refuse(
            "missing-key", start_of(shown(path)), "these tests do not name their rules", "Write `rules: game.yaml`."
        )
    variants = [files.base(name, path) for name in scalars(document.get("with"))]
    return TestFile(files.base(rules, path), variants, document.mapping("tests"))


def tests_of(game: Path, allowed: Sequence[Path]) -> Iterator[Path]:
    """The test files that name a game, beside it or in a `tests` folder beside or above it."""
    home = game.resolve().parent
    for folder in (home, home / "tests", home.parent / "tests"):
        for path in yaml_files(folder, deep=False):
            if role(path) == "tests":
                try:
                    if read_tests(path, Files([home, *allowed], confined=True)).rules.resolve() == game.resolve():
                        yield path
                except RulesError:  # it may be this game's, so it is run, and reported
                    if game.stem.encode() in path.read_bytes():
                        yield path


class TestRun:
    def __init__(self, names: Sequence[str], allowed: Sequence[Path], covering: bool) -> None:
        self.outcomes: list[Outcome] = []
        self.covering = covering
        self._lines: dict[tuple[str, int, int], str] = {}
        self._ran: set[tuple[str, int, int]] = set()
        files, folders = named(names)
        self.allowed = [*folders, *allowed, *(path.resolve().parent for path in files)]
        paths = [
            test for path in files for test in ([path] if role(path) in ("tests", "other") else tests_of(path, allowed))
        ]
        paths += [path for folder in folders for path in yaml_files(folder) if role(path) == "tests"]
        for path in {path.resolve(): path for path in paths}.values():
            try:
                self.file(path)
            except RulesError as error:
                self.outcomes.append(Outcome(shown(path), "the file and its rules", error.diagnostics, 0.0))

    def file(self, path: Path) -> None:
        if role(path) != "tests":
            raise refuse(
                "not-rules",
                start_of(shown(path)),
                "this is not a file of rule tests",
                "It needs `rules:` and `tests:`.",
            )
        rules, variants, tests = read_tests(path, Files(self.allowed, confined=True))
        files = Files(self.allowed, confined=True)
        document = checked(rules, variants, {}, files).document
        if self.covering:
            own = {shown(file) for file in (variants or [rules])}
            is_variant = sum(role(file) == "game" for file in files.read) > 1
            for span in _countable(checker_of(document, {})):
                source, line, column = span.position
                if source.name in own or not is_variant:
                    self._lines[source.name, line, column] = source.line(line).strip() or span.text.partition("\n")[0]
        for title, test in tests:
            began, script, mistakes = time.perf_counter(), None, []
            try:
                (script := Script(document, title, as_mapping(test))).run(self.covering)
            except RulesError as error:
                mistakes = error.diagnostics
            self._ran |= (
                {(source.name, line, column) for source, line, column in (s.position for s in script.ran)}
                if script
                else set()
            )
            self.outcomes.append(Outcome(shown(path), title.text, mistakes, time.perf_counter() - began))

    @property
    def line_count(self) -> int:
        return len({place[:2] for place in self._lines})

    @property
    def never_ran(self) -> list[tuple[str, int, str]]:
        """Each line that has a statement which no test reached."""
        return sorted(
            {
                (file, line, text)
                for (file, line, column), text in self._lines.items()
                if (file, line, column) not in self._ran
            }
        )


def _countable(checker: Checker) -> Iterator[Span]:
    """Every statement, option and `modifies`."""
    rules = checker.rules
    for block in checker.blocks:
        yield from (statement.span for statement in statements_in(block))
    yield from (option.span for option in rules.options)
    for modifiers in (*rules.modifiers.values(), *(function.modifiers for function in rules.functions.values())):
        yield from (modifier.term.span for modifier in modifiers)
