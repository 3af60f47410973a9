"""Rules that begin at a set table, as those of a rule test do."""

from collections.abc import Sequence
from dataclasses import replace
from textwrap import dedent

from .._base import limits
from .._base.diagnostics import RulesError, refuse
from .._base.source import Source, Span
from .._base.wording import suggest
from .._model.statements import Routine, Run
from .._source.read.nodes import Scalar
from .check.at_once import check_at_once
from .check.calls import check_trials
from .check.checker import Checker
from .check.names import Scope
from .checked import Checked, Table, checker_of


def play_from(checker: Checker, given: Scalar | None, run: Sequence[Scalar], span: Span) -> Routine:
    """What takes the place of the rules' own `play`."""
    statements, play = checker.statements, Routine("play", "play", span)
    if given:
        with limits.deep_stack():
            play.body += statements.text(given, Scope())
    for name in run:
        routine = statements.routine(name.text, name.span)
        if routine is None:
            hint = suggest(name.text, checker.rules.routines)
            raise refuse("unknown-name", name.span, f"no phase or step is called `{name.text}`", hint)
        if routine.params:
            raise refuse(
                "argument-count", name.span, f"`{name.text}` takes arguments", "Call it at the end of `given`."
            )
        play.body.append(Run(name.span, routine))
    with limits.deep_stack():
        check_trials(checker.rules, checker.names.trials, checker.report)
        check_at_once(checker.rules, checker.names.at_once, checker.report)
    stop_on_errors(checker)
    return play


def stop_on_errors(checker: Checker) -> None:
    """Without the warnings, which are about the rules and not about the text that was just checked."""
    if checker.report.error_count:
        raise RulesError(found for found in checker.report.diagnostics if found.severity == "error")


def at_table(source: Checked, table: Table) -> Checked:
    checker = checker_of(source.document, source.params)
    given = _typed("given", dedent(table.given)) if table.given.strip() else None
    play = play_from(checker, given, [_typed("run", name) for name in table.run], checker.rules.play.span)
    return source._replace(rules=replace(checker.rules, play=play), table=table)


def _typed(argument: str, text: str) -> Scalar:
    """Messages name the argument where they would name a file."""
    return Scalar(text, Span(Source(f"<{argument}>", text), 0, len(text)), offsets=list(range(len(text) + 1)))
