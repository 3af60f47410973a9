"""Checked expressions. Every name is resolved and every conversion is explicit."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from .._base.source import Span
from .types import BOOL, ERROR, Kind, Type


@dataclass(eq=False)
class Local:
    name: str
    type: Type
    span: Span
    changeable: bool = False
    changed: bool = False


class Term:
    """An operation on `args`. `data` is what the operation is about: a value, a local, a field, a function.

    `each(source, condition, element)`, `flat` (whose element is a collection), `let(value, rest)` and the rankings
    `(source, key)` bind the local in `data`. The other operations are named in `_lower`, each by its method.
    """

    __slots__ = ("args", "data", "dynamic", "free", "op", "span", "type")

    def __init__(self, op: str, type: Type, span: Span, args: tuple[Term, ...] = (), data: Any = None) -> None:
        self.op = op
        self.type = type
        self.span = span
        self.args = args
        self.data = data
        free = frozenset[Local]().union(*(arg.free for arg in args))
        self.free: frozenset[Local] = free | {data} if op == "local" else free - {data} if op in BINDERS else free
        """The locals that it reads."""
        self.dynamic: bool = op == "state" or any(arg.dynamic for arg in args)
        """Whether it reads the state."""
        if op in ("call", "modified"):
            self.dynamic = self.dynamic or bool(data.modifiers) or op == "call" and data.body.dynamic

    @property
    def is_filter(self) -> bool:
        """Whether it keeps some entries of a collection as they are."""
        return self.op == "each" and self.args[2].op == "local" and self.args[2].data is self.data

    def walk(self) -> Iterator[Term]:
        yield self
        for arg in self.args:
            yield from arg.walk()


BINDERS = ("each", "flat", "let", "best", "sole_best", "sorted")


def read(local: Local, span: Span | None = None) -> Term:
    return Term("local", local.type, span or local.span, data=local)


def failed(span: Span) -> Term:
    return Term("const", ERROR, span, data=0)


def true(span: Span) -> Term:
    return Term("const", BOOL, span, data=1)


def conjuncts(condition: Term) -> list[Term]:
    return [part for arg in condition.args for part in conjuncts(arg)] if condition.op == "and" else [condition]


def fixed_number(term: Term) -> int | None:
    """The value, if it is known before the player count is."""
    if term.op == "const":
        return int(term.data)
    if term.op == "param" and len(values := set(term.data.values.values())) == 1:
        return int(values.pop())
    if term.op in ("add", "sub", "mul", "div"):
        left, right = map(fixed_number, term.args)
        if left is not None and right is not None and (right or term.op != "div"):
            results = {"add": left + right, "sub": left - right, "mul": left * right, "div": left // (right or 1)}
            return max(-(10**9), min(results[term.op], 10**9))
    return None


class Holding(NamedTuple):
    """The item that a power belongs to."""

    kind: Kind
    item: int

    @property
    def name(self) -> str:
        return self.kind.items[self.item].name


class Modifier(NamedTuple):
    holding: Holding
    owner: Local
    value: Local
    term: Term


@dataclass(eq=False)
class Function:
    name: str
    span: Span
    params: list[Local]
    body: Term
    modifiers: list[Modifier] = field(default_factory=list)
