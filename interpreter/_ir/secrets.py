"""Which locals may hold something that a seat has not seen, and which of them matter at each stop."""

from functools import cached_property
from typing import NamedTuple

from .code import Blocks, Break, Code, Copy, Fail, Goto, Loop, Note, Statement, Store, Wait, inputs, output, walk
from .expr import Area, Var

Locals = frozenset[Var | Area]
_Guards = frozenset[Statement]


class AtStop(NamedTuple):
    dead: list[Var | Area]
    secrets: Locals


class Secrets:
    """A local is secret if a secret flows into it, or decides whether it is set. So is a `guarded` note.

    A guard is a branch or a loop that a secret steers. It holds across a draw, which nobody sees, but not across a
    decision, since everyone sees what is asked.
    """

    def __init__(self, blocks: Blocks) -> None:
        self.blocks = blocks
        self.guarded_draws: set[int] = set()
        """The stops at which a secret decides that there is a draw."""
        self._kept = set(blocks.kept)
        self._tainted: set[object] = set()
        self._inputs: dict[Statement, list[Var | Area]] = {}
        self._on_entry = [_Guards()] * len(blocks.code)
        self._exits: dict[Statement, _Guards] = {}
        """The loops that a guard may end. It guards the rest of those on every path, not only the one that leaves."""
        self._stale = set(range(len(blocks.code)))
        relied_on: list[set[object]] = [set() for _ in blocks.code]
        while self._stale:
            for number in sorted(self._stale):
                self._stale.remove(number)
                relied_on[number] = set()
                self._visit(blocks.code[number], self._on_entry[number], relied_on[number])
            self._stale.update(number for number, clean in enumerate(relied_on) if not self._tainted.isdisjoint(clean))

    def _visit(self, code: Code, guards: _Guards, clean: set[object]) -> _Guards:
        """Gives the loops that a secret may have left on the way, which guard all that follows in them.

        `clean` gathers what was taken to be no secret: if it turns out to be one, the code is visited again.
        """
        tainted, left = self._tainted, _Guards()
        for statement in code:
            if isinstance(statement, Note):
                told = inputs(statement, skip_public=True) if statement.topic == "source" else []
                statement.guarded = bool(guards) or any(local.secret or local in tainted for local in told)
                clean.update(() if statement.guarded else told)
            elif isinstance(statement, Goto):
                if guards and statement.leaves:
                    left |= {statement.leaves}
                    self._may_leave(guards, statement.leaves)
                self._go_on(statement.block, guards)
            elif not isinstance(statement, Fail):
                if (read := self._inputs.get(statement)) is None:
                    read = self._inputs[statement] = inputs(statement, skip_public=True)
                    tainted.update([local for local in read if local.secret])
                hidden = bool(guards) or statement in tainted or not tainted.isdisjoint(read)
                if not hidden:
                    clean.update(read, (statement,))
                written = output(statement)
                if written and (hidden or written.secret) and (written.address is None or written in self._kept):
                    tainted.add(written)
                if hidden and isinstance(statement, Break):
                    tainted.add(statement.loop)
                if guards and isinstance(statement, Wait) and statement.is_draw:
                    self.guarded_draws.add(statement.stop)
                    self._go_on(self.blocks.resumes[statement.stop], guards)
                inner = guards | {statement} if hidden and statement.blocks else guards
                for block in statement.blocks:
                    if inside := self._visit(block, inner, clean):
                        left, guards = left | inside, guards | inside
                        tainted.update([statement] if isinstance(statement, Loop) else ())
        return left

    def _may_leave(self, guards: _Guards, loop: Loop) -> None:
        for guard in guards - {loop}:
            if loop not in (exits := self._exits.get(guard, _Guards())):
                self._exits[guard] = exits | {loop}
                self._stale.update(number for number, within in enumerate(self.blocks.within) if loop in within)

    def _go_on(self, block: int, guards: _Guards) -> None:
        while (more := guards.union(*(self._exits.get(guard, ()) for guard in guards))) != guards:
            guards = more
        if new := (guards & self.blocks.within[block]) - self._on_entry[block]:
            self._on_entry[block] |= new
            self._stale.add(block)

    def offers_read(self, stop: int) -> str | None:
        """Whether a stop's offers read secret "locals" or only secret "state"."""
        code = list(walk(self.blocks.code[self.blocks.offers[stop]]))
        read = {local for statement in code for local in self._inputs.get(statement, ()) if local in self._tainted}
        read -= {output(statement) for statement in code}
        is_whole = any(isinstance(statement, Wait) for statement in code)
        return "locals" if read & self._kept or not is_whole else "state" if read else None

    @cached_property
    def at_stop(self) -> dict[int, AtStop]:
        live = _Liveness(self.blocks).solve()
        return {
            stop: AtStop([local for local in self.blocks.kept if local not in live[block]], live[block] & self._tainted)
            for stop, block in self.blocks.offers.items()
        }


class _Liveness:
    def __init__(self, blocks: Blocks) -> None:
        self.blocks = blocks
        self.kept = frozenset(local for local in blocks.kept if not (isinstance(local, Var) and local.bookkeeping))
        self.live: list[Locals] = [frozenset()] * len(blocks.code)
        self.after: dict[Loop, Locals] = {}
        self.read: dict[Statement, Locals] = {}

    def solve(self) -> list[Locals]:
        before = None
        while before != self.live:
            before = list(self.live)
            for number in reversed(range(len(self.live))):
                self.live[number] = self.before(self.blocks.code[number], frozenset())
        return self.live

    def before(self, code: Code, live: Locals) -> Locals:
        for statement in reversed(code):
            if isinstance(statement, Note) and statement.topic != "show":
                continue
            if isinstance(statement, Fail):
                live = frozenset()
                continue
            if isinstance(statement, Goto | Wait):
                live = self.live[
                    statement.block if isinstance(statement, Goto) else self.blocks.resumes[statement.stop]
                ]
            elif isinstance(statement, Break):
                live = self.after[statement.loop]
            elif isinstance(statement, Loop):
                self.after[statement] = live
                live |= self.before(statement.blocks[0], live) - {statement.var}
            elif statement.blocks:
                live = self.before(statement.blocks[0], live) | self.before(statement.blocks[1], live)
            elif not isinstance(statement, Store | Copy):
                live -= {output(statement)}
            if statement not in self.read:
                self.read[statement] = self.kept.intersection(inputs(statement))
            live |= self.read[statement]
        return live
