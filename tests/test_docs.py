"""Runs the manual's examples, a page at a time, in an empty folder.

A block with `file=NAME` is saved, one with `edit=NAME line=N` replaces a line, and one with `excerpt=PATH` must stand
in that file. Other YAML must check. The lines under a console command must be in its output, with `...` for anything.
"""

import re
import shlex
from pathlib import Path

import generate
import pytest
import yaml
from support import ROOT, mistakes, write

from charon._source.parse.lines import keywords

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)


def run_console(text, cli):
    for block in re.split(r"(?m)^\$ ", text)[1:]:
        command, *expected = block.splitlines()
        ran = cli(*shlex.split(command, comments=True)[1:])
        assert ran.status == int("error:" in block), ran.out + ran.err
        for line in expected:
            assert re.search(".*".join(re.escape(part.strip()) for part in line.split("...")), ran.out), ran.out


@every_page
@pytest.mark.long
def test_the_examples_work(page, cli):
    for language, details, text in re.findall(r"(?ms)^```(\w+)(.*?)\n(.*?)^```$", page.read_text()):
        details = dict(detail.split("=") for detail in details.split())
        if "file" in details:
            write(details["file"], text)
            assert language != "yaml" or yaml.compose(text)
        elif "edit" in details:
            lines = Path(details["edit"]).read_text().splitlines(keepends=True)
            lines[int(details["line"]) - 1] = text
            write(details["edit"], "".join(lines))
        elif "excerpt" in details:
            assert text in (ROOT / details["excerpt"]).read_text()
        elif language == "yaml":
            assert mistakes(text, games=6) == [], text
        elif language == "python":
            exec(text, {})
        elif language == "console":
            run_console(text, cli)
        else:
            assert language in ("sh", "lua", "nginx")


@every_page
def test_it_is_up_to_date_and_its_links_lead_somewhere(page):
    text = page.read_text()
    assert generate.filled(text) == text, "run `make docs`"
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]+)(?:#([\w-]+))?\)", text):
        assert (page.parent / target).exists()
        assert not anchor or re.search(rf"(?mi)^#+ {anchor.replace('-', ' ')}$", (page.parent / target).read_text())


def test_the_language_page_has_every_word_of_the_language():
    code = " ".join(re.findall(r"(?s)```.*?```|`.*?`", (ROOT / "docs" / "language.md").read_text()))
    assert set(keywords()) <= set(re.findall(r"\w+", code))
