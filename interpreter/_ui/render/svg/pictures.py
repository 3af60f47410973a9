"""Reads an item's picture."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from ...._base import limits

_OPENINGS = {b"\x89PNG\r\n\x1a\n": "png", b"\xff\xd8\xff": "jpeg"}


def picture_of(pictures: Mapping[str, Path], name: str) -> tuple[bytes, str] | None:
    """Its bytes and its format; or None, unless it is a picture whatever its name says."""
    with suppress(OSError, KeyError):
        if (path := pictures[name]).resolve() == path and path.stat().st_size <= limits.PICTURE_SIZE.value:
            data = path.read_bytes()
            return next(((data, form) for opening, form in _OPENINGS.items() if data.startswith(opening)), None)
    return None
