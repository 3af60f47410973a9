"""The front end's driver: reads, merges and validates the files, and then checks the rules."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from .._base import limits
from .._base.diagnostics import Diagnostic, Report, RulesError, UsageError
from .._model.rules import Rules
from .._model.types import ERROR
from .._source.merge.document import read_document
from .._source.merge.files import Files
from .._source.read import nodes
from .._source.schema import validate
from .check.checker import Checker
from .check.returns import UnknownReturnType
from .item_fields import SET_FLAG_SOURCE, names_a_field, with_fields

_MOST_PASSES = 10


class Scenario(NamedTuple):
    """A position to start from: the statements that set it up, and the phases to play from there."""

    given: str
    run: tuple[str, ...]


class Checked(NamedTuple):
    """Rules, the merged document that they were read from, and the overrides that they were checked with."""

    rules: Rules
    document: nodes.Mapping
    params: dict[str, object]
    scenario: Scenario | None = None


class Examination(NamedTuple):
    """What checking found. `checker` has as much as could be resolved, even of broken rules, for an editor."""

    checker: Checker | None
    diagnostics: list[Diagnostic]
    is_sound: bool


def examine(path: Path, variants: Iterable[Path], params: Mapping[str, object], files: Files) -> Examination:
    """Checks the rules, and returns their mistakes without raising."""
    report = Report()
    checker = None
    with limits.deep_stack():
        try:
            document = read_document(path, variants, files, report)
            validate(document, "rules", report)
            checker = _checked_with(document, params, report)
            if any(map(names_a_field, params)) and not report.error_count:
                checker = _with_fields(checker, params)
        except RulesError as error:
            report.absorb(error)
    return Examination(checker, report.diagnostics, not report.error_count)


def _checked_with(document: nodes.Mapping, params: Mapping[str, object], report: Report) -> Checker:
    checker = Checker(document, report)
    try:
        checker.check(params)
    except UnknownReturnType:
        checker = Checker(document, report, _inferred_return_types(document, params))
        checker.check(params)
    except RulesError as error:  # what it has resolved so far is still of use to an editor
        report.absorb(error)
    return checker


def _inferred_return_types(document: nodes.Mapping, params: Mapping[str, object]) -> dict[str, str]:
    """Fixed-point iteration: each pass checks the rules with the types that the last one found."""
    known: dict[str, str] = {}
    for _ in range(_MOST_PASSES):
        checker = Checker(document, Report(), known)
        with suppress(RulesError):  # the last pass reports it
            checker.check(params)
        found = {
            name: str(routine.return_type)
            for name, routine in checker.rules.routines.items()
            if routine.return_type
            and (routine.return_type.is_scalar or routine.return_type.is_collection)
            and routine.return_type != ERROR
        }
        if found == known:
            break
        known = found
    return known


def checked(
    path: Path, variants: Iterable[Path] = (), params: Mapping[str, object] | None = None, files: Files | None = None
) -> Checked:
    """Raises RulesError unless the rules are sound."""
    checker, diagnostics, is_sound = examine(path, variants, params or {}, files or Files())
    if not (is_sound and checker):
        raise RulesError(found for found in diagnostics if found.severity == "error")
    return Checked(checker.rules, checker.document, dict(params or {}))


def checker_of(document: nodes.Mapping, params: Mapping[str, object]) -> Checker:
    """Checks again a document that is known to fit the schema."""
    report = Report()
    with limits.deep_stack():
        checker = _checked_with(document, params, report)
        report.stop_on_errors()
        if any(map(names_a_field, params)):
            checker = _with_fields(checker, params)
    report.stop_on_errors()
    return checker


def _with_fields(first: Checker, params: Mapping[str, object]) -> Checker:
    """Checks the rules again with `--set ITEM.FIELD` applied. It takes a first check to know the items and fields."""
    checker = _checked_with(with_fields(first.document, first.rules, params), params, first.report)
    for found in first.report.diagnostics:
        if found.file == SET_FLAG_SOURCE and found.severity == "error":
            raise UsageError(f"A field cannot be set so: {found.message}. {found.hint}")
    return checker
