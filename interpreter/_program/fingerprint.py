"""A digest of all that gives a program's memory its meaning."""

import hashlib
from collections.abc import Iterator

from .._base import limits
from . import code as ir
from .expr import Area, Expr, Var
from .program import Program


def fingerprint(program: Program) -> str:
    """Two programs have the same fingerprint only if a memory of one is a valid memory of the other."""
    digest = hashlib.sha256()
    with limits.deep_stack():
        for fact in _Facts().of(program):
            digest.update(repr(fact).encode())
    return digest.hexdigest()[:32]


class _Facts:
    """Lists what is hashed. Objects are numbered in the order of first use, which is the same in every process."""

    def __init__(self) -> None:
        self._numbers: dict[object, int] = {}

    def of(self, program: Program) -> Iterator[object]:
        blocks = program.blocks
        layout = program.layout
        yield [int(cell) for cell in program.memory], sorted(layout.wide)
        yield sorted(blocks.offers.items()), sorted(blocks.resumes.items())
        for field, (area, stride, by_value) in layout.slots.items():
            yield field.name, area.address, stride, by_value and by_value.address
        for name, domains, first in program.signatures:
            yield name, first, [(domain.lo, domain.size) for domain in domains]
        for callee, entries in blocks.entries.items():
            yield sorted(entries.items())
            yield from self._parts(callee)
        for code in blocks.code:
            yield from self._code(code)
        for callee in blocks.functions:
            yield from self._parts(callee)
            for case, code in callee.cases.items():
                yield case
                yield from self._code(code)

    def _code(self, code: ir.Code) -> Iterator[object]:
        yield len(code)
        for statement in code:
            yield type(statement).__name__
            yield [getattr(statement, name, None) for name in ("over", "yield_point", "block", "back", "count")]
            others = (getattr(statement, name, None) for name in ("source", "callee", "loop"))
            yield from self._parts(statement.written, *statement.exprs, *others)
            if isinstance(statement, ir.Loop):
                yield from self._parts(statement)
            for block in statement.blocks:
                yield from self._code(block)

    def _parts(self, *parts: object) -> Iterator[object]:
        for part in parts:
            is_new = part not in self._numbers
            yield self._numbers.setdefault(part, len(self._numbers))
            if not is_new:
                continue
            match part:
                case Var():
                    yield part.address, int(part.lo), int(part.hi)
                case Expr():
                    yield part.op, int(part.lo), int(part.hi)
                    yield from self._parts(part.area, *part.args)
                case Area():
                    yield part.address, part.size, part.words, part.values
                case ir.Callee():
                    yield from self._parts(part.back, *part.params, *part.areas)
