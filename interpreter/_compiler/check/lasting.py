"""`until end of turn: ...`: rewrites a block so that each change to the state also queues its own undoing."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from ..._base.source import Span
from ..._model import statements as s
from ..._model import terms as t
from ..._model.footprint import footprint
from ..._model.statements import Block, Routine, Statement
from ..._model.terms import Local, Term, read
from ..._model.types import BOOL, INT
from ..._source.parse.syntax import Syntax
from .names import Scope
from .periods import Moment, Periods


class Lasting:
    def __init__(self, periods: Periods) -> None:
        self.periods = periods
        self._settled: dict[int, Statement] = {}
        """By `id`, the statements that an inner `until` has rewritten. An outer one leaves them alone."""

    def until(self, node: Syntax, scope: Scope) -> Block:
        moment = self.periods.moment(node.children[0], scope)
        body = self.periods.block(node.children[1], scope)
        if not moment or self.periods.report.error_count:
            return body
        block = _Rewriter(self.periods, moment, node.span, self._settled).block(body)
        self._settled |= {id(statement): statement for statement in block}
        return block


class _Rewriter:
    def __init__(self, periods: Periods, moment: Moment, span: Span, settled: dict[int, Statement]) -> None:
        self.periods = periods
        self.moment = moment
        self.span = span
        self.settled = settled
        self.named = sorted(moment.condition.free, key=lambda local: local.name)
        """The locals of the moment's condition, which each procedure is given too."""
        self._copies: dict[Routine, Routine] = {}

    def block(self, block: Block) -> Block:
        return [new for statement in block for new in self._statement(statement)]

    def _statement(self, statement: Statement) -> Block:
        effects = footprint(statement)
        written = [term for term in effects.writes if isinstance(term, t.StateOf) and not term.field.is_bookkeeping]
        match statement:
            case _ if id(statement) in self.settled:
                return [statement]
            case s.Assign(place=t.StateOf() | t.Amount()) if written:
                return self._assign(statement)
            case s.Transfer() if written:
                return self._transfer(statement, written)
            case s.Invoke(routine=routine) if routine.role == "procedure":
                args = (*statement.args, *map(read, self.named))
                return [statement._replace(routine=self._copy(routine, statement.span), args=args)]
            case _ if written or effects.lays or isinstance(statement, s.Invoke | s.AtOnce):
                self._refuse(statement.span)
        return [s.with_blocks(statement, self.block)]

    def _refuse(self, span: Span) -> None:
        hint = "Under `until`, use `=`, `+=`, `-=`, `add`, `remove` and `move`. Undo the rest with `at end of ...:`."
        self.periods.report.error("syntax", self.span, "what this does cannot be undone", hint, [(span, "here")])

    def _copy(self, routine: Routine, span: Span) -> Routine:
        """The procedure with its changes made to last only so long. It keeps its hooks, whose own changes stay."""
        names = self.periods.names
        names.require(routine, span)
        if names.is_being_checked(routine):
            self._refuse(span)
        elif routine not in self._copies:
            given = [Local("", local.type, local.span) for local in self.named]
            self._copies[routine] = copy = replace(routine, params=[*routine.params, *given])
            copy.body = [s.Let(span, local, read(param)) for local, param in zip(self.named, given, strict=True)]
            copy.body += self.block(routine.body)
        return self._copies.get(routine, routine)

    def _assign(self, statement: s.Assign) -> Block:
        span = statement.span
        block: Block = []
        place = _fixed(statement.place, block)
        old = _named(place, block)
        # The new value reads the old one, so that this does not count as setting the state afresh.
        value = t.LetIn(place.type, span, Local("", place.type, span), place, statement.value)
        block.append(statement._replace(value=value))
        if place.type.is_collection:
            return block + self._undo_entries(place, old)
        if place.type == INT:
            gain = _named(t.Arithmetic(INT, span, place, old, "-"), block)
            before: Term = t.Arithmetic(INT, span, place, gain, "-")
            if isinstance(place, t.Amount):
                before = t.BuiltIn(INT, span, (t.Const(INT, span, 0), before), "max")
            return block + self._undo(place, [s.Assign(self.span, place, before)])
        is_unchanged = t.Compare(BOOL, span, place, _named(place, block), "==")
        restored = t.Choose(place.type, span, is_unchanged, old, place)
        return block + self._undo(place, [s.Assign(self.span, place, restored)])

    def _transfer(self, statement: s.Transfer, written: list[t.StateOf]) -> Block:
        block: Block = []
        *source, place = [_fixed(term, block) for term in written]
        old = _named(place, block)
        block.append(statement)
        if not source:
            return block + self._undo_entries(place, old)
        return block + self._for_each(place, old, partial(self._move_back, place, source[0], None))

    def _undo_entries(self, place: Term, old: Term) -> Block:
        gained = self._for_each(place, old, partial(self._move_back, place, None, place))
        return gained + self._for_each(old, place, partial(self._move_back, None, place, place))

    def _for_each(self, things: Term, without: Term, body: Callable[[Term], Block]) -> Block:
        entry = Local("", things.type.element, self.span)
        return [s.For(self.span, entry, t.Without(things.type, self.span, things, without), body(read(entry)))]

    def _move_back(self, source: Term | None, target: Term | None, unless_reset: Term | None, entry: Term) -> Block:
        span = self.span
        block: Block = [s.Transfer(span, entry, t.Const(INT, span, 1), source, target)]
        if source:
            block = [s.If(span, t.In(BOOL, span, entry, source), block, [])]
        return self._undo(unless_reset, block)

    def _undo(self, unless_reset: Term | None, undoing: Block) -> Block:
        """Queues the undoing. It is dropped if the state `unless_reset` is set afresh meanwhile."""
        span = self.span
        block: Block = []
        if isinstance(state := unless_reset.left if isinstance(unless_reset, t.Amount) else unless_reset, t.StateOf):
            counts = self.periods.rules.reset_counts
            if state.field not in counts:
                name = f"resets of {state.field.name}"
                counts[state.field] = self.periods.field(name, INT, state.field.span, state.field.holder)
                counts[state.field].each = state.field.each
            count = t.StateOf(INT, span, counts[state.field], state.holder)
            undoing = [s.If(span, t.Compare(BOOL, span, count, _named(count, block), "=="), undoing, [])]
        return block + self.periods.postpone(undoing, self.moment, span, is_undoing=True)


def _named(term: Term, block: Block) -> Term:
    """Adds a statement that names the term's present value, and returns that name."""
    if isinstance(term, t.Const):
        return term
    block.append(s.Let(term.span, local := Local(f" {len(block)}", term.type, term.span), term))
    return read(local)


def _fixed(place: Term, block: Block) -> Term:
    """The same place, with its holder and its index worked out now."""
    match place:
        case t.Amount():
            return replace(place, left=_fixed(place.left, block), right=_named(place.right, block))
        case t.StateOf(holder=t.Pair() as pair):
            return replace(place, holder=replace(pair, left=_named(pair.left, block), right=_named(pair.right, block)))
        case t.StateOf(holder=holder) if holder:
            return replace(place, holder=_named(holder, block))
    return place
