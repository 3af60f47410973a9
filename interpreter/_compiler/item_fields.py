"""`--set ITEM.FIELD=4` and `--set ITEM.BAG.ENTRY=1`: an item's field is changed as if the file said so."""

from collections import Counter
from collections.abc import Mapping as AnyMapping
from typing import NamedTuple

from .._base.diagnostics import UsageError
from .._base.source import Source, Span
from .._base.wording import a, listed, suggest
from .._model.rules import Rules
from .._model.types import INT, BagType, Kind, Type
from .._source.read.nodes import Mapping, Node, Scalar, as_mapping, copied, name_from_label

TYPED = "--set"
"""Messages about such a value name this as their file."""


class ItemField(NamedTuple):
    """`part` is one entry of a bag."""

    kind: Kind
    item: str
    name: str
    part: str | None

    @property
    def type(self) -> Type:
        return INT if self.part or self.name == "copies" else self.kind.as_written.fields[self.name].type

    def bag(self) -> Counter[str]:
        written = self.kind.as_written
        field = written.fields[self.name]
        return Counter(field.type.kind.items[at].name for at in field.groups[written.index[self.item]])

    def number(self) -> int:
        written = self.kind.as_written
        if self.name == "copies":
            return written.items[written.index[self.item]].copies
        return self.bag()[self.part] if self.part else written.fields[self.name].numbers[written.index[self.item]]


def names_a_field(name: object) -> bool:
    return "." in str(name)


def _own_fields(kind: Kind) -> list[str]:
    return [*(name for name, field in kind.as_written.fields.items() if not field.generated), "copies"]


def item_field(rules: Rules, path: str) -> ItemField:
    """A kind's name may stand in front, for where two kinds have an item of one name."""
    words = [word.strip() for word in path.split(".")]
    designs = {kind.designs for kind in rules.kinds.values()}
    kinds = [kind for kind in rules.kinds.values() if kind not in designs and kind is not rules.player]
    if len(words) > 2 and (named := rules.kinds.get(words[0])) and words[1] in named.as_written.index:
        kinds, words = [named], words[1:]
    known = [name for kind in kinds for name in kind.as_written.index]
    item, name = words[0] if words[0] in known else name_from_label(words[0]), words[1]
    if not (holders := [kind for kind in kinds if item in kind.as_written.index]):
        hint = suggest(item, known, "Write an item's name, a point and a field's name.")
        raise UsageError(f"The game has no item `{words[0]}`. {hint}")
    if not (found := [kind for kind in holders if name in _own_fields(kind)]):
        raise UsageError(f"`{item}` has no field `{name}` to set. {suggest(name, _own_fields(holders[0]))}")
    if len(found) > 1:
        raise UsageError(f"Say which `{item}`: {listed((f'`{kind.name}.{path}`' for kind in found), 'or')}.")
    whole = ItemField(found[0], item, name, None)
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


def with_fields(document: Mapping, rules: Rules, settings: AnyMapping[str, object]) -> Mapping:
    """A copy of the document. `rules` are what it gives as it is."""
    result = as_mapping(copied(document))
    bags: dict[ItemField, dict[str, object]] = {}
    for path, value in settings.items():
        if names_a_field(path):
            field = item_field(rules, str(path))
            section = "board" if field.kind.name in result.mapping("board") else "kinds"
            written = _opened(result, section, field.kind.name, "items", field.item)
            node: Node = _typed(value)
            if field.part:
                bag = bags.setdefault(field._replace(part=None), dict(field.bag()))
                bag[field.part], node = value, Mapping(node.span)
                for entry, count in bag.items():
                    node.put(_typed(entry), _typed(count))
            written.put(_typed(field.name), node)
    return result


def _opened(mapping: Mapping, *keys: str) -> Mapping:
    for key in keys:
        inner = as_mapping(mapping.get(key) or Mapping(mapping.span))
        mapping.put(mapping.key(key) if key in mapping else _typed(key), inner)
        mapping = inner
    return mapping


def _typed(value: object) -> Scalar:
    text = str(value).lower() if isinstance(value, bool) else str(value).strip()
    if Scalar(text, span := Span(Source(TYPED, text), 0, len(text))).is_empty:
        raise UsageError("A field takes a value after the `=`, as in `--set ITEM.FIELD=4`.")
    return Scalar(text, span)
