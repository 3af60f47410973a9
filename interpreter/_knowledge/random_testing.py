"""Random testing: plays a few games, to find the mistakes that show only in play, and above all `peeking`."""

from collections import Counter
from functools import cache
from itertools import zip_longest

from .._base.diagnostics import RulesError, refuse
from .._base.rng import MASK, RandomStream, derive
from .._base.wording import listed
from .._machine.batch import any_of
from .._machine.run import Run
from .._program import code as ir
from .knowledge import Knowledge

USUAL_GAMES = 2
_CHAIN_STEPS_PER_TEST = 120
_WORK_PER_MOVE = 6
"""Before a test for peeking, each move so far is replayed about so many times."""
# The budget for `peeking` in one game, in steps replayed and answers considered. A small game's steps are quick.
_WORK_IN_A_LARGE_GAME = 3_000
_WORK_IN_A_SMALL_GAME = 12_000
_CELLS_OF_A_SMALL_GAME = 300

_SILENT_MISTAKES = ("peeking", "lost-copies", "stale-filter")


class RandomTester:
    def __init__(self, knowledge: Knowledge) -> None:
        self.knowledge = knowledge
        self.machine = knowledge.machine
        self._legal_moves_read = cache(lambda yield_point: knowledge.taint.legal_moves_read(yield_point))

    @property
    def default_budget(self) -> int:
        is_small = self.machine.program.layout.size <= _CELLS_OF_A_SMALL_GAME
        return _WORK_IN_A_SMALL_GAME if is_small else _WORK_IN_A_LARGE_GAME

    def refuse_wrong_games(self, with_invariants: bool = False) -> None:
        """Raises RulesError for a leak, or for a line that probably does not do what was meant.

        Any other mistake is reported when a game comes to it, and the game can be played up to there.
        """
        rules = self.machine.program.rules
        knowledge = self.knowledge
        codes = (*_SILENT_MISTAKES, "invariant") if with_invariants else _SILENT_MISTAKES
        may_be_wrong = rules.may_lose_copies or rules.may_go_stale or with_invariants and rules.invariants
        if not (may_be_wrong or knowledge.has_secrets or knowledge.taint.guarded_questions):
            return
        for seed in range(1, 1 + USUAL_GAMES):
            try:
                self.play(seed, self.default_budget, with_invariants)
            except RulesError as error:
                if error.diagnostics[0].code in codes:
                    raise
                if error.diagnostics[0].code in ("endless-loop", "endless-game", "limit"):
                    return  # the next game would take as long to get there

    def play(self, seed: int, budget: float, with_invariants: bool = True) -> None:
        """Plays the game that `charon run` plays with this seed, and raises RulesError at its first mistake.

        Each choice is tested for peeking on its 1st, 2nd, 4th... visit, as long as the `budget` of work lasts.
        """
        machine = self.machine
        streams = [derive(seed, seat) for seat in range(machine.program.players)]
        run = machine.start((seed & MASK, False))
        visits = Counter[tuple[int, ...]]()
        while True:
            if with_invariants:
                machine.check_invariants(run.values())
            if run.player is None:
                return
            visits[position := machine.program.position(run.memory)] += 1
            # A decision that a secret guards may have been asked in place of any other.
            may_be_another = visits[position] == 1 and bool(self.knowledge.taint.guarded_questions)
            is_due = visits[position].bit_count() == 1 and budget > _WORK_PER_MOVE * run.memory[ir.MOVES]
            if is_due and (may_be_another or self._may_peek(run, run.player)):
                budget -= self._refuse_peeking(run, run.player, budget / 3, RandomStream(seed + visits[position]))
            run.answer(any_of(run.move_masks(), streams, run.player))

    def _may_peek(self, run: Run, seat: int) -> bool:
        """Whether the legal moves can depend on what the seat cannot see. Most read only the seat's own secrets."""
        yield_point = run.memory[ir.YIELD_POINT]
        knowledge = self.knowledge
        if (
            yield_point in knowledge.taint.guarded_questions
            or (read := self._legal_moves_read(yield_point)) == "locals"
        ):
            return True
        return bool(read) and knowledge.visibility.reads_the_unseen(run.values(), seat, self.machine.python.offers)

    def _refuse_peeking(self, run: Run, seat: int, most_work: float, stream: RandomStream) -> int:
        """Raises RulesError if it finds a game with the same history and another decision. Returns the work done."""
        machine = self.machine
        ours = machine.answers(run)
        with self.knowledge.sampler(run, seat) as sampler:
            before = sampler.work
            answers = sampler.other_decision([answer for answer, _ in ours], _CHAIN_STEPS_PER_TEST, most_work, stream)
            if answers is None:
                return sampler.work - before + _WORK_PER_MOVE * len(ours)
        other = machine.start((0, True))
        for answer in answers:
            other.answer(answer)
        pairs = enumerate(zip_longest([step for _, step in ours], machine.steps(other), fillvalue="nothing"), 1)
        changes = [f"step {number} is `{new}` and not `{old}`" for number, (old, new) in pairs if old != new]
        message, advice = _difference(run, other, f"p{seat + 1}")
        hint = f"{advice}\np{seat + 1} sees just the same, and is asked otherwise, if {listed(changes, 'and', 4)}."
        raise refuse("peeking", run.yield_point.span, message, hint)


def _difference(run: Run, other: Run, seat: str) -> tuple[str, str]:
    """What gives the secret away, and what to write instead."""
    ours, theirs = run.legal_moves(), other.legal_moves()
    if odd := set(ours) ^ set(theirs):
        moves = listed([f"`{move}`" for move in (*ours, *theirs) if move in odd], "or", 3)
        return (
            f"{seat}'s legal moves depend on what {seat} cannot see: whether {moves} is legal changes with it",
            "Use only what the player sees, or let them see it first, with `show` or `seen_by`.",
        )
    if ours != theirs:
        first, second = next(pair for pair in zip(ours, theirs, strict=True) if pair[0] != pair[1])
        return (
            f"the order of {seat}'s moves depends on what {seat} cannot see: `{first}` or `{second}` comes first",
            "Ask in one place, and test the secret inside the options. Offer hidden things from a set, not a list.",
        )
    return (
        f"the name of {seat}'s choice depends on what {seat} cannot see",
        "Give both choices one name after `chooses as`, or ask in one place and test the secret inside the options.",
    )
