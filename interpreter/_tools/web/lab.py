"""One comparison at a time, played in the background."""

import threading
from typing import Any

from ..._base.cores import local_cores
from ..._base.diagnostics import RulesError, UsageError, as_data
from ..lab import comparison, report
from ..lab.batch import Batch, Study
from ..lab.running import Run


class _Cancelled(Exception):
    pass


class Lab:
    def __init__(self, study: Study) -> None:
        self.study = study
        self.run = Run(study, self._look_up)
        self.page = self.problem = ""
        self.findings: list[str] = []
        self.is_cancelled = False
        self.thread = threading.Thread(target=self._play, daemon=True)
        self.thread.start()

    def _look_up(self, batch: Batch) -> None:
        if self.is_cancelled:
            raise _Cancelled

    def _play(self) -> None:
        try:
            self.run.play(max(1, local_cores() - 1))
        except _Cancelled:
            pass
        except (RulesError, UsageError) as error:
            self.problem = str(error)
            return
        failures = [
            as_data(f.mistake) | {"command": f"The seed was {f.seed}."} for sums in self.run.sums for f in sums.failures
        ]
        data = comparison.compare(self.study, ["the base game", "your changes"], self.run.sums)
        data |= {"seed": self.study.seed, "interrupted": self.is_cancelled, "requirements": [], "failures": failures}
        self.findings = [finding["text"] for finding in data["findings"]]
        self.page = report.page(data)

    def progress(self) -> dict[str, Any]:
        return {
            "done": self.run.done,
            "games": self.study.size,
            "running": self.thread.is_alive(),
            "ready": bool(self.page),
            "findings": self.findings,
            "problem": self.problem,
        }
