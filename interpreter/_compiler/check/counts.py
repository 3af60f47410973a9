"""Evaluates the number of copies of each item. That comes first, since the size of the state depends on it."""

from typing import Any

from ..._base import limits
from ..._base.diagnostics import too_big
from ..._model import terms as t
from ..._model.terms import Local, Term
from ..._model.types import ERROR, INT, Kind
from ..._source.read.nodes import Mapping, Scalar
from .expressions import ExpressionChecker
from .names import Names, Scope

_LONGEST_SUM = 1_000


class _NotConstant(Exception):
    def __init__(self, term: Term, reason: str = "cannot be worked out before the items are counted") -> None:
        self.term = term
        self.reason = reason


def count_copies(names: Names, kind: Kind, for_all: Scalar | None, details: dict[int, Mapping]) -> None:
    """Sets each item's copies. An item's own `copies` override those of its kind."""
    subject = names.bind(scope := Scope(), "self", kind.type, kind.span)
    terms: dict[int, Term] = {}
    counts = {players: [1] * len(kind.items) for players in names.rules.players}
    for index, item in enumerate(kind.items):
        if not (text := index in details and details[index].scalar("copies") or for_all):
            continue
        if text.number is None and id(text) not in terms:
            terms[id(text)] = ExpressionChecker(names).text(text, scope, INT)
        for players, row in counts.items():
            term = terms.get(id(text))
            count = text.number or 0 if term is None else _evaluated(names, term, {subject: index}, players)
            if not 0 <= count <= limits.COPIES.value:
                message = f"`copies` is {limits.over(limits.COPIES)}" if count > 0 else "`copies` cannot be negative"
                message += f": it is {count:,} for `{item.name}` with {players} players" if term else ""
                names.report.error("limit", text.span, message, f"Write 0 to {limits.COPIES.value:,}.")
                return
            row[index] = count
        kind.items[index] = item._replace(copies=max(row[index] for row in counts.values()))
    kind.copies_by_players = counts if terms else {}


def _evaluated(names: Names, term: Term, known: dict[Local, Any], players: int) -> int:
    if names.report.error_count or term.type == ERROR:
        return 1
    try:
        return int(_TermEvaluator(players).value(term, known))
    except _NotConstant as refusal:
        hint = "Count with numbers, parameters, `player_count` and the fields of `self`."
        names.report.error("not-constant", refusal.term.span, f"`{refusal.term.span.text}` {refusal.reason}", hint)
        return 1


class _TermEvaluator:
    """A small interpreter of terms, which runs before anything can be lowered. A collection is a Python sequence."""

    def __init__(self, players: int) -> None:
        self.players = players
        self.iterations = 0

    def value(self, term: Term, known: dict[Local, Any]) -> Any:
        def of(inner: Term) -> Any:
            return self.value(inner, known)

        match term:
            case t.Const():
                return term.value
            case t.Read():
                return known[term.local]
            case t.ParamValue():
                return term.param.values[self.players]
            case t.PlayerCount():
                return self.players
            case t.FieldOf() if term.field.values:
                return term.field.values[of(term.holder)]
            case t.Widen():
                return of(term.inner)
            case t.Not():
                return not of(term.inner)
            case t.And():
                return of(term.left) and of(term.right)
            case t.Or():
                return of(term.left) or of(term.right)
            case t.Choose():
                return of(term.then if of(term.test) else term.otherwise)
            case t.In():
                return of(term.left) in of(term.right)
            case t.Between():
                return range(of(term.left), of(term.right) + 1)
            case t.ListOf():
                return list(map(of, term.args))
            case t.Compare() if term.left.type.is_scalar:
                a, b = of(term.left), of(term.right)
                return {"==": a == b, "!=": a != b, "<": a < b, "<=": a <= b, ">": a > b, ">=": a >= b}[term.relation]
            case t.Arithmetic():
                return _arithmetic(term, of(term.left), of(term.right))
            case t.Each(flattens=False):
                each = (known | {term.local: entry} for entry in self.entries(term.source, known))
                return [self.value(term.element, inner) for inner in each if self.value(term.condition, inner)]
            case t.BuiltIn(name="count" | "sum" | "min" | "max"):
                groups = (self.entries(arg, known) if arg.type.is_collection else [of(arg)] for arg in term.args)
                numbers = [number for group in groups for number in group]
                if term.name in ("count", "sum"):
                    return len(numbers) if term.name == "count" else sum(numbers)
                if numbers:
                    return min(numbers) if term.name == "min" else max(numbers)
        raise _NotConstant(term)

    def entries(self, term: Term, known: dict[Local, Any]) -> Any:
        self.iterations += len((entries := self.value(term, known))[: _LONGEST_SUM + 1])
        if self.iterations > _LONGEST_SUM:
            raise too_big(limits.STEPS._replace(value=_LONGEST_SUM), term.span, "working this out", "Use a field.")
        return entries


def _arithmetic(term: t.Arithmetic, a: int, b: int) -> int:
    if term.operator in "/%" and not b:
        raise _NotConstant(term, "divides by 0")
    return {"+": a + b, "-": a - b, "*": a * b, "/": a // (b or 1), "%": a % (b or 1)}[term.operator]
