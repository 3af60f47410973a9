"""Code that keeps to what one seat knows: it blanks out the rest, or sums up what is seen."""

from collections.abc import Callable, Sequence
from functools import partial

from ..._compiler.lower.expressions import ExpressionLowerer
from ..._compiler.lower.numbering import decoded
from ..._compiler.lower.places import Assignments
from ..._compiler.lower.queries import expressions_of, query
from ..._model.types import NO_ITEM, Field, SetType
from ..._model.visibility import is_public
from ..._program import code as ir
from ..._program import expr as x
from ..._program.expr import Expr
from ..._program.program import Program, Signature
from ..._program.values import Bag, List, Value
from ..._program.visibility import fixed_visibility

_HASH_FACTOR, _HASHES, _PRIME = 1_000_003, 1 << 41, (1 << 41) - 21


def each_holder(expressions: ExpressionLowerer, field: Field, body: Callable[[Expr], object]) -> None:
    expressions.b.members(x.const(expressions.constants.in_play(field.holder) if field.holder else 1), body)


def sees(expressions: ExpressionLowerer, seat: Expr, field: Field, holder: Expr) -> Expr:
    if fixed := fixed_visibility(field, x.eq(holder // field.places_an_owner, seat)):
        return fixed
    seen_by = expressions.rules.seen_by[field]
    with expressions.scope.binding([(seen_by.holder, holder), (seen_by.viewer, seat)]):
        return expressions.scope.scalar(seen_by.condition)


def seen_on_condition(program: Program, fields: Sequence[Field]) -> ir.Code:
    """Given `(holder * len(fields) + field) * players + seat`: whether the seat sees that piece of state."""
    expressions, players = expressions_of(program), program.players
    b, is_seen = expressions.b, x.Var(0, 1)

    def ask(number: Expr, field: Field) -> None:
        holder = b.hold(x.within(number // (players * len(fields)), 0, field.holders - 1))
        b.assign(is_seen, sees(expressions, b.hold(number % players), field, holder))

    def write() -> Expr:
        number = b.hold(x.ARGUMENT)
        cases = [(at, partial(ask, number, field)) for at, field in enumerate(fields)]
        b.switch(b.hold(number // players % len(fields)), cases)
        return is_seen

    return query(expressions, program.rules.play.span, write)


def public_size(expressions: ExpressionLowerer, field: Field, value: Value) -> Expr:
    if field.type.is_collection:
        return expressions.containers.size_of(value)
    return x.le(0, value) if field.type.optional and isinstance(value, Expr) else x.ZERO


def blank_out(expressions: ExpressionLowerer, seat: Expr) -> None:
    """Afterwards no code can read what the seat may not see, whatever it does."""
    b, places, hidden = expressions.b, Assignments(expressions), dict[Field, x.Var]()

    def note(field: Field, holder: Expr) -> None:
        is_hidden = x.not_(sees(expressions, seat, field, holder))
        b.branch(is_hidden, lambda: b.assign(hidden[field], hidden[field] | x.bit(holder)))

    def blank(field: Field, holder: Expr) -> None:
        place = places.of_state(field, holder)
        if isinstance(value := place.value, Bag | List):
            last = x.const(value.items if isinstance(value, Bag) else 0)
            b.count(0, last, lambda at: b.store(value.area, value.start + at, 0))
        else:
            place.set(x.const(NO_ITEM if field.type.optional else 0))

    # A condition may read other secrets, so all are asked before any is blanked.
    for field in (field for field in expressions.rules.state if not is_public(field)):
        hidden[field] = b.variable(0, 0, (1 << field.holders) - 1)
        each_holder(expressions, field, partial(note, field))
    for field, holders in hidden.items():
        b.members(holders, partial(blank, field))
    for ring in (ring for ring in expressions.layout.rings.values() if ring.secret):
        b.store(ring, 0, 0)


def view_hash(program: Program) -> ir.Code:
    """Given a seat: a hash of all the state that it sees."""
    expressions = expressions_of(program)
    b, total = expressions.b, x.Var(0, _HASHES - 1)

    def mix(number: Expr) -> None:
        small = number if number.lo >= 0 and number.hi < _PRIME else number % _PRIME
        b.assign(total, (total * _HASH_FACTOR + small) % _HASHES)

    def mix_all(field: Field, value: Value) -> None:
        if isinstance(value, Bag):
            b.count(0, x.const(value.items - 1), lambda item: mix(value.amount(item)))
        elif isinstance(value, Expr) and not (isinstance(field.type, SetType) and value.hi >= 1 << 60):
            mix(value)
        else:
            expressions.containers.walk(value, field.type, mix)

    def of_place(seat: Expr, field: Field, holder: Expr) -> None:
        value = expressions.state(field, holder)
        if field.type.is_collection or not is_public(field):
            mix(public_size(expressions, field, value))
        b.branch(sees(expressions, seat, field, holder), partial(mix_all, field, value))

    def write() -> Expr:
        seat = b.hold(x.within(x.ARGUMENT, 0, program.players - 1))
        b.assign(total, 0)
        for field in program.rules.state:
            each_holder(expressions, field, partial(of_place, seat, field))
        return total

    return query(expressions, program.rules.play.span, write)


def public_move(program: Program) -> ir.Code:
    """Given a move: a number that tells what the other seats learn of it as it is made."""
    expressions = expressions_of(program)
    b, told = expressions.b, x.Var(0, 1 << 62)

    def without_secrets(number: Expr, signature: Signature) -> None:
        digits = x.ZERO
        for domain, value in zip(signature.domains, decoded(b, signature, number), strict=True):
            digits = digits * domain.size + (x.ZERO if domain.secret else value - domain.lo)
        b.assign(told, digits + signature.first + 1)

    def write() -> Expr:
        number, yield_point = b.hold(x.ARGUMENT), x.load(ir.HEADER, ir.YIELD_POINT, 0, len(program.yield_points) - 1)
        cases = [(one.first, partial(without_secrets, number, one)) for one in program.signatures]
        b.assign(told, 0)
        are_secret = x.const(sum(1 << at for at, one in enumerate(program.yield_points) if one.secret))
        b.branch(x.not_(x.has(are_secret, yield_point)), lambda: b.switch(number, cases))
        return told

    return query(expressions, program.rules.play.span, write)
