"""What the host learns from a playtest: how long the decisions took, and the notes."""

from collections.abc import Iterator
from statistics import median

from ..._base.wording import counted
from ..render.text.words import columns
from .hosted_match import HostedMatch

_SLOWEST_SHOWN = 5


def summary_lines(hosted: HostedMatch) -> Iterator[str]:
    """Before the end it names no move, since the host may be playing."""
    annotations = hosted.match.annotations
    for number, game in enumerate(annotations.earlier, 1):
        yield f"Game {number} is in {game.file}. {game.verdict}"
    if hosted.is_over:
        yield hosted.verdict()
    rows = []
    for seat in range(hosted.match.game.players):
        if seconds := hosted.seconds_of(seat):
            figures = (f"{figure:.0f}" for figure in (median(seconds), max(seconds), sum(seconds)))
            rows.append([hosted.name_of(seat), str(len(seconds)), *figures])
    if rows:
        yield from columns([["seat", "decisions", "median seconds", "longest", "in all"], *rows])
    if not hosted.is_over:
        if annotations.notes:
            yield f"The record has {counted(len(annotations.notes), 'note')} so far."
        return
    for time in sorted(annotations.times, key=lambda time: -time.seconds)[:_SLOWEST_SHOWN]:
        yield f"{counted(round(time.seconds), 'second')} at step {time.step}: {hosted.name_of(time.seat)}, {time.move}"
    for note in annotations.notes:
        yield f"Note at step {note.step}, from {note.name}: {' '.join(note.text.split())}"
