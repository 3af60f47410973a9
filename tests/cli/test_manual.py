"""Every flag and every JSON key that the manual names exists."""

import re

import pytest
from support import ROOT, write

from charon._cli.options import parser

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
OTHER_PROGRAMS = ("uv ", "uvx ", "pip ", "pipx ", "code ", "npm ", "git ", "dask ", "ssh ", "pytest ", "pre-commit ")
OTHER_PROGRAMS += ("benchmarks/",)
SHOP = """
    players: 2
    params: {purse: 4}
    kinds:
      card:
        fields: {cost: int, points: int}
        items: {hut: {cost: 1, points: 1}, mill: {cost: 2, points: 3}, tower: {cost: 3, points: 9}}
    state: {player: {coins: {type: int, start: purse}, built: bag of card}}
    play: |
      repeat 2:
        for p in players:
          p chooses:
            build(c in card where c.cost <= p.coins):
              p.coins -= c.cost
              add c to p.built
            work:
              roll pay from 1..2
              p.coins += pay
    result: {score: sum(c.points for c in player.built)}
"""
COMMAND_LINES = {
    "check": ["wrong.yaml"],
    "test": ["tests.yaml --coverage"],
    "run": ["shop.yaml"],
    "replay": ["shop.record"],
    "simulate": ["shop.yaml --games 40"],
    "compare": ["shop.yaml --sweep purse=3,4 --games 40"],
    "learn": ["shop.yaml --games 200 --output shop.bot"],
    "balance": ["shop.yaml --sweep purse=3,4 --games 3000 --jobs 1"],
    "tune": ["shop.yaml --vary purse=3..4 --goal score>0 --games 1000 --jobs 1 --output tuned.yaml"],
    "print": ["shop.yaml --output kit.pdf"],
    "diff": ["shop.yaml --set purse=5"],
    "show": ["shop.yaml --params", "shop.yaml --ir"],
    "games": [""],
}
"""Between them, the runs of a command give every key that it has."""


def flags_in(text):
    return set(re.findall(r"(?<![\w-])--[a-z][a-z-]*", text))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_each_flag_exists_and_belongs_to_the_command_that_it_is_shown_with(page):
    top, commands = parser()
    flags = {name: flags_in(command.format_usage()) | {"--help"} for name, command in commands.items()}
    any_flag = flags_in(top.format_usage()).union(*flags.values())
    for code in re.findall(r"(?m)^(?:\$ )?(charon .*)$|(?<!`)`([^`]+)`(?!`)", page.read_text()):
        line = "".join(code).removeprefix("charon ")
        if not line.startswith(OTHER_PROGRAMS):
            assert flags_in(line) <= flags.get(line.partition(" ")[0], any_flag), line


def documented_keys():
    """For each command, the names in its row of the table under the heading JSON."""
    section = (ROOT / "docs" / "commands.md").read_text().partition("\n## JSON\n")[2].partition("\n## ")[0]
    keys = {}
    for commands, row in re.findall(r"(?m)^\| (`.*?`) \| (.*) \|$", section):
        names = re.findall(r"`(\w+)`", re.sub(r"as in `\w+`", "", row))
        keys |= dict.fromkeys(re.findall(r"\w+", commands), set(names))
    return keys


def keys_in(data):
    if isinstance(data, dict):
        return set(data) | keys_in(list(data.values()))
    if isinstance(data, list):
        return set().union(*map(keys_in, data))
    return set()


def test_each_command_that_can_give_json_has_a_row():
    with_json = {name for name, command in parser()[1].items() if re.search(r"[{,]json\b", command.format_usage())}
    assert with_json == set(documented_keys()) == set(COMMAND_LINES)


@pytest.mark.parametrize("command", COMMAND_LINES)
def test_each_json_key_exists(command, cli):
    write("shop.yaml", SHOP)
    write("wrong.yaml", "extends: shop.yaml\nplay: nonsense")
    write("tests.yaml", "rules: shop.yaml\ntests: {work is legal: {steps: [p1 work]}}")
    cli("run", "shop.yaml", "--record", "shop.record")
    outputs = [cli(command, *words.split(), "--format", "json").json for words in COMMAND_LINES[command]]
    assert documented_keys()[command] - keys_in(outputs) == set()
