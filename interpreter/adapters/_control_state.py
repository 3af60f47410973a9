"""The entries for the program's control state: the phases, the pending question and picks, the loops and the locals.

Without them, two steps of one turn could look alike.
"""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from .._base.source import Span
from .._knowledge.knowledge import Knowledge
from .._model.statements import Routine
from .._model.terms import Local
from .._model.types import ItemType, ListType, SetType, Type
from .._program import code as ir
from .._program.coroutines import Frame, LoopProgress
from .._program.expr import Area, Expr, Var, shape_of
from .._program.intervals import Interval, IntervalAnalysis
from .._program.liveness import Liveness
from .._program.program import Program, YieldPoint
from ._entries import Entries, EntryRange
from ._observer import CONSTANT, CONTROL_AUDIENCE, EVERYONE, LIST_COUNTS, MOVER, NOBODY, REMAINING, SET_SIZE, Segment

_TypedName = tuple[str, Type]


class ProgramPoint(NamedTuple):
    """A stop, or a call during which the program can stop. `number` is its row, and `block` is where it waits."""

    number: int
    block: int
    site: YieldPoint | ir.Enter


class _LiveValue(NamedTuple):
    """A local's value at one program point, and who may see it."""

    point: int
    audience: int
    value: Expr


def program_points(program: Program) -> Iterator[ProgramPoint]:
    for number, block in program.blocks.offers.items():
        yield ProgramPoint(number, block, program.yield_points[number])
    for block, call in program.blocks.calls.items():
        if call.callee.can_yield:
            yield ProgramPoint(len(program.yield_points) + block, block, call)


def phase_segments(knowledge: Knowledge, entries: Entries) -> dict[int, list[Segment]]:
    """Adds a flag for each phase and step. Gives, by program point, the segments that set those which are running."""
    program = knowledge.machine.program
    names = (_short_name(name) for name, routine in program.rules.routines.items() if _is_phase(routine))
    flags = {name: entries.add([f"phase: {name}"]) for name in dict.fromkeys(names)}
    segments = {}
    for point in program_points(program):
        running = knowledge.visibility.public_phases(point.site.within)
        segments[point.number] = [_constant(1, flags[name], EVERYONE) for name in running if name in flags]
    return segments


class ControlState:
    """Adds the entries. `segments` fill them, and `audiences` say who may know the control state, by program point.

    Where a secret may decide that a question is asked, its line, its loops and its locals could give that away. Then
    the seat gets only what its legal moves tell it anyway.
    """

    def __init__(self, knowledge: Knowledge, ranges: IntervalAnalysis, entries: Entries) -> None:
        self._program = program = knowledge.machine.program
        self._taint = knowledge.taint
        self._ranges = ranges
        self._entries = entries
        self._live = Liveness(program).by_block
        points = [point for point in program_points(program) if not _is_draw(point)]
        # In this order, a caller's points come before those of what it calls.
        self._points = sorted(points, key=lambda point: point.block)
        self._decisions = sorted((point.number, point.site) for point in points if isinstance(point.site, YieldPoint))
        self.segments: dict[int, list[Segment]] = {point.number: [] for point in points}
        self.audiences: dict[int, int] = {}
        self._add_questions(MOVER if knowledge.has_secrets or self._taint.unplaced_questions else EVERYONE)
        self._add_picks()
        self._add_loops()
        self._add_locals()

    def _secret_dependent_options(self) -> dict[str, frozenset[str]]:
        """The options that a secret may bring up, and all that are offered beside them. Each has its whole group."""
        groups: dict[str, frozenset[str]] = {}
        for _, yield_point in self._decisions:
            joined = frozenset(yield_point.options).union(*(groups.get(name, ()) for name in yield_point.options))
            groups |= dict.fromkeys(joined, joined)
        yield_points = self._program.yield_points
        tainted = {groups[name] for number in self._taint.unplaced_questions for name in yield_points[number].options}
        return {name: group for group in tainted for name in group}

    def _add_questions(self, audience: int) -> None:
        groups = self._secret_dependent_options()
        flags: dict[Span | frozenset[str], int] = {}
        for point, yield_point in self._decisions:
            group = groups.get(yield_point.options[0]) if yield_point.options else None
            key = group or yield_point.span
            if key not in flags:
                flags[key] = self._entries.add([f"asked: {_question_label(yield_point, group)}"])
            self.audiences[point] = NOBODY if group else audience
            self.segments[point].append(_constant(1, flags[key], MOVER if group else CONTROL_AUDIENCE))

    def _add_picks(self) -> None:
        """They are counted, unless they make a list, whose order matters."""
        pending = []
        capacities: dict[_TypedName, int] = {}
        for point, yield_point in self._decisions:
            if yield_point.picks:
                option, picks = yield_point.picks
                key = (option.name, option.arguments[0].local.type)
                capacities[key] = max(capacities.get(key, 0), picks.capacity)
                pending.append((point, key, picks))
        ranges = {key: self._add_pick_entries(*key, capacity) for key, capacity in capacities.items()}
        for point, key, picks in pending:
            segment = ranges[key].segment(MOVER, _address(picks.area), cells=1)
            if picks.start.is_const:
                segment = segment._replace(address=segment.address + picks.start.lo)
            else:
                segment = segment._replace(offset_address=_address(picks.start))
            self.segments[point].append(segment)

    def _add_pick_entries(self, option: str, type_: Type, capacity: int) -> EntryRange:
        label = f"picked for {option}"
        counts = Interval(0, 1 if isinstance(type_, SetType) else capacity)
        if isinstance(type_, ListType):
            return self._entries.add_value(label, type_, capacity + 1, counts)
        return EntryRange(LIST_COUNTS, self._entries.add_per_item(label, type_, counts), len(type_.kind.items))

    def _add_loops(self) -> None:
        """The loops that are running are numbered from the outermost."""
        blocks = self._program.blocks
        loops_around: dict[Frame, int] = {}
        by_depth: dict[int, list[tuple[int, LoopProgress]]] = {}
        for point in self._points:
            loops = [blocks.progress[loop] for loop in blocks.loops[point.block] if loop in blocks.progress]
            outer = loops_around.get(blocks.frame_of[point.block], 0)
            for depth, progress in enumerate(loops, outer + 1):
                read = ir.reads([part for part in progress if part])
                if not any(map(self._taint.is_secret, read)) and self._has_its_locals(point):
                    by_depth.setdefault(depth, []).append((point.number, progress))
            for frame in self._frames_entered(point):
                loops_around[frame] = max(loops_around.get(frame, 0), outer + len(loops))
        for depth, running in sorted(by_depth.items()):
            most = max(self._most_iterations(progress) for _, progress in running)
            entry = self._entries.add([f"turns left in loop {depth}"], Interval(0, most))
            for number, progress in running:
                self.segments[number].append(_iterations_left(entry, progress))

    def _most_iterations(self, progress: LoopProgress) -> int:
        coming, last = progress
        return self._ranges.of(last).hi - self._ranges.of(coming).lo if last else coming.hi.bit_length()

    def _has_its_locals(self, point: ProgramPoint) -> bool:
        """During a call, a recursive routine's locals may have been replaced by those of a deeper run of it."""
        blocks = self._program.blocks
        return isinstance(point.site, YieldPoint) or blocks.frame_of[point.block] not in blocks.saved

    def _frames_entered(self, point: ProgramPoint) -> list[Frame]:
        if not isinstance(point.site, ir.Enter):
            return []
        blocks = self._program.blocks
        return [blocks.frame_of[entry] for entry in blocks.entries[point.site.callee].values()]

    def _add_locals(self) -> None:
        """Locals with one name and type share entries, unless they can be live at the same time."""
        frame_of = self._program.blocks.frame_of
        live_in_callers: dict[Frame, Counter[_TypedName]] = {}
        values: dict[tuple[str, Type, int], list[_LiveValue]] = {}
        for point in self._points:
            live = live_in_callers.get(frame_of[point.block], Counter()).copy()
            for local, value in point.site.names if self._has_its_locals(point) else ():
                if live_value := self._live_value(point, local, value):
                    key = (local.name, local.type)
                    live[key] += 1
                    values.setdefault((*key, live[key]), []).append(live_value)
            for frame in self._frames_entered(point):
                live_in_callers[frame] = live_in_callers.get(frame, Counter()) | live
        for name, type_, count in sorted(values, key=lambda key: (key[0], str(key[1]), key[2])):
            self._add_local(name if count == 1 else f"{name} ({count})", type_, values[name, type_, count])

    def _live_value(self, point: ProgramPoint, local: Local, value: Expr) -> _LiveValue | None:
        """None for a local that will not be read again, or that the seat may not know."""
        if value.op == "same":
            value = value.args[0]
        if value.is_const:
            return _LiveValue(point.number, CONTROL_AUDIENCE, value) if local.type.is_scalar else None
        storage = _storage(value)
        if not (storage and storage in self._live[point.block] and all(arg.is_const for arg in value.args)):
            return None
        if not self._taint.is_secret(storage):
            return _LiveValue(point.number, CONTROL_AUDIENCE, value)
        is_own_choice = isinstance(point.site, YieldPoint) and local in point.site.own
        if is_own_choice and self.audiences[point.number] != NOBODY:
            return _LiveValue(point.number, MOVER, value)
        return None

    def _add_local(self, name: str, type_: Type, live_values: list[_LiveValue]) -> None:
        values = [live.value for live in live_values]
        if all(value.is_const and value.lo == values[0].lo for value in values):
            return
        cells = max(map(_cells, values))
        entries = self._entries.add_value(f"local {name}", type_, cells, self._bounds_of(type_, values))
        for point, audience, value in live_values:
            if not value.is_const:
                address = _address(value.area) + value.args[0].lo if value.area else _address(value)
                self.segments[point].append(entries.segment(audience, address, _cells(value)))
            elif not isinstance(type_, ItemType):
                self.segments[point].append(_constant(value.lo, entries.entry, audience))
            elif value.lo >= 0:  # `none` sets no flag
                self.segments[point].append(_constant(1, entries.entry + value.lo, audience))

    def _bounds_of(self, type_: Type, values: list[Expr]) -> Interval:
        if not type_.is_scalar:
            largest = self._program.rules.limits["integer"]
            return Interval(-largest, largest)
        ends = [self._ranges.of(value) for value in values]
        return Interval(min(one.lo for one in ends), max(one.hi for one in ends))


def _is_phase(routine: Routine) -> bool:
    return routine.role in ("phase", "step")


def _short_name(name: str) -> str:
    return name.rpartition(".")[2]


def _is_draw(point: ProgramPoint) -> bool:
    return isinstance(point.site, YieldPoint) and bool(point.site.drawn)


def _question_label(yield_point: YieldPoint, group: frozenset[str] | None) -> str:
    if group:
        return "/".join(sorted(group))
    return f"{yield_point.choice or '/'.join(yield_point.options)} (line {yield_point.span.position[1]})"


def _constant(value: int, entry: int, audience: int) -> Segment:
    return Segment(CONSTANT, audience, entry, operand=value)


def _storage(value: Expr) -> Var | Area | None:
    if isinstance(value, Var):
        return value
    return value.area if value.op == "cells" else None


def _address(storage: Expr | Area) -> int:
    assert isinstance(storage, Var | Area) and storage.address
    return storage.address


def _cells(value: Expr) -> int:
    if isinstance(value, Var):
        return shape_of(value)[1]
    return value.args[1].lo if value.area else 1


def _iterations_left(entry: int, progress: LoopProgress) -> Segment:
    coming, last = progress
    if last is None:  # it is a loop over a set, and `coming` has the members that are left
        return Segment(SET_SIZE, CONTROL_AUDIENCE, entry, _address(coming), stride=_cells(coming))
    if last.is_const:
        return Segment(REMAINING, CONTROL_AUDIENCE, entry, _address(coming), stride=0, operand=last.lo)
    return Segment(REMAINING, CONTROL_AUDIENCE, entry, _address(coming), operand=_address(last))
