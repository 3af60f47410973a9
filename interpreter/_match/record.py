"""Game records: a few lines about the game, and then a line for each move and draw."""

import hashlib
import json
import os
import re
from bisect import bisect
from dataclasses import dataclass, field
from pathlib import Path

from .._base import limits
from .._base.diagnostics import UsageError, refuse
from .._base.source import Source, Span, start_of
from .._compiler.checked import Checked
from .._compiler.item_fields import names_a_field
from .._source.merge.files import BUNDLED, bundled_path, find, name_from, shown
from .._source.read.text import decode
from .._source.schema import plain
from .annotations import Annotations

_OPENING = "charon record"
_SINGLE_KEYS = ("rules", "fingerprint", "players", "seed")
_OTHER_KEYS = ("with", "set", "seat", "scores", "ranks")


def fingerprint(source: Checked) -> str:
    """Tells whether the rules have changed. Comments outside effects, and `display`, do not count."""
    document = {key: value for key, value in plain(source.document).items() if key != "display"}
    return hashlib.sha256(json.dumps(document).encode()).hexdigest()[:16]


def _setting(name: str, value: object) -> str:
    if names_a_field(name):  # an item may have been named by its label, and the value may be a name with capitals
        return f"{'_'.join(name.split())} {value}"
    return f"{name} {str(value).lower()}"


@dataclass
class Record:
    """A step is `p2 mark B2` or `chance 6`."""

    rules: Path
    variants: list[Path]
    fingerprint: str
    players: int
    seed: int
    params: dict[str, object]
    seats: list[str]
    """For each seat, `human` or the name of its bot."""
    steps: list[str] = field(default_factory=list)
    spans: list[Span] = field(default_factory=list)
    """Where each step stands in the file that was read."""
    result_lines: list[str] = field(default_factory=list)
    annotations: Annotations = field(default_factory=Annotations)

    @property
    def is_of_a_bundled_game(self) -> bool:
        return all(path.resolve().is_relative_to(BUNDLED) for path in (self.rules, *self.variants))

    def text(self, folder: Path) -> str:
        """For a file in this folder, from which it names its rules."""
        body = [*self.steps, *self.result_lines]
        for comment in reversed(self.annotations.comments):
            body.insert(min(comment.step, len(self.steps)), comment.line)
        return "".join(f"{line}\n" for line in (*self._heading(folder), *body, *self.annotations.lines()))

    def _heading(self, folder: Path) -> list[str]:
        return [
            f"{_OPENING} {limits.FORMAT}",
            f"rules {name_from(folder, self.rules)}",
            *(f"with {name_from(folder, variant)}" for variant in self.variants),
            f"fingerprint {self.fingerprint}",
            f"players {self.players}",
            f"seed {self.seed}",
            *(f"set {_setting(name, value)}" for name, value in self.params.items()),
            *(f"seat {name}" for name in self.seats),
        ]


def read_record(path: Path, rules: Path | None = None) -> Record:
    """With `rules`, the record is read against those instead of its own."""
    if not os.path.isfile(path):
        raise UsageError(f"There is no record called {path}. `charon run GAME --record FILE` writes one.")
    if path.stat().st_size > limits.RECORD_SIZE.value:
        raise refuse(
            "limit",
            start_of(shown(path)),
            f"this record is {limits.over(limits.RECORD_SIZE)}",
            "Record a shorter game.",
        )
    source = decode(path.read_bytes(), shown(path))
    lines = _lines(source)
    _check_version(source, lines)
    found = _by_key(source, lines)
    players = _number(found["players"][0])
    seats = [_rest(line) for line in found["seat"]] + ["human"] * limits.PLAYERS.value
    settings = [_rest(line).partition(" ") for line in found["set"]]
    return Record(
        rules=rules or _rules_file(path, found["rules"][0]),
        variants=[] if rules else [_rules_file(path, line) for line in found["with"]],
        fingerprint=_rest(found["fingerprint"][0]),
        players=players,
        seed=_number(found["seed"][0]),
        params={name: value for name, _, value in settings},
        seats=seats[:players],
        steps=[line.text for line in found["steps"]],
        spans=found["steps"],
        result_lines=[line.text for line in found["scores"] + found["ranks"]],
        annotations=_annotations(source, found["steps"]),
    )


def _check_version(source: Source, lines: list[Span]) -> None:
    opening = re.fullmatch(rf"{_OPENING} ([0-9]{{1,8}})", lines[0].text) if lines else None
    if not opening:
        hint = f"A record starts with `{_OPENING} 1`."
        raise refuse("record", start_of(source.name), "this is not a game record", hint)
    if int(opening[1]) > limits.FORMAT:
        message = f"this record is written in format {opening[1]}, and this charon reads format {limits.FORMAT}"
        raise refuse("newer-format", lines[0], message, "Upgrade charon.")


def _by_key(source: Source, lines: list[Span]) -> dict[str, list[Span]]:
    """The lines by their first word. The moves and the draws are all under `steps`."""
    found: dict[str, list[Span]] = {key: [] for key in (*_SINGLE_KEYS, *_OTHER_KEYS)}
    steps = []
    for line in lines[1:]:
        key = line.text.partition(" ")[0]
        if re.fullmatch(r"chance|p\d+", key):
            steps.append(line)
        elif key in found:
            found[key].append(line)
        elif line is not lines[-1] or source.text.endswith("\n"):  # a last line may have been cut off
            raise refuse("record", line, f"a record has no `{key}` line", "A step is `p1 MOVE` or `chance OUTCOME`.")
    for key in _SINGLE_KEYS:
        if len(found[key]) != 1:
            raise refuse("record", (found[key] or lines)[-1], f"a record has one `{key}` line", "Add or delete one.")
    return found | {"steps": steps}


def _annotations(source: Source, steps: list[Span]) -> Annotations:
    annotations = Annotations()
    for at, line in zip(source.starts, source.lines, strict=False):
        if line.lstrip().startswith("#"):
            annotations.read(line.strip(), bisect(steps, at, key=lambda step: step.start))
    return annotations


def _lines(source: Source) -> list[Span]:
    pairs = zip(source.starts, source.lines, strict=False)
    return [
        Span(source, at, at + len(line)) for at, line in pairs if line.strip() and not line.lstrip().startswith("#")
    ]


def _rest(line: Span) -> str:
    return "".join(line.within.text[line.start : line.end].split(maxsplit=1)[1:]).strip()


def _number(line: Span) -> int:
    try:
        return int(_rest(line))
    except ValueError:
        raise refuse("record", line, "this line takes a whole number", "Write digits alone.") from None


def _rules_file(record: Path, line: Span) -> Path:
    name = _rest(line)
    try:
        return bundled_path(name) or find(record.parent / name)
    except UsageError:
        raise refuse(
            "missing-file", line, f"there are no rules at `{name}`", "Name them with `--rules FILE`."
        ) from None
