"""What may be typed next. It goes by indentation and the last rules that checked, so half-typed text does no harm."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ..._compiler.check.builtins import BUILT_INS
from ..._compiler.check.checker import Checker
from ..._compiler.check.names import BUILT_IN_NAMES
from ..._model.types import ItemType, SetType, Type
from ..._source.merge.paths import bare
from ..._source.parse.lines import keywords
from ..._source.read.nodes import Mapping, as_mapping
from ..._source.schema import EFFECT_TITLES, schema_text
from .analysis import location_of
from .card_text import continuations

_KEY = re.compile(r"( *)(?:- +)?([^\s:#{\[][^:#]*):(?: +|$)")
_CHAIN = r"\w+(?:\.\w+)*"


class Suggestion(NamedTuple):
    """`category` is key, value, field, function or keyword."""

    label: str
    category: str
    detail: str = ""
    doc: str = ""


def keys_above(lines: list[str], line: int, column: int) -> list[tuple[int, str]]:
    """The keys that the cursor stands under, outermost first, each with its line."""
    before = lines[line][:column]
    indent = len(before) - len(before.lstrip(" "))
    found = []
    own = _KEY.match(before)
    for number in range(line - 1, -1, -1):
        text = lines[number]
        if text.strip() and not text.lstrip().startswith("#") and (depth := len(text) - len(text.lstrip(" "))) < indent:
            indent = depth
            key = _KEY.match(text)
            found.append((number, key[2].strip() if key else ""))
    return found[::-1] + ([(line, own[2].strip())] if own else [])


def schema_at(schema: dict[str, Any], path: list[str]) -> tuple[dict[str, Any], int]:
    """The part of the schema for a path, and how many keys led there: an effect's own lines are no keys."""
    node = schema
    for depth, key in enumerate(path):
        node = _resolved(schema, node, wants_keys=True)
        if depth == 0 and key == "add":
            continue
        inner = node.get("properties", {}).get(key) or node.get("additionalProperties")
        if not isinstance(inner, dict):
            return node if node.get("title") in EFFECT_TITLES else {}, depth
        node = inner
    return node, len(path)


def _resolved(schema: dict[str, Any], node: dict[str, Any], wants_keys: bool) -> dict[str, Any]:
    node = schema["$defs"][node["$ref"].rpartition("/")[2]] if "$ref" in node else node
    resolved: dict[str, Any] = node["then" if wants_keys else "else"] if "if" in node else node
    return resolved


def key_description(lines: list[str], line: int, column: int) -> str:
    """What the schema says of the key under the cursor."""
    if line >= len(lines) or column > lines[line].find(":"):
        return ""
    names = [name for _, name in keys_above(lines, line, len(lines[line]))]
    node, depth = schema_at(json.loads(schema_text("rules")), names)
    return str(node.get("description", "")) if depth == len(names) else ""


class Completer:
    def __init__(self, checker: Checker | None, path: Path, lines: list[str], line: int, column: int) -> None:
        self.checker = checker
        self.path = path
        self.lines = [*lines, ""]
        self.line = min(line, len(lines))
        self.before = self.lines[self.line][:column]
        self.schema = json.loads(schema_text("tests" if any(text.startswith("tests:") for text in lines) else "rules"))
        self.keys = keys_above(self.lines, self.line, column)
        self.first_line = self.line

    def suggestions(self) -> list[Suggestion]:
        names = [name for _, name in self.keys]
        texts = [
            at
            for at, (line, _) in enumerate(self.keys)
            if line < self.line and re.search(r":\s+[|>]", self.lines[line])
        ]
        names = names[: texts[0] + 1] if texts else names
        has_value = bool(texts) or bool(self.keys) and self.keys[-1][0] == self.line
        node = _resolved(self.schema, schema_at(self.schema, names)[0], wants_keys=not has_value)
        if "#" in self.before:
            return []
        if self.checker and (typed := self.card_text(names)) is not None:
            return [
                Suggestion(text, "value", *more) for text, *more in continuations(self.checker.kinds.texts.book, typed)
            ]
        if node.get("title") in EFFECT_TITLES or names[-1:] == ["do"]:
            self.first_line = self.keys[len(names) - 1][0]
            return list({one.label: one for one in reversed(list(self.in_effect()))}.values())[::-1]
        return list(self.values(node) if has_value else self.new_keys(node, names))

    def card_text(self, names: list[str]) -> str | None:
        """If the cursor is in an item's text, that text up to the cursor."""
        if not (self.checker and "items" in names):
            return None
        if "text" in self.checker.document.mapping("kinds").mapping(names[names.index("items") - 1]).mapping("fields"):
            return None
        first = self.keys[len(names) - 1][0] if names[-1] == "text" else self.line
        typed = re.search(
            r"""\btext: +(?:[|>][-+]?|["'])?(.*)""", "\n".join([*self.lines[first : self.line], self.before]), re.S
        )
        return typed[1] if typed else None

    def new_keys(self, node: dict[str, Any], names: list[str]) -> Iterator[Suggestion]:
        for key, details in node.get("properties", {}).items():
            yield Suggestion(key, "key", doc=_resolved(self.schema, details, True).get("description", ""))
        if not self.checker:
            return
        rules = self.checker.rules
        path = names[1:] if names[:1] == ["add"] else names
        if len(path) == 4 and path[2] == "items" and path[1] in rules.kinds:
            yield from (
                Suggestion(name, "key", str(f.type), f.doc)
                for name, f in rules.kinds[path[1]].fields.items()
                if not f.generated
            )
        elif path[-1:] == ["modifies"]:
            yield from (Suggestion(name, "key", "parameter", param.doc) for name, param in rules.params.items())
        elif path[-1:] == ["effects"]:
            yield from (
                Suggestion(f"{moment} {name}", "key") for name in rules.routines for moment in ("before", "after")
            )
        if any(text.startswith("extends:") for text in self.lines) and "properties" not in node:
            mapping: Mapping = self.checker.document
            for name in path:
                mapping = as_mapping(mapping.get(name) or Mapping(mapping.span))
            yield from (Suggestion(bare(name), "key", "in the base game") for name in mapping.entries)

    def values(self, node: dict[str, Any]) -> Iterator[Suggestion]:
        yield from (Suggestion(str(value), "value") for value in node.get("enum", ()))
        if node.get("title") == "a type":
            kinds = self.checker.rules.kinds if self.checker else ()
            yield from (
                Suggestion(word, "value") for word in ("int", "bool", "optional", "set of", "bag of", "list of", *kinds)
            )

    def in_effect(self) -> Iterator[Suggestion]:
        if not self.checker:
            yield from (Suggestion(word, "keyword") for word in keywords())
            return
        rules = self.checker.rules
        if subject := re.search(rf"({_CHAIN}|[)\]])\.\w*$", self.before):
            yield from self.members(subject[1])
        elif re.search(r"\brun +[\w.]*$", self.before):
            yield from (
                Suggestion(name, "function", routine.role)
                for name, routine in rules.routines.items()
                if not routine.params
            )
        else:
            yield from (Suggestion(name, "value", str(type_ or "")) for name, type_ in self.locals().items())
            yield from (
                Suggestion(name, "value", str(field.type), field.doc) for name, field in rules.game_state.items()
            )
            yield from (Suggestion(name, "value", "parameter", param.doc) for name, param in rules.params.items())
            yield from (
                Suggestion(name, "function", str(function.body.type)) for name, function in rules.functions.items()
            )
            yield from (
                Suggestion(name, "function", "procedure") for name, r in rules.routines.items() if r.role == "procedure"
            )
            yield from (
                Suggestion(name, "value", "kind", kind.doc) for name, kind in rules.kinds.items() if name != "player"
            )
            yield from (Suggestion(name, "value", doc=doc) for name, doc in BUILT_IN_NAMES.items())
            yield from (Suggestion(name, "function", entry.usage, entry.doc) for name, entry in BUILT_INS.items())
            yield from (Suggestion(word, "keyword") for word in keywords())
            yield from (Suggestion(name, "value", kinds[0].name) for name, kinds in self.checker.names.items.items())

    def locals(self) -> dict[str, Type | None]:
        """Those that the checker met above the cursor in this effect, and those that the text itself brings in."""
        assert self.checker
        found: dict[str, Type | None] = {}
        for span, scope in self.checker.names.scopes:
            if (place := location_of(span)).path == self.path and self.first_line <= place.line <= self.line:
                found |= {name: term.type for name, term in scope.names.items()}
        text = "\n".join([*self.lines[self.first_line : self.line], self.before])
        for name, source in re.findall(rf"(\w+) in ({_CHAIN})", text):
            if (things := self.type_of(source, found)) and things.is_collection and not self.type_of(name, {}):
                found[name] = things.element
        return dict.fromkeys(re.findall(r"\blet (\w+)", text)) | found

    def type_of(self, chain: str, known: dict[str, Type | None]) -> Type | None:
        assert self.checker
        rules = self.checker.rules
        (first, *rest) = chain.split(".")
        kinds = self.checker.names.items.get(first)
        whole = rules.player if first == "players" else rules.kinds.get(first)
        type_ = known.get(first)
        if not type_ and first in rules.game_state:
            type_ = rules.game_state[first].type
        elif not type_ and first in rules.functions:
            type_ = rules.functions[first].body.type
        elif not type_ and whole:
            type_ = SetType(whole.type)
        elif not type_ and kinds:
            type_ = kinds[0].type
        for name in rest:
            field = (type_.kind.state | type_.kind.fields).get(name) if type_ and isinstance(type_, ItemType) else None
            type_ = field.type if field else None
        return type_

    def members(self, subject: str) -> Iterator[Suggestion]:
        assert self.checker
        rules = self.checker.rules
        known = self.locals()
        if subject in rules.kinds and subject not in known and subject != "player":
            yield from (Suggestion(item.name, "value", subject, item.doc) for item in rules.kinds[subject].items)
            return
        type_ = self.type_of(subject, known)
        for kind in [type_.kind] if type_ and isinstance(type_, ItemType) else rules.kinds.values():
            yield from (
                Suggestion(name, "field", str(field.type), field.doc)
                for name, field in (kind.state | kind.fields).items()
            )
            if kind is rules.player:
                yield from (Suggestion(name, "field", "parameter", param.doc) for name, param in rules.params.items())
