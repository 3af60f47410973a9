"""The studies that have ended. Each is kept in files of its own, so that it outlives a restart."""

import gzip
import json
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, TypedDict

from ..._base import output
from ..._base.diagnostics import UsageError

MOST_KEPT = 10


class Answer(TypedDict):
    text: str
    standing: str | None
    is_a_warning: bool


class Change(TypedDict):
    """`set` is as for `--set`, or None if no change was found."""

    text: str
    set: str | None


class ExampleGame(TypedDict):
    """The first `move` of its steps end with the move that matters, which is that of `seat`."""

    seed: int
    steps: list[str]
    move: int
    seat: int


class WayToWin(TypedDict):
    name: str
    heading: str
    text: str
    game: ExampleGame | None


class Outcome(TypedDict):
    """What the page shows of a report. `rules` is the digest of the rules that were studied."""

    title: str
    rules: str
    players: int
    warnings: list[str]
    answers: list[Answer]
    changes: list[Change]
    ways: list[WayToWin]


class KeptStudies:
    """A study's key is the millisecond at which it ended. Any thread may add one."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._outcomes: dict[int, Outcome] = {}
        for path in folder.glob("*.json"):
            with suppress(ValueError, OSError):
                outcome = json.loads(path.read_bytes())
                if isinstance(outcome, dict) and outcome.keys() == Outcome.__required_keys__:
                    self._outcomes[int(path.stem)] = Outcome(**outcome)  # type: ignore[typeddict-item]

    def __bool__(self) -> bool:
        return bool(self._outcomes)

    def add(self, outcome: Outcome, page: str) -> None:
        """`page` is the full report. The oldest study makes room."""
        key = max(int(time.time() * 1000), max(self._outcomes, default=0) + 1)
        try:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            output.write_bytes(self._page_path(key), gzip.compress(page.encode(errors="replace"), compresslevel=3))
            output.write_text(self._folder / f"{key}.json", json.dumps(outcome))
        except (OSError, UsageError) as error:
            outcome["warnings"].append(f"This study cannot be kept, so a restart loses it. {error}")
        outcomes = self._outcomes | {key: outcome}
        for old in sorted(outcomes)[:-MOST_KEPT]:
            del outcomes[old]
            with suppress(OSError):
                (self._folder / f"{old}.json").unlink()
                self._page_path(old).unlink()
        self._outcomes = outcomes

    def _page_path(self, key: int) -> Path:
        return self._folder / f"{key}.html.gz"

    def gzipped_page(self, key: int) -> bytes | None:
        with suppress(OSError):
            return self._page_path(key).read_bytes() if key in self._outcomes else None
        return None

    def outcome(self, key: object) -> Outcome:
        if not (isinstance(key, int) and (found := self._outcomes.get(key))):
            raise UsageError("That study is no longer kept.")
        return found

    def data(self, rules: str) -> list[dict[str, Any]]:
        """The newest first, and without the steps of their games. `rules` is the digest of the present rules."""
        return [
            {
                **outcome,
                "key": key,
                "is_stale": outcome["rules"] != rules,
                "ways": [{**way, "game": bool(way["game"])} for way in outcome["ways"]],
            }
            for key, outcome in sorted(self._outcomes.items(), reverse=True)
        ]
