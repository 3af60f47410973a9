"""The syntax tree: one kind of node, named after the grammar's rules."""

from ..._base.source import Span, start_of


class Syntax:
    """`rule` is a rule of the grammar, a terminal such as NAME, or one of "block", "broken" and "absent"."""

    __slots__ = ("children", "rule", "span", "text")

    def __init__(self, rule: str, span: Span, children: "list[Syntax] | None" = None, text: str = "") -> None:
        self.rule = rule
        self.span = span
        self.children = children or []
        self.text = text

    def __bool__(self) -> bool:
        return self is not ABSENT


ABSENT = Syntax("absent", start_of(""))
"""Stands where an optional part was left out. It is false."""
