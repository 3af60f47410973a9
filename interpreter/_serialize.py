"""Serialises rules and played games to the plain data that a pickle holds.

Pickles outlive releases. So a change to what is written here needs a new `VERSION`, and the old one must still be
read.
"""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from ._base import limits
from ._base.diagnostics import IllegalMove, RulesError, UsageError
from ._base.source import Source, Span
from ._compiler.checked import Checked, Scenario, checker_of
from ._compiler.scenario import with_scenario
from ._machine.log import Origin, Resumed, answers_since
from ._machine.machine import Machine
from ._machine.run import Run
from ._program import code as ir
from ._source.read import nodes
from ._source.read.sheets import Cell

VERSION = 1
CORRECTIONS = "CHANGELOG.md lists the corrections that can change a game."


def check_version(version: object, sort: str) -> None:
    if version != VERSION:
        raise UsageError(
            f"This {sort} was pickled by a later release of charon, in format {version!r}. "
            f"This release reads up to format {VERSION}: upgrade charon to open it."
        )


def foreign_sample() -> UsageError:
    return UsageError(
        "This sample or observation was pickled by another release of charon, which lays out a game's memory "
        "differently. Open it with that release, or take it again from the state, which opens in any later one."
    )


def unfitting(run: Run, index: int, why: str) -> UsageError:
    name = run.table.program.rules.name
    return UsageError(f"This pickled state of {name} no longer replays, at move {index + 1}: {why}\n{CORRECTIONS}")


def rules_as_text(document: nodes.Mapping, params: Mapping[str, object], scenario: Scenario | None = None) -> str:
    """The rules as one JSON text, which is quick to pickle and to look up, and the same for equal rules."""
    parts = _Parts()
    with limits.deep_stack():
        parts.index(document)
    plain = {name: value if type(value) in (int, bool) else str(value) for name, value in params.items()}
    data = {"params": plain, "document": parts.rows} | ({"table": scenario} if scenario else {})
    return json.dumps(data, ensure_ascii=False, separators=(",", ":"))


class _Parts:
    """Flattens a document into rows, which refer to earlier rows by index. A shared node stays shared."""

    def __init__(self) -> None:
        self.rows: list[list[object]] = []
        self._indices: dict[int, int] = {}

    def index(self, part: object) -> int:
        if id(part) not in self._indices:
            self.rows.append(self._row(part))
            self._indices[id(part)] = len(self.rows) - 1
        return self._indices[id(part)]

    def _span(self, span: Span) -> list[int]:
        return [self.index(span.within), span.start, span.end]

    def _row(self, part: object) -> list[object]:
        match part:
            case nodes.Scalar():
                return ["scalar", self._span(part.span), part.text, part.style, part.borrowed_offsets]
            case nodes.Sequence():
                return ["sequence", self._span(part.span), [self.index(item) for item in part.items]]
            case nodes.Mapping():
                return ["mapping", self._span(part.span), [[self.index(key), self.index(value)] for key, value in part]]
            case Cell():
                sheet, row, column = part.position
                return ["cell", self.index(sheet), row, column, part.text]
            case Source():
                return ["file", part.name, part.text, part.tab]
        raise TypeError(f"a document cannot hold {part!r}")


def rules_from(text: str) -> Checked:
    """Reads and checks the text of `rules_as_text`. Raises RulesError if the rules fail a check of this release."""
    data = json.loads(text)
    parts: list[Any] = []
    for row in data["document"]:
        parts.append(_part(row, parts))
    source = Checked(checker_of(parts[-1], data["params"]).rules, parts[-1], data["params"])
    return with_scenario(source, Scenario(data["table"][0], tuple(data["table"][1]))) if "table" in data else source


def _part(row: list[Any], parts: list[Any]) -> object:
    match row:
        case ["scalar", [within, start, end], text, style, offsets]:
            return nodes.Scalar(text, Span(parts[within], start, end), style, offsets)
        case ["sequence", [within, start, end], items]:
            return nodes.Sequence([parts[item] for item in items], Span(parts[within], start, end))
        case ["mapping", [within, start, end], entries]:
            mapping = nodes.Mapping(Span(parts[within], start, end))
            for key, value in entries:
                mapping.put(parts[key], parts[value])
            return mapping
        case ["cell", sheet, line, column, text]:
            return Cell(parts[sheet], line, column, text)
        case ["file", name, text, tab]:
            source = Source(name, text)
            source.tab = tab
            return source
    raise UsageError("This pickled game is damaged: its rules cannot be read.")


def run_as_data(machine: Machine, run: Run) -> dict[str, Any]:
    """Where the game began, and the text of each move and outcome since."""
    (_, origin), answers = answers_since(run.log, None)
    if not isinstance(origin, Resumed):
        return {"seed": origin[0], "manual_chance": origin[1], "moves": _texts(machine, origin, answers)}
    if origin.past is not None:
        past = _texts(machine, (0, True), list(origin.past))
        memory = origin.memory
        played = {"past": past, "moves": _texts(machine, origin, answers)}
        return {"seed": memory[ir.RANDOM], "manual_chance": bool(memory[ir.MANUAL])} | played
    return {
        "fingerprint": machine.fingerprint,
        "memory": [int(cell) for cell in origin.memory],
        "seat": origin.seat,
        "known": list(origin.known),
        "moves": _texts(machine, origin, answers),
    }


def _texts(machine: Machine, origin: Origin, answers: list[int]) -> list[str]:
    is_manual = origin.memory[ir.MANUAL] if isinstance(origin, Resumed) else origin[1]
    if not (is_manual and answers):
        return [str(machine.moves.move(answer)) for answer in answers]
    # Only playing again tells which answers were outcomes.
    run = machine.start(origin)
    texts = []
    for answer in answers:
        texts.append(str(run.move(answer)))
        run.answer(answer)
    return texts


def run_from(machine: Machine, data: Mapping[str, Any]) -> Run:
    if "past" in data:
        played = replayed(machine.start((0, True)), data["past"])
        memory = played.values()[:]
        past = answers_since(played.log, None)[1]
        memory[ir.RANDOM] = data["seed"]
        memory[ir.MANUAL] = int(data["manual_chance"])
        return replayed(machine.start(Resumed(memory, past=tuple(past))), data["moves"])
    if "memory" not in data:
        return replayed(machine.start((data["seed"], data["manual_chance"])), data["moves"])
    if data["fingerprint"] != machine.fingerprint:
        raise foreign_sample()
    return replayed(machine.start(Resumed(data["memory"], data["seat"], tuple(data["known"]))), data["moves"])


def replayed(run: Run, moves: Iterable[str]) -> Run:
    for index, move in enumerate(moves):
        try:
            run.apply(move)
        except (IllegalMove, RulesError) as error:
            raise unfitting(run, index, str(error)) from error
    return run
