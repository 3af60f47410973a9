"""Each limit, from both sides."""

import io
import zipfile
from pathlib import Path

import openpyxl
import pytest
from support import completed, write

from charon._base import limits


def names(count, prefix="n"):
    return ", ".join(f"{prefix}{at}" for at in range(count))


def file_size(size):
    text = completed("format: 1")
    return text + "#" * (size - len(text))


def values(count):
    """All but the second list's entries come to 1,021 values."""
    rows, rest = divmod(count - 1021, 1001)
    return f"add: {{row: &row [{', '.join(['x'] * 1000)}], rows: [{', '.join(['*row'] * rows + ['x'] * rest)}]}}"


def files(count):
    for at in range(count - 1):
        write(f"part{at}.yaml", "format: 1")
    return f"include: [{', '.join(f'part{at}.yaml' for at in range(count - 1))}]"


def sheet_size(size):
    book = openpyxl.Workbook()
    book.active.append(["name"]), book.active.append(["well"])
    book.save(data := io.BytesIO())
    with zipfile.ZipFile(data, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("padding", bytes(size - sum(part.file_size for part in archive.infolist())))
    Path("cards.xlsx").write_bytes(data.getvalue())
    return "kinds: {card: {items: {from: cards.xlsx}}}"


def cells(count):
    rows, rest = divmod(count - 2, 500)
    remarks = ["," * 499 + "x\n"] * rows + ["," * (rest - 1) + "x\n"] * bool(rest)
    Path("cards.csv").write_text("name\nwell\n" + "".join(remarks))
    return "kinds: {card: {items: {from: cards.csv}}}"


def all_items(count):
    sizes = [2500] * (count // 2500) + [count % 2500] * bool(count % 2500)
    return "board:\n" + "".join(f"  b{at}: {{track: {{length: {size}}}}}\n" for at, size in enumerate(sizes))


def words(count):
    """An unused function, and the 8 words of the rest."""
    lines, rest = divmod(count - 8 - 1, 50)
    return (
        "functions:\n"
        + "".join(f"  f{at}: -{'+'.join('1' * 25)}\n" for at in range(lines))
        + f"  last_one: {'-' * rest}1"
    )


def doubled(calls):
    chain = "".join(f"  d{at}: |\n    d{at + 1}()\n    d{at + 1}()\n" for at in range(calls))
    return f"procedures:\n{chain}  d{calls}: p1.coins = 1\nplay: d0()"


def written_out(calls):
    """A function of a list is written out at each use."""
    chain = "".join(f"  f{at}(list of int ns): max(f{at + 1}(ns), f{at + 1}(ns))\n" for at in range(calls))
    return f"functions:\n{chain}  f{calls}(list of int ns): first(ns)\nplay: p1.coins = f0([p1.coins, 1])"


def chain(depth):
    return (
        "procedures:\n"
        + "".join(f"  d{at}: d{at + 1}()\n" for at in range(2, depth))
        + f"  d{depth}: p1.coins = 1\nplay: d2()"
    )


def tries(depth):
    lines = "".join(f"  {' ' * at}try:\n   {' ' * at}need p1.coins >= 0\n" for at in range(depth))
    return f"play: |\n{lines}"


def tries_in_procedures(depth):
    calls = "".join(f"  d{at}: 'try: need p1.coins >= 0; d{at + 1}()'\n" for at in range(depth))
    return f"procedures:\n{calls}  d{depth}: need p1.coins == 0\nplay: d0()"


def lists(count):
    return "state:\n  player: {coins: int}\n  game:\n" + "".join(
        f"    l{at}: {{type: list of int, size: 9999}}\n" for at in range(count)
    )


EXACT = {
    "file_size": file_size,
    "sheet_size": sheet_size,
    "cells": cells,
    "nesting": lambda n: (
        "play: |\n"
        + "".join(f"  {' ' * at}if p1.coins == 0:\n" for at in range(n - 1))
        + " " * (n + 1)
        + "p2.coins = 1"
    ),
    "values": values,
    "files": files,
    "players": lambda n: f"players: {n}",
    "items": lambda n: f"kinds: {{card: {{items: [{names(n)}]}}}}",
    "all_items": all_items,
    "copies": lambda n: f"kinds: {{card: {{items: {{one: {{copies: {n}}}}}}}}}",
    "words": words,
    "expression_depth": lambda n: f"play: p1.coins = {'(' * n}1{')' * n}",
    "call_depth": chain,
    "trial_depth": tries,
    "move_number": lambda n: f"play: |\n  p1 chooses:\n    bid(n in [{n}])",
    "messages": lambda n: "play: |\n" + "  p1.coins = true\n" * n,
    "integer": lambda n: f"play: |\n  p1.coins = {n - 1}\n  p1.coins += 1",
    "list_length": lambda n: (
        f"state: {{game: {{pile: list of int}}, player: {{coins: int}}}}\nplay: add {n} of 1 to pile"
    ),
    "legal_moves": lambda n: f"play: |\n  p1 chooses:\n    bid(n in 1..{n})",
    "steps": lambda n: f"play: 'while p1.coins < {n - 1}: p1.coins += 1'",
    "chain": lambda n: f"procedures:\n  go(int n): if n > 1 then go(n - 1)\nplay: go({n})",
    "game_length": lambda n: f"play: |\n  repeat {n}:\n    p1 chooses:\n      wait",
}
ROUGH = {"program_size": (written_out(10), written_out(25)), "state_size": (lists(99), lists(100))}


def passes(cli, name, text):
    Path("game.yaml").write_text(text if name == "file_size" else completed(text))
    ran = cli("check", "game.yaml", "--games", 1)
    assert ran.status == 0 or f"(`{name}`)" in ran.out or name in ("messages", "values"), ran.out[:1000]
    return f"(`{name}`)" not in ran.out


def test_the_size_of_a_picture(cli):
    for size in (limits.PICTURE_SIZE.value, limits.PICTURE_SIZE.value + 1):
        with open("art.png", "wb") as file:
            file.truncate(size)
        text = "kinds: {card: {items: [well]}}\ndisplay: {pictures: {well: art.png}}"
        assert passes(cli, "picture_size", text) == (size == limits.PICTURE_SIZE.value)


@pytest.mark.parametrize("text", [tries(38), tries_in_procedures(13), tries_in_procedures(45)], ids=range(3))
def test_deep_tries_are_refused_before_they_multiply(text, cli):
    assert not passes(cli, "trial_depth", text)


def test_every_limit_is_tried():
    elsewhere = ("record_size", "picture_size", "text_length", "text_depth")
    assert {*EXACT, *ROUGH, *elsewhere} == {limit.name for limit in limits.ALL}


@pytest.mark.parametrize("name", EXACT)
@pytest.mark.long
def test_at_the_limit_and_one_past_it(name, cli):
    value = next(limit.value for limit in limits.ALL if limit.name == name)
    assert passes(cli, name, EXACT[name](value))
    assert not passes(cli, name, EXACT[name](value + 1))


@pytest.mark.parametrize("name", ROUGH)
@pytest.mark.long
def test_below_and_above(name, cli):
    assert [passes(cli, name, text) for text in ROUGH[name]] == [True, False]


def test_calls_that_double_count_as_steps(cli):
    assert [passes(cli, "steps", doubled(calls)) for calls in (20, 40)] == [True, False]


@pytest.mark.parametrize("name", limits.RAISABLE)
def test_raising_a_limit(name, cli):
    value = limits.RAISABLE[name].value
    assert passes(cli, name, f"limits: {{{name}: {value + 1}}}\n{EXACT[name](value + 1)}")


def test_record_size(cli, monkeypatch):
    cli("run", "pig", "--record", "pig.record", "--quiet")
    size = Path("pig.record").stat().st_size
    for most, status in ((size, 0), (size - 1, 1)):
        monkeypatch.setattr(limits, "RECORD_SIZE", limits.RECORD_SIZE._replace(value=most))
        assert cli("replay", "pig.record", "--quiet").status == status


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("nesting", "name: " + "[" * 100_000),
        ("values", "a0: &a0 [x, x]\n" + "".join(f"a{at + 1}: &a{at + 1} [*a{at}, *a{at}]\n" for at in range(30))),
        ("items", "board: {cell: {grid: {columns: 100000, rows: 100000}}}"),
        ("expression_depth", "play: p1.coins = " + "(" * 20_000 + "1" + ")" * 20_000),
    ],
    ids=range(4),
)
@pytest.mark.long
def test_far_past_a_limit(name, text, cli):
    assert not passes(cli, name, text)
