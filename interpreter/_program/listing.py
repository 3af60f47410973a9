"""A lowered program as text, for `charon show --ir`."""

from collections.abc import Iterator
from typing import assert_never

from . import code as ir
from . import trace_events
from .expr import Area, Expr, Var
from .program import Program

_INFIX = {
    "add": "+", "sub": "-", "mul": "*", "div": "/", "mod": "%", "eq": "==", "ne": "!=", "lt": "<", "le": "<=",
    "and": "and", "or": "or", "both": "&", "either": "|", "except": "&~",
}  # fmt: skip
_HEADER = ("yield_point", "seat", "answer", "manual", "ticks", "moves", "random")
_LONGEST_TABLE_SHOWN = 16
_LARGEST_DECIMAL = 1 << 32


def listing(program: Program) -> str:
    """The state's layout, the move numbers, the blocks and the functions. Trace events are left out."""
    return "\n".join(_Listing(program).lines()) + "\n"


def _number(value: int) -> str:
    """A large number is usually a bit set, so it is written in hexadecimal."""
    return hex(value) if value > _LARGEST_DECIMAL else str(int(value))


class _Listing:
    def __init__(self, program: Program) -> None:
        self.program = program
        layout = program.layout
        self._names: dict[object, str] = {layout.scores: "scores", layout.ranks: "ranks", layout.wins: "wins"}
        self._names[layout.payoffs] = "payoffs"
        for field, slot in layout.slots.items():
            name = f"{field.owner.name}.{field.name}" if field.owner else field.name
            self._names[slot.area] = name
            if slot.by_value:
                self._names[slot.by_value] = f"{name}.by_value"
        self._state = [area for area in self._names if isinstance(area, Area)]
        self._counts: dict[str, int] = {}

    def _name(self, thing: object, prefix: str) -> str:
        if thing not in self._names:
            self._counts[prefix] = self._counts.get(prefix, 0) + 1
            self._names[thing] = f"{prefix}{self._counts[prefix]}"
        return self._names[thing]

    def lines(self) -> Iterator[str]:
        program = self.program
        blocks = self.program.blocks
        yield f"state: {program.layout.size} cells"
        for area in sorted(self._state, key=lambda area: area.address or 0):
            yield f"  {self._names[area]}: {area.size * area.words} from {area.address}"
        yield "moves:"
        for signature in program.signatures:
            domains = ", ".join(f"{one.type} {one.lo}..{one.lo + one.size - 1}" for one in signature.domains)
            yield f"  {signature.name}({domains}): from {signature.first}"
        entries = {block: (callee, case) for callee, cases in blocks.entries.items() for case, block in cases.items()}
        roles = {block: f", the moves of yield {yield_point}" for yield_point, block in blocks.offers.items()}
        roles |= {block: f", after yield {yield_point}" for yield_point, block in blocks.resumes.items()}
        for number, code in enumerate(blocks.code):
            if number in entries:
                yield self._heading("coroutine", *entries[number])
            yield f"block {number}{roles.get(number, '')}:"
            yield from self._block(code, 1)
        for callee in blocks.functions:
            for case, code in callee.cases.items():
                yield self._heading("function", callee, case)
                yield from self._block(code, 1)
        for table, name in self._names.items():
            if isinstance(table, Area) and table.values is not None:
                values = [_number(value) for value in table.values[:_LONGEST_TABLE_SHOWN]]
                rest = len(table.values) - len(values)
                yield f"{name}: {' '.join(values)}" + (f" and {rest} more" if rest else "")

    def _heading(self, sort: str, callee: ir.Callee, case: int) -> str:
        return f"{sort} {self._name(callee, 'f')}[{case}]({', '.join(map(self._expr, callee.params))}):"

    def _block(self, code: ir.Code, depth: int) -> Iterator[str]:
        indent = "  " * depth
        for statement in code:
            if text := self._statement(statement):
                yield indent + text
            for position, inner in enumerate(statement.blocks):
                lines = list(self._block(inner, depth + 1))
                if position and lines:
                    yield f"{indent}else:"
                yield from lines

    def _statement(self, statement: ir.Statement) -> str:
        if isinstance(statement, ir.Trace):
            return self._comment(statement.topic)
        args = [] if isinstance(statement, ir.Fail) else [self._expr(expr) for expr in statement.exprs]
        match statement:
            case ir.Assign():
                return f"{self._expr(statement.var)} = {args[0]}"
            case ir.Random():
                return f"{self._expr(statement.var)} = random({', '.join(args)})"
            case ir.Store():
                return f"{self._cell(statement.area, statement.exprs[0])} = {args[1]}"
            case ir.Clear():
                return f"clear {statement.count} of {self._area(statement.area)}"
            case ir.Copy():
                source, target = self._area(statement.source), self._area(statement.area)
                return f"copy {args[2]} from {source}[{args[1]}] to {target}[{args[0]}]"
            case ir.If():
                return f"if {args[0]}:"
            case ir.Loop():
                label = f"{self._name(statement, 'loop')}: " if statement.is_left else ""
                if statement.var:
                    return f"{label}for {self._expr(statement.var)} in {statement.over}({', '.join(args)}):"
                return f"{label}{'forever' if statement.over == 'ever' else 'once'}:"
            case ir.Break():
                return f"break {self._name(statement.loop, 'loop')}"
            case ir.AddLegalMoves():
                return f"outcome {args[0]} weight {args[1]}" if statement.is_outcome else f"legal {args[0]} + {args[1]}"
            case ir.BeginYield():
                return f"prepare yield {statement.yield_point}"
            case ir.Yield():
                seats = {str(ir.CHANCE): "chance", str(ir.OVER): "the end"}
                return f"yield {statement.yield_point} to {seats.get(args[0], f'seat {args[0]}')}"
            case ir.Goto():
                return f"goto {statement.block}"
            case ir.Call():
                result = f"{self._expr(statement.var)} = " if statement.var else ""
                return f"{result}{self._call(statement.callee, args)}"
            case ir.Enter():
                return f"enter {self._call(statement.callee, args)}, then block {statement.back}"
            case ir.Return():
                return f"return {args[0]}"
            case ir.GoBack():
                return "return to the caller's block"
            case ir.Fail():
                return "fail"
            case _:
                assert_never(statement)

    def _comment(self, topic: trace_events.TraceEvent) -> str:
        if not isinstance(topic, trace_events.LineRuns):
            return ""
        return f"# line {topic.span.position[1]}: {topic.span.text.splitlines()[0].strip() if topic.span.text else ''}"

    def _call(self, callee: ir.Callee, args: list[str]) -> str:
        return f"{self._name(callee, 'f')}[{args[0]}]({', '.join(args[1:])})"

    def _area(self, area: Area) -> str:
        return self._name(area, "array" if area.values is None else "table")

    def _cell(self, area: Area, index: Expr) -> str:
        if area is ir.HEADER and index.is_const:
            return f"${_HEADER[index.lo]}"
        return f"{self._area(area)}[{self._expr(index)}]"

    def _expr(self, expr: Expr, is_operand: bool = False) -> str:
        if expr.is_const:
            return _number(expr.lo)
        if isinstance(expr, Var):
            return self._name(expr, "v")
        if expr.area:
            return self._cell(expr.area, expr.args[0])
        if expr.op in ("same", "public"):
            return self._expr(expr.args[0], is_operand)
        if expr.op in _INFIX:
            text = f" {_INFIX[expr.op]} ".join(self._expr(arg, is_operand=True) for arg in expr.args)
            return f"({text})" if is_operand else text
        return f"{expr.op}({', '.join(map(self._expr, expr.args))})"
