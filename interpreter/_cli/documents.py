"""A study's report in the terminal, and in its other forms."""

from argparse import Namespace
from collections.abc import Iterable
from typing import assert_never

from .._base import output
from .._base.shell import command_line
from .._study.report import html
from .._study.report.as_json import as_json
from .._study.report.document import (
    Block,
    Bullets,
    Chart,
    Document,
    InTerminal,
    Lines,
    Note,
    OnPage,
    Replay,
    Section,
    Table,
)
from .._study.results import Failure, Report
from .._study.running.sums import FailedGame
from .._ui.render.text.words import columns
from .._ui.terminal.screen import say, say_lines, say_strongly, say_wrapped
from .common import Contender, emit, rule_flags
from .main import INTERRUPTED


def failure_of(options: Namespace, contender: Contender, players: int, failed: FailedGame) -> Failure:
    words = ["charon", "run", contender.name, "--players", str(players), "--seed", str(failed.seed)]
    words += ["--bots", ",".join(failed.bots), *rule_flags(options, contender.params)]
    return Failure.of(failed, command_line(words))


def say_document(document: Document) -> None:
    say_strongly(f"{document.name}: {document.heading}")
    say()
    _say_all([Bullets(document.warnings), *document.blocks])
    first_at_each_line = {one.mistake.line: one for one in reversed(document.failures)}
    for failure in first_at_each_line.values():
        say(f"\n{failure.mistake}\n  To repeat it: {failure.command}")


def _say_all(blocks: Iterable[Block]) -> None:
    for block in blocks:
        match block:
            case Section():
                if block.has_a_heading:
                    say()
                    say_strongly(block.title)
                _say_all(block.blocks)
            case InTerminal():
                _say_all(block.blocks)
            case Bullets():
                for text in block.texts:
                    say_wrapped(f"- {text}")
            case Lines():
                say_lines(block.texts)
            case Table():
                say()
                say_lines(columns([[block.title, *block.rows[0][1:]], *block.rows[1:]]))
            case Note():
                say(f"\n{block.text}")
            case Chart() | Replay() | OnPage():
                pass
            case _:
                assert_never(block)


def finish(options: Namespace, report: Report, document: Document) -> int:
    """Writes the page and the JSON, and gives the exit status. The text comes first, lest a file cost the results."""
    if options.html:
        output.write_text(options.html, html.page(document), options.overwrite)
    if options.format == "json":
        emit(as_json(report))
    return INTERRUPTED if report.interrupted else int(report.has_failed)
