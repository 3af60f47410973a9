"""The Lark parser. Building its tables takes longer than checking a game, so they are kept ready beside the grammar."""

import json
import zlib
from pathlib import Path
from typing import Any

import lark
from lark.grammar import Rule
from lark.lexer import TerminalDef

from ... import grammar

GRAMMAR = Path(grammar.__file__).parent / "effects.lark"
TABLES = GRAMMAR.with_name("effects.tables.json")


def built() -> lark.Lark:
    text = GRAMMAR.read_text(encoding="utf-8")
    return lark.Lark(
        text, parser="lalr", lexer="basic", start=["line", "option", "expression"], propagate_positions=True
    )


def checksum() -> int:
    return zlib.crc32(GRAMMAR.read_text(encoding="utf-8").encode())


def parser() -> lark.Lark:
    """The form of the tables is Lark's own, so another version of Lark builds them afresh."""
    kept = json.loads(TABLES.read_bytes(), object_hook=_with_numbers_as_keys)
    is_current = (kept["lark"], kept["checksum"]) == (lark.__version__, checksum())
    return lark.Lark.load(kept) if is_current else built()


def _with_numbers_as_keys(entries: dict[str, Any]) -> dict[Any, Any]:
    return {int(key): value for key, value in entries.items()} if next(iter(entries), "").isdigit() else entries


def write() -> None:
    data, memo = built().memo_serialize([TerminalDef, Rule])
    kept = {"lark": lark.__version__, "checksum": checksum(), "data": data, "memo": memo}
    TABLES.write_text(json.dumps(kept, separators=(",", ":")) + "\n", encoding="utf-8")
