"""Tries a move on what its seat knows, and then the answers to the choices that are a part of it."""

from collections import Counter, deque
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from ...._api import State, knowledge_of, machine_of, run_of
from ...._base.diagnostics import RulesError
from ...._base.source import Span
from ...._knowledge.visibility import frozen
from ...._machine.log import Resumed, answers_since, first_memory
from ...._model import statements as s
from ...._model import terms as t
from ...._model.types import ListType
from ...._program import code as ir
from ...._program.expr import Expr, Var, shape_of
from ...._program.program import YieldPoint
from .choices import choice_index
from .masking import Masked, forget, masked, with_inert_cards
from .probe import Asked, Ending, Probe, Stretch, masked_engine
from .unknown import Uncertain, Unknown

_MOST_MOVES_RETRACED = 12
_MOST_CHOICES = 10
_MOST_BRANCHES = 256
_MOST_BRANCHES_OF_AN_OPTION = 1_280
"""Its moves share these, so that a page gets all their previews at once."""


class Outcome(NamedTuple):
    """What the move's `own` lines do, and what the rules do `afterwards` with no decision between.

    A choice with one legal answer is no decision. `asked` has the choices on the way. If it ends at a choice whose
    `answers` are known, `branches` has the ways in which the move can go on.

    With `is_idle`, its own lines have all run, and none has set or shown anything, or left a loop.
    """

    own: Stretch
    afterwards: Stretch
    ending: Ending
    is_idle: bool
    asked: tuple[Asked, ...]
    branches: list[Probe]
    answers: list[int]


def _leaves(probe: Probe, most: int) -> list[Probe]:
    """Every way to answer the choices that follow, each cut short where there would be more than `most` in all."""
    if not 0 < len(probe.answers) <= most or len(probe.asked) > _MOST_CHOICES:
        return [probe]
    return [leaf for one in probe.answers for leaf in _leaves(probe.after(one), most // len(probe.answers))]


def _is_constant(value: Expr | None, constant: int) -> bool:
    return value is not None and value.is_const and value.lo == constant


class Trials:
    """For the seat to move. Nothing here depends on what that seat cannot know."""

    def __init__(self, state: State) -> None:
        assert state.player is not None
        self.game = state.game
        self.seat = state.player
        self.run = run_of(state)
        self.program = machine_of(state.game).program
        self.index = choice_index(state.game)
        self.taint = knowledge_of(state.game).taint
        self._unplaced_questions = self.taint.unplaced_questions | self.taint.ambiguous_questions

    @cached_property
    def known(self) -> Masked:
        return self.retraced or self.known_at(self.run.values())

    @cached_property
    def locals(self) -> dict[t.Local, int | tuple[int, ...]]:
        """The values that are named where the choice stands, as far as the seat knows them."""
        found = {}
        for local, value in self.run.yield_point.names:
            with suppress(Uncertain):
                if value.is_const:
                    if all(_is_constant(dict(one.names).get(local), value.lo) for one in self.lookalikes):
                        found[local] = frozen(local.type, value.lo)
                elif isinstance(value, Var) and value.address is not None:
                    found[local] = frozen(local.type, self.known[value.address])
                elif value.op == "cells" and value.area and value.area.address and value.args[0].is_const:
                    start = value.area.address + value.args[0].lo
                    cells = self.known[start : start + value.args[1].lo]
                    found[local] = tuple(map(int, cells[: cells[0] + 1] if isinstance(local.type, ListType) else cells))
        choice = self.index.choice_of(self.run.yield_point)
        for chooser in (choice.each, t.place_of(choice.chooser)) if choice else ():
            if isinstance(chooser, t.Local) and chooser.type == self.program.rules.player.type:
                found[chooser] = self.seat
        return found

    @cached_property
    def lookalikes(self) -> list[YieldPoint]:
        """The places in the rules at which, as far as the seat knows, this question may stand."""
        here = self.run.yield_point
        if self.run.values()[ir.YIELD_POINT] not in self.taint.ambiguous_questions:
            return [here]
        points = (self.program.yield_points[at] for at in self.taint.ambiguous_questions)
        return [point for point in points if not set(point.options).isdisjoint(here.options)]

    def outcomes(self, move: str, are_cards_inert: bool = False) -> list[Outcome]:
        """One for each place in the rules at which, as far as the seat knows, the game may be."""
        number = self.run.number_of(move)
        name = move.partition(" ")[0]
        starts = [self.retraced] if self.retraced else self._starts(self.run.values(), name)
        if are_cards_inert:
            starts = [with_inert_cards(self.game, start) for start in starts]
        return [self._try(start, number, name) for start in starts]

    def _starts(self, memory: list[int], name: str) -> list[Masked]:
        here = memory[ir.YIELD_POINT]
        points = self.program.yield_points
        others = sorted(self.taint.ambiguous_questions) if here in self.taint.ambiguous_questions else []
        alike = [at for at in others if name in points[at].options and points[at].continues == points[here].continues]
        if len(alike) > 1:
            return [self._unplaced(memory, at) for at in alike]
        return [self.known_at(memory)]

    def _unplaced(self, memory: list[int], yield_point: int) -> Masked:
        """Of the locals, only the one that names the seat is known."""
        known = masked(self.game, memory, self.seat)
        known[ir.YIELD_POINT] = yield_point
        if self.program.layout.chain:
            forget(known, self.program.layout.chain)
        choice = self.index.choice_of(self.program.yield_points[yield_point])
        for local, var in self.program.yield_points[yield_point].named:
            if choice and local in (choice.each, t.place_of(choice.chooser)) and var.address is not None:
                known[var.address] = self.seat
        return known

    def known_at(self, memory: list[int]) -> Masked:
        """With the locals that no secret has reached, and those that the seat chose itself."""
        here = memory[ir.YIELD_POINT]
        known = self._unplaced(memory, here)
        yield_point = self.program.yield_points[here]
        own = {var for local, var in yield_point.named if local in yield_point.own}
        is_placed = here not in self._unplaced_questions
        live = dict(self.index.liveness.at(memory))
        for local, address in self.index.liveness.at(memory):
            if local in own or (is_placed and not self.taint.is_secret(local)):
                size, words = shape_of(local)
                known[address : address + size * words] = memory[address : address + size * words]
        for name, var in yield_point.named if is_placed else ():
            if (field := self.index.disclosed.get(name)) and var in live:
                known[live[var]] = known[self.program.layout.address(field, 0)]
        if is_placed and (chain := self.program.layout.chain) and chain.address:
            known[chain.address : chain.address + chain.size] = memory[chain.address : chain.address + chain.size]
        return known

    @cached_property
    def retraced(self) -> Masked | None:
        """What the seat knows of secret locals by following its own last moves, if those lead here with certainty."""
        memory = self.run.values()
        is_placed = memory[ir.YIELD_POINT] not in self._unplaced_questions
        if is_placed and not any(self.taint.is_secret(local) for local, _ in self.index.liveness.at(memory)):
            return None
        followed = None
        for earlier, answer in self._own_last_moves():
            starts = self._starts(earlier, self.program.signature_of(answer).name)
            start = self._with_locals(earlier, followed) if followed else starts[0]
            if not followed and len(starts) > 1:
                continue
            followed = None
            with suppress(Uncertain, RulesError):
                masked_engine(self.game).resume(start, answer, lambda *_: None)
                followed = start if start[ir.SEAT] == self.seat else None
        return self._with_locals(memory, followed) if followed else None

    def _with_locals(self, memory: list[int], followed: Masked) -> Masked:
        known = self.known_at(memory)
        chain = self.program.layout.chain
        for local, address in [*self.index.liveness.at(memory), *([(chain, chain.address or 0)] if chain else [])]:
            size, words = shape_of(local)
            for at in range(address, address + size * words):
                known[at] = known[at] if isinstance(followed[at], Unknown) else followed[at]
        return known

    def _own_last_moves(self) -> deque[tuple[list[int], int]]:
        """The moves that the seat has just made in a row, each with the memory before it."""
        (_, origin), answers = answers_since(self.run.log, None)
        if isinstance(origin, Resumed) and origin.past is not None:
            answers = [*origin.past, *answers]
            origin = (0, True)
        engine = machine_of(self.game).python
        memory = first_memory(self.program, origin)
        if not isinstance(origin, Resumed):
            engine.start(memory)
        moves = deque[tuple[list[int], int]](maxlen=_MOST_MOVES_RETRACED)
        for answer in answers:
            if memory[ir.SEAT] == self.seat:
                moves.append((memory[:], answer))
            else:
                moves.clear()
            engine.resume(memory, answer)
        return moves

    def _try(self, start: Masked, number: int, name: str) -> Outcome:
        point = self.program.yield_points[start[ir.YIELD_POINT]]
        choice = self.index.choice_of(point)
        options = [one for one in self.program.rules.options_of(choice) if one.name == name] if choice else []
        own_lines = set[Span]().union(*map(self.index.lines_of, options))
        effects = [routine for routine in point.within if routine.role == "effect"]
        probe = Probe(self.game, start, own_lines, self.index.lines_of(effects[-1]) if effects else set())
        probe = probe.after(number)
        while len(probe.answers) == 1 and len(probe.asked) <= _MOST_CHOICES:
            probe = probe.after(probe.answers[0])
        most = min(_MOST_BRANCHES, _MOST_BRANCHES_OF_AN_OPTION // max(1, self._move_counts[name]))
        branches = _leaves(probe.branch(), most) if probe.answers else []
        own = probe.own or probe.stretch
        afterwards = probe.stretch if probe.own else Stretch(own.after, own.after, [])
        is_idle = bool(probe.own) and not (probe.has_acted or own.changed or point.secret or point.continues)
        return Outcome(own, afterwards, probe.ending, is_idle, probe.asked, branches, probe.answers)

    @cached_property
    def _move_counts(self) -> Counter[str]:
        return Counter(self.program.signature_of(number).name for number in self.run.legal_numbers())

    def if_picked(self, move: str) -> Outcome | None:
        """For a move that makes its seat a candidate, as a yes to an offer does: the later move that picks the seat.

        The answers that come between are passed over, since they may depend on secrets.
        """
        memory = self.run.values()
        here = memory[ir.YIELD_POINT]
        points = self.program.yield_points
        option = self.index.options_of(points[here]).get(move.partition(" ")[0])
        if not option or here in self._unplaced_questions:
            return None
        chooser = t.place_of(choice.chooser) if (choice := self.index.choice_of(points[here])) else None
        if not isinstance(chooser, t.Local):
            return None
        joins = (one for one in option.body if isinstance(one, s.Transfer) and t.is_local(one.what, chooser))
        lists = {t.place_of(one.target) for one in joins if one.target} - {None}
        for at in range(here + 1, len(points)) if lists else ():
            if points[at].within != points[here].within:
                break
            for pick in points[at].offered:
                if len(pick.arguments) == 1 and t.place_of(pick.arguments[0].source) in lists:
                    return self._try_at(at, pick)
        return None

    def _try_at(self, yield_point: int, pick: s.Option) -> Outcome | None:
        """With the locals that last from here to there."""
        signatures = [one for one in self.program.signatures if one.name == pick.name]
        if len(signatures) != 1 or pick.arguments[0].several:
            return None
        memory = self.run.values()
        there = memory[:]
        there[ir.YIELD_POINT] = yield_point
        start = self.known[:]
        start[ir.YIELD_POINT] = yield_point
        for local, address in set(self.index.liveness.at(there)) - set(self.index.liveness.at(memory)):
            size, words = shape_of(local)
            start[address : address + size * words] = [Unknown()] * (size * words)
        return self._try(start, signatures[0].first + self.seat - signatures[0].domains[0].lo, pick.name)

    def progress(self) -> tuple[int, int] | None:
        """Which time of how many this is, for a choice that stands in a `repeat`."""
        memory = self.run.values()
        loop = self.index.repeat_round(self.run.yield_point.span)
        if not loop or memory[ir.YIELD_POINT] in self.taint.ambiguous_questions:
            return None
        live = dict(self.index.liveness.at(memory))
        for own, (counter, last) in self.program.blocks.progress.items():
            if own.span == loop.span and last is not None and counter in live and (last.is_const or last in live):
                known = self.known_at(memory)
                following = known[live[counter]]
                times = known[live[last]] if isinstance(last, Var) and not last.is_const else last.lo
                return (following - 1, times) if isinstance(following, int) and isinstance(times, int) else None
        return None
