"""What a seat knows of where the game stands in the rules: the phases, the question, the picks, the loops and names."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from .._base.source import Span as Text
from .._model.statements import Routine
from .._model.terms import Local
from .._model.types import ItemType, ListType, SetType, Type
from .._program import code as ir
from .._program.expr import Area, Expr, Var, shape_of
from .._program.liveness import Liveness
from .._program.program import Program, Stop
from .._program.ranges import Ends, Ranges
from .._program.secrets import Secrets
from .._program.split import Frame, Progress
from ._entries import Entries, Span
from ._observer import CONSTANT, EVERYONE, INSIDERS, LEFT, MOVER, NOBODY, SIZE, TALLY, Piece

_Site = Stop | ir.Enter
_Name = tuple[str, Type]


class _Use(NamedTuple):
    place: int
    audience: int
    value: Expr


def sites_of(program: Program) -> Iterator[tuple[int, int, _Site]]:
    """Each stop and call: its number as a `Place`, and the block at which it waits."""
    for number, block in program.blocks.offers.items():
        yield number, block, program.stops[number]
    for block, call in program.blocks.calls.items():
        if call.callee.can_stop:
            yield len(program.stops) + block, block, call


def phase_pieces(program: Program, entries: Entries, roles: tuple[str, ...]) -> dict[int, list[Piece]]:
    """By place. There is an entry for each routine that has one of the roles, but only phases and steps are told."""

    def short(routine: Routine) -> str:
        return routine.name.rpartition(".")[2]

    names = (name.rpartition(".")[2] for name, routine in program.rules.routines.items() if routine.role in roles)
    flags = {name: entries.add([f"phase: {name}"]) for name in dict.fromkeys(names)}
    return {
        place: [
            Piece(CONSTANT, EVERYONE, flags[short(routine)], extra=1)
            for routine in site.within
            if routine.role in ("phase", "step") and short(routine) in flags
        ]
        for place, _, site in sites_of(program)
    }


class Situation:
    """`pieces` and `insiders` are by place.

    Where a secret may decide that a question is asked, its line, its loops and its names could give that away. Then
    the seat gets only what its legal moves tell it anyway.
    """

    def __init__(self, program: Program, secrets: Secrets, has_secrets: bool, ranges: Ranges, entries: Entries) -> None:
        self._program, self._secrets, self._ranges, self._entries = program, secrets, ranges, entries
        self._live = Liveness(program).by_block
        sites = (one for one in sites_of(program) if not (isinstance(one[2], Stop) and one[2].drawn))
        self._sites = sorted(sites, key=lambda site: site[1])
        """A caller's come before those of what it calls."""
        self._doubtful = self._doubtful_options()
        self.pieces: dict[int, list[Piece]] = {place: [] for place, _, _ in self._sites}
        self.insiders: dict[int, int] = {}
        self._add_questions(MOVER if has_secrets or secrets.unplaced_questions else EVERYONE)
        self._add_picks()
        self._add_loops()
        self._add_names()

    def _stops(self) -> list[tuple[int, Stop]]:
        return sorted((place, site) for place, _, site in self._sites if isinstance(site, Stop))

    def _doubtful_options(self) -> dict[str, frozenset[str]]:
        """Those that a secret may bring up, and all that are offered beside them. Each has the whole of its group."""
        groups: dict[str, frozenset[str]] = {}
        for _, stop in self._stops():
            joined = frozenset(stop.options).union(*(groups.get(name, ()) for name in stop.options))
            groups |= dict.fromkeys(joined, joined)
        guarded = (name for stop in self._secrets.unplaced_questions for name in self._program.stops[stop].options)
        return {name: group for group in {groups[name] for name in guarded} for name in group}

    def _add_questions(self, insiders: int) -> None:
        flags: dict[Text | frozenset[str], int] = {}
        for place, stop in self._stops():
            group = self._doubtful.get(stop.options[0]) if stop.options else None
            self.insiders[place] = NOBODY if group else insiders
            if (key := group or stop.span) not in flags:
                name = f"{stop.choice or '/'.join(stop.options)} (line {stop.span.position[1]})"
                flags[key] = self._entries.add([f"asked: {'/'.join(sorted(group)) if group else name}"])
            self.pieces[place].append(Piece(CONSTANT, MOVER if group else INSIDERS, flags[key], extra=1))

    def _add_picks(self) -> None:
        """They are counted, unless they make a list, whose order matters."""
        stops = [(place, *stop.picks) for place, stop in self._stops() if stop.picks]
        rooms: dict[tuple[str, Type], int] = {}
        for _, option, picks in stops:
            key = option.name, option.arguments[0].local.type
            rooms[key] = max(rooms.get(key, 0), picks.capacity)
        spans: dict[tuple[str, Type], Span] = {}
        for (name, type_), room in rooms.items():
            label, counts = f"picked for {name}", Ends(0, 1 if isinstance(type_, SetType) else room)
            if isinstance(type_, ListType):
                spans[name, type_] = self._entries.for_value(label, type_, room + 1, counts)
            else:
                spans[name, type_] = Span(TALLY, self._entries.for_items(label, type_, counts), 0)
        for place, option, picks in stops:
            form, at, _, extra = spans[option.name, option.arguments[0].local.type]
            start, shift = (picks.start.lo, 0) if picks.start.is_const else (0, _address(picks.start))
            self.pieces[place].append(Piece(form, MOVER, at, _address(picks.area) + start, extra=extra, shift=shift))

    def _add_loops(self) -> None:
        """The loops that are running are numbered from the outermost."""
        blocks, depths, by_depth = self._program.blocks, dict[Frame, int](), list[list[tuple[int, Progress]]]()
        for place, block, site in self._sites:
            loops = [loop for loop in blocks.loops[block] if loop in blocks.progress]
            first = depths.get(blocks.frame_of[block], 0)
            by_depth += [[] for _ in range(first + len(loops) - len(by_depth))]
            for depth, loop in enumerate(loops, first):
                progress = blocks.progress[loop]
                is_known = not any(map(self._secrets.is_secret, ir.reads([one for one in progress if one])))
                if is_known and self._is_in_place(block, site):
                    by_depth[depth].append((place, progress))
            for frame in self._frames_entered(site):
                depths[frame] = max(depths.get(frame, 0), first + len(loops))
        for depth, running in enumerate(by_depth, 1):
            if running:
                most = max(self._most_turns(progress) for _, progress in running)
                at = self._entries.add([f"turns left in loop {depth}"], Ends(0, most))
                for place, progress in running:
                    self.pieces[place].append(_turns_left(at, progress))

    def _most_turns(self, progress: Progress) -> int:
        coming, last = progress
        return self._ranges.of(last).hi - self._ranges.of(coming).lo if last else coming.hi.bit_length()

    def _is_in_place(self, block: int, site: _Site) -> bool:
        """The locals of a chained routine may have made way for those of a later run of it."""
        blocks = self._program.blocks
        return isinstance(site, Stop) or blocks.frame_of[block] not in blocks.saved

    def _add_names(self) -> None:
        """Names that are spelt alike share entries, unless they can be in use at the same time."""
        blocks, taken = self._program.blocks, dict[Frame, Counter[_Name]]()
        uses: dict[tuple[_Name, int], list[_Use]] = {}
        for place, block, site in self._sites:
            in_use = taken.get(blocks.frame_of[block], Counter()).copy()
            for local, value in site.names if self._is_in_place(block, site) else ():
                if use := self._use(place, block, site, local, value):
                    in_use[key := (local.name, local.type)] += 1
                    uses.setdefault((key, in_use[key]), []).append(use)
            for frame in self._frames_entered(site):
                taken[frame] = taken.get(frame, Counter()) | in_use
        for (name, type_), count in sorted(uses, key=lambda key: (key[0][0], str(key[0][1]), key[1])):
            self._add_name(name if count == 1 else f"{name} ({count})", type_, uses[(name, type_), count])

    def _frames_entered(self, site: _Site) -> list[Frame]:
        blocks = self._program.blocks
        entries = blocks.entries[site.callee].values() if isinstance(site, ir.Enter) else ()
        return [blocks.frame_of[entry] for entry in entries]

    def _use(self, place: int, block: int, site: _Site, local: Local, value: Expr) -> _Use | None:
        """None for a name that will not be read again, or that the seat may not know."""
        value = value.args[0] if value.op == "same" else value
        if value.is_const:
            return _Use(place, INSIDERS, value) if local.type.is_scalar else None
        holder = value if isinstance(value, Var) else value.area if value.op == "cells" else None
        if not (holder and holder in self._live[block] and all(arg.is_const for arg in value.args)):
            return None
        if not self._secrets.is_secret(holder):
            return _Use(place, INSIDERS, value)
        is_own = isinstance(site, Stop) and local in site.own and self.insiders[place] != NOBODY
        return _Use(place, MOVER, value) if is_own else None

    def _add_name(self, name: str, type_: Type, uses: list[_Use]) -> None:
        values, largest = [use.value for use in uses], self._program.rules.limits["integer"]
        if all(value.is_const and value.lo == values[0].lo for value in values):
            return
        ends = [self._ranges.of(value) if type_.is_scalar else Ends(-largest, largest) for value in values]
        numbers = Ends(min(lo for lo, _ in ends), max(hi for _, hi in ends))
        form, at, width, extra = self._entries.for_value(f"local {name}", type_, max(map(_cells, values)), numbers)
        for place, audience, value in uses:
            if not value.is_const:
                address = _address(value.area) + value.args[0].lo if value.area else _address(value)
                self.pieces[place].append(Piece(form, audience, at, address, 1, _cells(value), width, extra))
            elif isinstance(type_, ItemType):
                self.pieces[place] += [Piece(CONSTANT, audience, at + value.lo, extra=1)] if value.lo >= 0 else []
            else:
                self.pieces[place].append(Piece(CONSTANT, audience, at, extra=value.lo))


def _address(local: Expr | Area) -> int:
    assert isinstance(local, Var | Area) and local.address
    return local.address


def _cells(value: Expr) -> int:
    return shape_of(value)[1] if isinstance(value, Var) else value.args[1].lo if value.area else 1


def _turns_left(at: int, progress: Progress) -> Piece:
    coming, last = progress
    if last is None:
        return Piece(SIZE, INSIDERS, at, _address(coming), step=_cells(coming))
    if last.is_const:
        return Piece(LEFT, INSIDERS, at, _address(coming), step=0, extra=last.lo)
    return Piece(LEFT, INSIDERS, at, _address(coming), extra=_address(last))
