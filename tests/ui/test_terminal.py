"""Playing in the terminal."""

import io
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from support import COMMAND, write

from charon._ui.terminal.picking import Picker


@pytest.fixture
def play(cli, monkeypatch):
    def typed(lines, *words):
        monkeypatch.setattr(sys, "stdin", io.StringIO("".join(f"{line}\n" for line in lines)))
        return cli("play", *words)

    return typed


def steps_in(path):
    return [line for line in Path(path).read_text().splitlines() if line[0] == "p" and line[1].isdigit()]


def test_a_whole_game_by_numbers_never_meets_a_long_list(play):
    ran = play(["1"] * 600, "charon", "--players", 4, "--seed", 1, "--set", "rounds=2")
    assert ran.status == 0 and "seat  player  score  rank" in ran.out and "place which?" in ran.out
    assert " 2. road_…" in ran.out and " 21. " not in ran.out and "\x1b" not in ran.out


def test_picking_by_word_prefix_number_or_all_at_once():
    moves = ["build depot_a", "swap blue green 1", "swap blue green 2", "swap blue black 1", "done"]
    for typed, move in (
        (["swap", "gr", "2"], moves[2]),
        (["1", ""], moves[0]),
        (["SWAP blue black 1"], moves[3]),
        (["swap", "done"], "done"),
    ):
        picker = Picker([move.split() for move in moves])
        assert [picker.type(text or picker.choices()[0]) for text in typed] == [None] * len(
            typed
        ) and picker.move == move
    picker = Picker([move.split() for move in moves])
    assert "Did you mean `build`?" in picker.type("biuld") and "1 to 3" in picker.type("9") and picker.words == []


def test_undo_hint_help_and_end_of_input(play):
    ran = play(["undo", "B2", "undo", "help", "hint", "A1"], "tic_tac_toe", "--seed", 1)
    for words in (
        "no move yet",
        "Taken back: p1 mark B2",
        "take back your last move",
        "A bot would play: mark",
        "--resume tic_tac_toe-1.record",
    ):
        assert words in ran.out
    assert steps_in("tic_tac_toe-1.record")[0] == "p1 mark A1" and len(steps_in("tic_tac_toe-1.record")) == 2
    assert "wins" in play(["1"] * 5, "--resume", "tic_tac_toe-1.record").out
    play([], "tic_tac_toe")
    assert "ranks" in Path("tic_tac_toe-1.record").read_text() and Path("tic_tac_toe-2.record").exists()


def test_a_resumed_game_meets_the_same_draws(play):
    people = ["pig", "--bots", "human,human", "--seed", 3]
    play(["roll"] * 8, *people, "--record", "whole.record")
    play(["roll"] * 3, *people, "--record", "parts.record")
    play(["roll"] * 5, "--resume", "parts.record")
    assert Path("parts.record").read_text() == Path("whole.record").read_text()


def test_a_record_never_runs_a_users_bot_by_itself(play):
    write("mine.py", "open('ran', 'w')")
    write("g.record", "charon record 1\nrules pig\nfingerprint 0\nplayers 2\nseed 1\nseat human\nseat mine.py:Bot\n")
    assert play([], "--resume", "g.record").status == 2 and not Path("ran").exists()


def test_two_people_get_a_hand_over_and_see_only_their_own_card(play):
    screens = play(["", "bet", "", "pass"], "kuhn_poker", "--bots", "human,human", "--seed", 4).out.split(
        "Pass the keyboard"
    )
    cards = [{card for card in ("jack", "queen", "king") if card in screen} for screen in screens]
    assert [len(found) for found in cards] == [0, 1, 1] and cards[1] != cards[2]


@pytest.mark.skipif(sys.platform == "win32", reason="sends signals")
@pytest.mark.parametrize("ending", ["SIGINT", "SIGHUP", "SIGKILL"])
def test_neither_ctrl_c_nor_a_kill_loses_a_move(ending, folder):
    words = [
        "play",
        "connect_four",
        "--bots",
        "human,human",
        *["--record", "connect_four-1.record"] * (ending == "SIGKILL"),
    ]
    pipes = {
        "stdin": subprocess.PIPE,
        "stdout": subprocess.PIPE,
        "text": True,
        "env": os.environ | {"PYTHONUNBUFFERED": "1"},
    }
    with subprocess.Popen([*COMMAND, *words], **pipes) as process:
        process.stdin.write("4\n5\nhelp\n")
        process.stdin.flush()
        next(line for line in process.stdout if "undo" in line)
        process.send_signal(getattr(signal, ending))
        assert ("--resume" in process.stdout.read()) == (ending != "SIGKILL")
    assert steps_in("connect_four-1.record") == ["p1 drop 4", "p2 drop 5"]
