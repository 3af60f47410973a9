"""Generated rules in which secrets steer branches and loops: games that a seat cannot tell apart must look alike."""

from itertools import count

from hypothesis import given, settings
from hypothesis import strategies as st
from support import THOROUGH, game_of, random_states

from charon._tell.story import Story

STATE = """
state:
  game: {a: {type: int, seen_by: nobody}, b: {type: int, seen_by: nobody}}
  player: {coins: int}
phases:
  aside: skip
"""
SIMPLE = ["roll a from 0..1", "roll b from 0..1", "roll x from 0..1", "x += 1", "y += 1", "y = x", "run aside"]
CONDITIONS = ["a == 1", "b == 1", "a == b", "x > 0", "player_count == 2"]


def rules(stream):
    questions = count()

    def block(depth, rounds):
        lines = []
        for _ in range(stream.randint(1, 3)):
            condition, form = stream.choice(CONDITIONS), stream.randrange(9 if depth else 5)
            if form == 0:
                # A question gives away in which round of its loops it comes, so the history is told that too.
                lines += [*(f"show {name}" for name in rounds), "p1 chooses:", f"  answer_{next(questions)}"]
            elif form == 1 and rounds:
                lines += [f"if {condition} then {stream.choice(['break', 'break', 'end game'])}"]
            elif form < 5:
                lines += [stream.choice(SIMPLE)]
            elif form < 7:
                lines += [f"if {condition}:", *block(depth - 1, rounds)]
                lines += ["else:", *block(depth - 1, rounds)] if form == 6 else []
            else:
                name, last = f"round_{depth}", stream.choice(["2", "a", "1 + b"])
                lines += [f"for {name} in 1..{last}:", *block(depth - 1, [*rounds, name])]
        return [f"  {line}" for line in lines]

    start = "  roll a from 0..1\n  roll b from 0..1\n  let x = 0\n  let y = 0\n"
    end = "\n  p1 chooses:\n    stop: p1.coins = 100 * x + y"
    return f"{STATE}play: |\n{start}" + "\n".join(block(2, []) + block(2, [])) + end


@settings(max_examples=120 * THOROUGH)
@given(st.randoms(use_true_random=True))
def test_samples_and_the_story_tell_no_more_than_the_history(stream):
    game, given_for = game_of(text := rules(stream)), {}
    for seed in range(8):
        for state in random_states(game, seed):
            if not state.over:
                seen, witness = state.observe(0), game._witness(0, state._log)
                story = [line.text for line in Story(game._rules).lines(witness.events, witness.spans)]
                told = (story, [seen.sample(number)._values() for number in (1, 2)])
                assert given_for.setdefault((seen.history, *seen.legal_moves()), told) == told, text
