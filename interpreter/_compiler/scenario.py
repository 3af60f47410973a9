"""Rules that start from a scenario, as those of a rule test do."""

from collections.abc import Sequence
from dataclasses import replace
from textwrap import dedent

from .._base import limits
from .._base.diagnostics import RulesError, refuse
from .._base.source import Source, Span
from .._base.wording import suggest
from .._model.statements import Invoke, Routine
from .._source.read.nodes import Scalar
from .check.at_once import check_at_once
from .check.calls import check_speculation
from .check.checker import Checker
from .check.names import Scope
from .checked import Checked, Scenario, checker_of


def play_from(checker: Checker, given: Scalar | None, run: Sequence[Scalar], span: Span) -> Routine:
    """The routine that replaces the rules' own `play`."""
    statements = checker.statements
    play = Routine("play", "play", span)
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
        play.body.append(Invoke(name.span, routine))
    with limits.deep_stack():
        check_speculation(checker.rules, checker.names.speculations, checker.report)
        check_at_once(checker.rules, checker.names.at_once, checker.report)
    stop_on_errors(checker)
    return play


def stop_on_errors(checker: Checker) -> None:
    """Raises the errors so far. It leaves out the warnings, which are about the rules and not about the new text."""
    if checker.report.error_count:
        raise RulesError(found for found in checker.report.diagnostics if found.severity == "error")


def scenario_play(checker: Checker, scenario: Scenario) -> Routine:
    given = _scalar_of("given", dedent(scenario.given)) if scenario.given.strip() else None
    return play_from(checker, given, [_scalar_of("run", name) for name in scenario.run], checker.rules.play.span)


def with_scenario(source: Checked, scenario: Scenario) -> Checked:
    checker = checker_of(source.document, source.params)
    return source._replace(rules=replace(checker.rules, play=scenario_play(checker, scenario)), scenario=scenario)


def _scalar_of(argument: str, text: str) -> Scalar:
    """An argument of the API as a scalar. Messages name the argument where they would name a file."""
    return Scalar(text, Span(Source(f"<{argument}>", text), 0, len(text)), offsets=list(range(len(text) + 1)))
