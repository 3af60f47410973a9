"""Validates a document against its JSON Schema. What does not fit is repaired or dropped, so checking can go on."""

import json
import re
from functools import cache
from pathlib import Path
from typing import Any

from .. import grammar
from .._base.diagnostics import Report
from .._base.wording import closest, listed, suggest
from .read.nodes import Mapping, Node, Scalar, Sequence, walk
from .read.yaml_errors import block_form

EFFECT_TITLES = ("an expression", "an effect", "options", "a step")


def schema_text(name: str) -> str:
    return (Path(grammar.__file__).parent / f"{name}.schema.json").read_text(encoding="utf-8")


@cache
def _validator(name: str, part: str) -> Any:
    import jsonschema
    import referencing

    schema = json.loads(schema_text(name))
    if part:
        schema = {"$defs": schema["$defs"], "$ref": f"#/$defs/{part}"}
    return jsonschema.Draft202012Validator(schema, registry=referencing.Registry())


def validate(document: Mapping, name: str, report: Report, part: str = "") -> None:
    """Afterwards the document fits the schema `name`, "rules" or "tests", or that `part` of it."""
    while errors := list(_validator(name, part).iter_errors(plain(document))):
        found = [(error, _nodes_along(document, error.absolute_path)) for error in errors]
        for error, ancestry in found:
            key, node = ancestry[-1]
            if error.validator == "additionalProperties" and isinstance(node, Mapping):
                _repair_keys(node, list(error.schema["properties"]), key, report)
                continue
            is_implied = key.text == "default"  # A variant may write `rounds: 4` over the base's long form.
            message, hint = _wrong_shape(error.schema, ancestry[-2][0] if is_implied else key, node)
            code = "unquoted-text" if "YAML" in message else "wrong-shape"
            report.error(code, key.span if _is_block(node) else node.span, message, hint)
            holder = ancestry[-2][1]
            if isinstance(holder, Sequence):
                holder.items = [item for item in holder.items if item is not node]
            elif isinstance(holder, Mapping):
                holder.pop(key.text)
                report.excused.add(key.text.partition("(")[0])
            _excuse(node, report)


def plain(node: Node) -> Any:
    """The node as JSON data. A number or a truth counts as one even in quotes."""
    if isinstance(node, Mapping):
        return {key.text: plain(value) for key, value in node}
    if isinstance(node, Sequence):
        return [plain(item) for item in node.items]
    if node.is_empty:
        return None
    return next((value for value in (node.number, node.truth) if value is not None), node.text)


def _nodes_along(document: Mapping, path: Any) -> list[tuple[Scalar, Node]]:
    """The nodes down to a place, each with the nearest key above it."""
    ancestry: list[tuple[Scalar, Node]] = [(Scalar("", document.span), document)]
    for part in path:
        key, node = ancestry[-1]
        if isinstance(node, Mapping):
            ancestry.append(node.entries[part])
        elif isinstance(node, Sequence):
            ancestry.append((key, node.items[part]))
    return ancestry


def _excuse(node: Node, report: Report) -> None:
    for inner in walk(node):
        if isinstance(inner, Scalar):
            report.excused.update(re.findall(r"\w+", inner.text))


def _is_block(node: Node) -> bool:
    return not node.span.text.startswith(("[", "{")) and not isinstance(node, Scalar) or not node.span.text


def _repair_keys(mapping: Mapping, known: list[str], parent: Scalar, report: Report) -> None:
    for key, value in mapping:
        if key.text in known:
            continue
        mapping.pop(key.text)
        where = f"`{parent.text}`" if parent.text else "this file"
        hint = suggest(key.text, known)
        if not parent.text and key.text in mapping.mapping("params"):
            hint = f"`{key.text}` is a parameter: write it under `params:`, indented."
        elif " " in key.text and isinstance(value, Scalar) and value.is_empty and not closest(key.text, known):
            hint = "Inside `{ }` a comma ends a value. Put quotes round the whole text that this is part of."
        elif re.fullmatch(r"\w+:\S+", key.text):
            hint = f"Put a space after the colon: `{key.text.replace(':', ': ', 1)}`."
            report.excused.add(key.text.partition(":")[0])
        report.error("unknown-key", key.span, f"{where} has no key `{key.text}`", hint)
        guess = closest(key.text, known)
        if guess and guess not in mapping:
            mapping.put(Scalar(guess, key.span), value)
        else:
            report.excused.add(key.text.partition("(")[0])
            _excuse(value, report)


def _wrong_shape(schema: dict[str, Any], key: Scalar, node: Node) -> tuple[str, str]:
    wanted = schema.get("title", "")
    found = "a list" if isinstance(node, Sequence) else "keys with values"
    if isinstance(node, Scalar):
        found = "nothing" if node.is_empty else f"`{node.text.strip()[:40]}`"
        if "enum" in schema:
            choices = [str(choice) for choice in schema["enum"]]
            return f"`{key.text}` takes {listed(choices, 'or')}, not {found}", suggest(node.text, choices)
        if "true" in wanted and node.text.lower() in ("yes", "no", "on", "off", "y", "n"):
            truth = "true" if node.text.lower() in ("yes", "on", "y") else "false"
            return f"`{key.text}` takes {wanted}, not {found}", f"Write `{truth}`."
        if key.text == "items" and re.fullmatch(r"-?\w+ *(\.\.|-) *\w+", node.text):
            numbers = re.sub(r"(?<=\w) *- *", "..", node.text)
            return f"`items` takes {wanted}, not {found}", f"For an item of each number, write `numbered: {numbers}`."
        if "number" in wanted and re.fullmatch(r"[-+]?\d+[.,]\d*", node.text):
            return f"`{key.text}` takes {wanted}, not {found}", "Write digits alone, with no point or comma."
    elif wanted in EFFECT_TITLES:
        hint = block_form(key.text, node.span.text) if wanted != "a step" else "Put the step in quotes."
        if _is_block(node) and wanted != "a step":
            hint = f"Write `{key.text}: |`, and the text below it, indented."
        return f"`{key.text}` takes {wanted}, but YAML reads this as {found}", hint
    hint = f"Write {wanted} here. {schema.get('description', '')}".strip()
    return f"`{key.text}` takes {wanted}, not {found}", hint
