"""The one answer to "may this seat see this?". Nothing else reads a field's `secrecy`."""

from .types import Field


def may_see(field: Field, is_owner: bool) -> bool | None:
    """Whether a seat sees a piece of state. None if its `seen_by` condition decides that in play."""
    match field.secrecy:
        case "everyone":
            return True
        case "nobody":
            return False
        case "owner":
            return is_owner
        case "condition":
            return None


def is_public(field: Field) -> bool:
    return may_see(field, is_owner=False) is True


def is_conditional(field: Field) -> bool:
    return may_see(field, is_owner=False) is None


def is_private(field: Field) -> bool:
    """Whether its owner sees it, and nobody else."""
    return may_see(field, is_owner=True) is True and not is_public(field)


def is_never_seen(field: Field) -> bool:
    return may_see(field, is_owner=True) is False
