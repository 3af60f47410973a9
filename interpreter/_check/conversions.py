"""Which types fit where, and what to say when one does not."""

from .._base.diagnostics import Report
from .terms import Term, failed
from .types import BOOL, EMPTY, ERROR, INT, NO_ITEM, NONE, Type, collection


def converted(term: Term, wanted: Type) -> Term | None:
    found = term.type
    if found == wanted:
        return term
    if ERROR in (found, wanted):
        return failed(term.span)
    if wanted.shape == "item":
        if found == NONE and wanted.optional:
            return Term("const", wanted, term.span, data=NO_ITEM)
        if found.required == wanted.required:
            return Term("unwrap" if found.optional else "same", wanted, term.span, (term,))
    if wanted.shape in ("set", "bag", "list"):
        if found == EMPTY:
            return Term("list", wanted, term.span)
        if found.is_collection and found.element == wanted.element:
            return Term("convert", wanted, term.span, (term,))
    return None


def coerce(term: Term, wanted: Type, report: Report) -> Term:
    result = converted(term, wanted)
    if result is None:
        mismatch(term, wanted.words, report, _how_to_get(term, wanted))
    return result or failed(term.span)


def mismatch(term: Term, wanted: str, report: Report, hint: str = "") -> Term:
    if term.type != ERROR:
        text = term.span.text
        subject = f"`{text}`" if len(text) <= 50 else "this"
        message = f"{subject} is {term.type.words}, but {wanted} is needed here"
        report.error("wrong-type", term.span, message, hint or f"Write {wanted}.")
    return failed(term.span)


def _how_to_get(term: Term, wanted: Type) -> str:
    found, text = term.type, term.span.text[:50]
    if wanted == BOOL:
        if found == INT:
            return f"Compare it with something, as in `{text} > 0`."
        if found.is_collection:
            return f"To ask whether it holds anything, write `any({text})`."
        if found.optional:
            return f"Write `{text} != none`."
    if wanted == INT:
        if found.is_collection:
            return f"For its size, write `count({text})`."
        if found == BOOL:
            return f"Write `1 if {text} else 0`."
        if found.shape == "item":
            fields = [name for name, field in (found.kind.fields | found.kind.state).items() if field.type == INT]
            return f"Use one of its numbers, as in `{text}.{fields[0]}`." if fields else f"Write `position({text})`."
    if found == NONE and wanted.shape == "item":
        return f"To allow `none`, declare it as `optional {wanted}`."
    if wanted.is_collection and found.required == wanted.element:
        return f"For a collection of just this one, write `[{text}]`."
    if found.is_collection and found.element == wanted.required:
        return f"Pick one, as in `first({text})`, or go through them with `for`."
    return ""


def common(one: Type, other: Type) -> Type | None:
    """The type that can stand for both."""
    if one == other or ERROR in (one, other):
        return one if one == other else ERROR
    for first, second in ((one, other), (other, one)):
        if first.shape == "item" and (second == NONE or second.required == first.required):
            return first._replace(optional=True)
        if first.is_collection and second == EMPTY:
            return stored(first)
    if one.is_collection and other.is_collection and one.element == other.element:
        return collection("list" if {one.shape, other.shape} & {"list", "range"} else "bag", one.element)
    return None


def stored(type_: Type) -> Type:
    """The type that a value has once it is kept in a variable."""
    return collection("list", INT) if type_.shape == "range" else type_


def present(term: Term) -> Term:
    """The item, with a check while playing that it is not `none`."""
    return Term("unwrap", term.type.required, term.span, (term,)) if term.type.optional else term


def ranking_key(term: Term, report: Report) -> Term:
    def ranks(type_: Type) -> bool:
        return type_.is_scalar or type_.shape in ("descending", "error") or type_.shape == "tuple"

    return present(term) if ranks(term.type) else mismatch(term, "a number, or several in brackets", report)
