"""What several subcommands do with their flags."""

import json
import re
import sys
from argparse import Namespace
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from .._base.diagnostics import UsageError
from .._base.wording import printable
from .._compiler.checked import Checked, checked
from .._source.merge.files import Files, find

_MOST_SWEPT = 50


def settings(options: Namespace) -> dict[str, object]:
    pairs = [text.partition("=") for text in getattr(options, "set", [])]
    for name, sign, _ in pairs:
        if not sign:
            raise UsageError(f"--set takes a name and a value, as in `--set {name}=3`.")
    return {name.strip(): value.strip() for name, _, value in pairs}


def variants(options: Namespace) -> list[Path]:
    return [find(name) for name in options.variants]


def checked_rules(options: Namespace, name: str, **more: object) -> Checked:
    """Says once if unfinished cards are not played, since that makes it another game than the sheet shows."""
    source = checked(find(name), variants(options), settings(options) | more, Files(options.allow))
    told = vars(options).setdefault("told_unfinished", [])
    for message in (message for message in source.rules.unfinished if message not in told):
        print(printable(f"charon: {message}."), file=sys.stderr)
        told.append(message)
    return source


def player_count(options: Namespace) -> int | None:
    is_implied = options.players is None and len(options.bots or ()) > 1
    count: int | None = len(options.bots) if is_implied else options.players
    return count


def rule_flags(options: Namespace, params: Mapping[str, object] | None = None) -> list[str]:
    """The words that give another command the same rules."""
    changes = [*options.set, *(f"{name}={value}" for name, value in (params or {}).items())]
    flags = (("--set", changes), ("--with", options.variants), ("--allow", options.allow))
    return [word for flag, values in flags for value in values for word in (flag, str(value))]


def emit(data: object) -> None:
    print(json.dumps(data, indent=2))


class Contender(NamedTuple):
    label: str
    name: str
    params: dict[str, object]


def contenders_of(options: Namespace) -> list[Contender]:
    """The games that are named, or the values of `--sweep`."""
    if not options.sweep:
        return [Contender(name, name, {}) for name in options.rules]
    name, _, text = options.sweep.partition("=")
    ends = range_in(text)
    values: Sequence[object] = [value.strip() for value in text.split(",")] if ends is None else ends
    if not 2 <= len(values) <= _MOST_SWEPT or len(options.rules) > 1:
        raise UsageError(
            f"--sweep takes one game and 2 to {_MOST_SWEPT} values, as in `--sweep rounds=3..5` or `rounds=2,4,8`."
        )
    return [Contender(f"{name}={value}", options.rules[0], {name.strip(): value}) for value in values]


def range_in(text: str) -> range | None:
    ends = re.fullmatch(r"\s*(-?[0-9]{1,9})\s*\.\.\s*(-?[0-9]{1,9})\s*", text)
    return range(int(ends[1]), int(ends[2]) + 1) if ends else None
