"""`charon diff`: what differs between two games' rules, in a designer's words."""

import difflib
import hashlib
import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from ..._compiler.checked import Checked
from ..._source.merge.paths import PHRASE_SECTIONS, KeyPath, bare, declares
from ..._source.sheets.fields import POWERS
from .show import as_yaml, constant_data, flat, merged, param_data

_MOST_WORDS_TOLD = 3


class Difference(NamedTuple):
    """`change` is added, removed or changed. `lines` show an effect or a map, each after `+`, `-` or a space."""

    path: str
    change: str
    before: Any
    after: Any
    text: str
    lines: list[str]


def _comparable(source: Checked) -> dict[str, Any]:
    """The rules in a canonical form, so that only differences of meaning remain."""
    rules = source.rules
    data = merged(source, [])
    for key in ("format", "name", "doc", "credit"):
        data.pop(key, None)
    data["players"] = "-".join(dict.fromkeys(str(count) for count in (rules.players[0], rules.players[-1])))
    data["params"] = {
        name: {"value": param_data(param), "min": param.least, "max": param.most}
        for name, param in rules.params.items()
    }
    for name, declaration in data.get("kinds", {}).items():
        kind = rules.kinds[name].as_written
        written = declaration.get("items") or {}
        declaration["items"] = {
            item.name: ((written.get(item.name) if isinstance(written, dict) else None) or {})
            | {
                key: constant_data(field.type, field.values[at])
                for key, field in kind.fields.items()
                if not field.generated
            }
            for at, item in enumerate(kind.items)
        }
    for section in ("functions", "procedures"):
        data[section] = {
            bare(key): f"{key}:\n{text}" if "\n" in str(text) else text
            for key, text in (data.get(section) or {}).items()
        }
    return data


def differences(one: Checked, other: Checked) -> list[Difference]:
    old, new = _comparable(one), _comparable(other)
    return [*_whole_languages(old, new), *_compare(old, new, ())]


def _whole_languages(old: dict[str, Any], new: dict[str, Any]) -> Iterator[Difference]:
    """Takes out the joining words that only one side has, and tells of them in a line. They come by the dozen."""
    for section in ("joining_words", "inflections"):
        before, after = (side.get(section) or {} for side in (old, new))
        for change, own, others in (("removed", before, after), ("added", after, before)):
            if len(keys := [key for key in own if key not in others]) > _MOST_WORDS_TOLD:
                entries = {key: own.pop(key) for key in keys}
                lost, gained = (entries, None) if change == "removed" else (None, entries)
                text = f"{len(keys)} {section.replace('_', ' ')} are {change}"
                yield Difference(section, change, lost, gained, text, [])


def digest(source: Checked) -> str:
    """It is the same whether a value is set, or written in the rules."""
    return hashlib.sha256(json.dumps(_comparable(source), sort_keys=True).encode()).hexdigest()[:16]


def _code_lines(text: Any) -> list[str]:
    lines = (line.partition(" #")[0].rstrip() for line in flat(text).split("\n") if not line.lstrip().startswith("#"))
    return [re.sub(r"(?<=\S) +", " ", line) for line in lines if line]


def _is_whole(path: KeyPath) -> bool:
    return len(path) == 5 and path[2] == "items" and path[4] not in POWERS or path[:1] == ("params",) and len(path) == 3


def _compare(old: Any, new: Any, path: KeyPath) -> Iterator[Difference]:
    is_declared = (bool(declares(path[:-1])) or path[:-1] in PHRASE_SECTIONS) and (old is None or new is None)
    if all(side is None or isinstance(side, dict) for side in (old, new)) and not (_is_whole(path) or is_declared):
        old, new = old or {}, new or {}
        for key in (key for key in {**old, **new} if key != "doc" or declares(path)):
            yield from _compare(old.get(key), new.get(key), (*path, key))
        before, after = ([key for key in one if key in other] for one, other in ((old, new), (new, old)))
        if before != after and declares(path) in ("item", "step"):
            yield Difference(
                path=".".join(path),
                change="changed",
                before=before,
                after=after,
                text=f"the order in {path[1]}: {flat(before)} → {flat(after)}",
                lines=[],
            )
    elif (old is None) != (new is None) or (old != new if _is_whole(path) else _code_lines(old) != _code_lines(new)):
        if old is None:
            change = "added"
        elif new is None:
            change = "removed"
        else:
            change = "changed"
        yield Difference(".".join(path), change, old, new, *_words(path, old, new))


def _words(path: KeyPath, old: Any, new: Any) -> tuple[str, list[str]]:
    before, after = _code_lines(old), _code_lines(new)
    is_long = len(before) > 1 or len(after) > 1
    lines = [line for line in difflib.ndiff(before, after) if line[0] != "?"] if is_long else []
    value = new if old is None else old
    noun = declares(path[:-1])
    if len(path) == 6 and path[4] in POWERS and (old is None or new is None):
        text = flat(value).replace("value", path[5]) if path[4] == "modifies" else flat(value)
        power = text if path[4] == "modifies" and path[5] in text else f"{path[5]}{'' if is_long else f': {text}'}"
        if path[4] == "moves":
            power = f"a move in {power}"
        return f"{path[3]} {'gains' if old is None else 'loses'}: {power}", lines
    subject = _subject(path)
    if path[2:3] == ("items",) and path[4:] == ("text",) and all(isinstance(one, str | None) for one in (old, new)):
        was, now = (f'"{" ".join(one.split())}"' if one else "none" for one in (old, new))
        return f"{subject}: {was} → {now}", []
    if old is not None and new is not None:
        return f"{subject} changes" if is_long else f"{subject}: {flat(old)} → {flat(new)}", lines
    if noun == "item":
        subject = f"{path[1]} {path[3]}"
        value = {key: part for key, part in value.items() if key != "doc"}
    elif noun == "parameter":
        subject = f"parameter {path[1]}"
        value = value["value"]
    if new is None:
        return f"{subject} is removed", []
    if isinstance(value, dict) and len(flat(value)) > 80:
        return f"new {subject}", [f"+ {line}" for line in as_yaml(value).split("\n") if line]
    return f"new {subject}" + ("" if is_long or not flat(value).strip("{}") else f": {flat(value)}"), lines


def _subject(path: KeyPath) -> str:
    match path:
        case ("params", name, "value"):
            return name
        case ("params", name, bound):
            return f"{name}'s {bound}"
        case (_, _, "items", item, *rest) if rest:
            return f"{item}'s {rest[-1]}"
        case ("phrases" | "joining_words", pattern, *rest):
            return f'phrase "{pattern}"' + (f"'s {rest[-1]}" if rest else "")
        case ("phases", phase, step):
            return f"step {phase}.{step}"
        case ("board", board, "maps", name):
            return f"{board}'s map of {name}"
        case ("strategies", strategy, move):
            return f"strategy {strategy}'s {move}"
        case ("state", holder, name):
            return f"state {holder}.{name}"
        case (_, name) if declares(path[:1]):
            return f"{declares(path[:1])} {name}"
    return " ".join(path[1:] if path[0] in ("board", "kinds") else path)


def as_text(found: list[Difference]) -> list[str]:
    return [line for one in found for line in (one.text, *(f"    {line}" for line in one.lines))] or [
        "The rules are the same."
    ]


def as_markdown(found: list[Difference]) -> list[str]:
    lines = []
    for one in found:
        lines.append("- " + re.sub(r"([\\`*_\[\]<>&|#~@!$])", r"\\\1", one.text).replace("\n", " "))
        if one.lines:
            fence = "`" * max(3, 1 + max(map(len, re.findall("`*", "".join(one.lines)))))
            lines += [f"  {line}" for line in (f"{fence}diff", *one.lines, fence)]
    return lines or ["The rules are the same."]
