"""What the host learns from a playtest: how long the decisions took, and the notes."""

from collections.abc import Iterator
from statistics import median

from ..._base.wording import counted
from ..words.words import columns
from .party import Party

_SLOWEST_TOLD = 5


def debrief(party: Party) -> Iterator[str]:
    """Before the end it names no move, since the host may be playing."""
    rows = [["seat", "decisions", "median seconds", "longest", "in all"]]
    for seat in range(party.match.game.players):
        if seconds := [one.seconds for one in party.times if one.seat == seat]:
            figures = (f"{figure:.0f}" for figure in (median(seconds), max(seconds), sum(seconds)))
            rows.append([party.name_of(seat), str(len(seconds)), *figures])
    yield from columns(rows) if rows[1:] else ()
    if not party.match.state.over:
        yield from [f"The record has {counted(len(party.notes), 'note')} so far."] * bool(party.notes)
        return
    for step, seat, move, took in sorted(party.times, key=lambda one: -one.seconds)[:_SLOWEST_TOLD]:
        yield f"{counted(round(took), 'second')} at step {step}: {party.name_of(seat)}, {move}"
    for note in party.notes:
        yield f"Note at step {note.step}, from {note.name}: {' '.join(note.text.split())}"
