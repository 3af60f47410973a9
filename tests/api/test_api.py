"""The library and the command line as the contract has them, with bad input too."""

import json
import signal
import subprocess
import sys
import threading

import pytest
from support import COMMAND, GAMES, ROOT, after, game_of, loaded, random_states

import charon
from charon._api import machine_of, run_of
from charon._base import extras
from charon._base.rng import RandomStream, derive


def test_the_contract():
    game = charon.load(ROOT / "rules" / "charon.yaml", players=4, params={"rounds": 3})
    state = game.start(seed=7)
    while not state.over:
        assert state.player in range(4) and state.chances() == []
        state.apply(str(state.legal_moves()[-1]))
    assert (state.player, state.legal_moves(), state.snapshot()["game"]["round"]) == (None, [], 3)
    assert len(state.result.scores) == 4 and game.params["bag_per_color"] == 4


def test_the_generator_is_splitmix64():
    stream = RandomStream(1234567)
    assert [stream.seed() for _ in range(2)] == [6457827717110365317, 3203168211198807973]
    assert len({derive(seed, index) for seed in range(50) for index in range(50)}) == 2500


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"rules": "charon.yml"}, "The bundled games are charon,"),
        ({"rules": "charno"}, "Did you mean charon?"),
        ({"players": 6}, "for 2, 3, 4 or 5 players, not 6"),
        ({"params": {"round": 3}}, "Did you mean `rounds`? The parameters are rounds, flags_placed"),
        ({"params": {"rounds": 0}}, "a whole number of 1 or more, not `0`"),
        ({"params": {"rounds": 2.5}}, "not `2.5`"),
        ({"engine": "fast"}, "python and native"),
    ],
)
def test_a_wrong_request_names_the_cause_and_the_choices(arguments, words):
    with pytest.raises(charon.UsageError) as caught:
        charon.load(**{"rules": "charon"} | arguments)
    assert words in str(caught.value)


@pytest.mark.parametrize("engine", ["python", "native"])
def test_an_illegal_move_changes_nothing(engine):
    state = after(loaded("tic_tac_toe", engine=engine), "mark B2")
    before = (run_of(state).values()[:], state.observe(0).history)
    for move in ("mark B2", "mark Z9", "", None, 4, ["mark A1"], "chance 3"):
        with pytest.raises(charon.IllegalMove, match="not legal for p2 now.*mark A1, mark B1"):
            state.apply(move)
    assert (run_of(state).values(), state.observe(0).history) == before
    with pytest.raises(charon.IllegalMove, match="at this draw.*chance 1, chance 2"):
        after(loaded("pig", engine=engine), "roll", "stop")
    with pytest.raises(charon.IllegalMove, match="the game is over"):
        after(loaded("kuhn_poker", engine=engine), "jack", "king", "pass", "pass", "pass")


def test_a_move_is_its_text():
    move = after(loaded("connect_four")).legal_moves()[2]
    assert (str(move), move.name, move.arguments, json.dumps(move)) == ("drop 3", "drop", ("3",), '"drop 3"')


def test_the_engine_is_picked_by_the_size_of_the_job():
    state = (game := charon.load("connect_four")).start(1)
    few = state.playouts(3, seed=1)
    assert "native" not in vars(machine_of(game))
    many = state.playouts(50_000, seed=1)
    assert "native" in vars(machine_of(game)) and state.playouts(3, seed=1) == few
    assert many == loaded("connect_four", engine="native").start(1).playouts(50_000, seed=1)
    assert many.win_rates[0] == pytest.approx(0.557, abs=0.01)


def test_without_llvmlite_python_runs_everything():
    script = (
        "import sys; sys.modules['llvmlite'] = None; import charon; print(charon.load('hex').start(1).playouts(900, 1))"
    )
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert printed == f"{loaded('hex', engine='native').start(1).playouts(900, 1)}\n"
    script = "import sys; sys.modules['llvmlite'] = None; from charon._cli.main import main; sys.exit(main())"
    command = [sys.executable, "-c", script, "simulate", "pig", "--games", "40"]
    assert "40 games" in subprocess.run(command, capture_output=True, text=True, check=True).stdout


def test_threads_can_share_a_game():
    game, found = charon.load("hearts", engine="native"), []
    expected = [state.legal_moves() for state in random_states(loaded("hearts"), 1)]

    def play():
        found.extend([[state.legal_moves() for state in random_states(game, 1)] for _ in range(30)])

    threads = [threading.Thread(target=play) for _ in range(3)]
    for step in ("start", "join"):
        for thread in threads:
            getattr(thread, step)()
    assert found == [expected] * 90


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs timers that send signals")
def test_ctrl_c_stops_a_native_game_that_would_take_hours():
    rules = """
        limits: {steps: 20000000, game_length: 1000000}
        play: |
          repeat 900000:
            p1 chooses:
              go
            repeat 9000000: p1.coins = (p1.coins * 7 + 1) % 1000
    """
    state = game_of(rules, engine="native").start(1)
    earlier = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_REAL, 0.1)
            state.playouts(1, 1)
    finally:
        signal.signal(signal.SIGALRM, earlier)
    assert state.legal_moves() == ["go"]


def test_run_tells_the_game_and_shows_its_seed(cli):
    told = cli("run", "charon", "--players", 4, "--bots", "steady", "--seed", 5).out
    for words in (
        "=== Round 4 ===",
        "\nMine\n",
        "'s gems to p",
        ": build ",
        "  B2  ",
        "seat  player  score  rank",
        "Seed 5.",
    ):
        assert words in told
    quiet = cli("run", "charon", "--quiet").out
    assert (
        len(quiet.splitlines()) == 5 and cli("run", "charon", "--quiet", "--seed", quiet.split()[-1][:-1]).out == quiet
    )


def test_run_as_a_seat_names_no_card_of_another_hand(cli):
    told = cli("run", "kuhn_poker", "--seed", 4, "--seat", "p1").out
    cards = [seat["card"] for seat in cli("run", "kuhn_poker", "--seed", 4, "--format", "json").json["view"]["players"]]
    assert cards[0] in (before_betting := told.partition("Betting")[0]) and cards[1] not in before_betting


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("runn charon", "Did you mean `run`?"),
        ("run charon --player 3", "did you mean `--players`"),
        ("run charon --players two", "whole number"),
        ("run charon --set rounds", "--set rounds=3"),
        ("run charon --bots stedy", "Did you mean `steady`?"),
        ("run charon --players 3 --bots random,random", "one for each seat"),
        ("run charon --bots mcts:0", "mcts:200"),
        ("check nothing.yaml", "no file or bundled game"),
        ("explain unknwon-name", "Did you mean `unknown-name`?"),
        ("simulate pig --games 0", "1 or more"),
        ("simulate pig --require wins<3", "knows no figure"),
        ("export charon cards", "Did you mean `card`?"),
        ("run pig --record nowhere/pig.record", "folder does not exist"),
    ],
)
def test_misuse_exits_with_2(words, said, cli):
    ran = cli(*words.split())
    assert (ran.status, ran.out) == (2, "") and said in ran.err


def test_json_is_one_document_even_on_misuse(cli):
    assert "2, 3, 4 or 5" in cli("run", "charon", "--players", 9, "--format", "json").json["error"]


@pytest.mark.long
def test_games_version_and_help(cli):
    rows = cli("games", "--format", "json").json["games"]
    assert [row["name"] for row in rows if not row["is_variant"]] == GAMES
    assert all(row["credit"] for row in rows)
    for flag, words in (("--version", charon.__version__), ("--help", "examples:")):
        assert words in subprocess.run([*COMMAND, flag], capture_output=True, text=True, check=True).stdout


@pytest.mark.parametrize(
    ("words", "extra"),
    [
        ("serve pig", "serve"),
        ("lsp", "lsp"),
        ("simulate pig --html r.html", "report"),
        ("simulate pig --cluster x", "cluster"),
        ("export charon card --output c.xlsx", "xlsx"),
        ("run pig --engine native", "native"),
    ],
)
def test_a_missing_extra_is_named(words, extra, cli, monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda name: None)
    ran = cli(*words.split())
    assert ran.status == 2 and f"`{extra}` extra" in ran.err
    # In a package registry, the project's name could be anybody's.
    assert ran.err.endswith(f'pip install ".[{extra}]"\n') and "charon-rules" not in ran.err


def test_text_from_a_rule_file_cannot_steer_the_terminal(cli, folder):
    (folder / "game.yaml").write_text('extends: pig\nname: "a\\e[2Jb"\ndisplay: {labels: {p1: "\\e]0;x\\a"}}')
    for command in ("run", "simulate"):
        assert "\x1b" not in cli(command, "game.yaml", "--set", "goal=1").out
