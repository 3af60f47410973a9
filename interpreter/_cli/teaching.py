"""`learn`."""

import sys
from argparse import Namespace
from pathlib import Path

from .._api import Game
from .._base import inputs, output
from .._base.cores import local_cores
from .._base.diagnostics import UsageError
from .._base.shell import command_line
from .._base.wording import counted, printable
from .._bots.learning import course
from .._bots.learning.bot_file import bytes_of, parsed
from .._bots.named import is_a_bot_file
from .._tools.terminal.screen import say_wrapped
from .common import checked_rules, emit, rule_flags
from .main import INTERRUPTED


def learn(options: Namespace) -> int:
    if not is_a_bot_file(str(options.output)):
        raise UsageError(f"A bot's file ends in .bot, as in `--output {options.output.stem or 'strong'}.bot`.")
    game = Game(checked_rules(options, options.game), options.players, "native")
    start = parsed(options.start, bytes_of(options.start)) if options.start else None
    if options.start and not inputs.are_one_file(Path(options.start), options.output):
        inputs.add(Path(options.start))
    output.check(options.output, options.overwrite)
    seed, seconds = 1 if options.seed is None else options.seed, options.seconds or course.USUAL_SECONDS
    _tell(f"Learning {game.name} for {counted(game.players, 'player')}. Ctrl-C stops, and keeps the best bot so far.")
    _tell("Each test seats the learner among copies of its best so far. In brackets is how that best fares there.")
    outcome = course.learn(game, course.Plan(options.games, seconds, seed, options.jobs or local_cores(), start), _show)
    output.write_text(options.output, outcome.bot.text(), options.overwrite)
    if options.format == "json":
        tests = [
            test._asdict() | {"learner": test.learner._asdict(), "best": test.best._asdict()} for test in outcome.tests
        ]
        totals = {"games": outcome.games, "seconds": round(outcome.seconds, 2), "unfinished": outcome.unfinished}
        emit(
            totals
            | {"output": str(options.output), "seed": seed, "interrupted": outcome.was_interrupted, "tests": tests}
        )
    else:
        _sum_up(options, game, outcome)
    return INTERRUPTED if outcome.was_interrupted else 0


def _tell(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


def _show(test: course.Test) -> None:
    now, best = test.learner, test.best
    scores = f"  scores {now.score:.1f} ({best.score:.1f})" if now.score or best.score else ""
    wins = f"wins {now.wins:4.0%} ({best.wins:.0%}) of {test.played:,}"
    verdict = "" if test.is_kept else "  worse, so not kept"
    _tell(f"{test.games:>11,} games {test.seconds:4.0f} s  {wins}{scores}{verdict}")


def _sum_up(options: Namespace, game: Game, outcome: course.Outcome) -> None:
    say_wrapped(
        f"{options.output} has learned from {counted(outcome.games, 'game')}, in {outcome.seconds:.0f} seconds."
    )
    if outcome.unfinished:
        say_wrapped(
            f"{outcome.unfinished:,} of them met a mistake in the rules or went on too long, and counted as lost for "
            "all. `charon simulate` with this bot shows any mistake that it still meets."
        )
    words = ["charon", "simulate", options.game, "--players", str(game.players), "--bots", str(options.output)]
    words += rule_flags(options)
    print(printable(f"Try it: {command_line(words)}"))
