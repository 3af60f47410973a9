"""Whether `balance` and `tune` find what was planted, and nothing else.

    python benchmarks/balance.py [--busy=SECONDS] [--runs=N] [PART,... [GAME ...]]

The parts are the keys of PARTS. A run has the default five minutes. With --busy it has so many seconds of one core's
processor time instead. No threshold was tuned on these seeds.
"""

import json
import subprocess
import sys
import tempfile
import time
from functools import cache
from pathlib import Path

from measuring import finish, heading, report

import charon

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from support.lab_games import BAZAAR  # noqa: E402
from support.made_up import false_findings_and_coverage  # noqa: E402

FOLDER, PLANTED = Path(tempfile.mkdtemp(prefix="charon-balance-")), Path(__file__).resolve().parent / "planted"
FLAGS = dict(word.split("=") for word in sys.argv[1:] if word.startswith("--"))
WORDS = [word for word in sys.argv[1:] if not word.startswith("--")]
SEEDS = range(101, 101 + int(FLAGS.get("--runs", 4)))
BY_PROCESSOR_TIME = "import sys, time; time.perf_counter = time.process_time; from charon._cli.main import main; main()"
SOLVED = {
    "nim": ([PLANTED / "nim.yaml"], "p2"),
    "tic_tac_toe": (["tic_tac_toe"], None),
    "mancala": (["mancala"], "p1"),
    "7x6": (["connect_four"], "p1"),
    "6x4": (["connect_four", "--set", "columns=6", "--set", "rows=4"], "p2"),
    "5x4": (["connect_four", "--set", "columns=5", "--set", "rows=4"], None),
}
PAIRS = {
    "farm_no_patron": ("farm_no_patron.yaml", 2, {"basket_maker", "reed_trader"}),
    "market_town": ("pair_market_town.yaml", 2, {"beekeeper", "chandler"}),
    "three_ages": ("pair_three_ages.yaml", 3, {"cistern", "assembly"}),
    "spell_duel": ("pair_spell_duel.yaml", 2, {"bell_ringer", "belfry"}),
}
CLAIMS = ("seats", "turn_order", "sides", "items", "plan", "combo", "loop")
FAIR_RUNS = 20


def answer(*words: object) -> dict:
    command = [sys.executable, "-m", "charon", *map(str, words), "--format", "json"]
    if "--busy" in FLAGS and "--games" not in words:
        command[1:3] = "-c", BY_PROCESSOR_TIME
        command += "--seconds", FLAGS["--busy"], "--jobs", "1"
    data = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout)
    told = [*data.get("findings", ()), *data.get("plans", ()), *data.get("suggestions", ())]
    print(*words, *(f"\n- {one['text']}" for one in told), file=sys.stderr)
    return data


@cache
def planted_study(file: str, players: int, seed: int, *flags: str) -> dict:
    kept = tempfile.mkdtemp(dir=FOLDER)
    return answer("balance", PLANTED / file, "--players", players, "--seed", seed, "--keep", kept, *flags)


def chosen(names: dict) -> list[str]:
    return [name for name in names if name in WORDS[1:] or not WORDS[1:]]


def bazaar() -> Path:
    (path := FOLDER / "bazaar.yaml").write_text("format: 1" + BAZAAR)
    return path


def of_solved_games() -> None:
    settled = wrong = 0
    for name in chosen(SOLVED):
        words, truth = SOLVED[name]
        found = answer("balance", *words, "--seed", SEEDS[0])["advantage"]
        settled += found["standing"] != "unsettled"
        wrong += found["standing"] != "unsettled" and found["seat"] != truth
        report([f"{name}, where the truth is {truth or 'a draw'}", f"{found['seat']}, {found['standing']}"], 0)
    report(["solved games: wrong answers", str(wrong)], wrong, most=0, unit="")
    report(["solved games: proved or established", str(settled)], settled, len(chosen(SOLVED)) - 1, unit="")


def of_made_up_data() -> None:
    for players in (2, 4):
        game = charon.load("pig", players=players)
        for scatter in (0.03, 0.08):
            false, covered = false_findings_and_coverage(game, scatter, runs=600, seed=SEEDS[0])
            title = f"made-up fair data, {players} seats, bots that scatter by {100 * scatter:.0f} points"
            report([f"{title}: false findings", f"{false:.1%}"], 100 * false, most=5, unit="%")
            report([f"{title}: coverage", f"{covered:.1%}"], 100 * covered, 93, unit="%")


def of_a_fair_game() -> None:
    runs = (answer("balance", bazaar(), "--games", 30_000, "--seed", 100 + run) for run in range(FAIR_RUNS))
    false = sum(any(one["topic"] in CLAIMS for one in data["findings"]) for data in runs)
    report(["a symmetric game: runs with a false finding", f"{false} of {FAIR_RUNS}"], false, most=1, unit="")


def verdicts(data: dict) -> set[str]:
    found = {f"{row['name']} {row['verdict']}" for row in data["items"] if row["verdict"]}
    return found | {" + ".join(sorted(one["items"])) for one in data["combos"]}


def of_the_farm() -> None:
    runs = [planted_study("farm.yaml", 2, seed) for seed in SEEDS[:2]]
    for seed, data in zip(SEEDS, runs, strict=False):
        told = " ".join(one["text"] for one in data["findings"] if one["topic"] in ("items", "useless"))
        right = sum(name in told for name in ("patron", "idler", "chapel"))
        wrong = sum(name in told for name in ("hedge_keeper", "`beg`"))
        report([f"the farm, seed {seed}: planted items named", f"{right} of 3"], right, 3, unit="")
        report([f"the farm, seed {seed}: innocent moves named", f"{wrong} of 2"], wrong, most=0, unit="")
    one, other = verdicts(runs[0]), verdicts(runs[-1])
    cells = ["the farm: verdicts that both seeds give", f"{len(one & other)} of {len(one | other)}"]
    report(cells, 100 * len(one & other) / max(1, len(one | other)), 80, unit="%")


def shows(combo: dict) -> bool:
    """Whether one seat takes both items in its record, by the move that matters."""
    lines = Path(combo["record"]).read_text().splitlines()
    steps = [line.split() for line in lines if line.startswith("chance ") or line[0] == "p" and line[1].isdigit()]
    seat = steps[combo["move"] - 1][0]
    words = " ".join(word for step in steps[: combo["move"]] if step[0] == seat for word in step)
    return all(item in words for item in combo["items"])


def of_pairs() -> None:
    for name in chosen(PAIRS):
        file, players, pair = PAIRS[name]
        runs = (planted_study(file, players, seed) for seed in SEEDS)
        named = sum(any(set(one["items"]) == pair and shows(one) for one in data["combos"]) for data in runs)
        cells = [f"{name}: the pair is named, with its record", f"{named} of {len(SEEDS)}"]
        report(cells, 100 * named / len(SEEDS), 75, unit="%")


def of_suggestions() -> None:
    """A fresh run with the first suggestion must lack a verdict that the item had."""
    removed = 0
    cases = {"farm": "farm.yaml", "farm_no_patron": "farm_no_patron.yaml", "market_town": "pair_market_town.yaml"}
    cases["three_cards"] = "market_town.yaml"
    for name in chosen(cases):
        before = planted_study(cases[name], 2, SEEDS[0])
        if change := next((one["set"] for one in before["suggestions"] if one["set"]), None):
            after = planted_study(cases[name], 2, SEEDS[0] + 100, "--set", change)
            about = {one for one in verdicts(before) if set(one.split()) & set(change.split("."))}
            removed += bool(about) and not about & verdicts(after)
    count = len(chosen(cases))
    report(["a fresh run confirms the suggested change", f"{removed} of {count}"], 100 * removed / count, 75, unit="%")


def of_the_first_line() -> None:
    command = [sys.executable, "-m", "charon", "balance", "charon", "--players", "4"]
    began = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as running:
        next(line for line in running.stderr if "learned bot" in line)
        seconds = time.perf_counter() - began
        running.terminate()
    report(["Charon for 4: the first line about learned bots", f"{seconds:.0f} s"], seconds, most=30, unit=" s")


def of_tuning() -> None:
    cases = [
        ("a head start of 5", bazaar(), "head_start", 5, "-8..8", "seat_wins <= 53%", 0, 60_000),
        ("a card priced 2", bazaar(), "kettle.cost", 2, "0..10", "kettle is fair", 6, 60_000),
        (
            "Charon for 2, a card 4 gems short",
            "charon",
            "foundry_c.cost.blue",
            0,
            "0..7",
            "foundry_c is fair",
            4,
            30_000,
        ),
    ]
    for title, rules, name, planted, ends, goal, truth, games in cases:
        flags = "--set", f"{name}={planted}", "--vary", f"{name}={ends}", "--goal", goal, "--games", games
        data = answer("tune", rules, *flags, "--seed", SEEDS[0], "--output", FOLDER / "tuned.yaml", "--overwrite")
        value = data["values"][name]
        cells = [f"`tune`, {title}: steps from the true {truth}", f"{value}, {'' if data['met'] else 'not '}confirmed"]
        report(cells, abs(value - truth), None, 1, "")


PARTS = {
    "solved": of_solved_games,
    "made_up": of_made_up_data,
    "fair": of_a_fair_game,
    "farm": of_the_farm,
    "pairs": of_pairs,
    "suggestions": of_suggestions,
    "first": of_the_first_line,
    "tune": of_tuning,
}

if __name__ == "__main__":
    heading("study", "result")
    for part in WORDS[0].split(",") if WORDS else PARTS:
        PARTS[part]()
    finish()
