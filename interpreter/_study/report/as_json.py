"""A result as plain data. An `Estimate` under `name` becomes `name` and `name_interval`."""

from dataclasses import fields, is_dataclass
from typing import Any

from ..fields import HIDDEN, INLINE, OPTIONAL
from ..statistics import Estimate


def as_json(result: object) -> Any:
    if isinstance(result, list | tuple):
        return [as_json(one) for one in result]
    if not is_dataclass(result):
        return result
    own: dict[str, Any] = {}
    inlined: dict[str, Any] = {}
    for field in fields(result):
        value = getattr(result, field.name)
        if field.metadata == HIDDEN or value is None and field.metadata in (OPTIONAL, INLINE):
            continue
        if field.metadata == INLINE:
            inlined |= as_json(value)
        elif isinstance(value, Estimate):
            own |= {field.name: value.value, f"{field.name}_interval": [value.low, value.high]}
        elif field.type == Estimate | None:
            own |= {field.name: None, f"{field.name}_interval": None}
        else:
            own[field.name] = as_json(value)
    return inlined | own
