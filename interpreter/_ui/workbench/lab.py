"""One study at a time, in the background: a comparison, or the whole of `balance`."""

import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from ..._agents.specs import BotSpec
from ..._api import Game, source_of
from ..._authoring.variants.diff import digest
from ..._base.cores import local_cores
from ..._base.diagnostics import RulesError, UsageError
from ..._study.balance import BalanceStudy
from ..._study.balance_report import balance_report
from ..._study.findings.finding import Standing
from ..._study.report import html
from ..._study.report.balance import balance_document, plan_words
from ..._study.report.document import Document
from ..._study.report.matches import match_document
from ..._study.results import BalanceReport, BalanceResult, Failure, Line, Report
from ..._study.running.batch import Study
from ..._study.running.budget import Budget, Effort
from ..._study.running.scheduler import Scheduler
from ..._study.running.sums import FailedGame
from ..._study.simulate import match_report
from .studies import Answer, Change, ExampleGame, KeptStudies, Outcome, WayToWin

_MOST_MISTAKES = 3
_SECONDS_TO_FINISH = 10


class _Cancelled(Exception):
    pass


_Work = Callable[["BackgroundStudy"], tuple[Report, Document]]


class BackgroundStudy:
    """When it ends, or is stopped, what it found is added to `kept`."""

    def __init__(self, title: str, game: Game, work: _Work, kept: KeptStudies) -> None:
        self.title = title
        self.is_cancelled = False
        self._share_done = 0.0
        self._doing = ""
        self._problem = ""
        self._answers: list[str] = []
        self._thread = threading.Thread(target=self._do, args=(game, work, kept), daemon=True)
        self._thread.start()

    @property
    def is_running(self) -> bool:
        return self._thread.is_alive()

    def cancel(self) -> None:
        self.is_cancelled = True

    def finish_early(self) -> None:
        self.cancel()
        self._thread.join(_SECONDS_TO_FINISH)

    def _do(self, game: Game, work: _Work, kept: KeptStudies) -> None:
        try:
            report, document = work(self)
            kept.add(_outcome(self.title, game, report, document), html.page(document))
        except (RulesError, UsageError) as error:
            self._problem = str(error)
        except Exception:
            self._problem = "Something went wrong in the study. The terminal has the details."
            raise

    def advance(self, share: float, doing: str) -> None:
        self._share_done = share
        self._doing = doing
        if self.is_cancelled:
            raise _Cancelled

    def tell(self, answer: str) -> None:
        self._answers = [*self._answers, answer]

    def progress(self) -> dict[str, Any] | None:
        """None once it is among the kept studies."""
        if not (self.is_running or self._problem):
            return None
        return {
            "title": self.title,
            "share_done": self._share_done,
            "doing": self._doing,
            "answers": self._answers,
            "problem": self._problem,
        }


def _outcome(title: str, game: Game, report: Report, document: Document) -> Outcome:
    mistakes = dict.fromkeys(
        f"{one.details['file']}, line {one.details['line']}: {one.mistake.message}." for one in report.failures
    )
    result = report.first if isinstance(report, BalanceReport) else None
    has_doubt = bool(result and result.doubt)
    return Outcome(
        title=title,
        rules=digest(source_of(game)),
        players=game.players,
        warnings=[*document.warnings, *list(mistakes)[:_MOST_MISTAKES]],
        answers=[
            Answer(
                text=one.text,
                standing=one.standing if one.is_a_warning or one.standing == Standing.PROVED else None,
                is_a_warning=not result or one.is_a_warning or (has_doubt and one.topic == "bots"),
            )
            for one in report.findings
        ],
        changes=[Change(text=one.text, set=one.set) for one in result.suggestions] if result else [],
        ways=list(_ways(result)) if result else [],
    )


def _ways(result: BalanceResult) -> Iterator[WayToWin]:
    def way(line: Line, heading: str, text: str) -> WayToWin:
        one = line.example
        game = ExampleGame(seed=one.seed, steps=one.steps, move=one.move, seat=one.seat) if one else None
        return WayToWin(name=line.name, heading=heading, text=text, game=game)

    for line in result.plans:
        if line.standing != Standing.UNSETTLED:
            yield way(line, "Ways to win", plan_words(line, result))
    for line in result.combos:
        yield way(line, "Combinations", line.text)


def _failure(failed: FailedGame) -> Failure:
    return Failure.of(failed, f"The seed was {failed.seed}.")


def _jobs() -> int:
    return max(1, local_cores() - 1)


def start_comparison(games: list[Game], base: str, bot: BotSpec, count: int, kept: KeptStudies) -> BackgroundStudy:
    """`games` are the base, which `base` names, and the changed game."""
    study = Study(games, [bot] * games[0].players, 1, count)

    def work(job: BackgroundStudy) -> tuple[Report, Document]:
        run: Scheduler[Study] = Scheduler(
            study, lambda _: job.advance(run.done / study.size, f"{run.done:,} of {study.size:,} games")
        )
        with suppress(_Cancelled):
            run.play(_jobs())
        failures = [_failure(failed) for sums in run.sums for failed in sums.failures]
        report = match_report(study, run.sums, [base, "your changes"], (), failures, job.is_cancelled)
        return report, match_document(report)

    return BackgroundStudy(f"Your changes against {base}, for {study.players}", games[1], work, kept)


def start_balance(game: Game, seconds: int, kept: KeptStudies) -> BackgroundStudy:
    def work(job: BackgroundStudy) -> tuple[Report, Document]:
        study = BalanceStudy(game, 1, Budget(Effort(None, seconds, _jobs()), job))
        with suppress(_Cancelled):
            study.run()
            job.advance(1, "")
        report = balance_report([study], 1, failures=list(map(_failure, study.failures)), interrupted=job.is_cancelled)
        return report, balance_document(report)

    return BackgroundStudy(f"The balance of {game.name}, for {game.players}", game, work, kept)
