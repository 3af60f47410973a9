"""Checks statements. To add one, write its method and list that in `_checks`, under the name of its grammar rule."""

from collections.abc import Callable

from ..._base.source import Source, Span
from ..._base.wording import counted
from ..._model import statements as model
from ..._model import terms as t
from ..._model.statements import Argument, Block, Option, Routine
from ..._model.terms import Local, Term, error_term, read, true
from ..._model.types import BOOL, ERROR, INT, RANGE, ItemType, ListType, SetType, Type, collection, type_words
from ..._source.parse.syntax import Syntax
from ..._source.read.nodes import Scalar
from .builtins import BUILT_INS
from .conversions import coerce, mismatch, storage_type, unwrapped
from .deeds import Deeds, before_each_exit
from .expressions import ExpressionChecker
from .lasting import Lasting
from .names import Names, Scope
from .periods import Periods
from .positions import Positions
from .returns import UnknownReturnType, check_returns, return_type_so_far


class StatementChecker:
    def __init__(self, names: Names) -> None:
        self.names = names
        self.rules = names.rules
        self.report = names.report
        self.expressions = ExpressionChecker(names)
        self.positions = Positions()
        self._running: dict[Routine, list[Term]] = {}
        """For an effect that is being checked, the test that each `instead once` in it is not running."""
        self.periods = Periods(self.expressions, self.block, self.routine)
        self.deeds = Deeds(self.periods)
        self._checks: dict[str, Callable[[Syntax, Scope], Block]] = {
            "broken": self._broken,
            "skip": self._broken,
            "let": self._let,
            "assign": self._assign,
            "run": self._run,
            "perform": self._perform,
            "if": self._if,
            "for": self._for,
            "repeat": self._repeat,
            "while": self._while,
            "loop": self._while,
            "break": self._break,
            "end_game": self._end_game,
            "chooses": self._chooses,
            "chooses_secretly": self._chooses,
            "move": self._move,
            "add": self._move,
            "remove": self._move,
            "draw": self._draw,
            "roll": self._draw,
            "deal": self._deal,
            "shuffle": self._shuffle,
            "show": self._show,
            "trigger": self._trigger,
            "return": self._return,
            "instead": self._instead,
            "at_once": self._at_once,
            "lay": self._lay,
            "need": self.deeds.need,
            "try": self.deeds.try_,
            "may": self.deeds.may,
            "limit": self.deeds.limit,
            "instead_once": self._instead_once,
            "wait": self._wait,
            "until": Lasting(self.periods).until,
        }
        """The method for each rule of the grammar."""

    def text(self, text: Scalar, scope: Scope) -> Block:
        self.names.scopes.append((text.span, scope := Scope(scope)))
        with self.deeds.apart():
            return self._sequence(self.names.parser.statements(text), scope)

    def fill(self, routine: Routine, text: Scalar, scope: Scope) -> None:
        """Checks a routine's text, and infers its return type."""
        scope.routine = routine
        scope.names |= {param.name: read(param) for param in routine.params}
        routine.body = self.text(text, scope)
        for is_idle in self._running.pop(routine, []):
            routine.body = [model.If(is_idle.span, is_idle, routine.body, [])]
        check_returns(routine, self.report)

    def block(self, node: Syntax, scope: Scope, in_loop: bool = False) -> Block:
        return self._sequence(node, Scope(scope, in_loop))

    def _sequence(self, node: Syntax, scope: Scope) -> Block:
        def check(child: Syntax) -> Block:
            self.names.scopes.append((child.span, scope))
            return self._checks[child.rule](child, scope)

        return self.deeds.sequence(node.children, scope, check)

    def _broken(self, node: Syntax, scope: Scope) -> Block:
        return []

    def _hoist_call(self, node: Syntax, scope: Scope) -> tuple[Block, Syntax]:
        """If the node calls a procedure, hoists the call. Returns its statements, and a node that names its result."""
        name = node.children[0].text if node.rule == "call" else ""
        routine = self.rules.routines.get(name)
        if not routine or routine.role != "procedure" or name in self.rules.functions or name in BUILT_INS:
            return [], node
        self.names.require(routine, node.span)
        type_ = self._assumed_type(routine) if self.names.is_being_checked(routine) else routine.return_type
        if type_ is None:
            hint = "Give it a line such as `return 0`, which does not need the procedure itself."
            self.report.error("wrong-type", node.span, f"`{name}` gives no value", hint)
        local = Local("", type_ or ERROR, node.span)
        scope.names[key := f" {node.span.start}"] = read(local)  # no name that can be written has a space
        runs = self._invoke(node.children[0], node.children[1:], node.span, scope)
        return [run._replace(local=local) for run in runs], Syntax("NAME", node.span, text=key)

    def _assumed_type(self, routine: Routine) -> Type | None:
        """The return type of a recursive procedure whose own text is still being checked."""
        if self.names.return_types is None:
            raise UnknownReturnType
        if text := self.names.return_types.get(routine.name):
            return self.names.type(Span(Source("<type>", text), 0, len(text)))
        return None

    def _let(self, node: Syntax, scope: Scope) -> Block:
        before, source = self._hoist_call(node.children[2], scope)
        local, value = self.expressions.let(Syntax("let", node.span, [*node.children[:2], source]), scope)
        if isinstance(value, t.Entry):  # kept, in case the entry is then taken out of its pile
            position = Local("", INT, value.right.span)
            before = [model.Let(node.span, position, value.right)]
            value = t.Entry(value.type, value.span, value.left, read(position))
        self.positions.values[local] = value
        return [*before, model.Let(node.span, local, value)]

    def lvalue(self, node: Syntax, scope: Scope) -> Term:
        """Checks the target of an assignment."""
        term = self.expressions.check(node, scope)
        root = term.left if isinstance(term, t.Amount | t.Entry) else term
        if isinstance(root, t.StateOf) and root.field.generated:
            self.report.error("not-changeable", term.span, f"`{root.span.text}` cannot be changed", "`lay` sets it.")
        elif isinstance(root, t.Read) and root.local.changeable:
            root.local.changed = True
        elif not isinstance(root, t.StateOf) and term.type != ERROR:
            match root:
                case t.Read():
                    hint = "Only state and what `let` names can change. Make a copy with `let`, and change that."
                case t.FieldOf():
                    hint = "Fields are constant. What changes is declared under `state`."
                case t.ParamValue() | t.ModifiedParam():
                    hint = "Parameters are constant. Use `modifies`, or declare it under `state`."
                case _:
                    hint = "Name a piece of state, such as `p.hand`."
            self.report.error("not-changeable", term.span, f"`{root.span.text}` cannot be changed", hint)
            return error_term(term.span)
        return term

    def pile(self, node: Syntax, scope: Scope) -> Term:
        term = self.lvalue(node, scope)
        hint = f"To change a number, write `{term.span.text} += 1` or `-= 1`." if term.type == INT else ""
        return term if term.type.is_collection else mismatch(term, "a set, a bag or a list", self.report, hint)

    def _assign(self, node: Syntax, scope: Scope) -> Block:
        target, sign, source = node.children
        if target.rule == "NAME" and self._is_new(target.text, scope):
            known = [*scope.names, *self.rules.game_state]
            hint = f"To bring in a new name, write `let {target.text} = ...`."
            self.report.unknown(
                "unknown-name",
                target.span,
                target.text,
                f"nothing is called `{target.text}` here",
                known=known,
                hint=hint,
            )
            self.names.bind(scope, target.text, ERROR, target.span)
            return []
        before, source = self._hoist_call(source, scope)
        lvalue = self.lvalue(target, scope)
        if sign.text == "=":
            return [*before, model.Assign(node.span, lvalue, self.expressions.typed(source, scope, lvalue.type))]
        if lvalue.type != INT:
            hint = "For a collection, write `add x to ...` or `remove x from ...`." if lvalue.type.is_collection else ""
            lvalue = mismatch(lvalue, "a number", self.report, hint)
        value = self.expressions.check(source, scope)
        value = self.expressions.arithmetic(sign.text[0], lvalue, value, node.span)
        return [*before, model.Assign(node.span, lvalue, value)]

    def _is_new(self, name: str, scope: Scope) -> bool:
        in_kind = any(name in kind.state for kind in self.rules.kinds.values())
        return not (name in scope.names or name in self.names.declared or name in self.names.items or in_kind)

    def routine(self, name: str, span: Span) -> Routine | None:
        """A phase or a procedure, or a step by its full name or by a name that no other step has."""
        routines = self.rules.routines
        found = (
            [routines[name]] if name in routines else [r for full, r in routines.items() if full.endswith(f".{name}")]
        )
        if len(found) > 1:
            hint = f"Write `{found[0].name}` or `{found[1].name}`."
            self.report.error("ambiguous-name", span, f"{len(found)} steps are called `{name}`", hint)
        for routine in found[:1]:
            self.names.refer(span, routine.span, f"{routine.role} {routine.name}")
        return found[0] if found else None

    def _run(self, node: Syntax, scope: Scope) -> Block:
        first, step = node.children
        name = Syntax("NAME", first.span.to((step or first).span), text=f"{first.text}.{step.text}".rstrip("."))
        return [*self._invoke(name, [], node.span, scope)]

    def _perform(self, node: Syntax, scope: Scope) -> Block:
        subject = node.children[0]
        if subject.rule == "call":
            name, *args = subject.children
            if name.text == "return" and name.text not in self.rules.routines and len(args) == 1:
                return self._return(Syntax("return", node.span, args), scope)
            if name.text == "need" and name.text not in self.rules.routines and len(args) == 1:
                return self.deeds.need(Syntax("need", node.span, args), scope)
            return [*self._invoke(name, args, node.span, scope)]
        hint = "To change something, write `x = ...`, `add`, `remove` or `move`."
        if subject.text in self.rules.routines:
            hint = f"Write `run {subject.text}`."
        elif subject.text in ("pass", "nothing", "continue"):
            hint = "If nothing is to happen here, write `skip`."
        self.report.unknown(
            "syntax", node.span, subject.text, "this line does nothing", known=["break", "skip"], hint=hint
        )
        return []

    def _invoke(self, name: Syntax, args: list[Syntax], span: Span, scope: Scope) -> list[model.Invoke]:
        routine = self.routine(name.text, name.span)
        if routine is None:
            hint = (
                "It is a function, which changes nothing: use its value." if name.text in self.rules.functions else ""
            )
            message = f"no phase or procedure is called `{name.text}`"
            self.report.unknown(
                "unknown-name", name.span, name.text, message, known=() if hint else self.rules.routines, hint=hint
            )
            return []
        self.names.used.add(routine)
        terms = self.expressions.arguments(name, routine.params, args, scope)
        return [] if terms is None else [model.Invoke(span, routine, terms)]

    def _if(self, node: Syntax, scope: Scope) -> Block:
        condition, then, otherwise = node.children
        test = self.expressions.typed(condition, scope, BOOL)
        return [model.If(node.span, test, self.block(then, scope), self.block(otherwise, scope))]

    def _for(self, node: Syntax, scope: Scope) -> Block:
        binding, body = node.children
        name = binding.children[0]
        local, source, condition = self.expressions.binding(binding.children, inner := Scope(scope))
        kept: Block = []
        if name.text in self.rules.game_state and name.text not in scope.names:
            lvalue = self.lvalue(name, scope)
            kept = [model.Assign(node.span, lvalue, coerce(read(local), lvalue.type, self.report))]
            del inner.names[name.text]
        things = self.expressions.selected(local, source, condition, binding.span)
        self.positions.sources[local] = things
        return [model.For(node.span, local, things, kept + self.block(body, inner, in_loop=True))]

    def _repeated(self, number: Syntax, body: Block, span: Span, scope: Scope) -> Block:
        times = t.Between(RANGE, number.span, t.Const(INT, span, 1), self.expressions.typed(number, scope, INT))
        return [model.For(span, Local("", INT, span), times, body)]

    def _repeat(self, node: Syntax, scope: Scope) -> Block:
        return self._repeated(node.children[0], self.block(node.children[1], scope, in_loop=True), node.span, scope)

    def _while(self, node: Syntax, scope: Scope) -> Block:
        test = self.expressions.typed(node.children[0], scope, BOOL) if node.rule == "while" else true(node.span)
        return [model.While(node.span, test, self.block(node.children[-1], scope, in_loop=True))]

    def _break(self, node: Syntax, scope: Scope) -> Block:
        if not scope.in_loop:
            hint = "`break` leaves a loop in the same text. To stop the game, write `end game`."
            self.report.error("syntax", node.span, "there is no loop round this `break`", hint)
        return [model.Leave(node.span, whole_game=False)]

    def _end_game(self, node: Syntax, scope: Scope) -> Block:
        return [model.Leave(node.span, whole_game=True)]

    def _return(self, node: Syntax, scope: Scope) -> Block:
        routine = scope.routine
        before: list[model.Statement] = []
        value = None
        if routine is None:
            hint = "`return` ends a function, a procedure, a phase or an effect. Use `if` here."
            self.report.error("syntax", node.span, "there is nothing here to `return` from", hint)
            return []
        if node.children[0]:
            before, source = self._hoist_call(node.children[0], scope)
            value = self.expressions.check(source, scope, return_type_so_far(routine))
        routine.returns.append(statement := model.Return(node.span, value))
        return [*before, statement]

    def _instead(self, node: Syntax, scope: Scope) -> Block:
        body = self.block(node.children[0], scope)
        if not (scope.may_cancel and scope.routine):
            hint = "Write it in an effect such as `before attack(a, t)`."
            self.report.error("syntax", node.span, "there is nothing here to do this `instead` of", hint)
            return body
        scope.routine.returns.append(statement := model.Return(node.span, cancels=True))
        return [*body, statement]

    def _instead_once(self, node: Syntax, scope: Scope) -> Block:
        block = self._instead(node, scope)
        if not (scope.may_cancel and scope.routine and scope.power):
            return block
        *body, cancel = block
        is_running = self.periods.counter(node.span, scope.power.item, read(scope.power.owner), is_flag=True)
        self._running.setdefault(scope.routine, []).append(is_running.is_below(t.Const(INT, node.span, 1)))
        guarded = before_each_exit([model.Attempt(node.span, body, [])], is_running.down())
        return [is_running.up(), *guarded, is_running.down(), cancel]

    def _wait(self, node: Syntax, scope: Scope) -> Block:
        with self.deeds.apart():
            return self.periods.wait(node, scope)

    def _at_once(self, node: Syntax, scope: Scope) -> Block:
        binding, body = node.children
        local, source, condition = self.expressions.binding(binding.children, scope := Scope(scope))
        seats = self.expressions.selected(local, source, condition, binding.span)
        scope.in_loop = False
        seats = coerce(seats, collection(SetType, self.rules.player.type), self.report)
        with self.deeds.apart():
            self.names.at_once.append(statement := model.AtOnce(node.span, local, seats, self.block(body, scope)))
        return [statement]

    def _lay(self, node: Syntax, scope: Scope) -> Block:
        tile, place, turn = node.children
        found = self.expressions.built_ins.tile_on_place(tile, place, scope)
        turned = self.expressions.typed(turn, scope, INT) if turn else t.Const(INT, node.span, 0)
        return [model.Lay(node.span, *found, turned)] if found else []

    def _chooses(self, node: Syntax, scope: Scope) -> Block:
        who, name, options, otherwise = node.children
        player = self.rules.player.type
        each = None
        if node.rule == "chooses":
            chooser = self.expressions.typed(who, scope, player)
        else:
            each, source, condition = self.expressions.binding(who.children, scope := Scope(scope))
            chooser = self.expressions.selected(each, source, condition, who.span)
            if each.type != player:
                mismatch(source, "a collection of players", self.report)
        checked = self.options(options, scope)
        choice = model.Choice(
            node.span,
            chooser,
            each,
            name=name.text,
            options=checked,
            otherwise=self.block(otherwise, scope) if otherwise else None,
        )
        self.names.choices.append(choice)
        return [choice]

    def options(self, block: Syntax, scope: Scope) -> list[Option]:
        options = []
        for node in block.children:
            if node.rule == "else":
                self.report.error("syntax", node.span, "`else` belongs at the end of a choice", "Move it there.")
            if node.rule != "option":
                continue
            name, arguments, guard, ensured, body = node.children
            self.names.scopes.append((node.span, inner := Scope(scope)))
            checked = [self._argument(argument, inner) for argument in arguments.children]
            if len(checked) > 1 and any(argument.several for argument in checked):
                hint = "Ask for the rest in a choice of its own."
                self.report.error("syntax", arguments.span, "an option that picks several takes nothing else", hint)
            test = (
                self.expressions.typed(guard, scope if checked and checked[0].several else inner, BOOL)
                if guard
                else None
            )
            effect = self.block(body, inner)
            if ensured and checked and checked[0].several:
                hint = "Pick them one at a time, in a loop."
                self.report.error("syntax", ensured.span, "an option that picks several cannot be tried out", hint)
            elif ensured:
                speculation = self.expressions.speculation(
                    effect, self.expressions.typed(ensured, inner, BOOL), ensured.span
                )
                test = t.And(BOOL, test.span.to(speculation.span), test, speculation) if test else speculation
            if (possible := self.deeds.opening_test(effect)) and not (checked and checked[0].several):
                test = t.And(BOOL, test.span.to(possible.span), test, possible) if test else possible
            options.append(Option(name.text, name.span, checked, test or true(name.span), effect))
        self.rules.options += options
        return options

    def _argument(self, node: Syntax, scope: Scope) -> Argument:
        secret, name, first, second, condition = node.children
        several = self.expressions.typed(first, scope, INT) if second else None
        entry, source, test = self.expressions.binding([name, second or first, condition], scope)
        if entry.type == BOOL or several and entry.type == INT:
            source = mismatch(source, "a collection of items", self.report, "Write an option for each case instead.")
        local = entry
        if several:
            shape = SetType if isinstance(source.type, SetType) else ListType
            local = self.names.bind(scope, name.text, collection(shape, entry.type), name.span)
        return Argument(local, entry, source, condition=test, secret=bool(secret), several=several)

    def _move(self, node: Syntax, scope: Scope) -> Block:
        amount, *ends = node.children
        position = ends.pop() if node.rule != "remove" else None
        source = self.pile(ends[0], scope) if node.rule != "add" else None
        target = self.pile(ends[-1], scope) if node.rule != "remove" else None
        to_top = target is not None and bool(ends[-2])
        type_ = next(end.type for end in (source, target) if end)
        if ERROR in (end.type for end in (source, target) if end):
            return []
        if target and target.type.element != type_.element:
            target = mismatch(target, f"a collection of {type_.element}", self.report)
        if target and to_top and not isinstance(target.type, ListType):
            mismatch(target, "a list", self.report, "Only a list has a top. Leave out `top of`.")
        what, number = self._amount(amount, source, type_.element, scope)
        at = None
        from_bottom = False
        if source and isinstance(source.type, ListType):
            at = self.positions.position(what, source)
            from_bottom = self.positions.is_from_the_bottom(what, source)
        into = self.expressions.typed(position, scope, INT) if position else None
        if into and target and not isinstance(target.type, ListType):
            mismatch(target, "a list", self.report, "Only a list has positions. Leave out `at`.")
        elif into and (to_top or not number):
            hint = "Write `add c to pile at 3`."
            self.report.error("syntax", into.span, "`at` puts one thing, or its copies, at one position", hint)
        return [
            model.Transfer(
                node.span, what, number, source, target, to_top=to_top, at=at, from_bottom=from_bottom, into=into
            )
        ]

    def _amount(self, node: Syntax, source: Term | None, element: Type, scope: Scope) -> tuple[Term, Term | None]:
        if node.rule == "everything":
            if source is None:
                self.report.error(
                    "syntax", node.span, "`add all` does not say all of what", "Write `move all from ...`."
                )
            return source or error_term(node.span), None
        if node.rule == "several":
            item = self.expressions.typed(node.children[1], scope, element)
            return item, self.expressions.typed(node.children[0], scope, INT)
        what = self.expressions.check(
            node, scope, collection(ListType, element) if node.rule == "brackets" else element
        )
        if what.type.is_collection and what.type.element == element:
            return what, None
        if what.type == INT and element != INT:
            hint = (
                f"Say of what, as in `{node.span.text} of x`. For random ones, write `deal {node.span.text} from ...`."
            )
            return mismatch(what, type_words(element), self.report, hint), None
        return coerce(what, element, self.report), t.Const(INT, node.span, 1)

    def _draw(self, node: Syntax, scope: Scope) -> Block:
        target, things = node.children
        takes = node.rule == "draw"
        source = self.pile(things, scope) if takes else self.expressions.collection(things, scope)
        type_ = source.type.element if source.type != ERROR else ERROR
        kept: Block = []
        known = scope.names.get(target.text)
        changeable = (
            isinstance(known, t.Read) and known.local.changeable if known else target.text in self.rules.game_state
        )
        if target.rule == "NAME" and not changeable:
            local = self.names.bind(scope, target.text, type_, target.span)
        else:
            local = Local(target.span.text, type_, target.span)
        if target.rule != "NAME" or changeable:
            lvalue = self.lvalue(target, scope)
            kept = [model.Assign(node.span, lvalue, coerce(read(local), lvalue.type, self.report))]
        return [model.Draw(node.span, local, source, takes), *kept]

    def _deal(self, node: Syntax, scope: Scope) -> Block:
        number = node.children[0]
        source = self.pile(node.children[1], scope)
        target = self.pile(node.children[2], scope)
        if ERROR in (source.type, target.type):
            return []
        if source.type.element != target.type.element:
            mismatch(target, f"a collection of {source.type.element}", self.report)
        local = Local("", source.type.element, node.span)
        one = t.Const(INT, node.span, 1)
        body: Block = [
            model.Draw(node.span, local, source, True),
            model.Transfer(node.span, read(local), one, None, target),
        ]
        return self._repeated(number, body, node.span, scope)

    def _shuffle(self, node: Syntax, scope: Scope) -> Block:
        pile = self.pile(node.children[0], scope)
        if not isinstance(pile.type, ListType):
            shape = "A set" if isinstance(pile.type, SetType) else "A bag"
            hint = f"{shape} has no order, and `draw` picks at random. Delete this line."
            mismatch(pile, "a list", self.report, hint)
        return [model.Shuffle(node.span, pile)]

    def _show(self, node: Syntax, scope: Scope) -> Block:
        what = self.expressions.check(node.children[0], scope)
        audience = None
        if not (what.type.is_scalar or what.type.is_collection):
            mismatch(what, "an item, a number or a collection", self.report)
        if node.children[1]:
            audience = unwrapped(self.expressions.check(node.children[1], scope))
            player = self.rules.player.type
            audience = coerce(
                audience, collection(SetType, player) if audience.type.is_collection else player, self.report
            )
        return [model.Show(node.span, what, audience)]

    def _trigger(self, node: Syntax, scope: Scope) -> Block:
        event, values, subject, copier, owner = node.children
        item = unwrapped(self.expressions.check(subject, scope))
        player = self.expressions.typed(owner, scope, self.rules.player.type)
        if not isinstance(item.type, ItemType):
            mismatch(item, "an item", self.report)
            self.report.excused.add(event.text)
            return []
        args = self._event_arguments(event, item, values.children, scope)
        itself = self.expressions.typed(copier, scope, item.type) if copier else None
        if copier and event.text not in self.names.copied_events:
            hint = f"Write `trigger {event.text} on x as y for p` on one line, in the rule file."
            self.report.error("syntax", copier.span, f"`{event.text}` cannot be copied here", hint)
        self.names.triggers.append(trigger := model.Trigger(node.span, event.text, item, player, args, itself))
        return [trigger]

    def _event_arguments(self, event: Syntax, item: Term, nodes: list[Syntax], scope: Scope) -> tuple[Term, ...]:
        """Checks a trigger's arguments. The first `trigger` of an event fixes their types."""
        if (first := self.names.first_trigger(item.type.kind, event.text)) is None:
            terms = [self.expressions.check(node, scope) for node in nodes]
            hint = "Name it first, with its type, as in `let nobody: optional player = none`."
            return tuple(
                coerce(term, storage_type(term.type), self.report)
                if term.type.is_scalar or term.type.is_collection
                else mismatch(term, "a value of a known type", self.report, hint)
                for term in terms
            )
        if len(nodes) != len(first.args):
            message = f"`{event.text}` has {counted(len(first.args), 'argument')}, not {len(nodes)}"
            self.report.error(
                "argument-count", event.span, message, "Give it the same each time.", [(first.span, "here")]
            )
        return tuple(
            self.expressions.typed(node, scope, arg.type) for node, arg in zip(nodes, first.args, strict=False)
        )
