"""`--set ITEM.FIELD=4`, `ITEM.BAG.ENTRY=1` and `ITEM.text.1=3`: an item is changed as if the file said so."""

from collections import Counter
from collections.abc import Mapping as AnyMapping
from typing import NamedTuple

from .._base.diagnostics import UsageError
from .._base.source import Source, Span
from .._base.wording import a, counted, listed, suggest
from .._model.rules import Rules
from .._model.types import INT, NONE, BagType, Item, Kind, Type
from .._source.read.nodes import Mapping, Node, Scalar, as_mapping, copied, name_from_label

SET_FLAG_SOURCE = "--set"
"""The file name in messages about such a value."""


class ItemField(NamedTuple):
    """The field that a path such as `mill.cost` names. `part` is an entry of a bag, or counts the numbers in a text."""

    kind: Kind
    item: str
    name: str
    part: str | None

    @property
    def is_card_text(self) -> bool:
        return self.name == "text" and "text" not in self.kind.as_written.fields

    @property
    def declared(self) -> Item:
        return self.kind.as_written.items[self.kind.as_written.index[self.item]]

    @property
    def type(self) -> Type:
        if self.is_card_text and not self.part:
            return NONE
        return INT if self.part or self.name == "copies" else self.kind.as_written.fields[self.name].type

    def bag(self) -> Counter[str]:
        written = self.kind.as_written
        field = written.fields[self.name]
        return Counter(field.type.kind.items[at].name for at in field.groups[written.index[self.item]])

    def number(self) -> int:
        written = self.kind.as_written
        if self.name == "copies":
            return self.declared.copies
        if self.is_card_text and self.part:
            return self.declared.numbers[int(self.part) - 1].value
        return self.bag()[self.part] if self.part else written.fields[self.name].numbers[written.index[self.item]]


def names_a_field(name: object) -> bool:
    return "." in str(name)


def _own_fields(kind: Kind) -> list[str]:
    text = ["text"] if any(item.text for item in kind.items) else []
    return [*(name for name, field in kind.as_written.fields.items() if not field.generated), "copies", *text]


def item_field(rules: Rules, path: str) -> ItemField:
    """Resolves a path. It may start with a kind's name, in case two kinds have an item of the same name."""
    words = [word.strip() for word in path.split(".")]
    designs = {kind.designs for kind in rules.kinds.values()}
    kinds = [kind for kind in rules.kinds.values() if kind not in designs and kind is not rules.player]
    if len(words) > 2 and (named := rules.kinds.get(words[0])) and words[1] in named.as_written.index:
        kinds = [named]
        words = words[1:]
    known = [name for kind in kinds for name in kind.as_written.index]
    item = words[0] if words[0] in known else name_from_label(words[0])
    name = words[1]
    if not (holders := [kind for kind in kinds if item in kind.as_written.index]):
        hint = suggest(item, known, "Write an item's name, a point and a field's name.")
        raise UsageError(f"The game has no item `{words[0]}`. {hint}")
    if not (found := [kind for kind in holders if name in _own_fields(kind)]):
        raise UsageError(f"`{item}` has no field `{name}` to set. {suggest(name, _own_fields(holders[0]))}")
    if len(found) > 1:
        raise UsageError(f"Say which `{item}`: {listed((f'`{kind.name}.{path}`' for kind in found), 'or')}.")
    whole = ItemField(found[0], item, name, None)
    if whole.is_card_text:
        return _number_in_text(whole, ".".join(words[2:])) if words[2:] else whole
    is_a_bag = isinstance(whole.type, BagType) and whole.type.element.item_kind
    if is_a_bag and len(words) == 3:
        if words[2] not in (entries := whole.type.kind.index):
            raise UsageError(f"`{name}` cannot hold `{words[2]}`. {suggest(words[2], entries)}")
        return whole._replace(part=words[2])
    if is_a_bag:
        raise UsageError(f"`{name}` is a bag: set one entry, as in `{item}.{name}.{whole.type.kind.items[0].name}=1`.")
    if whole.type.is_collection:
        raise UsageError(f"`{name}` is {a(str(whole.type))}. Change it in a variant.")
    if len(words) > 2:
        raise UsageError(f"`{name}` is a single value. Write `{item}.{name}`.")
    return whole


def _number_in_text(whole: ItemField, part: str) -> ItemField:
    item = whole.declared
    if part not in [str(at) for at in range(1, len(item.numbers) + 1)]:
        paths = (f"`{item.name}.text.{at}` for {one.value}" for at, one in enumerate(item.numbers, 1))
        hint = f" Write {listed(paths, 'or')}." if item.numbers else ""
        raise UsageError(f'The text of `{item.name}` has {counted(len(item.numbers), "number")}: "{item.text}"{hint}')
    return whole._replace(part=part)


def _with_numbers(item: Item, values: dict[str, object]) -> str:
    text = item.text
    for at, number in reversed(list(enumerate(item.numbers, 1))):
        if str(at) in values:
            value = _scalar_of(values[str(at)]).number
            if value is None or value < 0:
                raise UsageError(f"`{item.name}.text.{at}` takes a whole number of 0 or more, not {values[str(at)]}.")
            if value != number.value:
                text = f"{text[: number.start]}{value}{text[number.end :]}"
    return text


def with_fields(document: Mapping, rules: Rules, settings: AnyMapping[str, object]) -> Mapping:
    """A copy of the document with the settings applied. `rules` are those of the unchanged document."""
    result = as_mapping(copied(document))
    bags: dict[ItemField, dict[str, object]] = {}
    for path, value in settings.items():
        if names_a_field(path):
            field = item_field(rules, str(path))
            section = "board" if field.kind.name in result.mapping("board") else "kinds"
            written = _mapping_at(result, section, field.kind.name, "items", field.item)
            node: Node = _scalar_of(value)
            if field.is_card_text:
                parts = bags.setdefault(field._replace(part=None), {})
                parts[field.part or ""] = value
                if "" in parts and len(parts) > 1:
                    raise UsageError(f"Set either the whole text of `{field.item}`, or numbers in it.")
                node = _scalar_of(_with_numbers(field.declared, parts)) if field.part else node
            elif field.part:
                bag = bags.setdefault(field._replace(part=None), dict(field.bag()))
                bag[field.part] = value
                node = Mapping(node.span)
                for entry, count in bag.items():
                    node.put(_scalar_of(entry), _scalar_of(count))
            written.put(_scalar_of(field.name), node)
    return result


def _mapping_at(mapping: Mapping, *keys: str) -> Mapping:
    for key in keys:
        inner = as_mapping(mapping.get(key) or Mapping(mapping.span))
        mapping.put(mapping.key(key) if key in mapping else _scalar_of(key), inner)
        mapping = inner
    return mapping


def _scalar_of(value: object) -> Scalar:
    text = str(value).lower() if isinstance(value, bool) else str(value).strip()
    if Scalar(text, span := Span(Source(SET_FLAG_SOURCE, text), 0, len(text))).is_empty:
        raise UsageError("A field takes a value after the `=`, as in `--set ITEM.FIELD=4`.")
    return Scalar(text, span)
