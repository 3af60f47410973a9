"""The features that a value network reads: the whole state, one-hot, as one seat sees it."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from ..._compiler.lower.queries import expressions_of, query
from ..._model import statements as s
from ..._model import terms as t
from ..._model.footprint import footprint
from ..._model.types import BOOL, INT, Field, ItemType, Kind, ListType, Type
from ..._model.visibility import is_never_seen, is_public
from ..._program import code as ir
from ..._program import expr as x
from ..._program.evaluate import members
from ..._program.expr import Expr, Var
from ..._program.liveness import Liveness
from ..._program.program import YieldPoint
from ..._program.values import Bag, Value
from ..memory.augmented import AugmentedGame
from ..memory.plan import all_statements, is_memory
from .masking import blank_out, public_size
from .patterns import Shape, shapes_on
from .values import SMALL, Thing, ValueFeatures
from .writer import CURSOR, LIST, MOST_FEATURES, NUMBERS, RIVAL, SEAT, FeatureWriter

SCORES = NUMBERS
"""The cell in which the query leaves the seat's score. Its rival's is in the next."""
_NUMBERS_ONE_HOT, _COUNTS_ONE_HOT = 32, 6
_BAND = 6
_MOST_FOR_A_FIELD = 4_000
_DEAREST_SCORE, _DEAREST_FUNCTION = 30_000, 400


class StateFeatures(NamedTuple):
    """The query is given the seat, and gives where its list ends. It blanks the secrets out of the state."""

    code: ir.Code
    names: list[str]


def can_look_ahead(game: AugmentedGame) -> bool:
    """Whether a move can be made in the real game, up to the next draw, with no secret in what comes of it.

    So it is where the only secrets are sets and bags that nobody sees, and that the rules only draw from and add to.
    """
    rules = game.original.program.rules
    hidden = {field for field in rules.state if not is_public(field)}
    if any(
        isinstance(field.type, ListType) or not (field.type.is_collection and is_never_seen(field)) for field in hidden
    ):
        return False
    if not game.has_secrets:
        return True
    # A die that is shown only after the next is rolled is no secret when anybody decides.
    if game.taint.is_live_at_a_decision or any(point.secret or point.apart for point in game.program.yield_points):
        return False
    terms = [function.body for function in rules.functions.values()]
    terms += [term for statement in all_statements(rules) for term in _read_in_full(statement)]
    terms += [about.term for about in rules.held_by.values()]
    terms += [modifier.term for own in rules.modifiers.values() for modifier in own]
    terms += [modifier.term for function in rules.functions.values() for modifier in function.modifiers]
    outcome = rules.outcome
    terms += filter(None, (outcome.score, outcome.wins, outcome.team, outcome.payoff, *outcome.ties))
    return not any(field in hidden for term in terms for field in _contents_read(term))


def _read_in_full(statement: s.Statement) -> list[t.Term]:
    match statement:
        case s.Draw():
            unread: t.Term | None = statement.source
        case s.Transfer():
            unread = statement.target
        case s.Assign():
            unread = statement.place
        case _:
            unread = None
    return [term for term in footprint(statement).reads if not (term is unread and isinstance(term, t.StateOf))]


def _contents_read(term: t.Term) -> Iterator[Field]:
    """The size of a hidden pile is public."""
    if isinstance(term, t.BuiltIn) and term.name in ("count", "any") and isinstance(term.args[0], t.StateOf):
        return
    if isinstance(term, t.StateOf):
        yield term.field
    for child in term.children:
        yield from _contents_read(child)


def state_features(game: AugmentedGame) -> StateFeatures:
    extractor = _Extractor(game)
    code = query(extractor.values.expressions, game.program.rules.play.span, extractor.write)
    return StateFeatures(code, extractor.writer.names)


class _Extractor:
    def __init__(self, game: AugmentedGame) -> None:
        self.program = game.program
        self.taint = game.taint
        self.rules = game.program.rules
        expressions = expressions_of(game.program)
        self.writer = FeatureWriter(expressions)
        self.values = ValueFeatures(expressions, self.writer)
        self.b = expressions.b

    def write(self) -> Expr:
        b, writer, players = self.b, self.writer, self.program.players
        b.store(writer.area, CURSOR, LIST)
        b.store(writer.area, SEAT, x.within(x.ARGUMENT, 0, players - 1))
        b.store(writer.area, RIVAL, (writer.seat + 1) % players)
        b.store(writer.area, SCORES, 0)
        b.store(writer.area, SCORES + 1, 0)
        writer.number("always", x.const(100))
        with self.values.scope.only({}):
            self._write_control_state()
            for field in self.rules.state:
                if not is_memory(field):
                    self._write_field(field)
            blank_out(self.values.expressions, b.hold(writer.seat))
            writer.unless_it_fails(self._write_scores)
            self._write_functions()
        return x.least(writer.cursor, x.const(LIST + MOST_FEATURES))

    def _write_scores(self) -> None:
        outcome, scope, b = self.rules.outcome, self.values.scope, self.b
        if not outcome.score or self.values.cost(outcome.score) > _DEAREST_SCORE:
            return
        scores = []
        for seat in (self.writer.seat, self.writer.rival)[: self.program.players]:
            with scope.binding([(outcome.player, b.hold(seat))]):
                scores.append(b.hold(b.limited(scope.scalar(outcome.score)) * (-1 if outcome.lowest_wins else 1)))
        b.store(self.writer.area, SCORES, scores[0])
        b.store(self.writer.area, SCORES + 1, scores[-1])
        if len(scores) > 1:
            self.writer.number("lead", scores[0] - scores[1])
            self.writer.in_proportion("all of lead", (scores[0] - scores[1]) * 2)

    def _write_functions(self) -> None:
        values = self.values
        calls = list(values.calls([], 0, _DEAREST_FUNCTION))
        for kind in self.rules.kinds.values():
            if kind is not self.rules.player and len(kind.items) <= SMALL and not kind.topology:
                for at in members(self.program.in_play[kind]):
                    calls += values.calls([Thing(kind.items[at].name, kind.type, x.const(at))], 1, _DEAREST_FUNCTION)
        for name, function, args in calls:
            if function.body.type in (INT, BOOL):
                self.writer.unless_it_fails(partial(self._write_call, name, function, args))

    def _write_call(self, name: str, function: t.Function, args: list[Expr]) -> None:
        value = self.values.result(function, args)
        assert isinstance(value, Expr)
        self.writer.number(name, value)

    def _holders(self, field: Field) -> Iterator[tuple[str, Expr]]:
        if field.owner is not self.rules.player:
            for holder in members(self.program.in_play[field.holder]) if field.holder else [0]:
                yield field.full_name(holder), x.const(holder)
            return
        for who, seat in (("me", self.writer.seat), ("rival", self.writer.rival))[: self.program.players]:
            for at in range(field.places_an_owner):
                yield f"{who}.{field.own_name(at)}", seat * field.places_an_owner + at

    def _write_field(self, field: Field) -> None:
        values, kind = self.values, field.owner
        if not is_public(field):
            for name, holder in self._holders(field):
                self._write_number(f"size({name})", public_size(values.expressions, field, values.read(field, holder)))
        elif kind and kind is not self.rules.player and not field.each and isinstance(field.type, ItemType):
            self._write_board(kind, field)
        elif field.holders * _width(field.type) <= _MOST_FOR_A_FIELD:
            for name, holder in self._holders(field):
                self._write_value(name, field.type, values.read(field, holder))

    def _labels(self, kind: Kind) -> list[str]:
        return ["other", "me"] if kind is self.rules.player else [item.name for item in kind.items]

    def _label_of(self, kind: Kind, value: Expr) -> Expr:
        return x.eq(value, self.writer.seat) if kind is self.rules.player else value

    def _write_board(self, places: Kind, field: Field) -> None:
        """What lies on each place, and how many there are of each sort."""
        labels, writer = self._labels(field.type.kind), self.writer
        has_room = len(places.items) * len(labels) <= _MOST_FOR_A_FIELD and not places.tiling
        names = [f"{place.name}.{field.name}={label}" for place in places.items for label in labels]
        first = writer.named(names if has_room else [])
        counts = self.values.containers.area(len(labels))
        self.b.emit(ir.Clear(counts, len(labels)))
        shapes = shapes_on(places.topology, len(labels) + 1) if places.topology else []
        board = self.values.containers.area(len(places.items))
        if shapes:
            self.b.emit(ir.Clear(board, len(places.items)))

        def write(place: Expr, value: Expr) -> None:
            label = self.b.hold(self._label_of(field.type.kind, value))
            self.b.store(counts, label, x.load(counts, label, 0, len(places.items)) + 1)
            if shapes:
                self.b.store(board, place, label + 1)
            if has_room:
                writer.put(first + place * len(labels) + label, x.ONE)

        in_play = x.const(self.program.in_play[places])
        self.b.members(in_play, lambda at: self.values.if_there(self.values.number(field, at), partial(write, at)))
        for at, label in enumerate(labels if len(labels) <= SMALL else ()):
            count = x.load(counts, at, 0, len(places.items))
            writer.in_proportion(f"count({places.name}.{field.name}={label})", count * (16 if len(labels) > 2 else 3))
        for shape in shapes:
            self._write_patterns(shape._replace(name=f"{field.name} {shape.name}"), ["-", *labels], board)

    def _write_patterns(self, shape: Shape, labels: list[str], board: x.Area) -> None:
        containers, first = self.values.containers, self.writer.named(shape.feature_names(labels))
        tables = [containers.table(list(column)) for column in zip(*shape.windows, strict=True)]

        def write(window: Expr) -> None:
            pattern = x.ZERO
            for table in tables:
                pattern = pattern * len(labels) + x.load(board, containers.look_up(table, window), 0, len(labels) - 1)
            pattern = self.b.hold(pattern)
            self.writer.put(first + pattern, x.ne(pattern, 0))

        self.b.count(0, x.const(len(shape.windows) - 1), write)

    def _write_number(self, name: str, value: Expr) -> None:
        value = self.b.hold(value)
        self.writer.number(name, value)
        self.writer.in_proportion(f"all of {name}", value * 3 if value.hi <= _NUMBERS_ONE_HOT else value)
        last = min(value.hi, _NUMBERS_ONE_HOT)
        self.writer.one_of([f"{name}={number}" for number in range(last + 1)], value)
        if value.hi > _NUMBERS_ONE_HOT:
            bands = [f"{name}>={band * _BAND}" for band in range(1, _NUMBERS_ONE_HOT)]
            self.writer.one_of(bands, x.least(value // _BAND, x.const(len(bands))) - 1)

    def _write_value(self, name: str, type_: Type, value: Value) -> None:
        values, writer = self.values, self.writer
        if isinstance(value, Expr) and type_ == INT:
            self._write_number(name, value)
        elif isinstance(value, Expr) and type_ == BOOL:
            writer.number(name, value)
        elif isinstance(value, Expr) and isinstance(type_, ItemType):
            labels = [f"{name}={label}" for label in self._labels(type_.kind)]
            values.if_there(value, lambda item: writer.one_of(labels, self._label_of(type_.kind, item)))
        elif kind := type_.element.item_kind:
            self._write_number(f"count({name})", values.containers.size_of(value))
            self._write_items(name, kind, type_, value)
        else:
            values.brief(name, type_, value)

    def _write_items(self, name: str, kind: Kind, type_: Type, value: Value) -> None:
        writer, labels = self.writer, self._labels(kind)
        counts = range(1, 1 + (_COUNTS_ONE_HOT if isinstance(value, Bag) else 1))
        first = writer.named([f"{name}[{label}]={count}" for label in labels for count in counts])

        def write(item: Expr, count: Expr) -> None:
            index = self._label_of(kind, item) * len(counts) + x.least(count, x.const(len(counts))) - 1
            writer.put(first + index, x.ONE)

        self.values.each(value, type_, write)

    def _write_control_state(self) -> None:
        """Who is asked what, the local names that are still needed, and how far the loops have got."""
        program, b, writer = self.program, self.b, self.writer
        now = b.hold(x.load(ir.HEADER, ir.YIELD_POINT, 0, len(program.yield_points) - 1))
        mover = x.load(ir.HEADER, ir.SEAT, ir.OVER, program.players - 1)
        writer.one_of(["to move=other", "to move=me"], x.choose(x.lt(mover, 0), -1, x.eq(mover, writer.seat)))
        labels = [_label(point) for point in program.yield_points]
        distinct = list(dict.fromkeys(labels))
        containers = self.values.containers
        writer.one_of(distinct, containers.look_up(containers.table([distinct.index(one) for one in labels]), now))
        live = Liveness(program).by_block
        found: dict[tuple[str, Type], dict[int, Var]] = {}
        for number, block in program.blocks.offers.items():
            for name, type_, var in self._locals_at(block, program.yield_points[number].names, live):
                found.setdefault((name, type_), {})[number] = var
        for (name, type_), by_point in found.items():
            lo, hi = min(var.lo for var in by_point.values()), max(var.hi for var in by_point.values())
            value = b.variable(lo, lo, hi)
            for number, var in by_point.items():
                b.branch(x.eq(now, number), partial(b.assign, value, var))
            is_there = x.has(x.const(sum(1 << number for number in by_point)), now)
            b.branch(is_there, partial(self._write_value, name, type_, value))

    def _locals_at(
        self, block: int, names: ir.Names, live: list[frozenset[Var | x.Area]], depth: int = 0
    ) -> Iterator[tuple[str, Type, Var]]:
        """With those of the routine's caller, if it has only one."""
        blocks = self.program.blocks
        for local, value in names:
            is_known = isinstance(value, Var) and value in live[block] and not self.taint.is_secret(value)
            if isinstance(value, Var) and is_known and local.name and local.type.is_scalar:
                yield f"local {local.name}", local.type, value
        for level, loop in enumerate(blocks.loops[block]):
            progress = blocks.progress.get(loop)
            if progress and progress.last and progress.coming in live[block]:
                yield f"loop {depth}.{level}", INT, progress.coming
        callers = [back for back, call in blocks.calls.items() if call.callee is blocks.frame_of[block].callee]
        if len(callers) == 1 and not self.program.layout.chain:
            yield from self._locals_at(callers[0], blocks.calls[callers[0]].names, live, depth + 1)


def _label(point: YieldPoint) -> str:
    return f"drawing {point.drawn}" if point.drawn else f"asked {'/'.join(point.options)}"


def _width(type_: Type) -> int:
    """Roughly how many features a value has."""
    kind = (type_.element if type_.is_collection else type_).item_kind
    return len(kind.items) if kind else 1 if type_ == BOOL else SMALL
