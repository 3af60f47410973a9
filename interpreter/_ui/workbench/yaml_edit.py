"""Sets or deletes one value in a YAML text, and leaves every other character alone.

YAML libraries write a whole document anew, and even those that keep comments change its spacing and quotes.
"""

import re
from collections.abc import Sequence as AnySequence

from ..._base.diagnostics import Report
from ..._base.source import Source
from ..._source.read.nodes import Mapping, Node, Scalar, Sequence, is_empty
from ..._source.read.yaml_tree import read_yaml
from ..._source.sheets.words import Data, in_yaml

_ALIAS = re.compile(r"\s*:\s*(\*[^\s,\]}]+)")
_COLON = re.compile(r"\s*:")
_OPENING = re.compile(r"(?:&\S+\s+)?[\[{]")
_INDENT = 2


def node_at(text: str, path: AnySequence[str]) -> Node | None:
    node: Node | None = _root(text)
    for name in path:
        node = node.get(name) if isinstance(node, Mapping) else None
    return node


def with_value(text: str, path: AnySequence[str], value: Data, before: str = "") -> str:
    """The keys that are missing are added: after the others, or `before` the one that is named."""
    node = _root(text)
    assert isinstance(node, Mapping)
    for depth, name in enumerate(path):
        rest = path[depth + 1 :]
        if name not in _own_keys(node):
            return _inserted(text, node, path[depth:], value, before)
        key, inner = node.entries[name]
        if not rest:
            return _replaced(text, key, inner, _flow(value))
        if alias := _alias_after(text, key):
            return _replaced(text, key, inner, f"{{<<: {alias[1]}, {_flow(_nested(rest, value))[1:]}")
        if isinstance(inner, Sequence):
            return with_value(_names_as_keys(text, key, inner), path, value, before)
        if not isinstance(inner, Mapping):
            return _replaced(text, key, inner, _flow(_nested(rest, value)))
        node = inner
    return text


def without_key(text: str, path: AnySequence[str], keeps: int = 1) -> str:
    """A mapping that is left empty goes too, unless it is among the first `keeps` of the path."""
    holder = node_at(text, path[:-1])
    if not isinstance(holder, Mapping) or path[-1] not in (keys := _own_keys(holder)):
        return text
    if len(holder.entries) == 1 and len(path) - 1 > keeps:
        return without_key(text, path[:-1], keeps)
    start = holder.key(path[-1]).span.start
    end = _end_of_entry(text, *holder.entries[path[-1]])
    if not _is_flow(text, holder):
        return text[: text.rfind("\n", 0, start) + 1] + text[_end_of_line(text, end) + 1 :]
    at = keys.index(path[-1])
    if at:
        start = _end_of_entry(text, *holder.entries[keys[at - 1]])
    elif len(keys) > 1:
        end = holder.key(keys[1]).span.start
    return text[:start] + text[end:]


def _root(text: str) -> Node:
    return read_yaml(Source("", text), Report())


def _flow(value: Data) -> str:
    return value if isinstance(value, str) and re.fullmatch("-[0-9]+", value) else _flow_collection(value)


def _flow_collection(value: Data) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{in_yaml(key)}: {_flow(inner)}" for key, inner in value.items()) + "}"
    return f"[{', '.join(map(_flow, value))}]" if isinstance(value, list) else in_yaml(value)


def _nested(path: AnySequence[str], value: Data) -> Data:
    return {path[0]: _nested(path[1:], value)} if path else value


def _own_keys(mapping: Mapping) -> list[str]:
    """Without those that `<<` brings in from an anchor above."""
    return [key.text for key, _ in mapping if key.span.start >= mapping.span.start]


def _is_flow(text: str, node: Node) -> bool:
    return bool(_OPENING.match(text, node.span.start))


def _alias_after(text: str, key: Scalar) -> re.Match[str] | None:
    return _ALIAS.match(text, key.span.end)


def _end_of_line(text: str, at: int) -> int:
    end = text.find("\n", at)
    return len(text) if end < 0 else end


def _end_of_entry(text: str, key: Scalar, value: Node) -> int:
    if alias := _alias_after(text, key):
        return alias.end()
    if isinstance(value, Scalar) and value.span.start == value.span.end:
        colon = _COLON.match(text, key.span.end)
        return colon.end() if colon else key.span.end
    return max(key.span.end, _end_of(text, value))


def _end_of(text: str, node: Node) -> int:
    """The span of a block takes in the comments and empty lines after it. This does not."""
    if isinstance(node, Scalar) or _is_flow(text, node):
        return len(text[: node.span.end].rstrip())
    if isinstance(node, Sequence):
        return max(_end_of(text, item) for item in node.items)
    ends = [_end_of_entry(text, *node.entries[name]) for name in _own_keys(node)]
    return max(ends, default=_end_of_line(text, node.span.start))


def _replaced(text: str, key: Scalar, old: Node, new: str) -> str:
    end = _end_of_entry(text, key, old)
    is_in_place = isinstance(old, Scalar) and not is_empty(old) or _is_flow(text, old)
    if is_in_place and not _alias_after(text, key):
        return text[: old.span.start] + new + text[end:]
    return f"{text[: key.span.end]}: {new}{text[end:]}"


def _inserted(text: str, mapping: Mapping, path: AnySequence[str], value: Data, before: str) -> str:
    keys = _own_keys(mapping)
    following = mapping.key(before).span.start if before in keys else None
    if _is_flow(text, mapping):
        entry = _flow(_nested(path, value))[1:-1]
        if following is not None:
            return f"{text[:following]}{entry}, {text[following:]}"
        at = _end_of_entry(text, *mapping.entries[keys[-1]]) if keys else mapping.span.end - 1
        separator = ", " if mapping.entries else ""
        return text[:at] + (f" {separator}" if text[at - 1] == ":" else separator) + entry + text[at:]
    indent = (mapping.key(keys[0]) if keys else mapping).span.position.column - 1
    lines = _block_lines(path, value, indent)
    if following is not None:
        at = following - indent
        return f"{text[:at]}{lines}\n{text[at:]}"
    at = _end_of_line(text, _end_of(text, mapping))
    return f"{text[:at]}\n{lines}{text[at:]}"


def _block_lines(path: AnySequence[str], value: Data, indent: int) -> str:
    """A line for each key down to an item, which stands on one line."""
    if len(path) > 1 and (len(path) > 2 or path[0] in ("items", "params")):
        return f"{' ' * indent}{in_yaml(path[0])}:\n{_block_lines(path[1:], value, indent + _INDENT)}"
    return f"{' ' * indent}{_flow(_nested(path, value))[1:-1]}"


def _names_as_keys(text: str, key: Scalar, names: Sequence) -> str:
    """`[a, b]` becomes `{a, b}`, in which a name can take a value."""
    start = names.span.start
    end = _end_of(text, names)
    if _is_flow(text, names):
        return text[:start] + text[start : end - 1].replace("[", "{", 1) + "}" + text[end:]
    indent = " " * (key.span.position.column - 1 + _INDENT)
    for name in reversed(names.items):
        line_start = text.rfind("\n", 0, name.span.start) + 1
        text = f"{text[:line_start]}{indent}{text[name.span.start : name.span.end]}:{text[name.span.end :]}"
    return text
