"""A program as native functions: one for each routine, or several for a long one."""

from collections.abc import Iterator

from ..._program import code as ir
from ..._program.coroutines import LARGEST_BLOCK, Blocks
from .statements import CallTargets, NativeStatements
from .text import FunctionBody, ModuleConstants, Symbol


class NativeFunctions:
    """A *segment* is a function with some blocks of one frame.

    It takes the entry to start at, and returns the next entry, YIELDED or FAILED. An entry is a block's number.
    After those come two entries for each yield point: one lists its legal moves, and one resumes there.
    """

    def __init__(self, blocks: Blocks, constants: ModuleConstants) -> None:
        self.blocks = blocks
        self.constants = constants
        self.targets = CallTargets(self._cases, blocks.entries)
        self.first_yield_entry = len(blocks.code)
        self._callees: dict[ir.Callee, dict[int, Symbol]] = {}
        self._queries = 0

    def query(self, code: ir.Code) -> Symbol:
        self._queries += 1
        NativeStatements(llvm := FunctionBody(self.constants), self.targets).block(code)
        return llvm.function(f"@query{self._queries}", ["%argument"])

    def segments(self) -> dict[int, Symbol]:
        """The segment for each entry."""
        blocks = self.blocks
        block_ranges = list(self._block_ranges())
        for callee in blocks.functions:  # innermost first, so that compiling one does not recurse deeply
            self._cases(callee)
        starts = {0, *blocks.calls, *(block for entries in blocks.entries.values() for block in entries.values())}
        for block_range in block_ranges:
            statements = (statement for block in block_range for statement in ir.walk(blocks.code[block]))
            starts.update(one.block for one in statements if isinstance(one, ir.Goto) and one.block not in block_range)
        entries: dict[int, list[int]] = {block: [block] for block in starts}
        for offset, by_yield_point in ((0, blocks.offers), (1, blocks.resumes)):
            for yield_point, block in by_yield_point.items():
                of_block = entries.setdefault(block, [])
                if yield_point >= 0:
                    of_block.append(self.first_yield_entry + 2 * yield_point + offset)
        segments: dict[int, Symbol] = {}
        for block_range in block_ranges:
            own = {entry: block for block in block_range for entry in entries.get(block, ())}
            segments |= dict.fromkeys(own, self._segment(block_range, own))
        return segments

    def _block_ranges(self) -> Iterator[range]:
        for frame in self.blocks.frames:
            first = frame.blocks.start
            taken = 0
            for block in frame.blocks:
                size = ir.size_of(self.blocks.code[block])
                if taken and taken + size > LARGEST_BLOCK:
                    yield range(first, block)
                    first = block
                    taken = 0
                taken += size
            yield range(first, frame.blocks.stop)

    def _segment(self, block_range: range, entries: dict[int, int]) -> Symbol:
        llvm = FunctionBody(self.constants)
        statements = NativeStatements(llvm, self.targets, block_range)
        cases = " ".join(f"i64 {entry}, label %b{block}" for entry, block in entries.items())
        leave = f"switch i64 %entry, label %failed [{cases}]"
        for block in block_range:
            llvm.jump(leave, f"b{block}")
            statements.block(self.blocks.code[block])
            leave = "br label %failed"
        return llvm.function(f"@segment{block_range.start}", ["%entry"])

    def _cases(self, callee: ir.Callee) -> dict[int, Symbol]:
        if callee not in self._callees:
            cases = self._callees[callee] = {}
            name = f"@routine{len(self._callees)}"
            for case, code in callee.cases.items():
                llvm = FunctionBody(self.constants)
                params = [f"%given{at}" for at in range(len(callee.params))]
                statements = NativeStatements(llvm, self.targets)
                for var, param in zip(callee.params, params, strict=True):
                    statements.put(var, param)
                statements.block(code)
                llvm.jump("ret i64 0")
                cases[case] = llvm.function(f"{name}_{case}", params)
        return self._callees[callee]
