"""Implicit conversions between types, and the messages for a type that does not fit."""

from ..._base.diagnostics import Report
from ..._model import terms as t
from ..._model.terms import Term, error_term
from ..._model.types import (
    BOOL,
    EMPTY,
    ERROR,
    INT,
    NO_ITEM,
    NONE,
    BagType,
    DescendingType,
    ItemType,
    ListType,
    RangeType,
    SetType,
    TupleType,
    Type,
    collection,
    or_none,
    required,
    type_words,
)


def converted(term: Term, wanted: Type) -> Term | None:
    """The term as the wanted type, or None if it has no implicit conversion."""
    found = term.type
    if found == wanted:
        return term
    if ERROR in (found, wanted):
        return error_term(term.span)
    if isinstance(wanted, ItemType):
        if found == NONE and wanted.optional:
            return t.Const(wanted, term.span, NO_ITEM)
        if required(found) == required(wanted):
            return (t.Unwrap if found.optional else t.Widen)(wanted, term.span, term)
    if isinstance(wanted, SetType | BagType | ListType):
        if found == EMPTY:
            return t.ListOf(wanted, term.span, ())
        if found.is_collection and found.element == wanted.element:
            return t.Convert(wanted, term.span, term)
    return None


def coerce(term: Term, wanted: Type, report: Report) -> Term:
    """The term as the wanted type. A mismatch is reported."""
    result = converted(term, wanted)
    if result is None:
        mismatch(term, type_words(wanted), report, _how_to_get(term, wanted))
    return result or error_term(term.span)


def mismatch(term: Term, wanted: str, report: Report, hint: str = "") -> Term:
    if term.type != ERROR:
        text = term.span.text
        subject = f"`{text}`" if len(text) <= 50 else "this"
        message = f"{subject} is {type_words(term.type)}, but {wanted} is needed here"
        report.error("wrong-type", term.span, message, hint or f"Write {wanted}.")
    return error_term(term.span)


def _how_to_get(term: Term, wanted: Type) -> str:
    found = term.type
    text = term.span.text[:50]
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
        if isinstance(found, ItemType):
            fields = [name for name, field in (found.kind.fields | found.kind.state).items() if field.type == INT]
            return f"Use one of its numbers, as in `{text}.{fields[0]}`." if fields else f"Write `position({text})`."
    for one, other in ((found.item_kind, wanted.item_kind), (wanted.item_kind, found.item_kind)):
        if one and other and one.designs is other:
            return f"Each {one.name} is a piece. For what it is a copy of, write `.design` after it."
    if found == NONE and isinstance(wanted, ItemType):
        return f"To allow `none`, declare it as `optional {wanted}`."
    if wanted.is_collection and required(found) == wanted.element:
        return f"For a collection of just this one, write `[{text}]`."
    if found.is_collection and found.element == required(wanted):
        return f"Pick one, as in `first({text})`, or go through them with `for`."
    return ""


def common_type(one: Type, other: Type) -> Type | None:
    """The type to which both can be converted, if there is one."""
    if one == other or ERROR in (one, other):
        return one if one == other else ERROR
    for first, second in ((one, other), (other, one)):
        if isinstance(first, ItemType) and (second == NONE or required(second) == required(first)):
            return or_none(first)
        if first.is_collection and second == EMPTY:
            return storage_type(first)
    if one.is_collection and other.is_collection and one.element == other.element:
        has_order = isinstance(one, ListType | RangeType) or isinstance(other, ListType | RangeType)
        return collection(ListType if has_order else BagType, one.element)
    return None


def storage_type(type_: Type) -> Type:
    """The type that a value has once it is kept in a variable."""
    return collection(ListType, INT) if isinstance(type_, RangeType) else type_


def unwrapped(term: Term) -> Term:
    """Unwraps an optional item, with a check in play that it is not `none`."""
    return t.Unwrap(required(term.type), term.span, term) if term.type.optional else term


def ranking_key(term: Term, report: Report) -> Term:
    def ranks(type_: Type) -> bool:
        return type_.is_scalar or type_ == ERROR or isinstance(type_, TupleType | DescendingType)

    return unwrapped(term) if ranks(term.type) else mismatch(term, "a number, or several in brackets", report)
