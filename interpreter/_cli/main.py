"""Runs a subcommand, and turns what goes wrong into a message and an exit status."""

import atexit
import gc
import importlib
import io
import json
import os
import sys
from collections.abc import Sequence

from .._base.diagnostics import RulesError, UsageError
from .._base.wording import printable
from .options import parse

_MODULES = {
    "playing": ("run", "play", "replay", "serve"),
    "verifying": ("check", "test", "explain", "schema", "lsp"),
    "studying": ("simulate", "compare"),
    "authoring": ("new", "show", "diff", "export", "games"),
}
WRONG, MISUSED, INTERRUPTED = 1, 2, 130


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    if argv is None:
        gc.set_threshold(400_000 if words[:1] == ["check"] else 100_000)  # checking makes many objects and frees few
        atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr, sys.stdin):
        if isinstance(stream, io.TextIOWrapper) and argv is None:
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
    wants_json = "--format=json" in words or ("--format", "json") in zip(words, words[1:], strict=False)
    try:
        options = parse(words)
        module = next(name for name, commands in _MODULES.items() if options.command in commands)
        status: int = getattr(importlib.import_module(f".{module}", __package__), options.command)(options)
        sys.stdout.flush()
    except RulesError as error:
        if wants_json:
            print(json.dumps({"diagnostics": [found._json() for found in error.diagnostics]}))
        else:
            sys.stdout.flush()
            print(error, file=sys.stderr)
        return WRONG
    except BrokenPipeError:  # as in `charon run ... | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (UsageError, OSError) as error:
        message = f"{error.filename or 'A file'}: {error.strerror}." if isinstance(error, OSError) else str(error)
        if wants_json:
            print(json.dumps({"error": message}))
        print(f"charon: {printable(message)}", file=sys.stderr)
        return MISUSED
    except KeyboardInterrupt:
        print("charon: Stopped.", file=sys.stderr)
        return INTERRUPTED
    return status
