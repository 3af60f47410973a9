"""The variant that turns one game into another: only what differs."""

from typing import Any

from ..._base import limits
from ..._compiler.checked import Checked
from ..._source.merge.paths import PHRASE_SECTIONS, KeyPath, declares, is_whole_value, key_name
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
        kept = {key_name(key, path) for key in new}
        removals.extend(".".join((*path, key_name(key, path))) for key in old if key_name(key, path) not in kept)
        earlier = {key_name(key, path): value for key, value in old.items()}
        for at, (key, value) in enumerate(new.items()):
            if key_name(key, path) in earlier:
                is_renamed = key not in old
                if is_renamed:
                    put(changes, (*path, key), value)
                else:
                    compare(earlier[key_name(key, path)], value, (*path, key))
            elif declares(path):
                put(additions, (*path, key), _placed(value, declares(path), list(new), at, earlier))
            elif path in PHRASE_SECTIONS:
                put(changes, (*path, key), value)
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
    if noun == "item" and value is None:
        return {}
    if short_key and not isinstance(value, dict):
        return {short_key: value}
    return value


def _placed(value: Any, noun: str | None, names: list[str], at: int, earlier: dict[str, Any]) -> Any:
    """A new step or item, with a `before` that gives its position unless it stands at the end."""
    if noun not in ("step", "item"):
        return value
    following = next((name for name in names[at:] if name in earlier), None)
    return ({"before": following} if following else {}) | ({"do": value} if noun == "step" else value or {})
