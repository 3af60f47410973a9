"""A file's bytes as text, however an editor saved them."""

import json
import unicodedata
from pathlib import Path

from ..._base import limits
from ..._base.diagnostics import refuse, too_big
from ..._base.source import Source, Span, start_of


def read_bytes(path: Path, name: str, limit: limits.Limit = limits.FILE_SIZE) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(limit.value + 1)
    except OSError as error:
        message = f"this file cannot be read: {error.strerror}"
        raise refuse("missing-file", start_of(name), message, "Check its name and permissions.") from None
    if len(data) > limit.value:
        raise too_big(limit, start_of(name), "this file", "Split it, and name each part under `include` or `from`.")
    return data


def decode(data: bytes, name: str, encoding: str = "") -> Source:
    return source_of(as_saved(data, name, encoding), name)


def as_saved(data: bytes, name: str, encoding: str = "") -> str:
    """The text with its line ends and accents as they are in the file.

    It is UTF-8, UTF-16 or UTF-32 unless `encoding` is given. No other is guessed: on a file as short as a card list,
    a guess is often wrong.
    """
    encoding = encoding or json.detect_encoding(data)
    try:
        return data.decode(encoding).lstrip("\ufeff")
    except UnicodeDecodeError as error:
        # The position is told without the line: nothing says yet that this is a rule file.
        before = error.object[: error.start].decode(encoding, "replace")
        blank = Source(name, "\n".join(" " * len(line) for line in before.split("\n")))
        raise refuse(
            "encoding",
            Span(blank, len(blank.text), len(blank.text)),
            "this file is not saved as UTF-8: it may be in an older encoding such as Windows-1252 or Windows-1251",
            'Save it again with the encoding UTF-8 (in a spreadsheet, as "CSV UTF-8").',
        ) from None


def source_of(text: str, name: str) -> Source:
    text = text.lstrip("\ufeff").replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")
    for line_break in "\x85\u2028\u2029":  # YAML would count lines at these, and editors do not
        text = text.replace(line_break, " ")
    return Source(name, unicodedata.normalize("NFC", text))
