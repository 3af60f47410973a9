"""Ratios from interleaved runs, so that a busy machine slows both sides alike."""

import os
import platform
import random
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import charon

Work = Callable[[int], object]
"""Does a thing n times."""
_ROUNDS = 7
_SECONDS_A_RUN = 0.15
missed: list[str] = []

# An installed charon has its bytecode on disk, so the commands that are timed must have it too.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


class Cost(NamedTuple):
    seconds: float
    processor_seconds: float
    megabytes: float
    output: str


def disable_caches() -> None:
    """From now on, this process and its children check and compile every game as if for the first time."""
    os.environ["XDG_CACHE_HOME"] = os.devnull


def run_python(*words: str, status: int = 0) -> Cost:
    """What a Python process used. It must end with that status, since a failure must not pass for speed."""
    began = time.perf_counter()
    with subprocess.Popen([sys.executable, *words], stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout
        output = process.stdout.read()
        _, wait_status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(wait_status) != status:
        sys.exit(f"This failed: python {' '.join(words)}\n{output}")
    return Cost(
        seconds=time.perf_counter() - began,
        processor_seconds=usage.ru_utime + usage.ru_stime,
        megabytes=usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10),
        output=output,
    )


def playouts(game: charon.Game) -> Work:
    state = game.start(1)
    return lambda n: state.playouts(n, 1)


def python_loop(game: charon.Game) -> Work:
    def work(n: int) -> None:
        choice = random.Random(1).choice
        for seed in range(n):
            state = game.start(seed)
            while not state.over:
                state.apply(choice(state.legal_moves()))

    return work


def seconds(work: Work, times: int = 1) -> float:
    began = time.perf_counter()
    work(times)
    return time.perf_counter() - began


def rates(*works: Work, rounds: int = _ROUNDS) -> list[float]:
    """The median number of times a second for each."""
    sizes = []
    for work in works:
        work(size := 1)
        while (taken := seconds(work, size)) < _SECONDS_A_RUN / 4:
            size *= 4
        sizes.append(max(1, round(size * _SECONDS_A_RUN / taken)))
    runs = [[size / seconds(work, size) for work, size in zip(works, sizes, strict=True)] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*runs, strict=True)]


def command(*words: str) -> Work:
    return lambda times: [run_python(*words) for _ in range(times)]


def heading(*columns: str) -> None:
    cpu = Path("/proc/cpuinfo")
    names = (
        [line.split(": ")[1] for line in cpu.read_text().splitlines() if "model name" in line] if cpu.exists() else []
    )
    print(f"\n{names[0] if names else platform.processor()}, Python {platform.python_version()}\n")
    print(f"| {' | '.join((*columns, 'target', 'met'))} |\n{'|---' * (len(columns) + 2)}|")


def report(
    cells: list[str], value: float, least: float | None = None, most: float | None = None, unit: str = "×"
) -> None:
    holds = (least is None or value >= least) and (most is None or value <= most)
    target = f"{least:g}{unit} or more" if least is not None else f"{most:g}{unit} or less" if most is not None else ""
    print(f"| {' | '.join(cells)} | {target} | {('yes' if holds else 'NO') if target else ''} |", flush=True)
    if not holds:
        missed.append(cells[0])


def ratio(title: str, value: float, least: float | None = None, most: float | None = None) -> None:
    report([title, f"{value:.2f}×"], value, least, most)


def finish() -> None:
    sys.exit(f"\nMissed: {'; '.join(missed)}" if missed else 0)
