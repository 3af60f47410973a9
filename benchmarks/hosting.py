"""How long a move takes to reach the other seats of a hosted game, with and without watchers.

Given the folder of an earlier release, it compares the delay with that release's instead.
"""

import http.client
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from measuring import finish, heading, report

WATCHERS = 30
MOVES = 60
SECONDS_OF_PATIENCE = 2
COMPARED = {"charon": 3, "trade_isle": 3, "three_ages": 3, "coach_roads": 3, "market_town": 3, "spell_duel": 2}


def request(link: str, path: str, body: str | None = None) -> tuple[str | None, bytes]:
    parts = urlsplit(link)
    connection = http.client.HTTPConnection(parts.netloc, timeout=60)
    connection.request("POST" if body else "GET", parts.path + path, body)
    answer = connection.getresponse()
    return answer.getheader("X-Tag"), answer.read()


def watch(link: str) -> None:
    known = ""
    with suppress(OSError, http.client.HTTPException):
        while True:
            known = request(link, f"state?known={known}")[0] or known


def delay(seats: list[str], threads: ThreadPoolExecutor) -> float | None:
    """From sending a move until every seat has its new page. None if some seat sees nothing of the move."""
    pages = {link: request(link, "state") for link in seats}
    mover, page = next((link, page) for link in seats if (page := json.loads(pages[link][1]))["table"]["moves"])
    waiting = [threads.submit(request, link, f"state?known={pages[link][0]}") for link in seats]
    time.sleep(0.15)
    began = time.perf_counter()
    question = {key: page[key] for key in ("decision", "turn") if key in page}  # releases differ in its name
    request(mover, "do/move", json.dumps({"move": page["table"]["moves"][0]} | question))
    unchanged = wait(waiting, timeout=SECONDS_OF_PATIENCE).not_done
    return None if unchanged else time.perf_counter() - began


def hosted(
    folder: str, name: str, game: str = "charon", players: int = 3, library: str = ""
) -> tuple[subprocess.Popen, dict[str, str]]:
    """`library` is a folder with another `charon` package in it."""
    words = [sys.executable, "-m", "charon", "host", game, "--players", str(players), "--seed", "1", "--record", name]
    environment = os.environ | ({"PYTHONPATH": library} if library else {})
    server = subprocess.Popen(words, cwd=folder, env=environment, stdout=subprocess.PIPE, text=True)
    return server, dict(server.stdout.readline().split() for _ in range(players + 2))


def median_delays(games: list[tuple[subprocess.Popen, dict[str, str]]], players: int) -> list[float]:
    """The games take turns, move by move."""
    seats = [[links[f"p{seat + 1}"] for seat in range(players)] for _, links in games]
    with ThreadPoolExecutor(MOVES) as threads:
        try:
            runs = [[delay(own, threads) for own in seats] for _ in range(MOVES)]
        finally:
            for server, _ in games:
                server.kill()
    return [statistics.median(filter(None, column)) for column in zip(*runs, strict=True)]


def compare(title: str, usual: float, measured: float, most: float) -> None:
    text = f"{1000 * measured:.0f} ms against {1000 * usual:.0f} ms: {measured / usual:.2f}×"
    report([title, text], measured / usual, most=most)


def with_watchers(folder: str) -> None:
    games = [hosted(folder, name) for name in ("alone.record", "watched.record")]
    for _ in range(WATCHERS):
        threading.Thread(target=watch, args=(games[1][1]["watchers"],), daemon=True).start()
    title = f"a move of Charon reaches three seats, with {WATCHERS} watchers against none"
    compare(title, *median_delays(games, 3), most=2)


def against(release: Path, folder: str, names: list[str]) -> None:
    library = Path(folder, "library")
    for part, place in (("interpreter", ""), ("grammar", "grammar"), ("rules", "rules")):
        shutil.copytree(release / part, library / "charon" / place)
    for game in names:
        players = COMPARED[game]
        earlier = hosted(folder, f"{game}-then.record", game, players, str(library))
        games = [earlier, hosted(folder, f"{game}-now.record", game, players)]
        compare(f"a move of {game} reaches every seat, against that release", *median_delays(games, players), most=1.5)


if __name__ == "__main__":
    heading("cost", "measured")
    with tempfile.TemporaryDirectory() as scratch:
        if sys.argv[1:]:
            against(Path(sys.argv[1]), scratch, sys.argv[2:] or list(COMPARED))
        else:
            with_watchers(scratch)
    finish()
