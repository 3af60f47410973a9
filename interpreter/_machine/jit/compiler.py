"""Compiles kernels: see `intrinsics.py`. A name has the type of its first value, and a dataclass is a row of words."""

import ast
import inspect
import struct
import textwrap
from collections.abc import Callable, Mapping
from dataclasses import fields
from functools import cache, partial
from typing import Any, NamedTuple, get_args, get_origin, get_type_hints

from ..native.text import FunctionBody, ModuleConstants
from . import intrinsics


class _Type(NamedTuple):
    """`of` is what an array holds, and `record` the class of a dataclass."""

    name: str
    llvm: str
    of: "_Type | None" = None
    record: type | None = None


INT, FLOAT = _Type("int", "i64"), _Type("float", "float")
_LANES, _FLOAT_LANES = _Type("lanes", "<16 x i32>"), _Type("floatlanes", "<16 x float>")
_BYTE = _Type("byte", "i8")
_DECLARED: dict[object, _Type] = {
    int: INT,
    bool: INT,
    float: FLOAT,
    intrinsics.Cells: _Type("cells", "ptr", INT),
    intrinsics.Floats: _Type("floats", "ptr", FLOAT),
    intrinsics.Flags: _Type("flags", "ptr", _BYTE),
    intrinsics.Rows: _Type("rows", "ptr", _LANES),
    intrinsics.FloatRows: _Type("floatrows", "ptr", _FLOAT_LANES),
}
_WIDENING = (INT, FLOAT, _LANES, _FLOAT_LANES)
_GIVEN = {"where_positive": _FLOAT_LANES, "root": _FLOAT_LANES, "float_positive_dot": FLOAT}
"""By the functions of intrinsics.ll that give no whole number."""
_OPERATIONS = {
    ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "div", ast.BitAnd: "and", ast.BitOr: "or",
    ast.BitXor: "xor", ast.LShift: "shl", ast.RShift: "ashr", ast.FloorDiv: "floor_div", ast.Mod: "floor_mod",
}  # fmt: skip
_INTRINSICS = {INT: "s{}.i64", _LANES: "s{}.v16i32", FLOAT: "{}num.f32", _FLOAT_LANES: "{}num.v16f32"}
"""For `min` and `max`."""
_LONGEST_INLINED = 150
_RELATIONS = {ast.Eq: "eq", ast.NotEq: "ne", ast.Lt: "lt", ast.LtE: "le", ast.Gt: "gt", ast.GtE: "ge"}


class _Value(NamedTuple):
    text: str
    type: _Type


@cache
def field_types(record: Any) -> dict[str, Any]:
    hints = get_type_hints(record, include_extras=True)
    return {field.name: hints[field.name] for field in fields(record)}


def virtual_methods(record: type) -> list[str]:
    """The abstract methods of its interface. Their addresses lie before an instance's fields, the first nearest."""
    interface = next((base for base in reversed(record.__mro__) if inspect.isabstract(base)), None)
    return sorted(getattr(interface, "__abstractmethods__", ()))


def parameter_hints(method: Callable[..., Any]) -> list[Any]:
    return [hint for name, hint in get_type_hints(method, include_extras=True).items() if name != "return"]


class Module:
    """`stand_ins` has the one class to compile for an abstract one, and `given` the functions of intrinsics.ll."""

    def __init__(self, stand_ins: Mapping[type, type], given: set[object]) -> None:
        self.stand_ins = stand_ins
        self.given = given
        self.definitions: list[str] = []
        self._compiled: dict[object, tuple[str, _Type]] = {}

    def type_of(self, declared: Any) -> _Type:
        if declared in _DECLARED:
            return _DECLARED[declared]
        if get_origin(declared) is list:
            entry = self.type_of(get_args(declared)[0])
            return _Type(f"{entry.name}s", "ptr", entry)
        record = self.stand_ins.get(declared, declared)
        return _Type(record.__name__, "ptr", record=record)

    def function(
        self, function: Callable[..., Any], types: tuple[_Type, ...], is_entry: bool = False
    ) -> tuple[str, _Type]:
        """Its name, and what it gives."""
        name = ".".join([f"@{function.__name__}", *(type_.name for type_ in types)])
        if function in self.given:
            return name, _GIVEN.get(function.__name__, INT)
        if (function, types) not in self._compiled:
            tree = ast.parse(textwrap.dedent(inspect.getsource(function))).body[0]
            assert isinstance(tree, ast.FunctionDef)
            body = _Function(self, function.__globals__)
            self.definitions.append(body.define(name, tree, types, is_entry))
            self._compiled[function, types] = name, body.gives or INT
        return self._compiled[function, types]


class _Function:
    def __init__(self, module: Module, names: Mapping[str, Any]) -> None:
        self.module = module
        self.names = names
        self.text = FunctionBody(ModuleConstants(0))
        self.gives: _Type | None = None
        self._homes: dict[str, _Value] = {}
        self._loops: list[tuple[str, str]] = []

    def define(self, name: str, tree: ast.FunctionDef, types: tuple[_Type, ...], is_entry: bool) -> str:
        params = [_Value(f"%given{at}", type_) for at, type_ in enumerate(types)]
        for arg, param in zip(tree.args.args, params, strict=True):
            self._assign(ast.Name(arg.arg), param)
        self._block(tree.body)
        gives, listed = (self.gives or INT).llvm, ", ".join(f"{param.type.llvm} {param.text}" for param in params)
        homes = [f"{home.text} = alloca {home.type.llvm}" for home in self._homes.values()]
        inlined = "alwaysinline" if len(self.text.lines) < _LONGEST_INLINED and not is_entry else "noinline"
        head = f"define {'' if is_entry else 'private'} {gives} {name}({listed}) {inlined} nounwind {{"
        return "\n".join([head, *homes, *self.text.lines, f"ret {gives} zeroinitializer", "}"])

    def _block(self, statements: list[ast.stmt]) -> None:
        text = self.text
        for statement in statements:
            match statement:
                case ast.Assign(targets=[ast.Tuple(elts=targets)], value=ast.Tuple(elts=values)):
                    for target, value in zip(targets, list(map(self._value, values)), strict=True):
                        self._assign(target, value)
                case ast.Assign(targets=[target]):
                    self._assign(target, self._value(statement.value))
                case ast.AugAssign():
                    place = self._place(statement.target)
                    self._store(place, self._arithmetic(statement.op, self._load(place), self._value(statement.value)))
                case ast.If():
                    self._branch(
                        statement.test, partial(self._block, statement.body), partial(self._block, statement.orelse)
                    )
                case ast.While(orelse=[]):
                    self._loop(partial(self._test, statement.test), partial(self._block, statement.body))
                case ast.For(target=ast.Name(id=name), iter=ast.Call(func=ast.Name(id="range"), args=args), orelse=[]):
                    self._count(name, args, statement.body)
                case ast.Break() | ast.Continue():
                    text.jump(f"br label %{self._loops[-1][isinstance(statement, ast.Break)]}")
                case ast.Return():
                    result = self._value(statement.value or ast.Constant(0))
                    self.gives = self.gives or result.type
                    text.jump(f"ret {self.gives.llvm} {self._as(result, self.gives)}")
                case ast.Expr(value=ast.Constant()):
                    pass
                case ast.Expr():
                    self._value(statement.value)
                case _:
                    raise TypeError(f"a kernel cannot have `{ast.unparse(statement)}`")

    def _branch(self, test: ast.expr, then: Callable[[], object], otherwise: Callable[[], object]) -> None:
        text, holds = self.text, self._test(test)
        yes, no, rest = text.fresh(), text.fresh(), text.fresh()
        text.jump(f"br i1 {holds}, label %{yes}, label %{no}", yes)
        for write, following in ((then, no), (otherwise, rest)):
            write()
            text.jump(f"br label %{rest}", following)

    def _loop(self, goes_on: Callable[[], str], turn: Callable[[], object]) -> None:
        text = self.text
        head, inside, rest = text.fresh(), text.fresh(), text.fresh()
        text.jump(f"br label %{head}", head)
        text.jump(f"br i1 {goes_on()}, label %{inside}, label %{rest}", inside)
        self._loops.append((head, rest))
        turn()
        self._loops.pop()
        text.jump(f"br label %{head}", rest)

    def _count(self, name: str, args: list[ast.expr], body: list[ast.stmt]) -> None:
        """`for name in range(...)`. As in Python, the name keeps the last value that it was given."""
        values = [_Value(self._as(self._value(arg), INT), INT) for arg in args]
        first = values[0] if len(values) > 1 else _Value("0", INT)
        end = values[1] if len(values) > 1 else values[0]
        step = values[2] if len(values) > 2 else _Value("1", INT)
        counter = ast.Name(self.text.fresh() + " ")
        self._assign(counter, first)

        def goes_on() -> str:
            now = self._value(counter).text
            rising = self.text.do(f"icmp sgt i64 {step.text}, 0")
            below, above = (self.text.do(f"icmp {test} i64 {now}, {end.text}") for test in ("slt", "sgt"))
            return self.text.do(f"select i1 {rising}, i1 {below}, i1 {above}")

        def turn() -> None:
            now = self._value(counter)
            self._assign(ast.Name(name), now)
            self._assign(counter, _Value(self.text.do(f"add i64 {now.text}, {step.text}"), INT))
            self._block(body)

        self._loop(goes_on, turn)

    def _place(self, node: ast.expr) -> _Value:
        """Its address, and the type that it holds."""
        match node:
            case ast.Name():
                return self._homes[node.id]
            case ast.Subscript():
                array, index = self._value(node.value), self._value(node.slice)
                assert array.type.of
                return _Value(
                    self.text.do(f"getelementptr {array.type.of.llvm}, ptr {array.text}, i64 {index.text}"),
                    array.type.of,
                )
            case ast.Attribute():
                owner = self._value(node.value)
                assert owner.type.record
                declared = field_types(owner.type.record)
                return _Value(
                    self.text.word(owner.text, list(declared).index(node.attr)),
                    self.module.type_of(declared[node.attr]),
                )
        raise TypeError(f"a kernel cannot have `{ast.unparse(node)}`")

    def _assign(self, target: ast.expr, value: _Value) -> None:
        if isinstance(target, ast.Name) and target.id not in self._homes:
            self._homes[target.id] = _Value(f"%{self.text.fresh()}", value.type)
        self._store(self._place(target), value)

    def _load(self, place: _Value) -> _Value:
        if place.type == _BYTE:
            return _Value(self.text.cast(self.text.do(f"load i8, ptr {place.text}"), 8, 64), INT)
        return _Value(self.text.do(f"load {place.type.llvm}, ptr {place.text}, align 4"), place.type)

    def _store(self, place: _Value, value: _Value) -> None:
        stored = f"{place.type.llvm} {self._as(value, place.type)}"
        self.text.lines.append(f"store {stored}, ptr {place.text}, align {1 if place.type == _BYTE else 4}")

    def _as(self, value: _Value, type_: _Type) -> str:
        if value.type == type_:
            return value.text
        if (value.type, type_) == (INT, _BYTE):
            return self.text.cast(value.text, 64, 8)
        is_a_number = type_ in _WIDENING and value.type in _WIDENING
        if not is_a_number or _WIDENING.index(type_) < _WIDENING.index(value.type) or value.type == _LANES:
            raise TypeError(f"a kernel cannot use a {value.type.name} as a {type_.name}")
        if (value.type, type_) == (FLOAT, _LANES):
            raise TypeError("a kernel cannot scale whole lanes by a float")
        if type_ == FLOAT:
            return self.text.do(f"sitofp i64 {value.text} to float")
        lane = (
            f"float {self._as(value, FLOAT)}" if type_ == _FLOAT_LANES else f"i32 {self.text.cast(value.text, 64, 32)}"
        )
        one = self.text.do(f"insertelement {type_.llvm} poison, {lane}, i64 0")
        return self.text.do(f"shufflevector {type_.llvm} {one}, {type_.llvm} poison, <16 x i32> zeroinitializer")

    def _alike(self, left: _Value, right: _Value, least: _Type = INT) -> tuple[_Type, str, str]:
        type_ = max(left.type, right.type, least, key=_WIDENING.index)
        return type_, self._as(left, type_), self._as(right, type_)

    def _arithmetic(self, operator: ast.operator, left: _Value, right: _Value) -> _Value:
        name = _OPERATIONS.get(type(operator))
        type_, a, b = self._alike(left, right, FLOAT if name == "div" else INT)
        is_float = type_ in (FLOAT, _FLOAT_LANES)
        if name is None or type_ != INT and name not in ("add", "sub", "mul", "div") or name == "div" and not is_float:
            raise TypeError(f"a kernel cannot apply {type(operator).__name__} to a {type_.name}")
        if name.startswith("floor"):
            return _Value(self.text.do(f"call i64 @{name}(i64 {a}, i64 {b})"), INT)
        return _Value(self.text.do(f"{'f' if is_float else ''}{name} {type_.llvm} {a}, {b}"), type_)

    def _compare(self, relation: ast.cmpop, left: _Value, right: _Value) -> str:
        name = _RELATIONS.get(type(relation))
        type_, a, b = self._alike(left, right)
        if name is None or type_ not in (INT, FLOAT):
            raise TypeError(f"a kernel cannot compare a {type_.name} by {type(relation).__name__}")
        if type_ == FLOAT:
            return self.text.do(f"fcmp {'une' if name == 'ne' else 'o' + name} float {a}, {b}")
        return self.text.do(f"icmp {name if name in ('eq', 'ne') else 's' + name} i64 {a}, {b}")

    def _test(self, node: ast.expr) -> str:
        return self._compare(ast.NotEq(), self._value(node), _Value("0", INT))

    def _value(self, node: ast.expr) -> _Value:
        text = self.text
        match node:
            case ast.Constant(value=float() as number):
                exact = struct.unpack("<f", struct.pack("<f", number))[0]
                return _Value(f"0x{struct.pack('>d', exact).hex()}", FLOAT)
            case ast.Constant(value=int() as number):
                return _Value(str(int(number)), INT)
            case ast.Name() if node.id not in self._homes:
                return self._value(ast.Constant(self.names[node.id]))
            case ast.Attribute(value=ast.Name(id=module)) if module not in self._homes:
                return self._value(ast.Constant(getattr(self.names[module], node.attr)))
            case ast.BinOp():
                return self._arithmetic(node.op, self._value(node.left), self._value(node.right))
            case ast.UnaryOp(op=ast.USub()):
                return self._value(ast.BinOp(ast.Constant(0), ast.Sub(), node.operand))
            case ast.UnaryOp(op=ast.Not()):
                return self._value(ast.Compare(node.operand, [ast.Eq()], [ast.Constant(0)]))
            case ast.Compare(ops=[relation], comparators=[right]):
                holds = self._compare(relation, self._value(node.left), self._value(right))
                return _Value(text.cast(holds, 1, 64), INT)
            case ast.BoolOp(values=[first, *others]):
                # As in Python, the value is that of the operand which settles it.
                self._assign(left := ast.Name(text.fresh() + " "), self._value(first))
                rest = ast.BoolOp(node.op, others) if others[1:] else others[0]
                sides = (rest, left) if isinstance(node.op, ast.And) else (left, rest)
                return self._value(ast.IfExp(left, *sides))
            case ast.IfExp():
                result = ast.Name(text.fresh() + " ")
                self._branch(
                    node.test,
                    *(partial(self._block, [ast.Assign([result], side)]) for side in (node.body, node.orelse)),
                )
                return self._value(result)
            case ast.Call(keywords=[]):
                return self._call(node)
        return self._load(self._place(node))

    def _call(self, node: ast.Call) -> _Value:
        if isinstance(node.func, ast.Name) and node.func.id in ("min", "max"):
            if len(node.args) != 2:
                raise TypeError(f"in a kernel, `{node.func.id}` takes two numbers")
            name = node.func.id
            type_, a, b = self._alike(self._value(node.args[0]), self._value(node.args[1]))
            how = _INTRINSICS[type_].format(name)
            return _Value(self.text.do(f"call {type_.llvm} @llvm.{how}({type_.llvm} {a}, {type_.llvm} {b})"), type_)
        if isinstance(node.func, ast.Attribute):
            args = [self._value(node.func.value), *map(self._value, node.args)]
            function = getattr(args[0].type.record, node.func.attr)
            if getattr(function, "__isabstractmethod__", False):
                return self._virtual_call(function, args)
        else:
            assert isinstance(node.func, ast.Name)
            function, args = self.names[node.func.id], list(map(self._value, node.args))
        name, gives = self.module.function(function, tuple(arg.type for arg in args))
        listed = ", ".join(f"{arg.type.llvm} {arg.text}" for arg in args)
        return _Value(self.text.do(f"call {gives.llvm} {name}({listed})"), gives)

    def _virtual_call(self, method: Callable[..., Any], args: list[_Value]) -> _Value:
        """Such a method gives a whole number, or nothing."""
        instance, *others = args
        assert instance.type.record
        slot = self.text.word(instance.text, -1 - virtual_methods(instance.type.record).index(method.__name__))
        types = map(self.module.type_of, parameter_hints(method))
        passed = [f"{type_.llvm} {self._as(arg, type_)}" for arg, type_ in zip(others, types, strict=True)]
        address = self.text.load("ptr", slot)
        return _Value(self.text.do(f"call i64 {address}({', '.join([f'ptr {instance.text}', *passed])})"), INT)
