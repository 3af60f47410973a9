"""Adds the tallies of a `MemoryPlan` to a copy of the rules, with the statements that keep them."""

import json
from dataclasses import replace

from ..._base import limits
from ..._base.diagnostics import Report
from ..._base.source import Source, Span
from ..._compiler.check.checker import Checker
from ..._compiler.check.names import Scope
from ..._compiler.checked import Checked, checker_of
from ..._compiler.scenario import scenario_play
from ..._model import statements as s
from ..._model import terms as t
from ..._model.reach import reached
from ..._model.rules import Rules
from ..._model.terms import Local, Term
from ..._model.types import BOOL, BagType, Kind, SetType, collection
from ..._model.visibility import is_public, may_see
from ..._source.read.nodes import Mapping, Scalar
from ..._source.read.yaml_tree import read_yaml
from . import plan as names
from .plan import MOVES_MADE, PREFIX, SLOT, MemoryPlan, Tally


def with_memory(source: Checked, plan: MemoryPlan) -> tuple[Rules, set[int]]:
    """The rules, and the `id` of each statement that counts a move. Raises RulesError if they pass a limit."""
    added: dict[str, object] = {"state": {"player": plan.declarations()}}
    if plan.hinted:
        added["kinds"] = {SLOT: {"numbered": f"1..{plan.slots}"}}
    extra = read_yaml(Source("<memory>", json.dumps(added, ensure_ascii=False)), Report())
    assert isinstance(extra, Mapping)
    checker = checker_of(_merged(source.document, extra), source.params)
    rules = replace(checker.rules, play=scenario_play(checker, source.scenario)) if source.scenario else checker.rules
    with limits.deep_stack():
        instrumenter = _Instrumenter(checker, rules, plan)
        instrumenter.add_all()
    checker.report.stop_on_errors()
    return rules, instrumenter.tally_statements


def _merged(base: Mapping, extra: Mapping) -> Mapping:
    result = Mapping(base.span)
    result.entries = dict(base.entries)
    for key, value in extra:
        old = base.get(key.text)
        result.put(key, _merged(old, value) if isinstance(old, Mapping) and isinstance(value, Mapping) else value)
    return result


class _Instrumenter:
    def __init__(self, checker: Checker, rules: Rules, plan: MemoryPlan) -> None:
        self.checker = checker
        self.rules = rules
        self.plan = plan
        self.public_locals = names.public_locals(rules)
        self.tally_statements: set[int] = set()

    def add_all(self) -> None:
        rules = self.rules
        options = {option: choice for choice, option in names.choices_of(rules)}
        for node in reached(rules, [s.Invoke(rules.play.span, rules.play)]):
            self._rewrite(node.body)
        for option, choice in options.items():
            self._count_moves(choice, option)
        if rules.has_at_once:
            self._set_aside_at_once()

    def _set_aside_at_once(self) -> None:
        """A seat that moves at once must not see what those before it have added to the tallies."""
        at_once = self.plan.at_once
        safe = {one.name for one, is_open in self.plan.tallies.items() if not (is_open and one.option in at_once)}
        memory = filter(names.is_memory, self.rules.player.state.values())
        self.rules.changed_at_once += [state for state in memory if state.name not in safe]

    def _statements(self, text: str, **terms: Term) -> s.Block:
        """In the text, `$name` stands for a term."""
        return self.checker.statements.text(*self._in_scope(text, terms))

    def _term(self, text: str, **terms: Term) -> Term:
        return self.checker.expressions.text(*self._in_scope(text, terms))

    def _in_scope(self, text: str, terms: dict[str, Term]) -> tuple[Scalar, Scope]:
        text = text.replace("$", f"{PREFIX}the_")
        scope = Scope()
        scope.names |= {f"{PREFIX}the_{name}": term for name, term in terms.items()}
        span = Span(Source("<memory>", text), 0, len(text))
        return Scalar(text, span, offsets=list(range(len(text) + 1))), scope

    def _count_moves(self, choice: s.Choice, option: s.Option) -> None:
        mover = option.owner or choice.each
        seat = t.read(mover) if mover else choice.chooser
        lines = [f"$seat.{MOVES_MADE} += 1", f"$seat.{Tally(option.name).name} += 1"]
        terms = {"seat": seat}
        argument = names.tallied_argument(self.rules, option)
        if argument and (kind := names.tallied_kind(self.rules, argument.entry.type)):
            tally = f"$seat.{Tally(option.name, kind.name).name}"
            design = ".design" if argument.entry.type.kind.designs else ""
            terms["item"] = t.read(argument.local)
            if argument.several:
                lines.append(f"for $one in $item: add $one{design} to {tally}")
            else:
                lines.append(f"add $item{design} to {tally}")
        counting = self._statements("\n".join(lines), **terms)
        self.tally_statements.update(map(id, counting))
        # A new list, since `ensuring` tries the old one out.
        option.body = [*counting, *option.body]

    def _rewrite(self, block: s.Block) -> None:
        taken_from: dict[Local, Term] = {}
        rewritten: s.Block = []
        for statement in block:
            for inner in s.blocks_in(statement):
                self._rewrite(inner)
            if isinstance(statement, s.Draw) and statement.takes:
                taken_from[statement.local] = statement.source
            elif isinstance(statement, s.Transfer):
                rewritten += self._count_out_of_sight(statement, taken_from)
            elif isinstance(statement, s.Show):
                rewritten += self._remember_shown(statement)
            for pile in self.plan.hinted:
                rewritten += self._follow_entries(statement, pile)
            rewritten.append(statement)
        block[:] = rewritten

    def _count_out_of_sight(self, transfer: s.Transfer, taken_from: dict[Local, Term]) -> s.Block:
        """Counts what a seat sees go into its own hidden piles, or come out of them."""
        origin, target = transfer.source, transfer.target
        if isinstance(transfer.what, t.Read):
            if origin and not target:
                taken_from[transfer.what.local] = origin
            origin = origin or taken_from.get(transfer.what.local)
        if target is None:
            return []
        terms = {"what": transfer.what} | ({"number": transfer.number} if transfer.number else {})
        # What comes from nowhere is not counted, since a secret may have decided what it is.
        if (seat := self._owner_of_hidden(target)) and origin and _is_seen_by(origin, seat):
            tally = f"$seat.{names.out_of_sight_name(target.type.kind.name)}"
            amount = "$number of $what" if transfer.number else "$what"
            return self._statements(f"add {amount} to {tally}", seat=t.read(seat), **terms)
        if origin and (seat := self._owner_of_hidden(origin)) and _is_seen_by(target, seat):
            tally = f"$seat.{names.out_of_sight_name(origin.type.kind.name)}"
            if transfer.number:
                text = f"{tally}[$what] = max(0, {tally}[$what] - $number)"
            else:
                text = f"for $one in $what: {tally}[$one] = max(0, {tally}[$one] - 1)"
            return self._statements(text, seat=t.read(seat), **terms)
        return []

    def _owner_of_hidden(self, place: Term) -> Local | None:
        if isinstance(place, t.StateOf) and names.hidden_pile_of_a_seat(self.rules, place.field):
            return _holder_name(place)
        return None

    def _remember_shown(self, show: s.Show) -> s.Block:
        kind = names.shown_kind(self.rules, show)
        if kind is None or kind.name not in self.plan.shown or names.hint_in(self.rules, show):
            return []
        things = _as_a_bag(show.what, kind)
        audience = show.audience or self._term("players")
        if audience.type.is_collection:
            text = f"for $one in $audience: $one.{names.shown_name(kind.name)} = $things"
        else:
            text = f"$audience.{names.shown_name(kind.name)} = $things"
        return self._statements(text, audience=audience, things=things)

    def _follow_entries(self, statement: s.Statement, pile: str) -> s.Block:
        """Keeps, for each position of a hinted list, the items that everyone knows it could hold."""
        hint = names.hint_in(self.rules, statement)
        if hint and isinstance(hint.source, t.StateOf) and hint.source.field.name == pile:
            return self._narrow(hint, hint.source)
        added: s.Block = []
        for place in names.changes(statement, pile):
            assert place.holder
            candidates, everything = f"$seat.{names.candidates_name(pile)}", self.plan.hinted[pile]
            terms = {"seat": place.holder}
            text = f"for $slot in {SLOT}: {candidates}[$slot] = {everything}"
            if isinstance(statement, s.Transfer):
                if place is statement.target and not (statement.to_top or statement.into):
                    continue  # the positions beyond the end could hold anything already
                if place is statement.source and statement.at and names.is_known(statement.at, self.public_locals):
                    terms["at"] = statement.at
                    text = (
                        f"for $slot in {SLOT} where position($slot) >= $at:\n"
                        f"  {candidates}[$slot] = {candidates}[next($slot)] if $slot != last({SLOT}) else {everything}"
                    )
            added += self._statements(text, **terms)
        return added

    def _narrow(self, hint: t.Each, pile: t.StateOf) -> s.Block:
        assert pile.holder
        if not names.is_known(hint.element, self.public_locals | {hint.local}):
            return []
        span = hint.span
        slot = Local("", self.rules.kinds[SLOT].type, span)
        terms = {"seat": pile.holder, "pile": pile, "slot": t.read(slot)}
        candidates = self._term(f"$seat.{names.candidates_name(pile.field.name)}[$slot]", **terms)
        entry = self._term("$pile[position($slot)]", **terms)
        told = Local("", hint.element.type, span)
        fits = t.Compare(BOOL, span, hint.element, t.read(told), "==")
        narrowing: s.Block = [
            s.Let(span, told, t.LetIn(told.type, span, hint.local, entry, hint.element)),
            s.Assign(span, candidates, t.Each(candidates.type, span, hint.local, candidates, fits, t.read(hint.local))),
        ]
        is_filled = self._term("position($slot) <= count($pile)", **terms)
        return [s.For(span, slot, self._term(SLOT), [s.If(span, is_filled, narrowing, [])])]


def _holder_name(place: t.StateOf) -> Local | None:
    return place.holder.local if isinstance(place.holder, t.Read) and not place.holder.local.changed else None


def _is_seen_by(place: Term, seat: Local) -> bool:
    if not isinstance(place, t.StateOf):
        return False
    return is_public(place.field) or _holder_name(place) is seat and bool(may_see(place.field, is_owner=True))


def _as_a_bag(what: Term, kind: Kind) -> Term:
    bag = collection(BagType, kind.type)
    if what.type.is_collection:
        return what if what.type == bag else t.Convert(bag, what.span, what)
    if what.type.optional:
        return t.Convert(bag, what.span, t.AtMostOne(collection(SetType, kind.type), what.span, what))
    return t.ListOf(bag, what.span, (what,))
