"""Infers and checks the return type of a procedure, or of a function body made of statements."""

from ..._base.diagnostics import Report
from ..._base.wording import a
from ..._model import statements as s
from ..._model import terms as t
from ..._model.footprint import footprint, locals_of, terms_in
from ..._model.statements import Routine
from ..._model.terms import Term, error_term
from ..._model.types import ERROR, Type
from .conversions import coerce, common_type, mismatch, storage_type


class UnknownReturnType(Exception):
    """A recursive procedure uses its own return value, whose type is not yet known."""


def return_type_so_far(routine: Routine) -> Type | None:
    """The return type, from the `return` statements that have been checked so far."""
    type_: Type | None = None
    for value in filter(None, (one.value for one in routine.returns)):
        if type_ in (None, ERROR):
            type_ = storage_type(value.type)
        elif type_ and value.type != ERROR:
            type_ = storage_type(common_type(type_, value.type) or type_)
    return type_


def check_returns(routine: Routine, report: Report) -> None:
    values = [one.value for one in routine.returns if one.value]
    if not (type_ := return_type_so_far(routine)):
        return
    if routine.role not in ("procedure", "function"):
        report.error("wrong-type", values[0].span, f"{a(routine.role)} gives no value", "Write `return` alone.")
        return
    if not (type_.is_scalar or type_.is_collection):
        type_ = mismatch(values[0], "a single value or a collection", report).type
    routine.return_type = type_
    for one in routine.returns:
        if one.value:
            one.value = coerce(one.value, type_, report)
        else:
            report.error("wrong-type", one.span, "this gives no value, and another `return` does", "Give one here too.")
    if not (s.always_returns(routine.body) or report.error_count):
        hint = "End it with a line that gives one, such as `return 0`."
        report.error("wrong-type", routine.span, "this can come to its end without giving a value", hint)


def value_of_statements(routine: Routine, report: Report) -> Term:
    """The term for a function body made of statements, which `routine` holds."""
    check_returns(routine, report)
    if not (routine.return_type or report.error_count):
        report.error("syntax", routine.span, "a value is missing here", "End it with a line that gives the value.")
    own = locals_of(routine.body)
    for statement in s.statements_in(routine.body):
        if side_effect := _side_effect(statement, own):
            hint = "A function changes only its own names. Under `procedures` it may do this, and `return` its value."
            report.error("not-changeable", statement.span, f"a function cannot {side_effect}", hint)
            return error_term(routine.span)
    return t.Does(routine.return_type or ERROR, routine.span, routine.body, terms_in(routine.body), own)


def _side_effect(statement: s.Statement, own: frozenset[t.Local]) -> str:
    """The side effect that the statement has and a function may not have, in words. Empty if there is none."""
    effects = footprint(statement)
    if effects.draws:
        return "draw"
    if effects.asks:
        return "ask"
    if effects.calls:
        return "start a procedure or an effect"
    if effects.stops or isinstance(statement, s.Attempt):
        return "`need` or `try` anything"
    if effects.reveals or effects.lays or effects.ends_game:
        return "change the game"
    foreign = (lvalue for lvalue in effects.writes if lvalue.type != ERROR and t.place_of(lvalue) not in own)
    return next((f"change `{lvalue.span.text}`" for lvalue in foreign), "")
