"""The workbench's state. One thread changes it, and publishes a snapshot for the page after each change."""

import queue
import threading
import time
import traceback
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from ..._api import Game, rules_of, source_of
from ..._base import output
from ..._base.chance import fresh_seed
from ..._base.diagnostics import IllegalMove, RulesError, UsageError, as_data, marked
from ..._bots.named import usual_opponent
from ..._bots.own import HUMAN, entrants
from ..._compiler.checked import Checked
from ..._machine.machine import check_engine
from ..lab.batch import Study
from . import lab, records, resuming
from .keeping import Keeper
from .rulebook import Rulebook, Setup
from .seating import Seating
from .settings import item_form, parameters
from .sitting import Sitting

_SECONDS_BETWEEN_LOOKS = 0.2
_MOST_GAMES, _MOST_SECONDS = 1_000_000, 36_000
Details = dict[str, Any]


class Workbench:
    """Each `do_` method is an action that the page may ask for."""

    def __init__(self, setup: Setup, keeper: Keeper) -> None:
        self.setup, self.keeper, self.rulebook = setup, keeper, Rulebook(setup)
        self.folder, source = self.rulebook.folder, self.rulebook.read()
        self.has_game = source is not None
        game = Game(source or self.rulebook.blank(), setup.players if source else None, setup.engine)
        names = (setup.bots or [HUMAN] + [usual_opponent(game)] * (game.players - 1)) if source else [HUMAN]
        seats = entrants(names, game, people=True)
        self.seating = Seating(self.folder, seats)
        self.sitting = Sitting(game, fresh_seed() if setup.seed is None else setup.seed, seats)
        self.notice = {"text": "", "is_problem": False, "number": 0}
        self.lab: lab.Lab | None = None
        self.form: Details | None = None
        self.tests: list[Details] | None = None
        self.snapshot: Details = {"version": int(time.time() * 1000) if keeper.kept else 0}
        """An open page must not take a new run's version for one that it knows."""
        self.texts: dict[object, tuple[str, int]] = {}
        self.pictures: dict[str, Path] = {}
        self._tasks: queue.Queue[Callable[[], object] | None] = queue.Queue()
        self._latest_edits: dict[object, object] = {}
        self.rulebook.test_files()
        self._attempt(self._resume)
        self._publish()
        threading.Thread(target=self._work, daemon=True).start()

    def _resume(self) -> None:
        kept = self.keeper.kept
        if resuming.restore_rules(kept, self.setup, self.rulebook):
            self._reload()
        if self.setup.record:
            self._open(self.setup.record)
        elif resuming.has_same_flags(kept, self.setup) and self.has_game and (game := kept.get("game")):
            self._start(game["seats"], game["seed"], is_strict=False)
            self.sitting.is_paused = game["paused"]
            self._say(self.sitting.resume(game["steps"], game["now"]))

    def ask(self, action: str, details: Details) -> bool:
        if handler := getattr(self, f"do_{action}", None):
            if action == "edit":
                self._latest_edits[str(details.get("file"))] = details
            self._tasks.put(partial(handler, details))
        return handler is not None

    def close(self) -> None:
        self._tasks.put(None)
        self.do_stop_comparing({})

    def _work(self) -> None:
        while True:
            self.sitting.think(self._tasks.put)
            try:
                task = self._tasks.get(timeout=_SECONDS_BETWEEN_LOOKS)
            except queue.Empty:
                if not self.folder.take_up_changes():
                    continue
                task = self._reload
            if task is None:
                return
            if task != self._reload and self.folder.take_up_changes():
                self._attempt(self._reload)
            self._attempt(task)
            self._attempt(self._publish)

    def _attempt(self, step: Callable[[], object]) -> None:
        try:
            step()
        except (UsageError, IllegalMove, OSError) as error:
            self._say(str(error), is_problem=True)
        except RulesError as error:
            found = error.diagnostics[0]
            self._say(f"There is a mistake in {Path(found.file).name}, at line {found.line}.", is_problem=True)
        except Exception:  # the user's unsaved edits live here, so the workbench must outlive its own faults
            traceback.print_exc()
            self._say("Something went wrong in the workbench. The terminal has the details.", is_problem=True)

    def _say(self, text: str, is_problem: bool = False) -> None:
        self.notice = {"text": text, "is_problem": is_problem, "number": self.snapshot["version"] + 1}

    def _publish(self) -> None:
        game, version = self.sitting.match.game, self.snapshot["version"] + 1
        self.keeper.keep(resuming.work_of(self.setup, self.rulebook, self.sitting if self.has_game else None))
        self.texts = {name: (draft.text, draft.revision) for name, draft in self.folder.shown().items()}
        self.pictures = rules_of(game).display.pictures
        self.snapshot = {
            "version": version,
            "title": game.name if self.has_game else self.rulebook.path.name,
            "doc": rules_of(game).doc,
            "has_game": self.has_game,
            "player_counts": list(rules_of(game).players),
            "bots": self.seating.names(game),
            "params": parameters(game, self.rulebook.params),
            "files": self.folder.listing(),
            "records": self.folder.others(".record"),
            "diagnostics": [as_data(found) | {"width": marked(found)[1]} for found in self.rulebook.diagnostics],
            "tests": self.tests,
            "form": self.form,
            "notice": self.notice,
            "table": self.sitting.data(),
        }

    def _reload(self) -> None:
        """Broken rules leave the last good game on the table."""
        earlier, self.tests = self.sitting, None
        if self.lab:
            self.lab.is_stale = True
        if not (source := self.rulebook.read()):
            return
        names = [seat.name for seat in earlier.match.seats] if self.has_game else self.setup.bots or [HUMAN]
        counts, wanted = source.rules.players, len(names) if self.has_game else self.setup.players or len(names)
        try:
            game = Game(source, min(max(wanted, counts[0]), counts[-1]), self.setup.engine)
            game.start(earlier.match.seed)
        except RulesError as error:
            self.rulebook.diagnostics = error.diagnostics + self.rulebook.diagnostics
            return
        self.sitting, self.has_game = (
            Sitting(game, earlier.match.seed, self.seating.as_far_as_may_be(names, game)),
            True,
        )
        self._say(f"{self.sitting.go_on_from(earlier)} {self.rulebook.said_of_waiting()}".strip())

    def _start(self, names: list[str], seed: int, is_strict: bool = True) -> None:
        game = Game(source_of(self.sitting.match.game), len(names), self.setup.engine)
        seats = self.seating.seats(names, game) if is_strict else self.seating.as_far_as_may_be(names, game)
        self.sitting = Sitting(game, seed, seats)

    def _current(self) -> Checked:
        if self.rulebook.is_broken:
            raise UsageError("Mend the mistakes in the rules first.")
        return source_of(self.sitting.match.game)

    def do_move(self, details: Details) -> None:
        if details.get("after") == self.snapshot["table"]["moves_made"]:  # or else it is a second click on an old page
            self.sitting.move(str(details.get("move")))

    def do_back(self, details: Details) -> None:
        self.sitting.back()

    def do_take_back(self, details: Details) -> None:
        self.sitting.take_back()

    def do_forward(self, details: Details) -> None:
        self.sitting.forward() if self.sitting.future else self.sitting.think(self._tasks.put, once=True)

    def do_go_to(self, details: Details) -> None:
        if isinstance(step := details.get("step"), int):
            self.sitting.resume(self.sitting.whole_game, step)
            self.sitting.looking = None

    def do_pause(self, details: Details) -> None:
        self.sitting.is_paused = bool(details.get("paused"))
        self.sitting.future = self.sitting.future if self.sitting.is_paused else []

    def do_take_over(self, details: Details) -> None:
        self.sitting.take_over()

    def do_why(self, details: Details) -> None:
        self.sitting.explain()

    def do_because(self, details: Details) -> None:
        self.sitting.explain_line(details.get("line"))

    def do_whole_log(self, details: Details) -> None:
        self.sitting.shows_whole_log = True

    def do_new_game(self, details: Details) -> None:
        names, seed = details.get("seats"), str(details.get("seed") or "").strip().replace("_", "")
        if not isinstance(names, list) or seed and not (seed.isascii() and seed.isdigit() and len(seed) < 21):
            raise UsageError("A seed is a whole number.")
        start = partial(self._start, list(map(str, names)), int(seed) if seed else fresh_seed())
        game = Game(source_of(self.sitting.match.game), len(names), self.setup.engine)
        if self.seating.starts_learning(list(map(str, names)), game, start, self._tasks.put):
            self._say("A bot is learning the game. The new game starts in about a minute.")
        else:
            start()

    def do_edit(self, details: Details) -> None:
        self.folder.named(details.get("file")).edit(
            str(details.get("text")), details.get("revision"), details.get("tab")
        )
        if self._latest_edits.get(str(details.get("file")), details) is details:
            self._reload()

    def do_resolve(self, details: Details) -> None:
        self.folder.named(details.get("file")).resolve(details.get("keep"))
        self._reload()

    def do_revert(self, details: Details) -> None:
        self.folder.named(details.get("file")).revert()
        self._reload()

    def do_set(self, details: Details) -> None:
        several = details.get("values")
        self.rulebook.set(several if isinstance(several, dict) else {str(details.get("name")): details.get("value")})
        self._reload()

    def do_open_item(self, details: Details) -> None:
        form = item_form(self.sitting.match.game, details.get("kind"), details.get("name"))
        self.form = form | {"tab": details.get("tab"), "number": self.snapshot["version"]}

    def do_test(self, details: Details) -> None:
        self.tests = self.rulebook.run_tests()

    def do_save(self, details: Details) -> None:
        """With `text`, what is saved is what that page shows."""
        draft = self.folder.named(details.get("file"))
        if "text" in details and details["text"] != draft.text:
            draft.edit(str(details["text"]), details.get("revision"), details.get("tab"))
            self._reload()
        self.folder.save(draft)
        self._say(f"Saved {draft.path.name}.")

    def do_save_variant(self, details: Details) -> None:
        path = self.folder.new_path(details.get("name"), ".yaml")
        output.write_text(path, self.rulebook.as_variant(path, self._current()))
        self._say(f"Saved {path.name}.")

    def do_save_game(self, details: Details) -> None:
        self._say(records.save(details.get("name"), self.rulebook, self.sitting))

    def do_open_game(self, details: Details) -> None:
        if (name := details.get("name")) not in self.folder.others(".record"):
            raise UsageError("There is no such saved game in the folder.")
        self._open(self.folder.path / str(name))

    def _open(self, path: Path) -> None:
        record, notes = records.take_up(path, self.rulebook, source_of(self.sitting.match.game))
        self._reload()
        self._start(record.bots, record.seed, is_strict=False)
        self.sitting.notes, self.sitting.is_paused = notes, True
        self._say(self.sitting.resume(record.steps, len(record.steps)) or f"Opened {path.name}.")

    def do_compare(self, details: Details) -> None:
        count, current, players = details.get("games"), self._current(), self.sitting.match.game.players
        if not (isinstance(count, int) and 1 <= count <= _MOST_GAMES):
            raise UsageError(f"The number of games runs from 1 to {_MOST_GAMES:,}.")
        name, base = self.rulebook.base(details.get("base"), current)
        games = [Game(source, players, self.setup.engine) for source in (base, current)]
        seats = [self.seating.seats([str(details.get("bot")).replace(HUMAN, "random")], game) for game in games][0]
        self.do_stop_comparing(details)
        self.lab = lab.comparing(Study(games, seats * players, 1, count), name)

    def do_balance(self, details: Details) -> None:
        if not (isinstance(seconds := details.get("seconds"), int) and 1 <= seconds <= _MOST_SECONDS):
            raise UsageError(f"The seconds run from 1 to {_MOST_SECONDS:,}.")
        check_engine("native")
        game = Game(self._current(), self.sitting.match.game.players, "native")
        self.do_stop_comparing(details)
        self.lab = lab.balancing(game, seconds)

    def do_stop_comparing(self, details: Details) -> None:
        if self.lab:
            self.lab.is_cancelled = True
