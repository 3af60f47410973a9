"""Servers to test, and a real Chromium to test them with."""

import http.client
import json
import os
import shutil
import subprocess
import sys
import time
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright
from support import COMMAND, needed

CHROMIUM = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")


class Client:
    def __init__(self, address, process=None):
        self.address, self.parts, self.process = address, urlsplit(address), process

    def request(self, path, body=None, root=None, **headers):
        connection = http.client.HTTPConnection(self.parts.netloc, timeout=30)
        connection.request("GET" if body is None else "POST", (root or self.parts.path) + path, body, headers)
        answer = connection.getresponse()
        return answer.status, answer.read().decode()

    def state(self, holds=lambda state: True):
        deadline = time.monotonic() + 60
        while not holds(state := json.loads(self.request("state")[1])):
            assert time.monotonic() < deadline, state["notice"]
            time.sleep(0.01)
        return state

    def do(self, action, **details):
        version = self.state()["version"]
        assert self.request(f"do/{action}", json.dumps(details))[0] == 202
        return self.state(lambda state: state["version"] > version)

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

    def make(width=1366, height=768):
        contexts.append(context := browser.new_context(viewport={"width": width, "height": height}))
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


CLICK = """share => {
  const found = document.querySelectorAll(".target, .choice");
  return found[Math.floor(share * found.length)]?.dispatchEvent(new MouseEvent("click", {bubbles: true})) ?? false;
}"""


def click_something(page, stream):
    page.wait_for_selector(".choice, .target, #verdict")
    return page.evaluate(CLICK, stream.random())


def editor_text(page):
    return page.evaluate("ace.edit('editor').getValue()")


def open_rules(page):
    page.click("button[data-tab=rules]")
    page.wait_for_function("() => ace.edit('editor').getValue()")


def type_at_the_end(page, text):
    page.evaluate("() => { const editor = ace.edit('editor'); editor.navigateFileEnd(); editor.focus(); }")
    page.keyboard.insert_text(text)
