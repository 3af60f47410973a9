"""Lays out an observation: the seat, the seat to move and the phases as flags, and then each piece of state.

What can be hidden starts with whether it is, and its size. The second encoding goes on with what the seat was shown,
and with its situation.
"""

from array import array
from itertools import chain

from .._base import limits
from .._base.wording import told_apart
from .._compiler.lower.features.knowing import seen_on_condition
from .._knowledge.knowledge import Knowledge
from .._model.types import Field, ItemType, ListType, SetType
from .._program import expr as x
from .._program.expr import Area
from .._program.ranges import Ends, Ranges
from ._entries import Entries, Span
from ._observer import EVERYONE, HIDDEN, NOBODY, NUMBER, ON_CONDITION, PRESENT, SET, SIZE, Piece, Place
from ._situation import Situation, phase_pieces, sites_of


class Plan:
    """Without `ranges` it is the first encoding. `pieces`, `places` and `always` are as `Observer` takes them."""

    def __init__(self, knowledge: Knowledge, ranges: Ranges | None) -> None:
        self._program = program = knowledge.machine.program
        self._ranges, self._largest = ranges, program.rules.limits["integer"]
        self._entries = entries = Entries(spreads_lists=bool(ranges))
        self._pieces: list[Piece] = []
        self._conditional = [field for field in program.rules.state if field.secrecy == "condition"]
        with limits.deep_stack():
            self.sees = seen_on_condition(program, self._conditional) if self._conditional else None
        for title in ("seat", "to move"):
            entries.add(f"{title}: p{seat + 1}" for seat in range(program.players))
        by_place = phase_pieces(program, entries, ("phase", "step") if ranges else ("play", "phase", "step", "effect"))
        for field, holder in knowledge.sight.places():
            self._add_state(field, holder)
        self._add_shown()
        self.always, insiders = len(self._pieces), {}
        if ranges:
            situation = Situation(program, knowledge.secrets, knowledge.has_secrets, ranges, entries)
            by_place = {place: pieces + situation.pieces.get(place, []) for place, pieces in by_place.items()}
            insiders = situation.insiders
        self.places = array("q", chain.from_iterable(self._places(by_place, insiders)))
        self.pieces = array("q", chain.from_iterable(self._pieces))
        self.labels = tuple(told_apart(entries.labels))
        self.bounds = entries.bounds if ranges else [Ends(-self._largest, self._largest)] * len(self.labels)

    def _add_state(self, field: Field, holder: int) -> None:
        layout, name = self._program.layout, field.full_name(holder)
        (area, stride, _), address = layout.slots[field], layout.address(field, holder)
        audience, cells = self._audience(field, holder), stride * area.words
        numbers = self._numbers(area)
        if field.secrecy != "everyone":
            self._pieces.append(Piece(HIDDEN, audience, self._entries.add([f"{name}: hidden"])))
            self._add_size(field, name, address, cells, numbers)
        if self._ranges and field.secrecy == "nobody":
            return
        self._add(self._entries.for_value(name, field.type, cells, numbers), audience, address, cells)

    def _numbers(self, area: Area) -> Ends:
        anything = Ends(-self._largest, self._largest)
        return self._ranges.of(x.load(area, 0, *anything)) if self._ranges else anything

    def _audience(self, field: Field, holder: int) -> int:
        if field.secrecy == "condition":
            return ON_CONDITION - (holder * len(self._conditional) + self._conditional.index(field))
        return {"everyone": EVERYONE, "nobody": NOBODY, "owner": holder // field.places_an_owner}[field.secrecy]

    def _add_size(self, field: Field, name: str, address: int, cells: int, numbers: Ends) -> None:
        type_ = field.type
        if isinstance(type_, SetType):
            form, most = SIZE, len(type_.kind.items)
        elif type_.is_collection:
            form, most = NUMBER, cells - 1 if isinstance(type_, ListType) else numbers.hi
        elif type_.optional:
            form, most = PRESENT, 1
        else:
            self._entries.add([] if self._ranges else [f"{name}: size"])
            return
        at = self._entries.add([f"{name}: size"], Ends(0, most))
        self._pieces.append(Piece(form, EVERYONE, at, address, step=cells))

    def _add(self, span: Span, audience: int, address: int, cells: int) -> None:
        """Values that lie side by side make one piece."""
        if not span.width:
            return
        piece = Piece(span.form, audience, span.at, address, 1, cells, span.width, span.extra)
        if self._pieces:
            last = self._pieces[-1]
            at, address = last.at + last.values * last.width, last.address + last.values * last.step
            if last._replace(at=at, address=address, values=1) == piece:
                self._pieces[-1] = last._replace(values=last.values + 1)
                return
        self._pieces.append(piece)

    def _add_shown(self) -> None:
        for type_, (area, counts, kept, stride) in self._program.shown.items() if self._ranges else ():
            assert area.address and counts.address
            cells, numbers = stride * area.words, self._numbers(area)
            count = self._entries.add([f"shown {type_}: count"], Ends(0, kept))
            spans = [self._entries.for_value(f"shown {type_} {at + 1}", type_, cells, numbers) for at in range(kept)]
            for seat in range(self._program.players):
                self._pieces.append(Piece(NUMBER, seat, count, counts.address + seat))
                for at, span in enumerate(spans, seat * kept):
                    span = span._replace(form=SET) if isinstance(type_, ItemType) else span
                    self._add(span, seat, area.address + at * cells, cells)

    def _places(self, by_place: dict[int, list[Piece]], insiders: dict[int, int]) -> list[Place]:
        blocks = self._program.blocks
        places = [Place()] * (len(self._program.stops) + len(blocks.code))
        for place, block, _ in sites_of(self._program):
            frame, first = blocks.frame_of[block], len(self._pieces)
            self._pieces += by_place[place]
            back = frame.callee.back.address if frame.callee else 0
            assert back is not None
            places[place] = Place(first, len(self._pieces), back, frame in blocks.saved, insiders.get(place, NOBODY))
        return places
