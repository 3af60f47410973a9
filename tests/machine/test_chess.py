"""Chess against OpenSpiel's, and against the published counts of moves."""

import random

import pyspiel
import pytest
from support import THOROUGH, loaded

FIGURES = {"k": "king", "q": "queen", "r": "rook", "b": "bishop", "n": "knight", "p": "pawn"}
ROOKS = {"K": "h1", "Q": "a1", "k": "h8", "q": "a8"}
CASTLES = {"g1": "h1", "c1": "a1", "g8": "h8", "c8": "a8"}
START = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1"
KIWIPETE = "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1"
PINS = "8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - - 0 1"
PROMOTIONS = "r3k2r/Pppp1ppp/1b3nbN/nP6/BBP1P3/q4N2/Pp1P2PP/R2Q1RK1 w kq - 0 1"


def set_up(fen):
    rows, turn, castling, *_ = fen.split()
    lines = [
        "for s in square: s.piece = none",
        f"turn = {'white' if turn == 'w' else 'black'}",
        f"may_castle = [{', '.join(ROOKS[letter] for letter in castling.strip('-'))}]",
    ]
    for row, text in zip("87654321", rows.split("/"), strict=True):
        letters = "".join("." * int(letter) if letter.isdigit() else letter for letter in text)
        lines += [
            f"{column}{row}.piece = {'white' if letter.isupper() else 'black'}_{FIGURES[letter.lower()]}"
            for column, letter in zip("abcdefgh", letters, strict=True)
            if letter != "."
        ]
    return loaded("chess", engine="native").start(given="\n".join(lines), run=["turns"])


def perft(state, depth):
    moves = state.legal_moves()
    if depth == 1:
        return len(moves)
    total = 0
    for move in moves:
        (child := state.copy()).apply(move)
        total += perft(child, depth - 1)
    return total


@pytest.mark.parametrize(
    ("fen", "counts", "deeper"),
    [
        pytest.param(START, [20, 400, 8902, 197281], [4865609], id="start"),
        pytest.param(KIWIPETE, [48, 2039, 97862], [4085603], id="kiwipete"),
        pytest.param(PROMOTIONS, [6, 264, 9467], [422333], id="promotions"),
        *[pytest.param(PINS, [], [14, 191, 2812, 43238, 674624], id="pins")] * (THOROUGH > 1),
    ],
)
def test_published_counts(fen, counts, deeper):
    expected = counts + deeper if THOROUGH > 1 else counts
    assert [perft(set_up(fen), depth + 1) for depth in range(len(expected))] == expected


def words(move):
    text = move.to_lan()
    if move.is_castling():
        return f"castle {CASTLES[text[2:4]]}"
    return f"promote {text[:2]} {text[2:4]} {FIGURES[text[4]]}" if text[4:] else f"move {text[:2]} {text[2:]}"


def quiet_moves(theirs):
    return int(str(theirs).split()[4])


def ending(theirs):
    if any(theirs.returns()):
        return "mate"
    if theirs.is_repetition_draw():
        return "repetition"
    if not theirs.board().has_legal_moves():
        return "stalemate"
    return "fifty moves" if quiet_moves(theirs) == 100 else "material"


def lockstep(engine, choose):
    """Plays a game in both, and says how it ended. In OpenSpiel, White is player 1."""
    ours, theirs = loaded("chess", engine=engine).start(), pyspiel.load_game("chess").new_initial_state()
    while not theirs.is_terminal():
        board = theirs.board()
        actions = {words(pyspiel.chess.action_to_move(action, board)): action for action in theirs.legal_actions()}
        assert (ours.player, sorted(ours.legal_moves())) == (1 - theirs.current_player(), sorted(actions)), str(theirs)
        ours.apply(move := choose(theirs, actions))
        theirs.apply_action(actions[move])
    assert ours.over and ours.result.payoffs == theirs.returns()[::-1], str(theirs)
    return ending(theirs)


def steered(seed, liking=None):
    """Picks at random among the moves after which the position is liked best."""
    stream = random.Random(seed)

    def choose(theirs, actions):
        moves = stream.sample(sorted(actions), len(actions))
        return max(moves, key=lambda move: liking(theirs.child(actions[move]))) if liking else moves[0]

    return choose


def test_random_games():
    for seed in range(20 * THOROUGH):
        lockstep("native" if seed % 20 else "python", steered(seed))


LIKINGS = {
    "mate": lambda theirs: any(theirs.returns()),
    "repetition": lambda theirs: theirs.move_number() > 20 and theirs.num_repetitions(theirs),
    "fifty moves": lambda theirs: (not theirs.is_repetition_draw(), quiet_moves(theirs)),
    "material": lambda theirs: -sum(map(str.isalpha, str(theirs).split()[0])),
}


@pytest.mark.parametrize("end", LIKINGS)
def test_games_steered_to_an_end(end):
    endings = [lockstep("native" if seed else "python", steered(seed, LIKINGS[end])) for seed in range(4 * THOROUGH)]
    assert end in endings


KNIGHTS = "g1f3 g8f6 f3g1 f6g8 "
ROOKS_AND_BACK = "h1g1 h8g8 g1h1 g8h8 "
BLACK_FIRST = "g8f6 g1f3 f6g8 f3g1 "


@pytest.mark.parametrize("engine", ["python", "native"])
@pytest.mark.parametrize(
    ("moves", "end"),
    [
        pytest.param(KNIGHTS * 2, "repetition", id="the first position counts"),
        pytest.param("g1f3 g8f6 " + ROOKS_AND_BACK * 2 + "h1g1 h8g8", "repetition", id="castling rights count"),
        pytest.param("e2e4 " + BLACK_FIRST * 2, "repetition", id="a double step alone does not count"),
        pytest.param("a2a4 h7h6 a4a5 b7b5 " + KNIGHTS * 2 + "g1f3", "repetition", id="en passant counts"),
        pytest.param(
            "e2e4 e7e5 d1h5 d8e7 h5e5 a7a6 e5c7 a6a5 e4e5 d7d5 " + KNIGHTS * 2 + "g1f3",
            "repetition",
            id="even for a pinned pawn",
        ),
        pytest.param(
            "e2e3 a7a5 d1h5 a8a6 h5a5 h7h5 h2h4 a6h6 a5c7 f7f6 c7d7 e8f7 d7b7 d8d3 b7b8 d3h7 b8c8 f7g6 c8e6",
            "stalemate",
            id="Loyd's stalemate",
        ),
    ],
)
def test_scripted_games(engine, moves, end):
    script = iter(f"move {move[:2]} {move[2:]}" for move in moves.split())
    assert lockstep(engine, lambda theirs, actions: next(script)) == end
    assert not list(script)
