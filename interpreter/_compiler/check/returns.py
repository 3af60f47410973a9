"""What a procedure, or a function with statements in it, gives."""

from ..._base.diagnostics import Report
from ..._base.wording import a
from ..._model import statements as s
from ..._model import terms as t
from ..._model.statements import Routine
from ..._model.terms import Term, failed
from ..._model.types import BOOL, ERROR, INT, Type
from ..._source.parse.syntax import Syntax
from .conversions import coerce, common, mismatch, stored

_BY_FORM = {"NUMBER": INT, "negative": INT} | dict.fromkeys(
    ("TRUE", "FALSE", "not", "and", "or", "compare", "in"), BOOL
)


def type_given(routine: Routine) -> Type | None:
    """As far as its text has been checked."""
    type_: Type | None = None
    for value in filter(None, (one.value for one in routine.returns)):
        type_ = stored(common(type_, value.type) or type_ if type_ else value.type)
    return type_


def plainly_given(node: Syntax) -> Type | None:
    """What the mere form of a `return` tells. A procedure that calls itself may need it before its text is checked."""
    if node.rule == "return":
        return _BY_FORM.get(node.children[0].rule)
    return next(filter(None, map(plainly_given, node.children)), None)


def settle_returns(routine: Routine, report: Report) -> None:
    values = [one.value for one in routine.returns if one.value]
    if not (type_ := type_given(routine)):
        return
    if routine.role not in ("procedure", "function"):
        report.error("wrong-type", values[0].span, f"{a(routine.role)} gives no value", "Write `return` alone.")
        return
    if not (type_.is_scalar or type_.is_collection):
        type_ = mismatch(values[0], "a single value or a collection", report).type
    routine.gives = type_
    for one in routine.returns:
        if one.value:
            one.value = coerce(one.value, type_, report)
        else:
            report.error("wrong-type", one.span, "this gives no value, and another `return` does", "Give one here too.")
    if not (s.always_returns(routine.body) or report.error_count):
        hint = "End it with a line that gives one, such as `return 0`."
        report.error("wrong-type", routine.span, "this can come to its end without giving a value", hint)


def value_of_statements(routine: Routine, report: Report) -> Term:
    """`routine` stands for the statements of a function."""
    settle_returns(routine, report)
    if not (routine.gives or report.error_count):
        report.error("syntax", routine.span, "a value is missing here", "End it with a line that gives the value.")
    own = s.locals_of(routine.body)
    for statement in s.statements_in(routine.body):
        if deed := _deed(statement, own):
            hint = "A function changes only its own names. Under `procedures` it may do this, and `return` its value."
            report.error("not-changeable", statement.span, f"a function cannot {deed}", hint)
            return failed(routine.span)
    return t.Does(routine.gives or ERROR, routine.span, routine.body, s.terms_in(routine.body), own)


def _deed(statement: s.Statement, own: frozenset[t.Local]) -> str:
    """What the statement does that a function may not."""
    match statement:
        case s.Assign():
            places: list[Term | None] = [statement.place]
        case s.Transfer():
            places = [statement.source, statement.target]
        case s.Draw() | s.Shuffle():
            return "draw"
        case s.Choice() | s.AtOnce():
            return "ask"
        case s.Run() | s.Trigger():
            return "start a procedure or an effect"
        case s.Show() | s.Lay() | s.Leave(whole_game=True):
            return "change the game"
        case _:
            return ""
    roots = (place.left if isinstance(place, t.Amount | t.Entry) else place for place in places if place)
    foreign = (root for root in roots if root.type != ERROR and t.place_of(root) not in own)
    return next((f"change `{root.span.text}`" for root in foreign), "")
