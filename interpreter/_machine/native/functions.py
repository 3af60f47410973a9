"""A program as native functions: one for each routine, or several for a long one."""

from collections.abc import Iterator

from ..._program import code as ir
from ..._program.split import LARGEST_BLOCK, Blocks
from .statements import Links, Statements
from .text import Constants, Symbol, Text


class Functions:
    """A *part* holds blocks of one frame. It takes the entry to start at, and gives the next, STOPPED or FAILED.

    An entry is a block's number. After those come two for each stop: one makes its offers, and one resumes there.
    """

    def __init__(self, blocks: Blocks, constants: Constants) -> None:
        self.blocks = blocks
        self.constants = constants
        self.links = Links(self._cases, blocks.entries)
        self.first_stop = len(blocks.code)
        self._callees: dict[ir.Callee, dict[int, Symbol]] = {}
        self._queries = 0

    def query(self, code: ir.Code) -> Symbol:
        self._queries += 1
        Statements(text := Text(self.constants), self.links).block(code)
        return text.function(f"@query{self._queries}", ["%argument"])

    def parts(self) -> dict[int, Symbol]:
        """The part for each entry."""
        blocks, stretches = self.blocks, list(self._stretches())
        for callee in blocks.functions:  # innermost first, so that no long chain of calls is followed at once
            self._cases(callee)
        starts = {0, *blocks.calls, *(block for entries in blocks.entries.values() for block in entries.values())}
        for stretch in stretches:
            statements = (statement for block in stretch for statement in ir.walk(blocks.code[block]))
            starts.update(one.block for one in statements if isinstance(one, ir.Goto) and one.block not in stretch)
        entries: dict[int, list[int]] = {block: [block] for block in starts}
        for resumes, by_stop in enumerate((blocks.offers, blocks.resumes)):
            for stop, block in by_stop.items():
                entries.setdefault(block, []).extend([self.first_stop + 2 * stop + resumes] if stop >= 0 else [])
        parts: dict[int, Symbol] = {}
        for stretch in stretches:
            own = {entry: block for block in stretch for entry in entries.get(block, ())}
            parts |= dict.fromkeys(own, self._part(stretch, own))
        return parts

    def _stretches(self) -> Iterator[range]:
        for frame in self.blocks.frames:
            first, taken = frame.blocks.start, 0
            for block in frame.blocks:
                size = ir.size_of(self.blocks.code[block])
                if taken and taken + size > LARGEST_BLOCK:
                    yield range(first, block)
                    first, taken = block, 0
                taken += size
            yield range(first, frame.blocks.stop)

    def _part(self, stretch: range, entries: dict[int, int]) -> Symbol:
        text = Text(self.constants)
        statements = Statements(text, self.links, stretch)
        cases = " ".join(f"i64 {entry}, label %b{block}" for entry, block in entries.items())
        leave = f"switch i64 %entry, label %failed [{cases}]"
        for block in stretch:
            text.jump(leave, f"b{block}")
            statements.block(self.blocks.code[block])
            leave = "br label %failed"
        return text.function(f"@part{stretch.start}", ["%entry"])

    def _cases(self, callee: ir.Callee) -> dict[int, Symbol]:
        if callee not in self._callees:
            cases = self._callees[callee] = {}
            name = f"@routine{len(self._callees)}"
            for case, code in callee.cases.items():
                text, params = Text(self.constants), [f"%given{at}" for at in range(len(callee.params))]
                statements = Statements(text, self.links)
                for var, param in zip(callee.params, params, strict=True):
                    statements.put(var, param)
                statements.block(code)
                text.jump("ret i64 0")
                cases[case] = text.function(f"{name}_{case}", params)
        return self._callees[callee]
