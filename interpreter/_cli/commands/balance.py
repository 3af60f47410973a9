"""`balance`."""

from argparse import Namespace
from contextlib import suppress

from ..._api import playable
from ..._base import output
from ..._base.cores import local_cores
from ..._base.termination import tidying_when_terminated
from ..._machine.machine import check_engine
from ..._study.balance import BalanceStudy
from ..._study.balance_report import balance_report
from ..._study.report import html
from ..._study.report.balance import balance_document
from ..._study.requirements import of_a_study
from ..._study.running.budget import USUAL_SECONDS, Budget, Effort
from ..._ui.terminal.screen import say
from ..common import checked_rules, contenders_of
from ..documents import failure_of, finish, say_document
from ..keeping import keep, name_records, prepare_folder
from ..progress import progress


def effort_of(options: Namespace, studies: int = 1) -> Effort:
    check_engine("native")
    seconds = options.seconds or USUAL_SECONDS * studies
    return Effort(options.games, seconds, options.jobs or local_cores(), options.cluster)


def main(options: Namespace) -> int:
    contenders, seed = contenders_of(options), 1 if options.seed is None else options.seed
    sources = [checked_rules(options, one.name, **one.params) for one in contenders]
    players = max(source.rules.players[0] for source in sources) if options.players is None else options.players
    effort = effort_of(options, len(sources))
    games = [playable(source, players, "native", with_invariants=True) for source in sources]
    requirements = [of_a_study(text, games, "--require") for text in options.require]
    if options.keep:
        prepare_folder(options.keep, options.overwrite)
    if options.html:
        output.check(options.html, options.overwrite)
        html.require_charts()
    studies, interrupted = list[BalanceStudy](), True
    with tidying_when_terminated(), progress() as watcher, suppress(KeyboardInterrupt):
        budget = Budget(effort, watcher)
        time = f"{effort.games:,} games" if effort.games else f"{effort.seconds:.0f} seconds"
        for contender, game in zip(contenders, games, strict=True):
            studies.append(BalanceStudy(game, seed, budget, 1 / len(games)))
            if len(studies) == 1:
                watcher.tell(f"This takes up to about {time}. Ctrl-C stops, and reports what is known. First answers:")
            if len(studies) == 1 and requirements and not effort.games:
                watcher.tell(
                    "charon: Without --games, a run cannot be repeated, so --require may pass and fail by turns."
                )
            if len(games) > 1:
                watcher.tell(f"{contender.label}:")
            studies[-1].run()
        interrupted = False
    if not studies:
        raise KeyboardInterrupt
    pairs = list(zip(contenders, studies, strict=False))
    failures = [failure_of(options, one, players, failed) for one, study in pairs for failed in study.failures]
    report = balance_report(studies, seed, [one.label for one in contenders], requirements, failures, interrupted)
    results = report.variants or [report.first]
    prefixes = [f"variant-{at}-" if at else "" for at in range(len(results))]
    for result, prefix in zip(results, prefixes, strict=True) if options.keep else ():
        name_records(result, options.keep, prefix)
    document = balance_document(report)
    if options.format == "text":
        say_document(document)
        if not effort.games and not interrupted:
            about = round(report.games, 2 - len(str(report.games)))
            say(f"\nThe figures are in --html and --format json. For a run that can be repeated, give --games {about}.")
    for (contender, study), result, prefix in zip(pairs, results, prefixes, strict=True) if options.keep else ():
        keep(options, contender, study.game, result, prefix)
    return finish(options, report, document)
