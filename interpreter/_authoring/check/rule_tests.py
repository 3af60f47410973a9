"""`charon test`: finds rule tests, runs them, and sees which lines of the rules they reach."""

import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ..._base import limits
from ..._base.diagnostics import Diagnostic, Report, RulesError, refuse
from ..._base.source import start_of
from ..._compiler.checked import checked, checker_of
from ..._source.merge.document import check_format
from ..._source.merge.files import Files, shown
from ..._source.read.nodes import Mapping, as_mapping, scalars
from ..._source.read.yaml_tree import read_yaml
from ..._source.schema import validate
from .coverage import Coverage
from .finding import named, role, yaml_files
from .script import Script


class TestFile(NamedTuple):
    rules: Path
    variants: list[Path]
    tests: Mapping


class TestResult(NamedTuple):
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
        self.outcomes: list[TestResult] = []
        self.covering = covering
        self.coverage = Coverage()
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
                self.outcomes.append(TestResult(shown(path), "the file and its rules", error.diagnostics, 0.0))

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
            self.coverage.count(checker_of(document, {}), own if is_variant else None)
        for title, test in tests:
            began = time.perf_counter()
            script = None
            mistakes = []
            try:
                (script := Script(document, title, as_mapping(test))).run(self.covering)
            except RulesError as error:
                mistakes = error.diagnostics
            if script:
                self.coverage.mark(script.ran)
            self.outcomes.append(TestResult(shown(path), title.text, mistakes, time.perf_counter() - began))
