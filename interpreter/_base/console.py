"""What the terminal can do, and how to clear it."""

import os
import shutil
import sys

_STANDARD_OUTPUT, _PROCESSED_OUTPUT, _VIRTUAL_TERMINAL = -11, 1, 4


def obeys_escapes() -> bool:
    if not sys.stdout.isatty() or os.environ.get("TERM") == "dumb":
        return False
    return _turn_escapes_on()


def clear() -> None:
    """Takes what one person saw off the screen, and where it can also out of the lines scrolled past."""
    if obeys_escapes():
        print("\x1b[H\x1b[2J\x1b[3J", end="", flush=True)
    elif sys.stdout.isatty() or sys.stdin.isatty():
        print("\n" * shutil.get_terminal_size((100, 100)).lines, flush=True)
        if sys.platform == "win32" and sys.stdout.isatty():
            os.system("cls")
    else:
        print()


def _turn_escapes_on() -> bool:
    """The classic Windows console obeys them only when told to, and before Windows 10 not at all."""
    if sys.platform == "win32":
        import ctypes

        kernel, mode = ctypes.windll.kernel32, ctypes.c_ulong()
        handle = ctypes.c_void_p(kernel.GetStdHandle(_STANDARD_OUTPUT))
        if not kernel.GetConsoleMode(handle, ctypes.byref(mode)):
            return False
        return bool(kernel.SetConsoleMode(handle, mode.value | _PROCESSED_OUTPUT | _VIRTUAL_TERMINAL))
    return True
