"""Builds the node tree from PyYAML's events, which keeps positions and leaves the meaning of scalars to us."""

import json
import re
from collections.abc import Iterator
from typing import Any

import yaml

from ..._base import limits
from ..._base.diagnostics import Report, UsageError, refuse, too_big
from ..._base.source import Source, Span
from . import yaml_errors
from .nodes import Mapping, Node, Scalar, Sequence, copied

_ANCHOR = re.compile(r"&\S+\s+")
_TIGHT_COMMENT = re.compile(r" +(#)[^\s#]")
_KEYS_OF_TEXT = ("name", "doc", "credit", "label", "text")
_SECTIONS_OF_TEXT = ("display", "from")


def read_yaml(source: Source, report: Report) -> Node:
    """The one document in a file. Raises RulesError where YAML cannot go on."""
    if not yaml.__with_libyaml__:  # PyYAML's own parser reads tabs and `?` differently
        raise UsageError("charon needs a PyYAML that was built with libyaml, as its wheels are. Install PyYAML again.")
    yaml_errors.refuse_odd_characters(source)
    try:
        return _Builder(source, report).document()
    except yaml.MarkedYAMLError as error:
        raise yaml_errors.explain(error, source) from None
    except (yaml.YAMLError, ValueError):
        raise refuse("yaml", Span(source, 0, 0), "this file cannot be read as YAML", "Save it as plain text.") from None


class _Builder:
    def __init__(self, source: Source, report: Report) -> None:
        self.source = source
        self.report = report
        self.events: Iterator[Any] = yaml.parse(source.text, Loader=yaml.CSafeLoader)
        self.anchors: dict[str, tuple[Node, int, int]] = {}
        self.size = 0
        self.deepest = 0
        self.keys: list[str] = []
        """Those above the value that is being read."""

    def document(self) -> Node:
        root: Node = Scalar("", Span(self.source, 0, 0))
        for event in self.events:
            if isinstance(event, yaml.DocumentStartEvent):
                node = self.node(next(self.events), 1, in_flow=False)
                if isinstance(root, Scalar) and root.is_empty:
                    root = node
                elif not (isinstance(node, Scalar) and node.is_empty):
                    message = "`---` starts a second document here"
                    raise refuse("yaml", self.span(event), message, "Delete this line: a file holds one document.")
        return root

    def span(self, event: Any) -> Span:
        start, end = (self.source.offset(mark.line, mark.column) for mark in (event.start_mark, event.end_mark))
        return Span(self.source, start, end)

    def node(self, event: Any, depth: int, in_flow: bool) -> Node:
        span = self.span(event)
        if isinstance(event, yaml.AliasEvent):
            return self.alias(str(event.anchor), span, depth)
        size_before = self.size
        deepest_before = self.deepest
        self.deepest = 0
        self.grow(1, depth, span)
        if event.tag is not None:
            hint = "Put the text in quotes. In a condition, write `not` for `!`."
            raise refuse("unquoted-text", span, "YAML takes `!` for a tag, and rule files have no tags", hint)
        node: Node
        if isinstance(event, yaml.ScalarEvent):
            node = self.scalar(event, span, in_flow)
        elif isinstance(event, yaml.SequenceStartEvent):
            node = Sequence([], span)
            while not isinstance(inner := next(self.events), yaml.SequenceEndEvent):
                node.items.append(self.node(inner, depth + 1, bool(event.flow_style)))
            node.span = span.to(self.span(inner))
        else:
            node = self.mapping(span, depth, bool(event.flow_style))
        if event.anchor:
            self.anchors[event.anchor] = (node, self.size - size_before, self.deepest - depth)
        self.deepest = max(self.deepest, deepest_before)
        return node

    def grow(self, size: int, depth: int, span: Span) -> None:
        self.size += size
        self.deepest = max(self.deepest, depth)
        if depth > limits.NESTING.value:
            raise too_big(limits.NESTING, span, "the nesting here", "Flatten it.")
        if self.size > limits.VALUES.value:
            raise too_big(limits.VALUES, span, "this file", "Use fewer values or aliases.")

    def alias(self, anchor: str, span: Span, depth: int) -> Node:
        if anchor not in self.anchors:
            message = f"YAML takes `*{anchor}` for an alias, and no `&{anchor}` is complete above it"
            raise refuse("unquoted-text", span, message, "If this is text, put it in quotes.")
        node, size, height = self.anchors[anchor]
        self.grow(size, depth + height, span)
        return copied(node)

    def scalar(self, event: Any, span: Span, in_flow: bool) -> Scalar:
        if event.anchor and (anchor := _ANCHOR.match(self.source.text, span.start, span.end)):
            span = Span(self.source, anchor.end(), span.end)
        text: str = event.value
        if not event.style:
            if in_flow and text.count("(") > text.count(")"):
                hint = 'Put the whole expression in quotes, as in `{limit: "max(value, 6)"}`.'
                raise refuse("unquoted-text", span, "inside `{}` or `[]`, YAML cuts this text at its comma", hint)
            self.refuse_cut_text(text, span)
        return Scalar(text, span, event.style or "")

    def refuse_cut_text(self, text: str, span: Span) -> None:
        """After a number, a name or an effect, a `#` can only start a comment. In free text it may belong."""
        comment = _TIGHT_COMMENT.match(self.source.text, span.end)
        if not (comment and self.keys):
            return
        if self.keys[-1] in _KEYS_OF_TEXT or any(key in _SECTIONS_OF_TEXT for key in self.keys):
            rest = self.source.text[span.end :].partition("\n")[0]
            quoted = json.dumps((text + rest).strip(), ensure_ascii=False)
            hint = f"If it is part of the text, write {quoted}, in quotes. If it is a comment, put a space after `#`."
            where = Span(self.source, *comment.span(1))
            self.report.doubt("cut-text", where, "YAML drops everything from this `#` on", hint)

    def mapping(self, span: Span, depth: int, in_flow: bool) -> Mapping:
        mapping = Mapping(span)
        merged: list[Node] = []
        while not isinstance(event := next(self.events), yaml.MappingEndEvent):
            key = self.node(event, depth + 1, in_flow)
            self.keys.append(key.text if isinstance(key, Scalar) else "")
            value = self.node(next(self.events), depth + 1, in_flow)
            self.keys.pop()
            if not isinstance(key, Scalar):
                raise refuse("unquoted-text", key.span, "YAML takes this for a key", "Put the text under a `|`.")
            if key.text == "<<" and not key.style:
                merged += value.items if isinstance(value, Sequence) else [value]
            elif key.text in mapping:
                first = [(mapping.key(key.text).span, "first written here")]
                hint = "Join the two, or rename one."
                self.report.error("duplicate", key.span, f"`{key.text}` is written twice", hint, first)
                self.report.excused.update(value.entries if isinstance(value, Mapping) else ())
            else:
                mapping.put(key, value)
        for other in merged:
            if not isinstance(other, Mapping):
                raise refuse("yaml", other.span, "`<<` copies keys, and this has none", "Write `<<: *name`.")
            mapping.entries |= {name: entry for name, entry in other.entries.items() if name not in mapping}
        mapping.span = span.to(self.span(event))
        return mapping
