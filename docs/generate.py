"""Fills the manual's generated parts from the tables that the code uses. `make docs` runs it."""

import argparse
import inspect
import json
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import charon
from charon._authoring.check.codes import codes
from charon._base import limits
from charon._cli.commands.games import described
from charon._cli.options import parser
from charon._compiler.check.builtins import BUILT_INS
from charon._source.merge.files import BUNDLED
from charon._source.parse.words import RESERVED
from charon._source.schema import schema_text
from charon.adapters import batch, gymnasium, openspiel, pettingzoo

_PART = re.compile(r"(<!-- generated: (\w+) -->\n).*?(<!-- end -->)", re.S)


def table(head: str, rows: Iterable[Iterable[object]]) -> str:
    lines = [" | ".join(" ".join(str(cell).split()).replace("|", "\\|") for cell in row) for row in rows]
    return "\n".join(f"| {line} |" for line in (head, " | ".join("---" for _ in head.split("|")), *lines))


def _keys(root: dict[str, Any], node: dict[str, Any], path: str) -> Iterator[tuple[str, str, str]]:
    node = root["$defs"][node["$ref"].rpartition("/")[2]] if "$ref" in node else node
    if path.endswith(".from"):
        yield f"`{path}`", "a file name, keys with values, or a list", node["description"]
        return
    long_form = node.get("then", node)
    forms = (node.get("else", {}).get("title"), long_form.get("title", "names with values"))
    takes = " or ".join(map(str, node["enum"])) if "enum" in node else ", or ".join(filter(None, forms))
    if path:
        yield f"`{path}`", "a value" if node.keys() == {"description"} else takes, node["description"]
    if path == "board.NAME.items" or path.startswith("state.") and path.count(".") == 1 and path != "state.NAME":
        return
    for key, inner in long_form.get("properties", {}).items():
        if not (path == "board.NAME" and key in ("doc", "fields", "in_play", "held_by")):
            yield from _keys(root, inner, f"{path}.{key}".lstrip("."))
    if isinstance(inner := long_form.get("additionalProperties"), dict):
        rows = list(_keys(root, inner, f"{path}.NAME"))
        yield from rows if len(rows) > 1 else ()


def keys(name: str) -> str:
    schema = json.loads(schema_text(name))
    return table("key | takes | meaning", _keys(schema, schema, ""))


def sheet_keys() -> str:
    schema = json.loads(schema_text("rules"))
    rows = _keys(schema, schema["$defs"]["sheet"], "")
    return table("key | takes | meaning", (row for row in rows if "." not in row[0]))


def _flag(action: argparse.Action) -> str:
    value = "|".join(action.choices) if action.choices else action.metavar or ""
    return f"`{' '.join([*action.option_strings, str(value)]).strip()}`"


def commands() -> str:
    parts = []
    for name, sub in parser()[1].items():
        actions = sorted((a for a in sub._actions if a.dest != "help"), key=lambda action: bool(action.option_strings))
        rows = [(_flag(action), str(action.help).replace("%%", "%")) for action in actions]
        parts.append(f"### charon {name}\n\n{sub.description}\n\n{table('argument | meaning', rows)}")
    return "\n\n".join(parts)


def signature(function: Callable[..., object]) -> str:
    parameters = [
        p.replace(annotation=p.empty) for p in inspect.signature(function).parameters.values() if p.name != "self"
    ]
    return str(inspect.Signature(parameters))


def reference(things: dict[str, object]) -> str:
    """The functions, and then the classes."""
    parts = [
        f"### `{name}{signature(thing)}`\n\n{inspect.getdoc(thing)}"
        for name, thing in things.items()
        if inspect.isfunction(thing)
    ]
    for name, kind in things.items():
        if inspect.isclass(kind):
            members = {
                key: value
                for key, value in vars(kind).items()
                if key[0] != "_" and (inspect.isfunction(value) or isinstance(value, property))
            }
            rows = [
                (f"`{key}{signature(value) if callable(value) else ''}`", inspect.getdoc(value))
                for key, value in members.items()
            ]
            fields = [f"`{key}`" for key in getattr(kind, "__dataclass_fields__", ()) if key[0] != "_"]
            more = ""
            if rows:
                more = table("member | meaning", rows)
            elif fields:
                more = f"Fields: {', '.join(fields)}."
            parts.append(f"### `{name}`\n\n{inspect.getdoc(kind)}\n\n{more}".strip())
    return "\n\n".join(parts)


def api() -> str:
    return reference({f"charon.{name}": getattr(charon, name) for name in ("load", "bot", *charon.__all__)})


def adapters() -> str:
    modules = (batch, gymnasium, pettingzoo, openspiel)
    return reference({f"{one.__name__}.{name}": getattr(one, name) for one in modules for name in one.__all__})


def games(folder: Path) -> str:
    rows = []
    for game in described(folder):
        path = folder / f"{game.name}.yaml"
        link = f"[`{game.name}`](../rules/{path.relative_to(BUNDLED).as_posix()})"
        lines = len(path.read_text(encoding="utf-8").splitlines())
        about = [game.title] if game.is_variant else [game.doc, game.credit]
        rows.append([link, game.players, lines, *about])
    head = "game | players | lines | about | credit" if folder == BUNDLED else "variant | players | lines | title"
    return table(head, rows)


PARTS: dict[str, Callable[[], str]] = {
    "built_ins": lambda: table("function | gives", ((f"`{one.usage}`", one.doc) for one in BUILT_INS.values())),
    "reserved": lambda: ", ".join(f"`{word}`" for word in sorted(RESERVED)) + ".",
    "rule_keys": lambda: keys("rules"),
    "sheet_keys": sheet_keys,
    "test_keys": lambda: keys("tests"),
    "codes": lambda: table("code | meaning", ((f"`{name}`", code.says) for name, code in codes().items())),
    "limits": lambda: table(
        "limit | value | counts | can be raised to",
        (
            (
                f"`{one.name}`",
                f"{one.value:,}",
                one.counts.removeprefix("as "),
                f"{one.ceiling:,}" if one.ceiling else "",
            )
            for one in limits.ALL
        ),
    ),
    "commands": commands,
    "api": api,
    "adapters": adapters,
    "games": lambda: games(BUNDLED),
    "variants": lambda: games(BUNDLED / "variants"),
}


def filled(text: str) -> str:
    return _PART.sub(lambda found: f"{found[1]}{PARTS[found[2]]()}\n{found[3]}", text)


if __name__ == "__main__":
    for page in Path(__file__).parent.rglob("*.md"):
        page.write_text(filled(page.read_text(encoding="utf-8")), encoding="utf-8")
