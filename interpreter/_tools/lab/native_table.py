"""A game with learned bots in it, played and tallied in machine code."""

from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from ..._api import Game, machine_of
from ..._base.chance import signed
from ..._bots.bot import policy_of
from ..._bots.named import guide_in
from ..._bots.own import Entrant
from ..._bots.sitting import AT_RANDOM, BY_STRATEGY, Sitting, seat_bots, sitting_of
from ..._bots.subjects import ITEM, NOTHING, OPTION, Subjects, subjects_from
from ..._machine.batch import Tally
from ..._machine.kernel import FAILED, Cells, cells
from ..._machine.machine import runner_of
from ..._program.code import STOP


@dataclass
class _Tallying:
    """Its methods are kernels. `flags` and `order` are those of a `Tally`."""

    sitting: Sitting
    subjects: Subjects
    is_secret: Cells
    flags: Cells
    order: Cells
    made: Cells
    slots: int
    players: int
    length: int = 0

    def play_game(self, seed: int, longest: int) -> int:
        """Gives the seat to move when it stops."""
        sitting, play = self.sitting, self.sitting.play
        for at in range((2 * self.players + 1) * self.slots):
            self.flags[at] = 0
        for at in range(self.players + 1):
            self.order[at] = 0
        play.start(0, seed)
        seat, self.length = play.begin(), 0
        while seat >= 0 and self.length < longest:
            count = play.list_moves(sitting.moves)
            for at in range(count):
                self._mark(2 * seat, sitting.moves[at])
            move = sitting.choose(seat, count)
            self._mark(2 * seat + 1, move)
            self._mark(2 * self.players, move)
            if not (self.order[seat] or self.is_secret[play.memory[STOP]]):
                self.order[self.players] += 1
                self.order[seat] = self.order[self.players]
            self.made[self.length] = move
            self.length += 1
            seat = play.make(move)
        return seat

    def _mark(self, row: int, move: int) -> None:
        option, item = self.subjects.of(move, OPTION), self.subjects.of(move, ITEM)
        at, adds_up = row * self.slots, row == 2 * self.players
        self.flags[at + option] = 1 + self.flags[at + option] * adds_up
        if item != option:
            self.flags[at + item] = 1 + self.flags[at + item] * adds_up


class NativeTable:
    def __init__(self, game: Game, entrants: Sequence[Entrant]) -> None:
        self.machine, tally = machine_of(game), Tally(machine_of(game).program)
        program, learners = self.machine.program, [one for one in entrants if one.learned]
        self.numbers = {one.name: AT_RANDOM if one.name == "random" else BY_STRATEGY for one in entrants}
        self.numbers |= {one.name: at for at, one in enumerate(learners)}
        strategy = next((policy_of(game, name) for name, bot in self.numbers.items() if bot == BY_STRATEGY), None)
        sitting = sitting_of(game, [file for one in learners if (file := one.learned)], strategy)
        aspects = [
            [(1, [one.option]), (one.divisor, [*range(one.items, one.items + one.size)]), (1, [NOTHING])]
            for one in tally.slots
        ]
        self.longest = program.rules.limits["game_length"] + 2
        self._kernel = _Tallying(
            sitting,
            subjects_from([one.first for one in tally.slots], aspects),
            array("q", [stop.secret for stop in program.stops]),
            cells(len(tally.flags)),
            cells(len(tally.order)),
            cells(self.longest),
            len(tally.names),
            game.players,
        )
        self._run = runner_of(self._kernel, True)

    def play(
        self, seed: int, seats: Sequence[Entrant], tally: Tally, longest: int | None, bots_seed: int | None = None
    ) -> Sequence[int] | None:
        """Gives the memory at the end, or None if the game is longer than `longest`. Raises RulesError as play does."""
        kernel = self._kernel
        seat_bots(kernel.sitting, [self.numbers[seat.name] for seat in seats], seed if bots_seed is None else bots_seed)
        seat = self._run(kernel.play_game, signed(seed), min(longest or self.longest, self.longest))
        if seat >= 0:
            return None
        tally.flags, tally.order = array("I", kernel.flags), array("q", kernel.order)
        if seat == FAILED:  # a run says why
            run = self.machine.start((seed, False), True)
            for move in self.moves:
                run.answer(move)
        return self.machine.native.dump(array("q", kernel.sitting.play.memory))

    @property
    def moves(self) -> Sequence[int]:
        """Those of the last game."""
        return self._kernel.made[: self._kernel.length]


@lru_cache(maxsize=4)
def native_table(game: Game, entrants: tuple[Entrant, ...], thread: int) -> NativeTable | None:
    """None unless there is a learned bot, no search or Python bot, and at most one strategy."""
    learners = [one for one in entrants if one.learned and guide_in(one.name) == one.name]
    policies = [one for one in entrants if one.is_policy]
    fits = len(learners) + len(policies) == len(entrants) and sum(one.name != "random" for one in policies) <= 1
    return NativeTable(game, entrants) if learners and fits else None
