"""Generated rules in which secrets steer branches and loops: games that a seat cannot tell apart must look alike."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import THOROUGH, after, game_of, game_of_calls, random_states
from support.real_games import is_real
from support.secret_games import rules

from charon._api import knowledge_of, rules_of, run_of
from charon._ui.render.text.log import LogWriter


def sampled(seen, seed):
    sample = seen.sample(seed)
    assert is_real(sample, seen)
    return run_of(sample).values()


def story(state):
    """A visible change may fall before or after a public heading, which a history does not record."""
    with knowledge_of(state.game).histories.of(0, run_of(state).log) as witness:
        lines = LogWriter(rules_of(state.game)).lines(witness.events, witness.spans)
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


KEPT = """
    kinds:
      card:
        held_by: "[p for p in players where self in p.hand]"
        items:
          blank: {{}}
          trick: {{effects: {{after aside: "{effect}"}}}}
    state:
      game: {{deck: {{type: set of card, start: card, seen_by: nobody}}, mark: {{type: int, seen_by: nobody}}}}
      player: {{coins: int, hand: {{type: set of card, seen_by: owner}}}}
    phases: {{aside: skip, later: skip}}
    procedures:
      use(player p): "once per game for p: run later"
    play: |
      deal 1 from deck to p2.hand
      run aside
      {line}
      run later
      p1 chooses:
        stop
"""


@pytest.mark.parametrize("make", [game_of, game_of_calls])
@pytest.mark.parametrize(
    ("effect", "line"),
    [
        ("once per game: mark += 1", "skip"),
        ("use(owner)", "use(p2)"),
        ("at end of later: mark += 1", "skip"),
        ("until end of later: mark += 1", "skip"),
        ("skip", "p2 may: remove trick from p2.hand"),
        ("skip", "let c = first(p2.hand); p2 may: need c == trick"),
        ("skip", "try: need trick in p2.hand; run later"),
    ],
)
def test_what_a_construct_keeps_or_asks_tells_nothing_of_a_secret_card(make, effect, line):
    game = make(KEPT.format(effect=effect, line=line))
    states = [after(game, card) for card in ("blank", "trick")]
    first, second = ((state.observe(0).history, story(state), sampled(state.observe(0), 1)) for state in states)
    assert first == second
