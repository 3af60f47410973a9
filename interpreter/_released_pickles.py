"""Opens the pickles of 0.1.0, which name modules that are gone and hold the numbers of moves.

They also name `_base.source`, `_base.diagnostics`, `_base.chance` and the bots, which are still where they were. The
classes of a document get their attributes straight from the pickle, so one that is renamed needs a stand-in here.
"""

import sys
from collections.abc import Iterator
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any, NamedTuple

from . import _stored
from ._api import Game, Observation, State, load, machine_of, shared_game
from ._machine.result import Playouts, Result
from ._machine.run import Run
from ._program.moves import Move
from ._source.read import nodes
from ._source.read.sheets import Cell


class _Resumed(NamedTuple):
    """The start of a sample."""

    memory: list[int]
    seat: int | None
    known: tuple[str, ...]


def _game(document: nodes.Mapping, params: dict[str, object], players: int, engine: str | None) -> Game:
    return shared_game(_stored.rules_as_text(document, params), players, engine)


def _state(game: Game, origin: tuple[int, bool] | _Resumed, answers: list[int]) -> State:
    if isinstance(origin, _Resumed):
        raise _stored.foreign_sample()
    run = machine_of(game).start(origin)
    return State(game, _stored.replayed(run, _texts(run, answers)))


def _texts(run: Run, answers: list[int]) -> Iterator[str]:
    """Each is worked out when the run has come to it. Moves still have the numbers that they had."""
    for index, answer in enumerate(answers):
        if run.over:
            raise _stored.unfitting(run, index, "the game is over before it.")
        if run.stop.drawn:
            is_offered = any(value == answer for value, _ in run.offered())
        else:
            is_offered = any(answer >= first and bits >> answer - first & 1 for first, bits in run.offered())
        if not is_offered:
            raise _stored.unfitting(run, index, f"{run.now()}, and what was played is not on offer.")
        yield run.move(answer)


_MODULES: dict[str, dict[str, Any]] = {
    "_play": {},
    "_play.game": {"_restored": _game, "Game": Game, "load": load},
    "_play.moves": {"Move": Move},
    "_play.observation": {"Observation": Observation},
    "_play.state": {"_restored": _state, "State": State, "Result": Result, "Playouts": Playouts},
    "_play.witness": {"Resumed": _Resumed},
    "_read": {},
    "_read.nodes": {"Scalar": nodes.Scalar, "Sequence": nodes.Sequence, "Mapping": nodes.Mapping},
    "_read.sheets": {"_Cell": Cell},
}


def register() -> None:
    """Python imports a package before any module in it, so these are in place by the time that a pickle asks."""
    for path, names in _MODULES.items():
        module = sys.modules[f"charon.{path}"] = ModuleType(f"charon.{path}")
        vars(module).update(names, __spec__=ModuleSpec(module.__name__, None))
