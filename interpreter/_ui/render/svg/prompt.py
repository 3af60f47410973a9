"""What a seat is being asked: its moves, where their things lie, what is being answered, and what it has to spend."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property, lru_cache

from ...._api import State, knowledge_of, run_of
from ...._knowledge.history import Event, Moved
from ...._model import statements as s
from ...._model import terms as t
from ...._model.footprint import terms_in, terms_of_option
from ...._model.reach import reached
from ...._model.rules import Rules
from ...._model.types import BOOL, INT, BagType, Field, Kind, SetType
from ...._program import code as ir
from ..preview.choices import choice_index, terms_within
from ..preview.trial import Trials
from ..text.question import legal_moves, move_being_answered, question, question_sentence, subject
from ..text.seat_names import SeatNames
from ..text.sentences import holes, move_words
from ..text.sorts import are_goods
from ..text.terms import OPPOSITES, RELATIONS, unwrapped
from ..text.words import plain_words
from .explain import Bindings, Explainer, UnknownValue
from .faces import Data
from .glossary import own_terms, related_terms
from .looks import written
from .piles import PileFinder
from .table import TableDrawing

_LONGEST_DEFINITION = 50


@lru_cache(maxsize=256)
def _locals_used_by(option: s.Option) -> set[t.Local]:
    return {local for term in (*terms_of_option(option), *terms_in(option.body)) for local in term.free}


@lru_cache(maxsize=256)
def _spent_by(rules: Rules, option: s.Option) -> list[Field]:
    """The seat's own goods that the option asks about, and the numbers that it also uses up."""
    asked = {one.field for one in terms_within(terms_of_option(option)) if isinstance(one, t.StateOf)}
    blocks = [option.body, *(node.body for node in reached(rules, option.body))]
    places = [
        one.place if isinstance(one, s.Assign) else one.source
        for block in blocks
        for one in s.statements_in(block)
        if isinstance(one, s.Transfer)
        or (isinstance(one, s.Assign) and isinstance(one.value, t.Arithmetic) and one.value.operator == "-")
    ]
    used = {t.place_of(place) for place in places if place}
    used |= {field for field in asked if isinstance(field.type, BagType)}
    return [field for field in rules.player.state.values() if field in asked & used and _is_money(rules, field)]


def _is_money(rules: Rules, field: Field) -> bool:
    is_goods = isinstance(field.type, BagType) and are_goods(rules, field.type.kind)
    return (field.type == INT or is_goods) and not field.each and rules.is_displayed(field)


class Prompt:
    def __init__(self, state: State, drawing: TableDrawing, events: Sequence[Event], seat_names: SeatNames) -> None:
        assert state.player is not None
        self.state = state
        self.seat = state.player
        self.drawing = drawing
        self.events = events
        self.seat_names = seat_names
        self.rules = drawing.rules
        self.index = choice_index(state.game)
        self.yield_point = run_of(state).yield_point
        choice = self.index.choice_of(self.yield_point)
        self.options = self.index.options_of(self.yield_point)
        memory = run_of(state).values()
        live = dict(self.index.liveness.at(memory))
        secrets = knowledge_of(state.game).taint
        self.trials = Trials(state)
        public = [{local for local, var in one.named if not secrets.is_secret(var)} for one in self.trials.lookalikes]
        self.names: Bindings = {
            local: memory[live[var]]
            for local, var in self.yield_point.named
            if var in live and all(local in own for own in public)
        }
        for local in (choice.each, t.place_of(choice.chooser)) if choice else ():
            if isinstance(local, t.Local) and local.type == self.rules.player.type:
                self.names[local] = self.seat

    @cached_property
    def _explainer(self) -> Explainer:
        return Explainer(self.state.game, self.seat, run_of(self.state).values())

    def data(self) -> Data:
        moves = legal_moves(self.state)
        words = dict[str, Data]()
        for move in moves:
            for word, argument in zip(move.words[1:], move.arguments, strict=True):
                if word not in words and argument and (kind := argument[0].item_kind) and argument[1] >= 0:
                    words[word] = self._pickable(kind, argument[1])
        names = list(dict.fromkeys(move.name for move in moves))
        others = [one for one in self.options.values() if one.name not in names and not one.holding]
        return {
            "question": question(self.state),
            "sentence": self.seat_names.put_in(question_sentence(self.state, self.trials)),
            "progress": self._progress(),
            "until": self._until(),
            "answering": self._answering(),
            "subject": (item := subject(self.state, self.trials)) and self.drawing.thing(*item),
            "moves": self.state.legal_moves(),
            "options": {name: self._option(name) for name in names},
            "unavailable": [self._unavailable(one) for one in others if not self.yield_point.continues],
            "words": words,
            "counters": self._counters(),
        }

    def _progress(self) -> str:
        progress = self.trials.progress()
        return f"{progress[0]} of {progress[1]}" if progress and progress[1] > 1 else ""

    def _until(self) -> str:
        """What ends a run of this question: "until your food (1) is at least need (4)"."""
        test = self.index.bound_on(self.yield_point.span)
        here = run_of(self.state).values()[ir.YIELD_POINT]
        if not test or here in knowledge_of(self.state.game).taint.ambiguous_questions:
            return ""
        if isinstance(unwrapped(test.left), t.Read) and t.fixed_number(test.right) is not None:
            return ""  # that local is among the counters
        you = next((local for local in test.free if local.type == self.rules.player.type), None)
        with suppress(UnknownValue):
            you = you if you and self.names.get(you) == self.seat else None
            left, right = (self._explainer.with_value(side, self.names, you) for side in test.children)
            return self.seat_names.put_in(f"until {left} {RELATIONS[OPPOSITES[test.relation]]} {right}")
        return ""

    def _pickable(self, kind: Kind, item: int) -> Data:
        data = self.drawing.thing(kind, item) | {"terms": self._terms(kind, item)}
        if kind.tiling and kind is kind.tiling.parts:
            span = self.yield_point.span
            region = t.BuiltIn(SetType(kind.type), span, (t.Const(kind.type, span, item),), "region")
            with suppress(UnknownValue):
                data["region"] = [kind.items[part].name for part in self._explainer.entries(region, {})]
        return data

    def _terms(self, kind: Kind, item: int) -> list[str]:
        design = written(kind, item)
        return [f"{word}: {text}" for word, text in own_terms(self.rules, *design) + related_terms(self.rules, *design)]

    def _counters(self) -> list[Data]:
        spent = dict.fromkeys(field for one in self.options.values() for field in _spent_by(self.rules, one))
        counters = [
            self.drawing.holding(field, self.drawing.scene.read(field, self.seat), self.seat) for field in spent
        ]
        counters += [
            {"field": "", "label": self._local_words(local)} | ({"number": value} if local.type == INT else {})
            for local, value in self.names.items()
            if (local.type == INT or local.type == BOOL and value) and self._is_worth_showing(local)
        ]
        return [counter | {"is_new": False} for counter in counters if counter.get("things", True)]

    def _is_worth_showing(self, local: t.Local) -> bool:
        """A name of one word that no move here uses is the rules' own bookkeeping."""
        is_used = any(local in _locals_used_by(one) for one in self.options.values())
        return len(local.name) > 2 and ("_" in local.name or is_used)

    def _local_words(self, local: t.Local) -> str:
        """One word says little, so it comes with what it was worked out from, while that still holds."""
        definition = self.index.definitions.get(local)
        if "_" not in local.name and local.type == INT and definition and definition.children:
            with suppress(UnknownValue):
                if self._explainer.value(definition, self.names) == self.names[local]:
                    words = plain_words(self._explainer.phrase(definition, self.names))
                    if len(words) <= _LONGEST_DEFINITION:
                        return f"{local.name} ({self.seat_names.put_in(words)})"
        return local.name.replace("_", " ")

    def _answering(self) -> Data | None:
        moved = move_being_answered(self.state, self.events)
        if not (moved and moved.move):
            return None
        items = [(kind, one[1]) for one in moved.move.arguments if one and (kind := one[0].item_kind) and one[1] >= 0]
        return {
            "who": "You" if moved.seat == self.seat else self.seat_names.of(moved.seat),
            "text": self.seat_names.put_in(plain_words(move_words(self.rules, moved.move))),
            "things": [self.drawing.thing(*item) for item in items],
        }

    def _unavailable(self, option: s.Option) -> Data:
        pile = None if option.arguments else self.index.pile_drawn_by(option)
        kind = option.arguments[0].entry.type.item_kind if option.arguments else None
        data = {"name": option.name, "label": self.rules.label(option.name), "pile": pile and pile.name}
        return data | {"kind": kind and self.rules.label(kind.name)}

    def _option(self, name: str) -> Data:
        data: Data = {"label": self.rules.label(name), "help": self.rules.display.help.get(name, "")}
        if not (option := self.options.get(name)):
            return data | {"arguments": []}
        if option.holding and not data["help"]:
            data["help"] = self.drawing.faces.card_text.plain(self.drawing.faces.text_of(*option.holding))
        data["arguments"] = [self._argument(option, one) for one in option.arguments]
        sentence = self.rules.display.sentences.get(name, "")
        if set(holes(sentence)) <= {one.local.name for one in option.arguments}:
            data["sentence"] = sentence
        if not option.arguments and (pile := self.index.pile_drawn_by(option)):
            data["pile"] = pile.name
        with suppress(UnknownValue):
            if option.arguments and (several := option.arguments[0].several):
                data |= {"count": self._explainer.value(several, self.names), "picked": self._picked(name)}
                data["to"] = self._receiver(option)
        return data

    def _argument(self, option: s.Option, argument: s.Argument) -> Data:
        """`piles` are where its things lie, and `row` is the list in which a number names a gap."""
        data: Data = {"name": argument.local.name, "kind": "", "piles": []}
        if kind := argument.entry.type.item_kind:
            names = self.names | ({option.owner: self.seat} if option.owner else {})
            piles = PileFinder(self._explainer, self.index.definitions).of(argument.source, names)
            return data | {"kind": self.rules.label(kind.name), "piles": piles}
        row = self.index.row_entered_at(option, argument.local)
        return data | {"row": row and row.name}

    def _picked(self, name: str) -> list[str]:
        picked: list[str] = []
        for event in reversed(self.events if self.yield_point.continues else ()):
            if not (isinstance(event, Moved) and event.seat == self.seat and event.move and event.move.name == name):
                break
            picked.insert(0, event.move.words[-1])
        return picked

    def _receiver(self, option: s.Option) -> str:
        """The other seat to which the picks go, or else the pile."""
        for one in option.body:
            if isinstance(one, s.Transfer) and isinstance(one.target, t.StateOf):
                holder = one.target.holder
                pile = self.rules.label(one.target.field.name)
                if not holder:
                    return pile
                if holder.type.item_kind is self.rules.player:
                    seat = self._explainer.value(holder, self.names)
                    return self.seat_names.of(seat) if isinstance(seat, int) and seat != self.seat else f"your {pile}"
        return ""
