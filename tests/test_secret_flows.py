"""Generated rules in which secrets steer branches and loops: games that a seat cannot tell apart must look alike."""

from itertools import count

from hypothesis import given, settings
from hypothesis import strategies as st
from support import THOROUGH, game_of, random_states

from charon import RulesError
from charon._tell.story import Story

STATE = """
kinds:
  card:
    fields: {worth: int}
    items:
      low: {worth: 0, effects: {on played: a = 0}}
      mid: {worth: 1, effects: {on played: roll b from 0..1}}
      high: {worth: 2}
state:
  game:
    a: {type: int, seen_by: nobody}
    b: {type: int, seen_by: nobody}
    deck: {type: set of card, start: card, seen_by: nobody}
  player: {coins: int, hand: {type: set of card, seen_by: owner}}
phases:
  aside: skip
"""
SIMPLE = [
    *(f"roll {name} from 0..1" for name in "abx"),
    "x += 1",
    "y += 1",
    "y = x",
    "y = sum(c.worth for c in p2.hand)",
    "run aside",
    "trigger played on first(p2.hand) for p2",
    "if any(deck) then deal 1 from deck to p2.hand",
    "for c in p2.hand: roll x from 0..c.worth",
]
CONDITIONS = ["a == 1", "b == 1", "a == b", "x > 0", "player_count == 2", "mid in p2.hand", "p1.coins == 0"]
QUESTIONS = [
    ["p1 chooses:", "  answer_N"],
    ["p2 chooses:", "  answer_N(secret n in 0..1): x = n"],
    ["p2 chooses:", "  answer_N(secret n in 0..1): if n == 1 then run aside"],
    ["p2 chooses:", "  answer_N(secret c in card): x = c.worth", "  pass_N"],
    ["p2 chooses:", "  answer_N(secret cs in 2 of card): y = sum(c.worth for c in cs)"],
    ["each p in players chooses secretly:", "  answer_N(secret n in 0..1): y += n"],
]


def rules(stream):
    questions = count()

    def block(depth, rounds):
        lines = []
        for _ in range(stream.randint(1, 3)):
            condition, form = stream.choice(CONDITIONS), stream.randrange(9 if depth else 5)
            if form == 0:
                # Everyone sees which question is asked, and in which round of its loops, so the history is told.
                number = str(next(questions))
                lines += [f"show {name}" for name in (number, *rounds)]
                lines += [line.replace("N", number) for line in stream.choice(QUESTIONS)]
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

    start = "  deal 1 from deck to p2.hand\n  roll a from 0..1\n  roll b from 0..1\n  let x = 0\n  let y = 0\n"
    end = "\n  p1 chooses:\n    stop: p1.coins = 100 * x + y\n  trigger played on mid for p1"
    return f"{STATE}play: |\n{start}" + "\n".join(block(2, []) + block(2, [])) + end


def sampled(seen, seed):
    """A history that takes many lucky draws finds no sample. That too has to be the same for both games."""
    try:
        return seen.sample(seed)._values()
    except RulesError as error:
        assert error.diagnostics[0].code == "no-sample"
        return None


@settings(max_examples=60 * THOROUGH)
@given(st.randoms(use_true_random=True))
def test_samples_and_the_story_tell_no_more_than_the_history(stream):
    game, given_for = game_of(text := rules(stream)), {}
    for seed in range(8):
        for state in random_states(game, seed):
            if not state.over:
                seen, witness = state.observe(0), game._witness(0, state._log)
                # A visible change may fall before or after a public heading, which a history does not record.
                lines = Story(game._rules).lines(witness.events, witness.spans)
                story = [line.text for line in lines if line.role != "event"]
                told = (story, [sampled(seen, number) for number in (1, 2)])
                assert given_for.setdefault(seen.history, told) == told, text
