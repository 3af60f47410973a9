"""Servers to test, and a real Chromium to test them with."""

import http.client
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import closing
from urllib.parse import quote, urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from support import COMMAND, ROOT, needed

# The headless shell has no window of its own, so it opens a page in a fifth of the time.
_NAMES = ("chromium-headless-shell", "chromium", "chromium-browser")
CHROMIUM = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, _NAMES)), None)

RELEASED = ROOT / "tests" / "data" / "released_407ffef"
"""A game's folder and the workbench's state files, as that commit wrote them. They are never edited."""


def copy_released_folder():
    shutil.copytree(RELEASED / "folder", ".", dirs_exist_ok=True)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Client:
    def __init__(self, address, process=None):
        self.address, self.parts, self.process = address, urlsplit(address), process

    def connect(self):
        return http.client.HTTPConnection(self.parts.netloc, timeout=30)

    def request(self, path, body=None, root=None, **headers):
        with closing(self.connect()) as connection:
            connection.request("GET" if body is None else "POST", (root or self.parts.path) + path, body, headers)
            answer = connection.getresponse()
            return answer.status, answer.read().decode()

    def state(self, holds=lambda state: True):
        """Waits, as a page does, for a snapshot of which this holds."""
        deadline, tag, state = time.monotonic() + 60, "", {}
        with closing(self.connect()) as connection:
            while not (state and holds(state)):
                assert time.monotonic() < deadline, state.get("notice")
                connection.request("GET", f"{self.parts.path}state?known={tag}")
                answer = connection.getresponse()
                body = answer.read()
                if answer.status != 204:
                    tag, state = answer.getheader("X-Tag"), json.loads(body)
        return state

    def do(self, action, **details):
        version = self.state()["version"]
        assert self.request(f"do/{action}", json.dumps(details))[0] == 202
        return self.state(lambda state: state["version"] > version)

    def text(self, file):
        return json.loads(self.request(f"text?file={quote(file)}")[1])["text"]

    def edit(self, file, text=None, action="edit"):
        """As a tab does that shows the latest revision."""
        shown = json.loads(self.request(f"text?file={quote(file)}")[1])
        return self.do(
            action, file=file, text=shown["text"] if text is None else text, revision=shown["revision"], tab="test"
        )

    def save(self, file, text=None):
        return self.edit(file, text, "save")

    def set(self, name, value):
        return self.do("set", values={name: value})

    def stop(self):
        """As Ctrl-C does. Gives the rest of what the command printed."""
        self.process.send_signal(signal.SIGINT)
        self.process.wait(60)
        printed = self.process.stdout.read() + self.process.stderr.read()
        assert "Traceback" not in printed
        return printed

    def move(self, move=None):
        table = self.state(lambda state: state["table"]["moves"])["table"]
        return self.do("move", move=move or table["moves"][0], after=table["moves_made"])


@pytest.fixture
def serve(folder):
    processes = []

    def start(*words, first=""):
        """`first` is Python that runs before the command."""
        command = [sys.executable, "-c", f"{first}\nfrom charon.__main__ import main\nmain()"] if first else COMMAND
        processes.append(
            subprocess.Popen(
                [*command, "serve", *map(str, words), "--no-browser"],
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                text=True,
            )
        )
        return Client(processes[-1].stdout.readline().split()[-1], processes[-1])

    yield start
    for process in processes:
        process.terminate()
        assert "Traceback" not in process.communicate()[1]


class Guest(Client):
    page = Client.state

    def act(self, action, **details):
        return self.request(f"do/{action}", json.dumps(details))[0]

    def play(self, move=None):
        page = self.page(lambda page: page["table"]["moves"])
        assert self.act("move", move=move or page["table"]["moves"][0], decision=page["decision"]) == 200
        return self.page(lambda later: later["decision"] != page["decision"])


@pytest.fixture
def host(folder):
    processes = []

    def start(*words):
        command = [*COMMAND, "host", *map(str, words)]
        processes.append(
            process := subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        )
        guests = {}
        while "host" not in guests:
            recipient, address = process.stdout.readline().split()
            guests[recipient] = Guest(address, process)
        return guests

    yield start
    for process in processes:
        process.kill()
        assert "Traceback" not in process.communicate()[1]


def kill(guests):
    guests["host"].process.kill()
    guests["host"].process.wait()


@pytest.fixture(scope="module")
def browser():
    needed(CHROMIUM, "no Chromium was found: put it on PATH, or set CHROMIUM")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-background-networking"])


@pytest.fixture
def new_page(browser):
    """Each is in a context of its own, which may raise no error and fetch nothing from elsewhere."""
    contexts, problems, own = [], [], ("http://127.0.0.1", "data:", "file:", "blob:")
    expect.set_options(timeout=30_000)

    def make(width=1366, height=768, has_touch=False):
        contexts.append(
            context := browser.new_context(viewport={"width": width, "height": height}, has_touch=has_touch)
        )
        context.on("weberror", lambda error: problems.append(error.error))
        context.on("request", lambda request: request.url.startswith(own) or problems.append(request.url))
        return context.new_page()

    yield make
    for context in contexts:
        context.close()
    assert problems == []


@pytest.fixture
def page(new_page):
    return new_page()


_CLICK_AT_RANDOM = """most => {
  let seed = 1;
  window.clicksLeft = most;
  window.clicker?.disconnect();
  function click() {
    const found = document.querySelectorAll(".target, .choice");
    if (!found.length || window.clicksLeft < 1) return;
    window.clicksLeft -= 1;
    seed = (seed * 48271) % 2147483647;
    found[seed % found.length].dispatchEvent(new MouseEvent("click", {bubbles: true}));
  }
  window.clicker = new MutationObserver(click);
  window.clicker.observe(document.querySelector("#prompt"), {childList: true});
  click();
}"""


def start_clicking(page, most=100_000):
    """From now on the page answers each question itself, by seeded clicks on what is offered."""
    page.evaluate(_CLICK_AT_RANDOM, most)


def has_stopped_clicking(page):
    return page.evaluate("window.clicksLeft < 1")


def click_at_random(page, most=100_000):
    """So often, or until the game is over."""
    start_clicking(page, most)
    page.wait_for_function("() => clicksLeft < 1 || document.querySelector('#verdict')", polling=50, timeout=200_000)


def editor(page):
    return page.locator(".code-editor:not([hidden]) textarea")


def editor_text(page):
    return editor(page).input_value()


def open_rules(page):
    page.click("button[data-tab=rules]")
    editor(page).wait_for()


def go_to_the_end_of(page, words):
    """Puts the cursor after the first place where the editor has these words."""
    editor(page).focus()
    editor(page).evaluate(
        "(input, words) => { input.selectionEnd = input.selectionStart = input.value.indexOf(words) + words.length }",
        words,
    )


def type_at_the_end(page, text):
    editor(page).press("ControlOrMeta+End")
    page.keyboard.insert_text(text)
