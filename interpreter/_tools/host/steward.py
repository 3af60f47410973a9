"""Does one thing to the game at a time, on a thread of its own, and then publishes every page."""

import queue
import sys
import threading
import time
import traceback
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import Any

from ..._api import State, rules_of
from ..._base.diagnostics import RulesError, UsageError
from ..._base.wording import printable
from ..._bots.bot import Bot
from ..._bots.named import EXAMPLES
from ..._bots.own import HUMAN, entrants
from ..terminal.match import whole_answer
from .links import HOST, WATCHERS, Links
from .pages import pages
from .party import Party

_SECONDS_BEFORE_ANOTHER_TRY = 3
Task = Callable[[], object]


class Steward:
    """`publish` is given each holder's page."""

    def __init__(self, party: Party, links: Links, publish: Callable[[str, bytes], object], at_the_end: Task) -> None:
        self.party, self.links, self._publish, self._at_the_end = party, links, publish, at_the_end
        self._tasks: queue.Queue[tuple[Task, Future[str]]] = queue.Queue()
        self._is_thinking = self._has_ended = False
        self._told_failure = ""

    def start(self) -> None:
        self._hand_in(lambda: None)
        threading.Thread(target=self._work, daemon=True).start()

    def _hand_in(self, task: Task) -> "Future[str]":
        answer: Future[str] = Future()
        self._tasks.put((task, answer))
        return answer

    def ask(self, token: str, action: str, details: dict[str, Any]) -> "Future[str]":
        """The future gives what was wrong, if anything. It is done once the change is on disk."""
        return self._hand_in(lambda: self.party.change(self._action(self.links.holder_of(token), action, details)))

    def _action(self, holder: str | None, action: str, details: dict[str, Any]) -> Task:
        party, actions = self.party, dict[str, Task]()
        if holder == HOST:
            actions = {
                "renew": partial(self.links.renew, details.get("holder")),
                "hand_to": partial(self._hand_to, details.get("holder"), details.get("player")),
            }
        elif holder and holder != WATCHERS and (seat := int(holder[1:]) - 1) in party.people:
            actions = {
                "move": partial(party.move, seat, str(details.get("move")), details.get("turn")),
                "note": partial(party.pin, seat, details.get("text")),
                "name": partial(party.rename, seat, details.get("name")),
                "take_back": partial(party.propose_take_back, seat),
                "answer": partial(party.answer_take_back, seat, details.get("seat"), details.get("agrees") is True),
            }
        if action not in actions:
            raise UsageError("This link cannot do that.")
        return actions[action]

    def _hand_to(self, holder: object, player: object) -> None:
        game = self.party.match.game
        seats = [f"p{seat + 1}" for seat in range(game.players)]
        if holder not in seats or player not in (HUMAN, *rules_of(game).strategies, *EXAMPLES):
            raise UsageError("Name a seat, and a person or one of the bots on the list.")
        self.party.hand_to(seats.index(str(holder)), entrants([str(player)], game, people=True)[0])

    def _work(self) -> None:
        while True:
            task, answer = self._tasks.get()
            answer.set_result(problem := self._attempt(task))
            if not problem:
                self._attempt(self._go_on)

    def _attempt(self, task: Task) -> str:
        try:
            task()
        except (UsageError, OSError) as error:
            if isinstance(error, UsageError) and self.party.path.name not in str(error):
                return str(error)
            print(printable(f"charon: {error}"), file=sys.stderr)
            return "The host's record cannot be written, so nothing has changed."
        except Exception:  # one fault must not end everybody's evening
            traceback.print_exc()
            return "Something went wrong at the host's."
        return ""

    def _go_on(self) -> None:
        party = self.party
        for holder, page in pages(party, self.links):
            self._publish(holder, page)
        if party.failure != self._told_failure:
            print(party.failure, file=sys.stderr)
        self._told_failure = party.failure
        if party.match.state.over and not self._has_ended:
            self._has_ended = True
            self._at_the_end()
        for seat, bot in enumerate(party.match.bots):
            if bot and not self._is_thinking and (state := party.position_of(seat)):
                self._is_thinking = True
                threading.Thread(target=self._think, args=(seat, bot, state, party.turn_of(seat)), daemon=True).start()

    def _think(self, seat: int, bot: Bot, state: State, turn: str) -> None:
        """A slow bot holds up no note and no person."""
        party, moves, failure = self.party, list[str](), ""
        try:
            moves = whole_answer(bot, state)
        except (RulesError, UsageError) as error:
            failure = str(error)

        def play() -> None:
            for move in moves if party.match.bots[seat] is bot and party.turn_of(seat) == turn else ():
                party.move(seat, move, party.turn_of(seat))

        def arrive() -> None:
            self._is_thinking, party.failure = False, party.failure or failure
            party.change(play)

        if self._hand_in(arrive).result():  # the record could not be written
            time.sleep(_SECONDS_BEFORE_ANOTHER_TRY)
            self._hand_in(lambda: None)
