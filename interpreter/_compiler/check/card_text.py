"""Reads the `text` of each item, and puts the powers that it stands for beside those that are written by hand."""

from collections import Counter
from functools import cached_property
from typing import NamedTuple

from ..._base import limits
from ..._base.diagnostics import too_big
from ..._base.wording import counted, listed
from ..._model import terms as t
from ..._model.rules import ItemExpression
from ..._model.terms import Local, read
from ..._model.types import BOOL, Kind, SetType, TextNumber
from ..._source.phrases.chart import TooComplex
from ..._source.phrases.expansion import Context, Expanded, Expansion, Joined, names_in
from ..._source.phrases.mistakes import HOW_TO_LEAVE_OUT, report_ambiguous, report_unread
from ..._source.phrases.patterns import PERIOD, PROCEDURE
from ..._source.phrases.phrasebook import Phrase, Phrasebook
from ..._source.phrases.reader import ReadText, read_text
from ..._source.phrases.shapes import Clause, Group, grouped
from ..._source.read.nodes import Mapping, Node, Scalar, Sequence, as_mapping, copied, scalars, walk
from .names import Names

_MOST_MISTAKES = 20
_MOST_SHAPES_IN_A_NOTE = 10


class ItemText(NamedTuple):
    kind: Kind
    item: str
    text: Scalar
    read: ReadText

    @property
    def is_unfinished(self) -> bool:
        return bool(self.read.unread or self.read.stubs)

    @property
    def clauses(self) -> list[Clause]:
        return [Clause(self.item, self.text, self.read, unread) for unread in self.read.unread]


class CardTexts:
    def __init__(self, names: Names, declarations: dict[Kind, Mapping]) -> None:
        self.names = names
        self.report = names.report
        self.declarations = declarations
        self.texts: dict[Kind, dict[str, ItemText]] = {}
        self.left_out: dict[Kind, list[str]] = {}
        self._read: dict[str, ReadText] = {}
        self._users = Counter[Phrase]()

    @cached_property
    def book(self) -> Phrasebook:
        symbols = self.names.document.mapping("display").mapping("symbols")
        items: dict[str, dict[str, list[str]]] = {name: {} for name in self.names.rules.kinds}
        for kind, declaration in self.declarations.items():
            written = declaration.mapping("items")
            for name in kind.as_written.index:
                details = written.mapping(name)
                forms = [] if "forms" in declaration.mapping("fields") else scalars(details.get("forms"))
                listed_forms = [form for scalar in forms for form in scalar.text.split(",")]
                items[kind.as_written.name][name] = [name, details.text("label"), symbols.text(name), *listed_forms]
        items |= {type_: names for type_, names in _routines(self.names.document).items() if type_ not in items}
        return Phrasebook(self.names.document, items, self.report)

    @cached_property
    def _context(self) -> Context:
        document = self.names.document
        sections = (
            document.mapping("params"),
            document.mapping("functions"),
            document.mapping("state").mapping("game"),
        )
        declared = {name.partition("(")[0].strip() for section in sections for name in section.entries}
        return Context(self.report, declared, self._users)

    def read(self) -> None:
        """Reads every text, once all the items that a text can name are made."""
        if "phrases" in self.names.document:
            # What only a phrase uses is there for the cards that are still to come.
            phrases = self.book.phrases
            self.names.mentioned |= {name for one in phrases for part in one.templates for name in names_in(part.text)}
        for kind, declaration in self.declarations.items():
            if "text" not in declaration.mapping("fields"):
                written = ((key.text, self._text_in(as_mapping(node))) for key, node in declaration.mapping("items"))
                self.texts[kind] = {name: self._item_text(kind, name, text) for name, text in written if text}
        everything = [one for texts in self.texts.values() for one in texts.values()]
        self._users.update(
            phrase for one in everything for phrase in {reading.phrase for reading in one.read.readings} if phrase
        )
        named = (reading for one in everything for reading in one.read.readings if reading.phrase is None)
        for type_, name in {(reading.type, reading.value) for reading in named}:
            if (own := self.names.rules.kinds.get(type_)) and name in own.index:
                self.names.used.add((own, own.index[name]))
        for one in everything:
            self._refer_to_phrases(one)
        if everything and self.book.is_sound:
            self._report_mistakes(everything)

    def _refer_to_phrases(self, one: ItemText) -> None:
        """For an editor's hover and "go to definition", which a sheet does not have."""
        for reading in one.read.readings if one.text.style != "cell" else ():
            if phrase := reading.phrase:
                meaning = phrase.doc or "\n".join(part.written.text.strip() for part in phrase.templates)
                words = one.text.part(*one.read.extent(reading.start, reading.end))
                self.names.refer(words, phrase.key.span, f"phrase {phrase.key.text}", meaning)

    def _text_in(self, details: Mapping) -> Scalar | None:
        if isinstance(node := details.get("text"), Mapping | Sequence):
            message = "`text` takes text, but YAML reads this as a list, or as keys with values"
            self.report.error("unquoted-text", node.span, message, "Put the text in quotes.")
        return details.scalar("text")

    def _item_text(self, kind: Kind, name: str, text: Scalar) -> ItemText:
        if len(text.text) > limits.TEXT_LENGTH.value:
            raise too_big(limits.TEXT_LENGTH, text.span, f"the text of `{name}`", "Shorten it, or move some to `doc`.")
        if text.text not in self._read:
            try:
                self._read[text.text] = read_text(self.book, text.text)
            except TooComplex:
                raise _too_complex(name, text) from None
        return ItemText(kind, name, text, self._read[text.text])

    def unread(self, texts: list[ItemText]) -> list[Group]:
        return grouped(self.book, [clause for one in texts for clause in one.clauses])

    def _report_mistakes(self, texts: list[ItemText]) -> None:
        for one in [one for one in texts if one.read.rival and not one.is_unfinished][:_MOST_MISTAKES]:
            report_ambiguous(one.item, one.text, one.read, self.report)
        unfinished = [one for one in texts if one.is_unfinished]
        refused = [one for one in unfinished if not self.declarations[one.kind].text("unfinished")]
        printed = {one.item: one.read for one in texts if not (one.is_unfinished or one.read.rival)}
        report_unread(self.book, self.unread(refused), printed, self.report)
        for phrase, users in _stub_users(refused)[:_MOST_MISTAKES]:
            message = f"this phrase has no meaning yet, and is in the text of {listed(users, most=4)}"
            hint = f"Write what it does after the `:`. {HOW_TO_LEAVE_OUT}"
            self.report.error("unread-text", phrase.key.span, message, hint)
        for kind, declaration in self.declarations.items():
            if (policy := declaration.scalar("unfinished")) and (
                own := [one for one in unfinished if one.kind is kind]
            ):
                self._tell_of_unfinished(kind, policy, own)

    def _tell_of_unfinished(self, kind: Kind, policy: Scalar, texts: list[ItemText]) -> None:
        is_left_out = policy.text == "leave_out"
        names = [one.item for one in texts]
        if is_left_out:
            self.left_out[kind] = names
        total = len(kind.as_written.items)
        message = (
            f"{len(names):,} of the {total:,} items of `{kind.name}` {'is' if len(names) == 1 else 'are'} unfinished"
        )
        message += ", and left out of play" if is_left_out else ", and played with no text"
        self.names.rules.unfinished.append(message)
        rows = [(len(users), f"{phrase.key.text}:") for phrase, users in _stub_users(texts)]
        rows += [(len(group.clauses), group.stub) for group in self.unread(texts)]
        rows.sort(key=lambda row: -row[0])
        lines = [f"{stub}  # {counted(count, 'sentence')}" for count, stub in rows[:_MOST_SHAPES_IN_A_NOTE]]
        if len(rows) > len(lines):
            lines.append(f"and {len(rows) - len(lines):,} more")
        hint = "\n".join(["These need a meaning under `phrases`, commonest first:", *lines])
        self.report.note("unread-text", policy.span, f"{message}: {listed(names, most=6)}", hint)

    def expanded(self, kind: Kind, details: dict[int, Mapping]) -> dict[int, Mapping]:
        """What is written under each item, with its text turned into powers and fields."""
        items = kind.as_written.items
        fields = self.declarations[kind].mapping("fields")
        result = {}
        for index, written in details.items():
            result[index] = own = Mapping(written.span)
            own.entries = {
                key: entry for key, entry in written.entries.items() if key in fields or key not in ("text", "forms")
            }
            if one := self.texts.get(kind, {}).get(items[index].name):
                doc = "\n".join(filter(None, [one.text.text.strip(), items[index].doc]))
                items[index] = items[index]._replace(doc=doc, text=one.text.text, numbers=_numbers(one.read))
                if not (one.is_unfinished or one.read.rival) and self.book.is_sound:
                    self._expand(one, own)
        return result

    def _expand(self, one: ItemText, details: Mapping) -> None:
        moment = self.declarations[one.kind].scalar("text_runs")
        by_hand = [node.text for node in walk(details.mapping("effects")) if isinstance(node, Scalar)]
        in_use = names_in(" ".join([moment.text if moment else "", *by_hand]))
        try:
            expansion = Expansion(self._context, one.item, one.text, one.read, in_use)
        except TooComplex:
            raise _too_complex(one.item, one.text) from None
        for section in {section for section, _, _ in expansion.powers}:
            details.put(Scalar(section, one.text.span), copied(details.mapping(section)))
        for section, key, text in expansion.powers:
            if key is None and moment is None:
                message = f"this text does not say when it happens, and `{one.kind.name}` has no `text_runs`"
                hint = "Say when such sentences happen, as in `text_runs: on played`."
                self.report.error(
                    "missing-key", one.kind.span, message, hint, [(text.sentence.span, "such a sentence")]
                )
            elif key is None and moment:
                _add_power(details.mapping(section), text.restated(moment), text, is_one_block=True)
            elif key:
                _add_power(details.mapping(section), key, text, is_one_block=section == "effects" and _is_event(key))
        for key, value in expansion.fields:
            self._add_field(details, key, value)

    def _add_field(self, details: Mapping, key: Expanded, value: Node) -> None:
        old = details.get(key.text)
        if isinstance(old, Sequence | Scalar) and isinstance(value, Sequence):
            value = Sequence([*scalars(old), *value.items], value.span)
        elif isinstance(old, Mapping) and isinstance(value, Mapping) and old.entries.keys().isdisjoint(value.entries):
            value.entries = old.entries | value.entries
        elif old and not _are_equal(old, value) and not (isinstance(old, Scalar) and old.is_empty):
            message = f"`{key.sentence.item}` already has another `{key.text}` than this sentence gives it"
            self.report.error("duplicate", key.sentence.span, message, "Keep one.", [(old.span, "the other")])
        details.put(key, value)

    def leave_out_unfinished(self) -> None:
        rules = self.names.rules
        for kind, names in self.left_out.items():
            span = self.declarations[kind].key("unfinished").span
            designs = {kind.as_written.index[name] for name in names}
            of_each = kind.fields["design"].numbers if kind.designs else range(len(kind.items))
            items = tuple(t.Const(kind.type, span, at) for at, design in enumerate(of_each) if design in designs)
            old = rules.in_play.get(kind)
            subject = old.subject if old else Local("self", kind.type, span)
            term: t.Term = t.Not(BOOL, span, t.In(BOOL, span, read(subject), t.ListOf(SetType(kind.type), span, items)))
            rules.in_play[kind] = ItemExpression(subject, t.And(BOOL, span, term, old.term) if old else term)


def _routines(document: Mapping) -> dict[str, dict[str, list[str]]]:
    """For the holes that take a period or a procedure: what each may be called."""
    phases = document.mapping("phases")
    steps = [step for name in phases.entries for step in phases.mapping(name).entries]
    procedures = [name.partition("(")[0].strip() for name in document.mapping("procedures").entries]
    labels = document.mapping("display").mapping("labels")
    types = {PERIOD: ["game", *phases.entries, *steps, *procedures], PROCEDURE: procedures}
    return {type_: {name: [name, labels.text(name)] for name in names} for type_, names in types.items()}


def _too_complex(item: str, text: Scalar) -> Exception:
    return too_big(limits.TEXT_DEPTH, text.span, f"the text of `{item}`", "Split it into shorter sentences.")


def _stub_users(texts: list[ItemText]) -> list[tuple[Phrase, list[str]]]:
    users: dict[Phrase, list[str]] = {}
    for one in texts:
        for phrase in one.read.stubs:
            users.setdefault(phrase, []).append(f"`{one.item}`")
    return sorted(users.items(), key=lambda pair: -len(pair[1]))


def _numbers(read_: ReadText) -> tuple[TextNumber, ...]:
    words = read_.words
    found = ((one, one.number) for one in read_.readings)
    return tuple(
        sorted(TextNumber(words[one.start].start, words[one.end - 1].end, n) for one, n in found if n is not None)
    )


def _is_event(key: Scalar) -> bool:
    return key.text.split()[:1] == ["on"]


def _add_power(powers: Mapping, key: Scalar, text: Scalar, is_one_block: bool) -> None:
    """The sentences of one event are one effect. Any other power stands beside those that have the same key."""
    name, _, arguments = "".join(key.text.split()).partition("(")
    for entry, (old_key, old) in powers.entries.items() if is_one_block else ():
        old_name, _, old_arguments = "".join(old_key.text.split()).partition("(")
        is_the_same = old_name == name and (arguments == old_arguments or not (arguments and old_arguments))
        if is_the_same and isinstance(old, Scalar) and (_is_event(key) or old_key.text == key.text and entry == ""):
            joined = Joined([*(old.parts if isinstance(old, Joined) else [old]), text])
            powers.entries[entry] = (old_key if old_arguments or not arguments else key, joined)
            return
    powers.entries["" if is_one_block and not _is_event(key) else f"{key.text} {len(powers.entries)}"] = (key, text)


def _are_equal(one: Node, other: Node) -> bool:
    texts = ([node.text.strip().lower() for node in walk(side) if isinstance(node, Scalar)] for side in (one, other))
    return next(texts) == next(texts)
