"""What several subcommands do with their flags."""

import json
from argparse import Namespace
from pathlib import Path

from .._base.diagnostics import UsageError
from .._merge.files import Files, find
from .._play.checked import Checked, checked


def settings(options: Namespace) -> dict[str, object]:
    pairs = [text.partition("=") for text in getattr(options, "set", [])]
    for name, sign, _ in pairs:
        if not sign:
            raise UsageError(f"--set takes a name and a value, as in `--set {name}=3`.")
    return {name.strip(): value.strip() for name, _, value in pairs}


def variants(options: Namespace) -> list[Path]:
    return [find(name) for name in options.variants]


def rules_of(options: Namespace, name: str, **more: object) -> Checked:
    return checked(find(name), variants(options), settings(options) | more, Files(options.allow))


def player_count(options: Namespace) -> int | None:
    is_implied = options.players is None and len(options.bots or ()) > 1
    count: int | None = len(options.bots) if is_implied else options.players
    return count


def emit(data: object) -> None:
    print(json.dumps(data, indent=2))
