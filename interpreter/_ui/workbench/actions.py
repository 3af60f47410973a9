"""All that the workbench's page can ask for. The worker runs each action, with the arguments that the page sent."""

import re
from collections.abc import Callable
from functools import partial

from ..._api import Game, playable, source_of
from ..._authoring.variants.diff import digest
from ..._base.diagnostics import UsageError
from ..._base.rng import fresh_seed
from ..._compiler.checked import Checked
from ..._machine.machine import check_engine
from ..._match.annotations import STUDY, PlayerNote
from ..serving import Arguments
from . import lab, records, saving
from .draft import Draft
from .row_edits import Card
from .workbench import Workbench

_MOST_GAMES = 1_000_000
_MOST_SECONDS = 36_000


def submit(workbench: Workbench, action: str, given: Arguments) -> None:
    """Queues one of the `ACTIONS`."""
    if action == "edit":
        workbench.latest_edits[str(given.get("file"))] = given
    elif action == "edit_card":
        workbench.latest_edits[action] = given
    workbench.worker.submit(partial(ACTIONS[action], workbench, given))


def _working_rules(workbench: Workbench) -> Checked:
    if workbench.workspace.is_broken:
        raise UsageError("Mend the mistakes in the rules first.")
    return source_of(workbench.game)


# The game


def _move(workbench: Workbench, given: Arguments) -> None:
    if given.get("after") == workbench.snapshot["table"]["moves_made"]:  # or else it is a second click on an old page
        workbench.table.move(str(given.get("move")))


def _go_to(workbench: Workbench, given: Arguments) -> None:
    if isinstance(step := given.get("step"), int):
        workbench.table.go_to(step)


def _show_whole_log(workbench: Workbench, given: Arguments) -> None:
    workbench.table.shows_whole_log = True


def _new_game(workbench: Workbench, given: Arguments) -> None:
    seats = given.get("seats")
    seed = str(given.get("seed") or "").strip().replace("_", "")
    if not (isinstance(seats, list) and re.fullmatch("[0-9]{0,20}", seed)):
        raise UsageError("A seed is a whole number.")
    names = [str(name) for name in seats]
    start = partial(workbench.start_game, names, int(seed) if seed else fresh_seed())
    game = Game(source_of(workbench.game), len(names), workbench.launch.engine)
    if workbench.seating.starts_learning(names, game, start, workbench.worker):
        workbench.notify("A bot is learning the game. The new game starts in about a minute.")
    else:
        start()


def _save_game(workbench: Workbench, given: Arguments) -> None:
    workbench.notify(records.save(given.get("name"), workbench.workspace, workbench.table))


def _open_game(workbench: Workbench, given: Arguments) -> None:
    name = given.get("name")
    if name not in workbench.folder.files_with_suffix(".record"):
        raise UsageError("There is no such saved game in the folder.")
    workbench.open_record(workbench.folder.path / str(name))


# The rules


def _take_text(workbench: Workbench, given: Arguments) -> Draft:
    """Makes the text that a tab shows the file's latest revision."""
    draft = workbench.folder.named(given.get("file"))
    match given:
        case {"text": str(text), "revision": int(revision), "tab": str(tab)}:
            draft.edit(text, revision, tab)
            return draft
    raise UsageError("An edit has a text, the revision that it was made on, and the tab that made it.")


def _edit(workbench: Workbench, given: Arguments) -> None:
    _take_text(workbench, given)
    if workbench.latest_edits[str(given.get("file"))] is given:  # or else a later edit will load the rules
        with workbench.reporting_errors():
            workbench.store_state()  # large rules take seconds to load
        workbench.reload()


def _save(workbench: Workbench, given: Arguments) -> None:
    """What is saved is what the tab shows."""
    if "text" in given:
        revision = workbench.folder.named(given.get("file")).revision
        if _take_text(workbench, given).revision != revision:
            workbench.reload()
    had_changes = bool(workbench.workspace.unsaved_names)
    try:
        message, is_incomplete = saving.save(workbench.workspace)
    finally:
        if had_changes:
            workbench.reload()
    workbench.notify(message, is_problem=is_incomplete)


def _resolve(workbench: Workbench, given: Arguments) -> None:
    workbench.folder.named(given.get("file")).resolve(given.get("keep"))
    workbench.reload()


def _revert(workbench: Workbench, given: Arguments) -> None:
    workbench.folder.named(given.get("file")).revert()
    workbench.reload()


def _set(workbench: Workbench, given: Arguments) -> None:
    if isinstance(values := given.get("values"), dict):
        workbench.workspace.set(values)
        workbench.reload()


def _save_variant(workbench: Workbench, given: Arguments) -> None:
    path = workbench.workspace.save_variant(given.get("name"), _working_rules(workbench))
    workbench.notify(f"Saved {path.name}.", workbench.workspace.unfitting_message())


# The cards


def _card_in(given: Arguments) -> Card:
    return Card(str(given.get("kind")), str(given.get("name")))


def _edit_card(workbench: Workbench, given: Arguments) -> None:
    workbench.card_edits_done[str(given.get("tab"))] = given.get("number")
    try:
        workbench.workspace.set_card_value(_card_in(given), str(given.get("key")), given.get("value"))
    finally:
        if workbench.latest_edits["edit_card"] is given:  # or else a later edit will load the rules
            with workbench.reporting_errors():
                workbench.store_state()
            workbench.reload()


def _add_card(workbench: Workbench, given: Arguments) -> None:
    workbench.workspace.cards.add(str(given.get("kind")), str(given.get("label") or ""))
    workbench.reload()


def _discard_card(workbench: Workbench, given: Arguments) -> None:
    workbench.workspace.cards.discard(_card_in(given))
    workbench.reload()


# Tests and studies


def _run_tests(workbench: Workbench, given: Arguments) -> None:
    workbench.test_results = workbench.workspace.run_tests()


def _compare(workbench: Workbench, given: Arguments) -> None:
    current = _working_rules(workbench)
    count = given.get("games")
    if not (isinstance(count, int) and 1 <= count <= _MOST_GAMES):
        raise UsageError(f"The number of games runs from 1 to {_MOST_GAMES:,}.")
    base_name, base = workbench.workspace.base(given.get("base"), current)
    games = [playable(source, workbench.game.players, workbench.launch.engine) for source in (base, current)]
    bot = workbench.seating.bot_for(str(given.get("bot")), games)
    _refuse_a_second_study(workbench)
    workbench.study = lab.start_comparison(games, base_name, bot, count, workbench.studies)


def _balance(workbench: Workbench, given: Arguments) -> None:
    seconds = given.get("seconds")
    if not (isinstance(seconds, int) and 1 <= seconds <= _MOST_SECONDS):
        raise UsageError(f"The seconds run from 1 to {_MOST_SECONDS:,}.")
    check_engine("native")
    game = playable(_working_rules(workbench), workbench.game.players, "native", with_invariants=True)
    _refuse_a_second_study(workbench)
    workbench.study = lab.start_balance(game, seconds, workbench.studies)


def _refuse_a_second_study(workbench: Workbench) -> None:
    if workbench.study and workbench.study.is_running and not workbench.study.is_cancelled:
        raise UsageError("A study is running. Wait for it, or stop it first.")


def _stop_study(workbench: Workbench, given: Arguments) -> None:
    if workbench.study:
        workbench.study.cancel()


def _apply(workbench: Workbench, given: Arguments) -> None:
    name, _, value = str(given.get("set")).partition("=")
    workbench.workspace.set({name: value})
    workbench.reload()
    workbench.notify(f"{name} is now {value}. Save keeps that.", workbench.notice.text)


def _open_example(workbench: Workbench, given: Arguments) -> None:
    study = workbench.studies.outcome(given.get("study"))
    way = next((way for way in study["ways"] if way["name"] == given.get("name")), None)
    if not (way and (game := way["game"])):
        raise UsageError("That study has no such game.")
    note = PlayerNote(game["move"], game["seat"], STUDY, way["text"])
    misfit = workbench.show_example(study["players"], game["seed"], game["steps"], note)
    is_stale = study["rules"] != digest(source_of(workbench.game))
    changed = "The rules have changed since this game was played, so it may go otherwise now." if is_stale else ""
    workbench.notify(changed, misfit or "This is the move that matters. Back and Forward step through the game.")


ACTIONS: dict[str, Callable[[Workbench, Arguments], None]] = {
    "move": _move,
    "back": lambda workbench, given: workbench.table.back(),
    "forward": lambda workbench, given: workbench.table.forward(),
    "take_back": lambda workbench, given: workbench.table.take_back(),
    "go_to": _go_to,
    "pause": lambda workbench, given: workbench.table.pause(bool(given.get("paused"))),
    "take_over": lambda workbench, given: workbench.table.take_over(),
    "why": lambda workbench, given: workbench.table.explain_log_line(given.get("line")),
    "why_not": lambda workbench, given: workbench.table.explain_missing_moves(),
    "show_whole_log": _show_whole_log,
    "new_game": _new_game,
    "save_game": _save_game,
    "open_game": _open_game,
    "edit": _edit,
    "save": _save,
    "resolve": _resolve,
    "revert": _revert,
    "set": _set,
    "edit_card": _edit_card,
    "add_card": _add_card,
    "discard_card": _discard_card,
    "save_variant": _save_variant,
    "run_tests": _run_tests,
    "compare": _compare,
    "balance": _balance,
    "stop_study": _stop_study,
    "apply": _apply,
    "open_example": _open_example,
}
