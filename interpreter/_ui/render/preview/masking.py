"""A memory with only what one viewer knows, and formulas that are worked out on it."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

from ...._api import Game, knowledge_of, machine_of
from ...._base import limits
from ...._compiler.lower.queries import expressions_of, query
from ...._knowledge.visibility import Viewer, size_of
from ...._machine.python.source import CheckFailed
from ...._model import terms as t
from ...._model.rules import Formula
from ...._model.types import NO_ITEM, BagType, Field, ListType, SetType
from ...._program import code as ir
from ...._program import expr as x
from ...._program.expr import Area, Expr
from ...._program.layout import Layout
from .choices import terms_within
from .unknown import Inert, MaskedEmitter, Uncertain, Unknown

Masked = list[Any]
"""A memory whose cells are integers or `Unknown`."""
Query = Callable[[Masked, int], Any]


def masked(game: Game, memory: list[int], viewer: Viewer, empties_piles: bool = False) -> Masked:
    """All its locals are unknown. With `empties_piles`, a hidden collection is taken to hold nothing."""
    visibility = knowledge_of(game).visibility
    layout = visibility.program.layout
    known: Masked = visibility.table(memory, viewer)[:]
    for field, holder in visibility.places(visibility.secret_fields):
        if not visibility.sees(memory, viewer, field, holder):
            _hide(layout, known, field, holder, empties_piles)
    hidden_areas = [ring for ring in layout.rings.values() if ring.secret and viewer is not None]
    hidden_areas += [*layout.at_once.rows.values(), layout.at_once.draws] if layout.at_once else []
    for area in hidden_areas:
        forget(known, area)
    known[layout.frames_start :] = [Unknown()] * (len(known) - layout.frames_start)
    known[ir.RANDOM] = known[ir.MOVES] = known[ir.ANSWER] = Unknown()
    known[ir.TICKS] = 0
    known[ir.MANUAL] = 1
    return known


def with_inert_cards(game: Game, known: Masked) -> Masked:
    """As if no card that lies face down had a power. If there is none, it gives the same memory back."""
    hidden = [at for at in _piles_with_powers(game) if type(known[at]) is Unknown]
    assumed = known[:] if hidden else known
    for at in hidden:
        assumed[at] = Inert(known[at].is_not, known[at].size)
    return assumed


@lru_cache(maxsize=4)
def _piles_with_powers(game: Game) -> list[int]:
    """The addresses of the seats' sets that `held_by` reads."""
    program = machine_of(game).program
    terms = terms_within([one.term for one in program.rules.held_by.values()])
    fields = {term.field for term in terms if isinstance(term, t.StateOf) and isinstance(term.field.type, SetType)}
    own = (field for field in fields if field.owner is program.rules.player)
    return [program.layout.address(field, at) for field in own for at in range(game.players * field.places_an_owner)]


def forget(known: Masked, area: Area) -> None:
    start = area.address or 0
    known[start : start + area.size * area.words] = [Unknown()] * (area.size * area.words)


def _hide(layout: Layout, known: Masked, field: Field, holder: int, empties_piles: bool) -> None:
    """The size of a hidden collection stays, as does whether an optional item is there."""
    type_ = field.type
    address = layout.address(field, holder)
    _, stride, by_value = layout.slots[field]
    size = size_of(type_, layout.read(known, field, holder))
    if by_value:
        forget(known, by_value)
    if type_.is_collection and (empties_piles or not size):
        known[address : address + stride] = [0] * stride
    elif isinstance(type_, BagType | ListType):
        known[address + 1 : address + stride] = [Unknown() for _ in range(stride - 1)]
    elif isinstance(type_, SetType):
        known[address] = Unknown(is_not=0, size=size)
    elif size != 0:
        known[address] = Unknown(is_not=NO_ITEM if size else None)


def compiled(code: ir.Code) -> Query:
    with limits.deep_stack():
        function: Query = MaskedEmitter().query(code)
    return function


def run(game: Game, function: Query, known: Masked, argument: int = 0) -> int | None:
    """A query's result, or None if that is unknown or has no meaning here."""
    if machine_of(game).program.rules.has_speculation:  # it may stop before it has rolled back
        known = known[:]
    try:
        return int(function(known, argument))
    except (Uncertain, CheckFailed):
        return None


def score_of(game: Game, known: Masked, seat: int) -> int | None:
    function = _score_function(game)
    return run(game, function, known, seat) if function else None


def is_score_secret(game: Game, known: Masked, seat: int) -> bool:
    """Not if it merely has no meaning yet."""
    function = _score_function(game)
    try:
        int(function(known[:], seat) if function else 0)
    except (Uncertain, CheckFailed) as stop:
        return isinstance(stop, Uncertain)
    return False


@lru_cache(maxsize=4)
def _score_function(game: Game) -> Query | None:
    code = machine_of(game).program.queries.score
    return compiled(code) if code else None


def evaluate(game: Game, formula: Formula, known: Masked, items: Sequence[int]) -> int | None:
    """`items` has one for each of the formula's locals."""
    argument = 0
    for local, item in zip(formula.given, items, strict=True):
        argument = argument * len(local.type.kind.items) + item
    return run(game, _function_of(game, formula), known, argument)


@lru_cache(maxsize=256)
def _function_of(game: Game, formula: Formula) -> Query:
    expressions = expressions_of(machine_of(game).program)

    def write() -> Expr:
        sizes = [len(local.type.kind.items) for local in formula.given]
        rest = x.within(x.ARGUMENT, 0, math.prod(sizes) - 1)
        values = []
        for local, size in reversed(list(zip(formula.given, sizes, strict=True))):
            is_a_seat = local.type.kind is expressions.rules.player
            values.append(
                (local, expressions.b.hold(x.within(rest % size, 0, (game.players if is_a_seat else size) - 1)))
            )
            rest = rest // size
        with expressions.scope.binding(values):
            return expressions.b.limited(expressions.scope.scalar(formula.term))

    with limits.deep_stack():
        return compiled(query(expressions, formula.term.span, write))
