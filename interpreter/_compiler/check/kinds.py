"""Kinds and their items."""

import math
from itertools import product

from ..._base import limits
from ..._base.diagnostics import too_big
from ..._model import terms as t
from ..._model.terms import fixed_number
from ..._model.types import ERROR, INT, Item, Kind
from ..._source.read.nodes import Mapping, Scalar, Sequence, as_mapping, scalars
from . import pieces, tiles
from .boards import DIRECTIONS, Board, limit_directions
from .card_text import CardTexts
from .counts import count_copies
from .expressions import ExpressionChecker
from .fields import Fields, generated_field
from .links import link_places
from .names import Names, Scope


class Kinds:
    """Declares the kinds.

    Items are made in three rounds, since pieces depend on fields, and a map of tiles on pieces.
    """

    def __init__(self, names: Names) -> None:
        self.names = names
        self.rules = names.rules
        self.report = names.report
        self.fields = Fields(names)
        self.declarations: dict[Kind, Mapping] = {}
        self.details: dict[Kind, dict[int, Mapping]] = {}
        """The mapping that is written under each item. A design's is listed under its first piece."""
        self.texts = CardTexts(names, self.declarations)
        self._keys: dict[Kind, Scalar] = {}
        self._named: set[Kind] = set()

    def declare(self) -> None:
        boards = self.declare_section("board")
        self.declare_section("kinds")
        growing = [kind for kind in boards if tiles.grows(self.declarations[kind])]
        fixed = {kind: declaration for kind, declaration in self.declarations.items() if kind not in growing}
        for kind, declaration in sorted(fixed.items(), key=lambda pair: "combine" in pair[1]):
            self.make_items(kind, declaration, kind in boards)
        self.name_items([kind.as_written for kind in fixed])
        if growing or any(kind.topology and kind.topology.steps for kind in boards):
            self.add_directions()
        self.texts.read()
        for kind, declaration in fixed.items():
            self.describe(kind, declaration)
        for kind in fixed:
            if kind.designs:
                self.details[kind] = pieces.make_pieces(self.names, kind, kind.designs, self.details[kind])
        self.name_items(list(fixed))
        for kind in sorted(growing, key=lambda kind: "parts" in self.declarations[kind]):
            tiles.make_places(self.names, kind, self.declarations[kind])
        self.name_items(growing)
        for kind in growing:
            self.describe(kind, self.declarations[kind])
        self.fields.finish()
        for kind, declaration in self.declarations.items():
            if kind.designs:
                pieces.share_fields(kind, kind.designs)
            if places := declaration.scalar("links"):
                link_places(self.names, kind, places)
        self.details = {kind: self.details[kind] for kind in self.declarations}

    def declare_section(self, section: str) -> list[Kind]:
        kinds = []
        for key, node in self.names.document.mapping(section):
            if self.names.declare(key, "kind"):
                declaration = as_mapping(node)
                self.rules.kinds[key.text] = kind = Kind(key.text, key.span, declaration.text("doc"))
                self.declarations[kind] = declaration
                self._keys[kind] = key
                if (are_pieces := declaration.scalar("pieces")) and are_pieces.truth:
                    pieces.declare_designs(self.names, kind)
                kinds.append(kind)
        return kinds

    def make_items(self, whole: Kind, declaration: Mapping, is_a_board: bool) -> None:
        kind = whole.as_written
        if is_a_board:
            Board(self.names, kind, self._keys[kind], declaration).generate()
        elif "combine" in declaration:
            self.combine(kind, declaration)
        elif numbers := declaration.scalar("numbered"):
            self.number_items(kind, numbers, whole.name)
        else:
            self.list_items(kind, declaration)
        self.refuse_too_many(kind)
        if not kind.items and not self.report.error_count:
            self.report.error("missing-key", kind.span, f"`{whole.name}` has no items", "Write `items: [one, two]`.")

    def refuse_too_many(self, last: Kind) -> None:
        if sum(len(kind.items) for kind in self.declarations) > limits.ALL_ITEMS.value:
            raise too_big(limits.ALL_ITEMS, last.span, "the game", "Use fewer items.")

    def name_items(self, made: list[Kind]) -> None:
        """Adds the items that exist by now to the symbol table."""
        if any(not kind.items for kind in made):
            self.report.stop_on_errors()
        for kind in dict.fromkeys([*self.rules.kinds.values(), self.rules.direction]):
            if kind.items and kind not in self._named:
                self.refuse_too_many(kind)
                self._named.add(kind)
                for name in kind.index:
                    self.names.items.setdefault(name, []).append(kind)

    def add_directions(self) -> None:
        for name in DIRECTIONS:
            self.rules.direction.add(Item(name, self.rules.direction.span))
        limit_directions(self.names)
        if "direction" not in self.names.declared:
            self.rules.kinds["direction"] = self.rules.direction
        self.name_items([])

    def describe(self, whole: Kind, declaration: Mapping) -> None:
        kind = whole.as_written
        self.details[whole] = details = self.texts.expanded(whole, self.read_details(kind, declaration))
        self.fields.read(kind, declaration, details)
        count_copies(self.names, kind, declaration.scalar("copies"), details)

    def list_items(self, kind: Kind, declaration: Mapping) -> None:
        items = declaration.get("items")
        keys = [key for key, _ in items] if isinstance(items, Mapping) else scalars(items)
        if len(keys) > limits.ITEMS.value:
            raise too_big(limits.ITEMS, kind.span, f"`{kind.name}`", "Use `copies` for equal items, or split the kind.")
        if keys and isinstance(items, Sequence) and all(key.number is not None for key in keys):
            numbers = [key.number or 0 for key in keys]
            hint = f"For an item of each number, write `numbered: {min(numbers)}..{max(numbers)}` in place of `items`."
            self.report.error("bad-name", keys[0].span, f"`{keys[0].text}` cannot name an item", hint)
            return
        for key in keys:
            if key.text in kind.index:
                hint = f"For several of one item, write `{key.text}: {{copies: 2}}`."
                self.report.error("duplicate", key.span, f"`{key.text}` is listed twice", hint)
            elif self.names.is_name(key, "item"):
                kind.add(Item(key.text, key.span))

    def number_items(self, kind: Kind, text: Scalar, stem: str) -> None:
        term = ExpressionChecker(self.names).text(text, Scope())
        low, high = map(fixed_number, term.children) if isinstance(term, t.Between) else (None, None)
        if low is None or high is None or low > high:
            if not any(part.type == ERROR for part in t.walk(term)):
                hint = "Write `numbered: 1..10`, with numbers or parameters that are the same for every player count."
                self.report.error("bad-value", text.span, "`numbered` takes a fixed range, from low to high", hint)
            return
        if high - low >= limits.ITEMS.value:
            raise too_big(limits.ITEMS, text.span, f"`{kind.name}`", "Use a shorter range.")
        numbers = range(low, high + 1)
        for number in numbers:
            kind.add(Item(f"{stem}_{number}".replace("-", "minus_"), text.span))
        generated_field(kind, "number", INT, numbers, "Its number.")

    def combine(self, kind: Kind, declaration: Mapping) -> None:
        if "numbered" in declaration:
            hint = "Give the numbers a kind of their own, and name that in `combine`."
            self.report.error("duplicate", declaration.key("numbered").span, "a combined kind is not numbered", hint)
        names = scalars(declaration.get("combine"))
        parts = [part for name in names if (part := self.names.kind(name.text, name.span))]
        if len(parts) < len(names):
            return
        if len(set(parts)) != len(parts) or len(parts) < 2 or not all(part.items for part in parts):
            hint = "Write `combine: [rank, suit]`, with two or more different kinds that have items."
            self.report.error("bad-value", declaration.key("combine").span, "these kinds cannot be combined", hint)
            return
        if math.prod(len(part.items) for part in parts) > limits.ITEMS.value:
            raise too_big(limits.ITEMS, kind.span, f"`{kind.name}`", "Combine smaller kinds.")
        rows = list(product(*(range(len(part.items)) for part in parts)))
        for row in rows:
            kind.add(Item("_".join(part.items[at].name for part, at in zip(parts, row, strict=True)), kind.span))
        if len(kind.index) < len(rows):
            self.report.error("duplicate", kind.span, "two combinations get the same name", "Rename one of the parts.")
        for column, part in enumerate(parts):
            self.names.used.add(part)
            generated_field(kind, part.name, part.type, [row[column] for row in rows], f"Its {part.name}.")
            kind.parts.append(kind.fields[part.name])

    def read_details(self, kind: Kind, declaration: Mapping) -> dict[int, Mapping]:
        written = {}
        for key, node in as_mapping(declaration.get("items") or Mapping(kind.span)):
            if key.text in kind.index:
                written[kind.index[key.text]] = details = as_mapping(node)
                kind.items[kind.index[key.text]] = Item(key.text, key.span, details.text("label"), details.text("doc"))
            elif kind.topology or kind.tiling or "combine" in declaration or "numbered" in declaration:
                message = f"no {kind.name} is called `{key.text}`"
                self.report.unknown("unknown-name", key.span, key.text, message, kind.index)
        return written
