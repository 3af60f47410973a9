"""Optional dependencies."""

from importlib.util import find_spec

from .diagnostics import UsageError


def require(extra: str, purpose: str, *modules: str) -> None:
    """Says which extra to install, if one of the modules is missing."""
    for module in modules:
        if find_spec(module) is None:
            raise UsageError(f"{purpose} needs the `{extra}` extra ({module} is not installed). {how_to_add(extra)}")


def how_to_add(extra: str) -> str:
    """The command names a path. In a package registry, the project's name could be anybody's."""
    return (
        f"Install charon again in the same way, with `{extra}` among the extras in brackets. "
        f'With pip, in a clone of charon: pip install ".[{extra}]"'
    )
