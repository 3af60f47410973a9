"""The games of a study that hit a mistake in the rules, each with a command that repeats it."""

from argparse import Namespace
from collections.abc import Iterable

from .._base.diagnostics import Diagnostic, as_data
from .._base.shell import command_line
from .._tools.lab.summary import Data
from .._tools.lab.sums import Failure
from .._tools.terminal.screen import say
from .common import Contender, rule_flags


def failure_data(options: Namespace, contender: Contender, players: int, failure: Failure) -> Data:
    words = ["charon", "run", contender.name, "--players", str(players), "--seed", str(failure.seed)]
    words += ["--bots", ",".join(failure.bots), *rule_flags(options, contender.params)]
    return as_data(failure.mistake) | {"game": failure.game, "command": command_line(words)}


def say_failures(mistakes: Iterable[Diagnostic], failures: list[Data]) -> None:
    """The first game that failed at each line."""
    pairs = list(zip(mistakes, failures, strict=True))
    for mistake, failure in {pair[0].line: pair for pair in reversed(pairs)}.values():
        say(f"\n{mistake}\n  To repeat it: {failure['command']}")
