"""What many card effects cost to check, to compile and to play."""

import argparse
import statistics
import tempfile
from pathlib import Path

from duel import duel
from measuring import disable_caches, finish, heading, playouts, python_loop, rates, ratio, report, run_python

import charon

# A process compiles a game only once, so each timing needs a process of its own. A tiny game pays for the imports.
_COMPILE = """
import sys, time, charon
charon.load("pig", engine="native").start(1).playouts(1, 1)
began = time.perf_counter()
charon.load(sys.argv[1], int(sys.argv[2]), engine="native").start(1).playouts(1, 1)
print(time.perf_counter() - began)
"""
_ESTIMATE = """
import sys, time, charon
from charon._api import machine_of
machine = machine_of(charon.load(sys.argv[1]))
began = time.perf_counter()
machine.native
ratio = (time.perf_counter() - began) / machine.seconds_to_compile
print(max(ratio, 1 / ratio))
"""


def seconds_to_compile(rules: str | Path, players: int = 2) -> float:
    return float(run_python("-c", _COMPILE, str(rules), str(players)).output)


def checking_and_compiling(path: Path) -> tuple[float, float]:
    """The seconds, and the peak megabytes."""
    checking = run_python("-m", "charon", "check", str(path))
    compiling = run_python("-c", _COMPILE, str(path), "2")
    return checking.seconds + float(compiling.output), max(checking.megabytes, compiling.megabytes)


def written(folder: Path, cards: int, few: bool = False) -> Path:
    (path := folder / f"duel_{cards}_{few}.yaml").write_text(duel(cards, few))
    return path


def loading(folder: Path, cards: int) -> None:
    small = written(folder, cards)
    large = written(folder, 10 * cards)
    ratios = [seconds_to_compile(small) / seconds_to_compile("charon", 4) for _ in range(5)]
    ratio(f"loading and compiling {cards:,} cards, against Charon", statistics.median(ratios), most=6)
    ratios = []
    peaks = []
    for _ in range(3):
        small_seconds, _ = checking_and_compiling(small)
        large_seconds, megabytes = checking_and_compiling(large)
        ratios.append(large_seconds / small_seconds)
        peaks.append(megabytes)
    title = f"checking and compiling {10 * cards:,} cards"
    ratio(f"{title}, against {cards:,}", statistics.median(ratios), most=12)
    report([f"memory for {title}", f"{max(peaks):.0f} MB"], max(peaks), most=1000, unit=" MB")


def estimating(folder: Path, cards: int) -> None:
    for name, rules in (("Charon", "charon"), (f"{cards:,} cards", written(folder, cards))):
        errors = [float(run_python("-c", _ESTIMATE, str(rules)).output) for _ in range(3)]
        ratio(f"error of the estimated time to compile {name}", statistics.median(errors), most=2)


def moving(folder: Path, cards: int) -> None:
    """Both duels play the same games, so the ratio for a game is that for a move (given `FEW` cards or more)."""
    games = [charon.load(written(folder, size, few=True), engine="native") for size in (cards, 10 * cards)]
    for way, work in (("in native playouts", playouts), ("from a Python loop", python_loop)):
        small, large = rates(*map(work, games))
        ratio(f"a move with {10 * cards:,} cards, against {cards:,}, {way}", small / large, most=3)


def main(folder: Path, cards: int) -> None:
    disable_caches()
    heading("cost", "measured")
    loading(folder, cards)
    estimating(folder, cards)
    moving(folder, cards)
    finish()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cards", type=int, default=300, help="in the smaller duel; the larger has ten times as many")
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary), parser.parse_args().cards)
