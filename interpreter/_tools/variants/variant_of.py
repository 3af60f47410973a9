"""The variant that turns one game into another: only what differs."""

from typing import Any

from ..._base import limits
from ..._compiler.checked import Checked
from ..._source.merge.paths import KeyPath, bare, declares, is_whole_value
from .show import as_yaml, merged


def variant_text(base: Checked, base_name: str, edited: Checked, overrides: list[str], title: str) -> str:
    changes: dict[str, Any] = {}
    additions: dict[str, Any] = {}
    removals: list[str] = []

    def put(root: dict[str, Any], path: KeyPath, value: Any) -> None:
        for key in path[:-1]:
            root = root.setdefault(key, {})
        root[path[-1]] = value

    def compare(old: Any, new: Any, path: KeyPath) -> None:
        if old == new:
            return
        old, new = _long_form(old, path), _long_form(new, path)
        if (
            not (isinstance(old, dict) and isinstance(new, dict))
            or is_whole_value(path)
            or path[-1:] == ("by_players",)
        ):
            put(changes, path, new)
            return
        kept = {bare(key) for key in new}
        removals.extend(".".join((*path, bare(key))) for key in old if bare(key) not in kept)
        earlier = {bare(key): value for key, value in old.items()}
        for at, (key, value) in enumerate(new.items()):
            if bare(key) in earlier:
                is_renamed = key not in old
                put(changes, (*path, key), value) if is_renamed else compare(earlier[bare(key)], value, (*path, key))
            elif declares(path):
                put(additions, (*path, key), _placed(value, declares(path), list(new), at, earlier))
            else:
                compare({} if isinstance(value, dict) else None, value, (*path, key))

    compare(merged(base, []), merged(edited, overrides), ())
    head = {"format": limits.FORMAT, "extends": base_name, "name": changes.pop("name", title)}
    return as_yaml(head | changes | {key: value for key, value in (("add", additions), ("remove", removals)) if value})


def _long_form(value: Any, path: KeyPath) -> Any:
    if declares(path) == "item" and isinstance(value, list):
        return dict.fromkeys(value)
    noun = declares(path[:-1])
    short_key = {"parameter": "default", "piece of state": "type", "field": "type"}.get(noun or "")
    return (
        {}
        if noun == "item" and value is None
        else {short_key: value}
        if short_key and not isinstance(value, dict)
        else value
    )


def _placed(value: Any, noun: str | None, names: list[str], at: int, earlier: dict[str, Any]) -> Any:
    """A new step or item says where it stands, unless that is at the end."""
    if noun not in ("step", "item"):
        return value
    following = next((name for name in names[at:] if name in earlier), None)
    return ({"before": following} if following else {}) | ({"do": value} if noun == "step" else value or {})
