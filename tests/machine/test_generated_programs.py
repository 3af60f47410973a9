import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import THOROUGH, checking, game_of
from support.programs import program

from charon._api import run_of


@settings(max_examples=60 * THOROUGH)
@given(st.randoms(use_true_random=True))
@pytest.mark.long
def test_both_engines_give_what_plain_python_gives(stream):
    text, expected = program(stream)
    one, other = checking(game_of(text)).start(1), game_of(text, engine="native").start(1)
    while not one.over:
        assert (run_of(one).values(), one.legal_moves()) == (run_of(other).values(), other.legal_moves()), text
        for state in (one, other):
            state.apply(state.legal_moves()[0])
    assert one.snapshot()["game"] == other.snapshot()["game"] == expected, text
