"""Writes what was guessed from a sheet as the `kinds` and the score of a new game."""

import re
from typing import NamedTuple

from ..._base.wording import listed, printable
from ..._source.read.sheets import Row
from ..._source.sheets.headings import reference
from ..._source.sheets.rows import skip_patterns
from ..._source.sheets.words import Data, folded, in_yaml, plain_name, quoted
from .sheet_guess import KindGuess, SheetGuess
from .sheet_layout import TabGroup
from .sheet_text import KIND_LINES, text_values

_COMMENT_COLUMN = 42
_WORDS_FOR = {"doc": "shown to players; it does nothing in play", "text": "the rules of each card: see `phrases`"}
_POINTS = re.compile(r"(^|_)(points?|pts|vps?|pv|score|victory|prestige|(sieg)?punkte|puntos|pontos|punti|очки)($|_)")


class _Value(NamedTuple):
    data: Data
    why: str = ""


def doubts(guess: SheetGuess) -> list[str]:
    """The guesses that are most likely to make a wrong game."""
    deck = guess.deck
    found = [
        f"{deck.heading(column)}: {in_yaml(dict(meanings.forms))} ({meanings.why})"
        for column, meanings in guess.means.items()
        if meanings.is_doubtful
    ]
    if named := [deck.label(row) for row in deck.skipped if not deck.names or row[deck.names[0]]]:
        found.append(f"These rows are read as no cards: {quoted(named)}")
    if not all(part.has_headings for part in deck.layout.parts):
        found.append("The list has no headings, so its first row is read as a card")
    if guess.unreadable:
        found.append(f"No field takes the cells of {quoted(list(map(deck.heading, guess.unreadable)))}")
    for kind in guess.kinds.values():
        found += [f"`{label}` may be a slip for `{other}`" for label, other in kind.typos.items()]
    if deck.layout.other_tabs:
        found.append(f"These tabs are not read: {listed(deck.layout.other_tabs)}")
    return found


def template_values(guess: SheetGuess, file: str) -> dict[str, str]:
    recipes = [_Recipe(guess, part, file) for part in guess.deck.layout.parts]
    lines = []
    if guess.goods:
        lines += ["  good:", _line(4, "items", _Value(list(guess.goods), "the words in the cards' amounts"))]
    for name, kind in guess.kinds.items():
        sources: list[Data] = [source for recipe in recipes if (source := recipe.for_kind(kind))]
        lines.append(_commented(f"  {name}:", "an item for each different value"))
        lines += ["    items:", f"      from: {in_yaml(_one_or_list(sources))}"]
    lines += [
        "  card:",
        *_section(4, "fields", _fields(guess)),
        *(KIND_LINES if guess.card_texts else []),
        "    items:",
        "      from:",
    ]
    if len(recipes) == 1:
        lines += recipes[0].for_cards(8)
    else:
        for recipe in recipes:
            first, *others = recipe.for_cards(10)
            lines += [f"        - {first.lstrip()}", *others]
    return {"kinds": "\n".join(lines), "score": _score(guess)} | text_values(guess.card_texts, guess.stubs)


def _fields(guess: SheetGuess) -> dict[str, _Value]:
    """The declaration of each field. One that some tab has no column for gets a default."""
    fields = {}
    for name, field in guess.fields.items():
        columns = {column for target, column in guess.columns.items() if target.partition(".")[0] == name}
        if all(columns & part.columns.keys() for part in guess.deck.layout.parts):
            fields[name] = _Value(field.type, field.why)
        else:
            empty: dict[str, Data] = {"int": "0", "bool": "false", "optional": "none"}
            written: Data = {"type": field.type, "default": empty.get(field.type.split()[0], [])}
            fields[name] = _Value(written, f"{field.why}; not in every tab # charon: ignore sheet")
    return fields


class _Recipe:
    """The keys under `from` for one part of the layout."""

    def __init__(self, guess: SheetGuess, part: TabGroup, file: str) -> None:
        self.guess = guess
        self.deck = guess.deck
        self.part = part
        self.file = file
        self.own = {row for other, rows in self.deck.layout.sections if other is part for row in rows}
        self.rows = [row for row in self.deck.rows if row in self.own]
        self.names = [column for column in self.deck.names if column in part.columns]
        self.read = {target: column for target, column in guess.columns.items() if column in part.columns}

    def heading(self, column: int) -> str:
        return reference(self.part.header, self.part.columns[column])

    def shared_keys(self) -> dict[str, _Value]:
        """Where the table is, and which of its rows count."""
        layout = self.deck.layout
        keys = {"file": _Value(self.file)}
        if self.part.tabs:
            why = f"not read: {listed(layout.other_tabs)}" if layout.other_tabs else ""
            keys["tab"] = _Value(_one_or_list(list(self.part.tabs)), why)
        if layout.encoding:
            keys["encoding"] = _Value(layout.encoding, "not Unicode: if letters look wrong, name another")
        if not self.part.has_headings:
            keys["headings"] = _Value(list(self.part.header.texts), "the sheet has none: choose better ones")
        keys["name"] = _Value(self.heading(self.names[0]) if self.names else "none", self.deck.name.why)
        if skipped := self.skipped():
            keys["skip"] = _Value(skipped, "these rows seem to be no cards")
        if kept := self.kept():
            keys["keep"] = _Value(kept, "these are cards, though they look like something else")
        if self.deck.hidden:
            keys["hidden"] = _Value(self.deck.hidden)
        return keys

    def skipped(self) -> list[Data]:
        rows = [row for row in self.deck.skipped if row in self.own and not _is_struck(row, self.names)]
        nameless = [row for row in rows if self.names and not row[self.names[0]]]
        if nameless and all(row[self.names[0]] for row in self.rows):
            by_name = [row for row in rows if row not in nameless]
            return [*self.patterns(by_name), {self.heading(self.names[0]): ""}]
        return self.patterns(rows)

    def patterns(self, rows: list[Row]) -> list[Data]:
        headings = [self.heading(at) if at in self.part.columns else "" for at in range(len(self.deck.header.texts))]
        return skip_patterns(Row(1, headings), rows, self.rows, self.names)

    def kept(self) -> list[Data]:
        kept = set(self.deck.kept)
        read = (*self.read.values(), self.deck.copies.column)
        rows = [row for row in self.rows if row in kept or not self.names and self.has_one_cell(row, read)]
        return list(dict.fromkeys(" ".join(self.deck.label(row).split()) for row in rows))

    def has_one_cell(self, row: Row, read: tuple[int | None, ...]) -> bool:
        """Whether the row has only one cell, in a column that nothing reads."""
        return len(row.filled) == 1 < len(self.part.header.filled) and row.filled[0] not in read

    def for_kind(self, kind: KindGuess) -> dict[str, Data]:
        headings: list[Data] = [self.heading(column) for column in kind.columns if column in self.part.columns]
        keys = {key: value.data for key, value in self.shared_keys().items()}
        if "skip" not in keys and "keep" not in keys:
            del keys["name"]
        if kind.typos:
            keys["keep"] = [*self.kept(), *kind.typos]
        return keys | {"distinct": _one_or_list(headings)} if headings else {}

    def for_cards(self, indent: int) -> list[str]:
        keys = self.shared_keys() | self.counting_keys()
        taken = (*self.names, self.deck.copies.column, *self.read.values())
        unread = [at for at in self.part.columns if at not in taken and self.deck.header[at]]
        unread += [at for at in self.part.columns if not self.deck.header[at] and any(row[at] for row in self.rows)]
        if unread:
            keys["ignore"] = _Value(list(map(self.heading, unread)), "not read: free text, or for printing")
        columns = {
            target: _Value(self.heading(column), _WORDS_FOR.get(target, "")) for target, column in self.read.items()
        }
        means = {
            self.heading(column): _Value(dict(meanings.forms), meanings.why)
            for column, meanings in self.guess.means.items()
            if column in self.part.columns
        }
        if self.deck.counts and (copies := self.deck.copies.column) is not None and copies in self.part.columns:
            means[self.heading(copies)] = _Value({text: str(count) for text, count in self.deck.counts.items()})
        lines = [_line(indent, key, value) for key, value in keys.items()]
        return [*lines, *_section(indent, "columns", columns), *_section(indent, "means", means)]

    def counting_keys(self) -> dict[str, _Value]:
        keys = {}
        copies = self.deck.copies.column
        if copies is not None and copies in self.part.columns:
            keys["copies"] = _Value(self.heading(copies), self.deck.copies.why)
        if not self.names:
            return keys
        read = (*self.names, *self.guess.columns.values())
        names = [folded(row[self.names[0]]) for row in self.deck.rows]
        designs = {tuple(folded(row[column]) for column in read) for row in self.deck.rows}
        if len(designs) < len(names) and "copies" not in keys:
            keys["copies"] = _Value("rows", "equal rows seem to be copies of one card")
            if copies is None and len(self.deck.layout.parts) == 1:
                names = [design[0] for design in designs]
        if "" in names or len(set(map(plain_name, names))) < len(names):
            keys["numbered"] = _Value("true", "some rows have no name of their own, and seem to be cards too")
        return keys


def _is_struck(row: Row, names: list[int]) -> bool:
    """Whether the row is struck through. It needs no `skip`, which could also match the row that replaces it."""
    return bool(row.struck) and row.struck.issuperset(names or row.filled) and row.struck.issuperset(row.filled[:2])


def _one_or_list(values: list[Data]) -> Data:
    return values[0] if len(values) == 1 else values


def _score(guess: SheetGuess) -> str:
    for name, field in guess.fields.items():
        if field.type == "int" and _POINTS.search(name):
            return _commented(f"  score: sum(c.{name} for c in player.chest)", "this field seems to be the points")
    return _commented("  score: count(player.chest)", "no column seems to hold points")


def _section(indent: int, title: str, entries: dict[str, _Value]) -> list[str]:
    lines = [_line(indent + 2, key, value) for key, value in entries.items()]
    return [f"{' ' * indent}{title}:", *lines] if lines else []


def _line(indent: int, key: str, value: _Value) -> str:
    return _commented(f"{' ' * indent}{in_yaml(key)}: {in_yaml(value.data)}", value.why)


def _commented(line: str, comment: str) -> str:
    return f"{line.ljust(_COMMENT_COLUMN - 2)}  # {printable(' '.join(comment.split()))}" if comment else line
