"""Finds where copies of an item go into a set, which holds each only once."""

from collections import Counter

from ..._base.diagnostics import Diagnostic, Report, diagnostic, is_ignored
from ..._base.source import Span
from ..._model import terms as t
from ..._model.rules import Rules
from ..._model.statements import Assign, Block, Draw, For, Let, Statement, Transfer, statements_in
from ..._model.terms import Local, Term, fixed_number
from ..._model.types import Field, Kind, SetType


def lost_copy(span: Span, target: str, kind: Kind, seen: str = "") -> Diagnostic:
    """The diagnostic. `seen` is the item of which a game has lost a copy, if one has."""
    loss = f"a second `{seen}` is lost here" if seen else "copies are lost here"
    message = f"{loss}: `{target}` is a set, and holds each {kind.name} only once"
    hint = (
        f"Declare it as `bag of {kind.name}`, which counts copies. "
        "If one of each is what you mean, end this line with `# charon: ignore lost-copies`."
    )
    return diagnostic("lost-copies", span, message, hint)


def check_copies(rules: Rules, blocks: list[Block], report: Report) -> None:
    """Refuses the statements that almost surely lose a copy. Others that may lose one get a check in play."""

    def refuse(span: Span, target: str, kind: Kind) -> None:
        if not is_ignored("lost-copies", span):
            report.add(lost_copy(span, target, kind))

    statements = [statement for block in blocks for statement in statements_in(block)]
    stocked = _variables_with_copies(rules, statements)
    for field, start in rules.starts.items():
        if isinstance(field.type, SetType) and _gives_copies(start.term):
            refuse(start.term.span, field.name, field.type.kind)
    # An item that is added twice, say to a hand and to a set of those seen, is not lost.
    additions = Counter(t.place_of(one.what) for one in statements if isinstance(one, Transfer) and one.target)
    taken_from: dict[Local, Term] = {}
    dealt: set[Span] = set()
    for statement in statements:
        match statement:
            case For() if not statement.local.name and fixed_number(statement.source.children[1]) not in (0, 1):
                dealt.update(inner.span for inner in statement.body if inner.span == statement.span)
            case Draw(takes=True):
                taken_from[statement.local] = statement.source
            case Transfer(what=t.Read(local=local), source=source, target=None) if source:
                taken_from[local] = source
            case Assign() if isinstance(statement.place.type, SetType) and _gives_copies(statement.value):
                refuse(statement.span, statement.place.span.text, statement.place.type.kind)
            case Transfer(target=target) if target and isinstance(target.type, SetType):
                what = statement.what
                origin = statement.source
                if origin is None and isinstance(what, t.Read) and additions[what.local] == 1:
                    origin = taken_from.get(what.local)
                has_copies = origin is not None and not isinstance(origin.type, SetType)
                is_blind = statement.span in dealt or what is origin
                if _gives_copies(what) or origin and has_copies and is_blind and t.place_of(origin) in stocked:
                    refuse(statement.span, target.span.text, target.type.kind)
                elif has_copies and not is_ignored("lost-copies", statement.span):
                    rules.may_lose_copies.add(statement.span)


def _gives_copies(term: Term) -> bool:
    """Whether it is every copy of a kind that has several of an item."""
    while isinstance(term, t.Convert):
        term = term.inner
    is_whole = isinstance(term, t.BuiltIn) and term.name == "copies" and isinstance(term.args[0], t.Whole)
    return is_whole and any(item.copies > 1 for item in term.type.kind.items)


def _variables_with_copies(rules: Rules, statements: list[Statement]) -> set[Field | Local | None]:
    variables: set[Field | Local | None] = {field for field, start in rules.starts.items() if _gives_copies(start.term)}
    for statement in statements:
        match statement:
            case Let() if _gives_copies(statement.value):
                variables.add(statement.local)
            case Assign() if _gives_copies(statement.value):
                variables.add(t.place_of(statement.place))
            case Transfer(target=target) if target and _gives_copies(statement.what):
                variables.add(t.place_of(target))
    return variables
