"""Optional dependencies."""

from importlib.util import find_spec

from .diagnostics import UsageError


def require(extra: str, purpose: str, *modules: str) -> None:
    """Says which extra to install, if one of the modules is missing."""
    for module in modules:
        if find_spec(module) is None:
            raise UsageError(f"{purpose} needs the `{extra}` extra ({module} is not installed). {how_to_add(extra)}")


def how_to_add(extra: str) -> str:
    from .installation import Installation  # reading metadata is slow, and seldom needed

    return Installation.of_this_process().how_to_add(extra)
