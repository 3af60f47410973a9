"""The one thread that changes a server's match, and the threads in which its bots think.

A request only queues a task, so the match needs no lock, and a slow bot holds nobody up.
"""

import queue
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import Protocol

from .._base.diagnostics import RulesError, UsageError
from .bot_turn import BotTurn
from .match import Match

Task = Callable[[], object]
_SECONDS_BETWEEN_POLLS = 0.2
_SECONDS_BEFORE_RETRY = 3
_SECONDS_TO_FINISH = 10


class Session(Protocol):
    """What a worker works for: the workbench, or a hosted game. Only the worker calls these."""

    def run(self, task: Task) -> None:
        """Does the task, and stores what it changed."""

    def report(self, error: Exception) -> str:
        """Deals with what a task raised, and gives the words for the user."""

    def publish(self) -> None:
        """Sends the pages what has changed."""

    def poll(self) -> Task | None:
        """Called while there is nothing to do. It gives a task if something outside has changed."""

    def match_for_bots(self) -> Match | None:
        """The match, or None while its bots are not to move."""

    def bot_failed(self, error: RulesError | UsageError) -> None: ...


class MatchWorker:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._queue: queue.Queue[Task | None] = queue.Queue()
        self._thinking: set[Match] = set()
        """A match has one bot thinking at a time. One in a match that was replaced holds up no other."""
        self._thread = threading.Thread(target=self._work, daemon=True)

    def start(self) -> None:
        """The first snapshots are published before it returns."""
        self._session.publish()
        self._thread.start()

    def stop(self) -> None:
        """The tasks that are queued are done first."""
        self._queue.put(None)
        self._thread.join(_SECONDS_TO_FINISH)

    def submit(self, task: Task) -> Future[str]:
        """Any thread may call it. Once the task is done and stored, the future gives what went wrong, or ""."""
        problem: Future[str] = Future()
        self._queue.put(partial(self._run, task, problem))
        return problem

    def _work(self) -> None:
        self._attempt(self._start_bot)
        while True:
            try:
                job = self._queue.get(timeout=_SECONDS_BETWEEN_POLLS)
            except queue.Empty:
                self._attempt(self._poll)
                continue
            if job is None:
                return
            job()

    def _run(self, task: Task, problem: Future[str]) -> None:
        problem.set_result(self._attempt(partial(self._session.run, task)))
        self._follow_up()

    def _poll(self) -> None:
        if task := self._session.poll():
            self.submit(task)

    def _follow_up(self) -> None:
        self._attempt(self._session.publish)
        self._attempt(self._start_bot)

    def _attempt(self, task: Task) -> str:
        try:
            task()
        except Exception as error:  # people's work lives in this process, so it must outlive its own faults
            return self._session.report(error)
        return ""

    def _start_bot(self) -> None:
        match = self._session.match_for_bots()
        if match and match not in self._thinking and (turn := match.bot_turn()):
            self._thinking.add(match)
            arguments = (match, turn, _question_to(match, turn.seat))
            threading.Thread(target=self._think, args=arguments, daemon=True).start()

    def _think(self, match: Match, turn: BotTurn, question: object) -> None:
        answer: list[str] | RulesError | UsageError
        try:
            answer = turn.choose()
        except (RulesError, UsageError) as error:
            answer = error

        def deliver() -> None:
            if match is not self._session.match_for_bots() or _question_to(match, turn.seat) != question:
                return
            if isinstance(answer, Exception):
                self._session.bot_failed(answer)
                return
            for move in answer:
                if match.position_of(turn.seat):
                    match.submit(turn.seat, move)

        if self.submit(deliver).result():  # the move could not be stored
            time.sleep(_SECONDS_BEFORE_RETRY)
        self._queue.put(partial(self._start_next_bot, match))

    def _start_next_bot(self, match: Match) -> None:
        self._thinking.discard(match)
        self._attempt(self._start_bot)


def _question_to(match: Match, seat: int) -> object:
    """A bot's answer counts only if this is still what it was when the bot began to think."""
    return match.bots[seat], match.restarts, match.decision_id(seat)
