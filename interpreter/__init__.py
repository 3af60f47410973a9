"""Check, play and measure board games that are written as rule files.

>>> import charon
>>> state = charon.load("tic_tac_toe").start(seed=7)
>>> state.apply("mark B2")
>>> state.player
1
"""

from . import _released_pickles
from ._agents.bot import Bot
from ._agents.registry import bot
from ._api import Game, Observation, State, _unpickle_game, _unpickle_observation, _unpickle_state, load
from ._base.diagnostics import Diagnostic, IllegalMove, RulesError, UsageError
from ._machine.result import Playouts, Result
from ._program.moves import Move

__version__ = "0.1.0"
__all__ = [
    "Bot",
    "Diagnostic",
    "Game",
    "IllegalMove",
    "Move",
    "Observation",
    "Playouts",
    "Result",
    "RulesError",
    "State",
    "UsageError",
    "bot",
    "load",
]

# A pickle names these by their module. This one stays, however the private ones are arranged.
for _named in (Move, Playouts, Result, _unpickle_game, _unpickle_observation, _unpickle_state):
    _named.__module__ = __name__
_released_pickles.register()
