"""The symbol table: the declared names, their uses, and the scopes of locals."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from ..._base import limits
from ..._base.diagnostics import Report, too_big
from ..._base.source import Span
from ..._base.wording import a
from ..._model.rules import Rules
from ..._model.statements import AtOnce, Block, Choice, Routine, Trigger
from ..._model.terms import Function, Local, Term, Would, read
from ..._model.types import BOOL, ERROR, INT, SHAPES, Kind, Param, Type, collection, or_none
from ..._source.parse.syntax import Syntax
from ..._source.parse.words import RESERVED
from ..._source.phrases.expansion import ExpandingParser
from ..._source.read.nodes import Mapping, Scalar, name_from_label

_Subject = Function | Param | Kind | Routine
BUILT_IN_NAMES = {"players": "the set of all players", "player_count": "the number of players"}


class Power(NamedTuple):
    """What a power's text is about: its owner, and its item unless the text is in the file's own `moves`."""

    owner: Local
    item: Term | None
    name: str


class Scope:
    """The locals in scope, and the constants that are named like locals, such as `self`."""

    def __init__(self, outer: Scope | None = None, in_loop: bool = False) -> None:
        self.names: dict[str, Term] = dict(outer.names) if outer else {}
        self.in_loop: bool = in_loop or bool(outer and outer.in_loop)
        self.routine: Routine | None = outer.routine if outer else None
        """The routine that `return` ends. A function body made of statements counts as one."""
        self.may_cancel: bool = bool(outer and outer.may_cancel)
        self.power: Power | None = outer.power if outer else None


class Names:
    def __init__(self, document: Mapping, rules: Rules, report: Report) -> None:
        self.document = document
        self.rules = rules
        self.report = report
        self.parser = ExpandingParser(report)
        self.declared: dict[str, tuple[str, Span]] = {}
        """Game-wide names, with what each is."""
        self.items: dict[str, list[Kind]] = {}
        self.used: set[object] = set()
        self.mentioned: set[str] = set()
        """The names in the meanings of phrases."""
        self.references: list[tuple[Span, Span, str, str]] = []
        """For each use of a name: its span, its declaration's span, what it is, and its description."""
        self.scopes: list[tuple[Span, Scope]] = []
        self.choices: list[Choice] = []
        self.triggers: list[Trigger] = []
        self.copied_events: set[str] = set()
        """The events that some `trigger ... as` copies. In their effects, `self` is not a constant."""
        self.speculations: list[Would] = []
        self.at_once: list[AtOnce] = []
        self.block: Callable[[Syntax, Scope], Block] | None = None
        """The statement checker, for statements inside an expression. None until the game's state is declared."""
        self.pending: dict[_Subject, Callable[[], None]] = {}
        """Checks that run when their subject is first needed, since they find its type and whether it reads state."""
        self.return_types: dict[str, str] | None = None
        """The procedures' return types, as text, if an earlier pass had to infer them."""
        self._in_progress: list[_Subject] = []

    def is_being_checked(self, subject: _Subject) -> bool:
        return subject in self._in_progress

    def require(self, subject: _Subject, span: Span) -> None:
        """Runs the subject's pending check, if it has one, and reports a function that depends on itself."""
        if subject in self._in_progress and not isinstance(subject, Routine):
            cycle = " → ".join(one.name for one in [*self._in_progress[self._in_progress.index(subject) :], subject])
            hint = "A function may not use itself, even through others. Use `sum`, `count` or a loop instead."
            self.report.error("recursion", span, f"`{subject.name}` depends on itself: {cycle}", hint)
        elif check := self.pending.pop(subject, None):
            if len(self._in_progress) >= limits.CALL_DEPTH.value:
                raise too_big(limits.CALL_DEPTH, span, "this chain of functions", "Join some of them.")
            self._in_progress.append(subject)
            check()
            self._in_progress.pop()

    def first_trigger(self, kind: Kind, event: str) -> Trigger | None:
        return next((one for one in self.triggers if (one.item.type.kind, one.event) == (kind, event)), None)

    def refer(self, use: Span, declaration: Span, what: str, doc: str = "") -> None:
        self.references.append((use, declaration, what, doc))

    def is_name(self, key: Scalar, noun: str, variable: bool = True) -> bool:
        """Whether the key is a valid name.

        Reserved words are refused only for a `variable`, which effects write alone.
        """
        if not key.text.isidentifier():
            guess = name_from_label(key.text).lstrip("_")
            guess = guess if guess.isidentifier() else f"{noun.split()[-1]}_{guess or 1}"
            hint = f"A name is one word of letters, digits and `_` that starts with a letter, such as `{guess}`."
            self.report.error("bad-name", key.span, f"`{key.text}` cannot name {a(noun)}", hint)
            self.report.excused.add(guess)
        elif variable and key.text in RESERVED:
            message = f"`{key.text}` is a word of the language and cannot name {a(noun)}"
            self.report.error("reserved-word", key.span, message, f"Use another name, such as `{key.text}_one`.")
        else:
            return True
        return False

    def declare(self, key: Scalar, noun: str) -> bool:
        if not self.is_name(key, noun):
            return False
        if key.text in BUILT_IN_NAMES or key.text in ("player", "int", "bool"):
            meaning = BUILT_IN_NAMES.get(key.text, "a type")
            self.report.error("duplicate", key.span, f"`{key.text}` already means {meaning}", "Use another name.")
        elif key.text in self.declared:
            other, where = self.declared[key.text]
            message = f"`{key.text}` is already the name of {a(other)}"
            self.report.error("duplicate", key.span, message, "Rename one of them.", [(where, "declared here")])
        else:
            self.declared[key.text] = (noun, key.span)
            return True
        self.report.excused.add(key.text)
        return False

    def bind(self, scope: Scope, name: str, type_: Type, span: Span, changeable: bool = False) -> Local:
        local = Local(name, type_, span, changeable)
        scope.names[name] = read(local)
        return local

    def required(self, mapping: Mapping, key: str, owner: Scalar, example: str) -> Scalar | None:
        value = mapping.scalar(key)
        if value is None and key not in self.report.excused:
            self.report.error("missing-key", owner.span, f"`{owner.text}` needs `{key}`", f"Write `{key}: {example}`.")
        return value

    def kind(self, name: str, span: Span, others: Iterable[str] = ()) -> Kind | None:
        kind = self.rules.kinds.get(name)
        if kind is None:
            self.report.unknown("unknown-name", span, name, f"no kind is called `{name}`", [*self.rules.kinds, *others])
        else:
            self.refer(span, kind.span, f"kind {name}", kind.doc)
        return kind

    def type(self, span: Span) -> Type:
        """The type that a span of text names."""
        text = span.within.text
        words = [Span(span.within, *found.span()) for found in re.compile(r"\S+").finditer(text, span.start, span.end)]
        match [word.text for word in words]:
            case ["int" | "bool" as simple]:
                return INT if simple == "int" else BOOL
            case [name]:
                kind = self.kind(name, words[0], ("int", "bool"))
                return kind.type if kind else ERROR
            case ["optional", _] | ["set" | "bag" | "list", "of", _]:
                shape = words[0].text
                inner = self.type(words[-1])
                if inner in (INT, BOOL) and shape != "list":
                    hint = "Use `list of int`, or declare a kind with an item for each value."
                    self.report.error("wrong-type", span, f"`{shape}` works on items, not on `{inner}`", hint)
                    return ERROR
                return or_none(inner) if shape == "optional" else collection(SHAPES[shape], inner)
            case [first, *_] if first not in ("optional", "set", "bag", "list"):
                shapes = ("set", "bag", "list") if len(words) == 3 else ("optional",)
                self.report.unknown(
                    "unknown-name", words[0], first, f"`{first}` is not a type", known=shapes, hint=_TYPES_HINT
                )
            case [_, joint, _] if joint != "of":
                self.report.unknown("unknown-name", words[1], joint, f"`{joint}` is not part of a type", ["of"])
            case _:
                self.report.error("wrong-type", span, f"`{span.text}` is not a type", _TYPES_HINT)
        return ERROR

    def signature(self, key: Scalar, typed: bool) -> tuple[Scalar, list[tuple[Span, Type]]] | None:
        """Splits `name(player p, card c)`, or `name(p, c)` where the types come from elsewhere."""
        found = re.fullmatch(r"\s*([^(]*?)\s*(?:\(([^()]*)\))?\s*", key.text[:2000])
        parts = list(re.compile(r"[^,]*[^,\s][^,]*").finditer(key.text, *found.span(2))) if found and found[2] else []
        params: list[tuple[Span, Type]] = []
        for part in parts:
            *before, name = re.compile(r"\S+").finditer(key.text, *part.span())
            if bool(before) != typed or not self.is_name(Scalar(name[0], key.part(*name.span())), "argument"):
                found = None
                break
            type_ = self.type(key.part(before[0].start(), before[-1].end())) if typed else ERROR
            if any(span.text == name[0] for span, _ in params):
                self.report.error(
                    "duplicate", key.part(*name.span()), f"two arguments are called `{name[0]}`", "Rename one."
                )
            params.append((key.part(*name.span()), type_))
        if not found:
            hint = "Write `name(player p, card c)`: a type before each name." if typed else "Write `name(a, b)`."
            self.report.error("bad-name", key.span, f"`{key.text}` cannot be read as a name with arguments", hint)
            self.report.excused.add(key.text.partition("(")[0])
            return None
        return Scalar(found[1], key.part(*found.span(1))), params


_TYPES_HINT = "A type is `int`, `bool`, a kind, `optional K`, `set of K`, `bag of K` or `list of K`."
