"""Opens the pickles of earlier releases, which name modules and classes that have since moved.

`_MODULES` has a stand-in for each such module. A class gets its attributes straight from the pickle, so one that is
renamed or reshaped needs a row there. Pickles also name `_base.source` and `_base.diagnostics`, which have not moved.
"""

import pkgutil
import sys
from collections.abc import Iterator
from functools import lru_cache, partial
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any, NamedTuple

from . import _serialize
from ._api import Game, Observation, State, load, machine_of, rules_of, shared_game
from ._base.rng import RandomStream
from ._compiler.lower.game import lower
from ._compiler.lower.inlining import INLINE_EVERYTHING
from ._machine.machine import Machine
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
    return shared_game(_serialize.rules_as_text(document, params), players, engine)


def _state(game: Game, origin: tuple[int, bool] | _Resumed, answers: list[int]) -> State:
    if isinstance(origin, _Resumed):
        raise _serialize.foreign_sample()
    numbered = _as_first_numbered(game).start(origin)
    return State(game, _serialize.replayed(machine_of(game).start(origin), _texts(numbered, answers)))


@lru_cache(maxsize=4)
def _as_first_numbered(game: Game) -> Machine:
    """That release inlined every routine and function, and the numbers of moves follow from that."""
    return Machine(lower(rules_of(game), game.players, budget=INLINE_EVERYTHING), "python")


def _texts(run: Run, answers: list[int]) -> Iterator[str]:
    """Plays the numbers, and gives the text of each."""
    for index, answer in enumerate(answers):
        if run.over:
            raise _serialize.unfitting(run, index, "the game is over before it.")
        if run.yield_point.drawn:
            is_offered = any(value == answer for value, _ in run.move_masks())
        else:
            is_offered = any(answer >= first and bits >> answer - first & 1 for first, bits in run.move_masks())
        if not is_offered:
            raise _serialize.unfitting(run, index, f"{run.now()}, and what was played is not on offer.")
        yield run.move(answer)
        run.answer(answer)


_MODULES: dict[str, dict[str, Any]] = {
    "_base.chance": {"Stream": RandomStream},
    "_bots": {},
    "_bots.bot": {"PolicyBot": "_agents.bot:PolicyBot"},
    "_bots.ending": {"Reward": "_agents.reward:Reward"},
    "_bots.greedy": {"Greedy": "_agents.greedy:Greedy"},
    "_bots.learning": {},
    "_bots.learning.bot_file": {"BotFile": "_agents.bot_file:PickledFormat1"},
    "_bots.learning.learned": {"Learned": "_agents.learned:LearnedBot"},
    "_bots.own": {"Entrant": "_agents.specs:BotSpec"},
    "_bots.search": {"Search": "_agents.mcts_bot:MctsBot"},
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
"""A text names a class that is imported only when a pickle asks for it."""


def _look_up(names: dict[str, Any], name: str) -> Any:
    if name not in names:
        raise AttributeError(name)
    return pkgutil.resolve_name(f"charon.{names[name]}") if isinstance(names[name], str) else names[name]


def register() -> None:
    """Python imports a package before any module in it, so these are in place by the time that a pickle asks."""
    for path, names in _MODULES.items():
        module = sys.modules[f"charon.{path}"] = ModuleType(f"charon.{path}")
        vars(module).update(__getattr__=partial(_look_up, names), __spec__=ModuleSpec(module.__name__, None))
