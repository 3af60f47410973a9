"""The reference sheet: the components, and what the rules declare, with their own texts and no others."""

import unicodedata
from collections.abc import Iterator

from ..._api import source_of
from ..._model import statements as s
from ..._model.types import BOOL, INT, Field, Kind, entry_type
from ..render.svg.tiles import art_of
from ..render.text.words import value_words
from .decks import face_words
from .dice import die_table, stand_in
from .model import Kit, Quantity, Reference, Table
from .roles import Analysis, Role

_MOST_NAMED, _MOST_POWERS, _MOST_PLACES = 24, 24, 64


def reference(game: Analysis, kit: Kit) -> Reference:
    return _Sheet(game, kit).whole()


def _number(quantity: Quantity) -> str:
    return f"{quantity.copies}*" if quantity.is_estimate else str(quantity.copies)


def _some(names: list[str]) -> str:
    return ", ".join(map(_isolated, names)) if len(names) <= _MOST_NAMED else f"{len(names)} different"


def _isolated(text: str) -> str:
    """A name that runs from the right would otherwise take the next entry's number along."""
    runs_from_the_right = any(unicodedata.bidirectional(letter) in ("R", "AL") for letter in text)
    return f"\N{FIRST STRONG ISOLATE}{text}\N{POP DIRECTIONAL ISOLATE}" if runs_from_the_right else text


def _phases(block: s.Block, depth: int, seen: set[s.Routine]) -> Iterator[tuple[int, str]]:
    """In the order in which they first run, each with its depth."""
    for statement in s.statements_in(block):
        if isinstance(statement, s.Invoke) and (routine := statement.routine) not in seen:
            seen.add(routine)
            if routine.role in ("phase", "step"):
                yield depth, routine.name.rpartition(".")[2]
                yield from _phases(routine.body, depth + 1, seen)
            else:
                yield from _phases(routine.body, depth, seen)


class _Sheet:
    def __init__(self, game: Analysis, kit: Kit) -> None:
        self.game = game
        self.kit = kit
        self.rules = game.rules
        self.document = source_of(game.game).document
        self.plain = game.faces.card_text.plain
        self.without_text: dict[str, list[str]] = {}

    def whole(self) -> Reference:
        tables = [self._components(), self._start(), *self._dice(), *self._parameters()]
        tables += [self._phases(), self._actions(), self._powers(), *self._items()]
        tables.append(Table("Not in this kit", [1, 4], [list(one) for one in self.kit.left_out]))
        gaps = [[group, ", ".join(dict.fromkeys(names))] for group, names in self.without_text.items()]
        tables.append(Table("No text yet", [1, 4], gaps))
        return Reference(
            introduction=f"Players: {self.kit.players}. {self.plain(self.rules.doc)}",
            credit=self.document.text("credit"),
            tables=[table for table in tables if table.rows],
            has_gaps=bool(gaps),
        )

    def _text(self, group: str, label: str, text: str) -> str:
        if not text:
            self.without_text.setdefault(group, []).append(label)
        return self.plain(text)

    def _doc(self, name: str) -> str:
        return self.plain(self.rules.kinds[name].doc) if name in self.rules.kinds else ""

    def _components(self) -> Table:
        rows = []
        for deck in self.kit.decks:
            names = [f"{_number(card.quantity)} {card.label}" for card in deck.cards]
            rows.append([deck.label, str(deck.copies), f"{_some(names)}\n{self._doc(deck.kind)}".strip()])
        for source in dict.fromkeys(token.source for token in self.kit.tokens):
            own = [token for token in self.kit.tokens if token.source == source]
            names = [
                f"{_number(token.quantity)} {token.full_label}{' for each player' if token.seat == 0 else ''}"
                for token in own
                if not token.seat
            ]
            total = sum(token.quantity.copies for token in own)
            label = self.rules.label(source) or "spare"
            rows.append([label, str(total), f"{_some(names)}\n{self._doc(source)}".strip()])
        rows += [[die.label, str(die.count), "ordinary" if die.is_ordinary else "see below"] for die in self.kit.dice]
        boards = [board.name for board in self.kit.boards]
        for name in dict.fromkeys(boards):
            rows.append([f"{self.rules.label(name)} board", str(boards.count(name)), self._doc(name)])
        if self.kit.mats:
            rows.append(["mats", str(len(self.kit.mats)), "A track's number is the sum of its marked cells."])
        if self.kit.estimated:
            rows.append(["*", "", "Estimated from trial games, with some to spare. This number is not a rule."])
        return Table("Components", [0, 0, 1], rows, ("", "in all", "which"))

    def _start(self) -> Table:
        """What lies on the boards, and the single values. The backs and the list of components tell of the piles."""
        rows = []
        for state in self.game.shown:
            contents = self.game.survey.at_the_start(state)
            if contents and len(contents) <= _MOST_PLACES and (state.type.is_scalar or self.game.is_on_things(state)):
                holders: dict[str, list[int]] = {}
                for holder, own in sorted(contents.items()):
                    words = ", ".join(self._entry_words(state, *entry) for entry in own.items())
                    holders.setdefault(words, []).append(holder)
                parts = [words + self._holder_words(state, own) for words, own in holders.items()]
                rows.append([self.rules.label(state.name), "; ".join(parts)])
        return Table("At the start", [1, 4], rows)

    def _entry_words(self, state: Field, value: int, count: int) -> str:
        element = entry_type(state.type)
        words = self.game.looks.label(element.kind, value) if element.item_kind else value_words(element, value)
        return f"{count} {words}" if state.type.is_collection else words

    def _holder_words(self, state: Field, holders: list[int]) -> str:
        if not state.holder:
            return ""
        if len(holders) == len(self.game.holders(state)):
            return f", for each {(state.each or state.holder).name}"
        return f": {', '.join(self.game.looks.label(state.holder, holder) for holder in holders)}"

    def _dice(self) -> Iterator[Table]:
        for die in (die for die in self.kit.dice if not die.is_ordinary):
            title = f"{die.label[:1].upper()}{die.label[1:]}: roll a d{stand_in(die)} for it"
            yield Table(title, [0, 1], [[rolled, "; ".join(text.splitlines())] for rolled, text in die_table(die)])

    def _parameters(self) -> Iterator[Table]:
        varying, fixed = [], []
        for name, param in self.rules.params.items():
            values = [value_words(BOOL if param.type == BOOL else INT, one) for one in param.values.values()]
            if len(set(values)) > 1:
                varying.append([name.replace("_", " "), *values, self.plain(param.doc)])
            else:
                fixed.append([name.replace("_", " "), values[0], self.plain(param.doc)])
        counts = [str(count) for count in self.rules.players]
        yield Table("By player count", [0, *(0 for _ in counts), 1], varying, ("players", *counts, ""))
        yield Table("Numbers", [0, 0, 1], fixed)

    def _phases(self) -> Table:
        """Steps that have no text share a row."""
        rows: list[list[str]] = []
        for depth, name in _phases(self.rules.play.body, 0, set()):
            label = self.rules.label(name)
            text = self._text("Phases", label, self.rules.display.help.get(name, ""))
            if text or not depth:
                rows.append(["· " * depth + label, text])
            elif rows[-1][1].startswith("· ") or not rows[-1][1]:
                rows[-1][1] = f"{rows[-1][1]} · {label}".strip()
            else:
                rows.append(["", f"· {label}"])
        return Table("Phases, in order", [0, 1], rows)

    def _actions(self) -> Table:
        rows = []
        for name in dict.fromkeys(option.name for option in self.rules.options):
            label = self.rules.label(name)
            if text := self._text("Actions", label, self.rules.display.help.get(name, "")):
                rows.append([label, text])
        return Table("Actions", [1, 4], rows)

    def _powers(self) -> Table:
        """Those of a large deck stand only on its cards."""
        rows = []
        for kind, role in self.game.roles.items():
            written = kind.as_written
            declared = self.document.mapping("kinds").mapping(kind.name).mapping("items")
            for at, item in enumerate(written.items):
                if any(key in declared.mapping(item.name) for key in ("effects", "modifies", "moves")):
                    label = self.game.looks.label(written, at)
                    text = self._text("Powers", label, self.game.faces.text_of(written, at))
                    if text and role in (Role.CARD, Role.LOCATION) and len(written.items) <= _MOST_POWERS:
                        rows.append([label, text])
        return Table("Powers", [1, 4], rows)

    def _items(self) -> Iterator[Table]:
        """What is known of the items that have no card to say it on."""
        names_only = []
        for kind, role in self.game.roles.items():
            rows = [] if role in (Role.CARD, Role.DIE_FACE, Role.LOCATION) else list(self._item_rows(kind, role))
            if any(text for _, text in rows):
                yield Table(self.rules.label(kind.name).capitalize(), [1, 4], rows)
            elif role is Role.TERM:
                names_only.append([self.rules.label(kind.name), ", ".join(label for label, _ in rows)])
        yield Table("Terms", [1, 4], names_only)

    def _item_rows(self, kind: Kind, role: Role) -> Iterator[list[str]]:
        faces = {face["name"]: face for face in (self.game.faces.of(kind, item) for item in self.game.items(kind))}
        is_drawn = role is Role.PLACE or (role is Role.TILE and art_of(self.rules, kind))
        for face in faces.values():
            text = face["text"] if is_drawn else "; ".join(face_words(face).splitlines())
            if text or role is Role.TERM:
                yield [face["title"], text]
