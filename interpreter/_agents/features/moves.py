"""The features of a move: its own row, and one for each item that is related to an argument.

A row's first cell is its length times 2**16, plus the number of its network.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations, islice, takewhile
from typing import NamedTuple

from ..._compiler.lower.numbering import Numbering, decoded
from ..._compiler.lower.queries import expressions_of, query
from ..._compiler.lower.speculate import taken_back, try_out
from ..._compiler.lower.statements import StatementLowerer
from ..._model import statements as s
from ..._model import terms as t
from ..._model.footprint import footprint, locals_of, terms_in
from ..._model.reach import reached
from ..._model.rules import Rules
from ..._model.statements import Option, Routine
from ..._model.types import BOOL, Type, entry_type, or_none, required
from ..._program import code as ir
from ..._program import expr as x
from ..._program.expr import Expr, Var
from ..._program.program import Signature
from ..memory.augmented import AugmentedGame
from .hints import HintFeatures
from .items import DEAREST_FOR_AN_ITEM, ItemFeatures, Relation
from .position import PositionFeatures
from .values import Thing, ValueFeatures
from .writer import CURSOR, LIST, MOST_IN_A_CONTEXT, FeatureWriter

_MOST_RELATIONS, _MOST_ROWS = 4, 12
NETWORKS = 1 << 16


class Features(NamedTuple):
    """Both queries give where their list ends. `of_position` comes first, and `of_move` is then given each move.

    Each network takes the position's features, and then its own. The first has none, and judges the position.
    """

    of_position: ir.Code
    of_move: ir.Code
    shared: list[str]
    networks: dict[str, list[str]]


def features(game: AugmentedGame) -> Features:
    program = game.program
    expressions = expressions_of(program)
    b, writer = expressions.b, FeatureWriter(expressions)
    values, shared = ValueFeatures(expressions, writer), writer.names
    items = ItemFeatures(values, game.plan if game.has_secrets and game.plan.tallies else None)
    moves = _Moves(game, items)
    context = moves.context

    def listing(write: Callable[[], object], most: int) -> Callable[[], Expr]:
        def whole() -> Expr:
            b.store(writer.area, CURSOR, LIST)
            with expressions.scope.only({}):
                write()
            return x.least(writer.cursor, x.const(LIST + most))

        return whole

    of_position = query(expressions, program.rules.play.span, listing(context.write, MOST_IN_A_CONTEXT))
    of_move = query(expressions, program.rules.play.span, listing(moves.write, writer.area.size))
    return Features(of_position, of_move, shared, moves.networks)


def _choosers(rules: Rules) -> dict[Option, t.Local | None]:
    """Each option that play can reach, and the name of whoever takes it."""
    nodes = reached(rules, [s.Invoke(rules.play.span, rules.play)])
    choices = (one for node in nodes for one in s.statements_in(node.body) if isinstance(one, s.Choice))
    return {
        option: option.owner or choice.each or (choice.chooser.local if isinstance(choice.chooser, t.Read) else None)
        for choice in choices
        for option in rules.options_of(choice)
    }


class _Moves:
    def __init__(self, game: AugmentedGame, items: ItemFeatures) -> None:
        self.program = game.program
        self.tally_statements = game.tally_statements
        self.items = items
        self.values = items.values
        self.writer = items.writer
        self.b = items.b
        self.scope = self.values.scope
        self.choosers = _choosers(game.program.rules)
        self.hints = HintFeatures(self.values, game.plan)
        for option, chooser in self.choosers.items() if game.plan.hinted else ():
            known = {argument.local for argument in option.arguments} | ({chooser} if chooser else set())
            self.hints.add_option(option, chooser, self._triable(option, known))
        self.context = PositionFeatures(game.program, game.taint, items, self.hints)
        self.networks: dict[str, list[str]] = {"the position": []}
        self._callees: dict[str, ir.Callee] = {}

    def _body(self, option: Option) -> s.Block:
        return [statement for statement in option.body if id(statement) not in self.tally_statements]

    def write(self) -> None:
        number = self.b.hold(x.ARGUMENT)
        self.b.switch(number, [(one.first, partial(self._call, one, number)) for one in self.program.signatures])

    def _call(self, signature: Signature, number: Expr) -> None:
        """Signatures that differ only in the range of a number share their networks."""
        types = [required(domain.type) for domain in signature.domains]
        name = f"{signature.name}({', '.join(map(str, types))})"
        if name not in self._callees:
            bounds = [self.program.layout.bounds(type_) for type_ in types]
            self._callees[name] = self.writer.part(bounds, partial(self._rows, name, signature.name, types)).callee
        args = map(self.b.limited, decoded(self.b, signature, number))
        self.b.emit(ir.Call(self._callees[name], [x.ZERO, *args, x.ZERO]))

    def _row(self, network: str, names: list[str], write: Callable[[], object]) -> None:
        b, writer = self.b, self.writer
        writer.names = self.networks[network] = names
        start = b.hold(writer.cursor)
        writer.append(x.ZERO)
        write()
        b.store(writer.area, start, (writer.cursor - start) * NETWORKS + list(self.networks).index(network))

    def _rows(self, name: str, move: str, types: list[Type], *args: Expr) -> None:
        things = [Thing(f"#{at}", type_, arg) for at, (type_, arg) in enumerate(zip(types, args, strict=True), 1)]
        options = [
            one for one in self.choosers if one.name == move and [arg.entry.type for arg in one.arguments] == types
        ]
        option = options[0] if len(options) == 1 and not any(arg.several for arg in options[0].arguments) else None
        if option:
            self.scope.bound |= {argument.local: arg for argument, arg in zip(option.arguments, args, strict=True)}
            self.scope.bound |= {
                chooser: self.b.hold(self.writer.seat) for chooser in [self.choosers[option]] if chooser
            }
            things += self._named_at_once(option)
        self._row(name, own := list[str](), partial(self._own_row, things, option))
        # Where a move has two places, what lies between them matters more than what is round each.
        kinds = [thing.type.item_kind for thing in things]
        related = (
            (thing, relation)
            for thing in things
            for relation in self._relations(thing)
            if kinds.count(thing.type.item_kind) == 1 or not relation.name.endswith(".neighbours")
        )
        for thing, relation in islice(related, _MOST_RELATIONS):
            self.values.if_there(
                thing.value, partial(self._related_rows, f"{name} / {relation.name}", own, thing, relation)
            )

    def _relations(self, thing: Thing) -> Iterator[Relation]:
        if thing.type.item_kind:
            there = x.within(x.greatest(thing.value, x.ZERO), 0, max(0, thing.value.hi))
            yield from self.items.relations(thing._replace(type=required(thing.type), value=there))

    def _is_known(self, statement: s.Statement, known: set[t.Local]) -> bool:
        free = {local for term in terms_in([statement]) for local in term.free} - locals_of([statement])
        return free <= known and not any(local.changed for local in free & self.scope.bound.keys())

    def _named_at_once(self, option: Option) -> list[Thing]:
        """What the move's first lines name with `let` is as good as an argument: the cell that a column stands for."""
        things = []
        for let in takewhile(
            lambda one: isinstance(one, s.Let) and self._is_known(one, set(self.scope.bound)), self._body(option)
        ):
            assert isinstance(let, s.Let)
            type_ = let.local.type
            if type_.is_scalar and type_ != BOOL and self.values.cost(let.value) <= DEAREST_FOR_AN_ITEM:
                lo, hi = self.program.layout.bounds(or_none(type_))
                value = self.b.variable(max(lo, -1) if type_.item_kind else 0, lo, hi)
                self.writer.unless_it_fails(partial(self._work_out, value, let.value))
                things.append(Thing(let.local.name or "position", or_none(type_), value))
        return things

    def _work_out(self, var: Var, term: t.Term) -> None:
        self.b.assign(var, self.b.limited(self.scope.scalar(term)))

    def _own_row(self, things: list[Thing], option: Option | None) -> None:
        self.writer.number("this", x.ONE)
        for thing in things:
            self.items.describe(thing)
        arguments = [thing for thing in things if not thing.type.optional]
        for one, other in combinations(arguments, 2):
            self.items.together(one, other)
        self.values.functions(arguments, 2, DEAREST_FOR_AN_ITEM)
        if option and things:
            self.hints.write_of_move(option, things[0].value)
        if option and (block := self._triable(option, set(self.scope.bound))):
            self.writer.unless_it_fails(partial(self._after, block), 2 * DEAREST_FOR_AN_ITEM)

    def _triable(self, option: Option, known: set[t.Local]) -> s.Block:
        """Without the statements that draw or ask, and those that then lack a name."""
        block: s.Block = []
        for statement in self._body(option):
            nodes = reached(self.program.rules, [statement])
            inside = s.statements_in([statement, *(one for node in nodes for one in node.body)])
            stops = any(footprint(one).yields for one in inside)
            if (
                stops
                or not self._is_known(statement, known)
                or any(isinstance(one, Routine) and one.is_recursive for one in nodes)
            ):
                continue
            block.append(statement)
            known |= locals_of([statement])
        return block

    def _after(self, block: s.Block) -> None:
        """How the move changes the numbers of the position. All that is hidden is blank, so it can find nothing out."""
        statements = StatementLowerer(self.values.expressions, Numbering(None), explaining=False, may_call=False)

        def make_the_move() -> None:
            try_out(statements, block)
            self.writer.use(self.context.numbers, "change of ", x.ONE)

        taken_back(statements, partial(self.writer.unless_it_fails, make_the_move))

    def _related_rows(self, network: str, own: list[str], thing: Thing, relation: Relation, item: Expr) -> None:
        b, value, type_ = self.b, relation.read(), entry_type(relation.type)
        rows, thing = b.variable(0, 0, _MOST_ROWS), thing._replace(type=required(thing.type), value=item)

        def row(other: Thing, count: Expr) -> None:
            self.writer.number("copies", count)
            self.items.describe(other)
            self.items.together(thing, other)
            self.values.functions([thing, other], 2, DEAREST_FOR_AN_ITEM)

        def of_entry(entry: Expr, count: Expr = x.ONE) -> None:
            b.leave(enough, x.eq(rows, _MOST_ROWS))
            b.assign(rows, x.within(rows + 1, 1, _MOST_ROWS))
            self._row(network, own[:], partial(row, Thing("related", type_, entry), count))

        with b.once() as enough:
            if isinstance(value, Expr) and relation.type.is_scalar:
                self.values.if_there(value, of_entry)
            else:
                self.values.each(value, relation.type, of_entry)
