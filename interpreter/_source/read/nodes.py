"""The YAML tree. Every scalar is text: what it means is decided by where it stands."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cached_property
from typing import TypeAlias

from ..._base.source import Position, Source, Span

_WHOLE_NUMBER = re.compile(r"[-+]?[0-9]{1,18}")
_ESCAPE_LENGTHS = {"x": 4, "u": 6, "U": 10}


class Scalar:
    """`style` is "" for plain text, one of `'"|>`, or "cell" for a cell of a sheet."""

    def __init__(self, text: str, span: Span, style: str = "", offsets: list[int] | None = None) -> None:
        self.text = text
        self.span = span
        self.style = style
        if offsets:
            self._offsets = offsets

    @property
    def is_empty(self) -> bool:
        return not self.style and self.text in ("", "~", "null")

    @property
    def number(self) -> int | None:
        return int(self.text) if _WHOLE_NUMBER.fullmatch(self.text.strip()) else None

    @property
    def truth(self) -> bool | None:
        return {"true": True, "false": False}.get(self.text.strip().lower())

    def part(self, start: int, end: int) -> Span:
        return Span(self, start, end)

    def with_text(self, text: str) -> "Scalar":
        """Other text at the same place. If it is as long, each character keeps its position."""
        return Scalar(text, self.span, self.style, self._offsets)

    @property
    def borrowed_offsets(self) -> list[int] | None:
        """Those that `with_text` gave it, unless its own text leads to the same."""
        return self._offsets if "_offsets" in vars(self) and self._offsets != self._own_offsets() else None

    def locate(self, offset: int) -> Position:
        if not isinstance(self.span.within, Source):
            return self.span.position
        return self.span.within.locate(self._offsets[min(offset, len(self._offsets) - 1)])

    @cached_property
    def _offsets(self) -> list[int]:
        return self._own_offsets()

    def _own_offsets(self) -> list[int]:
        """For each character, its offset in the file. Quoting and folding keep all but white space in order."""
        raw = self.span.within.text
        at = self.span.start
        end = self.span.end
        if self.style in ("|", ">"):
            at = raw.find("\n", at) + 1 or end
        elif self.style in ("'", '"'):
            at += 1
        offsets = []
        for char in self.text:
            while at < end and (raw[at] in " \t\n" and char not in " \t\n" or self._at_escaped_break(raw, at)):
                at += 1
            offsets.append(min(at, end))
            if self.style == '"' and raw[at : at + 1] == "\\":
                at += _ESCAPE_LENGTHS.get(raw[at + 1 : at + 2], 2)
            elif self.style == "'" and char == "'":
                at += 2
            elif raw[at : at + 1] == char:
                at += 1
        return [*offsets, min(at, end)]

    def _at_escaped_break(self, raw: str, at: int) -> bool:
        return self.style == '"' and raw.startswith("\\\n", at)


class Sequence:
    def __init__(self, items: list["Node"], span: Span) -> None:
        self.items = items
        self.span = span


class Mapping:
    def __init__(self, span: Span) -> None:
        self.entries: dict[str, tuple[Scalar, Node]] = {}
        self.span = span

    def __contains__(self, name: str) -> bool:
        return name in self.entries

    def __iter__(self) -> Iterator[tuple[Scalar, "Node"]]:
        return iter(list(self.entries.values()))

    def put(self, key: Scalar, value: "Node") -> None:
        self.entries[key.text] = (key, value)

    def key(self, name: str) -> Scalar:
        return self.entries[name][0]

    def get(self, name: str) -> "Node | None":
        return self.entries[name][1] if name in self.entries else None

    def pop(self, name: str) -> "Node | None":
        return self.entries.pop(name)[1] if name in self.entries else None

    def mapping(self, name: str) -> "Mapping":
        """The mapping under a key, or an empty one."""
        value = self.get(name)
        return value if isinstance(value, Mapping) else Mapping(value.span if value else self.span)

    def scalar(self, name: str) -> Scalar | None:
        value = self.get(name)
        return value if isinstance(value, Scalar) and not value.is_empty else None

    def text(self, name: str) -> str:
        value = self.scalar(name)
        return value.text.strip() if value else ""


Node: TypeAlias = Scalar | Sequence | Mapping


def is_empty(node: Node | None) -> bool:
    return node is None or isinstance(node, Scalar) and node.is_empty


def scalars(node: Node | None) -> list[Scalar]:
    """The entries of a list, where a single one may stand without brackets."""
    items = node.items if isinstance(node, Sequence) else [node]
    return [item for item in items if isinstance(item, Scalar) and not item.is_empty]


def as_mapping(node: Node) -> Mapping:
    """A list of names is short for a mapping in which each has nothing."""
    if isinstance(node, Mapping):
        return node
    mapping = Mapping(node.span)
    for name in scalars(node):
        mapping.put(name, Scalar("", name.span))
    return mapping


def copied(node: Node) -> Node:
    if isinstance(node, Scalar):
        return node
    if isinstance(node, Sequence):
        return Sequence([copied(item) for item in node.items], node.span)
    mapping = Mapping(node.span)
    mapping.entries = {name: (key, copied(value)) for name, (key, value) in node.entries.items()}
    return mapping


def walk(node: Node) -> Iterator[Node]:
    """The node and all below it, keys too."""
    yield node
    if isinstance(node, Sequence):
        for item in node.items:
            yield from walk(item)
    elif isinstance(node, Mapping):
        for key, value in node:
            yield key
            yield from walk(value)


def name_from_label(label: str) -> str:
    """`Solar Farm` is the item `solar_farm`."""
    kept = (c if f"_{c}".isidentifier() else " " for c in re.sub("['’]", "", unicodedata.normalize("NFC", label)))
    name = "_".join("".join(kept).lower().split())
    return name if not name or name.isidentifier() else f"_{name}"
