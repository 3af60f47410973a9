"""The same random games here and in OpenSpiel. With CHARON_THOROUGH=100, ten thousand of each."""

import random

import pyspiel
import pytest
from support import ROOT, THOROUGH, loaded

import charon

RANKS = ["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "jack", "queen", "king", "ace"]
SUITS = ["clubs", "diamonds", "hearts", "spades"]
ACE_LOW = ["ace", *RANKS[:-1]]


def cell(action, columns):
    return f"{chr(ord('A') + action % columns)}{action // columns + 1}"


def hearts(state, action):
    if not state.history():
        return str(action)
    card = f"{RANKS[action // 4]}_{SUITS[action % 4]}"
    is_passing = state.history()[0] and len(state.history()) < 1 + 52 + 12
    return card if state.is_chance_node() else f"{'pass' if is_passing else 'play'} {card}"


def leduc(state, action):
    if state.is_chance_node():
        return f"{['jack', 'queen', 'king'][action // 2]}_{['hearts', 'spades'][action % 2]}"
    return ["fold", "call", "raise"][action]


WORDS = {
    "tic_tac_toe": lambda state, action: f"mark {cell(action, 3)}",
    "connect_four": lambda state, action: f"drop {action + 1}",
    "hex": lambda state, action: f"place {cell(action, 11)}",
    "mancala": lambda state, action: f"sow a{action}" if action < 7 else f"sow b{action - 7}",
    "pig": lambda state, action: str(action + 1) if state.is_chance_node() else ["roll", "stop"][action],
    "kuhn_poker": lambda state, action: (["jack", "queen", "king"] if state.is_chance_node() else ["pass", "bet"])[
        action
    ],
    "leduc_poker": leduc,
    "goofspiel": lambda state, action: ACE_LOW[action] if state.is_chance_node() else f"bid {ACE_LOW[action]}",
    "hearts": hearts,
}


def decide(ours, theirs, seat, words, stream):
    actions = theirs.legal_actions(seat)
    assert ours.player == seat
    assert sorted(ours.legal_moves()) == sorted(words(theirs, action) for action in actions)
    ours.apply(words(theirs, action := stream.choice(actions)))
    return action


@pytest.mark.parametrize("name", WORDS)
def test_lockstep(name):
    words, game = WORDS[name], pyspiel.load_game(name)
    for seed in range(100 * THOROUGH):
        stream, theirs = random.Random(seed), game.new_initial_state()
        ours = loaded(name, engine=("python", "native")[seed % 2]).start(manual_chance=True)
        while not theirs.is_terminal():
            if theirs.is_chance_node():
                expected = {
                    f"chance {words(theirs, action)}": round(odds, 12) for action, odds in theirs.chance_outcomes()
                }
                assert {outcome: round(float(odds), 12) for outcome, odds in ours.chances()} == expected
                ours.apply(words(theirs, action := stream.choice(theirs.legal_actions())))
                theirs.apply_action(action)
            elif theirs.is_simultaneous_node():
                theirs.apply_actions([decide(ours, theirs, seat, words, stream) for seat in range(2)])
            else:
                theirs.apply_action(decide(ours, theirs, theirs.current_player(), words, stream))
        if name == "goofspiel":  # OpenSpiel turns up the last prize without a chance node
            ((last, _),) = ours.chances()
            ours.apply(last)
        assert ours.over and ours.result.payoffs == theirs.returns()


COLOURS = {"R": "red", "Y": "yellow", "G": "green", "W": "white", "B": "blue"}


def hints(state, action):
    match state.action_to_string(action).strip("()").split():
        case ["Deal", card]:
            return f"{COLOURS[card[0]]}_rank_{card[1]}"
        case [verb, place]:
            return f"{verb.lower()} {int(place) + 1}"
        case [_, _, offset, about, value]:
            seat = f"p{(state.current_player() + int(offset)) % state.num_players() + 1}"
            return f"tell_colour {seat} {COLOURS[value]}" if about == "color" else f"tell_rank {seat} rank_{value}"


@pytest.mark.parametrize("players", [2, 4])
def test_a_game_of_hints_and_its_samples(players):
    """A sample's steps are played in OpenSpiel too, where the seat must then see and know the same."""
    game, compared = pyspiel.load_game("hanabi", {"players": players}), 0
    rules = charon.load(ROOT / "tests/data/hints.yaml", players, engine="native")
    for seed in range(4 * THOROUGH):
        stream, theirs, ours = random.Random(seed), game.new_initial_state(), rules.start(manual_chance=True)
        while not theirs.is_terminal():
            actions = {hints(theirs, action): action for action in theirs.legal_actions()}
            if theirs.is_chance_node():
                odds = {f"chance {hints(theirs, action)}": round(part, 12) for action, part in theirs.chance_outcomes()}
                assert {outcome: round(float(part), 12) for outcome, part in ours.chances()} == odds
            else:
                assert (ours.player, sorted(ours.legal_moves())) == (theirs.current_player(), sorted(actions))
            if ours.player is not None and stream.random() < 0.1:
                mirror = game.new_initial_state()
                for step in ours.observe(ours.player).sample(0).steps:
                    fitting = (a for a in mirror.legal_actions() if hints(mirror, a) == step.removeprefix("chance "))
                    mirror.apply_action(next(fitting))
                assert mirror.observation_string(ours.player) == theirs.observation_string(ours.player)
                compared += 1
            careful = [move for move in actions if not move.startswith("play") or stream.random() < 0.1]
            ours.apply(move := stream.choice(careful))
            theirs.apply_action(actions[move])
        assert ours.over and ours.result.scores == theirs.returns()
    assert compared > 10


def breakthrough(state, action):
    squares = state.action_to_string(action)
    return f"move {squares[:2]} {squares[2:4]}"


def go(state, action):
    size = state.get_game().get_parameters()["board_size"]
    return "pass" if action == size * size else f"place {chr(ord('A') + action % size)}{action // size + 1}"


BOARD_WORDS = {
    "othello": lambda state, action: "pass" if action == 64 else f"place {cell(action, 8).lower()}",
    "breakthrough": breakthrough,
    "go": go,
}


@pytest.mark.parametrize(
    ("name", "size", "games"), [("othello", 0, 40), ("breakthrough", 0, 20), ("go", 19, 2), ("go", 7, 40)]
)
def test_the_plainly_written_boards(name, size, games):
    game = pyspiel.load_game(name, {"board_size": size} if size else {})
    path, params = ROOT / f"examples/{name}.yaml", {"size": size} if size else {}
    engines = [charon.load(path, params=params, engine=engine) for engine in ("python", "native")]
    for seed in range(games * THOROUGH):
        stream, theirs, ours, seen = random.Random(seed), game.new_initial_state(), engines[seed % 2].start(1), set()
        while not theirs.is_terminal():
            seen.add(str(theirs).partition("\n")[2])
            theirs.apply_action(decide(ours, theirs, theirs.current_player(), BOARD_WORDS[name], stream))
        if not ours.over and name == "go":  # OpenSpiel stops once a position comes up again, and we play on
            assert str(theirs).partition("\n")[2] in seen
        else:
            assert ours.over and ours.result.payoffs == theirs.returns()
