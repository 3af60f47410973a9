"""One study at a time, in the background: a comparison, or the whole of `balance`."""

import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from ..._api import Game
from ..._base.cores import local_cores
from ..._base.diagnostics import RulesError, UsageError, as_data
from ..balance import report as balance_report
from ..balance import tables as balance_tables
from ..balance.bench import Bench, Effort
from ..balance.results import Results
from ..balance.study import SHARES, Balance
from ..lab import comparison, report, tables
from ..lab.batch import Study
from ..lab.running import Run
from ..lab.summary import Data
from ..lab.sums import Failure

_STEPS = 1000


class _Cancelled(Exception):
    pass


def _failure_data(failure: Failure) -> Data:
    return as_data(failure.mistake) | {"command": f"The seed was {failure.seed}."}


class Lab:
    """`is_stale` is for whoever changes the rules to set."""

    def __init__(self, title: str, size: int, work: Callable[["Lab"], None]) -> None:
        self.title, self.size, self.done, self.doing = title, size, 0, ""
        self.page = self.problem = ""
        self.findings: list[str] = []
        self.warnings: list[str] = []
        self.is_cancelled = self.is_stale = False
        self._thread = threading.Thread(target=self._do, args=(work,), daemon=True)
        self._thread.start()

    def _do(self, work: Callable[["Lab"], None]) -> None:
        try:
            work(self)
        except (RulesError, UsageError) as error:
            self.problem = str(error)

    def advance(self, share: float, doing: str) -> None:
        self.done, self.doing = round(share * self.size), doing
        if self.is_cancelled:
            raise _Cancelled

    def tell(self, answer: str) -> None:
        self.findings = [*self.findings, answer]

    def finish(self, data: Data, warnings: list[str], page: str) -> None:
        mistakes = dict.fromkeys(f"{one['file']}, line {one['line']}: {one['message']}." for one in data["failures"])
        self.findings = [finding["text"] for finding in data["findings"]]
        self.warnings, self.page = [*warnings, *list(mistakes)[:3]], page

    def progress(self) -> dict[str, Any]:
        return {
            "title": self.title,
            "done": self.done,
            "games": self.size,
            "doing": self.doing,
            "running": self._thread.is_alive(),
            "ready": bool(self.page),
            "stale": self.is_stale,
            "findings": self.findings,
            "warnings": self.warnings,
            "problem": self.problem,
        }


def _jobs() -> int:
    return max(1, local_cores() - 1)


def comparing(study: Study, base: str) -> Lab:
    def work(lab: Lab) -> None:
        run: Run[Study] = Run(
            study, lambda _: lab.advance(run.done / study.size, f"{run.done:,} of {study.size:,} games")
        )
        with suppress(_Cancelled):
            run.play(_jobs())
        data = comparison.compare(study, [base, "your changes"], run.sums)
        data |= {"seed": study.seed, "interrupted": lab.is_cancelled, "requirements": []}
        data["failures"] = [_failure_data(failure) for sums in run.sums for failure in sums.failures]
        lab.finish(data, tables.warnings(data), report.page(data))

    return Lab(f"Your changes against {base}, for {study.players}", study.size, work)


def balancing(game: Game, seconds: int) -> Lab:
    def work(lab: Lab) -> None:
        study = Balance(game, 1, bench := Bench(Effort(None, seconds, _jobs()), SHARES, lab))
        with suppress(_Cancelled):
            study.run()
            lab.advance(1, "")
        data = Results(study).data() | {"seed": 1, "games": bench.games, "interrupted": lab.is_cancelled}
        data |= {"requirements": [], "failures": list(map(_failure_data, study.failures))}
        lab.finish(data, balance_tables.warnings(data), balance_report.page(data))

    return Lab(f"The balance of {game.name}, for {game.players}", _STEPS, work)
