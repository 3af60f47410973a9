"""Game trees counted against the numbers that OpenSpiel 2.0.2 gives."""

from fractions import Fraction

import pytest
from support import loaded


def children(state):
    for move, odds in state.chances() or [
        (move, Fraction(1, len(state.legal_moves()))) for move in state.legal_moves()
    ]:
        child = state.copy()
        child.apply(move)
        yield child, odds


def sequences(state, depth, counts):
    moves = state.legal_moves()
    counts[-depth] += len(moves)
    for move in moves if depth > 1 else ():
        child = state.copy()
        child.apply(move)
        sequences(child, depth - 1, counts)
    return counts


@pytest.mark.parametrize("engine", ["python", "native"])
@pytest.mark.parametrize(
    ("name", "expected"),
    [("connect_four", [7, 49, 343, 2401, 16807, 117649, 823536]), ("mancala", [6, 35, 185, 942, 4690, 23233, 114430])],
)
def test_move_sequences_by_depth(name, expected, engine):
    assert sequences(loaded(name, engine=engine).start(1), 7, [0] * 7) == expected


def test_tic_tac_toe_has_255168_games():
    def games(state):
        total = int(state.over)
        for move in state.legal_moves():
            child = state.copy()
            child.apply(move)
            total += games(child)
        return total

    assert games(loaded("tic_tac_toe").start(1)) == 255_168


@pytest.mark.parametrize(
    ("name", "expected"), [("kuhn_poker", (30, 12, Fraction(1, 8))), ("leduc_poker", (5520, 936, Fraction(-5, 64)))]
)
def test_poker_endings_information_states_and_value(name, expected):
    endings, histories = [], set()

    def value(state):
        if state.over:
            endings.append(state)
            return state.result.scores[0]
        if state.player is not None:
            histories.add(state.observe(state.player).history)
        return sum(odds * value(child) for child, odds in children(state))

    worth = value(loaded(name).start(manual_chance=True))
    assert (len(endings), len(histories), worth) == expected
