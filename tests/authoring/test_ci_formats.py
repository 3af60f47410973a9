"""What `check` tells a CI system: notes, annotations and SARIF."""

import os
import re
import tomllib

import pytest
import yaml
from support import ROOT, completed, write

from charon._compiler import checked


@pytest.fixture
def noted(monkeypatch):
    """Every game gets a note at its start."""
    validate = checked.validate

    def validate_and_note(document, name, report):
        report.note("unused", document.key("players").span, "this is doubtful", "Look at it.")
        validate(document, name, report)

    monkeypatch.setattr(checked, "validate", validate_and_note)


def test_a_note_is_shown_in_every_format_and_fails_nothing(cli, noted):
    write("game.yaml", completed("players: 2"))
    text, data, log, github = (
        cli("check", "game.yaml", "--strict", "--format", form) for form in ("text", "json", "sarif", "github")
    )
    assert [ran.status for ran in (text, data, log, github)] == [0, 0, 0, 0]
    assert "game.yaml:1:1: note: this is doubtful" in text.out and ": no mistakes, 1 note.\n" in text.out
    assert data.json["diagnostics"] == [] and [one["severity"] for one in data.json["notes"]] == ["note"]
    assert [one["level"] for one in log.json["runs"][0]["results"]] == ["note"]
    assert github.out.startswith("::notice file=game.yaml,line=1,")


def test_notes_have_their_key_when_there_are_none(cli):
    assert cli("check", "pig", "--format", "json").json == {"diagnostics": [], "notes": []}


@pytest.mark.parametrize(
    ("text", "tally"),
    [
        ("params: {prize: 3}", "0 errors, 1 warning, 1 note"),
        ("play: p1.coins = 1 / p2.coins", "1 error, 0 warnings, 1 note"),
    ],
)
def test_a_note_switches_no_other_check_off(text, tally, cli, noted):
    write("game.yaml", completed(text))
    ran = cli("check", "game.yaml", "--strict")
    assert ran.status == 1 and f": {tally}.\n" in ran.out


def marked(cli, *words):
    """Each annotation's file and line, which SARIF must agree with."""
    lines = cli("check", *words, "--format", "github").out.splitlines()[:-1]
    places = [re.match(r"::\w+ file=(.*?),line=(\d+),", line).groups() for line in lines]
    results = cli("check", *words, "--format", "sarif").json["runs"][0]["results"]
    spots = [one["locations"][0]["physicalLocation"] for one in results]
    assert [(spot["artifactLocation"]["uri"], str(spot["region"]["startLine"])) for spot in spots] == places
    assert all(f"({file}:{line}:" in text.split("::")[2] for (file, line), text in zip(places, lines, strict=True))
    return {(file, int(line)) for file, line in places}


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("name: Mine\nextends: pig\nremove: [params.goal]", 3),
        ("name: Mine\nextends: pig\nparams:\n  goal: true", 4),
        ("name: Mine\nextends: pig\nplay: skip", 2),
    ],
)
def test_a_mistake_in_a_bundled_game_is_marked_in_each_variant_that_causes_it(text, line, cli):
    write("one.yaml", text)
    write("two.yaml", text)
    assert marked(cli, ".") == {("one.yaml", line), ("two.yaml", line)}
    assert marked(cli, "pig", "--with", "one.yaml") == {("one.yaml", line)}


def test_the_text_still_shows_the_bundled_line(cli):
    write("one.yaml", "extends: pig\nremove: [params.goal]")
    assert "at the bundled pig.yaml:" in cli("check", ".", "--format", "github").out
    assert cli("check", ".", "--format", "json").json["diagnostics"][0]["file"].endswith("/pig.yaml")


@pytest.mark.parametrize("root", ["a clone", "a work tree", "a download"])
def test_paths_start_from_the_repositorys_root(root, cli, folder, monkeypatch):
    write("team/games/one/game.yaml", completed("play: p1.cions = 1"))
    monkeypatch.delenv("GITHUB_WORKSPACE", raising=False)
    if root == "a download":
        monkeypatch.setenv("GITHUB_WORKSPACE", str(folder / "team"))
    else:
        write("team/.git/HEAD" if root == "a clone" else "team/.git", "")
    for start in (".", "team", "team/games/one", "team/docs"):
        (folder / start).mkdir(exist_ok=True)
        monkeypatch.chdir(folder / start)
        assert marked(cli, os.path.relpath(folder / "team/games")) == {("games/one/game.yaml", 1)}


def test_the_hook_runs_at_every_commit_and_it_and_the_workflow_read_workbooks():
    (hook,) = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
    assert hook["always_run"] and hook["additional_dependencies"] == extras["xlsx"]
    workflow = (ROOT / "interpreter/_authoring/new/templates/workflow.txt").read_text()
    assert all(f'"{package}"' in workflow for package in extras["xlsx"])


def test_no_action_runs_on_a_retired_node():
    paths = [ROOT / "action.yml", ROOT / "interpreter/_authoring/new/templates/workflow.txt", *ROOT.glob("docs/*.md")]
    versions = re.findall(r"actions/[\w-]+@v(\d+)", "".join(path.read_text() for path in paths))
    assert versions and min(map(int, versions)) >= 6
