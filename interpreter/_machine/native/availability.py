"""Whether the native engine can run here. This needs no llvmlite."""

import re
from functools import cache

_OLDEST_LLVMLITE = (0, 45)


@cache
def why_unavailable() -> str:
    """Why the native engine cannot run here, if it cannot. Another package may have left any llvmlite."""
    try:
        import llvmlite

        if tuple(map(int, re.findall(r"\d+", llvmlite.__version__)[:2])) < _OLDEST_LLVMLITE:
            return f"it is version {llvmlite.__version__}, older than {'.'.join(map(str, _OLDEST_LLVMLITE))}"
        from .engine import self_test

        self_test()
    except Exception as error:  # a broken library fails in any way it likes
        return " ".join(str(error).split()).rstrip(".") or type(error).__name__
    return ""
