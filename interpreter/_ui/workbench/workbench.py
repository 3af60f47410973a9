"""The workbench's state. Its worker changes it, and then stores it and publishes a snapshot of it."""

import sys
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from ..._agents.registry import usual_opponent
from ..._agents.specs import HUMAN
from ..._api import Game, playable, rules_of, source_of
from ..._authoring.variants.diff import digest
from ..._base.diagnostics import IllegalMove, RulesError, UsageError, as_data, marked
from ..._base.rng import fresh_seed
from ..._base.wording import printable
from ..._match.annotations import STUDY, PlayerNote
from ..._match.match import Match, one_person_against_bots
from ..._match.record import fingerprint
from ..._match.updates import Updates
from ..._match.worker import MatchWorker, Task
from ..render.svg.answers import Viewpoint
from ..render.svg.faces import Data
from . import records, recovery
from .cards.listing import Listing
from .forms import parameters
from .lab import BackgroundStudy
from .match import WorkbenchMatch
from .persistence import SavedState, StateStore
from .seating import Seating
from .studies import KeptStudies
from .workspace import LaunchOptions, Workspace

PAGE = "page"
"""The one recipient of the workbench's updates: all tabs show the same."""


class Notice(NamedTuple):
    """`version` is that of the first snapshot to carry it."""

    text: str = ""
    is_problem: bool = False
    version: int = 0


@lru_cache(maxsize=1)
def _digest_of(game: Game) -> str:
    return digest(source_of(game))


class Workbench:
    """A `Session` for the worker."""

    def __init__(self, launch: LaunchOptions, store: StateStore) -> None:
        self.launch = launch
        self.store = store
        self.workspace = Workspace(launch)
        self.folder = self.workspace.folder
        self.updates = Updates()
        self.worker = MatchWorker(self)
        self.notice = Notice()
        self.study: BackgroundStudy | None = None
        self.studies = KeptStudies(store.studies_folder)
        self.cards: Data = {"kinds": [], "misfits": []}
        """The list of cards, as last published. The server's thread reads it."""
        self.card_edits_done: dict[str, object] = {}
        """For each tab, the number of its last edit of a card. Until then, its fields must keep what was typed."""
        self._cards_version = 0
        self.test_results: list[Data] | None = None
        self.snapshot: Data = {}
        self.viewpoint: Viewpoint | None = None
        """What the page shows, as last published. The server's thread reads it."""
        # An open page must not take a new run's notices and cards for those that it has shown.
        self.version = int(time.time() * 1000) if store.recovered else 0
        self.texts: dict[str, tuple[str, int]] = {}
        """Each file's text and revision, as last published. The server's thread reads it."""
        self.latest_edits: dict[str, object] = {}
        """For each file, the last edit to be queued. The server's thread writes it."""
        self._is_reload_due = False
        self._recovered_game: SavedState | None = None
        """The game of the last run, until the rules work well enough to play it."""
        self._seat_first_game()
        self._viewer = self.table.viewer
        self.workspace.test_files()
        self.startup_messages = self._recover()
        self.store_state()

    @property
    def game(self) -> Game:
        return self.table.match.game

    def notify(self, *sentences: str, is_problem: bool = False) -> None:
        self.notice = Notice(" ".join(filter(None, sentences)), is_problem, self.version + 1)

    # Games

    def _seat_first_game(self) -> None:
        launch = self.launch
        game = None
        try:
            if source := self.workspace.read():
                game = playable(source, launch.players, launch.engine)
        except RulesError as error:
            self.workspace.add_mistakes(error)
        self.has_game = game is not None
        if game:
            names = launch.bots or one_person_against_bots(game)
        else:
            game = Game(self.workspace.blank(), None, launch.engine)
            names = [HUMAN]
        self.seating = Seating(self.folder, names, game)
        seed = fresh_seed() if launch.seed is None else launch.seed
        self.table = WorkbenchMatch(game, seed, self.seating.first_seats)
        self._fingerprint = fingerprint(source_of(game))

    def start_game(self, names: list[str], seed: int, replaces_missing_bots: bool = False) -> None:
        game = playable(source_of(self.game), len(names), self.launch.engine)
        seat = self.seating.seats_or_usual if replaces_missing_bots else self.seating.seats
        self.table = WorkbenchMatch(game, seed, seat(names, game))

    def reload(self) -> None:
        """Replays the game under the rules as they now stand. Broken rules leave the last good game on the table."""
        earlier = self.table
        self._is_reload_due = False
        self.test_results = None
        self._cards_version = 0
        if not (source := self.workspace.read()):
            return
        if self.has_game:
            names = earlier.match.seat_names
            wanted = len(names)
        else:
            names = self.launch.bots or [HUMAN]
            wanted = self.launch.players or len(names)
        counts = source.rules.players
        try:
            game = playable(source, min(max(wanted, counts[0]), counts[-1]), self.launch.engine)
            game.start(earlier.match.seed)
        except RulesError as error:
            self.workspace.add_mistakes(error)
            return
        self.table = WorkbenchMatch(game, earlier.match.seed, self.seating.seats_or_usual(names, game))
        self.has_game = True
        self._fingerprint = fingerprint(source)
        if self._recovered_game:
            message = self._play_recovered_game(self._recovered_game)
        else:
            message = self.table.continue_from(earlier)
        self.notify(message, self.workspace.unfitting_message())

    def open_record(self, path: Path) -> None:
        record, has_other_rules = records.read(path, self.workspace, source_of(self.game))
        moved = ""
        if has_other_rules:
            if recovery.has_lost_changes(self._state(), record.rules, record.params):
                moved = self._move_game_aside()
            self.workspace.use_rules_of(record)
        self.reload()
        annotations = record.annotations
        is_hosted = annotations.take_backs is not None
        if marked_move := next((note for note in annotations.notes if note.name == STUDY and not is_hosted), None):
            misfit = self.show_example(record.players, record.seed, record.steps, marked_move)
            self.notify(misfit or f"Opened {path.name}, at the move that matters.", moved)
        else:
            misfit = self._show_game(record.seats, record.seed, record.steps, len(record.steps))
            self.notify(misfit or records.opening_message(path, record, self.table.match), moved)
        self.table.match.annotations.notes = annotations.notes
        self.table.match.annotations.names = annotations.names

    def show_example(self, players: int, seed: int, steps: list[str], note: PlayerNote) -> str:
        """A study's game, from the seat that made the noted move. If it no longer fits the rules, it says so."""
        seats = [HUMAN if seat == note.seat else usual_opponent(self.game) for seat in range(players)]
        misfit = self._show_game(seats, seed, steps, note.step)
        self.table.match.annotations.notes = [note]
        return misfit

    def _show_game(self, seats: list[str], seed: int, steps: list[str], cursor: int) -> str:
        self.start_game(seats, seed, replaces_missing_bots=True)
        self.table.saved_steps = steps
        self.table.is_paused = True
        return self.table.replay(steps, cursor)

    # Surviving a restart

    def _state(self) -> SavedState:
        game = recovery.game_state(self.table, self._fingerprint) if self.has_game else None
        return recovery.saved_state(self.store.flags, self.workspace, self._recovered_game or game)

    def store_state(self) -> None:
        self.store.write(self._state())

    def _recover(self) -> list[str]:
        """Says what came back and what was moved aside. If it fails, the state files stay as they are."""
        states = self.store.recovered
        is_same_game = bool(states) and recovery.is_same_game(states[0], self.store.flags, self.launch)
        if states:
            recovery.restore(states, self.store.flags, self.launch, self.workspace)
            self._recovered_game = states[0].get("game") if is_same_game else None
            with self.reporting_errors():
                self.reload()
        if self.launch.record and not is_same_game:
            with self.reporting_errors():
                self.open_record(self.launch.record)
        messages = []
        for state in states[1:] if is_same_game else states:
            has_lost_changes = recovery.has_lost_changes(state, self.workspace.path, self.workspace.params)
            if has_lost_changes or recovery.has_unsaved_play(state):
                messages.append(recovery.move_aside(state, self.folder.path, self.store.folder))
        messages += recovery.restored_messages(self.workspace)
        if not self.store.is_alone:
            messages.append("Another workbench is running on this game, and its unsaved changes stay there.")
        if messages:
            self.notify(*messages, self.notice.text, is_problem=self.notice.is_problem)
        return messages

    def _play_recovered_game(self, game: SavedState) -> str:
        if len(game["seats"]) not in rules_of(self.game).players:
            message = self._move_game_aside()
        else:
            self.start_game(game["seats"], game["seed"], replaces_missing_bots=True)
            self.table.is_paused = game["paused"]
            self.table.match.annotations.notes = [PlayerNote(*note) for note in game.get("notes", ())]
            self.table.match.annotations.names = dict(game.get("names", ()))
            self.table.saved_steps = game["steps"] if game.get("is_saved") else []
            message = self.table.replay(game["steps"], game["now"])
        self._recovered_game = None
        return message

    def _move_game_aside(self) -> str:
        message = recovery.move_aside(self._state(), self.folder.path, self.store.folder)
        print(printable(f"charon: {message}"), file=sys.stderr)  # the page shows it only for a moment
        return message

    # What the worker calls

    def run(self, task: Task) -> None:
        with self.reporting_errors():
            if self.folder.sync_with_disk() or self._is_reload_due:
                self.reload()
        with self.reporting_errors():
            task()
        self._forget_the_last_viewer()
        with self.reporting_errors():
            self.store_state()

    def _forget_the_last_viewer(self) -> None:
        """An old notice could show the next person a hand."""
        if self.table.viewer != self._viewer:
            self._viewer = self.table.viewer
            if self.notice.version <= self.version:
                self.notify()

    @contextmanager
    def reporting_errors(self) -> Iterator[None]:
        """An error becomes a notice, and what follows the block is still done."""
        try:
            yield
        except Exception as error:
            self.report(error)

    def report(self, error: Exception) -> str:
        if isinstance(error, UsageError | IllegalMove | OSError):
            text = str(error)
        elif isinstance(error, RulesError):
            found = error.diagnostics[0]
            text = f"There is a mistake in {Path(found.file).name}, at line {found.line}."
        else:
            traceback.print_exception(error)
            text = "Something went wrong in the workbench. The terminal has the details."
        self.notify(text, is_problem=True)
        return text

    def publish(self) -> None:
        rules = rules_of(self.game)
        self.version += 1
        if not self._cards_version:
            self._cards_version = self.version
            with suppress(RulesError, UnicodeError):  # the files cannot be read, so the last list stays
                workspace = self.workspace
                self.cards = Listing(workspace.cards, workspace.fitting_params, workspace.diagnostics).data()
        self.viewpoint = Viewpoint(self.table.match.state, self.table.viewer, True, {})
        self.texts = {name: (draft.text, draft.revision) for name, draft in self.folder.shown().items()}
        self.snapshot = {
            "version": self.version,
            "title": self.game.name if self.has_game else self.workspace.path.name,
            "doc": rules.doc,
            "has_game": self.has_game,
            "player_counts": list(rules.players),
            "bots": self.seating.names(self.game),
            "params": parameters(self.game, self.workspace.params),
            "files": self.folder.listing(),
            "records": self.folder.files_with_suffix(".record"),
            "diagnostics": [as_data(found) | {"width": marked(found)[1]} for found in self.workspace.all_diagnostics()],
            "tests": self.test_results,
            "cards_version": self._cards_version,
            "card_edits_done": dict(self.card_edits_done),
            "unsaved": self.workspace.unsaved_names,
            "notice": self.notice._asdict(),
            "table": self.table.data(),
            **self._studies_data(),
        }
        self.updates.publish(PAGE, self.snapshot)

    def _studies_data(self) -> Data:
        running = self.study.progress() if self.study else None  # first, since a study is kept before it ends
        return {"running": running, "studies": self.studies.data(_digest_of(self.game)) if self.studies else []}

    def poll(self) -> Task | None:
        studies = self._studies_data()
        if any(self.snapshot[key] != value for key, value in studies.items()):
            self.snapshot |= studies
            self.updates.publish(PAGE, self.snapshot)
        if not self.folder.sync_with_disk():
            return None
        self._is_reload_due = True  # so that it is done before any task that was queued meanwhile
        return lambda: None

    def match_for_bots(self) -> Match | None:
        return self.table.match if self.table.may_bots_move else None

    def bot_failed(self, error: RulesError | UsageError) -> None:
        self.table.pause(True)
        reason = "The bot could not choose: the rules fail in its search."
        self.notify(str(error) if isinstance(error, UsageError) else reason, is_problem=True)
