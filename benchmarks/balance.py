"""Whether `balance` and `tune` find what was planted, and nothing else.

Name a part to run only that: planted, fair, first, tune. The work is fixed with --games, so a run can be repeated.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from measuring import finish, heading, report

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from lab_games import BAZAAR  # noqa: E402

FOLDER, PLANTED = Path(tempfile.mkdtemp(prefix="charon-balance-")), Path(__file__).parent / "planted"
SEEDS = (101, 102)
"""No threshold was tuned on these."""
GAMES = {
    "charon": (2, 40_000, {"habitat_b": "strong", "foundry_c": "strong", "refinery_d": "weak"}),
    "three_ages": (3, 50_000, {"cistern": "strong", "fountain": "strong", "assembly": "weak"}),
    "market_town": (2, 40_000, {"forge": "strong", "farm": "strong", "shilling": "weak"}),
}
FAIR_RUNS = 20
CLAIMS = ("seats", "turn_order", "sides", "between_bots", "items", "overlooked", "plan", "exploit")


def answer(*words: object) -> dict:
    command = [sys.executable, "-m", "charon", *map(str, words), "--format", "json"]
    return json.loads(subprocess.run(command, capture_output=True, check=False).stdout)


def bazaar() -> Path:
    (path := FOLDER / "bazaar.yaml").write_text("format: 1" + BAZAAR)
    return path


def of_planted_cards() -> None:
    for name in [name for name in sys.argv[2:] if name in GAMES] or GAMES:
        players, games, truth = GAMES[name]
        flags = "--players", players, "--games", games
        base = answer("balance", name, *flags, "--seed", SEEDS[0])
        for seed in SEEDS:
            planted = answer("balance", PLANTED / f"{name}.yaml", *flags, "--seed", seed)
            old, new = ({row["name"]: row["verdict"] for row in one["items"]} for one in (base, planted))
            told = " ".join(one["text"] for one in planted["findings"] if one["topic"] == "items")
            missed = [card for card, verdict in truth.items() if new[card] != verdict or card not in told]
            changed = [card for card in new if card not in truth and card in old and new[card] != old[card]]
            title, found = f"{name} for {players}, seed {seed}", len(truth) - len(missed)
            report([f"{title}: planted cards named", f"{found}{listed(missed, 'not ')}"], found, 3, unit="")
            report([f"{title}: other verdicts changed", f"{len(changed)}{listed(changed)}"], len(changed), None, 2, "")


def listed(cards: list[str], opening: str = "") -> str:
    return f" ({opening}{', '.join(cards)})" if cards else ""


def of_a_fair_game() -> None:
    runs = (answer("balance", bazaar(), "--games", 30_000, "--seed", 100 + run) for run in range(FAIR_RUNS))
    false = sum(any(one["topic"] in CLAIMS for one in data["findings"]) for data in runs)
    report(["a fair game: runs with a false finding", f"{false} of {FAIR_RUNS}"], 100 * false / FAIR_RUNS, None, 5, "%")


def of_the_first_mover() -> None:
    data = answer("balance", "charon", "--players", 4, "--games", 70_000, "--html", FOLDER / "charon.html")
    shares = {level["name"]: level["turn_order"][0]["win_rate"] for level in data["levels"]}
    report(["Charon for 4: the first mover's share", ", ".join(f"{name} {one:.1%}" for name, one in shares.items())], 0)
    differs = abs(shares["steady"] - shares["learned"]) > 0.08
    is_told = any(one["topic"] == "skill" and "`steady`" in one["text"] for one in data["findings"])
    report(["the disagreement with `steady` is named", "yes" if is_told else "no"], is_told, int(differs), unit="")
    print(*(one["text"] for one in data["findings"]), FOLDER / "charon.html", sep="\n", file=sys.stderr)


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


PARTS = {"planted": of_planted_cards, "fair": of_a_fair_game, "first": of_the_first_mover, "tune": of_tuning}

if __name__ == "__main__":
    heading("study", "result")
    for part in [name for name in sys.argv[1:2] if name in PARTS] or PARTS:
        PARTS[part]()
    finish()
