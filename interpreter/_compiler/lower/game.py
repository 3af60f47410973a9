"""The lowerer's driver: lowers a whole game, runs the passes, and builds its first memory."""

from contextlib import suppress
from functools import partial
from typing import Any

from ..._base import limits
from ..._model.rules import ItemExpression, Rules
from ..._model.types import NO_ITEM, Field
from ..._program.coroutines import split
from ..._program.evaluate import members
from ..._program.expr import Var
from ..._program.frames import allocate_frames
from ..._program.layout import Layout
from ..._program.program import Program
from ..._program.shown import keep_shown
from ..._program.values import raw
from .expressions import ExpressionLowerer
from .inlining import InliningBudget
from .numbering import Numbering, OutOfMoveNumbers
from .places import Assignments
from .queries import lower_queries
from .scoring import Scoring
from .speculate import with_statements
from .statements import StatementLowerer
from .tile_placement import start_maps


def lower(
    rules: Rules,
    players: int,
    explaining: bool = False,
    keeps_shown: bool = False,
    budget: InliningBudget | None = None,
) -> Program:
    """Lowers the rules for one player count. `budget` limits inlining.

    With `explaining`, the program also traces why an option is not legal, and what each statement reads. With
    `keeps_shown`, its state also holds what each seat was last shown.
    """
    with limits.deep_stack():
        # A move's numeric argument gets move numbers up to its limit. If they multiply to too many, each gets fewer.
        attempt = partial(_lower, rules, players, explaining=explaining, keeps_shown=keeps_shown, budget=budget)
        for bits_for_an_option in (None, 58, 52):
            with suppress(OutOfMoveNumbers):
                return attempt(numbering=Numbering(bits_for_an_option))
        return attempt(numbering=Numbering(44))


def _lower(
    rules: Rules, players: int, explaining: bool, keeps_shown: bool, numbering: Numbering, budget: InliningBudget | None
) -> Program:
    layout = Layout(rules)
    expressions = ExpressionLowerer(rules, layout, {rules.player: (1 << players) - 1}, with_statements, budget)
    statements = StatementLowerer(expressions, numbering, explaining, may_call=True)
    b = expressions.b
    kinds = (*rules.kinds.values(), rules.direction, *(field.holder for field in rules.state if field.holder))
    in_play = {kind: expressions.constants.in_play(kind) for kind in kinds}
    with b.once() as game:
        statements.flow.game = game
        statements.routines.run(rules.play)
    Scoring(expressions).write()
    shown = keep_shown(b.code, layout, players) if keeps_shown else {}
    blocks = split(b.code, game)
    frame_locals = allocate_frames(blocks, layout, rules.play.span)
    signatures = tuple(numbering.signatures.values())
    return Program(
        rules,
        players,
        layout,
        blocks,
        frame_locals,
        yield_points=tuple(statements.flow.yield_points),
        signatures=signatures,
        memory=tuple(_first_memory(statements.assignments)),
        in_play=in_play,
        queries=lower_queries(expressions, signatures),
        shown=shown,
    )


def _first_memory(assignments: Assignments) -> list[int]:
    layout = assignments.layout
    memory = [0] * layout.size
    start_maps(layout, memory)
    for field, slot in layout.slots.items():
        holders = range(field.holders)
        if slot.by_value and slot.by_value.address:
            memory[slot.by_value.address + slot.by_value.words] = (1 << len(holders)) - 1
        if start := assignments.rules.starts.get(field):
            _set_start(assignments, memory, field, start)
        elif field.type.optional:
            for holder in holders:
                layout.write(memory, field, holder, NO_ITEM)
    return memory


def _set_start(assignments: Assignments, memory: list[int], field: Field, start: ItemExpression) -> None:
    constants = assignments.expressions.constants
    layout = assignments.layout
    holders = members(constants.in_play(field.holder)) if field.holder else [0]
    var = Var(0, field.holders - 1, changes=False)
    with constants.evaluating(start.term) as evaluator:
        with assignments.b.into([]) as code, assignments.scope.binding([(start.subject, var)]):
            lvalue = assignments.of_state(field, var)
            assignments.set(lvalue, assignments.scope.value(start.term))
        for holder in holders:
            evaluator.variables[var] = holder
            evaluator.run(code)
            found: Any = evaluator.raw_value(raw(lvalue.value))
            if isinstance(found, int):
                layout.write(memory, field, holder, found)
            else:
                address = layout.address(field, holder)
                memory[address : address + len(found)] = found
