"""No command loses a file of the user's, or its own exit status."""

import csv
import errno
import io
import os
import stat
import subprocess
import sys
from pathlib import Path

import openpyxl
import pytest
from openpyxl.comments import Comment
from openpyxl.styles import Font
from support import COMMAND, completed, write
from support.browsers import copy_released_folder

from charon._base import output
from charon._cli.main import main

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs links, permissions or a shell")
INPUTS = ["game.yaml", "base.yaml", "part.yaml", "cards.csv", "more.yaml"]
WRITERS = {
    "run": "run game.yaml --with more.yaml --bots bot.py:First --record",
    "play": "play game.yaml --with more.yaml --bots bot.py:First --record",
    "resume": "play --resume g.record --bots bot.py:First --record",
    "html": "simulate game.yaml --with more.yaml --bots bot.py:First --games 2 --html",
    "csv": "compare pig game.yaml --bots bot.py:First --games 2 --csv",
    "as-test": "replay g.record --as-test",
    "junit": "test tests.yaml --junit",
}


def contents():
    return {path: path.read_bytes() for path in Path().iterdir() if path.is_file()}


@pytest.fixture
def project(cli, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "stdin", io.StringIO())
    write("cards.csv", "name,cost\nace,1\n")
    write("part.yaml", "kinds: {card: {fields: {cost: int}, items: {from: cards.csv}}}")
    write("base.yaml", completed("include: [part.yaml]"))
    write("game.yaml", "extends: base.yaml")
    write("more.yaml", "extends: base.yaml\nname: More")
    write("tests.yaml", "rules: game.yaml\nwith: [more.yaml]\ntests: {it ends: {steps: [over]}}")
    write("bot.py", "class First:\n    def choose(self, seen):\n        return seen.legal_moves()[0]")
    assert cli("run", "game.yaml", "--with", "more.yaml", "--record", "g.record").status == 0


@pytest.mark.parametrize("writer", WRITERS)
def test_no_command_writes_over_a_file_that_it_reads(writer, project, cli):
    own = {"as-test": ["g.record"], "junit": ["tests.yaml"]}.get(writer, ["bot.py"])
    before = contents()
    for name in [*(INPUTS[:4] if writer == "csv" else INPUTS), *own]:
        ran = cli(*WRITERS[writer].split(), name, "--overwrite")
        assert ran.status == 2 and ran.err.startswith(f"charon: {name} ") and "never written over" in ran.err
        assert contents() == before
    write("other", "old")
    assert cli(*WRITERS[writer].split(), "other", "--overwrite").status == 0 and Path("other").read_text() != "old"


@posix
def test_nor_under_another_name(project, cli, folder):
    os.symlink("cards.csv", "soft.csv")
    os.link("cards.csv", "hard.csv")
    os.symlink(".", "here")
    before = contents()
    for name in ("cards.csv", "soft.csv", "hard.csv", "here/cards.csv", "../home/cards.csv", folder / "cards.csv"):
        for flags in (["--overwrite"], []):
            ran = cli("export", "game.yaml", "card", "--output", name, *flags)
            assert ran.status == 2 and "is read by this command" in ran.err and contents() == before


def test_nor_one_that_a_mistake_kept_it_from_reading(project, cli):
    write("tests.yaml", "rules: game.yaml\ntests: [")
    before = contents()
    for name in ("cards.csv", "game.yaml"):
        assert cli("test", ".", "--junit", name, "--overwrite").status == 2 and contents() == before


def test_nor_a_module_that_a_bot_imports(project, cli):
    write("weights_of_bot.py", "WEIGHT = 1")
    write("heavy.py", "import weights_of_bot\n" + Path("bot.py").read_text())
    ran = cli("run", "pig", "--bots", "heavy.py:First", "--record", "weights_of_bot.py", "--overwrite")
    assert ran.status == 2 and Path("weights_of_bot.py").read_text() == "WEIGHT = 1"


def test_a_resumed_game_goes_on_in_its_own_record(project, cli):
    assert cli("play", "--resume", "g.record").status == 0
    assert cli("play", "--resume", "g.record", "--record", "g.record", "--overwrite").status == 0


@pytest.mark.parametrize("writer", WRITERS)
def test_a_record_that_an_output_lands_on_is_moved_aside_with_its_links(writer, project, cli):
    copy_released_folder()
    write("river-old-1.record", "taken")
    before = contents()
    ran = cli(*WRITERS[writer].split(), "river.record", "--overwrite")
    assert ran.status == 0 and "is now in river-old-2.record" in ran.err
    after = contents()
    assert after.pop(Path("river.record")) != before[Path("river.record")]
    assert after == {Path(str(path).replace("river.record", "river-old-2.record")): before[path] for path in before}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_so_is_a_record_that_an_editor_has_saved(encoding, cli):
    copy_released_folder()
    data = f"# Tuesday's game\n\n{Path('play.record').read_text()}".replace("\n", "\r\n").encode(encoding)
    Path("play.record").write_bytes(data)
    assert cli("run", "pig", "--record", "play.record", "--overwrite").status == 0
    assert Path("play-old-1.record").read_bytes() == data


@pytest.mark.parametrize(("name", "scores"), [("run", [13, 12]), ("river", [14, 10]), ("play", None)])
def test_a_record_of_the_last_release_replays_and_is_resumed_without_a_change(name, scores, project, cli):
    copy_released_folder()
    before = contents()
    ran = cli("replay", f"{name}.record", "--format", "json")
    assert (ran.json["scores"], ran.err) == (scores, "")
    assert cli("play", "--resume", f"{name}.record").status == 0 and contents() == before


def test_ones_own_game_goes_on_under_changed_rules_and_its_old_record_is_moved_aside(cli, monkeypatch):
    copy_released_folder()
    before = Path("saved.record").read_text()  # of rules that had another name, in the workbench
    monkeypatch.setattr(sys, "stdin", io.StringIO("take ferry\ntake weir\n"))
    ran = cli("play", "--resume", "saved.record")
    assert "rules differ" in ran.err and "is now in saved-old-1.record" in ran.err
    assert Path("saved-old-1.record").read_text() == before and "scores 17 12" in Path("saved.record").read_text()


@pytest.mark.parametrize("flags", [[], ["--record", "copy.record"]])
def test_a_hosted_game_goes_on_in_the_terminal_with_all_that_its_record_held(flags, cli, monkeypatch):
    copy_released_folder()
    text = Path("goofspiel.record").read_text().replace("p2 bid ten\n", "p2 bid ten\n# too high?\n")
    write("goofspiel.record", text)
    monkeypatch.setattr(sys, "stdin", io.StringIO("\nbid three\nbid four\n\nundo\n"))
    assert cli("play", "--resume", "goofspiel.record", *flags).status == 0
    after = Path(flags[-1] if flags else "goofspiel.record").read_text()
    assert "p2 bid ten\n# too high?\nchance jack\np1 bid three\n" in after and "# waiting" not in after
    assert all(line in after for line in text.splitlines() if line.startswith(("# name", "# note", "# took [1")))


def test_a_secret_move_that_was_waiting_is_made_in_the_terminal(cli, monkeypatch):
    copy_released_folder()
    monkeypatch.setattr(sys, "stdin", io.StringIO("\nbid three\n"))
    cli("play", "--resume", "goofspiel.record")
    after = Path("goofspiel.record").read_text()
    assert "p1 bid three\np2 bid king\n" in after and "# waiting" not in after


def test_a_replay_gives_another_result_than_the_record_only_if_asked(project, cli):
    copy_released_folder()
    write("river.yaml", Path("river.yaml").read_text().replace("points: 9", "points: 36"))
    ran = cli("replay", "river.record")
    assert ran.status == 1 and "ended with scores 14 10" in ran.err and "`--to 4`" in ran.err
    for flags in (["--to", 4], ["--rules", "river.yaml"]):
        assert cli("replay", "river.record", *flags, "--format", "json").json["scores"] == [41, 10]
    assert cli("play", "--resume", "river.record", "--record", "new.record").status == 0
    assert "scores 41 10" in Path("new.record").read_text() and "scores 14 10" in Path("river.record").read_text()


def test_a_game_is_saved_when_a_bot_fails(project, cli, monkeypatch):
    write("failing.py", "class Bot:\n    def choose(self, seen):\n        return 1 / 0")
    monkeypatch.setattr(sys, "stdin", io.StringIO("B2\n"))
    assert cli("play", "tic_tac_toe", "--bots", "human,failing.py:Bot").status == 2
    assert "p1 mark B2" in Path("tic_tac_toe-1.record").read_text()


@pytest.mark.parametrize("other", ["out", "OUT", "../home/out"])
def test_two_outputs_are_two_files(other, cli):
    ran = cli("simulate", "pig", "--games", 2, "--csv", "out", "--html", other, "--overwrite")
    assert ran.status == 2 and "name one file" in ran.err and os.listdir() == []


@pytest.mark.parametrize("writer", WRITERS)
def test_a_write_that_fails_leaves_the_old_file_and_names_it(writer, project, cli, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    write("out", "old")
    before = contents()
    monkeypatch.setattr(os, "fsync", full)
    ran = cli(*WRITERS[writer].split(), "out", "--overwrite")
    assert (ran.status, ran.err) == (2, "charon: out cannot be written: No space left on device.\n")
    assert contents() == before


def test_a_run_that_fails_leaves_the_old_csv(cli, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    write("bad.py", "class Bad:\n    def choose(self, seen):\n        return 1 / 0")
    write("rows.csv", "old")
    before = contents()
    assert cli("simulate", "pig", "--bots", "bad.py:Bad", "--csv", "rows.csv", "--overwrite").status == 2
    assert contents() == before


def test_a_new_project_is_written_whole_or_not_at_all(cli):
    write("mine/.github", "a file, where a folder is needed")
    assert cli("new", "mine").status == 2 and os.listdir("mine") == [".github"]


@posix
def test_a_name_that_no_file_can_have_gets_a_message(cli):
    os.symlink("loop", "loop")
    for words in (["new", "loop"], ["run", "pig", "--record", "loop"], ["run", "pig", "--record", "a\0b"]):
        assert cli(*words).status == 2 and os.listdir() == ["loop"]


def test_a_file_that_appears_during_the_work_is_kept(folder):
    with pytest.raises(ValueError, match="already exists"), output.writing(Path("out")) as add:
        add(b"ours")
        write("out", "theirs")
    assert contents() == {Path("out"): b"theirs"}


@posix
@pytest.mark.parametrize("writer", WRITERS)
def test_a_file_keeps_its_permissions_and_its_symbolic_link(writer, project, cli):
    write("kept/real", "old").chmod(0o640)
    os.symlink("kept/real", "link")
    assert cli(*WRITERS[writer].split(), "link", "--overwrite").status == 0
    assert Path("link").is_symlink() and Path("kept/real").read_text() != "old" and os.listdir("kept") == ["real"]
    assert stat.S_IMODE(os.stat("kept/real").st_mode) == 0o640


@pytest.mark.parametrize("name", ["none/out", ".", "x" * 300])
@pytest.mark.parametrize("flag", ["--csv", "--html"])
def test_a_long_run_finds_out_at_its_start(flag, name, cli, monkeypatch):
    monkeypatch.delattr("charon._study.running.scheduler.Scheduler.play")
    ran = cli("simulate", "pig", flag, name)
    assert ran.status == 2 and f"{name} cannot be written" in ran.err


CARDS = "kinds: {card: {fields: {cost: int}, items: {ace: {cost: 1}, two: {cost: 2}}}}"


def export(cli, name, cards=CARDS):
    write("game.yaml", completed(cards))
    return cli("export", "game.yaml", "card", "--output", name, "--overwrite")


@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx"])
def test_an_export_replaces_an_earlier_one(suffix, cli):
    assert export(cli, f"cards.{suffix}", CARDS.replace("cost: 2", "cost: 2, copies: 3")).status == 0
    assert export(cli, f"cards.{suffix}", CARDS.replace("two: {cost: 2}", "ten: {cost: 10}")).status == 0
    write("read.yaml", completed(f"kinds: {{card: {{fields: {{cost: int}}, items: {{from: cards.{suffix}}}}}}}"))
    assert cli("export", "read.yaml", "card").out == "name,cost\nace,1\nten,10\n"


@pytest.mark.parametrize(
    ("data", "lost"),
    [
        (b"name,cost,Notes\r\nace,1,too cheap\r\n", "the column `Notes`"),
        (b"name,cost,doc\r\nace,1,too cheap\r\n", "the column `doc`"),
        (b"name,cost\r\nace,1,too cheap\r\n", "`too cheap` in row 2"),
        (b"name,cost\r\nace,1\r\n# ask Ann,\r\n", "row 3"),
        (b"name,cost\r\nace,1\r\nace,2\r\n", "row 3"),
        (b"name,cost\nace,1\ndraft,4\n", "row 3, `draft`"),
        (b"name,cost\r\nna\xefve,1\r\n", "something that cannot be read"),
    ],
)
def test_an_export_drops_nothing_from_a_users_sheet(data, lost, cli):
    Path("cards.csv").write_bytes(data)
    ran = export(cli, "cards.csv")
    assert ran.status == 2 and f"cards.csv holds {lost}" in ran.err and Path("cards.csv").read_bytes() == data


@pytest.mark.parametrize(
    ("change", "lost"),
    [
        (lambda book: book.create_sheet("Ideas"), "the tab `Ideas`"),
        (lambda book: setattr(book.active["B2"], "comment", Comment("too cheap", "Ann")), "a note or a link in B2"),
        (lambda book: setattr(book.active["A1"], "font", Font(bold=True)), "formatting in A1"),
        (lambda book: book.active.cell(2, 2, "=1+1"), "a formula in B2"),
        (lambda book: book.active.cell(1, 3, "Notes"), "the column `Notes`"),
        (lambda book: book.active.cell(2, 9, "too cheap"), "something in I2"),
    ],
)
def test_nor_from_a_workbook(change, lost, cli):
    export(cli, "cards.xlsx")
    change(book := openpyxl.load_workbook("cards.xlsx"))
    book.save("cards.xlsx")
    before = contents()
    ran = export(cli, "cards.xlsx")
    assert ran.status == 2 and f"holds {lost}" in ran.err and contents() == before


def test_a_row_repeats_its_game_after_a_spreadsheet_has_saved_it(cli):
    def as_saved(cell):
        return f"{float(cell):.15g}" if cell.isdigit() else cell

    cli("simulate", "pig", "--games", 3, "--csv", "rows.csv")
    for row in csv.DictReader(Path("rows.csv").read_text().splitlines()):
        assert row["seed"].isdigit() and as_saved(row["seed"]) != row["seed"]
        again = cli("run", "pig", "--seed", as_saved(row["seed_text"]), "--bots", row["p1_bot"], "--format", "json")
        assert (again.json["seed"], again.json["scores"][0]) == (int(row["seed"]), int(row["p1_score"]))


STATUSES = [
    ("simulate pig --games 40 --require ties<0", 1),
    ("check bad.yaml", 1),
    ("run bad.yaml --format json", 1),
    ("test failing.yaml", 1),
    ("run nothing --format json", 2),
    ("run pig", 0),
]


@pytest.fixture
def failing(folder):
    write("bad.yaml", "extends: pig\nplay: nonsense")
    write("failing.yaml", "rules: pig\ntests: {it ends: {steps: [over]}}")


@pytest.mark.parametrize(("command", "status"), [*STATUSES, ("--help", 0)])
@pytest.mark.parametrize("unbuffered", ["", "1"])
@pytest.mark.long
def test_a_status_survives_a_closed_pipe(command, status, unbuffered, failing):
    reading, writing = os.pipe()
    os.close(reading)
    env = os.environ | {"PYTHONUNBUFFERED": unbuffered}
    ran = subprocess.run([*COMMAND, *command.split()], stdout=writing, stderr=writing, env=env, timeout=120)
    os.close(writing)
    assert ran.returncode == status


@pytest.mark.parametrize(("command", "status"), STATUSES)
def test_and_one_that_is_closed_as_on_windows(command, status, failing, monkeypatch):
    class Closed(io.StringIO):
        def write(self, text):
            raise OSError(errno.EINVAL, "Invalid argument")

    monkeypatch.setattr(sys, "stdout", Closed())
    assert main(command.split()) == status


def in_shell(line):
    script = f'charon() {{ "$0" -m charon "$@"; }}; {line}'
    return subprocess.run(["sh", "-c", script, sys.executable], capture_output=True, text=True, timeout=120)


@posix
@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("charon show pig >&-", 0),
        ("charon check bad.yaml >&-", 1),
        ("charon play pig <&-", 0),
        ("charon play pig 0>/dev/null", 0),
        ("charon run nothing 2>&-", 2),
        ("charon simulate pig --games 40 --csv rows.csv <&- >&- 2>&-", 0),
        ("yes help | charon play pig | true", 0),
        ("charon simulate pig --games 40 --csv /dev/stdout | cat", 0),
    ],
)
def test_a_closed_stream_is_no_mistake(line, status, failing):
    ran = in_shell(line)
    assert (ran.returncode, ran.stderr) == (status, "") and "charon:" not in ran.stdout


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
@pytest.mark.parametrize(
    ("line", "status", "words"),
    [
        ("charon show pig >/dev/full", 2, "Standard output cannot be written: No space"),
        ("charon check bad.yaml >/dev/full", 1, "Standard output cannot be written: No space"),
        ("charon simulate pig --csv /dev/full", 2, "/dev/full cannot be written: No space"),
        ("charon simulate pig --csv rows.csv >rows.csv", 2, "rows.csv is also where this command prints"),
        ("ulimit -f 1; charon run hearts --quiet --record g.record", 2, "g.record cannot be written"),
        ("ulimit -f 1; charon print pig --output kit.pdf", 2, "kit.pdf cannot be written"),
        ("ulimit -f 1; charon export spell_duel card --output c.xlsx", 2, "c.xlsx cannot be written"),
    ],
)
def test_lost_output_gets_one_line(line, status, words, failing, monkeypatch):
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")  # under `ulimit`, Python would leave cut-off bytecode behind
    ran = in_shell(line)
    assert ran.returncode == status and words in ran.stderr and ran.stderr.count("\n") == 1
    assert not Path("g.record").exists() or Path("g.record").read_text().endswith("\n")
