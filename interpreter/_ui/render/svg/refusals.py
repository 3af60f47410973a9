"""Why a move is not on offer, in the game's own words, from only what the seat knows."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from enum import IntEnum
from typing import NamedTuple

from ...._api import State, rules_of, run_of
from ...._base.source import Span
from ...._model import statements as s
from ...._model import terms as t
from ...._model.terms import Term
from ...._model.types import Kind
from ..preview.trial import Trials
from ..text.terms import unwrapped
from ..text.words import seat_words
from .conditions import ConditionWords
from .explain import UNSEEN, Bindings, Explainer, Reason, UnknownValue

_MOST_CANDIDATES = 12
_MOST_PARTS = 4


class Weight(IntEnum):
    """How much a reason tells a player."""

    ELSEWHERE = 0
    """The thing is not where this move takes its things from."""
    CONSTANT = 1
    """It is of the wrong sort, and always will be."""
    PRESENT = 2
    """Something has to change first."""


class Refusal(NamedTuple):
    """`condition` is the part of the option that fails, and `names` are the values that it reads."""

    text: str
    weight: Weight
    span: Span
    condition: Term | None = None
    names: Bindings | None = None
    depth: int = 0
    """How many of the move's arguments were fine."""


class Refusals:
    def __init__(self, state: State) -> None:
        assert state.player is not None
        self.seat = state.player
        self.rules = rules_of(state.game)
        self.moves = [move.split() for move in state.legal_moves()]
        trials = Trials(state)
        self.index = trials.index
        self.explainer = Explainer(state.game, self.seat, run_of(state).values())
        self.conditions = ConditionWords(self.explainer)
        self.names: Bindings = dict(trials.locals)
        for local, _ in run_of(state).yield_point.names:
            self._define(local)
        yield_point = run_of(state).yield_point
        options = {} if yield_point.continues else self.index.options_of(yield_point)
        self.options = [option for option in options.values() if self._is_held(option)]

    def _define(self, local: t.Local) -> None:
        """A local that was worked out from constants alone can be worked out again."""
        definition = self.index.definitions.get(local)
        if local not in self.names and definition and not (local.changed or definition.dynamic):
            with suppress(UnknownValue):
                self.names[local] = self.explainer.value(definition, self.names)

    def _is_held(self, option: s.Option) -> bool:
        if not option.holding or any(move[0] == option.name for move in self.moves):
            return True
        with suppress(UnknownValue, KeyError):
            subject, holders = self.rules.held_by[option.holding.kind]
            return self.seat in self.explainer.entries(holders, {subject: option.holding.item})
        return False

    # What is asked

    def of_thing(self, name: str, option_name: str, picked: Sequence[str]) -> list[tuple[str, Refusal]]:
        """For each move that could name the thing next, or later: how that move begins, and what stops it."""
        found = []
        for option in (one for one in self.options if option_name in ("", one.name)):
            kinds = [argument.entry.type.item_kind for argument in option.arguments]
            at = next((at for at, kind in enumerate(kinds) if at >= len(picked) and kind and name in kind.index), None)
            if at is None:
                continue
            given = [_number(kind, word) for kind, word in zip(kinds, picked, strict=False)]
            if None in given:
                continue
            fixed = {index: value for index, value in enumerate(given) if value is not None}
            fixed[at] = _number(kinds[at], name) or 0
            for start in self._beginnings(option, fixed, at):
                if refusal := self.of_move(option, start):
                    between = [
                        self._words(option, index, start[index]) for index in range(len(picked), at) if index in start
                    ]
                    found.append((" ".join([self.rules.label(option.name), *between]), refusal))
        most = max((refusal.weight for _, refusal in found), default=0)
        return [(start, refusal) for start, refusal in found if refusal.weight == most]

    def _beginnings(self, option: s.Option, fixed: dict[int, int], at: int) -> list[dict[int, int]]:
        """If the thing is a later argument, each legal way to begin the move, as far as those are few."""
        first = len(fixed) - 1
        kind = option.arguments[first].entry.type.item_kind
        words = dict.fromkeys(move[first + 1] for move in self.moves if move[0] == option.name and len(move) > at + 1)
        if first == at or not 0 < len(words) <= _MOST_PARTS:
            return [fixed]
        return [fixed | {first: _number(kind, word) or 0} for word in words]

    def of_option(self, option: s.Option, most: int) -> Iterator[tuple[str, Refusal]]:
        """What stops the whole option, or else each thing that it could begin with."""
        names = self._first_names(option)
        if refusal := self._first_failure(_guards_before(option, 0), names):
            yield self.rules.label(option.name), refusal._replace(text=self._to_the_seat(refusal.text))
            return
        if not option.arguments:
            return
        first = option.arguments[0]
        offered = {move[1] for move in self.moves if move[0] == option.name and len(move) > 1}
        kind = first.entry.type.item_kind
        candidates = self._candidates(first.source, names)
        missing = [one for one in candidates if (kind.items[one].name if kind else str(one)) not in offered]
        found = [(one, refusal) for one in missing[:most] if (refusal := self.of_move(option, {0: one}))]
        heaviest = max((refusal.weight for _, refusal in found), default=0)
        for one, refusal in found:
            if refusal.weight == heaviest and (refusal.weight == Weight.PRESENT or not offered):
                yield f"{self.rules.label(option.name)} {self._words(option, 0, one)}", refusal
        if not (found or offered) and (refusal := self.of_move(option, {})):
            yield self.rules.label(option.name), refusal

    def _candidates(self, source: Term, names: Bindings) -> list[int]:
        """Its entries, before any filter."""
        with suppress(UnknownValue):
            match source := unwrapped(source):
                case t.Call() if not source.function.modifiers:
                    return self._candidates(source.function.body, self.conditions.inside(source, names))
                case t.LetIn():
                    return self._candidates(source.body, self.conditions.let(source, names))
                case t.Each(is_filter=True):
                    return self._candidates(source.source, names)
                case t.Join():
                    sides = (one for side in source.children for one in self._candidates(side, names))
                    return list(dict.fromkeys(sides))
            return self.explainer.entries(source, names)
        return []

    def _words(self, option: s.Option, index: int, value: int) -> str:
        return self.explainer.words(option.arguments[index].entry.type, value)

    def _first_names(self, option: s.Option) -> Bindings:
        return self.names | ({option.owner: self.seat} if option.owner else {})

    def of_move(self, option: s.Option, fixed: dict[int, int]) -> Refusal | None:
        """`fixed` has some arguments by their position. None if a legal move has them, or no reason is known."""
        words = {at + 1: _word(option.arguments[at].entry.type.item_kind, value) for at, value in fixed.items()}
        alike = (move for move in self.moves if move[0] == option.name and len(move) == len(option.arguments) + 1)
        if any(all(move[at] == word for at, word in words.items()) for move in alike):
            return None
        refusal = self._from_argument(option, 0, fixed, self._first_names(option))
        return refusal and refusal._replace(text=self._to_the_seat(refusal.text))

    def _to_the_seat(self, text: str) -> str:
        seat = seat_words(self.rules, self.seat)
        for words, own in ((f"{seat}'s", "your"), (f"({seat}, ", "("), (f" ({seat})", "")):
            text = text.replace(words, own)
        return text.removeprefix(f"{seat}: ")

    def _from_argument(self, option: s.Option, at: int, fixed: dict[int, int], names: Bindings) -> Refusal | None:
        if (refusal := self._first_failure(_guards_before(option, at), names)) or at == len(option.arguments):
            return refusal and refusal._replace(depth=at)
        argument = option.arguments[at]
        candidates = [fixed[at]] if at in fixed else self._candidates(argument.source, names)
        if not candidates or len(candidates) > _MOST_CANDIDATES:
            return Refusal(self._nothing_fits(argument, names), Weight.PRESENT, argument.source.span, depth=at)
        found = []
        for value in candidates:
            own = names | {argument.entry: value}
            refusal = self._absence(argument.source, value, names)
            refusal = refusal or self._first_failure(t.conjuncts(argument.condition), own)
            refusal = refusal._replace(depth=at) if refusal else self._from_argument(option, at + 1, fixed, own)
            found += [refusal] if refusal else []
        return max(found, key=lambda one: (one.depth, one.weight), default=None)

    def _nothing_fits(self, argument: s.Argument, names: Bindings) -> str:
        source = unwrapped(argument.source)
        with suppress(UnknownValue):
            if isinstance(source, t.Between):
                least, most = (self.conditions.number(end, names) for end in source.children)
                name = argument.local.name.replace("_", " ") if len(argument.local.name) > 1 else ""
                if least > most:
                    return f"it needs {least} {name}".strip() + f", and you can give {max(most, 0)}"
            if isinstance(source, t.StateOf) and not self.explainer.entries(source, names):
                return f"there is nothing in {self.explainer.phrase(source, names)}"
        kind = argument.entry.type.item_kind
        return f"no {self.rules.label(kind.name) if kind else 'number'} fits"

    def _absence(self, source: Term, value: int, names: Bindings) -> Refusal | None:
        """Why the collection lacks the value, if it does."""
        source = unwrapped(source)
        with suppress(UnknownValue):
            if value in self.explainer.entries(source, names):
                return None
            match source:
                case t.Call() if not source.function.modifiers:
                    return self._left_out_by(source, value, names)
                case t.Choose():
                    side = source.then if self.explainer.value(source.test, names) else source.otherwise
                    return self._absence(side, value, names)
                case t.LetIn():
                    return self._absence(source.body, value, self.conditions.let(source, names))
                case t.Each(is_filter=True):
                    conditions = t.conjuncts(source.condition)
                    own = names | {source.local: value}
                    return self._absence(source.source, value, names) or self._first_failure(conditions, own)
                case t.Join():
                    sides = filter(None, (self._absence(side, value, names) for side in source.children))
                    return max(sides, key=lambda one: one.weight, default=None)
            return Refusal(f"it is not in {self.explainer.phrase(source, names)}", Weight.ELSEWHERE, source.span)
        return None

    def _left_out_by(self, call: t.Call, value: int, names: Bindings) -> Refusal | None:
        refusal = self._absence(call.function.body, value, self.conditions.inside(call, names))
        piles = [arg for arg in call.args if arg.type == call.type]
        if refusal and not refusal.weight and any(value in self.explainer.entries(pile, names) for pile in piles):
            refusal = Refusal(f"{self.rules.label(call.function.name)}: not this one", Weight.PRESENT, call.span)
        given = self.rules.display.reasons.get(call.function.name)
        return refusal._replace(text=given) if refusal and given and refusal.weight else refusal

    def _first_failure(self, conditions: list[Term], names: Bindings) -> Refusal | None:
        """It words every condition that fails, since mending the first may not be enough."""
        failures = []
        unseen = None
        for condition in conditions:
            try:
                if not self.explainer.value(condition, names):
                    weight = Weight.PRESENT if condition.dynamic or self._reads_a_number(condition) else Weight.CONSTANT
                    text = self.conditions.said(condition, names, False)
                    failures.append(Refusal(text, weight, condition.span, condition, names))
            except UnknownValue:
                text = f"it needs: {self.explainer.phrase(condition, names)}"
                is_secret = condition.free <= names.keys()
                unseen = Refusal(f"{text}; {UNSEEN}" if is_secret else text, Weight.CONSTANT, condition.span)
        if not failures or failures[0].weight == Weight.CONSTANT:
            return failures[0] if failures else unseen
        return failures[0]._replace(text="; also, ".join(dict.fromkeys(one.text for one in failures)))

    def _reads_a_number(self, condition: Term) -> bool:
        """Such as a count of actions that is kept in a local."""
        return any(not local.type.item_kind for local in condition.free)

    def details(self, refusal: Refusal) -> tuple[Reason, ...]:
        """The values behind it."""
        if not refusal.condition:
            return ()
        reason = self.explainer.why(refusal.condition, refusal.names or {})
        return reason.parts if reason.text == refusal.text else (reason,)


def _guards_before(option: s.Option, at: int) -> list[Term]:
    """Those that read no argument from this one on."""
    later = {local for argument in option.arguments[at:] for local in (argument.entry, argument.local)}
    return [guard for guard in t.conjuncts(option.guard) if later.isdisjoint(guard.free)]


def _number(kind: Kind | None, word: str) -> int | None:
    if kind:
        return kind.index.get(word)
    return int(word) if word.removeprefix("-").isdecimal() and len(word) < 12 else None


def _word(kind: Kind | None, value: int) -> str:
    return kind.items[value].name if kind else str(value)
