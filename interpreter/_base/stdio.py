"""Standard streams that never stop a command, so that it always reaches its own exit status."""

import errno
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from typing import Any, TextIO

_CLOSED_PIPE = (errno.EPIPE, errno.EINVAL, errno.EBADF, errno.ECONNRESET)  # a closed pipe is EINVAL on Windows


class SafeOutput:
    """Wraps standard output or error. After a failure, the rest of the text goes nowhere."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self.failure: OSError | None = None

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    @property
    def has_lost_text(self) -> bool:
        """A reader who has left, such as `head`, wanted no more. A full disk is another matter."""
        if self.failure is None or isinstance(self.failure, BrokenPipeError):
            return False
        return self.failure.errno not in _CLOSED_PIPE

    def write(self, text: str) -> int:
        if self.failure is None:
            try:
                self._stream.write(text)
            except UnicodeEncodeError:
                self.write(text.encode(self._stream.encoding, "replace").decode(self._stream.encoding))
            except OSError as error:
                self._give_up(error)
        return len(text)

    def flush(self) -> None:
        if self.failure is None:
            try:
                self._stream.flush()
            except OSError as error:
                self._give_up(error)

    def _give_up(self, error: OSError) -> None:
        self.failure = error
        # Python flushes the real stream once more as it exits, and would then change the status to 120.
        with suppress(AttributeError, OSError, ValueError), open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), self._stream.fileno())


@contextmanager
def guarded() -> Iterator[SafeOutput]:
    """Wraps both streams in `SafeOutput`, and gives the wrapper of standard output."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # in this order they get descriptors 0 to 2, which no output file must get
            setattr(sys, name, os.fdopen(os.open(os.devnull, os.O_RDWR), mode, encoding="utf-8"))
    out: Any = SafeOutput(sys.stdout)
    err: Any = SafeOutput(sys.stderr)
    with redirect_stdout(out), redirect_stderr(err):
        try:
            yield out
        finally:
            out.flush()
            err.flush()


def is_unread() -> bool:
    """Whether standard output has failed, so that there is no use in asking a question."""
    sys.stdout.flush()
    return getattr(sys.stdout, "failure", None) is not None
