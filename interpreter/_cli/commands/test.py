"""`charon test` runs rule tests."""

import os
from argparse import Namespace
from pathlib import Path

from ..._authoring.check.coverage import Coverage
from ..._authoring.check.junit import junit
from ..._authoring.check.rule_tests import TestRun
from ..._base import output
from ..._base.diagnostics import UsageError, as_data
from ..._base.wording import counted, printable
from ..._source.merge.files import YAML_SUFFIXES
from ..._source.read.sheets import SUFFIXES
from ..common import emit


def main(options: Namespace) -> int:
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
        document: dict[str, object] = {"tests": tests}
        if options.coverage:
            document["coverage"] = _coverage_data(run.coverage)
        emit(document)
    elif not run.outcomes:
        print(printable(f"No tests were found for {', '.join(options.paths)}. A test file has `rules:` and `tests:`."))
    else:
        for file, title, mistakes, _ in failed:
            print(printable(f"FAILED {file}: {title}"), *mistakes, "", sep="\n")
        if options.coverage:
            _say_coverage(run.coverage)
        print(f"{len(run.outcomes) - len(failed)} passed, {len(failed)} failed")
    return 1 if failed or not run.outcomes else 0


def _coverage_data(coverage: Coverage) -> dict[str, object]:
    missed = [{"file": one.file, "line": one.line} for one in coverage.missed_lines]
    missed += [
        {"file": one.file, "line": one.line, "item": one.item, "sentence": one.text}
        for one in coverage.missed_sentences
    ]
    return {"lines": coverage.line_count, "sentences": coverage.sentence_count, "never_ran": missed}


def _say_coverage(coverage: Coverage) -> None:
    lines = coverage.missed_lines
    sentences = coverage.missed_sentences
    for one in lines:
        print(printable(f"{one.file}:{one.line}: never ran: {one.text}"))
    for one in sentences:
        print(printable(f'{one.file}:{one.line}: never ran: {one.item}: "{one.text}"'))
    tally = f"{coverage.line_count - len(lines)} of {counted(coverage.line_count, 'line')}"
    if total := coverage.sentence_count:
        tally += f", and {total - len(sentences)} of {counted(total, 'sentence')} of card text"
    print(f"The tests ran {tally}.")


def _check_junit(path: Path, overwrite: bool) -> None:
    """Results are written even when a mistake has stopped the reading, so not every input is known by then."""
    if os.path.isfile(path) and os.path.realpath(path).lower().endswith((*YAML_SUFFIXES, *SUFFIXES)):
        raise UsageError(f"{path} may hold rules, tests or a sheet, so it is never written over. Name an .xml file.")
    output.check(path, overwrite)
