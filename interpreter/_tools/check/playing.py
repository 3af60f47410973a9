"""Finds mistakes by playing a few random games."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from itertools import zip_longest

from ..._api import (
    Game,
    knowledge_of,
    machine_of,
    run_of,
)
from ..._base.chance import MASK, Stream, derive
from ..._base.diagnostics import Diagnostic, RulesError, refuse
from ..._base.wording import listed
from ..._knowledge.knowledge import Knowledge
from ..._machine.batch import any_of
from ..._machine.run import Run
from ..._program import code as ir

_CHANGES_A_LOOK = 120
_WORK_A_MOVE = 6
"""To get ready for a look, each move so far is played several times."""
_GAMES_FOR_A_RARE_LOSS, _CELLS_FOR_A_RARE_LOSS, _MOVES_FOR_A_RARE_LOSS = 50, 150_000, 2_500


def mistakes_in_play(
    game: Game, seeds: range, command: Callable[[str, int], str], allowance: float
) -> list[Diagnostic]:
    """The first mistake met. `command` gives the command line, for a subcommand and a seed, that repeats it."""
    offers_read = cache(lambda stop: knowledge_of(game).secrets.offers_read(stop))
    for seed in seeds:
        try:
            _play(game, seed, offers_read, allowance)
        except RulesError as error:
            return [
                replace(
                    found,
                    hint=f"{found.hint}\nTo repeat it: {command('check' if found.code == 'peeking' else 'run', seed)}",
                )
                for found in error.diagnostics
            ]
    return []


def copies_lost_in_play(game: Game, seed: int, games: int) -> list[Diagnostic]:
    """Two copies meet only in some games, so it plays more of them than the other checks do, unless they are large."""
    more = max(1, min(_GAMES_FOR_A_RARE_LOSS, _CELLS_FOR_A_RARE_LOSS // machine_of(game).program.layout.size))
    moves = 0
    try:
        for other in range(seed, seed + more * games):
            memory, game_seed = run_of(game.start(other)).values()[:], derive(other, 0)
            memory[ir.RANDOM] = game_seed
            machine_of(game).python.play(memory, game_seed, [None] * game.players)
            if (moves := moves + memory[ir.MOVES]) > _MOVES_FOR_A_RARE_LOSS * games:
                break
    except RulesError as error:
        return [found for found in error.diagnostics if found.code == "lost-copies"]
    return []


def _play(game: Game, seed: int, offers_read: Callable[[int], str | None], allowance: float) -> None:
    """The game that `charon run` plays with this seed. Each choice is looked at the 1st, 2nd, 4th... time it comes,
    for as long as the `allowance` of work lasts."""
    machine, knowledge = machine_of(game), knowledge_of(game)
    streams = [derive(seed, seat) for seat in range(game.players)]
    run, looks = machine.start((seed & MASK, False)), Counter[tuple[int, ...]]()
    while True:
        machine.check_invariants(run.values())
        if run.player is None:
            return
        looks[position := machine.program.position(run.memory)] += 1
        # A question that a secret guards may have been asked in place of any other.
        may_be_another = looks[position] == 1 and bool(knowledge.secrets.guarded_questions)
        is_due = looks[position].bit_count() == 1 and allowance > _WORK_A_MOVE * run.memory[ir.MOVES]
        if is_due and (may_be_another or _may_peek(knowledge, run, run.player, offers_read)):
            allowance -= _refuse_peeking(knowledge, run, run.player, allowance / 3, Stream(seed + looks[position]))
        run.answer(any_of(run.offered(), streams, run.player))


def _may_peek(knowledge: Knowledge, run: Run, seat: int, offers_read: Callable[[int], str | None]) -> bool:
    """Most questions read only the seat's own secrets, and then no other game could have other moves."""
    stop = run.memory[ir.STOP]
    if stop in knowledge.secrets.guarded_questions or (read := offers_read(stop)) == "locals":
        return True
    return bool(read) and knowledge.sight.reads_the_unseen(run.values(), seat, knowledge.machine.python.offers)


def _refuse_peeking(knowledge: Knowledge, run: Run, seat: int, most_work: float, stream: Stream) -> int:
    """Only with a witness: another game, with the same history, in which the seat has other moves. Gives its work."""
    machine = knowledge.machine
    ours = machine.answers(run)
    with knowledge.sampler(run, seat) as sampler:
        before = sampler.work
        answers = sampler.other_moves([answer for answer, _ in ours], _CHANGES_A_LOOK, most_work, stream)
        if answers is None:
            return sampler.work - before + _WORK_A_MOVE * len(ours)
    other = machine.start((0, True))
    for answer in answers:
        other.answer(answer)
    legal, theirs = set(run.legal_moves()), machine.steps(other)
    moves = [
        f"`{move}`" for move in (*run.legal_moves(), *other.legal_moves()) if move in legal ^ set(other.legal_moves())
    ]
    message = (
        f"p{seat + 1}'s legal moves depend on what p{seat + 1} cannot see: "
        f"whether {listed(moves, 'or', 3)} is legal changes with it"
    )
    pairs = enumerate(zip_longest([step for _, step in ours], theirs, fillvalue="nothing"), 1)
    changes = [f"step {number} is `{new}` and not `{old}`" for number, (old, new) in pairs if old != new]
    hint = (
        "Use only what the player sees, or let them see it first, with `show` or `seen_by`.\n"
        f"p{seat + 1} sees just the same, and has other moves, if {listed(changes, 'and', 4)}."
    )
    raise refuse("peeking", run.stop.span, message, hint)
