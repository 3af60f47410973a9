"""Places in a document, as tuples of keys, and what merging does at each."""

import re

from ..read.nodes import Mapping

KeyPath = tuple[str, ...]

PHRASE_SECTIONS = (("phrases",), ("joining_words",))
_DECLARING = {
    "params": "parameter",
    "board": "board",
    "kinds": "kind",
    "phases": "phase",
    "functions": "function",
    "procedures": "procedure",
    "invariants": "invariant",
    "strategies": "strategy",
    "measures": "measure",
}


def declares(path: KeyPath) -> str | None:
    """What the keys of the mapping at `path` declare, if they are the designer's own new names."""
    match path:
        case (section,):
            return _DECLARING.get(section)
        case ("phases", _):
            return "step"
        case ("state", _):
            return "piece of state"
        case ("kinds" | "board", _, "fields"):
            return "field"
        case ("kinds", _, "items"):
            return "item"
        case ("board", _, "graph"):
            return "place"
    return None


def is_whole_value(path: KeyPath) -> bool:
    """A field's value, such as a card's cost, is replaced whole even when it is written as a mapping."""
    match path:
        case ("kinds" | "board", _, "items", _, key):
            return key not in ("effects", "modifies", "moves")
        case ("phrases" | "joining_words", _):
            return True
    return False


def bare(key: str) -> str:
    """`cost(player p)` and `cost` are the same key."""
    return key.partition("(")[0].strip()


def key_name(key: str, path: KeyPath) -> str:
    """What tells a key from the others at `path`. The brackets of a phrase are part of it."""
    return key if path in PHRASE_SECTIONS else bare(key)


def matching_key(mapping: Mapping, key: str, path: KeyPath) -> str | None:
    if key in mapping:
        return key
    if path[:1] in (("functions",), ("procedures",), ("strategies",)) or path[-1:] == ("effects",):
        return next((name for name in mapping.entries if bare(name) == bare(key)), None)
    return None


def player_counts(text: str) -> range | None:
    """`3`, `2-5` or `2..5` as a range."""
    found = re.fullmatch(r"\s*([0-9]{1,4})\s*(?:(?:-|–|\.\.)\s*([0-9]{1,4})\s*)?", text)
    return range(int(found[1]), int(found[2] or found[1]) + 1) or None if found else None
