"""Spreads a study's games over this process, local processes or a Dask cluster, and adds up the batches in order."""

import math
import multiprocessing
import os
import pickle
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import lru_cache, partial
from typing import Any, Generic, Protocol, TypeVar

from ..._api import Game, machine_of
from ..._base.cluster import connected
from ..._base.diagnostics import RulesError, UsageError
from .batch import MOST_GAMES_A_BATCH, BatchResult
from .sums import FailedGame, Sums

_SECONDS_A_BATCH, _SECONDS_WORTH_SHARING = 0.2, 0.5
_MOST_JOBS_ON_WINDOWS = 61  # it waits for at most 63 things at once, and the pool needs two
Submit = Callable[[int, int, bool], Any]
"""Takes a range of games and whether to go native, and gives a future."""


class BrokenInvariant(RulesError):
    """It ends a study, with no figures."""

    def __init__(self, failure: FailedGame) -> None:
        super().__init__([failure.mistake])
        self.failure = failure


class Work(Protocol):
    """A `Study`, or other numbered games that add up to one `Sums` for each of its `games`. It can be pickled."""

    @property
    def games(self) -> list[Game]: ...

    @property
    def size(self) -> int: ...

    def play(self, games: range, native: bool) -> BatchResult: ...


_Work = TypeVar("_Work", bound=Work)
_forked: list[Work] = []


def _play_forked(first: int, end: int, native: bool) -> BatchResult:
    return _forked[0].play(range(first, end), native)


@lru_cache(maxsize=2)
def _unpacked(packed: bytes) -> Work:
    """A worker checks and compiles the rules once, however many batches it plays."""
    study: Work = pickle.loads(packed)
    return study


def play_packed(packed: bytes, first: int, end: int, native: bool) -> BatchResult:
    return _unpacked(packed).play(range(first, end), native)


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C does
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """A parent that is killed cannot end its workers."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


@contextmanager
def _processes(study: Work, jobs: int) -> Iterator[tuple[Submit, int]]:
    """Where it is safe, workers are forked, and so start with the rules already compiled."""
    forks = sys.platform == "linux" and threading.active_count() == 1
    if sys.platform == "win32":
        jobs = min(jobs, _MOST_JOBS_ON_WINDOWS)
    _forked[:] = [study]
    task = (_play_forked,) if forks else (play_packed, pickle.dumps(study))
    others = set(multiprocessing.active_children())
    context = multiprocessing.get_context("fork" if forks else "spawn")
    pool = ProcessPoolExecutor(jobs, context, initializer=_start_worker)
    try:
        yield (lambda *arguments: pool.submit(*task, *arguments)), jobs
    except BrokenExecutor:
        raise UsageError(
            "A worker process was ended from outside, perhaps for lack of memory. Try fewer --jobs."
        ) from None
    finally:
        for worker in set(multiprocessing.active_children()) - others:
            worker.kill()
        # If a worker died while it sent a result, the pool waits for the rest until the pipe has no writer left.
        pool._result_queue._writer.close()  # type: ignore[attr-defined]  # noqa: SLF001
        pool.shutdown()


@contextmanager
def _cluster(study: Work, address: str) -> Iterator[tuple[Submit, int]]:
    """The rules travel with each batch."""
    packed = pickle.dumps(study)
    with connected(address) as cluster:
        yield (lambda *arguments: cluster.submit(partial(play_packed, packed, *arguments))), cluster.threads


class Scheduler(Generic[_Work]):
    """`sums` and `done` cover the games finished so far, which are always the first ones."""

    def __init__(self, study: _Work, on_batch: Callable[[BatchResult], object] = lambda batch: None) -> None:
        self.study = study
        self.on_batch = on_batch
        self.sums = [Sums() for _ in study.games]
        self.done = 0
        self._given_out = 0
        self._end = study.size
        self._deadline = math.inf
        self._fewest = 0
        self._seconds_a_game = _SECONDS_A_BATCH
        self._size = 1

    def play(self, jobs: int = 1, cluster: str | None = None, seconds: float = math.inf, fewest: int = 0) -> None:
        """After `seconds` it starts no more games, once it has started the `fewest`."""
        study, native = self.study, False
        self._deadline = time.perf_counter() + seconds
        self._fewest = fewest
        with ExitStack() as stack:
            while self.done < self._end and not cluster:
                games = self._next(jobs)
                self._take(study.play(games, native))
                ahead = self._seconds_a_game * (self._end - self.done)
                is_timed = self.done > 32 or len(games) > min(8, 0.02 / self._seconds_a_game)
                if self.done < 3 and ahead < 60:
                    continue  # the first games also pay for generating code
                if not native and machine_of(study.games[0]).goes_native(ahead / len(study.games)):
                    native, self._size = True, 1
                elif jobs > 1 and ahead > _SECONDS_WORTH_SHARING and is_timed:
                    break
            if self.done < self._end:
                submit, workers = stack.enter_context(_cluster(study, cluster) if cluster else _processes(study, jobs))
                self._share(submit, workers, native or bool(cluster))

    def _share(self, submit: Submit, workers: int, native: bool) -> None:
        waiting: deque[Any] = deque()
        while self.done < self._end:
            while len(waiting) < 2 * workers + 1 and self._given_out < self._end:
                games = self._next(workers)
                waiting.append(submit(games.start, games.stop, native))
            self._take(waiting.popleft().result())

    def _next(self, workers: int) -> range:
        """Batches grow to a fifth of a second, and shrink near the end so that the workers finish together."""
        left = self._end - self._given_out
        size = min(self._size, left if workers == 1 else max(left // (2 * workers), self._size // 8, 1), left)
        self._given_out += size
        return range(self._given_out - size, self._given_out)

    def _take(self, batch: BatchResult) -> None:
        if batch.broken_invariant:
            raise BrokenInvariant(batch.broken_invariant)
        self._seconds_a_game = max(batch.seconds / len(batch.games), 1e-7)
        self._size = max(1, min(4 * len(batch.games), int(_SECONDS_A_BATCH / self._seconds_a_game), MOST_GAMES_A_BATCH))
        waiting = (self._given_out - batch.games.stop) * self._seconds_a_game
        if time.perf_counter() + waiting / 2 > self._deadline and self._given_out >= self._fewest:
            self._end = self._given_out
        with _uninterrupted():
            for sums, more in zip(self.sums, batch.sums, strict=True):
                sums.add(more)
            self.done = batch.games.stop
            self.on_batch(batch)


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Ctrl-C waits, so that a batch is counted whole or not at all."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    pressed: list[object] = []
    handler = signal.signal(signal.SIGINT, lambda *_: pressed.append(True))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
    if pressed:
        raise KeyboardInterrupt
