"""The terminal's ANSI escape sequences: whether they work, and clearing the screen."""

import os
import shutil
import sys


def enable_escapes() -> None:
    """The classic Windows console has them switched off, and before Windows 10 they must be translated."""
    if sys.platform == "win32":
        import colorama

        colorama.just_fix_windows_console()


def supports_escapes() -> bool:
    return sys.stdout.isatty() and os.environ.get("TERM") != "dumb"


def clear() -> None:
    """Takes what one person saw off the screen and, where it can, out of the scrollback."""
    if supports_escapes():
        print("\x1b[H\x1b[2J\x1b[3J", end="", flush=True)
    elif sys.stdout.isatty() or sys.stdin.isatty():
        print("\n" * shutil.get_terminal_size((100, 100)).lines, flush=True)
    else:
        print()
