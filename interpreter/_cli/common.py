"""What several subcommands do with their flags."""

import json
import sys
from argparse import Namespace
from pathlib import Path

from .._base.diagnostics import UsageError
from .._base.wording import printable
from .._compiler.checked import Checked, checked
from .._source.merge.files import Files, find

_WARNINGS_OF_A_WRONG_GAME = ("sheet", "lost-items", "lost-copies")


def settings(options: Namespace) -> dict[str, object]:
    pairs = [text.partition("=") for text in getattr(options, "set", [])]
    for name, sign, _ in pairs:
        if not sign:
            raise UsageError(f"--set takes a name and a value, as in `--set {name}=3`.")
    return {name.strip(): value.strip() for name, _, value in pairs}


def variants(options: Namespace) -> list[Path]:
    return [find(name) for name in options.variants]


def checked_rules(options: Namespace, name: str, **more: object) -> Checked:
    source = checked(find(name), variants(options), settings(options) | more, Files(options.allow))
    for found in source.warnings:
        if found.code in _WARNINGS_OF_A_WRONG_GAME:
            print(
                printable(f"charon: {found.file}:{found.line}: {found.message}. See `charon check`."), file=sys.stderr
            )
    return source


def player_count(options: Namespace) -> int | None:
    is_implied = options.players is None and len(options.bots or ()) > 1
    count: int | None = len(options.bots) if is_implied else options.players
    return count


def emit(data: object) -> None:
    print(json.dumps(data, indent=2))
