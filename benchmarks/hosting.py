"""How long a move takes to reach the other seats of a hosted game, with and without watchers."""

import http.client
import json
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from urllib.parse import urlsplit

from measuring import finish, heading, report

WATCHERS, MOVES = 30, 60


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


def delay(seats: list[str], threads: ThreadPoolExecutor) -> float:
    """From sending a move until every seat has its new page."""
    pages = {link: request(link, "state") for link in seats}
    mover, page = next((link, page) for link in seats if (page := json.loads(pages[link][1]))["table"]["moves"])
    waiting = [threads.submit(request, link, f"state?known={pages[link][0]}") for link in seats]
    time.sleep(0.15)
    began = time.perf_counter()
    request(mover, "do/move", json.dumps({"move": page["table"]["moves"][0], "turn": page["turn"]}))
    for one in waiting:
        one.result()
    return time.perf_counter() - began


def hosted(folder: str, name: str) -> tuple[subprocess.Popen, dict[str, str]]:
    words = [sys.executable, "-m", "charon", "host", "charon", "--players", "3", "--seed", "1", "--record", name]
    server = subprocess.Popen(words, cwd=folder, stdout=subprocess.PIPE, text=True)
    return server, dict(server.stdout.readline().split() for _ in range(5))


if __name__ == "__main__":
    heading("cost", "measured")
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(3) as threads:
        games = [hosted(folder, name) for name in ("alone.record", "watched.record")]
        for _ in range(WATCHERS):
            threading.Thread(target=watch, args=(games[1][1]["watchers"],), daemon=True).start()
        runs = [[delay([links[f"p{n}"] for n in (1, 2, 3)], threads) for _, links in games] for _ in range(MOVES)]
        for server, _ in games:
            server.kill()
    alone, watched = (statistics.median(column) for column in zip(*runs, strict=True))
    text = f"{1000 * watched:.0f} ms against {1000 * alone:.0f} ms: {watched / alone:.2f}×"
    report(
        [f"a move of Charon reaches three seats, with {WATCHERS} watchers against none", text], watched / alone, most=2
    )
    finish()
