"""One place of a grid, a track or a graph, with all that lies on it."""

from ...._model.types import Field, Kind
from . import shapes
from .contents import Contents
from .looks import Looks, ink, paler
from .shapes import FAINT, Shape, fitted, shape, text
from .tiles import art_of, turned

_MOST_TOKENS = 6
_TURNS = ("turn", "turns", "turned", "rotation", "facing")


def _in_a_row(count: int, gap: float) -> list[float]:
    return [(at - (count - 1) / 2) * gap for at in range(count)]


class BoardCell:
    """`is_crowded` leaves its middle and its rim to the sites that lie there."""

    def __init__(self, looks: Looks, own: Contents, outline: Shape, title: str = "", is_crowded: bool = False) -> None:
        self.looks = looks
        self.own = own
        self.outline = outline
        self.title = title
        self.is_crowded = is_crowded

    def parts(self) -> list[Shape]:
        own = self.own
        if own.pieces and (art := art_of(self.looks.rules, own.pieces[0][0])):
            turn = next((number for state, number in own.numbers if state.name in _TURNS), 0)
            self.outline[1]["fill"] = "none"
            return [turned(art, *own.pieces[0], turn), self.outline, *self._seats(0, 16)]
        numbers = self._numbers()
        pieces = self._pieces()
        is_busy = bool(numbers or own.tokens or pieces or self.title)
        seats = []
        if not self._is_owned_piece:
            seats = self._seats(33, 13) if is_busy else self._seats(0, 36)
        return [self.outline, *self._heading(), *pieces, *self._tokens(), *numbers, *seats, *self._signs()]

    def _heading(self) -> list[Shape]:
        parts = [self.title, *(self._amount(*one) for one in self.own.printed)]
        if not (heading := " · ".join(filter(None, parts))):
            return []
        size, width = (9, 66) if self.is_crowded else (14, 80)
        return [fitted(0, -27, size, width, heading, self._ink(FAINT))]

    def _ink(self, usual: str = shapes.DARK) -> str:
        fill = self.outline[1]["fill"]
        return "#ffffff" if len(fill) == 7 and ink(fill) == "#ffffff" else usual

    def _amount(self, state: Field, number: int) -> str:
        symbol = self.looks.display.symbols.get(state.name)
        return (
            symbol * number
            if symbol and 0 < number <= 4
            else f"{symbol or self.looks.rules.label(state.name)} {number}"
        )

    @property
    def _is_owned_piece(self) -> bool:
        return len(self.own.seats) == 1 and bool(self.own.pieces) and not self.is_crowded

    def _pieces(self) -> list[Shape]:
        """An item with a symbol is a piece. Any other colours the place, as a terrain does."""
        looks = self.looks
        drawn = []
        pieces = self.own.pieces
        for (kind, item), x in zip(pieces, _in_a_row(len(pieces), 40), strict=True):
            owner = looks.colour(looks.rules.player, self.own.seats[0]) if self._is_owned_piece else ""
            label = looks.label(kind, item)
            if symbol := looks.symbol(kind, item):
                drawn.append(
                    shapes.glyph(x, 0, 82 if len(pieces) == 1 else 44, symbol, owner or looks.colour(kind, item))
                )
            elif owner:
                drawn += shapes.disc(x, 0, 36, owner), fitted(x, 0, 17, 64, label, ink(owner))
            else:
                self.outline[1]["fill"] = looks.token_colour(kind, item)
                is_aside = self.is_crowded or self.own.numbers
                drawn.append(fitted(x, -29 if is_aside else 0, 11 if is_aside else 18, 84, label, self._ink()))
        return drawn

    def _tokens(self) -> list[Shape]:
        tokens = self.own.tokens
        looks = self.looks
        radius, y = (8, 26) if self.is_crowded else (20, 4) if len(tokens) == 1 else (12, 4)
        if self.is_crowded and sum(count for _, _, count in tokens) <= 4:
            tokens = [(kind, item, 1) for kind, item, count in tokens for _ in range(count)]
        shown = tokens[:_MOST_TOKENS]
        drawn = []
        for (kind, item, count), x in zip(
            shown, _in_a_row(len(shown), min(2.1 * radius, 80 / len(tokens or " "))), strict=True
        ):
            sign = count if count > 1 else looks.symbol(kind, item)
            drawn.append(shapes.disc(x, y, radius, looks.token_colour(kind, item), sign))
        if len(set(self.own.tokens)) == 1 and self.own.tokens[0][0] is not looks.rules.player:
            drawn.append(fitted(0, y + radius + 5, 8, 70, looks.label(*tokens[0][:2]), self._ink(FAINT)))
        if len(tokens) > _MOST_TOKENS:
            drawn.append(text(40, y, 12, "…"))
        return drawn

    def _numbers(self) -> list[Shape]:
        own = self.own
        if len(own.numbers) == 1 and not own.tokens:
            state, number = own.numbers[0]
            if state.name in self.looks.display.symbols:
                return [fitted(0, 2, 26, 76, self._amount(state, number), "#c2410c")] if number else []
            if own.pieces:
                return [shapes.disc(0, 0, 17, "#f8f1dc", number)] if number else []
            return [text(0, 3, 32, number, self._ink() if number else shapes.EDGE, font_weight=700)]
        lines = [self._amount(*one) for one in own.numbers if one[1]][:3]
        first = 30 if own.tokens or own.pieces else 8 - 7 * len(lines)
        return [fitted(0, first + 13 * at, 12, 84, line, self._ink()) for at, line in enumerate(lines)]

    def _seats(self, y: float, radius: float) -> list[Shape]:
        seats = self.own.seats
        player = self.looks.rules.player
        radius = min(radius, 16) if len(seats) > 1 else radius
        places = _in_a_row(len(seats), min(2.1 * radius, 90 / max(1, len(seats))))
        return [
            shapes.disc(x, y, radius, self.looks.colour(player, seat), seat + 1)
            for seat, x in zip(seats, places, strict=True)
        ]

    def _signs(self) -> list[Shape]:
        drawn = []
        y = 30
        for at, sign in enumerate(self.own.signs):
            if len(sign) == 1:
                drawn.append(shapes.glyph(26 - 24 * at, 12, 40, sign, shapes.DARK))
            else:
                drawn.append(shapes.haloed(0, y - 13 * at, 12, sign))
        return drawn


def outline(looks: Looks, kind: Kind, item: int, form: str, is_dark: bool = False) -> Shape:
    colour = looks.colour(kind, item)
    style = {"fill": paler(colour, 0.68) if colour else "#b99b72" if is_dark else shapes.LAND, "class_": "land"}
    style |= {"stroke": shapes.EDGE, "stroke_width": "1.5"}
    if form in ("grid", "hex"):
        return shapes.polygon(shapes.corners(4 if form == "grid" else 6, 98), **style)
    return shape("circle", r=46, **style)
