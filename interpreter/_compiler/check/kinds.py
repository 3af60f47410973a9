"""Kinds, their items, and the constant fields of each."""

import math
import re
from itertools import product

from ..._base import limits
from ..._base.diagnostics import too_big
from ..._base.source import Source
from ..._base.wording import a, counted
from ..._model import terms as t
from ..._model.terms import fixed_number
from ..._model.types import (
    BOOL,
    ERROR,
    INT,
    NO_ITEM,
    BagType,
    Constant,
    Field,
    Item,
    ItemType,
    Kind,
    ListType,
    SetType,
    Type,
)
from ..._source.read.nodes import Mapping, Node, Scalar, Sequence, as_mapping, is_empty, name_from_label, scalars
from .boards import DIRECTIONS, Board, generated_field
from .expressions import Expressions
from .names import Names, Scope

ITEM_KEYS = ("label", "doc", "copies", "effects", "modifies", "moves")


class Kinds:
    def __init__(self, names: Names) -> None:
        self.names = names
        self.rules = names.rules
        self.report = names.report
        self.declarations: dict[Kind, Mapping] = {}
        self.details: dict[Kind, dict[int, Mapping]] = {}
        """What is written under each item."""
        self._in_small_letters: dict[Kind, dict[str, int]] = {}
        self._reported_columns: set[tuple[Source, int]] = set()

    def declare(self) -> None:
        keys: dict[Kind, Scalar] = {}
        boards = self.names.document.mapping("board")
        for section in (boards, self.names.document.mapping("kinds")):
            for key, node in section:
                if self.names.declare(key, "kind"):
                    declaration = as_mapping(node)
                    self.rules.kinds[key.text] = kind = Kind(key.text, key.span, declaration.text("doc"))
                    self.declarations[kind], keys[kind] = declaration, key
        total = 0
        for kind, declaration in sorted(self.declarations.items(), key=lambda pair: "combine" in pair[1]):
            if kind.name in boards and boards.key(kind.name) is keys[kind]:
                Board(self.names, kind, keys[kind], declaration).generate()
            elif "combine" in declaration:
                self.combine(kind, declaration)
            elif numbers := declaration.scalar("numbered"):
                self.number_items(kind, numbers)
            else:
                self.list_items(kind, declaration)
            if (total := total + len(kind.items)) > limits.ALL_ITEMS.value:
                raise too_big(limits.ALL_ITEMS, kind.span, "the game", "Use fewer items.")
            if not kind.items and not self.report.error_count:
                self.report.error("missing-key", kind.span, f"`{kind.name}` has no items", "Write `items: [one, two]`.")
        if any(not kind.items for kind in self.declarations):
            self.report.stop_on_errors()
        if any(kind.topology and kind.topology.steps for kind in self.declarations):
            for name in DIRECTIONS:
                self.rules.direction.add(Item(name, self.rules.direction.span))
            if "direction" not in self.names.declared:
                self.rules.kinds["direction"] = self.rules.direction
        for kind in dict.fromkeys([*self.rules.kinds.values(), self.rules.direction]):
            for name in kind.index:
                self.names.items.setdefault(name, []).append(kind)
        for kind, declaration in self.declarations.items():
            self.read_details(kind, declaration)
            self.read_fields(kind, declaration)

    def list_items(self, kind: Kind, declaration: Mapping) -> None:
        items = declaration.get("items")
        keys = [key for key, _ in items] if isinstance(items, Mapping) else scalars(items)
        if len(keys) > limits.ITEMS.value:
            raise too_big(limits.ITEMS, kind.span, f"`{kind.name}`", "Use `copies` for equal items, or split the kind.")
        if keys and isinstance(items, Sequence) and all(key.number is not None for key in keys):
            numbers = [key.number or 0 for key in keys]
            hint = f"For an item of each number, write `numbered: {min(numbers)}..{max(numbers)}` in place of `items`."
            self.report.error("bad-name", keys[0].span, f"`{keys[0].text}` cannot name an item", hint)
            return
        for key in keys:
            if key.text in kind.index:
                hint = f"For several of one item, write `{key.text}: {{copies: 2}}`."
                self.report.error("duplicate", key.span, f"`{key.text}` is listed twice", hint)
            elif self.names.is_name(key, "item"):
                kind.add(Item(key.text, key.span))

    def number_items(self, kind: Kind, text: Scalar) -> None:
        term = Expressions(self.names).text(text, Scope())
        low, high = map(fixed_number, term.children) if isinstance(term, t.Between) else (None, None)
        if low is None or high is None or low > high:
            if not any(part.type == ERROR for part in t.walk(term)):
                hint = "Write `numbered: 1..10`, with numbers or parameters that are the same for every player count."
                self.report.error("bad-value", text.span, "`numbered` takes a fixed range, from low to high", hint)
            return
        if high - low >= limits.ITEMS.value:
            raise too_big(limits.ITEMS, text.span, f"`{kind.name}`", "Use a shorter range.")
        numbers = range(low, high + 1)
        for number in numbers:
            kind.add(Item(f"{kind.name}_{number}".replace("-", "minus_"), text.span))
        generated_field(kind, "number", INT, numbers, "Its number.")

    def combine(self, kind: Kind, declaration: Mapping) -> None:
        if "numbered" in declaration:
            hint = "Give the numbers a kind of their own, and name that in `combine`."
            self.report.error("duplicate", declaration.key("numbered").span, "a combined kind is not numbered", hint)
        names = scalars(declaration.get("combine"))
        parts = [part for name in names if (part := self.names.kind(name.text, name.span))]
        if len(parts) < len(names):
            return
        if len(set(parts)) != len(parts) or len(parts) < 2 or not all(part.items for part in parts):
            hint = "Write `combine: [rank, suit]`, with two or more different kinds that have items."
            self.report.error("bad-value", declaration.key("combine").span, "these kinds cannot be combined", hint)
            return
        if math.prod(len(part.items) for part in parts) > limits.ITEMS.value:
            raise too_big(limits.ITEMS, kind.span, f"`{kind.name}`", "Combine smaller kinds.")
        rows = list(product(*(range(len(part.items)) for part in parts)))
        for row in rows:
            kind.add(Item("_".join(part.items[at].name for part, at in zip(parts, row, strict=True)), kind.span))
        if len(kind.index) < len(rows):
            self.report.error("duplicate", kind.span, "two combinations get the same name", "Rename one of the parts.")
        for column, part in enumerate(parts):
            self.names.used.add(part)
            generated_field(kind, part.name, part.type, [row[column] for row in rows], f"Its {part.name}.")
            kind.parts.append(kind.fields[part.name])

    def read_details(self, kind: Kind, declaration: Mapping) -> None:
        self.details[kind] = {}
        for key, node in as_mapping(declaration.get("items") or Mapping(kind.span)):
            if key.text not in kind.index:
                if kind.topology or "combine" in declaration or "numbered" in declaration:
                    self.report.unknown(
                        "unknown-name", key.span, key.text, f"no {kind.name} is called `{key.text}`", kind.index
                    )
                continue
            index, details = kind.index[key.text], as_mapping(node)
            self.details[kind][index] = details
            copies = details.scalar("copies")
            count = copies.number or 0 if copies else 1
            if copies and not 0 <= count <= limits.COPIES.value:
                message = f"`copies` is {limits.over(limits.COPIES)}" if count > 0 else "`copies` cannot be negative"
                self.report.error("limit", copies.span, message, f"Write 0 to {limits.COPIES.value:,}.")
            kind.items[index] = Item(key.text, key.span, details.text("label"), details.text("doc"), count)

    def read_fields(self, kind: Kind, declaration: Mapping) -> None:
        maps = declaration.mapping("maps")
        written: dict[str, dict[int, Node]] = {key.text: {} for key, _ in declaration.mapping("fields")}
        misspelt: set[int] = set()
        for key, text in maps:
            if key.text not in written:
                hint = f"Declare it first: `fields: {{{key.text}: int}}`."
                self.report.unknown(
                    "unknown-name", key.span, key.text, f"{a(kind.name)} has no field `{key.text}`", written, hint
                )
                misspelt |= set(kind.index.values())
            elif isinstance(text, Scalar):
                cells = self.read_map(kind, key, text)
                written[key.text] = {at: cell for at, cell in enumerate(cells) if cell.text != "."}
                misspelt |= set() if cells else set(kind.index.values())
        for index, details in self.details[kind].items():
            for key, value in details:
                if key.text in written and not is_empty(value):
                    written[key.text][index] = value
                elif key.text not in ITEM_KEYS and key.text not in written:
                    message = f"{a(kind.name)} has no field `{key.text}`"
                    hint = f"Declare it under the kind's `fields`, as in `{key.text}: int`."
                    self.report.unknown("unknown-key", key.span, key.text, message, [*written, *ITEM_KEYS], hint)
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
        default = details.get("default")
        fallback = self.constant(default, type_, key.text) if default else blank(type_)
        lacking = [at for at in range(len(kind.items)) if at not in written and at not in excused]
        if fallback is None and lacking and key.text not in self.report.excused:
            item = kind.items[lacking[0]]
            others = f", nor {'has' if len(lacking) == 2 else 'have'} {counted(len(lacking) - 1, 'other')}"
            hint = f"Give it one, or give the field a default: `{key.text}: {{type: {type_}, default: ...}}`."
            self.report.error(
                "missing-key", item.span, f"`{item.name}` has no `{key.text}`{others * (len(lacking) > 1)}", hint
            )
        values = [
            self.constant(written[at], type_, key.text) if at in written else 0 if fallback is None else fallback
            for at in range(len(kind.items))
        ]
        return Field(key.text, type_, key.span, kind, details.text("doc"), values)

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
    return () if type_.is_collection else NO_ITEM if type_.optional else 0 if type_ in (BOOL, ERROR) else None
