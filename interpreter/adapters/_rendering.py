"""The table as text."""

from .._api import State, run_of
from .._base.diagnostics import UsageError
from .._base.wording import printable
from .._ui.render.text.scene import Scene, now_words
from .._ui.render.text.table_text import boards_lines, holdings_lines

MODES = ["ansi", "human"]


def table_text(state: State, viewer: int | None) -> str:
    scene = Scene(state.game, run_of(state).values(), viewer)
    return "\n".join([*boards_lines(scene), *holdings_lines(scene), now_words(state, viewer)])


def checked_mode(mode: str | None) -> str | None:
    if mode not in (None, *MODES):
        raise UsageError(f'`render_mode` is "ansi" or "human", not {mode!r}.')
    return mode


def rendered(state: State, viewer: int, mode: str | None) -> str | None:
    text = printable(table_text(state, viewer))
    if mode == "human":
        print(text)
    return text if mode == "ansi" else None
