"""Runs a subcommand, and turns what goes wrong into a message and an exit status."""

import atexit
import gc
import importlib
import io
import json
import os
import sys
from collections.abc import Sequence

from .._base import console, inputs, stdio
from .._base.diagnostics import RulesError, UsageError, as_data
from .._base.wording import printable
from .options import parse

WRONG = 1
MISUSED = 2
INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    if argv is None:
        _set_up_process(words)
    with stdio.guarded() as out, inputs.remembered():
        status = _run(words)
        out.flush()
        if out.failure and out.has_lost_text:
            print(f"charon: Standard output cannot be written: {out.failure.strerror}.", file=sys.stderr)
            return status or MISUSED
    return status


def _set_up_process(words: list[str]) -> None:
    if sys.getfilesystemencoding() == "ascii":
        # In a strict C locale, Python can name no file with an accent. Only a new start changes that.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    gc.set_threshold(400_000 if words[:1] == ["check"] else 100_000)  # checking makes many objects and frees few
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr, sys.stdin):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
    console.enable_escapes()


def _run(words: list[str]) -> int:
    wants_json = "--format=json" in words or ("--format", "json") in zip(words, words[1:], strict=False)
    try:
        options = parse(words)
        status: int = importlib.import_module(f".commands.{options.command}", __package__).main(options)
    except RulesError as error:
        if wants_json:
            print(json.dumps({"diagnostics": [as_data(found) for found in error.diagnostics]}))
        else:
            sys.stdout.flush()
            print(error, file=sys.stderr)
        return WRONG
    except (UsageError, OSError, UnicodeEncodeError) as error:
        message = _message(error)
        if wants_json:
            print(json.dumps({"error": message}))
        sys.stdout.flush()
        print(f"charon: {printable(message)}", file=sys.stderr)
        return MISUSED
    except KeyboardInterrupt:
        print("charon: Stopped.", file=sys.stderr)
        return INTERRUPTED
    return status


def _message(error: Exception) -> str:
    if isinstance(error, OSError):
        return f"{error.filename or 'A file'}: {error.strerror or error}."
    if isinstance(error, UnicodeEncodeError):
        return f"`{error.object[:200]}` cannot be written in the encoding {error.encoding}. Use a UTF-8 locale."
    return str(error)
