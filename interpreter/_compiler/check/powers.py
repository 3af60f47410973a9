"""The three ways in which an item changes the game: `modifies`, `moves` and `effects`."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import takewhile

from ..._base.source import Span
from ..._base.wording import a, counted
from ..._model import terms as t
from ..._model.rules import About
from ..._model.statements import Argument, Effect, Option, Routine
from ..._model.terms import Function, Holding, Local, Modifier, read
from ..._model.types import BOOL, Kind, Param, SetType, entry_type
from ..._source.read.nodes import Node, Scalar, scalars
from .conversions import mismatch
from .kinds import Kinds
from .names import Names, Scope
from .state import holder_scope
from .statements import Statements

_MOMENTS = ("before", "after", "on")
_OnEvent = tuple[Holding, Scalar, Scalar, Scalar]
"""The item; the key, and what follows `on` in it; and the text."""


class Powers:
    def __init__(self, names: Names, kinds: Kinds, statements: Statements) -> None:
        self.names = names
        self.rules = names.rules
        self.report = names.report
        self.kinds = kinds
        self.statements = statements
        self.expressions = statements.expressions
        self.modifications: dict[Function | Param, list[tuple[Holding, Scalar, Scalar]]] = {}
        self.routines: list[Routine] = []

    def written(self, section: str) -> Iterator[tuple[Holding, Scalar, Node]]:
        """Kinds and items in the order declared, which is the order in which their powers work.

        Of pieces, the first copy stands for all.
        """
        for kind, items in self.kinds.details.items():
            for index, details in sorted(items.items()):
                for key, value in details.mapping(section):
                    yield Holding(kind, index), key, value

    def scope(self, holding: Holding | None, span: Span) -> tuple[Scope, Local]:
        scope = Scope()
        if holding and holding.kind.designs:
            self.names.bind(scope, "self", holding.kind.type, span)
        elif holding:
            scope.names["self"] = t.Const(holding.kind.type, span, holding.item)
        return scope, self.names.bind(scope, "owner", self.rules.player.type, span)

    def needs_holder(self, holding: Holding, key: Scalar) -> None:
        kind = holding.kind
        self.names.used.add((kind, holding.item))
        self.names.require(kind, key.span)
        if "held_by" not in self.kinds.declarations[kind] and "held_by" not in self.report.excused:
            hint = 'Say for whom, as in `held_by: "[p for p in players where self in p.hand]"`.'
            message = f"`{kind.name}` has items with powers, but no `held_by`"
            self.report.error("missing-key", kind.span, message, hint, [(key.span, "a power")])

    def check_holders(self, kind: Kind, text: Scalar) -> None:
        scope, local = holder_scope(self.names, kind, kind)
        term = self.expressions.text(text, scope)
        if entry_type(term.type) != self.rules.player.type:
            mismatch(term, "a player or a collection of players", self.report)
        self.rules.held_by[kind] = About(local, term)

    def find_modifications(self) -> None:
        player = self.rules.player.type
        functions = {name: f for name, f in self.rules.functions.items() if f.params and f.params[0].type == player}
        targets: dict[str, Function | Param] = {**self.rules.params, **functions}
        for holding, key, text in self.written("modifies"):
            if target := targets.get(_bare(key)):
                assert isinstance(text, Scalar)
                self.names.refer(key.span, target.span, key.text)
                self.modifications.setdefault(target, []).append((holding, key, text))
            else:
                message = f"`{key.text}` is neither a parameter nor a function whose first argument is a player"
                self.report.unknown("unknown-name", key.span, key.text, message, targets)

    def check_modifiers(self, target: Function | Param) -> None:
        type_ = target.body.type if isinstance(target, Function) else target.type
        modifiers = target.modifiers if isinstance(target, Function) else self.rules.modifiers.setdefault(target, [])
        params = target.params if isinstance(target, Function) else []
        for holding, key, text in self.modifications.get(target, []):
            self.needs_holder(holding, text)
            if not type_.is_scalar and isinstance(target, Function):
                mismatch(target.body, "a number, a condition or an item", self.report, "Only those can be modified.")
            scope, owner = self.scope(holding, text.span)
            named = self.named_arguments(params, key) or params
            scope.names |= {own.name: read(param, own.span) for own, param in zip(named, params, strict=True)}
            value = self.names.bind(scope, "value", type_, text.span)
            term = self.expressions.text(text, scope, type_)
            modifiers += [Modifier(copy, owner, value, term, _subject(scope)) for copy in _copies(holding)]

    def check_moves_and_effects(self) -> None:
        added: list[tuple[Holding | None, Scalar, Node]] = [
            (None, *pair) for pair in self.names.document.mapping("moves")
        ]
        added += self.written("moves")
        for holding, key, texts in added:
            if holding:
                self.needs_holder(holding, key)
            for text in scalars(texts):
                scope, owner = self.scope(holding, key.span)
                self.names.scopes.append((text.span, scope))
                for option in self.statements.options(self.names.parser.options(text), scope):
                    option.owner, option.holding = owner, holding
                    if holding and (subject := _subject(scope)):
                        self.take_the_piece(option, holding, subject)
                    self.rules.added_options.setdefault(key.text, []).append(option)
        self.check_effects()
        choices = {choice.name: choice for choice in self.names.choices if choice.name}
        for _, key, _ in added:
            if key.text in choices:
                self.names.refer(key.span, choices[key.text].span, f"choice {key.text}")
            else:
                hint = "" if choices else f"Name the choice: `p chooses as {key.text}:`."
                self.report.unknown(
                    "unknown-name", key.span, key.text, f"no choice is called `{key.text}`", choices, hint
                )
        for choice in self.names.choices:
            self.refuse_twins(self.rules.options_of(choice))

    def take_the_piece(self, option: Option, holding: Holding, subject: Local) -> None:
        """Two copies would have the same move, so it gets the piece as its first argument."""
        span, held_by = option.span, self.rules.held_by.get(holding.kind)
        if any(argument.several for argument in option.arguments):
            message = "the move of a piece cannot pick several"
            self.report.error("syntax", span, message, "Ask for them in a choice of its own.")
        if not (held_by and option.owner):
            return
        holders, owner = held_by.term, read(option.owner)
        if not holders.type.is_collection:
            holders = t.AtMostOne(SetType(owner.type), span, holders)
        is_held = t.LetIn(BOOL, span, held_by.subject, read(subject), t.In(BOOL, span, owner, holders))
        copies = tuple(t.Const(subject.type, span, copy.item) for copy in _copies(holding))
        in_play = t.In(BOOL, span, read(subject), t.Whole(SetType(subject.type), span))
        source, condition = t.ListOf(SetType(subject.type), span, copies), t.And(BOOL, span, in_play, is_held)
        option.arguments.insert(0, Argument(subject, subject, source, condition, False, None))
        option.holding = None

    def refuse_twins(self, options: list[Option]) -> None:
        seen: dict[str, Option] = {}
        for option in options:
            if (twin := seen.setdefault(option.name, option)) is not option:
                message = f"one choice has two options called `{option.name}`"
                self.report.error("duplicate", option.span, message, "Rename one.", [(twin.span, "the other")])

    def check_effects(self) -> None:
        on_moves, events, with_arguments = [], [], []
        for holding, key, text in self.written("effects"):
            found = re.match(r"\s*(\S*)\s*", key.text)
            assert found and isinstance(text, Scalar)
            moment = found[1]
            subject = Scalar(key.text[found.end() :].rstrip(), key.part(found.end(), len(key.text)))
            if moment not in _MOMENTS or not subject.text:
                hint = f"Write `before {moment}`, `after {moment}` or, for an event, `on {moment}`."
                known = _MOMENTS if subject.text else ()
                self.report.unknown(
                    "unknown-key", key.part(*found.span(1)), moment, f"`{key.text}` does not say when", known, hint
                )
            elif moment == "on":
                self.names.used.add((holding.kind, holding.item))
                if _bare(subject) == subject.text:
                    self.add_to_event(holding, key, subject, text, [])
                else:
                    with_arguments.append((holding, key, subject, text))
                events.append((holding, subject))
            elif routine := self.hooked_routine(subject):
                self.needs_holder(holding, key)
                if (params := self.named_arguments(routine.params, subject)) is not None:
                    hooks = routine.before if moment == "before" else routine.after
                    hooks += self.effects(holding, key, text, params, is_before=moment == "before")
            else:
                self.needs_holder(holding, key)
                on_moves.append((holding, moment, key, subject, text))
        with_arguments = self.check_event_effects(with_arguments)
        self.check_move_effects(on_moves)
        self.check_event_effects(with_arguments)
        events_of: dict[Kind, list[str]] = {}
        for kind, event in dict.fromkeys((trigger.item.type.kind, trigger.event) for trigger in self.names.triggers):
            events_of.setdefault(kind, []).append(event)
        for holding, subject in events:
            triggered = events_of.get(holding.kind, [])
            if _bare(subject) not in triggered:
                hint = "" if triggered else f"Set it off in the rules, with `trigger {subject.text} on x for p`."
                message = f"nothing triggers `{subject.text}` on {a(holding.kind.name)}"
                self.report.unknown("unknown-hook", subject.span, subject.text, message, triggered, hint)

    def add_to_event(self, holding: Holding, key: Scalar, subject: Scalar, text: Scalar, params: list[Local]) -> None:
        effects = self.rules.events.setdefault((holding.kind, _bare(subject)), [])
        at = bisect_left(effects, holding.item, key=lambda effect: effect.holding.item)
        if effects[at : at + 1] and effects[at].holding == holding:
            message = f"this has two effects `on {_bare(subject)}`"
            self.report.error("duplicate", key.span, message, "Join them.", [(effects[at].routine.span, "the other")])
        effects[at:at] = self.effects(holding, key, text, params)

    def check_event_effects(self, waiting: list[_OnEvent]) -> list[_OnEvent]:
        """Their arguments get their types from a `trigger`, which may be in another. Gives those that have none yet."""
        left = []
        for holding, key, subject, text in waiting:
            if (trigger := self.names.first_trigger(holding.kind, _bare(subject))) is None:
                left.append((holding, key, subject, text))
                continue
            declared = [Local(f"x{at}", arg.type, arg.span) for at, arg in enumerate(trigger.args, 1)]
            if (params := self.named_arguments(declared, subject)) is not None:
                self.add_to_event(holding, key, subject, text, params)
        return left if len(left) == len(waiting) else self.check_event_effects(left)

    def hooked_routine(self, subject: Scalar) -> Routine | None:
        """With arguments named, a move of that name comes first."""
        name = _bare(subject)
        if name == subject.text:
            return self.statements.routine(name, subject.span)
        routine = self.rules.routines.get(name)
        if not routine or routine.role != "procedure" or any(option.name == name for option in self.rules.options):
            return None
        return self.statements.routine(name, subject.part(0, len(name)))

    def named_arguments(self, declared: list[Local], subject: Scalar) -> list[Local] | None:
        """The locals of `hurt(p, n)`."""
        signature = self.names.signature(subject, typed=False) if "(" in subject.text else (subject, [])
        if signature and len(signature[1]) in (0, len(declared)):
            pairs = zip(signature[1], declared, strict=False)
            return [Local(span.text, param.type, span) for (span, _), param in pairs]
        if signature:
            name, form = _bare(subject), ", ".join(param.name for param in declared)
            message = f"`{name}` has {counted(len(declared), 'argument')}, not {len(signature[1])}"
            self.report.error("argument-count", subject.span, message, f"Write `{name}{f'({form})' * bool(form)}`.")
        return None

    def check_move_effects(self, waiting: list[tuple[Holding, str, Scalar, Scalar, Scalar]]) -> None:
        """An effect may bring a new option that another effect waits for, so this goes on while it gets further."""
        checked: dict[int, tuple[str, list[Effect], list[Local]]] = {}
        order = list(enumerate(waiting))
        while ready := [pair for pair in order if any(o.name == _bare(pair[1][3]) for o in self.rules.options)]:
            done = {number for number, _ in ready}
            order = [pair for pair in order if pair[0] not in done]
            for number, (holding, moment, key, subject, text) in ready:
                if (params := move_arguments(self.names, subject, gathered=True)) is not None:
                    mover = Local("mover", self.rules.player.type, key.span)
                    effects = self.effects(holding, key, text, params, moment == "before", mover)
                    checked[number] = (moment, effects, params)
        for number, (moment, effects, params) in sorted(checked.items()):
            for option in self.rules.options:
                types = [argument.local.type for argument in option.arguments]
                if option.name == _bare(waiting[number][3]) and (not params or types == [p.type for p in params]):
                    (option.before if moment == "before" else option.after).extend(effects)
        steps = [name.rpartition(".")[2] for name in self.rules.routines]
        for _, (_, moment, _, subject, _) in order:
            known = [*self.rules.routines, *steps, *(option.name for option in self.rules.options)]
            name = _bare(subject)
            span = subject.span._replace(end=subject.span.start + len(name))
            if name in (*self.rules.routines, *steps):
                hint = f"Only a move or a procedure has any. Write `{moment} {name}`."
                self.report.error("unknown-hook", subject.span, f"an effect on `{name}` takes no arguments", hint)
            else:
                message = f"no phase, step, procedure or move is called `{name}`"
                self.report.unknown("unknown-hook", span, name, message, known)

    def effects(
        self,
        holding: Holding,
        key: Scalar,
        text: Scalar,
        params: list[Local],
        is_before: bool = False,
        mover: Local | None = None,
    ) -> list[Effect]:
        """One for each copy, if the item is a piece."""
        scope, owner = self.scope(holding, key.span)
        name = holding.kind.as_written.items[_design(holding)].name
        routine = Routine(f"{name} ({key.text})", "effect", key.span, [owner, *([mover] if mover else []), *params])
        routine.subject, scope.may_cancel = _subject(scope), is_before
        for param in params:
            param.changeable = is_before and param.type.is_scalar
        self.statements.fill(routine, text, scope)
        self.routines.append(routine)
        return [Effect(copy, routine) for copy in _copies(holding)]


def _design(holding: Holding) -> int:
    design = holding.kind.fields["design"].values[holding.item] if holding.kind.designs else holding.item
    assert isinstance(design, int)
    return design


def _copies(first: Holding) -> list[Holding]:
    later = (Holding(first.kind, item) for item in range(first.item, len(first.kind.items)))
    return list(takewhile(lambda other: _design(other) == _design(first), later))


def _subject(scope: Scope) -> Local | None:
    """`self`, where it is not a constant."""
    return term.local if isinstance(term := scope.names.get("self"), t.Read) else None


def _bare(subject: Scalar) -> str:
    return subject.text.partition("(")[0].strip()


def move_arguments(names: Names, key: Scalar, gathered: bool) -> list[Local] | None:
    """The locals of `build(c)`, typed by the option of that name. Without brackets it means any `build`.

    An option that picks several gives them `gathered`, or one at a time.
    """
    signature = names.signature(key, typed=False)
    if signature is None:
        return None
    name, params = signature
    options = [option for option in names.rules.options if option.name == name.text]
    names.refer(name.span, options[0].span, f"move {name.text}")
    if not params:
        return []
    fitting = [option for option in options if len(option.arguments) == len(params)]
    forms = {tuple((a.local if gathered else a.entry).type for a in option.arguments) for option in fitting}
    if len(forms) == 1:
        return [Local(span.text, type_, span) for (span, _), type_ in zip(params, forms.pop(), strict=True)]
    if forms:
        message = f"several moves are called `{name.text}`, with different arguments"
        names.report.error(
            "ambiguous-name", name.span, message, "Rename one of them.", [(fitting[-1].span, "one of them")]
        )
    else:
        form = ", ".join(argument.local.name for argument in options[0].arguments)
        message = f"`{name.text}` has {counted(len(options[0].arguments), 'argument')}, not {len(params)}"
        names.report.error("argument-count", name.span, message, f"Write `{name.text}{f'({form})' * bool(form)}`.")
    return None
