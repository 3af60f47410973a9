"""What the checker makes of a file as it stands in the editor, and what is where in it."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ..._authoring.check.blame import in_own_files
from ..._authoring.check.finding import games_near, role, yaml_files
from ..._authoring.check.rule_tests import read_tests
from ..._base.diagnostics import Diagnostic, RulesError, UsageError
from ..._base.source import Span
from ..._compiler.check.checker import Checker
from ..._compiler.checked import examine
from ..._source.merge.files import Files, role_of
from ..._source.read.text import source_of

_MOST_GAMES_SEARCHED = 60


class Location(NamedTuple):
    """Lines and columns count from 0, in characters."""

    path: Path
    line: int
    column: int
    width: int

    def contains(self, path: Path, line: int, column: int) -> bool:
        return self[:2] == (path, line) and self.column <= column <= self.column + self.width


def location_of(span: Span) -> Location:
    source, line, column = span.position
    return Location(Path(os.path.realpath(source.name)), line - 1, column - 1, span.width)


def in_cell(row: Location, lines: list[str], cell: str, start: int, end: int) -> Location:
    """Where a range of a cell's text stands in a text file. A row starts on the line of its number, or later."""
    before = cell[:start].rpartition("\n")[2]
    marked = cell[start:end].partition("\n")[0]
    after = cell[start + len(marked) :].partition("\n")[0]
    for number, line in enumerate(lines[row.line :], row.line):
        for quote in ('"', '""'):
            head, middle, tail = (part.replace('"', quote) for part in (before, marked, after))
            if (at := line.find(head + middle + tail)) >= 0:
                return Location(row.path, number, at + len(head), len(middle))
    return row


class Reference(NamedTuple):
    use: Location
    declaration: Location
    what: str
    doc: str


class Analysis(NamedTuple):
    checker: Checker | None
    diagnostics: list[Diagnostic]
    read: list[Path]

    def references(self) -> Iterator[Reference]:
        if self.checker:
            references = self.checker.names.references
            described = {location_of(declaration)[:3]: (what, doc) for _, declaration, what, doc in references}
            for use, declaration, what, doc in references:
                yield Reference(location_of(use), location_of(declaration), what, doc)
            for use, declaration in self.checker.report.overrides:
                place = location_of(declaration)
                yield Reference(location_of(use), place, *described.get(place[:3], (use.text, "")))


def reference_among(references: list[Reference], path: Path, line: int, column: int) -> Reference | None:
    uses = [reference for reference in references if reference.use.contains(path, line, column)]
    declared = [
        reference._replace(use=reference.declaration)
        for reference in references
        if reference.declaration.contains(path, line, column)
    ]
    return min(uses or declared, key=lambda reference: reference.use.width, default=None)


class Analyzer:
    """`unsaved` holds the text of each open file."""

    def __init__(self) -> None:
        self.unsaved: dict[Path, str] = {}
        self.top: Path | None = None
        self._analyses: dict[Path, Analysis] = {}
        self.last_checked: dict[Path, Checker] = {}
        """For each open file, the latest rules that could be read to the end. Completion goes by them."""

    def changed(self) -> None:
        self._analyses.clear()

    def _game(self, path: Path) -> Analysis:
        if path not in self._analyses:
            files = Files([self.top] if self.top else [], unsaved=self.unsaved)
            try:
                checker, diagnostics, _ = examine(path, (), {}, files)
            except UsageError:  # such as a workbook without its extra
                checker = None
                diagnostics = []
            self._analyses[path] = Analysis(checker, in_own_files(diagnostics, files), files.read)
        return self._analyses[path]

    def analysis(self, path: Path) -> Analysis:
        """Of the file's own game, or of the first game that includes it."""
        kind = role_of(source_of(self.unsaved[path], path.name)) if path in self.unsaved else role(path)
        found = Analysis(None, [], [])
        if kind == "tests":
            try:
                read_tests(path, Files(unsaved=self.unsaved))
            except RulesError as error:
                found = Analysis(None, error.diagnostics, [path])
        elif kind == "game":
            found = self._game(path)
        elif kind == "part":
            games = (self._game(game.resolve()) for game in games_near(path, self.top or path.parent))
            found = next((game for game in games if path in game.read), found)
        if (
            found.checker
            and found.checker.rules.routines | found.checker.rules.game_state | found.checker.rules.player.state
        ):
            self.last_checked[path] = found.checker
        return found

    def reference_at(self, path: Path, line: int, column: int) -> Reference | None:
        return reference_among(list(self.analysis(path).references()), path, line, column)

    def uses(self, path: Path, wanted: Reference) -> list[Location]:
        """In every game of the workspace that reads the declaring file: variants too."""
        others = [other.resolve() for other in yaml_files(self.top or path.parent) if role(other) == "game"][
            :_MOST_GAMES_SEARCHED
        ]
        analyses = [
            self.analysis(path),
            *(game for game in map(self._game, others) if wanted.declaration.path in game.read),
        ]
        references = (reference for analysis in analyses for reference in analysis.references())
        name = wanted.what.partition(":")[0]
        return sorted(
            {
                m.use
                for m in references
                if m.declaration[:3] == wanted.declaration[:3] and m.what.partition(":")[0] == name
            }
        )
