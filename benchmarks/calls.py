"""What many card effects cost, and whether the bundled games are still as fast as in the released commit."""

import argparse
import io
import json
import os
import statistics
import subprocess
import sys
import tarfile
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from duel import duel
from measuring import Work, finish, heading, python_loop, rates, report

import charon

RELEASED = "b1307e9"
ROOT = Path(__file__).resolve().parent.parent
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
_PLAYOUTS = """
import sys, charon
state = charon.load(sys.argv[1], engine="native").start(1)
print(charon.__file__, flush=True)
for line in sys.stdin:
    state.playouts(int(line), 1)
    print(flush=True)
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def run(*words: str) -> tuple[Cost, str]:
    """What a Python process used, and what it printed. A failure must not pass for speed."""
    began = time.perf_counter()
    with subprocess.Popen([sys.executable, *words], stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout
        printed = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"This failed: python {' '.join(words)}\n{printed}")
    return Cost(time.perf_counter() - began, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)), printed


def compiling(rules: str | Path, players: int = 2) -> Cost:
    cost, printed = run("-c", _COMPILE, str(rules), str(players))
    return Cost(float(printed), cost.megabytes)


def checking_and_compiling(path: Path) -> Cost:
    checked, compiled = run("-m", "charon", "check", str(path))[0], compiling(path)
    return Cost(checked.seconds + compiled.seconds, max(checked.megabytes, compiled.megabytes))


def written(folder: Path, cards: int, few: bool = False) -> Path:
    (path := folder / f"duel_{cards}_{few}.yaml").write_text(duel(cards, few))
    return path


def ratio(title: str, value: float, least: float | None = None, most: float | None = None) -> None:
    report([title, f"{value:.2f}×"], value, least, most)


def loading(folder: Path, cards: int) -> None:
    small, large = written(folder, cards), written(folder, 10 * cards)
    ratios = [compiling(small).seconds / compiling("charon", 4).seconds for _ in range(5)]
    ratio(f"loading and compiling {cards:,} cards, against Charon", statistics.median(ratios), most=6)
    pairs = [(checking_and_compiling(small), checking_and_compiling(large)) for _ in range(3)]
    title = f"checking and compiling {10 * cards:,} cards"
    ratio(f"{title}, against {cards:,}", statistics.median(many.seconds / few.seconds for few, many in pairs), most=12)
    megabytes = max(many.megabytes for _, many in pairs)
    report([f"memory for {title}", f"{megabytes:.0f} MB"], megabytes, most=1000, unit=" MB")


def estimating(folder: Path, cards: int) -> None:
    for name, rules in (("Charon", "charon"), (f"{cards:,} cards", written(folder, cards))):
        errors = [float(run("-c", _ESTIMATE, str(rules))[1]) for _ in range(3)]
        ratio(f"error of the estimated time to compile {name}", statistics.median(errors), most=2)


def playouts(game: charon.Game) -> Work:
    state = game.start(1)
    return lambda n: state.playouts(n, 1)


def moving(folder: Path, cards: int) -> None:
    """Both duels play the same games, so the ratio for a game is that for a move (given `FEW` cards or more)."""
    games = [charon.load(written(folder, size, few=True), engine="native") for size in (cards, 10 * cards)]
    for way, work in (("in native playouts", playouts), ("from a Python loop", python_loop)):
        small, large = rates(*map(work, games))
        ratio(f"a move with {10 * cards:,} cards, against {cards:,}, {way}", small / large, most=3)


def released_package(folder: Path) -> Path:
    """Lays the released commit out as it is when installed, and gives the folder to import it from."""
    for source, target in (("interpreter", "charon"), ("grammar", "charon/grammar"), ("rules", "charon/rules")):
        archive = subprocess.run(
            ["git", "archive", f"{RELEASED}:{source}"], cwd=ROOT, check=True, stdout=subprocess.PIPE
        )
        with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
            files.extractall(folder / target, filter="data")
    return folder


@contextmanager
def elsewhere(script: str, *settings: object, package: Path | None = None) -> Iterator[Work]:
    """A process that prints where its charon is, and then does its work whenever it is asked."""
    environment = os.environ | ({"PYTHONPATH": str(package)} if package else {})
    words = [sys.executable, "-c", script, *map(str, settings)]
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=environment) as process:

        def answer() -> str:
            assert process.stdout
            return process.stdout.readline() or sys.exit(f"The work on {settings} failed.")

        def work(n: int) -> None:
            print(n, file=process.stdin, flush=True)
            answer()

        imported = Path(answer().strip())
        if package and not imported.is_relative_to(package):
            sys.exit(f"The released commit was to be measured, but Python imported {imported}.")
        yield work


def against_the_release(folder: Path) -> None:
    package = released_package(folder / "released")
    listed = json.loads(run("-m", "charon", "games", "--format", "json")[1])["games"]
    # Variants lie in another folder, and a game that is newer than the release has nothing to be compared with.
    for name in (game["name"] for game in listed if (package / f"charon/rules/{game['name']}.yaml").exists()):
        with elsewhere(_PLAYOUTS, name) as ours, elsewhere(_PLAYOUTS, name, package=package) as theirs:
            now, then = rates(ours, theirs)
        ratio(f"speed of native playouts of {name}, against the released commit", now / then, least=0.9)


def main(folder: Path, cards: int) -> None:
    heading("cost", "measured")
    loading(folder, cards)
    estimating(folder, cards)
    moving(folder, cards)
    against_the_release(folder)
    finish()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cards", type=int, default=300, help="in the smaller duel; the larger has ten times as many")
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary), parser.parse_args().cards)
