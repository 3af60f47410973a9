"""Taint analysis: which locals may hold something that a seat has not seen, and which of them
are live at a yield point.
"""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from typing import Literal

from .._model.statements import Routine
from . import code as ir
from .expr import Area, Var
from .liveness import Liveness
from .program import Program, YieldPoint
from .trace_events import Enters, ShowsFrom

_Guards = frozenset[ir.Statement]
_NAMING = (ShowsFrom, Enters)
"""The trace events whose value, a holder or an owner, every seat learns."""
_CALLED = ir.BeginYield(-1)
"""Inside a routine, this stands for the guards round a call of it."""


def _branches(guards: _Guards) -> _Guards:
    return frozenset(guard for guard in guards if not isinstance(guard, ir.Loop))


class TaintAnalysis:
    """A local is tainted if a secret flows into it (explicit flow) or decides whether it is set (implicit flow).

    A *guard* is a branch or a loop whose condition is tainted. It stays in force across a draw, which nobody sees. A
    move reveals where the game is, and so ends the guard, unless the same move can also be made at another yield
    point.

    The analysis is context-insensitive: an argument is tainted if any caller passes a secret, and a routine's code
    is guarded if any call is. Arguments are copies, so only two facts flow back to a caller: whether a function
    reads a secret, and whether a procedure can return without a decision.
    """

    def __init__(self, program: Program) -> None:
        self.program = program
        self.guarded_events: set[ir.Trace] = set()
        """The trace events for which a secret decides whether they run, or whom they name."""
        self.guarded_questions: set[int] = set()
        """The yield points for which a secret decides whether the game comes to them."""
        self._asking_guards: set[ir.Statement] = set()
        """The guards that contain a decision."""
        self._blocks = blocks = program.blocks
        self._bookkeeping = {program.layout.slots[field].area for field in program.rules.bookkeeping}
        self._kept_locals = program.frame_locals | self._bookkeeping
        """The locals that lie in the memory. Bookkeeping has no `seen_by` either, so it counts as locals."""
        self._tainted: set[object] = set()
        self._inputs: dict[ir.Statement, list[Var | Area]] = {}
        self._secrets_read: dict[ir.Callee, list[Var | Area]] = {}
        self._silent: dict[ir.Callee, bool] = {}
        self._exits: dict[ir.Statement, _Guards] = {}
        """The loops that each guard may exit.

        It guards the rest of those loops on every path, not only the one that exits.
        """
        # A routine that is no coroutine is numbered after the blocks, and analysed as if it were a block.
        self._code = list(blocks.code)
        self._numbers: dict[ir.Callee, range] = {}
        for callee in (callee for callee in blocks.functions if not callee.is_pure):
            self._numbers[callee] = range(len(self._code), len(self._code) + len(callee.cases))
            self._code += callee.cases.values()
        self._on_entry = [_Guards()] * len(self._code)
        self._dirty = set(range(len(self._code)))
        relied_on: list[set[object]] = [set() for _ in self._code]
        while self._dirty:
            for number in sorted(self._dirty):
                self._dirty.remove(number)
                relied_on[number] = set()
                self._visit(self._code[number], self._on_entry[number], relied_on[number])
            self._dirty.update(number for number, clean in enumerate(relied_on) if not self._tainted.isdisjoint(clean))

    def _visit(self, code: ir.Code, guards: _Guards, clean: set[object]) -> _Guards:
        """Analyses the code. Returns the loops that a guard may have exited, since they guard the rest of their bodies.

        `clean` collects what was assumed to be untainted. If one of those is tainted later, the code is visited
        again.
        """
        exited = _Guards()
        for statement in code:
            if isinstance(statement, ir.Trace):
                named = ir.inputs(statement, skip_public=True) if isinstance(statement.topic, _NAMING) else []
                if guards or self._is_secret(named, clean):
                    self.guarded_events.add(statement)
            elif isinstance(statement, ir.Goto):
                if guards and statement.leaves:
                    exited |= {statement.leaves}
                    self._may_leave(guards, statement.leaves)
                self._propagate(statement.block, guards)
            elif isinstance(statement, ir.Enter | ir.Call) and not statement.callee.is_pure:
                self._call(statement, guards, clean)
            elif not isinstance(statement, ir.Fail | ir.GoBack):
                inside = self._transfer(statement, guards, clean)
                exited = exited | inside
                guards = guards | inside
        return exited

    def _transfer(self, statement: ir.Statement, guards: _Guards, clean: set[object]) -> _Guards:
        tainted = self._tainted
        if (read := self._inputs.get(statement)) is None:
            read = self._inputs[statement] = self._read_by(statement)
            tainted.update([local for local in read if local.secret])
        hidden = bool(guards) or statement in tainted or not tainted.isdisjoint(read)
        if not hidden:
            clean.update(read, (statement,))
        written = statement.written
        if written and (hidden or written.secret) and (written.address is None or written in self._kept_locals):
            tainted.add(written)
        if hidden and isinstance(statement, ir.Break):
            tainted.add(statement.loop)
        if guards and isinstance(statement, ir.Yield) and statement.yield_point >= 0:
            self._yield(statement, guards)
        exited = _Guards()
        inner = guards | {statement} if hidden and statement.blocks else guards
        for block in statement.blocks:
            exited |= self._visit(block, inner, clean)
        if exited and isinstance(statement, ir.Loop):
            tainted.add(statement)
        return exited

    def _yield(self, statement: ir.Yield, guards: _Guards) -> None:
        if statement.is_draw:
            self._propagate(self._blocks.resumes[statement.yield_point], guards)
            return
        self.guarded_questions.add(statement.yield_point)
        self._asking_guards |= guards
        yield_point = self.program.yield_points[statement.yield_point]
        if any(self._sites_of_option[name] > 1 for name in yield_point.options):
            self._propagate(self._blocks.resumes[statement.yield_point], _branches(guards))

    @cached_property
    def _sites_of_option(self) -> Counter[str]:
        return Counter(
            name
            for yield_point in self.program.yield_points
            if not yield_point.continues
            for name in set(yield_point.options)
        )

    @cached_property
    def _sites_of_call(self) -> Counter[ir.Callee]:
        return Counter(call.callee for call in self._blocks.calls.values())

    def _is_secret(self, locals_: list[Var | Area], clean: set[object]) -> bool:
        is_secret = any(local.secret or local in self._tainted for local in locals_)
        if not is_secret:
            clean.update(locals_)
        return is_secret

    def _read_by(self, statement: ir.Statement) -> list[Var | Area]:
        read = ir.inputs(statement, skip_public=True)
        if not isinstance(statement, ir.Call):
            return read
        callee = statement.callee
        if callee not in self._secrets_read:
            inside = (one for case in callee.cases.values() for one in ir.walk(case))
            used = (one for one in inside if not isinstance(one, ir.Fail | ir.Trace))
            self._secrets_read[callee] = list({local for one in used for local in self._read_by(one) if local.secret})
        return read + self._secrets_read[callee]

    def _call(self, call: ir.Enter | ir.Call, guards: _Guards, clean: set[object]) -> None:
        callee = call.callee
        self._asking_guards.update(guards if callee.can_yield else ())
        is_chosen, *are_secret = (self._is_secret(ir.reads([expr], skip_public=True), clean) for expr in call.exprs)
        self._tainted.update(param for param, is_secret in zip(callee.params, are_secret, strict=True) if is_secret)
        if (guards or is_chosen) and callee not in self._tainted:
            self._tainted.add(callee)
            for entry in self._blocks.entries[callee].values() if callee.is_coroutine else self._numbers[callee]:
                self._on_entry[entry] |= {_CALLED}
                self._dirty.add(entry)
        if isinstance(call, ir.Enter) and guards and self._is_silent(callee):
            self._propagate(call.back, guards)
        elif isinstance(call, ir.Enter) and self._sites_of_call[callee] > 1:
            self._propagate(call.back, _branches(guards))

    def _is_silent(self, callee: ir.Callee) -> bool:
        """Whether the callee can return without a decision."""
        if callee not in self._silent:
            self._silent[callee] = True  # the cautious answer, should it call itself
            self._silent[callee] = any(map(self._returns_silently, self._blocks.entries[callee].values()))
        return self._silent[callee]

    def _returns_silently(self, entry: int) -> bool:
        worklist = [entry]
        seen = {entry}
        while worklist:
            for statement in ir.walk(self._code[worklist.pop()]):
                match statement:
                    case ir.GoBack():
                        return True
                    case ir.Goto():
                        successor = statement.block
                    case ir.Yield(is_draw=True):
                        successor = self._blocks.resumes[statement.yield_point]
                    case ir.Enter() if self._is_silent(statement.callee):
                        successor = statement.back
                    case _:
                        continue
                if successor not in seen and successor in self._blocks.frame_of[entry].blocks:
                    seen.add(successor)
                    worklist.append(successor)
        return False

    def _may_leave(self, guards: _Guards, loop: ir.Loop) -> None:
        for guard in guards - {loop, _CALLED}:
            if loop not in (exits := self._exits.get(guard, _Guards())):
                self._exits[guard] = exits | {loop}
                self._dirty.update(self._blocks_within[loop])

    @cached_property
    def _blocks_within(self) -> dict[ir.Statement, list[int]]:
        found: dict[ir.Statement, list[int]] = {}
        for number, within in enumerate(self._blocks.enclosing):
            for statement in within:
                found.setdefault(statement, []).append(number)
        return found

    def _propagate(self, block: int, guards: _Guards) -> None:
        """Propagates the guards to the start of a block."""
        while (more := guards.union(*(self._exits.get(guard, ()) for guard in guards))) != guards:
            guards = more
        holding = guards & self._blocks.enclosing[block]
        if _CALLED in guards and self._blocks.frame_of[block].callee:
            holding |= {_CALLED}
        if new := holding - self._on_entry[block]:
            self._on_entry[block] |= new
            self._dirty.add(block)

    @cached_property
    def guarded_routines(self) -> set[Routine]:
        """The routines for which, at some call, a secret decides whether they start."""
        return {trace.topic.routine for trace in self.guarded_events if isinstance(trace.topic, Enters)}

    def is_secret(self, local: Var | Area) -> bool:
        return local.secret or local in self._tainted

    @cached_property
    def unplaced_questions(self) -> set[int]:
        """The decisions at which a seat may not know the positions of the enclosing loops and calls.

        A move ends a guard, but it does not reveal in which iteration of an enclosing loop the guard's condition
        held.
        """
        blocks = self._blocks
        guards = self._asking_guards
        guards = guards.union(*(self._exits.get(guard, ()) for guard in guards))
        yield_points = {
            block: yield_point
            for yield_point, block in blocks.offers.items()
            if not self.program.yield_points[yield_point].drawn
        }
        unplaced: set[ir.Callee | None] = {callee for callee in blocks.entries if callee in self._tainted}
        found = set(self.guarded_questions)
        idling: set[ir.Callee | None] = set()
        size = -1
        while size < (size := len(unplaced) + len(idling)):
            for block in (*blocks.calls, *yield_points):
                callee = blocks.frame_of[block].callee
                is_unplaced = callee in unplaced or any(
                    isinstance(one, ir.If) for one in guards & blocks.enclosing[block]
                )
                can_idle = callee in idling  # whether the nearest loop can go round with no move
                for loop in blocks.loops[block]:
                    is_unplaced = is_unplaced or can_idle and loop in guards
                    can_idle = not loop.always_asks
                if call := blocks.calls.get(block):
                    if is_unplaced:
                        unplaced.add(call.callee)
                    if can_idle:
                        idling.add(call.callee)
                elif is_unplaced:
                    found.add(yield_points[block])
        return found

    @cached_property
    def ambiguous_questions(self) -> set[int]:
        """The guarded decisions, and any other that looks like one of them: to know that it is not would be a leak."""

        def looks(point: YieldPoint) -> object:
            named = [routine for routine in point.within if routine.role in ("phase", "step", "effect")]
            return point.options, point.choice, point.continues, tuple(named)

        points = self.program.yield_points
        first_guarded = {looks(points[at]): at for at in sorted(self.guarded_questions, reverse=True)}
        found = set(self.guarded_questions)
        for at, block in self._blocks.offers.items():
            first = first_guarded.get(looks(points[at]))
            may_recur = self._blocks.loops[block] or self._blocks.frame_of[block].callee
            if first is not None and (at > first or may_recur):
                found.add(at)
        return found

    def legal_moves_read(self, yield_point: int) -> Literal["locals", "state"] | None:
        """What a yield point's legal moves may depend on: tainted locals, only secret state, or no secret."""
        code = list(ir.walk(self._code[self._blocks.offers[yield_point]]))
        read = {local for statement in code for local in self._inputs.get(statement, ()) if local in self._tainted}
        read -= {statement.written for statement in code}
        is_whole = any(isinstance(statement, ir.Yield) for statement in code)
        if read & self._kept_locals or not is_whole:
            return "locals"
        if read:
            return "state"
        return None

    @cached_property
    def is_live_at_a_yield(self) -> bool:
        """Whether a tainted local is live at any yield point."""
        return self._is_live_in(self._blocks.offers.values())

    @cached_property
    def is_live_at_a_decision(self) -> bool:
        points = self.program.yield_points
        return self._is_live_in(block for at, block in self._blocks.offers.items() if not points[at].drawn)

    def _is_live_in(self, blocks: Iterable[int]) -> bool:
        if not self._tainted.isdisjoint(self._bookkeeping):
            return True
        live = Liveness(self.program).by_block
        returns = (block for block, call in self._blocks.calls.items() if call.callee.can_yield)
        return any(live[block] & self._tainted for block in (*blocks, *returns))
