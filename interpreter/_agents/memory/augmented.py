"""A game with its tallies, as the learned bots play it."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property, lru_cache

from ..._api import Game, knowledge_of, machine_of, source_of
from ..._base.diagnostics import RulesError, UsageError
from ..._compiler.lower.game import lower
from ..._machine.machine import Machine
from ..._program.program import Program
from ..._program.taint import TaintAnalysis
from .instrument import with_memory
from .plan import MemoryPlan, plan_memory


class AugmentedGame:
    """It has the same seeds, moves and results as `game`. Unless it `remembers`, it is that very game."""

    def __init__(self, game: Game, remembers: bool) -> None:
        if all(point.drawn for point in machine_of(game).program.yield_points):
            raise UsageError(f"No player ever has a choice in {game.name}, so a bot has nothing to learn.")
        self.game = game
        self.remembers = remembers
        self.original = self.machine = machine_of(game)
        self.plan = MemoryPlan()
        self.tally_statements: set[int] = set()
        self.has_secrets = knowledge_of(game).has_secrets
        if remembers:
            with suppress(RulesError):  # a game near the limits does without
                self._add_memory()
        self.program: Program = self.machine.program

    def _add_memory(self) -> None:
        plan = plan_memory(self.original.program.rules)
        rules, statements = with_memory(source_of(self.game), plan)
        program = lower(rules, self.game.players)
        # Other inlining could give the moves other numbers.
        if _numbering(program) == _numbering(self.original.program):
            self.machine = Machine(program, self.original.engine)
            self.plan = plan
            self.tally_statements = statements

    def __reduce__(self) -> tuple[object, ...]:
        return augmented, (self.game, self.remembers)

    @cached_property
    def taint(self) -> TaintAnalysis:
        return knowledge_of(self.game).taint if self.machine is self.original else TaintAnalysis(self.program)


def _numbering(program: Program) -> Sequence[object]:
    return [(one.name, one.first, [(part.lo, part.size) for part in one.domains]) for one in program.signatures]


@lru_cache(maxsize=16)
def augmented(game: Game, remembers: bool) -> AugmentedGame:
    return AugmentedGame(game, remembers)
