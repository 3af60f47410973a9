"""What Windows, macOS and odd locales do differently, by simulation."""

import errno
import io
import os
import subprocess
import sys
from pathlib import Path

import pytest
from support import COMMAND, completed, loaded, write

from charon._agents.specs import BotSpec
from charon._base import output, shell
from charon._base.wording import display_width
from charon._cli.main import main
from charon._study.running import scheduler as running
from charon._study.running.batch import Study


@pytest.fixture
def windows(monkeypatch):
    """Only our own modules are told so: the standard library would look for Windows itself."""

    class System:
        platform = "win32"

        def __getattr__(self, name):
            return getattr(sys, name)

    for module in (shell, running):
        monkeypatch.setattr(module, "sys", System())


def test_quoting_for_cmd_exe(windows):
    words = ["charon", r"C:\games\naïve.yaml", "goal=5", "Ann's game.yaml", "R&D (1)", ""]
    assert shell.command_line(words) == r'''charon C:\games\naïve.yaml goal=5 "Ann's game.yaml" "R&D (1)" ""'''


def test_every_suggested_command_is_quoted_so(windows, cli, monkeypatch):
    write("my game.yaml", completed("play: |\n  roll d from 0..0\n  p1.coins = 10 / d"))
    monkeypatch.setattr(sys, "stdin", io.StringIO())
    assert 'charon test "new game"' in cli("new", "new game").out
    assert ' "my game.yaml" --players' in cli("check", "my game.yaml").out
    assert 'charon run "my game.yaml"' in cli("simulate", "my game.yaml", "--games", 2).out
    assert '--resume "my game.record"' in cli("play", "pig", "--record", "my game.record").out


@pytest.mark.parametrize("refusals", [3, 1000])
def test_a_file_that_another_program_holds_is_tried_again(refusals, cli, monkeypatch):
    replace, tries = os.replace, []

    def held(draft, path):
        tries.append(path)
        if len(tries) <= refusals:
            raise PermissionError(errno.EACCES, "Access is denied", draft)
        replace(draft, path)

    write("rows.csv", "old")
    monkeypatch.setattr(os, "replace", held)
    monkeypatch.setattr(output, "_SECONDS_BETWEEN_TRIES", 0)
    ran = cli("simulate", "pig", "--games", 40, "--csv", "rows.csv", "--overwrite")
    assert os.listdir() == ["rows.csv"] and "40 games" in ran.out
    if refusals == 3:
        assert ran.status == 0 and Path("rows.csv").read_text() != "old"
    else:
        assert ran.status == 2 and Path("rows.csv").read_text() == "old"
        assert ran.err.startswith("charon: rows.csv cannot be written: Access is denied. If another program has it")


def test_one_that_is_held_from_the_start_stops_the_run_at_once(cli, monkeypatch):
    def held(path, flags):
        raise PermissionError(errno.EACCES, "Permission denied", path)

    write("rows.csv", "old")
    monkeypatch.setattr(os, "open", held)
    monkeypatch.setattr(output, "_SECONDS_BETWEEN_TRIES", 0)
    ran = cli("simulate", "pig", "--csv", "rows.csv", "--overwrite")
    assert (ran.status, ran.out) == (2, "") and "another program" in ran.err


@pytest.mark.long
def test_many_jobs_on_windows_are_spawned_and_play_the_same_games(windows, monkeypatch):
    pool, asked = running.ProcessPoolExecutor, []

    def two_of(jobs, context, **options):
        asked.append((jobs, context.get_start_method()))
        return pool(2, context, **options)

    monkeypatch.setattr(running, "ProcessPoolExecutor", two_of)
    monkeypatch.setattr(running, "_SECONDS_WORTH_SHARING", 0)
    study = Study(
        [loaded("tic_tac_toe", engine="native")], [BotSpec("random"), BotSpec("mcts:5")], 1, 1000, keeps_rows=True
    )
    spawned, alone = [], []
    running.Scheduler(study, lambda batch: spawned.extend(batch.rows)).play(100)
    running.Scheduler(study, lambda batch: alone.extend(batch.rows)).play(1)
    assert asked == [(61, "spawn")] and spawned == alone and len(alone) == 1000


class Screen(io.StringIO):
    def isatty(self):
        return True


def test_the_screen_is_cleared_at_a_hand_over(folder, monkeypatch):
    screen = Screen()
    monkeypatch.setattr(sys, "stdout", screen)
    monkeypatch.setattr(sys, "stdin", io.StringIO("\nbet\n"))
    monkeypatch.delenv("TERM", raising=False)
    assert main(["play", "kuhn_poker", "--bots", "human,human"]) == 0
    _, first, last = screen.getvalue().split("\x1b[2J\x1b[3J")
    cards = ("jack", "queen", "king")
    assert any(card in first for card in cards) and not any(card in last for card in cards)


def test_the_windows_console_is_set_up_before_anything_is_printed():
    script = """if True:
        import colorama, types
        from charon._base import console
        from charon._cli.main import main
        console.sys = types.SimpleNamespace(platform="win32")
        colorama.just_fix_windows_console = lambda: print("escapes are on")
        main()"""
    ran = subprocess.run([sys.executable, "-c", script, "--version"], capture_output=True, text=True)
    assert ran.stdout.startswith("escapes are on\ncharon ")


@pytest.mark.parametrize(
    ("text", "columns"), [("a\tb", 3), ("日本", 4), ("e\u0301", 1), ("👩\u200d🔬", 2), ("é\x1b", 2)]
)
def test_the_columns_that_text_takes(text, columns):
    assert display_width(text) == columns


@pytest.mark.parametrize("command", ["run", "show", "simulate --games 40"])
def test_a_cp1252_console_shows_what_it_can(command, folder, monkeypatch):
    write("game.yaml", "extends: pig\nname: Café Свинья")
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(data := io.BytesIO(), "cp1252"))
    assert main([*command.split(), "game.yaml"]) == 0 and "Café ??????".encode("cp1252") in data.getvalue()


@pytest.mark.skipif(sys.platform != "linux", reason="only here do file names follow the locale")
def test_names_with_accents_in_a_strict_c_locale(folder):
    strict = os.environ | {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    for words in (["new", "naïve"], ["test", "naïve"], ["new", b"caf\xe9"]):
        ran = subprocess.run([*COMMAND, *words], env=strict, capture_output=True, timeout=120)
        assert (ran.returncode, ran.stderr) == (0, b"")
    assert "Naïve" in Path("naïve/naïve.yaml").read_text(encoding="utf-8")
