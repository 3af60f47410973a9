"""The three ways in which an item changes the game: `modifies`, `moves` and `effects`."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import takewhile

from ..._base.source import Span
from ..._base.wording import a, counted
from ..._model import terms as t
from ..._model.rules import ItemExpression
from ..._model.statements import Argument, Effect, If, Option, Routine
from ..._model.terms import Function, Holding, Local, Modifier, read
from ..._model.types import BOOL, Kind, Param, SetType, entry_type, or_none
from ..._source.read.nodes import Node, Scalar, scalars, walk
from .conversions import mismatch
from .effect_order import check_effect_order
from .kinds import Kinds
from .names import Names, Power, Scope
from .state import holder_scope
from .statements import StatementChecker

_MOMENTS = ("before", "after", "on")
_COPYING = re.compile(r"\btrigger +(\w+) *(?:\(.*\))? *on .+ as .+ for\b")
_EventEffect = tuple[Holding, Scalar, Scalar, Scalar]
"""An `on` effect that is not yet checked: its item, its key, the part of the key after `on`, and its text."""


class Powers:
    def __init__(self, names: Names, kinds: Kinds, statements: StatementChecker) -> None:
        self.names = names
        self.rules = names.rules
        self.report = names.report
        self.kinds = kinds
        self.statements = statements
        self.expressions = statements.expressions
        self.modifications: dict[Function | Param, list[tuple[Holding, Scalar, Scalar]]] = {}
        self.routines = statements.periods.routines
        """The effects, with the blocks that wait for a later moment."""

    def written(self, section: str) -> Iterator[tuple[Holding, Scalar, Node]]:
        """The entries of one section of every item, in the order declared, which is the order in which powers apply.

        Of a design's pieces, the first stands for all.
        """
        for kind, items in self.kinds.details.items():
            for index, details in sorted(items.items()):
                for key, value in details.mapping(section):
                    yield Holding(kind, index), key, value

    def scope(self, holding: Holding | None, span: Span, is_copied: bool = False) -> tuple[Scope, Local]:
        scope = Scope()
        if holding and (holding.kind.designs or is_copied or "like" in self.kinds.declarations[holding.kind]):
            self.names.bind(scope, "self", holding.kind.type, span)
        elif holding:
            scope.names["self"] = t.Const(holding.kind.type, span, holding.item)
        owner = self.names.bind(scope, "owner", self.rules.player.type, span)
        name = holding.kind.as_written.items[_design(holding)].name if holding else ""
        scope.power = Power(owner, scope.names.get("self"), name)
        return scope, owner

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
        self.rules.held_by[kind] = ItemExpression(local, term)
        if like := self.kinds.declarations[kind].scalar("like"):
            self.rules.like[kind] = ItemExpression(local, self.expressions.text(like, scope, or_none(kind.type)))

    def find_modifications(self) -> None:
        texts = (node.text for node in walk(self.names.document) if isinstance(node, Scalar) and " as " in node.text)
        self.names.copied_events = {event for text in texts for event in _COPYING.findall(text)}
        player = self.rules.player.type
        functions = {name: f for name, f in self.rules.functions.items() if f.params and f.params[0].type == player}
        targets: dict[str, Function | Param] = {**self.rules.params, **functions}
        for holding, key, text in self.written("modifies"):
            assert isinstance(text, Scalar)
            if own := _after_own(key):
                if function := self.rules.functions.get(_bare(own)):
                    self.names.refer(own.span, function.span, own.text)
                    self.modifications.setdefault(function, []).append((holding, key, text))
                else:
                    message = f"no function is called `{_bare(own)}`"
                    self.report.unknown("unknown-name", own.span, _bare(own), message, self.rules.functions)
            elif target := targets.get(_bare(key)):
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
            own = _after_own(key)
            if not own or "like" in self.kinds.declarations[holding.kind]:
                self.needs_holder(holding, text)
            if not type_.is_scalar and isinstance(target, Function):
                mismatch(target.body, "a number, a condition or an item", self.report, "Only those can be modified.")
            scope, owner = self.scope(holding, text.span)
            argument = None
            if own and (at := self.own_argument(holding, params, own)) is not None:
                argument = params[at]
                del scope.names["owner"]
                if player := next((param for param in params if param.type == owner.type), None):
                    scope.names["owner"] = read(player)
            named = self.named_arguments(params, own or key) or params
            scope.names |= {one.name: read(param, one.span) for one, param in zip(named, params, strict=True)}
            value = self.names.bind(scope, "value", type_, text.span)
            term = self.expressions.text(text, scope, type_)
            modifiers += [Modifier(copy, owner, value, term, _subject(scope), argument) for copy in _copies(holding)]

    def own_argument(self, holding: Holding, params: list[Local], subject: Scalar) -> int | None:
        """The position of the first argument that can be the item. `own` is about that one."""
        kind = holding.kind
        self.names.used.add((kind, holding.item))
        at = next((at for at, param in enumerate(params) if param.type == kind.type), None)
        if at is None:
            message = f"`own` is for what takes {a(kind.name)}, and `{_bare(subject)}` takes none"
            self.report.error("wrong-type", subject.span, message, "Leave out `own`, or give it such an argument.")
        return at

    def check_moves_and_effects(self) -> None:
        for kind, declaration in self.kinds.declarations.items():
            for key in (declaration.key(name) for name in ("like", "effect_order") if name in declaration):
                self.needs_holder(Holding(kind, 0), key)
            if "effect_order" in declaration:
                check_effect_order(self.expressions, kind, declaration.mapping("effect_order"))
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
                    option.owner = owner
                    option.holding = holding
                    if holding and (subject := _subject(scope)):
                        self.add_piece_argument(option, holding, subject)
                    self.rules.added_options.setdefault(key.text, []).append(option)
        self.check_effects()
        self.statements.deeds.drop_needless_questions()
        choices = {choice.name: choice for choice in self.names.choices if choice.name}
        for _, key, _ in added:
            if key.text in choices:
                self.names.refer(key.span, choices[key.text].span, f"choice {key.text}")
            else:
                hint = "" if choices else f"Name the choice: `p chooses as {key.text}:`."
                self.report.unknown(
                    "unknown-name", key.span, key.text, f"no choice is called `{key.text}`", known=choices, hint=hint
                )
        for choice in self.names.choices:
            self.refuse_duplicate_options(self.rules.options_of(choice))

    def add_piece_argument(self, option: Option, holding: Holding, subject: Local) -> None:
        """Gives a piece's option the piece as its first argument, since two copies would
        otherwise have the same move.
        """
        span = option.span
        held_by = self.rules.held_by.get(holding.kind)
        if any(argument.several for argument in option.arguments):
            message = "the move of a piece cannot pick several"
            self.report.error("syntax", span, message, "Ask for them in a choice of its own.")
        if not (held_by and option.owner):
            return
        holders = held_by.term
        owner = read(option.owner)
        if not holders.type.is_collection:
            holders = t.AtMostOne(SetType(owner.type), span, holders)
        is_held = t.LetIn(BOOL, span, held_by.subject, read(subject), t.In(BOOL, span, owner, holders))
        copies = tuple(t.Const(subject.type, span, copy.item) for copy in _copies(holding))
        whole = t.Whole(SetType(subject.type), span)
        source: t.Term = t.ListOf(whole.type, span, copies)
        has_it: t.Term = t.In(BOOL, span, read(subject), whole)
        if like := self.rules.like.get(holding.kind):
            copies_it = t.LetIn(BOOL, span, like.subject, read(subject), t.In(BOOL, span, like.term, source))
            has_it = t.Or(BOOL, span, t.In(BOOL, span, read(subject), source), copies_it)
            source = whole
        condition = t.And(BOOL, span, has_it, is_held)
        option.arguments.insert(
            0, Argument(local=subject, entry=subject, source=source, condition=condition, secret=False, several=None)
        )
        option.holding = None

    def refuse_duplicate_options(self, options: list[Option]) -> None:
        seen: dict[str, Option] = {}
        for option in options:
            if (twin := seen.setdefault(option.name, option)) is not option:
                message = f"one choice has two options called `{option.name}`"
                self.report.error("duplicate", option.span, message, "Rename one.", [(twin.span, "the other")])

    def check_effects(self) -> None:
        on_moves = []
        events = []
        with_arguments = []
        for holding, key, text in self.written("effects"):
            found = re.match(r"\s*(\S*)\s*", key.text)
            assert found and isinstance(text, Scalar)
            moment = found[1]
            subject = Scalar(key.text[found.end() :].rstrip(), key.part(found.end(), len(key.text)))
            if moment != "on":
                subject = _after_own(subject) or subject
            if moment not in _MOMENTS or not subject.text:
                hint = f"Write `before {moment}`, `after {moment}` or, for an event, `on {moment}`."
                known = _MOMENTS if subject.text else ()
                self.report.unknown(
                    "unknown-key",
                    key.part(*found.span(1)),
                    moment,
                    f"`{key.text}` does not say when",
                    known=known,
                    hint=hint,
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
                    hooks += self.hooks(holding, key, subject, text, params or routine.params, bool(params))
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
                self.report.unknown("unknown-hook", subject.span, subject.text, message, known=triggered, hint=hint)

    def add_to_event(self, holding: Holding, key: Scalar, subject: Scalar, text: Scalar, params: list[Local]) -> None:
        effects = self.rules.events.setdefault((holding.kind, _bare(subject)), [])
        at = bisect_left(effects, holding.item, key=lambda effect: effect.holding.item)
        if effects[at : at + 1] and effects[at].holding == holding:
            message = f"this has two effects `on {_bare(subject)}`"
            self.report.error("duplicate", key.span, message, "Join them.", [(effects[at].routine.span, "the other")])
        effects[at:at] = self.effects(holding, key, text, params, is_copied=_bare(subject) in self.names.copied_events)

    def check_event_effects(self, pending: list[_EventEffect]) -> list[_EventEffect]:
        """Checks the effects whose arguments have types by now, and returns the others.

        The types come from a `trigger`, which may stand in another effect.
        """
        left = []
        for holding, key, subject, text in pending:
            if (trigger := self.names.first_trigger(holding.kind, _bare(subject))) is None:
                left.append((holding, key, subject, text))
                continue
            declared = [Local(f"x{at}", arg.type, arg.span) for at, arg in enumerate(trigger.args, 1)]
            if (params := self.named_arguments(declared, subject)) is not None:
                self.add_to_event(holding, key, subject, text, params)
        return left if len(left) == len(pending) else self.check_event_effects(left)

    def hooked_routine(self, subject: Scalar) -> Routine | None:
        """The routine that a hook names. If the hook names arguments, a move of the same name is preferred."""
        name = _bare(subject)
        if name == subject.text:
            return self.statements.routine(name, subject.span)
        routine = self.rules.routines.get(name)
        if not routine or routine.role != "procedure" or any(option.name == name for option in self.rules.options):
            return None
        return self.statements.routine(name, subject.part(0, len(name)))

    def named_arguments(self, declared: list[Local], subject: Scalar) -> list[Local] | None:
        """The locals that a key such as `hurt(p, n)` declares."""
        signature = self.names.signature(subject, typed=False) if "(" in subject.text else (subject, [])
        if signature and len(signature[1]) in (0, len(declared)):
            pairs = zip(signature[1], declared, strict=False)
            return [Local(span.text, param.type, span) for (span, _), param in pairs]
        if signature:
            name = _bare(subject)
            form = ", ".join(param.name for param in declared)
            message = f"`{name}` has {counted(len(declared), 'argument')}, not {len(signature[1])}"
            self.report.error("argument-count", subject.span, message, f"Write `{_with_arguments(name, form)}`.")
        return None

    def check_move_effects(self, pending: list[tuple[Holding, str, Scalar, Scalar, Scalar]]) -> None:
        """Checks the hooks on moves.

        One may declare an option that another hooks, so this repeats until none is ready.
        """
        checked: dict[int, tuple[str, list[Effect], list[Local]]] = {}
        order = list(enumerate(pending))
        while ready := [pair for pair in order if any(o.name == _bare(pair[1][3]) for o in self.rules.options)]:
            done = {number for number, _ in ready}
            order = [pair for pair in order if pair[0] not in done]
            for number, (holding, moment, key, subject, text) in ready:
                if (params := move_arguments(self.names, subject, gathered=True)) is not None:
                    mover = Local("mover", self.rules.player.type, key.span)
                    are_named = bool(params)
                    if not params and _is_own(key):
                        option = next(option for option in self.rules.options if option.name == _bare(subject))
                        params = [argument.local for argument in option.arguments]
                    effects = self.hooks(holding, key, subject, text, params, are_named, mover)
                    checked[number] = (moment, effects, params)
        for number, (moment, effects, params) in sorted(checked.items()):
            for option in self.rules.options:
                types = [argument.local.type for argument in option.arguments]
                if option.name == _bare(pending[number][3]) and (not params or types == [p.type for p in params]):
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

    def hooks(
        self,
        holding: Holding,
        key: Scalar,
        subject: Scalar,
        text: Scalar,
        params: list[Local],
        are_named: bool,
        mover: Local | None = None,
    ) -> list[Effect]:
        """Checks a `before` or an `after` effect. Unless the key has named the `params`, only `own` has use of them."""
        is_before = key.text.split()[0] == "before"
        if not are_named:
            params = [Local("", param.type, key.span) for param in params if _is_own(key)]
        effects = self.effects(holding, key, text, params, is_before, mover)
        if not _is_own(key) or (at := self.own_argument(holding, params, subject)) is None:
            return effects
        if not is_before:
            return [effect._replace(own_at=at + bool(mover)) for effect in effects]
        routine = effects[0].routine
        itself = read(routine.subject) if routine.subject else t.Const(holding.kind.type, key.span, holding.item)
        routine.body = [If(text.span, t.Compare(BOOL, key.span, read(params[at]), itself, "=="), routine.body, [])]
        return effects

    def effects(
        self,
        holding: Holding,
        key: Scalar,
        text: Scalar,
        params: list[Local],
        is_before: bool = False,
        mover: Local | None = None,
        is_copied: bool = False,
    ) -> list[Effect]:
        """Checks an effect's text. Returns one effect, or one for each copy if the item is a piece."""
        scope, owner = self.scope(holding, key.span, is_copied)
        name = holding.kind.as_written.items[_design(holding)].name
        routine = Routine(f"{name} ({key.text})", "effect", key.span, [owner, *([mover] if mover else []), *params])
        routine.subject = _subject(scope)
        scope.may_cancel = is_before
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
    """The local `self`, unless it is a constant."""
    return term.local if isinstance(term := scope.names.get("self"), t.Read) else None


def _after_own(key: Scalar) -> Scalar | None:
    """The rest of a key such as `own price(p, c)`. None if it does not start with `own`."""
    found = re.match(r"\s*own\s+(?=\w)", key.text)
    return Scalar(key.text[found.end() :], key.part(found.end(), len(key.text))) if found else None


def _is_own(key: Scalar) -> bool:
    """Whether an effect's key is such as `after own smash`."""
    return bool(re.match(r"\s*\w+\s+own\s+\w", key.text))


def _with_arguments(name: str, arguments: str) -> str:
    return f"{name}({arguments})" if arguments else name


def _bare(subject: Scalar) -> str:
    return subject.text.partition("(")[0].strip()


def move_arguments(names: Names, key: Scalar, gathered: bool) -> list[Local] | None:
    """The locals of a key such as `build(c)`, typed by the option of that name. A bare `build` has none.

    For an option that picks several, the local is the whole collection if `gathered`, or else one pick.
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
        names.report.error("argument-count", name.span, message, f"Write `{_with_arguments(name.text, form)}`.")
    return None
