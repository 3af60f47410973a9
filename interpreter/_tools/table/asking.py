"""What a seat is being asked: its moves, how many things to pick, and what it has to spend."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache

from ..._api import Game, State, knowledge_of, machine_of, rules_of, run_of
from ..._base.source import Span
from ..._knowledge.witness import Event, Moved
from ..._model import statements as s
from ..._model import terms as t
from ..._model.reach import reached
from ..._model.types import BOOL, INT, BagType, Field
from ..._program.liveness import Liveness
from ..terminal.picking import legal, question
from ..words.words import seat_words
from .faces import Data, faces_of
from .inquiry import Inquiry, Names, Unknown
from .picture import Picture


def _within(terms: Sequence[t.Term]) -> Iterator[t.Term]:
    """With the bodies of the functions that they call."""
    waiting, entered = list(terms), set[t.Function]()
    while waiting:
        for term in t.walk(waiting.pop()):
            yield term
            if isinstance(term, t.Call) and term.function not in entered:
                entered.add(term.function)
                waiting.append(term.function.body)


class _Questions:
    """What does not depend on the position."""

    def __init__(self, game: Game) -> None:
        self.game, self.rules = game, rules_of(game)
        self._known: dict[s.Option, tuple[list[str], list[Field]]] = {}

    @cached_property
    def liveness(self) -> Liveness:
        return Liveness(machine_of(self.game).program)

    @cached_property
    def choices(self) -> dict[Span, s.Choice]:
        nodes = reached(self.rules, [s.Run(self.rules.play.span, self.rules.play)])
        return {one.span: one for node in nodes for one in s.statements_in(node.body) if isinstance(one, s.Choice)}

    def state_of(self, option: s.Option) -> tuple[list[str], list[Field]]:
        """The state that it picks from; and the seat's own numbers and goods that it both asks about and uses up."""
        if option not in self._known:
            sources = {
                one.field.name for one in _within([a.source for a in option.arguments]) if isinstance(one, t.StateOf)
            }
            asked = {one.field for one in _within(s.terms_of_option(option)) if isinstance(one, t.StateOf)}
            blocks = [option.body, *(node.body for node in reached(self.rules, option.body))]
            places = [
                one.place if isinstance(one, s.Assign) else one.source
                for block in blocks
                for one in s.statements_in(block)
                if isinstance(one, s.Transfer)
                or (isinstance(one, s.Assign) and isinstance(one.value, t.Arithmetic) and one.value.operator == "-")
            ]
            used = {t.place_of(place) for place in places if place}
            spent = [
                field for field in self.rules.player.state.values() if field in asked & used and self._is_money(field)
            ]
            self._known[option] = sorted(sources), spent
        return self._known[option]

    def _is_money(self, field: Field) -> bool:
        is_goods = isinstance(field.type, BagType) and not faces_of(self.rules).has_faces(field.type.kind)
        return (field.type == INT or is_goods) and not field.each and self.rules.is_displayed(field)


_questions = lru_cache(maxsize=4)(_Questions)


class Asking:
    def __init__(self, state: State, picture: Picture, events: Sequence[Event]) -> None:
        assert state.player is not None
        self.state, self.seat, self.picture, self.events = state, state.player, picture, events
        self.rules, self.known, self.stop = picture.rules, _questions(state.game), run_of(state).stop
        choice = self.known.choices.get(self.stop.span)
        self.options = {one.name: one for one in reversed(self.rules.options_of(choice))} if choice else {}
        memory = run_of(state).values()
        live, secrets = dict(self.known.liveness.at(memory)), knowledge_of(state.game).secrets
        self.names: Names = {
            local: memory[live[var]] for local, var in self.stop.named if var in live and not secrets.is_secret(var)
        }
        for local in (choice.each, t.place_of(choice.chooser)) if choice else ():
            if isinstance(local, t.Local) and local.type == self.rules.player.type:
                self.names[local] = self.seat

    @cached_property
    def _inquiry(self) -> Inquiry:
        return Inquiry(self.state.game, self.seat, run_of(self.state).values()[:])

    def data(self) -> Data:
        moves, words = legal(self.state), dict[str, Data]()
        for move in moves:
            for word, argument in zip(move.words[1:], move.arguments, strict=True):
                if word not in words and argument and (kind := argument[0].item_kind) and argument[1] >= 0:
                    words[word] = self.picture.thing(kind, argument[1])
        names = list(dict.fromkeys(move.name for move in moves))
        spent = dict.fromkeys(field for one in self.options.values() for field in self.known.state_of(one)[1])
        facts = [self.picture.holding(field, self.picture.scene.read(field, self.seat), self.seat) for field in spent]
        facts += [
            {"field": "", "label": local.name.replace("_", " ")} | ({"number": value} if local.type == INT else {})
            for local, value in self.names.items()
            if len(local.name) > 2 and (local.type == INT or local.type == BOOL and value)
        ]
        return {
            "question": question(self.state),
            "moves": self.state.legal_moves(),
            "options": {name: self._option(name) for name in names},
            "words": words,
            "facts": [fact | {"is_new": False} for fact in facts if fact.get("things", True)],
        }

    def _option(self, name: str) -> Data:
        data: Data = {"label": self.rules.label(name), "help": self.rules.display.help.get(name, "")}
        if not (option := self.options.get(name)):
            return data | {"sources": [], "arguments": []}
        if option.holding and not data["help"]:
            data["help"] = option.holding.kind.items[option.holding.item].doc
        data["sources"] = self.known.state_of(option)[0]
        data["arguments"] = [
            {"name": one.local.name, "kind": self.rules.label(kind.name) if (kind := one.entry.type.item_kind) else ""}
            for one in option.arguments
        ]
        with suppress(Unknown):
            if option.arguments and (several := option.arguments[0].several):
                data |= {"count": self._inquiry.value(several, self.names), "picked": self._picked(name)}
                data["to"] = self._receiver(option)
        return data

    def _picked(self, name: str) -> list[str]:
        picked: list[str] = []
        for event in reversed(self.events if self.stop.continues else ()):
            if not (isinstance(event, Moved) and event.seat == self.seat and event.move and event.move.name == name):
                break
            picked.insert(0, event.move.words[-1])
        return picked

    def _receiver(self, option: s.Option) -> str:
        """The other seat to which the picks go."""
        for one in option.body:
            holder = one.target.holder if isinstance(one, s.Transfer) and isinstance(one.target, t.StateOf) else None
            if holder and holder.type.item_kind is self.rules.player:
                seat = self._inquiry.value(holder, self.names)
                return seat_words(self.rules, seat) if isinstance(seat, int) and seat != self.seat else ""
        return ""
