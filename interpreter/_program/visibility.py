"""`may_see` as IR, for code that asks in play."""

from .._model.types import Field
from .._model.visibility import may_see
from . import expr as x
from .expr import Expr


def fixed_visibility(field: Field, is_owner: Expr) -> Expr | None:
    """None if a `seen_by` condition decides."""
    as_owner = may_see(field, is_owner=True)
    as_other = may_see(field, is_owner=False)
    if as_owner is None or as_other is None:
        return None
    return x.const(as_owner) if as_owner == as_other else is_owner
