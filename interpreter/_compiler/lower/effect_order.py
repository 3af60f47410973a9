"""Lowers the hooks of a kind that has an `effect_order`: player by player, and perhaps in the order that each picks."""

from collections.abc import Callable, Sequence
from functools import partial

from ..._model import statements as s
from ..._model import terms as t
from ..._model.reach import reads_a_secret
from ..._model.statements import Effect
from ..._program import code as ir
from ..._program import expr as x
from ..._program.expr import Expr, Var
from ..._program.values import Value
from .holders import Holders

_Ask = Callable[[Sequence[Value]], list[Value]]
"""Given a player and a set of items, asks which comes next."""
_Run = Callable[[Expr, Expr], object]
"""Writes the effects of one item for one owner."""


class OrderedEffects:
    """`groups` are the hooks, and `args` their arguments. Once `is_over` holds, no more run."""

    def __init__(self, holders: Holders, groups: list[list[Effect]], args: Sequence[Value], is_over: Expr) -> None:
        self.holders = holders
        self.groups = groups
        self.args = args
        self.is_over = is_over
        self.kind = groups[0][0].holding.kind
        self.rules = holders.rules
        self.scope = holders.scope
        self.b = holders.b

    def write(self, ask: _Ask | None, run: _Run) -> None:
        b = self.b
        everyone = self.holders.constants.in_play(self.rules.player)
        players = self.rules.effect_orders[self.kind].players
        named = self.scope.snapshot(players)
        # A player who is named twice has one turn, and one who is not named comes last.
        left = b.variable(everyone, 0, everyone)
        with b.loop(ir.Loop("ever"), everyone.bit_length() + 1) as loop:
            b.leave(loop, x.eq(left, 0))

            def look(found: Callable[[Expr, Expr], None]) -> None:
                self.scope.containers.walk(named, players.type, lambda seat: found(x.has(left, seat), seat))
                found(x.ONE, x.end_member(left, "lowest"))

            last = everyone.bit_length() - 1
            seat = b.hold(x.within(b.search(look, -1, len(self.rules.player.items) - 1), 0, last))
            b.assign(left, x.without(left, x.bit(seat)))
            self._turn(seat, ask, run)

    def _turn(self, seat: Expr, ask: _Ask | None, run: _Run) -> None:
        b = self.b
        items = len(self.kind.items)
        everything = (1 << items) - 1
        done = b.variable(0, 0, everything)
        with b.loop(ir.Loop("ever"), items + 1) as loop:
            ready = b.variable(0, 0, everything)
            in_force = self.holders.in_force([effect for group in self.groups for effect in group])
            b.members(b.hold(x.without(in_force, done)), partial(self._note_if_ready, ready, seat, bool(ask)))
            b.leave(loop, x.or_(x.eq(ready, 0), self.is_over))
            picked = b.variable(x.within(x.end_member(ready, "lowest"), 0, items - 1), 0, items - 1)

            def pick(ask: _Ask) -> None:
                answer = ask([seat, b.hold(ready)])[0]
                assert isinstance(answer, Expr)
                b.assign(picked, answer)

            if ask:
                b.branch(x.lt(1, x.size(ready)), partial(pick, ask))
            item = b.hold(picked)
            b.assign(done, done | x.bit(item))
            with self.holders.of(self.kind, item) as holders:
                fixed = self.scope.snapshot(holders)
            self.scope.containers.walk(
                fixed, holders.type, lambda holder: b.branch(x.eq(holder, seat), partial(run, item, seat))
            )

    def _note_if_ready(self, ready: Var, seat: Expr, is_asked: bool, item: Expr) -> None:
        """Adds the item to `ready` if the seat holds it. Nobody is asked about an effect that plainly does nothing."""
        b = self.b

        def note() -> None:
            b.assign(ready, ready | x.bit(item))

        def note_if_it_applies(effect: Effect, _: Expr) -> None:
            routine = effect.routine
            known = list(zip(routine.params, (seat, *self.args), strict=False))
            with self.scope.binding([*known, *([(routine.subject, item)] if routine.subject else [])]):
                b.branch(self.scope.all_of(self._open_conditions(routine)), note)

        def of(source: Expr) -> None:
            for group in self.groups:
                self.holders.select(group, source, note_if_it_applies)

        with self.holders.of(self.kind, item) as holders:
            is_held = self.holders.fusion.contains(seat, holders)
        b.branch(is_held, partial(self.holders.with_model, self.kind, item, of) if is_asked else note)

    def _open_conditions(self, routine: s.Routine) -> list[t.Term]:
        """If the effect is one `if`, its first conditions, as far as they are about players and public state."""
        found = []
        match routine.body:
            case [s.If(condition=condition, otherwise=[])]:
                for test in t.conjuncts(condition):
                    others = (local for local in test.free if local is not routine.subject)
                    is_about_players = all(local.type == self.rules.player.type for local in others)
                    if not is_about_players or reads_a_secret(self.rules, [test]):
                        break
                    found.append(test)
        return found
