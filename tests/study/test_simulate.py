import csv
import json
import os
import shlex
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from support import COMMAND, completed, game_of, write

from charon._agents.specs import BotSpec
from charon._study import statistics
from charon._study.report.as_json import as_json
from charon._study.running.batch import Study, play_batch
from charon._study.running.scheduler import Scheduler
from charon._study.simulate import match_report

DICE = """
players: 4
params: {edge: 0}
play: |
  let order = [p1, p2, p3, p4]
  shuffle order
  for p in order:
    p chooses:
      toss: roll p.coins from 1..20
      never if p.coins < 0
  order[1].coins += edge
"""


def wait_until(holds):
    deadline = time.monotonic() + 120
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def rows_in(path):
    return list(csv.DictReader(Path(path).read_text().splitlines())) if Path(path).exists() else []


def rows_so_far():
    """Until a run ends, its rows are in a draft beside the CSV file."""
    with suppress(FileNotFoundError):
        return sum(path.read_bytes().count(b"\n") for path in Path().glob(".charon-*.part"))
    return 0


def study_of(games, seed, size):
    study = Study(games, [BotSpec("random")] * 4, seed, size)
    return study, play_batch(study, range(size), native=True).sums


@pytest.mark.long
def test_on_a_fair_game_false_findings_are_as_rare_as_stated_and_intervals_cover():
    game, false, covered = game_of(DICE, engine="native"), 0, 0
    for seed in range(400):
        study, (sums,) = study_of([game], seed, 100)
        data = as_json(match_report(study, [sums], [""]))
        false += any(finding["topic"] in ("seats", "turn_order") for finding in data["findings"])
        low, high = data["seats"][0]["mean_score_interval"]
        covered += low <= 10.5 <= high
    assert 0 < false <= 0.05 * 400 + 8  # two standard errors
    assert 370 <= covered <= 390


def test_a_planted_advantage_is_found_where_it_was_planted(cli):
    write("game.yaml", completed(DICE))
    data = cli("simulate", "game.yaml", "--set", "edge=2", "--games", 3000, "--format", "json").json
    assert data["findings"][0]["text"].startswith("The player who moves 1st wins more")
    assert "seats" not in [finding["topic"] for finding in data["findings"]] and data["never_used"] == ["never"]
    assert sum(seat["win_rate"] for seat in data["seats"]) == pytest.approx(1) and data["games"] == 3000
    assert data["bots"][0]["win_rate"] == pytest.approx(0.25)


def test_a_comparison_finds_a_change_and_nothing_in_a_copy():
    games = [game_of(DICE.replace("edge: 0", f"edge: {edge}"), engine="native") for edge in (0, 0, 3)]
    study, sums = study_of(games, 1, 500)
    _, same, changed = as_json(match_report(study, sums, ["base", "same", "changed"]))["variants"]
    assert {row["difference"] for row in same["differences"]} == {0} and changed["rule_changes"] == ["edge: 0 → 3"]
    real = {row["label"]: row["difference"] for row in changed["differences"] if row["is_real"]}
    assert real["mean score"] == 0.75 and real["wins when moving 1st"] > 0.05


def test_intervals_against_known_values():
    assert statistics.wilson_interval(8, 10)[1:] == pytest.approx((0.4902, 0.9433), abs=1e-4)
    assert statistics.mean(statistics.Moments(10, 55, 385))[1:] == pytest.approx((3.334, 7.666), abs=2e-3)
    assert statistics.holm([0.03, 0.01, 0.04, 0.005]) == {1, 3}


def test_option_counts_against_a_game_that_can_be_worked_out(cli):
    write(
        "game.yaml",
        completed(
            "kinds: {gem: {items: [red, blue, tin]}}\n"
            "play: |\n  p1 chooses:\n    take(g in gem - [tin]): p1.coins = 3 - 2 * position(g)"
        ),
    )
    rows = cli("simulate", "game.yaml", "--games", 400, "--format", "json").json["options"]
    assert [(row["item"], row["offered"], row["offered_rate"]) for row in rows] == [
        (item, 400, 0.5) for item in (None, "red", "blue")
    ]
    assert [row["times"] for row in rows] == [row["chosen"] / 800 for row in rows]
    assert [row["win_rate"] for row in rows] == [rows[1]["chosen"] / 400, 1, 0] and rows[1]["chosen"] + rows[2][
        "chosen"
    ] == 400


def test_sweep_and_require(cli):
    write("game.yaml", completed(DICE))
    words = ["compare", "game.yaml", "--games", 3000, "--require", "order_wins <= 32%"]
    assert cli(*words, "--sweep", "edge=0..1").status == 0
    ran = cli(*words, "--sweep", "edge=0,9")
    assert (
        ran.status == 1 and "Required, and broken: order_wins <= 32% (1st is at" in ran.out and "edge: 0 → 9" in ran.out
    )


@pytest.mark.parametrize(
    ("game", "bots", "games"), [("charon", "steady,random,hasty", 150), ("kuhn_poker", "mcts:20,greedy", 150)]
)
@pytest.mark.long
def test_results_are_identical_for_any_jobs_and_engine(game, bots, games, cli):
    found = []
    for jobs, engine in ((1, "native"), (2, "python"), (3, "native")):
        ran = cli(
            "simulate",
            game,
            "--bots",
            bots,
            "--games",
            games,
            "--jobs",
            jobs,
            "--engine",
            engine,
            "--format",
            "json",
            "--csv",
            f"{jobs}.csv",
        )
        found.append((ran.json, rows_in(f"{jobs}.csv")))
    assert found == [found[0]] * 3
    row, seats = found[0][1][7], range(1, bots.count(",") + 2)
    again = cli(
        "run", game, "--seed", row["seed"], "--bots", ",".join(row[f"p{n}_bot"] for n in seats), "--format", "json"
    )
    assert again.json["scores"] == [int(row[f"p{n}_score"]) for n in seats] and row["p1_bot"] != bots.split(",")[0]


@pytest.mark.long
def test_workers_that_are_spawned_give_the_same_as_those_that_are_forked():
    study = Study([game_of(DICE)], [BotSpec("random")] * 4, 1, 20_000)
    runs = [Scheduler(study), Scheduler(study)]
    (thread := threading.Thread(target=runs[0].play, args=(2,))).start()  # with a second thread, nothing is forked
    thread.join()
    runs[1].play(2)
    assert runs[0].sums == runs[1].sums and runs[0].done == 20_000


@pytest.mark.parametrize("effect", ["p1.coins = 1 / p2.coins", "p1.coins = 1"])
def test_a_single_game_still_gives_a_report(effect, cli):
    write("game.yaml", completed(f"play: |\n  p1 chooses:\n    go(p in players): {effect}"))
    assert cli("simulate", "game.yaml", "--games", 1, "--html", "one.html").status == ("/" in effect)
    assert cli("compare", "game.yaml", "game.yaml", "--games", 1, "--html", "two.html").status == ("/" in effect)


def test_a_game_that_hits_a_mistake_is_reported_with_its_command(cli):
    write("game.yaml", completed("play: |\n  roll d from 0..9\n  p1.coins = 10 / d"))
    ran = cli("simulate", "game.yaml", "--games", 200, "--format", "json")
    assert ran.status == 1 and ran.json["failed_games"] > 5 and ran.json["games"] + ran.json["failed_games"] == 200
    assert "[division-by-zero]" in cli(*shlex.split(ran.json["failures"][0]["command"])[1:]).err


def test_users_text_stays_text_in_the_report_and_the_csv(cli):
    write(
        "=x.yaml",
        'extends: pig\nname: "<img src=x onerror=alert(1)>"\nadd: {measures: {"</script><b>": player.banked}}',
    )
    assert cli("simulate", "=x.yaml", "--games", 40, "--html", "r.html", "--csv", "r.csv").status == 0
    page = Path("r.html").read_text()
    assert "<img src=x" not in page and "</script><b>" not in page and "&lt;img src=x" in page
    assert rows_in("r.csv")[0]["rules"] == "'=x.yaml"
    assert cli("simulate", "pig", "--html", "r.html").status == 2 and Path("r.html").read_text() == page


@pytest.mark.skipif(sys.platform == "win32", reason="sends a signal to a process group")
@pytest.mark.long
def test_ctrl_c_reports_the_games_finished(folder):
    words = ["simulate", "hex", "--games", "100000000", "--jobs", "2", "--format", "json", "--csv", "rows.csv"]
    with subprocess.Popen(
        [*COMMAND, *words], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, start_new_session=True
    ) as process:
        try:
            wait_until(lambda: rows_so_far() > 12_000)
        finally:
            os.killpg(process.pid, signal.SIGINT)
        out, err = process.communicate(timeout=60)
    data = json.loads(out)
    assert (process.returncode, err, data["interrupted"], data["games"]) == (130, "", True, len(rows_in("rows.csv")))


def test_a_study_ends_although_a_worker_is_half_way_through_sending_its_games():
    code = """
import time
from charon._study.running.scheduler import _processes

class Bulky:
    def play(self, games, native):
        return bytes(8_000_000)

for attempt in range(12):
    with _processes(Bulky(), 2) as (submit, workers):
        [submit(0, 1, False) for _ in range(20)][0].result()
        time.sleep(attempt / 1000)
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=60, check=False)
    assert (done.returncode, done.stderr) == (0, "")


def is_running(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


@pytest.mark.parametrize("ending", ["terminate", "kill"])
@pytest.mark.parametrize("method", ["fork", "spawn"])
@pytest.mark.long
def test_workers_end_with_their_parent_and_the_old_csv_stays(method, ending, folder):
    write("rows.csv", "old")
    code = "import threading; from charon.__main__ import main; "
    if method == "spawn":  # with a second thread, nothing is forked
        code += "threading.Thread(target=threading.Event().wait, daemon=True).start(); "
    words = ["simulate", "pig", "--games", "1000000000", "--jobs", "2", "--csv", "rows.csv", "--overwrite"]
    process, workers = subprocess.Popen([sys.executable, "-c", code + "main()", *words], stderr=subprocess.DEVNULL), []
    try:
        wait_until(lambda: len(psutil.Process(process.pid).children()) >= 2)
        before = rows_so_far()
        wait_until(lambda: rows_so_far() > before + 3000)
        workers = psutil.Process(process.pid).children()
        getattr(process, ending)()
        assert process.wait(60) != 0
        wait_until(lambda: not any(map(is_running, workers)))
    finally:
        for one in (process, *filter(is_running, workers)):
            one.kill()
    assert Path("rows.csv").read_text() == "old"
    if ending == "terminate" and sys.platform != "win32":
        assert (process.returncode, os.listdir()) == (-signal.SIGTERM, ["rows.csv"])


@pytest.mark.parametrize("lacking", ["scheduler", "worker"])
@pytest.mark.long
def test_only_the_workers_of_a_cluster_need_charon(lacking, cli):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = str(probe.getsockname()[1])
    address, processes = f"tcp://127.0.0.1:{port}", []
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    try:
        for words in (["scheduler", "--port", port], ["worker", address, "--nthreads", "1", "--no-nanny"]):
            code = "import sys; sys.modules['charon'] = None; " if words[0] == lacking else ""
            command = [sys.executable, "-c", code + "from dask.__main__ import main; main()", *words, *local]
            processes.append(subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL))
        from distributed import Client

        with Client(address, timeout=60) as client:
            client.wait_for_workers(1, timeout=60)
        ran = cli("simulate", "pig", "--games", 20, "--cluster", address)
    finally:
        for process in processes:
            process.kill()
            process.wait()
    if lacking == "worker":
        assert ran.status == 2 and "Install the same version of charon on every worker" in ran.err
    else:
        assert ran == cli("simulate", "pig", "--games", 20)


@pytest.mark.long
def test_a_dask_cluster_loses_a_worker_and_no_game(cli, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"tcp://127.0.0.1:{probe.getsockname()[1]}"
    (elsewhere := tmp_path / "workers").mkdir()
    quiet = {"cwd": elsewhere, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    dask = [sys.executable, "-m", "dask"]
    processes = [subprocess.Popen([*dask, "scheduler", "--port", address.rpartition(":")[2], *local], **quiet)]
    try:
        processes += [
            subprocess.Popen([*dask, "worker", address, "--nthreads", "1", "--no-nanny", *local], **quiet)
            for _ in range(2)
        ]
        from distributed import Client

        with Client(address, timeout=60) as client:
            client.wait_for_workers(2, timeout=60)
        write("own.yaml", "extends: charon\nparams: {rounds: 3}")
        words = ["simulate", "own.yaml", "--players", "4", "--games", "12000", "--format", "json"]
        processes.append(
            run := subprocess.Popen(
                [*COMMAND, *words, "--cluster", address, "--csv", "rows.csv"], stdout=subprocess.PIPE
            )
        )
        wait_until(lambda: rows_so_far() > 1000 or run.poll() is not None)
        assert run.poll() is None
        processes[1].kill()
        data = json.loads(run.communicate(timeout=120)[0])
    finally:
        for process in processes:
            process.kill()
            process.wait()
    assert [int(row["game"]) for row in rows_in("rows.csv")] == list(range(12000))
    assert data == cli(*words, "--jobs", 1).json
