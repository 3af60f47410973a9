"""Makes the `Encoding` of a new environment, and refuses one whose actions would not cover the game.

Interval analysis cannot tell how large a number such as a bid really gets, so random games look for that.
"""

import random
from collections.abc import Callable, Iterator
from functools import lru_cache

from .._api import Game
from .._base.diagnostics import RulesError, UsageError
from .._machine.machine import Machine
from .._model.types import INT
from .._program.code import MOVES
from .._program.program import Program
from . import _released_pickles
from ._actions import Actions
from ._encoding import Encoding

_MOST_GAMES = 200
_MOST_WORK = 100_000
_MOST_WORK_A_GAME = _MOST_WORK // 4
"""Work is counted in legal moves looked at, so that the verdict is the same on every machine."""

_released_pickles.register()  # every adapter imports this module, so it runs before any environment is unpickled


def new_encoding(game: Game, version: int, largest_number: int | None, max_moves: int | None = None) -> Encoding:
    encoding = Encoding(game, version, largest_number)
    if encoding.actions.capped:
        longest = min(max_moves or encoding.game_length, encoding.game_length)
        _refuse_missing_actions(encoding.machine, encoding.actions, longest, is_cap_chosen=encoding.largest is not None)
    return encoding


@lru_cache(maxsize=16)
def _refuse_missing_actions(machine: Machine, actions: Actions, longest: int, is_cap_chosen: bool) -> None:
    """A cap that the user chose may leave moves out, but must leave some action."""
    program = machine.program
    missing: set[int] = set()
    for without_action, has_any_action in _random_decisions(machine, actions, longest):
        if not (is_cap_chosen and has_any_action):
            missing.update(without_action)
    if not missing:
        return
    largest, number = max((_largest_argument(program, number), number) for number in missing)
    found = f"In {program.rules.name}, `{machine.moves.move(number)}` can be legal, but is beyond `largest_number`"
    advice = f"Pass `largest_number={largest}`, or more if the game can go higher."
    if is_cap_chosen:
        raise UsageError(f"{found}, and then the player has no action at all. {advice}")
    raise UsageError(f"{found}. {advice} Agents get no move beyond the number that you pass, so it can also be a cap.")


def _random_decisions(machine: Machine, actions: Actions, longest: int) -> Iterator[tuple[list[int], bool]]:
    """For each decision of some random games: the legal moves that have no action, and whether any has one."""
    work = 0
    for seed in range(_MOST_GAMES):
        policy = _RandomPolicy(machine.program, seed)
        most_work = min(work + _MOST_WORK_A_GAME, _MOST_WORK)
        try:
            run = machine.start((seed, False))
            while not run.over and run.memory[MOVES] < longest and work < most_work:
                with_action: list[int] = []
                without_action: list[int] = []
                for number in run.legal_numbers():
                    (without_action if actions.action(number) is None else with_action).append(number)
                    work += 1
                yield without_action, bool(with_action)
                if not with_action:
                    break
                run.answer(policy.choose(with_action))
        except RulesError:
            return  # the environment reports it, when a game comes to it
        if work >= _MOST_WORK:
            return


class _RandomPolicy:
    """Keeps random habits for a whole game, since uniform moves would spend a hoard long before it grew large.

    Each option has a weight, and is played with its least arguments, its greatest, or any.
    """

    def __init__(self, program: Program, seed: int) -> None:
        self._program = program
        self._random = stream = random.Random(seed)
        names = [signature.name for signature in program.signatures]
        self._weights = {name: 1000 ** stream.random() for name in names}
        pickers: list[Callable[[list[int]], int]] = [min, max, stream.choice]
        if seed < len(pickers):  # a long game leaves time for only a few, so the first ones try each habit
            pickers = [pickers[seed]]
        self._pickers = {name: stream.choice(pickers) for name in names}

    def choose(self, numbers: list[int]) -> int:
        by_option: dict[str, list[int]] = {}
        for number in numbers:
            by_option.setdefault(self._program.signature_of(number).name, []).append(number)
        (name,) = self._random.choices(list(by_option), [self._weights[name] for name in by_option])
        return self._pickers[name](by_option[name])


def _largest_argument(program: Program, number: int) -> int:
    signature = program.signature_of(number)
    pairs = zip(signature.domains, signature.arguments(number), strict=True)
    return max(abs(value) for domain, value in pairs if domain.type == INT)
