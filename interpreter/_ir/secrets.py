"""Which locals matter at each stop, and which of those may hold something that a seat has not seen."""

from typing import NamedTuple

from .code import Blocks, Break, Code, Copy, Fail, Goto, Loop, Note, Store, Wait, inputs, output, walk
from .expr import Area, Var

Locals = frozenset[Var | Area]


class AtStop(NamedTuple):
    dead: list[Var | Area]
    secrets: Locals
    offers_read_secrets: bool


def analyse(blocks: Blocks) -> dict[int, AtStop]:
    secret, live = _secret_locals(blocks), _Liveness(blocks).solve()
    return {
        stop: AtStop([local for local in blocks.kept if local not in live[block]], live[block] & secret, _reads_secrets(blocks.code[block], secret))
        for stop, block in blocks.offers.items()
    }


def _reads_secrets(code: Code, secret: set[object]) -> bool:
    """Offers that go on in another block are taken to."""
    return not any(isinstance(statement, Wait) for statement in walk(code)) or any(
        local.secret or local in secret
        for statement in walk(code)
        if not isinstance(statement, Fail | Note)
        for local in inputs(statement, skip_public=True)
    )


def _secret_locals(blocks: Blocks) -> set[object]:
    """A local is secret if a secret flows into it, or decides whether it is set."""
    secret: set[object] = set()

    def visit(code: Code, guarded: bool) -> None:
        for statement in code:
            hidden = guarded or statement in secret
            if isinstance(statement, Note):
                statement.guarded = guarded
            hidden = hidden or any(local.secret or local in secret for local in inputs(statement, skip_public=True))
            written = output(statement)
            if written and (hidden or written.secret) and (written.address is None or written in kept):
                secret.add(written)
            if isinstance(statement, Break) and hidden:
                secret.add(statement.loop)
            for block in statement.blocks:
                visit(block, hidden)

    kept, known = set(blocks.kept), -1
    while known < len(secret):
        known = len(secret)
        for block in blocks.code:
            visit(block, False)
    return secret


class _Liveness:
    def __init__(self, blocks: Blocks) -> None:
        self.blocks = blocks
        self.kept = frozenset(local for local in blocks.kept if not (isinstance(local, Var) and local.bookkeeping))
        self.live: list[Locals] = [frozenset()] * len(blocks.code)
        self.after: dict[Loop, Locals] = {}

    def solve(self) -> list[Locals]:
        before = None
        while before != self.live:
            before = list(self.live)
            for number in reversed(range(len(self.live))):
                self.live[number] = self.before(self.blocks.code[number], frozenset())
        return self.live

    def before(self, code: Code, live: Locals) -> Locals:
        for statement in reversed(code):
            if isinstance(statement, Note):
                continue
            if isinstance(statement, Fail):
                live = frozenset()
                continue
            if isinstance(statement, Goto | Wait):
                live = self.live[statement.block if isinstance(statement, Goto) else self.blocks.resumes[statement.stop]]
            elif isinstance(statement, Break):
                live = self.after[statement.loop]
            elif isinstance(statement, Loop):
                self.after[statement] = live
                live |= self.before(statement.blocks[0], live) - {statement.var}
            elif statement.blocks:
                live = self.before(statement.blocks[0], live) | self.before(statement.blocks[1], live)
            elif not isinstance(statement, Store | Copy):
                live -= {output(statement)}
            live |= self.kept.intersection(inputs(statement))
        return live
