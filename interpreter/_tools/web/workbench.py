"""The workbench's state. One thread changes it, and publishes a snapshot for the page after each change."""

import queue
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from ..._api import (
    Game,
    rules_of,
    source_of,
)
from ..._base import output
from ..._base.chance import fresh_seed
from ..._base.diagnostics import Diagnostic, IllegalMove, Report, RulesError, UsageError, as_data, marked
from ..._bots.learning.kept import LEARNED
from ..._bots.named import EXAMPLES, guide_in, is_a_bot_file, usual_opponent
from ..._bots.own import HUMAN, Entrant, entrants
from ..._compiler.checked import Checked, checked, examine
from ..._source.merge.files import Files, name_from
from ..._source.read.nodes import as_mapping
from ..._source.read.yaml_tree import read_yaml
from ..lab.batch import Study
from ..terminal.record import Record, fingerprint
from ..terminal.recorder import record_text
from ..variants.diff import differences
from ..variants.show import param_rows
from ..variants.variant_of import variant_text
from .folder import Folder
from .lab import Lab
from .sitting import Sitting

_SECONDS_BETWEEN_LOOKS = 0.3
_MOST_GAMES = 1_000_000


@dataclass
class Setup:
    rules: Path
    variants: list[Path]
    allowed: list[Path]
    engine: str | None
    players: int | None
    seed: int | None
    bots: list[str] | None
    params: dict[str, object]


class Workbench:
    """Each `do_` method is an action that the page may ask for."""

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        source = checked(setup.rules, setup.variants, setup.params, files := Files(setup.allowed))
        self.folder = Folder(setup.rules, setup.allowed, files.read)
        self.original = checked(setup.rules, files=Files(setup.allowed))
        game = Game(source, setup.players, setup.engine)
        seats = entrants(setup.bots or [HUMAN] + [usual_opponent(game)] * (game.players - 1), game, people=True)
        self.own_bots = {seat.name: seat for seat in seats if seat.source is not None}
        self.sitting = Sitting(game, fresh_seed() if setup.seed is None else setup.seed, seats)
        self.diagnostics: list[Diagnostic] = examine(
            setup.rules, setup.variants, setup.params, self.folder.files()
        ).diagnostics
        self.notice = {"text": "", "is_problem": False, "number": 0}
        self.lab: Lab | None = None
        self.snapshot: dict[str, Any] = {"version": 0}
        self.texts: dict[object, str | None] = {}
        self._tasks: queue.Queue[Callable[[], object] | None] = queue.Queue()
        self._latest_edits: dict[object, object] = {}
        self._publish()
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    def ask(self, action: str, details: dict[str, Any]) -> bool:
        if handler := getattr(self, f"do_{action}", None):
            if action == "edit":
                self._latest_edits[str(details.get("file"))] = details
            self._tasks.put(partial(handler, details))
        return handler is not None

    def close(self) -> None:
        self._tasks.put(None)
        if self.lab:
            self.lab.is_cancelled = True

    def _work(self) -> None:
        while True:
            self.sitting.think(self._tasks.put)
            try:
                task = self._tasks.get(timeout=_SECONDS_BETWEEN_LOOKS)
            except queue.Empty:
                if not self.folder.take_up_changes():
                    continue
                task = self._take_up_rules
            if task is None:
                return
            for step in (task, self._publish):
                try:
                    step()
                except (UsageError, IllegalMove, OSError) as error:
                    self._say(str(error), is_problem=True)
                except RulesError as error:
                    self._say(f"The rules have a mistake at line {error.diagnostics[0].line}.", is_problem=True)
                except Exception:  # the user's unsaved edits live here, so the workbench must outlive its own faults
                    traceback.print_exc()
                    self._say("Something went wrong in the workbench. The terminal has the details.", is_problem=True)

    def _say(self, text: str, is_problem: bool = False) -> None:
        self.notice = {"text": text, "is_problem": is_problem, "number": self.snapshot["version"] + 1}

    def _publish(self) -> None:
        game, files = self.sitting.match.game, self.folder.listing()
        self.texts = {file["name"]: self.folder.text(self.folder.named(file["name"])) for file in files}
        seated = [entrant.name for entrant in self.sitting.match.seats]
        self.snapshot = {
            "version": self.snapshot["version"] + 1,
            "title": game.name,
            "doc": rules_of(game).doc,
            "player_counts": list(rules_of(game).players),
            "bots": list(dict.fromkeys([HUMAN, *rules_of(game).strategies, *EXAMPLES, *seated])),
            "params": [
                row | {"value": game.params[row["name"]], "is_set": row["name"] in self.setup.params}
                for row in param_rows(rules_of(game))
            ],
            "files": files,
            "diagnostics": [as_data(found) | {"width": marked(found)[1]} for found in self.diagnostics],
            "notice": self.notice,
            "table": self.sitting.data(),
        }

    def _seats(self, names: list[str], game: Game) -> list[Entrant]:
        """The page can seat only those of the user's own bots that the command line named."""
        for name in (name for name in names if name not in self.own_bots):
            would_learn = guide_in(name) == LEARNED and LEARNED not in rules_of(game).strategies
            if ".py" in name or is_a_bot_file(name) or would_learn:
                raise UsageError("A bot of your own is named on the command line.")
        return [self.own_bots.get(name) or entrants([name], game, people=True)[0] for name in names]

    def _reload(self) -> None:
        """Broken rules leave the last good game on the table."""
        setup, files, earlier = self.setup, self.folder.files(), self.sitting
        checker, self.diagnostics, is_sound = examine(setup.rules, setup.variants, setup.params, files)
        self.folder.note(files.read)
        if not (checker and is_sound):
            return
        counts = checker.rules.players
        players = min(max(earlier.match.game.players, counts[0]), counts[-1])
        try:
            game = Game(Checked(checker.rules, checker.document, dict(setup.params)), players, setup.engine)
            game.start(earlier.match.seed)
        except RulesError as error:
            self.diagnostics = error.diagnostics + self.diagnostics
            return
        seats = []
        for name in ([seat.name for seat in earlier.match.seats] + [usual_opponent(game)] * players)[:players]:
            try:
                seats += self._seats([name], game)
            except UsageError:  # its strategy is gone
                seats.append(Entrant("random"))
        self.sitting = Sitting(game, earlier.match.seed, seats)
        self._say(self.sitting.go_on_from(earlier))

    def _take_up_rules(self) -> None:
        try:
            self._reload()
        except UsageError:  # a parameter that the form had set is gone, or no longer takes its value
            self.setup.params = {}
            self._reload()

    def do_move(self, details: dict[str, Any]) -> None:
        if details.get("after") == self.snapshot["table"]["moves_made"]:  # or else it is a second click on an old page
            self.sitting.move(str(details.get("move")))

    def do_back(self, details: dict[str, Any]) -> None:
        self.sitting.back()

    def do_forward(self, details: dict[str, Any]) -> None:
        self.sitting.forward() if self.sitting.future else self.sitting.think(self._tasks.put, once=True)

    def do_pause(self, details: dict[str, Any]) -> None:
        self.sitting.is_paused = bool(details.get("paused"))
        self.sitting.future = self.sitting.future if self.sitting.is_paused else []

    def do_take_over(self, details: dict[str, Any]) -> None:
        self.sitting.take_over()

    def do_why(self, details: dict[str, Any]) -> None:
        self.sitting.explain()

    def do_new_game(self, details: dict[str, Any]) -> None:
        names, seed = details.get("seats"), str(details.get("seed") or "").strip().replace("_", "")
        if not isinstance(names, list) or seed and not (seed.isascii() and seed.isdigit() and len(seed) < 21):
            raise UsageError("A seed is a whole number.")
        game = Game(source_of(self.sitting.match.game), len(names), self.setup.engine)
        self.sitting = Sitting(game, int(seed) if seed else fresh_seed(), self._seats(list(map(str, names)), game))

    def do_edit(self, details: dict[str, Any]) -> None:
        self.folder.edit(self.folder.named(details.get("file")), str(details.get("text")))
        if self._latest_edits.get(str(details.get("file"))) is details:
            self._take_up_rules()

    def do_revert(self, details: dict[str, Any]) -> None:
        self.folder.revert(self.folder.named(details.get("file")))
        self._take_up_rules()

    def do_set(self, details: dict[str, Any]) -> None:
        before, name = self.setup.params, str(details.get("name"))
        self.setup.params = {
            key: value for key, value in (before | {name: details.get("value")}).items() if value is not None
        }
        try:
            self._reload()
        except UsageError:
            self.setup.params = before
            raise

    def do_save(self, details: dict[str, Any]) -> None:
        self.folder.save(path := self.folder.named(details.get("file")))
        self._say(f"Saved {path.name}.")

    def _current(self) -> Checked:
        if any(found.severity == "error" for found in self.diagnostics):
            raise UsageError("Mend the mistakes in the rules first.")
        return source_of(self.sitting.match.game)

    def do_save_variant(self, details: dict[str, Any]) -> None:
        path, edited = self.folder.new_path(details.get("name"), ".yaml"), self._current()
        base = checked(self.setup.rules, files=self.folder.files(with_edits=False))
        if not differences(base, edited):
            raise UsageError("Nothing differs from the saved rules yet.")
        text = variant_text(
            base,
            name_from(self.folder.path, self.setup.rules),
            edited,
            list(edited.params),
            f"{base.rules.name}, {path.stem}",
        )
        files = self.folder.files(with_edits=False)
        files.unsaved = {path: text}
        is_same = False
        with suppress(RulesError):
            is_same = not differences(checked(path, files=files), edited)
        if not is_same:
            raise UsageError(
                "These changes cannot be written as a variant: a variant cannot, for one, reorder items or steps."
            )
        output.write_text(path, text)
        self._say(f"Saved {path.name}.")

    def do_save_game(self, details: dict[str, Any]) -> None:
        path, match, setup = self.folder.new_path(details.get("name"), ".record"), self.sitting.match, self.setup
        if self.folder.unsaved:
            raise UsageError("A record names its rule file, so save the rules first.")
        bots = [seat.name for seat in match.seats]
        record = Record(
            setup.rules,
            setup.variants,
            fingerprint(source_of(match.game)),
            match.game.players,
            match.seed,
            setup.params,
            bots,
        )
        output.write_text(path, record_text(record, match, self.folder.path))
        self._say(f"Saved {path.name}.")

    def _base(self, current: Checked) -> Checked:
        """The rules as they were at the start or, if nothing has changed since, what they extend."""
        if differences(self.original, current):
            return self.original
        files = self.folder.files()
        if name := as_mapping(read_yaml(files.source(self.setup.rules), Report())).scalar("extends"):
            return checked(files.base(name, self.setup.rules), files=files)
        raise UsageError("Nothing differs from the base game yet. Change a rule or a parameter first.")

    def do_compare(self, details: dict[str, Any]) -> None:
        count, current = details.get("games"), self._current()
        if not (isinstance(count, int) and 1 <= count <= _MOST_GAMES):
            raise UsageError(f"The number of games runs from 1 to {_MOST_GAMES:,}.")
        self.do_stop_comparing(details)
        games = [
            Game(source, self.sitting.match.game.players, self.setup.engine)
            for source in (self._base(current), current)
        ]
        seats = [self._seats([str(details.get("bot")).replace(HUMAN, "random")], game) for game in games][0]
        self.lab = Lab(Study(games, seats * games[0].players, 1, count))

    def do_stop_comparing(self, details: dict[str, Any]) -> None:
        if self.lab:
            self.lab.is_cancelled = True
