"""A progress bar on standard error, and the first answers of a long study above it."""

import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from tqdm import tqdm

from .._base.wording import printable

_STEPS = 1000


def bar(total: int, **style: Any) -> "tqdm[Any]":
    tqdm.monitor_interval = 0  # its thread would rule out forking
    width = shutil.get_terminal_size().columns - 4  # an echoed ^C must not wrap, or the bar stays behind
    return tqdm(total=total, disable=None, leave=False, delay=0.5, ncols=width, file=sys.stderr, **style)


class Progress:
    def __init__(self, shown: "tqdm[Any]") -> None:
        self._bar = shown

    def advance(self, share: float, doing: str) -> None:
        self._bar.set_description_str(f"{doing:<32}", refresh=False)
        self._bar.update(max(0, round(share * _STEPS) - self._bar.n))

    def tell(self, answer: str) -> None:
        self._bar.clear()
        print(printable(answer), file=sys.stderr, flush=True)


@contextmanager
def progress() -> Iterator[Progress]:
    with bar(_STEPS, bar_format="{desc}{percentage:3.0f}%|{bar}| {elapsed}", miniters=0) as shown:
        yield Progress(shown)
