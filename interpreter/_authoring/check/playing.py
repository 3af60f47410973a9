"""Finds mistakes by playing a few random games."""

from collections.abc import Callable
from dataclasses import replace

from ..._api import Game, knowledge_of, machine_of, run_of
from ..._base.diagnostics import Diagnostic, RulesError
from ..._base.rng import derive
from ..._knowledge.random_testing import RandomTester
from ..._program import code as ir

_GAMES_FOR_A_RARE_CASE = 50
_CELLS_FOR_A_RARE_CASE = 150_000
_MOVES_FOR_A_RARE_CASE = 2_500


def mistakes_in_play(
    game: Game, seeds: range, command: Callable[[str, int], str], budget: float | None
) -> list[Diagnostic]:
    """The first mistake that random games meet. `command` gives the command line that repeats it.

    `budget` is the work to spend on `peeking` in each game, or None for the default.
    """
    tester = RandomTester(knowledge_of(game))
    for seed in seeds:
        try:
            tester.play(seed, tester.default_budget if budget is None else budget)
        except RulesError as error:
            return [
                replace(
                    found,
                    hint=f"{found.hint}\nTo repeat it: {command('check' if found.code == 'peeking' else 'run', seed)}",
                )
                for found in error.diagnostics
            ]
    return []


def rare_mistakes(game: Game, seed: int, games: int) -> list[Diagnostic]:
    """Plays more games, unless they are large, since only some games lose a copy or have a stale filter."""
    more = max(1, min(_GAMES_FOR_A_RARE_CASE, _CELLS_FOR_A_RARE_CASE // machine_of(game).program.layout.size))
    moves = 0
    try:
        for other in range(seed, seed + more * games):
            memory = run_of(game.start(other)).values()[:]
            game_seed = derive(other, 0)
            memory[ir.RANDOM] = game_seed
            machine_of(game).python.play(memory, game_seed, [None] * game.players)
            if (moves := moves + memory[ir.MOVES]) > _MOVES_FOR_A_RARE_CASE * games:
                break
    except RulesError as error:
        return [found for found in error.diagnostics if found.code in ("lost-copies", "stale-filter")]
    return []
