"""A game with learned bots in it, played and tallied in machine code."""

from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from ..._agents.action_groups import ITEM, NO_GROUP, OPTION, ActionGroups, Aspect, action_groups_from
from ..._agents.arena import Entrant, rollout_for
from ..._agents.learned import LearnedBot, playing_agent
from ..._agents.memory.augmented import AugmentedGame, augmented
from ..._agents.rollout import GameObserver
from ..._agents.specs import BotSpec
from ..._api import Game
from ..._base.rng import signed
from ..._machine.batch import Tally
from ..._machine.jit.intrinsics import Cells, cells
from ..._machine.machine import runner_of
from ..._program.code import YIELD_POINT


@dataclass
class _TallyObserver(GameObserver):
    """The methods are kernels. `flags` and `order` are those of a `Tally`."""

    memory: Cells
    groups: ActionGroups
    is_secret: Cells
    flags: Cells
    order: Cells
    made: Cells
    slots: int
    players: int
    length: int = 0

    def on_decision(self, seat: int, moves: Cells, count: int) -> None:
        for at in range(count):
            self._mark(2 * seat, moves[at])

    def on_move(self, seat: int, move: int) -> None:
        self._mark(2 * seat + 1, move)
        self._mark(2 * self.players, move)
        if not (self.order[seat] or self.is_secret[self.memory[YIELD_POINT]]):
            self.order[self.players] += 1
            self.order[seat] = self.order[self.players]
        self.made[self.length] = move
        self.length += 1

    def _mark(self, row: int, move: int) -> None:
        option = self.groups.of(move, OPTION)
        item = self.groups.of(move, ITEM)
        at = row * self.slots
        adds_up = row == 2 * self.players
        self.flags[at + option] = 1 + self.flags[at + option] * adds_up
        if item != option:
            self.flags[at + item] = 1 + self.flags[at + item] * adds_up


class NativeTable:
    def __init__(self, game: AugmentedGame, entrants: dict[str, Entrant]) -> None:
        program, tally = game.program, Tally(game.program)
        self._numbers = {name: number for number, name in enumerate(entrants)}
        self._longest = program.rules.limits["game_length"] + 2
        self._rollout = rollout_for(game, list(entrants.values()))
        aspects = [
            [
                Aspect([one.option]),
                Aspect([*range(one.items, one.items + one.size)], one.divisor, one.size),
                Aspect([NO_GROUP]),
            ]
            for one in tally.slots
        ]
        self._rollout.observer = self._observer = _TallyObserver(
            self._rollout.simulator.memory,
            action_groups_from([one.first for one in tally.slots], aspects),
            is_secret=array("q", [point.secret for point in program.yield_points]),
            flags=cells(0),
            order=cells(0),
            made=cells(self._longest),
            slots=len(tally.names),
            players=program.players,
        )
        self._original = game.original
        self._run = runner_of(self._rollout, True)

    def play(self, seed: int, seats: Sequence[BotSpec], tally: Tally, longest: int | None) -> Sequence[int] | None:
        """Gives the state at the end, or None if the game is longer than `longest`. Raises RulesError as play does."""
        rollout, observer = self._rollout, self._observer
        rollout.seating[:] = array("q", [self._numbers[seat.name] for seat in seats])
        observer.flags, observer.order, observer.length = cells(len(tally.flags)), cells(len(tally.order)), 0
        if self._run(rollout.play_game, signed(seed), min(longest or self._longest, self._longest)) >= 0:
            return None
        tally.flags, tally.order = array("I", observer.flags), array("q", observer.order)
        # The rules as written have another layout than those with the bots' tallies, and they say why a game fails.
        run = self._original.start((seed, False), True)
        for move in self.moves:
            run.answer(move)
        return run.values()

    @property
    def moves(self) -> Sequence[int]:
        """Those of the last game."""
        return self._observer.made[: self._observer.length]


@lru_cache(maxsize=4)
def native_table(game: Game, specs: tuple[BotSpec, ...], thread: int) -> NativeTable | None:
    """None unless there is a learned bot, and all the bots can play in machine code on the same rules."""
    entrants: dict[str, Entrant] = {}
    remembers = set()
    for spec in specs:
        bot = spec.make(0) if spec.learned else None
        if isinstance(bot, LearnedBot) and not bot.seconds:
            entrants[spec.name] = playing_agent(bot.file, game, bot.level, bot.more_evaluations)
            remembers.add(bot.file.remembers)
        elif spec.is_policy:
            entrants[spec.name] = spec.name
        else:
            return None
    return NativeTable(augmented(game, remembers.pop()), entrants) if len(remembers) == 1 else None
