"""The promises that the project as a whole makes."""

import hashlib
import inspect
import json
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from lab_games import BAZAAR
from support import ROOT

import charon
from charon._cli.options import parser
from charon._source.parse import tables
from charon._tools.check.codes import codes
from charon.adapters import batch, gymnasium, openspiel, pettingzoo

SOURCES = sorted((ROOT / "interpreter").glob("*/**/*.py"))
TOOLS = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]
FROZEN = Path(__file__).parent / "format_1"
MODERN = FROZEN.with_name("format_1_modern")


def test_the_manual_lists_the_stages_in_the_order_that_import_linter_enforces():
    stages = re.findall(r"(?m)^\| `(_\w+|adapters)(?:/|\.py)` +\|", (ROOT / "docs" / "architecture.md").read_text())
    assert ["__main__", *reversed(stages)] == TOOLS["importlinter"]["contracts"][0]["layers"]


def test_every_package_is_listed():
    packages = {".".join(["charon", *path.parent.relative_to(ROOT / "interpreter").parts]) for path in SOURCES}
    assert packages <= set(TOOLS["setuptools"]["packages"])


def test_the_parsers_tables_are_those_of_the_grammar():
    assert json.loads(tables.TABLES.read_bytes())["checksum"] == tables.checksum(), "run `make tables`"


def test_another_version_of_lark_builds_its_own_tables_and_reads_the_same(cli):
    words = ["check", "--games", "1", str(ROOT / "tests" / "mistakes"), "market_town"]
    code = "import lark; lark.__version__ = '0'; del lark.Lark.load; from charon.__main__ import main; main()"
    ran = subprocess.run([sys.executable, "-c", code, *words], capture_output=True, text=True, timeout=60)
    assert (ran.stdout, ran.stderr) == (cli(*words).out, "") and "syntax" in ran.stdout


def test_the_interpreter_knows_no_games_words():
    words = re.compile(
        r"(?i)\b(warehouse|synchrotron|engineering|vault|trade_rate|gem_limit|depot|zones?|mines?|gems?|spots?|steady|wildfire|mancala)\b"
    )
    files = [path for path in (ROOT / "interpreter").rglob("*") if path.suffix in (".py", ".js", ".ll", ".css")]
    assert [f"{path.name}: {found[0]}" for path in files if (found := words.search(path.read_text()))] == []


def signature(function):
    parameters = [one.replace(annotation=one.empty) for one in inspect.signature(function).parameters.values()]
    return str(inspect.Signature(parameters))


def with_fewer_options(line):
    """A function may gain optional arguments at its end."""
    while (shorter := re.sub(r"(, \*)?, \w+=([^,()]+|\(\))\)$", ")", line)) != line:
        yield (line := shorter)


def python_surface():
    state = charon.load("pig").start(1)
    instances = {type(one): one for one in (state, state.game, state.observe(0))}
    modules = (charon, batch, gymnasium, pettingzoo, openspiel)
    for name, thing in ((f"{one.__name__}.{name}", getattr(one, name)) for one in modules for name in one.__all__):
        if not inspect.isclass(thing):
            yield f"{name}{signature(thing)}"
            continue
        yield f"{name}: {', '.join(base.__name__ for base in thing.__bases__)}"
        members = {
            *vars(thing),
            *getattr(thing, "__dataclass_fields__", ()),
            *getattr(instances.get(thing), "__dict__", ()),
        }
        for member in (member for member in members if member[0] != "_"):
            value = vars(thing).get(member)
            yield f"{name}.{member}{signature(value) if inspect.isfunction(value) else ''}"


def flags():
    for name, command in parser()[1].items():
        for action in command._actions:
            yield from (
                f"charon {name} {flag} {'|'.join(action.choices or ())}".strip()
                for flag in action.option_strings or [action.metavar]
            )


def json_keys(data, path):
    if isinstance(data, list):
        yield from (key for entry in data for key in json_keys(entry, f"{path}[]"))
    elif isinstance(data, dict) and not re.search(r"view\.|\.(before|after|values?)$|balance\.variants\[\]\.", path):
        for key, value in data.items():
            yield from (f"{path}.{key}", *json_keys(value, f"{path}.{key}"))


def test_the_public_surface_is_pinned(cli):
    Path("broken.yaml").write_text("extends: pig\nremove: [params.goal]")
    Path("failing.yaml").write_text("extends: pig\nplay: |\n  roll die from 0..1\n  die = 1 / die")
    Path("bazaar.yaml").write_text(f"format: 1{BAZAAR}")
    commands = [
        "check broken.yaml",
        "test pig --coverage",
        "run pig --seed 1 --record pig.record",
        "replay pig.record",
        "simulate pig --games 40 --require ties<0",
        "simulate failing.yaml --games 10",
        "compare pig --sweep goal=5,9 --games 40",
        "learn pig --games 400 --output pig.bot",
        "balance bazaar.yaml --sweep drum.cost=1,2 --games 3000 --require score<0",
        "tune bazaar.yaml --vary rounds=4..5 --goal score>0 --games 1000 --output tuned.yaml",
        "print hearts --output kit.pdf",
        "diff charon charon_short",
        "show pig --params",
        "games",
    ]
    found = {*python_surface(), *flags(), *(f"code {code}" for code in codes())}
    for command in commands:
        found.update(json_keys(cli(*command.split(), "--format", "json").json, f"json {command.split()[0]}"))
    pinned = set((ROOT / "tests" / "surface.txt").read_text().splitlines())
    working = found.union(*map(with_fewer_options, found))
    assert sorted(pinned - working) == [], "these are released, and must keep working"
    assert sorted(found - pinned) == [], "add these to surface.txt, or make them private"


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
