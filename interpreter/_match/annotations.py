"""What a record holds besides its steps. All of it is in comment lines, so that any release reads the record."""

import json
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

STUDY = "balance"
"""The name on the note with which a study marks the move that matters."""


class PlayerNote(NamedTuple):
    """What a player wrote during the game. Here and below, `step` counts the steps that lay before it."""

    step: int
    seat: int
    name: str
    text: str


class DecisionTime(NamedTuple):
    step: int
    seat: int
    move: str
    seconds: float


class Resignation(NamedTuple):
    step: int
    seat: int


class TakeBackRequest(NamedTuple):
    """The seat asks to keep only so many steps."""

    step: int
    seat: int
    agreed: tuple[int, ...]


class EarlierGame(NamedTuple):
    """One that the same people played before this one. Its record lies in the same folder."""

    file: str
    verdict: str


class Comment(NamedTuple):
    """A line that somebody wrote into the record by hand."""

    step: int
    line: str


@dataclass
class Annotations:
    names: dict[int, str] = field(default_factory=dict)
    notes: list[PlayerNote] = field(default_factory=list)
    times: list[DecisionTime] = field(default_factory=list)
    take_backs: int | None = None
    """None unless the game was hosted."""
    pending: dict[int, list[str]] = field(default_factory=dict)
    """By seat, the moves that the game has not come to yet, or on which its rules have failed."""
    take_back_request: TakeBackRequest | None = None
    resignations: list[Resignation] = field(default_factory=list)
    earlier: list[EarlierGame] = field(default_factory=list)
    comments: list[Comment] = field(default_factory=list)

    def copy(self) -> "Annotations":
        return replace(
            self,
            names=dict(self.names),
            notes=self.notes[:],
            times=self.times[:],
            pending={seat: moves[:] for seat, moves in self.pending.items()},
            resignations=self.resignations[:],
            earlier=self.earlier[:],
            comments=self.comments[:],
        )

    def read(self, line: str, step: int) -> None:
        """Takes in a comment line that stands after so many steps."""
        key, _, rest = line.removeprefix("# ").partition(" ")
        values: Any = None
        with suppress(ValueError, RecursionError):
            values = json.loads(rest)
        match key, values:
            case "name", [int(seat), str(name)]:
                self.names[seat] = name
            case "note", [int(), int(), str(), str()]:
                self.notes.append(PlayerNote(*values))
            case "took", [int(), int(), str(), float()]:
                self.times.append(DecisionTime(*values))
            case "take_backs", [int(count)]:
                self.take_backs = count
            case "waiting", [int(seat), str(move)]:
                self.pending.setdefault(seat, []).append(move)
            case "asks_back", [int(kept), int(seat), *agreed] if all(isinstance(one, int) for one in agreed):
                self.take_back_request = TakeBackRequest(kept, seat, tuple(agreed))
            case "resigned", [int(), int()]:
                self.resignations.append(Resignation(*values))
            case "earlier", [str(), str()]:
                self.earlier.append(EarlierGame(*values))
            case _:
                self.comments.append(Comment(step, line))

    def lines(self) -> list[str]:
        """All but the comments, which stand among the steps."""
        lines = [_line("name", seat, name) for seat, name in self.names.items()]
        lines += [_line("note", *note) for note in self.notes]
        lines += [_line("took", *time) for time in self.times]
        if self.take_backs is not None:
            lines.append(_line("take_backs", self.take_backs))
        for seat, moves in self.pending.items():
            lines += [_line("waiting", seat, move) for move in moves]
        if request := self.take_back_request:
            lines.append(_line("asks_back", request.step, request.seat, *request.agreed))
        lines += [_line("resigned", *resignation) for resignation in self.resignations]
        lines += [_line("earlier", *game) for game in self.earlier]
        return lines

    def take_back_to(self, step_count: int) -> None:
        """The notes on later steps stay, at the last step that is kept."""
        self.notes = [note._replace(step=min(note.step, step_count)) for note in self.notes]
        self.comments = [comment._replace(step=min(comment.step, step_count)) for comment in self.comments]
        self.resignations = [one._replace(step=min(one.step, step_count)) for one in self.resignations]
        self.take_back_request = None
        self.times = [time for time in self.times if time.step < step_count]
        if self.take_backs is not None:
            self.take_backs += 1


def _line(key: str, *values: object) -> str:
    """JSON's escapes keep any text on one line."""
    return f"# {key} {json.dumps(values)}"
