"""A bot that looks one move ahead."""

from .._base.chance import Stream
from .._base.diagnostics import IllegalMove, RulesError
from .._ir.code import STOP
from .._play.moves import Move
from .._play.observation import Observation
from .._play.state import State
from .._play.witness import Resumed
from .bot import moves_of
from .worth import margins, teams_in


class Greedy:
    """Takes the move that wins, or else leaves the best margin, in one sample of the hidden state."""

    def __init__(self, seed: int) -> None:
        self.stream = Stream(seed)

    def choose(self, seen: Observation) -> Move:
        moves = moves_of(seen)
        if len(moves) == 1:
            return moves[0]
        world = seen.game._resume(Resumed(seen._sampler().world(self.stream)))
        guesses = self.stream.seed() if _is_secret(world) else 0
        values = [_value(world.copy(), move, seen.seat, Stream(guesses)) for move in moves]
        best = max(values)
        return self.stream.pick([move for move, value in zip(moves, values, strict=True) if value == best])


def _is_secret(state: State) -> bool:
    return state.player is not None and state._stop.secret


def _value(state: State, move: Move, seat: int, guesses: Stream) -> tuple[int, float]:
    game, score = state.game, state.game._rules.outcome.score
    try:
        stop, answered = state._memory[STOP], {seat}
        state.apply(move)
        # A secret answer does nothing until the others have given theirs.
        while _is_secret(state) and state._memory[STOP] == stop and state.player not in answered:
            answered.add(state.player or 0)
            state.apply(guesses.pick(state.legal_moves()))
        memory = state._values()
        scores = [game._measure(score)(memory, other) if score else 0 for other in range(game.players)]
    except (RulesError, IllegalMove):  # a score may have no meaning before the end
        return 0, 0.0
    ending = 0 if not state.over else 1 if state.result.wins[seat] else -1
    return ending, margins(game, scores, teams_in(game, memory))[seat]
