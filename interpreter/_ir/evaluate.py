"""Runs code that reads no state, while lowering: this is how constants are worked out and tables are filled."""

from .code import Assign, Break, Clear, Code, Copy, Fail, If, Loop, Store
from .expr import MEANINGS, Area, Expr, Var


class Failed(Exception):
    def __init__(self, statement: Fail, values: list[object]) -> None:
        self.diagnostic = statement.explain(values)


class OutOfFuel(Exception):
    pass


def members(bits: int) -> list[int]:
    return [index for index, digit in enumerate(bin(bits)[:1:-1]) if digit == "1"]


class Evaluator:
    def __init__(self, fuel: int) -> None:
        self.fuel = fuel
        self.variables: dict[Expr, int] = {}
        self.areas: dict[Area, list[int]] = {}

    def cells(self, area: Area) -> list[int]:
        if area not in self.areas:
            self.areas[area] = list(area.values) if area.values is not None else [0] * area.size
        return self.areas[area]

    def value(self, expr: Expr) -> int:
        if expr.op == "const":
            return expr.lo
        if isinstance(expr, Var):
            return self.variables[expr]
        if expr.area:
            return (expr.area.values or self.cells(expr.area))[self.value(expr.args[0])]
        return int(MEANINGS[expr.op](*[self.value(arg) for arg in expr.args]))

    def shown(self, expr: Expr) -> object:
        if expr.op == "cells" and expr.area:
            start = self.value(expr.args[0])
            return self.cells(expr.area)[start : start + expr.args[1].lo]
        return self.variables.get(expr, 0) if isinstance(expr, Var) else self.value(expr)

    def run(self, code: Code) -> Loop | None:
        """Gives the loop that a `Break` leaves."""
        self.fuel -= len(code) + 1
        if self.fuel < 0:
            raise OutOfFuel
        for statement in code:
            if isinstance(statement, Fail):
                raise Failed(statement, [self.shown(expr) for expr in statement.exprs])
            values = [self.value(expr) for expr in statement.exprs]
            left = None
            if isinstance(statement, Assign):
                self.variables[statement.var] = values[0]
            elif isinstance(statement, If):
                left = self.run(statement.blocks[0 if values[0] else 1])
            elif isinstance(statement, Loop):
                left = self.loop(statement, values)
            elif isinstance(statement, Break):
                left = statement.loop
            elif isinstance(statement, Store):
                self.cells(statement.area)[values[0]] = values[1]
            elif isinstance(statement, Clear):
                self.areas.pop(statement.area, None)
            elif isinstance(statement, Copy):
                start, source, count = values
                self.cells(statement.area)[start : start + count] = self.cells(statement.source)[
                    source : source + count
                ]
            if left:
                return left
        return None

    def loop(self, loop: Loop, values: list[int]) -> Loop | None:
        turns = {"once": range(1), "ever": range(1 << 62)}.get(loop.over)
        for value in turns or (range(values[0], values[1] + 1) if loop.over == "range" else members(values[0])):
            if loop.var:
                self.variables[loop.var] = value
            if left := self.run(loop.blocks[0]):
                return None if left is loop else left
        return None
