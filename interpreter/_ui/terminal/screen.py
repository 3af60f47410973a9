"""Text for a terminal. Whatever comes from a rule file is made harmless first."""

import os
import shutil
import textwrap
from collections.abc import Iterable

from ..._api import rules_of
from ..._base import console
from ..._base.wording import printable
from ..._knowledge.visibility import Viewer
from ..._match.match import Match
from ..render.text.ending import result_lines
from ..render.text.log import LogLine, log_lines
from ..render.text.scene import scene_of
from ..render.text.table_text import boards_lines, holdings_lines

_INDENTS = {"round": 0, "phase": 0, "step": 2, "move": 2, "event": 6}
_BOLD = "1"
_DIM = "2"
_STYLES = {"round": _BOLD, "phase": _BOLD, "event": _DIM}


def say(text: str = "", style: str = "") -> None:
    has_colour = style and not os.environ.get("NO_COLOR") and console.supports_escapes()
    print(f"\x1b[{style}m{printable(text)}\x1b[0m" if has_colour else printable(text))


def say_strongly(text: str) -> None:
    say(text, _BOLD)


def say_wrapped(text: str, indent: int = 0, hanging: int = 2, style: str = "") -> None:
    width = max(40, min(shutil.get_terminal_size((100, 24)).columns, 120))
    say(textwrap.fill(text, width, initial_indent=" " * indent, subsequent_indent=" " * (indent + hanging)), style)


def say_lines(lines: Iterable[str], indent: int = 0) -> None:
    for line in lines:
        say((" " * indent + line).rstrip())


def say_story(lines: Iterable[LogLine]) -> None:
    for line in lines:
        if line.role in ("round", "phase"):
            say()
        text = f"=== {line.text} ===" if line.role == "round" else line.text
        say_wrapped(text, _INDENTS[line.role], style=_STYLES.get(line.role, ""))


def say_table(match: Match, viewer: Viewer) -> None:
    scene = scene_of(match.state, viewer)
    say()
    say_lines(boards_lines(scene), 2)
    for line in holdings_lines(scene):
        say_wrapped(line, 2, hanging=len(line) - len(line.partition("  ")[2].lstrip()))


def say_result(match: Match) -> None:
    say_lines(result_lines(rules_of(match.game), match.state.result, [seat.name for seat in match.seats]))


class Narrator:
    """Tells a game as it goes. The board is drawn before each phase's last move, if it has changed since."""

    def __init__(self, match: Match, viewer: Viewer) -> None:
        self.match = match
        self.viewer = viewer
        self.told = 0
        self.drawn: list[str] = []
        self.board: list[str] = []

    def catch_up(self) -> None:
        lines, self.told = log_lines(self.match.state, self.viewer, self.told)
        cut = next((at for at, line in enumerate(lines) if line.role in ("round", "phase")), len(lines))
        say_story(lines[:cut])
        if cut < len(lines) and self.board != self.drawn:
            say()
            say_lines(self.board[:-1], 6)
            self.drawn = self.board
        say_story(lines[cut:])
        self.board = boards_lines(scene_of(self.match.state, self.viewer))
