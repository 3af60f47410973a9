"""What `simulate` and `compare` share."""

from argparse import Namespace
from contextlib import ExitStack
from dataclasses import replace

from .._agents.specs import bot_specs, round_robin
from .._api import playable, rules_of
from .._base import output
from .._base.cores import local_cores
from .._base.diagnostics import RulesError
from .._base.termination import tidying_when_terminated
from .._study.report import html
from .._study.report.matches import match_document
from .._study.requirements import of_a_match
from .._study.running.batch import BatchResult, Study
from .._study.running.game_sheet import GameSheet
from .._study.running.scheduler import BrokenInvariant, Scheduler
from .._study.simulate import match_report
from .common import Contender, checked_rules, player_count
from .documents import failure_of, finish, say_document
from .progress import bar


def run_study(options: Namespace, contenders: list[Contender]) -> int:
    sources = [checked_rules(options, one.name, **one.params) for one in contenders]
    players = player_count(options)
    if players is None:
        players = max(source.rules.players[0] for source in sources)
    elif options.players is None:  # more bots than that make a round robin
        players = min(players, *(source.rules.players[-1] for source in sources))
    games = [playable(source, players, options.engine) for source in sources]
    shared = [
        name for name in rules_of(games[0]).strategies if all(name in rules_of(game).strategies for game in games)
    ]
    names = options.bots or shared[:1] or ["random"]
    seats = [(round_robin if len(names) > players else bot_specs)(names, game) for game in games][0]
    requirements = [of_a_match(text, games) for text in options.require]
    for path in filter(None, (options.csv, options.html)):
        output.check(path, options.overwrite)
    if options.csv and options.html:
        output.check_apart(options.csv, options.html)
    if options.html:
        html.require_charts()
    study = Study(
        games, seats, 1 if options.seed is None else options.seed, options.games, keeps_rows=bool(options.csv)
    )
    labels = [one.label for one in contenders]
    with tidying_when_terminated(), ExitStack() as files:
        sheet = None
        if options.csv:
            sheet = GameSheet(files.enter_context(output.writing(options.csv, options.overwrite)), study, labels)
        try:
            run, interrupted = _played(options, study, sheet)
        except BrokenInvariant as error:
            failure = error.failure
            command = failure_of(options, contenders[failure.variant], players, failure).command
            hint = f"{failure.mistake.hint}\nTo repeat it: {command}"
            raise RulesError([replace(failure.mistake, hint=hint)]) from None
        failed = [failure for sums in run.sums for failure in sums.failures]
        failures = [failure_of(options, contenders[one.variant], players, one) for one in failed]
        report = match_report(study, run.sums, labels, requirements, failures, interrupted)
        document = match_document(report)
        if options.format == "text":
            say_document(document)
        files.close()
        return finish(options, report, document)


def _played(options: Namespace, study: Study, sheet: GameSheet | None) -> tuple[Scheduler[Study], bool]:
    with bar(study.size, unit=" games") as shown:

        def on_batch(batch: BatchResult) -> None:
            shown.update(len(batch.games))
            if sheet:
                sheet.add(batch)

        run = Scheduler(study, on_batch)
        try:
            run.play(options.jobs or local_cores(), options.cluster)
        except KeyboardInterrupt:
            return run, True
    return run, False
