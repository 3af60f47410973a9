"""A bot that looks one move ahead."""

from .._api import Game, Observation, determinizations_of, machine_of
from .._base.diagnostics import IllegalMove, RulesError
from .._base.rng import RandomStream
from .._machine.log import Resumed
from .._machine.run import Run
from .._program.moves import Move
from .bot import moves_of
from .score_margin import margins, teams_in

_CHANGES = 20


class Greedy:
    """Takes the move that wins, or else leaves the best margin, in one sample of the hidden state."""

    def __init__(self, seed: int) -> None:
        self.stream = RandomStream(seed)

    def choose(self, seen: Observation) -> Move:
        moves = moves_of(seen)
        if len(moves) == 1:
            return moves[0]
        if not (memories := determinizations_of(seen, self.stream, 1, _CHANGES).memories):
            return self.stream.pick(moves)
        world = machine_of(seen.game).start(Resumed(memories[0]))
        guesses = self.stream.seed() if _is_secret(world) else 0
        values = [_value(seen.game, world.copy(), move, seen.seat, RandomStream(guesses)) for move in moves]
        best = max(values)
        return self.stream.pick([move for move, value in zip(moves, values, strict=True) if value == best])


def _is_secret(run: Run) -> bool:
    return run.player is not None and run.yield_point.secret


def _value(game: Game, run: Run, move: Move, seat: int, guesses: RandomStream) -> tuple[int, float]:
    machine = machine_of(game)
    program, score = machine.program, machine.program.queries.score
    try:
        position, answered = program.position(run.memory), {seat}
        run.apply(move)
        # A secret answer does nothing until the others have given theirs.
        while program.layout.is_kept_waiting(run.memory, seat) and run.player is not None:
            run.apply(guesses.pick(run.legal_moves()))
        while _is_secret(run) and program.position(run.memory) == position and run.player not in answered:
            answered.add(run.player or 0)
            run.apply(guesses.pick(run.legal_moves()))
        memory = run.values()
        scores = machine.by_seat(score, memory) if score else [0] * game.players
    except (RulesError, IllegalMove):  # a score may have no meaning before the end
        return 0, 0.0
    ending = 0 if not run.over else 1 if run.result.wins[seat] else -1
    return ending, margins(game, scores, teams_in(game, memory))[seat]
