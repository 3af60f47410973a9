"""The features of one value, and of the rules' own functions."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

from ..._compiler.lower.expressions import ExpressionLowerer
from ..._model import terms as t
from ..._model.statements import For, While, statements_in
from ..._model.terms import Function, Local, Term
from ..._model.types import BOOL, INT, BagType, Field, ItemType, Kind, ListType, Type, required
from ..._program import expr as x
from ..._program.expr import Expr
from ..._program.values import Bag, List, Value
from .writer import FeatureWriter

SMALL, MIDDLING = 16, 64
"""Up to so many items, each has a feature wherever the kind appears; or only where it is the subject."""
_TURNS_OF_A_LOOP = 6


class Thing(NamedTuple):
    """An argument of a move, or an item that is related to one."""

    name: str
    type: Type
    value: Expr


def own_fields(kind: Kind) -> list[Field]:
    return [field for field in kind.fields.values() if field.name not in ("design", "copy", "pieces")]


def small_kind(type_: Type) -> Kind | None:
    """The kind of an item, or of a collection's items, if it has few."""
    kind = (type_.element if type_.is_collection else type_).item_kind
    return kind if kind and len(kind.as_written.items) <= SMALL else None


class ValueFeatures:
    def __init__(self, expressions: ExpressionLowerer, writer: FeatureWriter) -> None:
        self.expressions = expressions
        self.writer = writer
        self.rules = expressions.rules
        self.scope = expressions.scope
        self.b = expressions.b
        self.containers = expressions.containers
        self.cost = cache(self._cost)

    def term(self, type_: Type, value: Value) -> Term:
        """It stands for the value until the scope ends."""
        self.scope.bound[local := Local("", type_, self.b.span)] = (
            self.b.hold(value) if isinstance(value, Expr) else value
        )
        return t.read(local)

    def read(self, field: Field, holder: Expr) -> Value:
        if not (field.holder and field.holder.fields.get(field.name) is field):
            return self.expressions.state(field, holder)
        return self.scope.value(t.FieldOf(field.type, self.b.span, field, self.term(field.holder.type, holder)))

    def number(self, field: Field, holder: Expr) -> Expr:
        value = self.read(field, holder)
        assert isinstance(value, Expr)
        return value

    def design(self, kind: Kind, item: Expr) -> Expr:
        return self.number(kind.fields["design"], item) if kind.designs else item

    def which(self, name: str, kind: Kind, item: Expr) -> None:
        self.writer.one_of([f"{name}={one.name}" for one in kind.as_written.items], self.design(kind, item))

    def if_there(self, item: Expr, write: Callable[[Expr], object]) -> None:
        item = self.b.hold(item)
        self.b.branch(x.le(0, item), lambda: write(x.within(item, 0, max(0, item.hi))))

    def brief(self, name: str, type_: Type, value: Value) -> None:
        writer = self.writer
        if type_ in (INT, BOOL) and isinstance(value, Expr):
            writer.number(name, value)
        elif type_.item_kind is self.rules.player and isinstance(value, Expr):
            self.if_there(value, lambda seat: writer.one_of([f"{name}=other", f"{name}=me"], x.eq(seat, writer.seat)))
        elif isinstance(type_, ItemType) and isinstance(value, Expr):
            self.if_there(value, partial(self._glance, name, type_.kind))
        elif type_.is_collection:
            writer.number(f"count({name})", self.containers.size_of(value))
            if type_.element == self.rules.player.type:
                writer.number(f"me in {name}", self.place_in(writer.seat, type_, value))
            elif kind := small_kind(type_):
                names = [f"{name}[{item.name}]" for item in kind.as_written.items]
                writer.tally(
                    names, lambda add: self.each(value, type_, lambda item, n: add(self.design(kind, item), n))
                )

    def _glance(self, name: str, kind: Kind, item: Expr) -> None:
        if len(kind.as_written.items) <= MIDDLING:
            self.which(name, kind, item)
        else:
            self.writer.number(name, x.ONE)
        for field in own_fields(kind):
            if field.type in (INT, BOOL):
                self.writer.number(f"{name}.{field.name}", self.number(field, item))
            elif isinstance(field.type, ItemType) and small_kind(field.type):
                self.if_there(self.number(field, item), partial(self.which, f"{name}.{field.name}", field.type.kind))

    def place_in(self, item: Expr, type_: Type, value: Value) -> Expr:
        """Its count in a bag, its position in a list, or whether it is in a set."""
        if isinstance(value, List):
            return self.containers.position_in(value, item)
        return (
            value.amount(item) if isinstance(value, Bag) else x.has(value, item) if isinstance(value, Expr) else x.ZERO
        )

    def each(self, value: Value, type_: Type, body: Callable[[Expr, Expr], object]) -> None:
        """With the number of each."""
        if isinstance(bag := value, Bag):
            self.b.count(
                0,
                x.const(bag.items - 1),
                lambda at: self.b.branch(x.ne(bag.amount(at), 0), lambda: body(at, bag.amount(at))),
            )
        else:
            self.containers.walk(value, type_, lambda entry: body(entry, x.ONE))

    def in_full(self, name: str, type_: Type, value: Value) -> None:
        """Of a collection of items, also what their fields and state add up to."""
        self.brief(name, type_, value)
        kind = type_.element.item_kind if type_.is_collection else None
        if not kind or kind is self.rules.player:
            return
        names: list[str] = []
        starts: dict[Field, int] = {}
        for field in (*own_fields(kind), *(field for field in kind.state.values() if not field.each)):
            inner = small_kind(field.type)
            if field.type in (INT, BOOL) or inner and not inner.designs and inner is not self.rules.player:
                starts[field] = len(names)
                names += (
                    [f"{name}.{field.name}[{item.name}]" for item in inner.items]
                    if inner
                    else [f"sum({name}.{field.name})"]
                )

        def add_up(add: Callable[[Expr, Expr], None], item: Expr, count: Expr) -> None:
            def of_field(field: Field, own: Value) -> None:
                if field.type.is_collection:
                    self.each(own, field.type, lambda entry, n: add(entry + starts[field], n * count))
                elif isinstance(own, Expr) and isinstance(field.type, ItemType):
                    self.if_there(own, lambda entry: add(entry + starts[field], count))
                elif isinstance(own, Expr):
                    add(x.const(starts[field]), own * count)

            for field in starts:
                of_field(field, self.read(field, item))

        self.writer.tally(names, lambda add: self.each(value, type_, partial(add_up, add)))

    def _cost(self, term: Term) -> float:
        """Roughly how much work it is, in operations."""
        if isinstance(term, t.Would):
            return float("inf")
        if not term.dynamic and not term.free:
            return 1
        own = sum(map(self.cost, term.children)) + 1
        match term:
            case t.Call():
                return own + self.cost(term.function.body) + 5 * min(len(term.function.modifiers), 10)
            case t.Each() | t.Ranked() | t.Shortfall():
                return own + (_TURNS_OF_A_LOOP - 1) * (own - self.cost(term.source))
            case t.LongestPath() | t.TimesSeen():
                return own + 500
            case t.BuiltIn(name="group" | "distance" | "line" | "around"):
                return own + 50
            case t.Does():
                return own * (
                    _TURNS_OF_A_LOOP
                    if any(isinstance(one, For | While) for one in statements_in(list(term.block)))
                    else 1
                )
        return own + 10 * isinstance(term.type, ListType | BagType)

    def calls(self, things: Sequence[Thing], least: int, dearest: float) -> Iterator[tuple[str, Function, list[Expr]]]:
        """Each function whose arguments are at least so many of the things, in any order, and perhaps a seat."""
        for function in self.rules.functions.values():
            left, args, names, seats = list(things), list[Expr | None](), [], 0
            for param in function.params:
                thing = next((one for one in left if required(one.type) == required(param.type)), None)
                if thing:
                    left.remove(thing)
                elif param.type == self.rules.player.type:
                    seats += 1
                else:
                    break
                args.append(thing.value if thing else None)
                names.append(thing.name if thing else "{}")
            else:
                gives = function.body.type
                is_usable = (gives.is_scalar or gives.is_collection) and self.cost(function.body) <= dearest
                if is_usable and len(things) - len(left) >= least and seats <= 1:
                    for who, seat in (("me", self.writer.seat), ("rival", self.writer.rival))[
                        : 1 + (seats and self.expressions.players > 1)
                    ]:
                        name = f"{function.name}({', '.join(names)})".replace("{}", who)
                        yield name, function, [arg or seat for arg in args]

    def result(self, function: Function, args: list[Expr]) -> Value:
        terms = tuple(self.term(param.type, arg) for param, arg in zip(function.params, args, strict=True))
        return self.scope.value(t.Call(function.body.type, function.span, function, terms))

    def for_each_rival(self, write: Callable[[Expr], object]) -> None:
        players = self.expressions.players
        self.b.count(
            1, x.const(players - 1), lambda further: write(self.b.hold((self.writer.seat + further) % players))
        )

    def _most_of_a_rival(self, function: Function, args: list[Expr]) -> Value:
        """An item is contested by whoever has the most of it, and not by whoever leads the game."""
        b = self.b
        most = b.variable(-b.largest, -b.largest, b.largest)

        def consider(rival: Expr) -> None:
            value = self.result(function, [rival if arg is self.writer.rival else arg for arg in args])
            assert isinstance(value, Expr)
            b.assign(most, x.greatest(most, b.limited(value)))

        self.for_each_rival(consider)
        return most

    def functions(self, things: Sequence[Thing], least: int, dearest: float) -> None:
        def write(name: str, function: Function, args: list[Expr]) -> None:
            is_of_rivals = any(arg is self.writer.rival for arg in args) and function.body.type in (INT, BOOL)
            self.brief(
                name, function.body.type, (self._most_of_a_rival if is_of_rivals else self.result)(function, args)
            )

        for call in self.calls(things, least, dearest):
            self.writer.unless_it_fails(partial(write, *call))
