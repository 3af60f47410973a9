"""Generated rules in which secrets steer branches and loops: games that a seat cannot tell apart must look alike."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from real_games import is_real
from secret_games import rules
from support import THOROUGH, game_of, game_of_calls, random_states

from charon._api import knowledge_of, rules_of, run_of
from charon._tools.words.story import Story


def sampled(seen, seed):
    sample = seen.sample(seed)
    assert is_real(sample, seen)
    return run_of(sample).values()


def story(state):
    """A visible change may fall before or after a public heading, which a history does not record."""
    with knowledge_of(state.game).witnesses.of(0, run_of(state).log) as witness:
        lines = Story(rules_of(state.game)).lines(witness.events, witness.spans)
    return [line.text for line in lines if line.role != "event"]


@pytest.mark.long
def test_samples_and_the_story_tell_no_more_than_the_history():
    compared = []

    @settings(max_examples=60 * THOROUGH)
    @given(st.randoms(use_true_random=True))
    def compare(stream):
        text, given_for = rules(stream), {}
        game = stream.choice([game_of, game_of_calls])(text)
        for seed in range(8):
            for state in random_states(game, seed):
                if not state.over:
                    seen = state.observe(0)
                    told = (story(state), sampled(seen, 1))
                    compared.append(seen.history in given_for)
                    assert given_for.setdefault(seen.history, told) == told, text

    compare()
    assert sum(compared) > 250 * THOROUGH
