"""Finds where copies of an item go into a set, which holds each only once."""

from .._base.diagnostics import Diagnostic, Report, diagnostic
from .._base.source import Span
from .model import Assign, Block, Draw, For, Let, Rules, Statement, Transfer, statements_in
from .terms import Local, Term, fixed_number
from .types import Field, Kind


def lost_copy(span: Span, target: str, kind: Kind, seen: str = "") -> Diagnostic:
    """`seen` is an item of which a game has lost a copy."""
    loss = f"a second `{seen}` is lost here" if seen else "copies are lost here"
    message = f"{loss}: `{target}` is a set, and holds each {kind.name} only once"
    hint = f"Declare it as `bag of {kind.name}`, which counts copies."
    return diagnostic("lost-copies", span, message, hint, severity="warning")


def check_copies(rules: Rules, blocks: list[Block], report: Report) -> None:
    """Warns where the loss is almost sure. The other places are left in `rules.risky`, for `check` to try in play."""
    statements = [statement for block in blocks for statement in statements_in(block)]
    stocked = _places_with_copies(rules, statements)
    for field in rules.state:
        if field.start and field.type.shape == "set" and _gives_copies(field.start[1]):
            report.add(lost_copy(field.start[1].span, field.name, field.type.kind))
    taken_from: dict[Local, Term] = {}
    dealt: set[Span] = set()
    for statement in statements:
        match statement:
            case For() if not statement.local.name and fixed_number(statement.source.args[1]) not in (0, 1):
                dealt.update(inner.span for inner in statement.body if inner.span == statement.span)
            case Draw(takes=True):
                taken_from[statement.local] = statement.source
            case Transfer(source=Term() as source, target=None) if statement.what.op == "local":
                taken_from[statement.what.data] = source
            case Assign() if statement.place.type.shape == "set" and _gives_copies(statement.value):
                report.add(lost_copy(statement.span, statement.place.span.text, statement.place.type.kind))
            case Transfer(target=Term() as target) if target.type.shape == "set":
                what = statement.what
                origin = statement.source or (taken_from.get(what.data) if what.op == "local" else None)
                has_copies = origin is not None and origin.type.shape != "set"
                is_blind = statement.span in dealt or what is origin
                if _gives_copies(what) or origin and has_copies and is_blind and origin.data in stocked:
                    report.add(lost_copy(statement.span, target.span.text, target.type.kind))
                elif has_copies:
                    rules.risky.add(statement.span)


def _gives_copies(term: Term) -> bool:
    """Whether it is every copy of a kind that has several of an item."""
    while term.op == "convert":
        term = term.args[0]
    is_whole = term.op == "copies" and term.args[0].op == "whole"
    return is_whole and any(item.copies > 1 for item in term.type.kind.items)


def _places_with_copies(rules: Rules, statements: list[Statement]) -> set[Field | Local]:
    places: set[Field | Local] = {field for field in rules.state if field.start and _gives_copies(field.start[1])}
    for statement in statements:
        match statement:
            case Let() if _gives_copies(statement.value):
                places.add(statement.local)
            case Assign() if _gives_copies(statement.value):
                places.add(statement.place.data)
            case Transfer(target=Term() as target) if _gives_copies(statement.what):
                places.add(target.data)
    return places
