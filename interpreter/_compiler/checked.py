"""From files to checked rules: the first five stages in a row."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from .._base import limits
from .._base.diagnostics import Diagnostic, Report, RulesError, UsageError
from .._model.rules import Rules
from .._source.merge.document import read_document
from .._source.merge.files import Files
from .._source.read import nodes
from .._source.schema import validate
from .check.checker import Checker
from .item_fields import TYPED, names_a_field, with_fields


class Table(NamedTuple):
    """Statements that set a table, and the phases to play from there."""

    given: str
    run: tuple[str, ...]


class Checked(NamedTuple):
    """Rules, the merged document that they were read from, and the overrides that they were checked with."""

    rules: Rules
    document: nodes.Mapping
    params: dict[str, object]
    warnings: tuple[Diagnostic, ...] = ()
    table: Table | None = None


class Examination(NamedTuple):
    """`checker` knows as much as could be made out, even of broken rules."""

    checker: Checker | None
    diagnostics: list[Diagnostic]
    is_sound: bool


def examine(path: Path, variants: Iterable[Path], params: Mapping[str, object], files: Files) -> Examination:
    report, checker = Report(), None
    with limits.deep_stack():
        try:
            document = read_document(path, variants, files, report)
            validate(document, "rules", report)
            checker = Checker(document, report)
            checker.check(params)
            if any(map(names_a_field, params)) and not report.error_count:
                checker = _with_fields(checker, params)
        except RulesError as error:
            report.absorb(error)
    return Examination(checker, report.diagnostics, not report.error_count)


def checked(
    path: Path, variants: Iterable[Path] = (), params: Mapping[str, object] | None = None, files: Files | None = None
) -> Checked:
    """Raises RulesError unless the rules are sound."""
    checker, diagnostics, is_sound = examine(path, variants, params or {}, files or Files())
    if not (is_sound and checker):
        raise RulesError(found for found in diagnostics if found.severity == "error")
    return Checked(
        checker.rules,
        checker.document,
        dict(params or {}),
        tuple(found for found in diagnostics if found.severity == "warning"),
    )


def checker_of(document: nodes.Mapping, params: Mapping[str, object]) -> Checker:
    """Checks again a document that is known to fit the schema."""
    checker = Checker(document, report := Report())
    with limits.deep_stack():
        checker.check(params)
        report.stop_on_errors()
        if any(map(names_a_field, params)):
            checker = _with_fields(checker, params)
    report.stop_on_errors()
    return checker


def _with_fields(first: Checker, params: Mapping[str, object]) -> Checker:
    """Which items and fields there are is known only once the rules have been checked as they stand."""
    checker = Checker(with_fields(first.document, first.rules, params), first.report)
    checker.check(params)
    for found in first.report.diagnostics:
        if found.file == TYPED and found.severity == "error":
            raise UsageError(f"A field cannot be set so: {found.message}. {found.hint}")
    return checker
