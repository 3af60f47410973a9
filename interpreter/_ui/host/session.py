"""What each link may do to a hosted match, and what follows each change."""

import sys
import traceback
from collections.abc import Callable
from concurrent.futures import Future

from ..._agents.specs import bot_specs
from ..._base.diagnostics import RulesError, UsageError
from ..._base.wording import printable
from ..._match.match import Match
from ..._match.updates import Updates
from ..._match.worker import MatchWorker, Task
from ..render.svg.answers import Viewpoint
from ..serving import Arguments
from .again import RulesReader, play_again
from .hosted_match import HostedMatch
from .links import HOST, WATCHERS, Links
from .snapshots import players_on_offer, snapshots, viewpoints

_SECONDS_OF_HEAD_START = 0.05
"""The seats are served before the watchers, however many those are."""


def _set_seat(hosted: HostedMatch, recipient: object, player: object) -> None:
    game = hosted.match.game
    seats = [f"p{seat + 1}" for seat in range(game.players)]
    if recipient not in seats or player not in players_on_offer(hosted.match):
        raise UsageError("Name a seat, and a person or one of the bots on the list.")
    hosted.set_seat(seats.index(str(recipient)), bot_specs([str(player)], game, people=True)[0])


def _answer(hosted: HostedMatch, seat: int | None, given: Arguments) -> None:
    hosted.answer_take_back(seat, given.get("seat"), given.get("agrees") is True)


def _take_back(session: "HostSession", given: Arguments) -> None:
    if given.get("announcement") == session.hosted.announcement.number:  # or else it is a second click
        session.hosted.take_back_as_host()


def _play_again(session: "HostSession", given: Arguments) -> None:
    if given.get("game") == session.hosted.game_number:
        play_again(session.hosted, session.read_rules)


_HOST_ACTIONS: dict[str, Callable[["HostSession", Arguments], None]] = {
    "renew_link": lambda session, given: session.links.renew(given.get("recipient")),
    "set_seat": lambda session, given: _set_seat(session.hosted, given.get("recipient"), given.get("player")),
    "take_back": _take_back,
    "answer": lambda session, given: _answer(session.hosted, None, given),
    "play_again": _play_again,
}
_PLAYER_ACTIONS: dict[str, Callable[[HostedMatch, int, Arguments], None]] = {
    "move": lambda hosted, seat, given: hosted.move(seat, str(given.get("move")), given.get("decision")),
    "take_back": lambda hosted, seat, given: hosted.request_take_back(seat),
    "answer": _answer,
    "resign": lambda hosted, seat, given: hosted.resign(seat),
}
_GUEST_ACTIONS: dict[str, Callable[[HostedMatch, int, Arguments], None]] = {
    "note": lambda hosted, seat, given: hosted.add_note(seat, given.get("text")),
    "name": lambda hosted, seat, given: hosted.rename(seat, given.get("name")),
}
"""A guest can do these even while a bot holds their seat."""


class HostSession:
    """A `Session` for the worker."""

    def __init__(self, hosted: HostedMatch, links: Links, read_rules: RulesReader, on_game_over: Task) -> None:
        self.read_rules = read_rules
        self.hosted: HostedMatch = hosted
        self.links: Links = links
        self.updates = Updates()
        self.viewpoints: dict[str, Viewpoint] = {}
        """For each recipient, as last published. The server's thread reads it."""
        self.worker = MatchWorker(self)
        self._on_game_over = on_game_over
        self._was_over = False
        self._has_changed = True
        self._printed_failure = ""

    def submit(self, token: str, action: str, arguments: Arguments) -> Future[str]:
        # The token is looked up by the worker, since the link may be withdrawn while the action is queued.
        return self.worker.submit(lambda: self._act(self.links.recipient_of(token), action, arguments))

    def _act(self, recipient: str | None, action: str, arguments: Arguments) -> None:
        match = self.hosted.match
        seats = {f"p{seat + 1}": seat for seat in range(match.game.players)}
        if recipient == HOST and action in _HOST_ACTIONS:
            _HOST_ACTIONS[action](self, arguments)
        elif recipient in seats and action in _GUEST_ACTIONS:
            _GUEST_ACTIONS[action](self.hosted, seats[recipient], arguments)
        elif recipient in seats and seats[recipient] in match.people and action in _PLAYER_ACTIONS:
            _PLAYER_ACTIONS[action](self.hosted, seats[recipient], arguments)
        else:
            raise UsageError("This link cannot do that.")

    def run(self, task: Task) -> None:
        with self.hosted.transaction():
            task()
        self._has_changed = True

    def report(self, error: Exception) -> str:
        if not isinstance(error, UsageError | OSError):
            traceback.print_exception(error)
            return "Something went wrong at the host's."
        if isinstance(error, UsageError) and self.hosted.path.name not in str(error):
            return str(error)
        print(printable(f"charon: {error}"), file=sys.stderr)
        return "The host's record cannot be written, so nothing has changed."

    def publish(self) -> None:
        if not self._has_changed:
            return
        self._has_changed = False
        self.viewpoints = viewpoints(self.hosted)
        for recipient, snapshot in snapshots(self.hosted, self.links):
            self.updates.publish(recipient, snapshot, delay=_SECONDS_OF_HEAD_START if recipient == WATCHERS else 0)
        failure = str(self.hosted.match.failure or "")
        if failure and failure != self._printed_failure:
            print(failure, file=sys.stderr)
        self._printed_failure = failure
        if self.hosted.is_over and not self._was_over:
            self._on_game_over()
        self._was_over = self.hosted.is_over

    def poll(self) -> None:
        """Nothing but the guests and the bots changes a hosted match."""

    def match_for_bots(self) -> Match | None:
        return None if self.hosted.is_given_up else self.hosted.match

    def bot_failed(self, error: RulesError | UsageError) -> None:
        self.hosted.match.failure = error
