"""The meaning of a phrase, parsed once to find where its holes and its own local names stand."""

import re
from collections.abc import Collection
from typing import Literal, NamedTuple

from ..._base.diagnostics import Report
from ..parse.blocks import Parser
from ..parse.syntax import Syntax
from ..read.nodes import Scalar

Form = Literal["statements", "expression", "options", "words"]
"""How a text is parsed. `words` is for a key or a field's value, in which any word may be a hole."""

_NOT_VARIABLES = {"field": (1,), "call": (0,), "option": (0,), "run": (0, 1), "trigger": (0,), "chooses": (1,)}
"""For a rule of the grammar, its children that name something else than a value."""
_BINDERS = {"let": 0, "binding": 0, "argument": 1, "clause": 0, "draw": 0, "roll": 0}
_TRIED_OUT = ("try", "may", "limit")
_NEEDS_NO_BRACKETS = ("NAME", "NUMBER", "TRUE", "FALSE", "NONE", "call", "field", "index", "brackets", "parentheses")


class Name(NamedTuple):
    """`role` is "value", "call", "option", "added option" at the top of `moves`, or "do" for an effect hole."""

    text: str
    start: int
    role: str = "value"
    actor: Syntax | None = None
    """In `do e for p`, the `p`."""
    trials: int = 0
    """For an effect hole, how many statements round it try it out first."""


class Template:
    """One text of a meaning. `bound` are the names that it brings in, and `free` the others."""

    def __init__(self, written: Scalar, form: Form, effect_holes: Collection[str], report: Report) -> None:
        self.written = written
        self.text = written.text if form == "words" else _parsable(written.text, effect_holes)
        self.names: list[Name] = []
        self.bound: set[str] = set()
        self._effect_holes = effect_holes
        self._report = report
        self.tree: Syntax | None = None
        if form == "words":
            self.names = [Name(found[0], found.start()) for found in re.finditer(r"(?<![\w.])\w+", self.text)]
        else:
            self.tree = getattr(Parser(report), form)(written.with_text(self.text))
            assert self.tree
            self._visit(self.tree, self.tree.children if form == "options" else [])
            self.names.sort(key=lambda name: name.start)
        self.free = {name.text for name in self.names if name.role == "value"} - self.bound

    @property
    def is_one_expression(self) -> bool:
        return self.tree is None or self.tree.rule == "block" and len(self.tree.children) == 1

    @property
    def needs_brackets(self) -> bool:
        return self.tree is not None and self.tree.children[-1].rule not in _NEEDS_NO_BRACKETS

    @property
    def only_runs(self) -> list[str]:
        """The holes that it runs one after another, if it does nothing else."""
        lines = self.tree.children if self.tree else []
        names = [line.children[0].text for line in lines if line.rule == "perform"]
        return names if len(names) == len(lines) and all(name in self._effect_holes for name in names) else []

    def _visit(self, node: Syntax, added_options: list[Syntax], trials: int = 0) -> None:
        children = node.children
        skipped = _NOT_VARIABLES.get(node.rule, ())
        if node.rule == "NAME":
            self.names.append(Name(node.text, node.span.start))
            if node.text in self._effect_holes:
                hint = f"Write `do {node.text}`, or `do {node.text} for p`, as a statement."
                self._report.error("bad-phrase", node.span, f"`{node.text}` is an effect, and has no value", hint)
        elif node.rule in ("perform", "assign") and children[0].text in self._effect_holes:
            actor = children[-1] if node.rule == "assign" else None
            self.names.append(Name(children[0].text, children[0].span.start, "do", actor, trials))
            skipped = (0,)
        elif node.rule == "call":
            self.names.append(Name(children[0].text, children[0].span.start, "call"))
        elif node.rule == "option":
            role = "added option" if node in added_options else "option"
            self.names.append(Name(children[0].text, children[0].span.start, role))
        elif node.rule in _BINDERS:
            self.bound.add(children[_BINDERS[node.rule]].text)
        elif node.rule in ("selection", "ranking") and children[0].rule == "in":
            self.bound.add(children[0].children[0].text)
        for at, child in enumerate(children):
            if at not in skipped and child.rule != "type":
                self._visit(child, added_options, trials + 1 if node.rule in _TRIED_OUT else trials)


def _parsable(text: str, effect_holes: Collection[str]) -> str:
    """Blanks the comments, and writes `do e` as `e` and `do e for p` as `e = p`, which the grammar has a place for.

    Every other character stays where it was.
    """

    def statement(found: re.Match[str]) -> str:
        if found[1] not in effect_holes:
            return found[0]
        return found[1].ljust(len(found[0]) - 1) + ("=" if found[2] else " ")

    without_comments = re.sub(r"#.*", lambda found: " " * len(found[0]), text)
    return re.sub(r"\bdo +(\w+)( +for\b)?", statement, without_comments)
