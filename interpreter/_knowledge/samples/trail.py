"""Follows each hidden thing from the answers that named it to where it lies now.

This only says which answers are worth changing. A replay judges each change, so a wrong guess here costs only time.
"""

from __future__ import annotations

from collections import Counter
from typing import Any, NamedTuple

from ..._model.types import NO_ITEM, Field, ListType, SetType, Type, entry_type
from ..._program import code as ir
from ..._program import notes
from ..._program.evaluate import members
from ..._program.values import entries
from ..sight import Place, Sight
from .things import Thing

_MOST_LOOSE, _MOST_STEPS = 120, 3


class Token(NamedTuple):
    """`steps` are the last few answers that named it: a deal, then a secret pass. One with none is known to the seat.

    `answer` is what the last of them was. It `is_bare` until the game has taken it from somewhere.
    """

    thing: Thing
    steps: tuple[int, ...]
    answer: int = 0
    is_bare: bool = False


def things_of(type_: Type, value: Any) -> list[Thing]:
    kind = entry_type(type_).item_kind
    if type_.is_collection:
        return [(kind, entry) for entry in entries(type_, value)]
    return [] if kind and value == NO_ITEM else [(kind, value)]


def _differences(type_: Type, before: Any, after: Any) -> tuple[list[int], list[int]]:
    """What a set or a bag has lost, and gained."""
    if isinstance(type_, SetType):
        return members(before & ~after), members(after & ~before)
    changes = [
        (item, new - old) for item, (old, new) in enumerate(zip(before[1:], after[1:], strict=True)) if old != new
    ]
    lost, gained = ([item for item, more in changes for _ in range(min(sign * more, _MOST_LOOSE))] for sign in (-1, 1))
    return lost, gained


def _is_in_order(type_: Type) -> bool:
    return isinstance(type_, ListType) or not type_.is_collection


class Trail:
    """Where things are before `step`. A list has a token for each entry; a set or a bag only for those with steps."""

    def __init__(self, sight: Sight, viewer: int) -> None:
        self.sight = sight
        self.viewer = viewer
        self.step = 0
        self.held: dict[Place, tuple[Token, ...]] = {}
        self.loose: list[Token] = []
        """In mid-air, in a local name, or gone; the latest last."""
        self.moved: list[Token] = []
        """In the last step."""
        self._opening: dict[Place, tuple[Token, ...]] | None = None
        """What was `held` as an `at once` block began, which is what each seat reads of the others."""
        self._memory: list[int] = []
        self._before: list[int] = []

    def copy(self) -> Trail:
        other = Trail(self.sight, self.viewer)
        other.step, other.held, other.loose = self.step, dict(self.held), self.loose[:]
        return other

    def tokens(self, places: list[Place] | None = None) -> list[Token]:
        chosen = self.held if places is None else places
        return [token for place in chosen for token in self.held.get(place, ()) if token.steps]

    def fits(self, memory: list[int]) -> bool:
        """Forgets what is out of place or in sight. Gives whether all was in place."""
        is_right = True
        for (field, holder), tokens in list(self.held.items()):
            owner = holder // field.places_an_owner if field.owner is self.sight.rules.player else None
            there = things_of(field.type, self.sight.program.layout.read(memory, field, holder, owner))
            ours = [token.thing for token in tokens]
            if self.sight.sees(memory, self.viewer, field, holder):
                del self.held[field, holder]
            elif ours != there if _is_in_order(field.type) else Counter(ours) - Counter(there):
                self.loose += [token for token in self.held.pop((field, holder)) if token.steps]
                is_right = False
        return is_right

    def go_on_in(self, memory: list[int]) -> None:
        self._memory, self._before = memory, list(memory)

    def before_step(self, answer: int, named: list[Thing] | None) -> None:
        """A move that names nothing may still be a secret."""
        self.loose = [token for token in self.loose if token.steps]
        if len(self.loose) > 2 * _MOST_LOOSE and not named:  # a shuffle needs all of its draws
            del self.loose[:-_MOST_LOOSE]
        things = [] if named is None else named or [(None, NO_ITEM)]
        self.moved = [Token(thing, (self.step,), answer, is_bare=True) for thing in things]
        self.loose += self.moved
        self.step += 1

    def hear(self, note: ir.Note, values: list[Any]) -> None:
        if not isinstance(note.topic, notes.Changes):
            return
        field, holder, layout = note.topic.field, values[0], self.sight.program.layout
        is_apart = layout.seat_apart(self._memory) is not None
        self._opening = None if not is_apart else dict(self.held) if self._opening is None else self._opening
        if field.secrecy == "everyone" and not self.loose:
            return
        after = layout.read(self._memory, field, holder)
        if self.sight.sees(self._memory, self.viewer, field, holder):
            self._come_into_sight(field.type, after, self.held.pop((field, holder), ()))
        else:
            self._change(note.topic, values, layout.read(self._before, field, holder), after)
        address = layout.address(field, holder)
        cells = slice(address, address + layout.slots[field].stride)
        self._before[cells] = self._memory[cells]

    def _come_into_sight(self, type_: Type, value: Any, held: tuple[Token, ...]) -> None:
        self.moved += held
        kind = entry_type(type_).item_kind
        if any(token.thing[0] is kind for token in self.loose):
            there = set(things_of(type_, value))
            self.moved += [token for token in self.loose if token.thing in there]
            self.loose = [token for token in self.loose if token.thing not in there]

    def _change(self, change: notes.Changes, holders: list[int], before: Any, after: Any) -> None:
        type_, place = change.field.type, (change.field, holders[0])
        tokens = list(self.held.get(place, ()))
        if isinstance(change.how, Field) and self._opening is not None and holders[0] != holders[1]:
            self.held[place] = self._opening.get((change.how, holders[1]), ())
        elif change.how == "at once" and tokens:
            return
        elif isinstance(change.how, Field):
            self.held[place] = self.held.get((change.how, holders[1]), ())
            self.loose += tokens
        elif change.how == "from a local" or not type_.is_collection:
            taken = [self._take(thing) for thing in things_of(type_, after)[::-1]][::-1]
            self.held[place] = tuple(token for token in taken if token.steps or _is_in_order(type_))
            self.loose += tokens
        elif isinstance(type_, ListType):
            tokens = tokens or [Token(thing, ()) for thing in things_of(type_, before)]
            self.held[place] = self._in_a_list(tokens, things_of(type_, after), change.how == "shuffled")
        else:
            self.held[place] = self._in_a_heap(type_, tokens, before, after)
        if not self.held[place]:
            del self.held[place]

    def _in_a_list(self, tokens: list[Token], after: list[Thing], is_shuffle: bool) -> tuple[Token, ...]:
        def alike(ours: list[Token], theirs: list[Thing]) -> int:
            pairs = enumerate(zip(ours, theirs, strict=False))
            return next((at for at, (token, thing) in pairs if token.thing != thing), min(len(ours), len(theirs)))

        # Of equal entries, a list loses the top one and gains the bottom one.
        if is_shuffle:
            top = bottom = 0
        elif len(after) < len(tokens):
            bottom = alike(tokens[::-1], after[::-1])
            top = alike(tokens, after[: len(after) - bottom])
        else:
            top = alike(tokens, after)
            bottom = alike(tokens[top:][::-1], after[::-1])
        for token in tokens[top : len(tokens) - bottom]:
            self._drop(token)
        gained = [self._take(thing) for thing in reversed(after[top : len(after) - bottom])]
        return (*tokens[:top], *reversed(gained), *tokens[len(tokens) - bottom :])

    def _in_a_heap(self, type_: Type, tokens: list[Token], before: Any, after: Any) -> tuple[Token, ...]:
        lost, gained = _differences(type_, before, after)
        for item in lost:
            # Of equal things, one that the seat knows of leaves first, since the others can still be anything.
            alike = [token for token in tokens if token.thing[1] == item]
            if len(alike) > (0 if isinstance(type_, SetType) else after[1 + item]):
                tokens.remove(alike[0])
                self._drop(alike[0])
            else:
                self._drop(Token((type_.kind, item), ()))
        taken = (self._take((type_.kind, item)) for item in gained)
        return (*tokens, *(token for token in taken if token.steps))

    def _drop(self, token: Token) -> None:
        for at in reversed(range(len(self.loose))):
            if (bare := self.loose[at]).is_bare and bare.thing == token.thing:
                token = self.loose[at] = Token(token.thing, (token.steps + bare.steps)[-_MOST_STEPS:], bare.answer)
                break
        else:
            self.loose.append(token)
        self.moved.append(token)

    def _take(self, thing: Thing) -> Token:
        for at in reversed(range(len(self.loose))):
            if self.loose[at].thing == thing:
                return self.loose.pop(at)._replace(is_bare=False)
        return Token(thing, ())
