"""`charon show`: the merged rules as one file, and what can be changed in them."""

import io
import json
from itertools import groupby
from typing import Any

import yaml

from ..._base import limits
from ..._compiler.check.fields import ITEM_KEYS
from ..._compiler.check.params import allowed
from ..._compiler.checked import Checked
from ..._model.rules import Rules
from ..._model.types import BOOL, BagType, Constant, ItemType, Param, Type
from ..._program.values import describe
from ..._source.read.nodes import Mapping, Node, Sequence, as_mapping, walk
from ..._source.schema import plain, schema_text

_ORDER = (
    "format name doc credit players params board kinds state play phases moves functions procedures invariants result"
)
_WIDEST_FLOW = 100


def constant_data(type_: Type, value: Constant) -> Any:
    """A field's value as a rule file would write it."""
    if isinstance(value, int):
        if type_ == BOOL:
            return bool(value)
        if isinstance(type_, ItemType):
            return describe(type_, value)
        return value
    if isinstance(type_, BagType):
        return {describe(type_.element, item): len(list(copies)) for item, copies in groupby(value)}
    return [constant_data(type_.element, entry) for entry in value]


def param_data(param: Param) -> Any:
    """One value, or a table by player count."""
    rows = {}
    for value, run in groupby(param.values, key=param.values.__getitem__):
        counts = list(run)
        rows[f"{counts[0]}-{counts[-1]}" if len(counts) > 1 else str(counts[0])] = (
            bool(value) if param.type == BOOL else value
        )
    return rows if len(rows) > 1 else next(iter(rows.values()))


def merged(source: Checked, overrides: list[str]) -> dict[str, Any]:
    """The document as plain data, with nothing left that points to another file."""
    rules = source.rules
    data: dict[str, Any] = _SchemaConverter(rules).data(source.document) | {"format": limits.FORMAT}
    for param in (name for name in overrides if name in rules.params):
        details = data["params"][param] if isinstance(data["params"][param], dict) else {}
        kept = {key: value for key, value in details.items() if key not in ("default", "by_players")}
        value = param_data(rules.params[param])
        data["params"][param] = {"by_players" if isinstance(value, dict) else "default": value} | kept
    for key, declaration in source.document.mapping("kinds"):
        kind = rules.kinds[key.text].as_written
        for name, details in as_mapping(declaration).mapping("items"):
            for field, value in as_mapping(details):
                is_a_field = field.text in kind.fields and field.text not in ITEM_KEYS
                if is_a_field and any(getattr(node, "style", "") == "cell" for node in walk(value)):
                    constant = kind.fields[field.text].values[kind.index[name.text]]
                    data["kinds"][key.text]["items"][name.text][field.text] = constant_data(
                        kind.fields[field.text].type, constant
                    )
    return {key: data[key] for key in (*_ORDER.split(), *data) if key in data}


class _SchemaConverter:
    """Converts nodes to plain data by the schema: `007` is a number for a cost, and text for a label."""

    def __init__(self, rules: Rules) -> None:
        self.schema: dict[str, Any] = json.loads(schema_text("rules"))
        self.item_names = {item.name for kind in rules.kinds.values() for item in kind.items}

    def data(self, node: Node, schema: dict[str, Any] | None = None) -> Any:
        schema = self.resolved(self.schema if schema is None else schema, node)
        if isinstance(node, Mapping):
            known = schema.get("properties", {})
            others = schema.get("additionalProperties") or {}
            return {key.text: self.data(value, known.get(key.text, others)) for key, value in node}
        if isinstance(node, Sequence):
            return [self.data(item, schema.get("items", {})) for item in node.items]
        value = plain(node)
        types = schema.get("type", ["integer"])
        is_text = schema.get("title") in ("text", "a name") or not ("integer" in types or "boolean" in types)
        is_item = node.text in self.item_names and "string" in schema.get("type", ["string"])
        if value is None or not (isinstance(value, str) or is_text or is_item):
            return value
        return "\n".join(line.rstrip() for line in node.text.split("\n"))

    def resolved(self, schema: dict[str, Any], node: Node) -> dict[str, Any]:
        if "$ref" in schema:
            return self.resolved(self.schema["$defs"][schema["$ref"].rpartition("/")[2]], node)
        if "if" in schema:
            return self.resolved(schema.get("then" if isinstance(node, Mapping) else "else", {}), node)
        return schema


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)


def _text_node(dumper: yaml.SafeDumper, text: str) -> yaml.Node:
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, "|" if "\n" in text else None)


def _is_small(data: Any) -> bool:
    if isinstance(data, dict):
        parts = list(data.values())
    elif isinstance(data, list):
        parts = data
    else:
        parts = None
    if parts is None:
        return not isinstance(data, str) or all(word.isidentifier() for word in data.split(" "))
    return len(str(data)) <= _WIDEST_FLOW and all(map(_is_small, parts))


_Dumper.add_representer(str, _text_node)
_Dumper.add_representer(type(None), lambda dumper, _: dumper.represent_scalar("tag:yaml.org,2002:null", ""))
_Dumper.add_representer(
    list, lambda dumper, data: dumper.represent_sequence("tag:yaml.org,2002:seq", data, _is_small(data))
)
_Dumper.add_representer(
    dict,
    lambda dumper, data: dumper.represent_mapping(
        "tag:yaml.org,2002:map", data.items(), _is_small(data) and "None" not in str(data)
    ),
)


def as_yaml(data: dict[str, Any]) -> str:
    """A top-level key at a time, with a blank line before each long one."""
    parts = []
    for key, value in data.items():
        node = _Dumper(io.StringIO()).represent_data({key: value})
        assert isinstance(node, yaml.MappingNode)
        node.flow_style = False
        parts.append(yaml.serialize(node, Dumper=_Dumper, allow_unicode=True, width=10_000))
    return "".join(f"\n{part}" if part.count("\n") > 1 else part for part in parts)


def param_rows(rules: Rules) -> list[dict[str, Any]]:
    return [
        {
            "name": name,
            "value": param_data(param),
            "min": param.least,
            "max": param.most,
            "takes": allowed(param),
            "doc": param.doc,
        }
        for name, param in rules.params.items()
    ]


def flat(data: Any) -> str:
    """A value on one line, as it could be typed."""
    if isinstance(data, dict):
        return "{" + ", ".join(f"{key}: {flat(value)}" for key, value in data.items()) + "}"
    if isinstance(data, list):
        return f"[{', '.join(map(flat, data))}]"
    if data is None:
        return ""
    if isinstance(data, bool):
        return str(data).lower()
    return str(data).rstrip()
