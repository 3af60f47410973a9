"""The promises that the project as a whole makes."""

import configparser
import hashlib
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from support import ROOT

import charon
from charon._source.parse import tables

FROZEN = Path(__file__).parent / "data" / "format_1"
MODERN = FROZEN.with_name("format_1_modern")


def test_the_manual_lists_the_stages_in_the_order_that_import_linter_enforces():
    stages = re.findall(r"(?m)^\| `(_\w+|adapters)(?:/|\.py)` +\|", (ROOT / "docs" / "architecture.md").read_text())
    contracts = configparser.ConfigParser()
    contracts.read(ROOT / ".importlinter")
    assert ["__main__", *reversed(stages)] == contracts["importlinter:contract:stages"]["layers"].split()


def test_the_parsers_tables_are_those_of_the_grammar():
    assert json.loads(tables.TABLES.read_bytes())["checksum"] == tables.checksum(), "run `make tables`"


def test_another_version_of_lark_builds_its_own_tables_and_reads_the_same(cli):
    words = ["check", "--games", "1", str(ROOT / "tests" / "data" / "mistakes"), "market_town"]
    code = "import lark; lark.__version__ = '0'; del lark.Lark.load; from charon.__main__ import main; main()"
    ran = subprocess.run([sys.executable, "-c", code, *words], capture_output=True, text=True, timeout=60)
    assert (ran.stdout, ran.stderr) == (cli(*words).out, "") and "syntax" in ran.stdout


def test_the_interpreter_knows_no_games_words():
    words = re.compile(
        r"(?i)\b(warehouse|synchrotron|engineering|vault|trade_rate|gem_limit|depot|zones?|mines?|gems?|spots?|steady|wildfire|mancala)\b"
    )
    files = [path for path in (ROOT / "interpreter").rglob("*") if path.suffix in (".py", ".js", ".ll", ".css")]
    assert [f"{path.name}: {found[0]}" for path in files if (found := words.search(path.read_text()))] == []


@pytest.mark.parametrize(("frozen", "expected"), [(FROZEN, "b09b1483a5c4697d"), (MODERN, "ddd9be2c0ee9d6f2")])
def test_the_frozen_files_are_unedited(frozen, expected):
    files = sorted(path for path in frozen.rglob("*") if path.is_file())
    digest = hashlib.sha256(b"".join(path.name.encode() + path.read_bytes() for path in files))
    assert digest.hexdigest()[:16] == expected


@pytest.mark.long
def test_the_frozen_rules_and_rule_tests_still_work(cli):
    assert cli("check", FROZEN, "--games", 1).status == 0
    assert cli("test", FROZEN).out.endswith(" 0 failed\n")


@pytest.mark.parametrize("engine", ["python", "native"])
def test_the_frozen_bot_still_plays_its_game(engine, cli):
    words = "--seed", 1, "--bots", MODERN / "mosaic.bot", "--engine", engine, "--record", "again.record"
    assert cli("run", MODERN / "mosaic.yaml", *words).status == 0
    again, frozen = (
        path.read_text().splitlines()[7:] for path in (Path("again.record"), MODERN / "records/mosaic.record")
    )
    assert again == frozen


@pytest.mark.parametrize(
    "path", sorted([*FROZEN.glob("records/*.record"), *MODERN.glob("records/*.record")]), ids=lambda path: path.stem
)
def test_a_frozen_record_replays_and_its_seed_still_gives_its_game(path, cli):
    lines = path.read_text().splitlines()
    ran = cli("replay", path, "--format", "json")
    assert [f"{key} {' '.join(map(str, ran.json[key]))}" for key in ("scores", "ranks")] == lines[-2:]
    state = charon.load(path.parent / lines[1].split()[1], len(ran.json["scores"])).start(ran.json["seed"])
    for line in lines:
        if re.match(r"p\d", line):
            state.apply(line.partition(" ")[2])
    assert state.result.scores == ran.json["scores"]


@pytest.mark.parametrize(
    ("command", "text"),
    [
        ("check", "format: 2\nplayers: 2\nnovelty: 1"),
        ("test", "format: 2\nrules: pig\ntests: {}"),
        ("replay", "charon record 2\nnovelty\n"),
    ],
)
def test_a_newer_format_says_to_upgrade(command, text, cli):
    Path("file.yaml").write_text(text)
    ran = cli(command, "file.yaml")
    assert ran.status == 1 and "Upgrade charon" in ran.out + ran.err and "novelty" not in ran.out + ran.err


@pytest.mark.long
def test_the_examples_check_and_pass_their_tests(cli):
    assert [cli(*words, ROOT / "examples").status for words in (["check", "--strict"], ["test"])] == [0, 0]
