"""Runs the rules on a masked memory, from one answer to where what follows is uncertain or no part of the move."""

from copy import copy
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from ...._api import Game, machine_of
from ...._base.diagnostics import RulesError
from ...._base.source import Span
from ...._knowledge.visibility import StateRef
from ...._machine.batch import numbers_in
from ...._machine.python.engine import PythonEngine
from ...._model import statements as s
from ...._model import terms as t
from ...._model.types import Field, ListType
from ...._program import code as ir
from ...._program import trace_events
from .choices import choice_index
from .masking import Masked
from .unknown import MaskedEmitter, Uncertain, Unknown, UnknownCaller

_MOST_LINES = 5_000
_Act = s.Assign | s.Transfer | s.Draw | s.Shuffle | s.Show | s.Leave
Reason = Literal["choice", "possible choice", "chance", "secret", "phase", "game over", "turn over"]


class Ending(NamedTuple):
    """Why a trial ended, and at which line. That line `is_own` if it is a part of the move.

    `effect_of` names the item whose effect has begun, and may have more to do. A phase has its line only if it runs
    on a condition.
    """

    reason: Reason
    span: Span | None = None
    is_own: bool = False
    phase: str = ""
    effect_of: str = ""


class Stretch(NamedTuple):
    """A part of a trial: the memory at both its ends, and the state that was set between them."""

    before: Masked
    after: Masked
    changed: list[StateRef]


class Asked(NamedTuple):
    """A choice that was reached, with the names of its legal moves. With no `seat`, it had none and was skipped."""

    seat: int | None
    names: tuple[str, ...]


class _Stop(Exception):
    """Its argument is an `Ending`."""


@lru_cache(maxsize=4)
def masked_engine(game: Game) -> PythonEngine:
    return PythonEngine(machine_of(game).program, traced=True, source=MaskedEmitter)


class Probe:
    """`effect_lines` are those of the card whose text offers the move. What is left of that text counts as a part."""

    def __init__(self, game: Game, start: Masked, own_lines: set[Span], effect_lines: set[Span]) -> None:
        self.engine = masked_engine(game)
        self.index = choice_index(game)
        self.start = start
        self.memory = start
        self.own_lines = own_lines
        self.effect_lines = effect_lines
        self.turn_starts = self.index.turn_starts(self.engine.program.yield_points[start[ir.YIELD_POINT]].span)
        self.own: Stretch | None = None
        """Set once the move's own lines are done."""
        self.changed: dict[StateRef, None] = {}
        self.ending = Ending("turn over")
        self.asked: tuple[Asked, ...] = ()
        self.answers: list[int] = []
        """The legal moves of the choice at which it has stopped, if that is a part of the move and they are known."""
        self.has_acted = False
        self.is_a_branch = False
        self._answer_lines = set[Span]()
        self._after_the_answer: Masked | None = None
        self.lines = 0
        self._most_lines = _MOST_LINES
        self._effects: tuple[s.Routine, ...] = ()
        self._line: Span | None = None
        self.is_amid_a_line = False
        self._before_a_choice: Masked | None = None
        """The memory, while a choice lists its moves."""

    @property
    def stretch(self) -> Stretch:
        """Since the move's own lines were done, or else since the start."""
        return Stretch(self.own.after if self.own else self.start, self.memory, list(self.changed))

    @property
    def tail(self) -> Stretch:
        """Of a branch: what has happened since the lines of its last answer were done."""
        return Stretch(self._after_the_answer or self.memory, self.memory, list(self.changed))

    def branch(self) -> "Probe":
        """One that starts at this choice, and stops at the end of the move."""
        branch = copy(self)
        branch.start = self.memory
        branch.own = None
        branch.changed = {}
        branch.asked = self.asked[-1:]
        branch.is_a_branch = True
        return branch

    def after(self, answer: int) -> "Probe":
        """This one stays as it is."""
        probe = copy(self)
        probe.resume(answer, _MOST_LINES)
        if probe.is_amid_a_line and probe.ending.reason in ("chance", "secret"):
            # Half of a line has run, so the answer is tried again without that line.
            shorter = copy(self)
            shorter.resume(answer, probe.lines - 1)
            shorter.ending = probe.ending
            return shorter
        return probe

    def resume(self, answer: int, most_lines: int) -> None:
        """It first copies what it will change, which other probes may share."""
        self.memory = self.memory[:]
        self.changed = dict(self.changed)
        self.answers = []
        self.is_amid_a_line = False
        self._most_lines = most_lines
        self._before_a_choice = self._after_the_answer = None
        if self.is_a_branch:
            program = self.engine.program
            options = self.index.options_of(program.yield_points[self.memory[ir.YIELD_POINT]])
            option = options.get(program.signature_of(answer).name)
            self._answer_lines = self.index.lines_of(option) if option else set()
        self.ending = self._run(answer)

    def _run(self, answer: int) -> Ending:
        try:
            outcomes = self.engine.resume(self.memory, answer, self._on_trace)
            while int(self.memory[ir.SEAT]) == ir.CHANCE and len({int(value) for value, _ in outcomes}) == 1:
                outcomes = self.engine.resume(self.memory, outcomes[0][0], self._on_trace)
            seat = int(self.memory[ir.SEAT])
            point = self.engine.program.yield_points[self.memory[ir.YIELD_POINT]] if seat >= 0 else None
            if point and (self._before_a_choice or (point.continues and self.asked)):
                self._line = point.span
                self.answers = numbers_in([(int(first), int(bits)) for first, bits in outcomes])
                names = dict.fromkeys(self.engine.program.signature_of(one).name for one in self.answers)
                self.asked += (Asked(seat, tuple(names)),)
                return self._ending("choice")._replace(is_own=True)
        except _Stop as stop:
            ending: Ending = stop.args[0]
            return ending
        except (Uncertain, RulesError) as stop:
            if isinstance(stop, UnknownCaller) and self.own and not self.effect_lines:
                self._note_a_skipped_choice()
                return Ending("turn over")
            if self._before_a_choice and self._line:
                self.memory = self._before_a_choice
                may_be_skipped = any(one.otherwise is not None for one in self.index.choices_at(self._line))
                return self._ending("possible choice" if may_be_skipped else "choice")
            statements = self.index.statements.get(self._line, []) if self._line else []
            is_a_draw = self.is_amid_a_line and any(isinstance(one, s.Draw | s.Shuffle) for one in statements)
            return self._ending("chance" if is_a_draw else "secret")
        self._note_a_skipped_choice()
        return self._ending("game over" if seat == ir.OVER else "chance" if seat == ir.CHANCE else "turn over")

    def _ending(self, reason: Reason) -> Ending:
        running = (one for one in reversed(self._effects) if self._line in self.index.lines_of(one))
        item = next((effect.name.partition(" ")[0] for effect in running), "")
        return Ending(reason, self._line, self._line in self.own_lines, effect_of=item)

    def _is_a_part(self, span: Span) -> bool:
        return span in self.own_lines or span in self.effect_lines

    def _note_a_skipped_choice(self) -> None:
        """Not one that `may` stands for, whose moves have no names of their own."""
        if self._before_a_choice and self._line:
            options = [one for choice in self.index.choices_at(self._line) for one in choice.options]
            if names := tuple(dict.fromkeys(one.name for one in options if one.span != self._line)):
                self.asked += (Asked(None, names),)
        self._before_a_choice = None

    def _on_trace(self, trace: ir.Trace, values: list[Any]) -> None:
        event = trace.topic
        if isinstance(event, trace_events.LineRuns | trace_events.Enters | trace_events.Round):
            self._note_a_skipped_choice()
        match event:
            case trace_events.Changes():
                self._on_change(event.field, int(values[0]))
            case trace_events.LineRuns():
                self._begin(event.span, event.asks)
            case trace_events.Enters(routine=routine) if routine.role in ("phase", "step"):
                if routine.span not in self.own_lines:
                    span = self._line if self._line and self.index.is_conditional(self._line) else None
                    raise _Stop(Ending("phase", span, phase=routine.name.rpartition(".")[2]))
            case trace_events.Enters(routine=routine) if routine.role == "effect":
                self._effects += (routine,)
                if not self._is_a_part(routine.span):  # another card's text, which may use the same phrases
                    self.effect_lines = set()
                    if self.is_a_branch:
                        raise _Stop(Ending("turn over"))
            case trace_events.Round() | trace_events.Reveals():
                raise _Stop(Ending("turn over"))

    def _on_change(self, field: Field, holder: int) -> None:
        self.changed[field, holder] = None
        statements = self.index.statements.get(self._line, []) if self._line else []
        if isinstance(field.type, ListType) and any(_draws_from(one, field) for one in statements):
            top = self.start[self.engine.program.layout.address(field, holder) + 1]
            if isinstance(top, Unknown):  # to the seat, the top of a hidden pile is as good as random
                raise Uncertain
        if statements and _ends_with(statements[-1], field):
            self.is_amid_a_line = False

    def _begin(self, span: Span, asks: bool) -> None:
        statements = self.index.statements.get(span, [])
        if span != self._line or not self.is_amid_a_line:
            self.lines += 1
        self._line = span
        self.is_amid_a_line = True
        if self.is_a_branch:
            if not self._is_a_part(span):
                raise _Stop(Ending("turn over"))
            if not self._after_the_answer and span not in self._answer_lines:
                self._after_the_answer = self.memory[:]
        elif not self.own and span not in self.own_lines:
            self.own = Stretch(self.start, self.memory[:], list(self.changed))
            self.changed = {}
        self.has_acted |= not self.own and any(isinstance(one, _Act) for one in statements)
        if self.lines > self._most_lines or (span in self.turn_starts and not self._is_a_part(span)):
            raise _Stop(Ending("turn over"))
        if asks and self._is_a_part(span) and not any(one.each for one in self.index.choices_at(span)):
            self._before_a_choice = self.memory[:]
        elif asks:
            raise _Stop(self._ending("choice"))
        # `for current in players` hands the turn on.
        is_next_turn = {s.For, s.Assign} <= set(map(type, statements)) and span not in self.own_lines
        if is_next_turn or any(isinstance(one, s.AtOnce) for one in statements):
            raise _Stop(Ending("turn over"))


def _draws_from(statement: s.Statement, field: Field) -> bool:
    return isinstance(statement, s.Draw) and t.place_of(statement.source) is field


def _ends_with(statement: s.Statement, field: Field) -> bool:
    """Whether a change of this field is the last thing that the statement does."""
    last = (statement.target or statement.source) if isinstance(statement, s.Transfer) else None
    return isinstance(statement, s.Assign) or (last is not None and t.place_of(last) is field)
