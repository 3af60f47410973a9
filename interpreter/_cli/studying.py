"""`simulate` and `compare`."""

from argparse import Namespace
from contextlib import ExitStack

from .._api import (
    Game,
    rules_of,
)
from .._base import output
from .._base.cores import local_cores
from .._base.diagnostics import UsageError
from .._base.termination import tidying_when_terminated
from .._bots.own import entrants, round_robin
from .._tools.lab import comparison, markup, report, tables
from .._tools.lab.batch import Batch, Study
from .._tools.lab.game_sheet import GameSheet
from .._tools.lab.running import Run
from .._tools.lab.summary import Data, summarise
from .._tools.terminal.screen import say, say_lines, say_strongly, say_wrapped
from .._tools.words.words import columns
from .common import Contender, checked_rules, contenders_of, emit, player_count
from .failures import failure_data, say_failures
from .main import INTERRUPTED
from .progress import bar


def simulate(options: Namespace) -> int:
    return _study(options, [Contender(options.game, options.game, {})])


def compare(options: Namespace) -> int:
    if not options.sweep and len(options.rules) < 2:
        raise UsageError("Name two games or more, or one and a --sweep.")
    return _study(options, contenders_of(options))


def _study(options: Namespace, contenders: list[Contender]) -> int:
    sources = [checked_rules(options, one.name, **one.params) for one in contenders]
    players = player_count(options)
    if players is None:
        players = max(source.rules.players[0] for source in sources)
    elif options.players is None:  # more bots than that make a round robin
        players = min(players, *(source.rules.players[-1] for source in sources))
    games = [Game(source, players, options.engine) for source in sources]
    shared = [
        name for name in rules_of(games[0]).strategies if all(name in rules_of(game).strategies for game in games)
    ]
    names = options.bots or shared[:1] or ["random"]
    seats = [(round_robin if len(names) > players else entrants)(names, game) for game in games][0]
    requirements = [comparison.requirement(text, games) for text in options.require]
    for path in filter(None, (options.csv, options.html)):
        output.check(path, options.overwrite)
    if options.csv and options.html:
        output.check_apart(options.csv, options.html)
    if options.html:
        markup.require_charts()
    study = Study(
        games, seats, 1 if options.seed is None else options.seed, options.games, keeps_rows=bool(options.csv)
    )
    labels = [one.label for one in contenders]
    with tidying_when_terminated(), ExitStack() as files:
        sheet = None
        if options.csv:
            sheet = GameSheet(files.enter_context(output.writing(options.csv, options.overwrite)), study, labels)
        run, interrupted = _played(options, study, sheet)
        data = _results(options, contenders, run, interrupted)
        data["requirements"] = list(comparison.judged(requirements, data.get("variants", [data])))
        if options.format == "text":  # first, so that a file that cannot be written does not cost the results
            _print(data)
            say_failures((one.mistake for sums in run.sums for one in sums.failures), data["failures"])
        files.close()
        if options.html:
            output.write_text(options.html, report.page(data), options.overwrite)
    if options.format == "json":
        emit(data)
    if interrupted:
        return INTERRUPTED
    return int(bool(data["failures"]) or not all(one["holds"] for one in data["requirements"]))


def _results(options: Namespace, contenders: list[Contender], run: Run[Study], interrupted: bool) -> Data:
    study = run.study
    if len(study.games) > 1:
        data = comparison.compare(study, [one.label for one in contenders], run.sums)
    else:
        data = summarise(study, study.games[0], run.sums[0])
    failures = [
        failure_data(options, contenders[failure.variant], study.players, failure)
        for sums in run.sums
        for failure in sums.failures
    ]
    return data | {"seed": study.seed, "interrupted": interrupted, "requirements": [], "failures": failures}


def _played(options: Namespace, study: Study, sheet: GameSheet | None) -> tuple[Run[Study], bool]:
    with bar(study.size, unit=" games") as shown:

        def on_batch(batch: Batch) -> None:
            shown.update(len(batch.games))
            if sheet:
                sheet.add(batch)

        run = Run(study, on_batch)
        try:
            run.play(options.jobs or local_cores(), options.cluster)
        except KeyboardInterrupt:
            return run, True
    return run, False


def say_table(found: tables.Table) -> None:
    say()
    say_lines(columns([[found.title, *found.rows[0][1:]], *found.rows[1:]]))


def _print(data: Data) -> None:
    variants = data.get("variants", [data])
    say_strongly(f"{variants[0]['name']}: {tables.heading(data)}")
    say()
    for text in (*tables.warnings(data), *(finding["text"] for finding in data["findings"])):
        say_wrapped(f"- {text}")
    for variant in variants[1:]:
        found = tables.difference_table(variant, variants[0]["label"])
        say()
        say_strongly(found.title)
        say_lines(variant["rule_changes"] or ["The rules are the same."], 2)
        say_table(found._replace(title=""))
    if len(variants) == 1 and data["games"]:
        for title, rows in tables.win_sections(data):
            say_table(tables.win_table(title, rows))
        say_table(tables.figure_table(data))
        say_table(tables.option_table("Moves", brief := tables.brief_options(data)))
        if len(brief) < len(data["options"]):
            say("\nLong lists of items are in the --html report and in --format json.")
    say_lines(f"Required, and holds: {one['rule']}" for one in data["requirements"] if one["holds"])
