"""Writing files without ever losing one of the user's."""

import os
from pathlib import Path
from typing import BinaryIO

from .diagnostics import UsageError


def refuse_to_overwrite(path: Path, overwrite: bool = False) -> None:
    if not overwrite and os.path.isfile(path) and path.stat().st_size:
        raise UsageError(f"{path} already exists. Name another file, or add --overwrite.")
    if os.path.isdir(path) or not os.path.isdir(path.parent):
        raise UsageError(
            f"{path} cannot be written: {'it is a folder' if path.is_dir() else 'its folder does not exist'}."
        )


def create(path: Path, overwrite: bool = False) -> BinaryIO:
    refuse_to_overwrite(path, overwrite)
    try:
        return path.open("wb")
    except OSError as error:
        raise UsageError(f"{path} cannot be written: {error.strerror}.") from None


def write_text(path: Path, text: str, overwrite: bool = False) -> None:
    with create(path, overwrite) as file:
        file.write(text.encode())
