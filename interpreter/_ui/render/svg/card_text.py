r"""Reads the marks in a card's text: `\n` starts a new line, and `[honey]` or `{honey}` is that thing's symbol.

The result is plain data, which a page and the printed kit can both set: lines, each a list of strings and symbols.
"""

import re
from typing import TypeAlias, TypedDict

from ...._model.rules import Rules
from ...._source.read.nodes import name_from_label
from .looks import looks_of

_MARK = re.compile(r"(\\\\n|\\n|\r\n|[\r\n]|\[[^\[\]{}\n]+\]|\{[^\[\]{}\n]+\})")
_LINE_BREAKS = ("\\n", "\r\n", "\r", "\n")


class Symbol(TypedDict):
    """It is drawn as the first that it has of: its `symbol`, the picture of the item `name`, and its coloured label."""

    name: str
    label: str
    symbol: str
    colour: str
    picture: bool


Line: TypeAlias = list[str | Symbol]


class CardText:
    def __init__(self, rules: Rules) -> None:
        display, looks = rules.display, looks_of(rules)
        known = [
            Symbol(
                name=item.name,
                label=looks.label(kind, at),
                symbol=looks.symbol(kind, at),
                colour=looks.colour(kind, at),
                picture=item.name in display.pictures,
            )
            for kind in rules.kinds.values()
            if not kind.designs and kind is not rules.direction
            for at, item in enumerate(kind.items)
        ]
        fields = [*rules.state, *(field for kind in rules.kinds.values() for field in kind.fields.values())]
        for name in (field.name for field in fields if not field.generated):
            symbol = display.symbols.get(name, "")
            known.append(Symbol(name=name, label=rules.label(name), symbol=symbol, colour="", picture=False))

        # Of two things with one name, the one that has a symbol is meant. A name comes before a label.
        known.sort(key=lambda one: not one["symbol"])
        self._symbols: dict[str, Symbol] = {}
        for word, one in [*((one["name"], one) for one in known), *((one["label"], one) for one in known)]:
            if key := name_from_label(word):
                self._symbols.setdefault(key, one)

    def lines(self, text: str) -> list[Line]:
        """Brackets round anything that the rules do not name stay as they are."""
        lines: list[Line] = [[]]
        for at, part in enumerate(_MARK.split(text.strip())):
            is_mark = at % 2 == 1
            if is_mark and part in _LINE_BREAKS:
                lines.append([])
            elif is_mark and part == "\\\\n":
                lines[-1].append("\\n")
            elif is_mark and (symbol := self._named(part[1:-1])):
                lines[-1].append(symbol)
            elif part:
                lines[-1].append(part)
        return lines if any(lines) else []

    def plain(self, text: str) -> str:
        """For where only characters can stand."""
        lines = (
            "".join(part if isinstance(part, str) else part["symbol"] or part["label"] for part in line)
            for line in self.lines(text)
        )
        return "\n".join(line.strip() for line in lines)

    def _named(self, words: str) -> Symbol | None:
        # A name is read without its punctuation, which would turn `[-coin]` into a plain coin.
        is_only_a_name = not re.search(r"[+\-−*/<>=?!]", words.strip()[:1] + words.strip()[-1:])
        return self._symbols.get(name_from_label(words)) if is_only_a_name else None
