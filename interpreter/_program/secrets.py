"""Which locals may hold something that a seat has not seen, and which of them matter at each stop."""

from collections import Counter
from functools import cached_property
from typing import Literal

from . import code as ir
from .expr import Area, Var
from .liveness import Liveness
from .notes import Enters, ShowsFrom
from .program import Program

_Guards = frozenset[ir.Statement]
_NAMING = (ShowsFrom, Enters)
"""The notes whose value, a holder or an owner, is told to every seat."""
_CALLED = ir.Mark(-1)
"""Stands, inside a routine, for the guards round a call of it."""


def _branches(guards: _Guards) -> _Guards:
    return frozenset(guard for guard in guards if not isinstance(guard, ir.Loop))


class Secrets:
    """A local is secret if a secret flows into it, or decides whether it is set. So is a guarded note.

    A guard is a branch or a loop that a secret steers. It holds across a draw, which nobody sees. A move shows
    where the game is, and so ends it, unless the move is also offered in another place.

    A routine is looked at once for all its callers: an argument is secret if any caller passes a secret, and its code
    is guarded if any call is. Arguments are copies, so only two things go back to a caller: whether a function reads a
    secret, and whether a procedure can return without a decision.
    """

    def __init__(self, program: Program) -> None:
        self.program = program
        self.guarded_notes: set[ir.Note] = set()
        """Those of which something hidden decides that they run or whom they name."""
        self.guarded_questions: set[int] = set()
        """The decisions of which a secret decides that they are asked."""
        self._asking_guards: set[ir.Statement] = set()
        """The guards that hold a decision."""
        self._blocks = blocks = program.blocks
        self._tainted: set[object] = set()
        self._inputs: dict[ir.Statement, list[Var | Area]] = {}
        self._secrets_read: dict[ir.Callee, list[Var | Area]] = {}
        self._silent: dict[ir.Callee, bool] = {}
        self._exits: dict[ir.Statement, _Guards] = {}
        """The loops that a guard may end. It guards the rest of those on every path, not only the one that leaves."""
        # A routine that is not framed is numbered after the blocks, and looked at as if it were one.
        self._code, self._numbers = list(blocks.code), dict[ir.Callee, range]()
        for callee in (callee for callee in blocks.functions if not callee.is_pure):
            self._numbers[callee] = range(len(self._code), len(self._code) + len(callee.cases))
            self._code += callee.cases.values()
        self._on_entry = [_Guards()] * len(self._code)
        self._stale = set(range(len(self._code)))
        relied_on: list[set[object]] = [set() for _ in self._code]
        while self._stale:
            for number in sorted(self._stale):
                self._stale.remove(number)
                relied_on[number] = set()
                self._visit(self._code[number], self._on_entry[number], relied_on[number])
            self._stale.update(number for number, clean in enumerate(relied_on) if not self._tainted.isdisjoint(clean))

    def _visit(self, code: ir.Code, guards: _Guards, clean: set[object]) -> _Guards:
        """Gives the loops that a secret may have left on the way, which guard all that follows in them.

        `clean` gathers what was taken to be no secret: if it turns out to be one, the code is visited again.
        """
        left = _Guards()
        for statement in code:
            if isinstance(statement, ir.Note):
                told = ir.inputs(statement, skip_public=True) if isinstance(statement.topic, _NAMING) else []
                if guards or self._is_secret(told, clean):
                    self.guarded_notes.add(statement)
            elif isinstance(statement, ir.Goto):
                if guards and statement.leaves:
                    left |= {statement.leaves}
                    self._may_leave(guards, statement.leaves)
                self._go_on(statement.block, guards)
            elif isinstance(statement, ir.Enter | ir.Call) and not statement.callee.is_pure:
                self._call(statement, guards, clean)
            elif not isinstance(statement, ir.Fail | ir.GoBack):
                inside = self._follow(statement, guards, clean)
                left, guards = left | inside, guards | inside
        return left

    def _follow(self, statement: ir.Statement, guards: _Guards, clean: set[object]) -> _Guards:
        tainted = self._tainted
        if (read := self._inputs.get(statement)) is None:
            read = self._inputs[statement] = self._read_by(statement)
            tainted.update([local for local in read if local.secret])
        hidden = bool(guards) or statement in tainted or not tainted.isdisjoint(read)
        if not hidden:
            clean.update(read, (statement,))
        written = statement.written
        if written and (hidden or written.secret) and (written.address is None or written in self.program.kept):
            tainted.add(written)
        if hidden and isinstance(statement, ir.Break):
            tainted.add(statement.loop)
        if guards and isinstance(statement, ir.Wait) and statement.stop >= 0:
            self._wait(statement, guards)
        left, inner = _Guards(), guards | {statement} if hidden and statement.blocks else guards
        for block in statement.blocks:
            left |= self._visit(block, inner, clean)
        if left and isinstance(statement, ir.Loop):
            tainted.add(statement)
        return left

    def _wait(self, wait: ir.Wait, guards: _Guards) -> None:
        if wait.is_draw:
            self._go_on(self._blocks.resumes[wait.stop], guards)
            return
        self.guarded_questions.add(wait.stop)
        self._asking_guards |= guards
        stop = self.program.stops[wait.stop]
        if any(self._places_of_option[name] > 1 for name in stop.options):
            self._go_on(self._blocks.resumes[wait.stop], _branches(guards))

    @cached_property
    def _places_of_option(self) -> Counter[str]:
        return Counter(name for stop in self.program.stops if not stop.continues for name in set(stop.options))

    @cached_property
    def _places_of_call(self) -> Counter[ir.Callee]:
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
            used = (one for one in inside if not isinstance(one, ir.Fail | ir.Note))
            self._secrets_read[callee] = list({local for one in used for local in self._read_by(one) if local.secret})
        return read + self._secrets_read[callee]

    def _call(self, call: ir.Enter | ir.Call, guards: _Guards, clean: set[object]) -> None:
        callee = call.callee
        self._asking_guards.update(guards if callee.can_stop else ())
        is_chosen, *are_secret = (self._is_secret(ir.reads([expr], skip_public=True), clean) for expr in call.exprs)
        self._tainted.update(param for param, is_secret in zip(callee.params, are_secret, strict=True) if is_secret)
        if (guards or is_chosen) and callee not in self._tainted:
            self._tainted.add(callee)
            for entry in self._blocks.entries[callee].values() if callee.is_framed else self._numbers[callee]:
                self._on_entry[entry] |= {_CALLED}
                self._stale.add(entry)
        if isinstance(call, ir.Enter) and guards and self._is_silent(callee):
            self._go_on(call.back, guards)
        elif isinstance(call, ir.Enter) and self._places_of_call[callee] > 1:
            self._go_on(call.back, _branches(guards))

    def _is_silent(self, callee: ir.Callee) -> bool:
        """Whether it can return with no decision on the way."""
        if callee not in self._silent:
            self._silent[callee] = True  # the cautious answer, should it call itself
            self._silent[callee] = any(map(self._returns_silently, self._blocks.entries[callee].values()))
        return self._silent[callee]

    def _returns_silently(self, entry: int) -> bool:
        waiting, seen = [entry], {entry}
        while waiting:
            for statement in ir.walk(self._code[waiting.pop()]):
                match statement:
                    case ir.GoBack():
                        return True
                    case ir.Goto():
                        following = statement.block
                    case ir.Wait(is_draw=True):
                        following = self._blocks.resumes[statement.stop]
                    case ir.Enter() if self._is_silent(statement.callee):
                        following = statement.back
                    case _:
                        continue
                if following not in seen and following in self._blocks.frame_of[entry].blocks:
                    seen.add(following)
                    waiting.append(following)
        return False

    def _may_leave(self, guards: _Guards, loop: ir.Loop) -> None:
        for guard in guards - {loop, _CALLED}:
            if loop not in (exits := self._exits.get(guard, _Guards())):
                self._exits[guard] = exits | {loop}
                self._stale.update(self._blocks_within[loop])

    @cached_property
    def _blocks_within(self) -> dict[ir.Statement, list[int]]:
        found: dict[ir.Statement, list[int]] = {}
        for number, within in enumerate(self._blocks.within):
            for statement in within:
                found.setdefault(statement, []).append(number)
        return found

    def _go_on(self, block: int, guards: _Guards) -> None:
        while (more := guards.union(*(self._exits.get(guard, ()) for guard in guards))) != guards:
            guards = more
        holding = guards & self._blocks.within[block]
        if _CALLED in guards and self._blocks.frame_of[block].callee:
            holding |= {_CALLED}
        if new := holding - self._on_entry[block]:
            self._on_entry[block] |= new
            self._stale.add(block)

    def is_secret(self, local: Var | Area) -> bool:
        return local.secret or local in self._tainted

    @cached_property
    def unplaced_questions(self) -> set[int]:
        """The decisions at which a seat may not know how far the loops and calls have got.

        A move ends a guard, but does not tell in which turn of a loop round it the secret let the game in.
        """
        blocks, guards = self._blocks, self._asking_guards
        guards = guards.union(*(self._exits.get(guard, ()) for guard in guards))
        stops = {block: stop for stop, block in blocks.offers.items() if not self.program.stops[stop].drawn}
        unplaced: set[ir.Callee | None] = {callee for callee in blocks.entries if callee in self._tainted}
        found, idling, size = set(self.guarded_questions), set[ir.Callee | None](), -1
        while size < (size := len(unplaced) + len(idling)):
            for block in (*blocks.calls, *stops):
                callee = blocks.frame_of[block].callee
                is_unplaced = callee in unplaced or any(isinstance(one, ir.If) for one in guards & blocks.within[block])
                can_idle = callee in idling  # whether the nearest loop can go round with no move
                for loop in blocks.loops[block]:
                    is_unplaced, can_idle = is_unplaced or can_idle and loop in guards, not loop.always_asks
                if call := blocks.calls.get(block):
                    unplaced.update([call.callee] if is_unplaced else [])
                    idling.update([call.callee] if can_idle else [])
                elif is_unplaced:
                    found.add(stops[block])
        return found

    def offers_read(self, stop: int) -> Literal["locals", "state"] | None:
        """Whether a stop's offers read secret locals, or only secret state."""
        code = list(ir.walk(self._code[self._blocks.offers[stop]]))
        read = {local for statement in code for local in self._inputs.get(statement, ()) if local in self._tainted}
        read -= {statement.written for statement in code}
        is_whole = any(isinstance(statement, ir.Wait) for statement in code)
        return "locals" if read & self.program.kept or not is_whole else "state" if read else None

    @cached_property
    def outlive_a_stop(self) -> bool:
        """Whether any stop can find a secret in a local."""
        live = Liveness(self.program).by_block
        returns = (block for block, call in self._blocks.calls.items() if call.callee.can_stop)
        return any(live[block] & self._tainted for block in (*self._blocks.offers.values(), *returns))
