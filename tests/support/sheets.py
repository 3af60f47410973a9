"""Small games round a sheet, and what was read from it."""

import io
import re
from pathlib import Path

import openpyxl
import yaml

import charon
from charon._api import rules_of
from charon._authoring.variants.show import constant_data
from charon._compiler.checked import examine
from charon._source.merge.files import Files
from support import completed

GAME = Path("game.yaml")


def rules(fields="points: int", source="cards.csv", kinds="good: {items: [reed, slate]}"):
    return completed(f"kinds:\n  {kinds}\n  card:\n    fields: {{{fields}}}\n    items:\n      from: {source}\n")


def set_up(sheet, *arguments, **more):
    if isinstance(sheet, str):
        Path("cards.csv").write_text(sheet, encoding="utf-8", newline="")
    else:
        Path("cards.xlsx").write_bytes(sheet)
        more.setdefault("source", "cards.xlsx")
    GAME.write_text(rules(*arguments, **more), encoding="utf-8")


def workbook(tabs, change=lambda book: None):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in (tabs if isinstance(tabs, dict) else {"Sheet1": tabs}).items():
        tab = book.create_sheet(title)
        for row in rows:
            tab.append(row)
    change(book)
    book.save(data := io.BytesIO())
    return data.getvalue()


def items(kind="card", game=GAME):
    """For each item, its copies and then the values of its fields."""
    found = rules_of(charon.load(game)).kinds[kind]
    return {
        item.name: [item.copies, *(constant_data(field.type, field.values[at]) for field in found.fields.values())]
        for at, item in enumerate(found.items)
    }


def messages(game=GAME):
    return [found for found in examine(game, (), {}, Files()).diagnostics if found.code != "unused"]


def places(game=GAME):
    return [(found.severity, found.line, found.column) for found in messages(game)]


def follow(hint, choice=0, kind="card"):
    """Writes in the rules what a hint says to write."""
    line = re.findall(r"(?:write|with|as in) `((?:from|[a-z]+): [^`]*)`", hint)[choice]
    game, said = yaml.load(GAME.read_text(), yaml.BaseLoader), yaml.load(line, yaml.BaseLoader)
    written = (game.get("kinds", {}) | game.get("board", {}))[kind]["items"]
    written["from"] = said["from"] if "from" in said else written["from"] | said
    GAME.write_text(yaml.safe_dump(game, sort_keys=False, allow_unicode=True), encoding="utf-8")
