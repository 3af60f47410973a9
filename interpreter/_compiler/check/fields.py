"""The constant fields of a kind's items."""

import re
from collections.abc import Callable
from collections.abc import Sequence as AnySequence
from functools import partial

from ..._base import limits
from ..._base.source import Source
from ..._base.wording import a, counted
from ..._model.types import (
    BOOL,
    ERROR,
    INT,
    NO_ITEM,
    BagType,
    Constant,
    Field,
    ItemType,
    Kind,
    ListType,
    SetType,
    Type,
    entry_type,
)
from ..._source.read.nodes import Mapping, Node, Scalar, Sequence, is_empty, name_from_label
from .names import Names

ITEM_KEYS = ("label", "doc", "copies", "effects", "modifies", "moves")


def generated_field(kind: Kind, name: str, type_: Type, values: AnySequence[Constant], doc: str) -> Field:
    kind.fields[name] = Field(
        name, type=type_, span=kind.span, holder=kind, doc=doc, values=list(values), generated=True
    )
    return kind.fields[name]


class Fields:
    def __init__(self, names: Names) -> None:
        self.names = names
        self.rules = names.rules
        self.report = names.report
        self._waiting: list[Callable[[], None]] = []
        self._in_small_letters: dict[Kind, dict[str, int]] = {}
        self._reported_columns: set[tuple[Source, int]] = set()

    def finish(self) -> None:
        """Reads the fields that had to wait because they name items that were not yet made, such as pieces."""
        for fill in self._waiting:
            fill()

    def read(self, kind: Kind, declaration: Mapping, items: dict[int, Mapping]) -> None:
        """Reads a kind's fields. `items` has the mapping that is written under each item."""
        maps = declaration.mapping("maps")
        written: dict[str, dict[int, Node]] = {key.text: {} for key, _ in declaration.mapping("fields")}
        misspelt: set[int] = set()
        for key, text in maps:
            if key.text not in written:
                hint = f"Declare it first: `fields: {{{key.text}: int}}`."
                self.report.unknown(
                    "unknown-name",
                    key.span,
                    key.text,
                    f"{a(kind.name)} has no field `{key.text}`",
                    known=written,
                    hint=hint,
                )
                misspelt |= set(kind.index.values())
            elif isinstance(text, Scalar):
                cells = self.read_map(kind, key, text)
                written[key.text] = {at: cell for at, cell in enumerate(cells) if cell.text != "."}
                misspelt |= set() if cells else set(kind.index.values())
        for index, details in items.items():
            for key, value in details:
                if key.text in written and not is_empty(value):
                    written[key.text][index] = value
                elif key.text not in ITEM_KEYS and key.text not in written:
                    message = f"{a(kind.name)} has no field `{key.text}`"
                    hint = f"Declare it under the kind's `fields`, as in `{key.text}: int`."
                    self.report.unknown(
                        "unknown-key", key.span, key.text, message, known=[*written, *ITEM_KEYS], hint=hint
                    )
                    misspelt.add(index)
        for key, node in declaration.mapping("fields"):
            if key.text in kind.fields or key.text in ITEM_KEYS:
                message = f"every {kind.name} already has `{key.text}`"
                self.report.error("duplicate", key.span, message, "Delete this field, or use another name.")
            elif self.names.is_name(key, "field", variable=False):
                kind.fields[key.text] = self.read_field(kind, key, node, written[key.text], misspelt)

    def read_field(self, kind: Kind, key: Scalar, node: Node, written: dict[int, Node], excused: set[int]) -> Field:
        details = node if isinstance(node, Mapping) else Mapping(node.span)
        text = node if isinstance(node, Scalar) else self.names.required(details, "type", key, "int")
        type_ = self.names.type(text.part(0, len(text.text))) if text else ERROR
        field = Field(key.text, type_, key.span, kind, details.text("doc"))
        fill = partial(self.fill, field, kind, details.get("default"), written, excused)
        if (named := entry_type(type_).item_kind) and not named.items:
            self._waiting.append(fill)
        else:
            fill()
        return field

    def fill(self, field: Field, kind: Kind, default: Node | None, written: dict[int, Node], excused: set[int]) -> None:
        type_ = field.type
        name = field.name
        fallback = self.constant(default, type_, name) if default else blank(type_)
        lacking = [at for at in range(len(kind.items)) if at not in written and at not in excused]
        if fallback is None and lacking and name not in self.report.excused:
            item = kind.items[lacking[0]]
            message = f"`{item.name}` has no `{name}`"
            if len(lacking) > 1:
                message += f", nor {'has' if len(lacking) == 2 else 'have'} {counted(len(lacking) - 1, 'other')}"
            hint = f"Give it one, or give the field a default: `{name}: {{type: {type_}, default: ...}}`."
            self.report.error("missing-key", item.span, message, hint)
        unwritten = 0 if fallback is None else fallback
        field.values[:] = [
            self.constant(written[at], type_, name) if at in written else unwritten for at in range(len(kind.items))
        ]

    def read_map(self, kind: Kind, key: Scalar, text: Scalar) -> list[Scalar]:
        rows = [
            [Scalar(word[0], text.part(*word.span())) for word in re.compile(r"\S+").finditer(text.text, *line.span(1))]
            for line in re.finditer(r"(?m)^([^#\n]*)", text.text)
        ]
        rows = [row for row in rows if row]
        cells = [cell for row in rows for cell in row]
        topology = kind.topology
        hint = "Write a value for each place, with spaces between, and each row on a line of its own under a `|`."
        if topology and topology.columns:
            if len(rows) != topology.rows:
                message = f"this map has {counted(len(rows), 'row')}, and the board has {topology.rows}"
                self.report.error("map-shape", key.span, message, hint)
            elif wrong := next((row for row in rows if len(row) != topology.columns), None):
                message = f"this row has {counted(len(wrong), 'value')}, and the board has {topology.columns} columns"
                self.report.error("map-shape", wrong[0].span.to(wrong[-1].span), message, hint)
            else:
                return cells
        elif len(cells) != len(kind.items):
            message = f"this map has {counted(len(cells), 'value')}, and the board has {len(kind.items)} places"
            self.report.error("map-shape", key.span, message, hint)
        else:
            return cells
        return []

    def constant(self, node: Node, type_: Type, field: str) -> Constant:
        if type_ == ERROR:
            return 0
        if not type_.is_collection:
            return self.single(node, type_, field)
        if isinstance(node, Mapping) and isinstance(type_, BagType):
            entries: list[int] = []
            for key, amount in node:
                count = 0 if is_empty(amount) else self.single(amount, INT, f"{field}.{key.text}")
                if not 0 <= count <= limits.COPIES.value:
                    message = f"a bag cannot hold {count} of an item"
                    self.report.error("bad-value", amount.span, message, f"Write 0 to {limits.COPIES.value:,}.")
                    count = 0
                entries += [self.single(key, type_.element, field)] * count
            return tuple(sorted(entries))
        nodes = node.items if isinstance(node, Sequence) else [node]
        entries = [self.single(entry, type_.element, field) for entry in nodes]
        return tuple(
            entries if isinstance(type_, ListType) else sorted(set(entries) if isinstance(type_, SetType) else entries)
        )

    def single(self, node: Node, type_: Type, field: str) -> int:
        largest = self.rules.limits["integer"]
        wanted = {INT: "a whole number", BOOL: "true or false"}.get(type_) or f"the name of {a(type_.kind.name)}"
        if isinstance(node, Scalar):
            if type_ == INT and node.number is not None:
                if abs(node.number) > largest:
                    message = f"this number is {limits.over(limits.INTEGER, largest)}"
                    self.report.error("limit", node.span, message, limits.how_to_raise(limits.INTEGER, largest))
                return node.number
            if type_ == BOOL and node.truth is not None:
                return int(node.truth)
            if isinstance(type_, ItemType):
                return NO_ITEM if type_.optional and node.text == "none" else self.item(node, type_.kind)
        found = f"`{node.text[:40]}`" if isinstance(node, Scalar) else "several values"
        hint = "Write digits alone, with no point, comma or unit." if type_ == INT else f"Write {wanted}."
        self.report.error("bad-value", node.span, f"`{field}` takes {wanted}, not {found}", hint)
        return 0

    def item(self, name: Scalar, kind: Kind) -> int:
        index = kind.index.get(name.text)
        if index is None and name.style == "cell":
            if kind not in self._in_small_letters:
                self._in_small_letters[kind] = {item.lower(): at for item, at in reversed(kind.index.items())}
            index = self._in_small_letters[kind].get(name_from_label(name.text))
        if index is None and name.style == "cell":
            source, _, column = name.span.position
            if (source, column) in self._reported_columns:
                return 0
            self._reported_columns.add((source, column))
        if index is None:
            self.report.unknown(
                "unknown-name", name.span, name.text, f"no {kind.name} is called `{name.text}`", kind.index
            )
            return 0
        self.names.used.add((kind, index))
        self.names.refer(name.span, kind.items[index].span, f"{kind.name} {name.text}", kind.items[index].doc)
        return index


def blank(type_: Type) -> Constant | None:
    """The value of a field that an item leaves out. A number or an item has none: leaving it out is a mistake."""
    if type_.is_collection:
        return ()
    if type_.optional:
        return NO_ITEM
    if type_ in (BOOL, ERROR):
        return 0
    return None
