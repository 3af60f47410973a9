"""Commands for the user to paste, quoted for a Unix shell or for cmd.exe."""

import shlex
import sys
from collections.abc import Sequence


def command_line(words: Sequence[str]) -> str:
    if sys.platform == "win32":
        import mslex

        return mslex.join(list(words))
    return shlex.join(words)
