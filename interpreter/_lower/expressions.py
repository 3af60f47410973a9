"""Lowers terms. Each operation has a method of its name; what reads no state is worked out here and now."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from .._base import limits
from .._base.diagnostics import RulesError, too_big
from .._check.model import Rules
from .._check.terms import Holding, Local, Modifier, Term
from .._check.types import NO_ITEM, Constant, Field, Kind, Type
from .._ir import code as ir
from .._ir import expr as x
from .._ir.evaluate import Evaluator, Failed, OutOfFuel
from .._ir.expr import Area, Expr, Var
from .containers import Body, Containers
from .values import Bag, List, Range, Ranking, Value

_WORTH_A_TABLE_WORDS = "call each count sum any all next distance group line position best first last"
_WORTH_A_TABLE = frozenset(_WORTH_A_TABLE_WORDS.split())
_FUEL_FOR_A_TABLE, _FUEL_FOR_ALL_TABLES, _FUEL_FOR_A_CONSTANT = 100_000, 600_000, 1_000_000
_DEEPEST_EXPRESSION = 20
_SAFE_PRODUCT = 1 << 62


class Expressions(Containers):
    def __init__(self, rules: Rules, players: int) -> None:
        super().__init__(rules)
        self.players = players
        self.bound: dict[Local, Value] = {}
        self.tables: dict[object, Area | None] = {}
        self._in_play: dict[Kind, int] = {rules.player: (1 << players) - 1}
        self._table_fuel = _FUEL_FOR_ALL_TABLES

    def each(self, term: Term, body: Body, unroll: bool = True) -> None:
        raise NotImplementedError

    def contains(self, entry: Expr, term: Term) -> Expr:
        raise NotImplementedError

    @contextmanager
    def binding(self, pairs: Iterable[tuple[Local, Value]]) -> Iterator[None]:
        outer, self.bound = self.bound, self.bound | dict(pairs)
        try:
            yield
        finally:
            self.bound = outer

    def value(self, term: Term) -> Value:
        self.spend()
        outer, self.span = self.span, term.span
        known = self.tabulated(term) if not term.dynamic and term.op in _WORTH_A_TABLE else None
        result = known or self.computed(term)
        self.span = outer
        return result

    def computed(self, term: Term) -> Value:
        result: Value = getattr(self, f"_{term.op}")(term)
        return self.hold(result) if isinstance(result, Expr) and result.depth > _DEEPEST_EXPRESSION else result

    def scalar(self, term: Term) -> Expr:
        result = self.value(term)
        assert isinstance(result, Expr)
        return result

    def held(self, term: Term) -> Expr:
        return self.hold(self.scalar(term))

    def shared(self, term: Term) -> Value:
        """The value, cheap to use again for as long as nothing changes."""
        result = self.value(term)
        return result if isinstance(result, Bag | List) else self.snapshot(result)

    def tabulated(self, term: Term) -> Expr | None:
        """A constant, or a load from a table if one item varies. None if the term has to be worked out in play."""
        if not (term.type.is_scalar or term.type.shape == "set"):
            return None
        varying = [local for local in term.free if not _is_const(self.bound[local])]
        if not varying:
            table = self.table_of(term, None)
            return self.look_up(table, x.ZERO) if table else None
        index = self.bound[varying[0]]
        if len(varying) > 1 or varying[0].type.shape != "item" or not isinstance(index, Expr) or index.lo < 0:
            return None
        table = self.table_of(term, varying[0])
        return self.look_up(table, index) if table else None

    def table_of(self, term: Term, local: Local | None) -> Area | None:
        """The term's value for each item that the local can be. All its other locals are constants."""
        others = [(other, self.bound[other]) for other in term.free - {local}]
        key = (term, local, frozenset((other, value.lo) for other, value in others if isinstance(value, Expr)))
        if key not in self.tables:
            evaluator = Evaluator(fuel := min(_FUEL_FOR_A_TABLE, self._table_fuel))
            try:
                self.tables[key] = self.table(self.evaluate(term, local, evaluator))
            except (Failed, OutOfFuel):
                self.tables[key] = None
            self._table_fuel -= fuel - evaluator.fuel
        return self.tables[key]

    def evaluate(self, term: Term, local: Local | None, evaluator: Evaluator) -> list[int]:
        var = Var(0, len(local.type.kind.items) - 1 if local else 0, changes=False)
        with self.into([]) as code, self.binding([(local, var)] if local else []):
            result = self.computed(term)
        assert isinstance(result, Expr)
        values = []
        for item in range(var.hi + 1):
            evaluator.variables[var] = item
            evaluator.run(code)
            values.append(evaluator.value(result))
        return values

    @contextmanager
    def settling(self, term: Term) -> Iterator[Evaluator]:
        """For what has to be known before the game starts."""
        outer, self.span = self.span, term.span
        try:
            yield Evaluator(_FUEL_FOR_A_CONSTANT)
        except Failed as failure:
            raise RulesError([failure.diagnostic]) from None
        except OutOfFuel:
            raise too_big(limits.STEPS, term.span, "working this out", "Use a field or a map instead.") from None
        self.span = outer

    def in_play(self, kind: Kind) -> int:
        if kind not in self._in_play:
            # While this is being worked out, the kind's own condition sees all of its items.
            self._in_play[kind] = (1 << len(kind.items)) - 1
            if kind.in_play:
                local, term = kind.in_play
                with self.settling(term) as evaluator:
                    self._in_play[kind] = sum(on << at for at, on in enumerate(self.evaluate(term, local, evaluator)))
                self.tables.clear()
            for part in kind.parts:
                present = self.in_play(part.type.kind)
                absent = (
                    at for at, item in enumerate(part.values) if isinstance(item, int) and not present >> item & 1
                )
                self._in_play[kind] &= ~sum(1 << at for at in absent)
        return self._in_play[kind]

    def field_table(self, field: Field) -> Area:
        if (table := self.tables.get(field)) is None:
            type_ = field.type
            has_items = type_.optional or type_.is_collection and type_.element.shape == "item"
            present = self.in_play(type_.kind) if has_items else -1
            self.area(len(field.values) * len(type_.kind.items) if type_.shape == "bag" else 0)
            rows = [_cells(value, type_, present) for value in field.values]
            width = max(map(len, rows))
            table = self.tables[field] = self.table([cell for row in rows for cell in row + [0] * (width - len(row))])
        return table

    def _const(self, term: Term) -> Value:
        return x.const(term.data)

    def _local(self, term: Term) -> Value:
        return self.bound[term.data]

    def _param(self, term: Term) -> Value:
        return x.const(term.data.values[self.players])

    def _player_count(self, term: Term) -> Value:
        return x.const(self.players)

    def _whole(self, term: Term) -> Value:
        return x.const(self.in_play(term.type.kind))

    def _field(self, term: Term) -> Value:
        table, holder, type_ = self.field_table(term.data), self.scalar(term.args[0]), term.type
        if type_.shape not in ("bag", "list"):
            return self.look_up(table, holder)
        assert table.values
        stride = table.size // len(term.data.values)
        start = self.hold(holder * stride)
        if type_.shape == "bag":
            return Bag(table, start, stride - 1, max(table.values[::stride]))
        return List(table, start, stride - 1, *self.layout.bounds(type_.element))

    def _state(self, term: Term) -> Value:
        return self.state_value(term.data, self.scalar(term.args[0]) if term.args else x.ZERO)

    def state_value(self, field: Field, holder: Expr) -> Value:
        area, stride, _ = self.layout.slots[field]
        if field.type.shape == "bag":
            return Bag(area, self.hold(holder * stride), stride - 1, self.largest)
        if field.type.shape == "list":
            return List(area, self.hold(holder * stride), stride - 1, *self.layout.bounds(field.type.element))
        return x.load(area, holder, *self.layout.bounds(field.type))

    def _same(self, term: Term) -> Value:
        return self.value(term.args[0])

    def _unwrap(self, term: Term) -> Value:
        item, text = self.held(term.args[0]), term.span.text
        hint = f"Check first, with `if {text} != none`."
        if term.args[0].op == "sole_best":
            hint = f"`sole_best` gives `none` on a tie. Use `best` to take the first of equals. {hint}"
        self.fail_if(x.lt(item, 0), "none", f"`{text}` is `none` here, and {term.type.words} is needed", hint)
        return x.within(item, 0, self.layout.bounds(term.type)[1])

    @contextmanager
    def entering(self, term: Term) -> Iterator[Term]:
        """Binds what a `let` or a call binds, and gives the term inside."""
        if term.op == "let":
            pairs, inner = [(term.data, self.shared(term.args[0]))], term.args[1]
        else:
            pairs, inner = list(zip(term.data.params, map(self.shared, term.args), strict=True)), term.data.body
        with self.binding(pairs):
            yield inner

    def _let(self, term: Term) -> Value:
        with self.entering(term) as inner:
            return self.value(inner)

    def _call(self, term: Term) -> Value:
        with self.entering(term) as body:
            if not term.data.modifiers:
                return self.value(body)
            player = self.bound[term.data.params[0]]
            assert isinstance(player, Expr)
            return self.modify(self.scalar(body), term.type, term.data.modifiers, player)

    def _modified(self, term: Term) -> Value:
        return self.modify(
            x.const(term.data.values[self.players]), term.type, term.data.modifiers, self.held(term.args[0])
        )

    def modify(self, base: Expr, type_: Type, modifiers: list[Modifier], player: Expr) -> Expr:
        if not modifiers:
            return base
        result = self.variable(self.limited(base), *self.layout.bounds(type_))

        def consult(modifier: Modifier) -> None:
            def apply() -> None:
                self.note("modifier", modifier.term.span)
                with self.binding([(modifier.owner, player), (modifier.value, result)]):
                    self.assign(result, self.limited(self.scalar(modifier.term)))

            with self.holders(modifier.holding) as holders:
                if holders.type.shape == "set":
                    self.branch(self.contains(player, holders), apply)
                else:
                    self.each(holders, lambda holder: self.branch(x.eq(holder, player), apply), unroll=False)

        for modifier in modifiers:
            consult(modifier)
        return result

    @contextmanager
    def holders(self, holding: Holding) -> Iterator[Term]:
        """The players who hold an item, as a collection: none if the item is out of play."""
        assert holding.kind.held_by
        local, term = holding.kind.held_by
        players = Type("set", parts=(self.rules.player.type,))
        if not self.in_play(holding.kind) >> holding.item & 1:
            term = Term("list", players, term.span)
        elif not term.type.is_collection:
            term = Term("at_most_one", players, term.span, (term,))
        with self.binding([(local, x.const(holding.item))]):
            yield term

    def _at_most_one(self, term: Term) -> Value:
        item = self.held(term.args[0])
        return x.choose(x.lt(item, 0), 0, x.bit(x.greatest(item, x.ZERO)))

    def _amount(self, term: Term) -> Value:
        bag = self.value(term.args[0])
        assert isinstance(bag, Bag)
        return bag.amount(self.scalar(term.args[1]))

    def _entry(self, term: Term) -> Value:
        things = self.value(term.args[0])
        assert isinstance(things, List)
        return things.entry(self.checked_position(things, term))

    def checked_position(self, things: List, term: Term) -> Expr:
        position, text = self.held(term.args[1]), term.args[0].span.text

        def message(found: int, length: int) -> str:
            return f"`{text}` has no entry {found}: its length is {length}"

        outside = x.or_(x.lt(position, 1), x.lt(things.length, position))
        self.fail_if(outside, "not-there", message, "Entries count from 1.", [position, things.length])
        return x.within(position, min(1, things.capacity), things.capacity)

    def _range(self, term: Term) -> Value:
        first, last = (self.hold(self.limited(self.scalar(arg))) for arg in term.args)
        return Range(first, last)

    def _tuple(self, term: Term) -> Value:
        return Ranking(tuple(map(self.held, term.args)))

    def _choose(self, term: Term) -> Value:
        test = self.scalar(term.args[0])
        if test.is_const:
            return self.value(term.args[1 if test.lo else 2])
        branch = ir.If(test, [], [])
        sides = []
        for block, arg in zip(branch.blocks, term.args[1:], strict=True):
            with self.into(block):
                side = self.value(arg)
                sides.append(side.parts if isinstance(side, Ranking) else (side,))
        results = []
        for then, otherwise in zip(*sides, strict=True):
            assert isinstance(then, Expr) and isinstance(otherwise, Expr)
            if any(branch.blocks) or term.type.shape == "tuple":
                results.append(var := Var(min(then.lo, otherwise.lo), max(then.hi, otherwise.hi), changes=False))
                branch.blocks[0].append(ir.Assign(var, then))
                branch.blocks[1].append(ir.Assign(var, otherwise))
            else:
                return x.choose(test, then, otherwise)
        self.emit(branch)
        return Ranking(tuple(results)) if term.type.shape == "tuple" else results[0]

    def _and(self, term: Term) -> Value:
        first = self.scalar(term.args[0])
        return self.unless_settled(first, term.args[1], settles=term.op == "or")

    _or = _and

    def unless_settled(self, first: Expr, second: Term, settles: bool) -> Expr:
        """`first or second` if `settles`, or else `first and second`."""
        if first.is_const:
            return first if bool(first.lo) == settles else self.scalar(second)
        with self.into([]) as code:
            rest = self.scalar(second)
        if not code:
            return (x.or_ if settles else x.and_)(first, rest)
        result = self.variable(first, 0, 1)
        self.emit(ir.If(x.not_(result) if settles else result, [*code, ir.Assign(result, rest)], []))
        return result

    def all_of(self, conditions: list[Term]) -> Expr:
        result = x.ONE
        for condition in conditions:
            result = self.unless_settled(self.hold(result) if result.depth > 8 else result, condition, settles=False)
        return result

    def _not(self, term: Term) -> Value:
        return x.not_(self.scalar(term.args[0]))

    def _eq(self, term: Term) -> Value:
        return self.compare(term.op, self.value(term.args[0]), self.value(term.args[1]))

    _ne = _lt = _le = _gt = _ge = _eq

    def compare(self, op: str, one: Value, other: Value) -> Expr:
        if op in ("eq", "ne"):
            result = self.equal(one, other)
        else:
            result = self.less(one, other) if op in ("lt", "ge") else self.less(other, one)
        return x.not_(result) if op in ("ne", "ge", "le") else result

    def _add(self, term: Term) -> Value:
        one, other = self.scalar(term.args[0]), self.scalar(term.args[1])
        sizes = [max(-side.lo, side.hi) for side in (one, other)]
        if (sizes[0] * sizes[1] if term.op == "mul" else sum(sizes)) > _SAFE_PRODUCT:
            one, other = self.limited(one), self.limited(other)
        return one * other if term.op == "mul" else one + other if term.op == "add" else one - other

    _sub = _mul = _add

    def _div(self, term: Term) -> Value:
        one, other = self.scalar(term.args[0]), self.held(term.args[1])
        message = f"this divides by `{term.args[1].span.text}`, which is 0"
        self.fail_if(x.eq(other, 0), "division-by-zero", message, "Check for 0 first.")
        return one // other if term.op == "div" else one % other

    _mod = _div


def _is_const(value: Value) -> bool:
    return isinstance(value, Expr) and value.is_const


def _cells(value: Constant, type_: Type, present: int) -> list[int]:
    """A constant as it is kept, without the items that are out of play."""
    if isinstance(value, int):
        return [value if not type_.optional or value >= 0 and present >> value & 1 else NO_ITEM]
    kept = [entry for entry in value if present < 0 or present >> entry & 1]
    if type_.shape == "set":
        return [sum(1 << entry for entry in kept)]
    if type_.shape == "list":
        return [len(kept), *kept]
    counts = [0] * len(type_.kind.items)
    for entry in kept:
        counts[entry] += 1
    return [len(kept), *counts]
