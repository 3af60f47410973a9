"""Lowers a whole game."""

from contextlib import suppress
from typing import Any

from ..._base import limits
from ..._model.rules import About, Rules
from ..._model.types import NO_ITEM, Field
from ..._program.evaluate import members
from ..._program.expr import Var
from ..._program.frames import place_frames
from ..._program.layout import Layout
from ..._program.program import Program
from ..._program.shown import keep_shown
from ..._program.split import split
from ..._program.values import raw
from .ending import Ending
from .expressions import Expressions
from .laying import start_maps
from .numbering import Numbering, OutOfMoveNumbers
from .places import Places
from .queries import lower_queries
from .statements import Statements
from .trials import with_statements


def lower(rules: Rules, players: int, explaining: bool = False, keeps_shown: bool = False) -> Program:
    """If `explaining`, it also notes why an option is not on offer, and what each statement reads.

    If it `keeps_shown`, its state also holds what each seat was last shown.
    """
    with limits.deep_stack():
        # Each number in a move gets room up to its limit. Where many multiply beyond all move numbers, each gets less.
        for bits_for_an_option in (None, 58, 52):
            with suppress(OutOfMoveNumbers):
                return _lower(rules, players, explaining, keeps_shown, Numbering(bits_for_an_option))
        return _lower(rules, players, explaining, keeps_shown, Numbering(44))


def _lower(rules: Rules, players: int, explaining: bool, keeps_shown: bool, numbering: Numbering) -> Program:
    layout = Layout(rules)
    expressions = Expressions(rules, layout, {rules.player: (1 << players) - 1}, with_statements)
    statements, b = Statements(expressions, numbering, explaining, may_call=True), expressions.b
    kinds = (*rules.kinds.values(), rules.direction, *(field.holder for field in rules.state if field.holder))
    in_play = {kind: expressions.constants.in_play(kind) for kind in kinds}
    with b.once() as game:
        statements.flow.game = game
        statements.routines.run(rules.play)
    Ending(expressions).write()
    shown = keep_shown(b.code, layout, players) if keeps_shown else {}
    blocks = split(b.code, game)
    kept = place_frames(blocks, layout, rules.play.span)
    signatures = tuple(numbering.signatures.values())
    return Program(
        rules,
        players,
        layout,
        blocks,
        kept,
        tuple(statements.flow.stops),
        signatures,
        tuple(_first_memory(statements.places)),
        in_play,
        lower_queries(expressions, signatures),
        shown,
    )


def _first_memory(places: Places) -> list[int]:
    layout = places.layout
    memory = [0] * layout.size
    start_maps(layout, memory)
    for field, slot in layout.slots.items():
        holders = range(field.holders)
        if slot.by_value and slot.by_value.address:
            memory[slot.by_value.address + slot.by_value.words] = (1 << len(holders)) - 1
        if start := places.rules.starts.get(field):
            _set_start(places, memory, field, start)
        elif field.type.optional:
            for holder in holders:
                layout.write(memory, field, holder, NO_ITEM)
    return memory


def _set_start(places: Places, memory: list[int], field: Field, start: About) -> None:
    constants, layout = places.expressions.constants, places.layout
    holders = members(constants.in_play(field.holder)) if field.holder else [0]
    var = Var(0, field.holders - 1, changes=False)
    with constants.settling(start.term) as evaluator:
        with places.b.into([]) as code, places.scope.binding([(start.subject, var)]):
            place = places.of_state(field, var)
            places.set(place, places.scope.value(start.term))
        for holder in holders:
            evaluator.variables[var] = holder
            evaluator.run(code)
            found: Any = evaluator.shown(raw(place.value))
            if isinstance(found, int):
                layout.write(memory, field, holder, found)
            else:
                address = layout.address(field, holder)
                memory[address : address + len(found)] = found
