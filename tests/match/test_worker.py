"""The worker's thread, its bots, and the updates that it hands to a server."""

import asyncio
import queue

import pytest
from support import loaded

from charon._agents.specs import HUMAN, BotSpec
from charon._base.diagnostics import UsageError
from charon._match import worker as worker_module
from charon._match.match import Match
from charon._match.updates import Updates
from charon._match.worker import MatchWorker


class ToldBot:
    """It thinks until it is told what to answer."""

    def __init__(self):
        self.asked, self.answers = queue.Queue(), queue.Queue()

    def choose(self, seen):
        self.asked.put(seen.legal_moves())
        answer = self.answers.get(timeout=30)
        if isinstance(answer, Exception):
            raise answer
        return answer


class Session:
    def __init__(self):
        self.match = Match(loaded("tic_tac_toe"), 1, [BotSpec(HUMAN), BotSpec("random")])
        self.bot = self.match.bots[1] = ToldBot()
        self.published = queue.Queue()
        self.can_store = True

    def run(self, task):
        with self.match.transaction():
            task()
            if not self.can_store:
                raise OSError("the disk is full")

    def report(self, error):
        return str(error)

    def publish(self):
        self.published.put((self.match.steps[:], self.match.failure))

    def poll(self):
        return None

    def match_for_bots(self):
        return self.match

    def bot_failed(self, error):
        self.match.failure = error

    def wait_for(self, holds):
        while not holds(*(found := self.published.get(timeout=30))):
            pass
        return found


@pytest.fixture
def thinking():
    """A session whose bot is thinking about its answer to `mark A1`."""
    session = Session()
    session.worker = MatchWorker(session)
    session.worker.start()
    session.worker.submit(lambda: session.match.submit(0, "mark A1"))
    session.bot.asked.get(timeout=30)
    yield session
    session.worker.stop()


def test_tasks_are_done_while_a_bot_thinks_and_an_error_stops_nothing(thinking):
    assert thinking.worker.submit(lambda: thinking.match.submit(0, "mark B1")).result(30) == "It is not your move."
    thinking.bot.answers.put("mark B2")
    assert thinking.wait_for(lambda steps, _: len(steps) == 2)[0] == ["p1 mark A1", "p2 mark B2"]


def test_an_answer_to_a_move_that_was_taken_back_is_dropped(thinking):
    thinking.worker.submit(lambda: thinking.match.take_back(0))
    thinking.worker.submit(lambda: thinking.match.submit(0, "mark C3")).result(30)
    thinking.bot.answers.put("mark B2")
    assert "mark A1" in thinking.bot.asked.get(timeout=30)
    thinking.bot.answers.put("mark A1")
    assert thinking.wait_for(lambda steps, _: len(steps) == 2)[0] == ["p1 mark C3", "p2 mark A1"]


def test_a_bot_that_fails_is_reported(thinking):
    thinking.bot.answers.put(UsageError("The bot failed."))
    assert str(thinking.wait_for(lambda _, failure: failure)[1]) == "The bot failed."


def test_a_bots_move_that_could_not_be_stored_is_tried_again(thinking, monkeypatch):
    monkeypatch.setattr(worker_module, "_SECONDS_BEFORE_RETRY", 0)
    thinking.can_store = False
    thinking.bot.answers.put("mark B2")
    thinking.bot.asked.get(timeout=30)
    thinking.can_store = True
    thinking.bot.answers.put("mark C3")
    assert thinking.wait_for(lambda steps, _: len(steps) == 2)[0] == ["p1 mark A1", "p2 mark C3"]


def test_only_a_change_of_its_own_snapshot_is_news_to_a_recipient():
    updates = Updates()
    updates.publish("p1", {"hand": 1})
    tag = updates.news("p1", "").tag

    async def wait_through_three_updates():
        waiting = asyncio.create_task(updates.wait("p1", tag, lambda: True))
        for recipient, hand in (("p2", 2), ("p1", 1), ("p1", 2)):
            await asyncio.sleep(0.01)
            assert not waiting.done()
            await asyncio.to_thread(updates.publish, recipient, {"hand": hand})
        await asyncio.wait_for(waiting, 30)

    asyncio.run(wait_through_three_updates())
    assert updates.news("p1", tag).body == b'{"hand":2}'
