"""`check`, `test`, `explain`, `schema` and `lsp`."""

import os
from argparse import Namespace
from pathlib import Path

from .. import __version__
from .._base import extras, output
from .._base.diagnostics import UsageError, as_data
from .._base.wording import counted, printable
from .._source.merge.files import YAML_SUFFIXES
from .._source.read.sheets import SUFFIXES
from .._source.schema import schema_text
from .._tools.check.check import Check, Request
from .common import emit, settings, variants


def check(options: Namespace) -> int:
    seed = 1 if options.seed is None else options.seed
    done = Check(
        options.paths,
        Request(variants(options), settings(options), options.allow, options.players, options.games, seed),
    )
    found = done.report.diagnostics
    mistakes = [one for one in found if one.severity != "note"]
    notes = [one for one in found if one.severity == "note"]
    errors = sum(one.severity == "error" for one in mistakes)
    if options.format == "json":
        emit({"diagnostics": [as_data(one) for one in mistakes], "notes": [as_data(one) for one in notes]})
    elif options.format == "sarif":
        from .._tools.check.formats import sarif

        emit(sarif(done.annotations(), __version__))
    else:
        from .._tools.check.formats import annotation

        if options.format == "github":
            for one in done.annotations():
                print(annotation(one))
        else:
            for one in found:
                print(f"{one}\n")
        print(f"Checked {counted(len(done.checked), 'file')}: {_tally(errors, len(mistakes) - errors, len(notes))}.")
        if found and options.format == "text":
            print(f"For an example of a mistake and its fix, run: charon explain {found[0].code}")
    return int(bool(errors or mistakes and options.strict))


def _tally(errors: int, warnings: int, notes: int) -> str:
    tally = f"{counted(errors, 'error')}, {counted(warnings, 'warning')}" if errors or warnings else "no mistakes"
    return f"{tally}, {counted(notes, 'note')}" if notes else tally


def test(options: Namespace) -> int:
    from .._tools.check.junit import junit
    from .._tools.check.rule_tests import TestRun

    if options.junit:
        _check_junit(options.junit, options.overwrite)
    run = TestRun(options.paths, options.allow, options.coverage)
    failed = [outcome for outcome in run.outcomes if outcome.mistakes]
    if options.junit:
        output.write_text(options.junit, junit(run.outcomes), options.overwrite)
    if options.format == "json":
        tests = [
            {"file": file, "name": title, "passed": not mistakes, "diagnostics": [as_data(one) for one in mistakes]}
            for file, title, mistakes, _ in run.outcomes
        ]
        missed = [{"file": file, "line": line} for file, line, _ in run.never_ran]
        emit(
            {"tests": tests}
            | ({"coverage": {"lines": run.line_count, "never_ran": missed}} if options.coverage else {})
        )
    elif not run.outcomes:
        print(printable(f"No tests were found for {', '.join(options.paths)}. A test file has `rules:` and `tests:`."))
    else:
        for file, title, mistakes, _ in failed:
            print(printable(f"FAILED {file}: {title}"), *mistakes, "", sep="\n")
        if options.coverage:
            for file, line, text in run.never_ran:
                print(printable(f"{file}:{line}: never ran: {text}"))
            print(f"The tests ran {run.line_count - len(run.never_ran)} of {counted(run.line_count, 'line')}.")
        print(f"{len(run.outcomes) - len(failed)} passed, {len(failed)} failed")
    return int(bool(failed or not run.outcomes))


def _check_junit(path: Path, overwrite: bool) -> None:
    """Results are written even when a mistake has stopped the reading, so not every input is known by then."""
    if os.path.isfile(path) and os.path.realpath(path).lower().endswith((*YAML_SUFFIXES, *SUFFIXES)):
        raise UsageError(f"{path} may hold rules, tests or a sheet, so it is never written over. Name an .xml file.")
    output.check(path, overwrite)


def explain(options: Namespace) -> int:
    from .._tools.check.codes import codes, explanation

    summaries = (f"{name:<18} {code.says.partition('. ')[0].rstrip('.')}." for name, code in codes().items())
    print(explanation(options.code.strip("[]")) if options.code else "\n".join(summaries))
    return 0


def schema(options: Namespace) -> int:
    print(schema_text("tests" if options.tests else "rules"), end="")
    return 0


def lsp(options: Namespace) -> int:
    extras.require("lsp", "charon lsp", "pygls")
    from .._tools.lsp.server import serve

    return serve(__version__)
