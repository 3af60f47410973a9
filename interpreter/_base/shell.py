"""Commands for the user to paste, quoted for the shell that they are likely to have."""

import re
import shlex
import sys
from collections.abc import Sequence


def command_line(words: Sequence[str]) -> str:
    if sys.platform != "win32":
        return shlex.join(words)
    has_variable = "".join(words).count("%") > 1
    return " ".join(_for_windows(word, has_variable) for word in words)


def _for_windows(word: str, has_variable: bool) -> str:
    """Double quotes serve cmd.exe and PowerShell alike. Where the two differ, as over `$` and `%`, cmd.exe wins."""
    if re.fullmatch(r"[\w./\\:=+-]+", word):
        return word
    # cmd.exe fills in %NAME% even between quotes, and takes ^ for an escape only outside them.
    parts = word.split("%") if has_variable else [word]
    return "^%".join(_in_quotes(part) if part else "" for part in parts) or '""'


def _in_quotes(text: str) -> str:
    text = re.sub(r'(\\+)(?="|\Z)', r"\1\1", text)  # or else a backslash would escape the quote after it
    return '"' + text.replace('"', '""') + '"'
