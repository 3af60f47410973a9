"""A whole memory that fits what a seat sees.

Hidden state is dealt afresh. Where a local holds a secret (an answer not yet revealed, a card in mid-air), the deal is
made at the last stop before that, and the game is played forward until the seat would have seen the same.
"""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from .._base.chance import Stream, by_weight
from .._base.diagnostics import RulesError, refuse
from .._machine.batch import numbers_in
from .._machine.log import Log, Resumed
from .._machine.run import Run
from .._model.types import NO_ITEM, ItemType, SetType, Type, entry_type, required
from .._program import code as ir
from .._program.moves import Told
from .._program.values import entries
from .dealing import Deal, Dealer
from .sight import Hidden
from .witness import Changed, Event, Moved, Shown, Witness, Witnesses

_MOST_DEALS, _MOST_REPAIRS, _REPAIRS_OF_MOVES = 600, 60, 30
_MOST_EVENTS = 60_000
"""The most events that are replayed for one sample."""
_MOST_EVENTS_OF_A_SHORT_REPLAY = 12
_Token = tuple[Type, int]


class _Outset(NamedTuple):
    """Where the hidden state is dealt, and what the seat has seen since; None if that is now."""

    memory: list[int]
    events: list[Event] | None = None
    is_start: bool = False


def _outsets(witnesses: Witnesses, memory: list[int], log: Log, seat: int) -> list[_Outset]:
    """The nearest comes first. A later one forgets less, and serves if that finds no sample."""

    def outset(witness: Witness) -> _Outset:
        base = witness.base
        return _Outset(base.memory, [*filter(_is_news, witness.events[base.events :])], base.is_start)

    if not witnesses.secrets.secret_locals(memory):
        return [_Outset(memory)]
    with witnesses.of(seat, log) as witness:
        far = outset(witness)
    # The witness of a manual game has stopped at its draws already.
    if memory[ir.MANUAL] or len(far.events or ()) <= _MOST_EVENTS_OF_A_SHORT_REPLAY:
        return [far]
    near = outset(witnesses.at_draws(seat, log))
    return [far] if near.events == far.events else [near, far]


class Sampler:
    def __init__(self, witnesses: Witnesses, dealer: Dealer, run: Run, seat: int) -> None:
        self.witnesses = witnesses
        self.dealer = dealer
        self.sight = sight = dealer.sight
        self.program, self.moves, self.engine = sight.program, run.table, sight.machine.python
        self.seat = seat
        memory = run.values()
        self.position, self.to_move = self.program.position(memory), memory[ir.SEAT]
        self.manual = memory[ir.MANUAL]
        self.patience = _MOST_EVENTS
        self.legal = run.legal_numbers() if self.to_move == seat else None
        self.secrets = list(sight.places(sight.secret_fields))
        self.seen = self.secrets_in(memory)
        self.outsets = _outsets(witnesses, memory, run.log, seat)
        self.take_next_outset()

    def take_next_outset(self) -> None:
        memory, events, self.from_start = self.outsets.pop(0)
        self.events, self.is_behind = events or [], events is not None
        blank, self.supplies = self.dealer.forgotten(memory, self.seat)
        # What a local held before can be a secret too.
        self.blank = self.witnesses.secrets.liveness.without_dead_locals(blank, has_started=not self.from_start)
        self.blank[ir.ANSWER] = self.blank[ir.TICKS] = self.blank[ir.RANDOM] = 0
        self.blank[ir.MANUAL] = 1

    def is_there(self, memory: list[int]) -> bool:
        return memory[ir.STOP] == self.position[-1] and self.program.position(memory) == self.position

    def secrets_in(self, memory: list[int]) -> list[object]:
        return [self.sight.read(memory, self.seat, *place) for place in self.secrets]

    def sample(self, stream: Stream, same_moves: bool = True, patience: int = _MOST_EVENTS) -> list[int]:
        fallback, deal, self.patience = None, None, patience
        for attempt in range(_MOST_DEALS):
            if self.patience < 0:
                break
            deal = deal if deal and attempt % _REPAIRS_OF_MOVES else self.dealer.deal(self.supplies, stream)
            if not (found := self.attempt(deal, stream)):
                deal = None
                continue
            memory, legal = found
            if not same_moves or self.legal in (None, legal):
                return memory
            fallback = fallback or memory
            wanted, got = (_items_in(map(self.moves.told, numbers)) for numbers in (self.legal or [], legal))
            deal = deal if _repair(deal, [], wanted, got, stream) else None
        if self.outsets:
            self.take_next_outset()
            return self.sample(stream, same_moves, patience)
        if fallback:
            return fallback
        hint = "Keep hidden things in `state`, with `seen_by`, rather than in a name that outlives a decision."
        span = self.program.stops[self.position[-1]].span
        raise refuse("no-sample", span, "no game was found that fits what the seat sees here", hint)

    def world(self, stream: Stream) -> list[int]:
        """A sample for a bot to play in, which makes its own draws."""
        memory = self.sample(stream)
        memory[ir.MANUAL] = 0
        return memory

    def attempt(self, deal: Deal, stream: Stream) -> tuple[list[int], list[int]] | None:
        """The memory and its legal moves, if the seat would see the same in it."""
        try:
            memory = self.replayed(deal, stream) if self.is_behind else self.dealer.filled(self.blank, deal)
            offers = self.engine.offers(memory) if memory else ()
        except RulesError:  # the deal forgot something that the rules rely on
            return None
        if not memory or memory[ir.SEAT] != self.to_move or self.secrets_in(memory) != self.seen:
            return None
        memory[ir.RANDOM], memory[ir.MANUAL] = stream.seed(), self.manual
        return memory, numbers_in(offers) if self.to_move >= 0 else []

    def replayed(self, deal: Deal, stream: Stream) -> list[int] | None:
        """Where the seat would see Y and saw X, the two change places in the deal and the draws, and it tries again."""
        draws: list[_Token] = []
        for _ in range(_MOST_REPAIRS):
            origin = (0, True) if self.from_start else Resumed(self.dealer.filled(self.blank, deal))
            witness = Witness(self.witnesses, self.seat, origin)
            slip = self.follow(witness, draws, stream)
            self.patience -= len(witness.events) + len(draws) + len(self.sight.holders)
            if slip is None:
                return witness.memory if self.is_there(witness.memory) else None
            if self.patience < 0 or not _repair(deal, draws, *slip, stream):
                return None
        return None

    def follow(
        self, witness: Witness, draws: list[_Token], stream: Stream
    ) -> tuple[Counter[_Token], Counter[_Token]] | None:
        """Plays until the events are used up. At the first that differs, gives what it should and does hold."""
        matched = read = drawn = picks = 0
        while True:
            for event in filter(_is_news, witness.events[read:]):
                if matched == len(self.events):
                    return Counter(), Counter()
                if _plain(event) != _plain(self.events[matched]):
                    return _tokens(self.events[matched]), _tokens(event)
                matched, picks = matched + 1, 0
            read, seat = len(witness.events), witness.memory[ir.SEAT]
            if matched == len(self.events) and (seat != ir.CHANCE or self.is_there(witness.memory)):
                return None
            if seat == ir.CHANCE:
                type_ = self.program.stops[witness.memory[ir.STOP]].drawn
                assert type_
                if drawn == len(draws) or draws[drawn] not in ((type_, value) for value, _ in witness.offers):
                    draws[drawn : drawn + 1] = [(type_, by_weight(witness.offers, stream.cells, 0))]
                self.patience -= len(witness.offers) // 20
                witness.feed(draws[drawn][1])
                drawn += 1
            elif seat == ir.OVER or not isinstance(self.events[matched], Moved):
                return Counter(), Counter()
            else:
                known = self.known_of(matched, picks)
                fitting = [n for n in numbers_in(witness.offers) if not known or known.fits(self.moves.told(n))]
                if not fitting:
                    return _items_in([known] if known else []), Counter()
                witness.feed(stream.pick(fitting))
                picks += 1

    def known_of(self, at: int, picks: int) -> Told | None:
        """What the seat knows by now of the move in an event, once so many picks of it have been made."""
        moved = self.events[at]
        assert isinstance(moved, Moved)
        if moved.move:
            return moved.move
        own = [(n, e) for n, e in enumerate(self.events) if isinstance(e, Moved) and e.seat == moved.seat]
        asked, revealed = [n for n, e in own if not e.move], [e for _, e in own if e.revealed]
        firsts = [n for n, e in enumerate(revealed) if not e.continues]
        if asked.index(at) >= len(firsts):
            return None
        told = revealed[firsts[asked.index(at)] + picks :]
        return told[0].move if told else None


def _items_in(moves: Iterable[Told]) -> Counter[_Token]:
    known = (argument for move in moves for argument in move.arguments if argument)
    return Counter((type_, value) for type_, value in known if isinstance(type_, ItemType) and value != NO_ITEM)


def _is_news(event: Event) -> bool:
    return isinstance(event, Changed | Moved | Shown)


def _plain(event: Event) -> object:
    return event[1:] if isinstance(event, Shown) else event


def _tokens(event: Event) -> Counter[_Token]:
    values = [(change.field.type, change.after) for change in event.changes] if isinstance(event, Changed) else []
    tokens: Counter[_Token] = Counter()
    for type_, value in [(event.type, event.value)] if isinstance(event, Shown) else values:
        if type_.is_collection and not isinstance(value, Hidden):
            tokens.update((type_.element, entry) for entry in entries(type_, value))
        elif isinstance(value, int):
            tokens[required(type_), value] += 1
    return tokens


def _repair(deal: Deal, draws: list[_Token], wanted: Counter[_Token], found: Counter[_Token], stream: Stream) -> bool:
    """Gives False if there is nothing to try."""
    if missing := list(wanted - found):
        right = stream.pick(missing)
        wrong = [token for token in found - wanted if token[0] == right[0]]
        _exchange(deal, draws, right, stream.pick(wrong) if wrong else None, stream)
    return bool(missing)


def _exchange(deal: Deal, draws: list[_Token], right: _Token, wrong: _Token | None, stream: Stream) -> None:
    """Swaps two values in the deal and the draws. With no `wrong`, `right` goes to some other hidden place."""
    type_ = right[0]
    piles = [(isinstance(f.type, SetType), pile) for (f, _), pile in deal.items() if type_ == entry_type(f.type)]
    cells = [(is_set, pile, at) for is_set, pile in piles for at in range(len(pile))]
    others = [pile[at] for _, pile, at in cells] + [value for other, value in draws if other == type_]
    if wrong is None and not others:
        return
    wrong = wrong or (type_, stream.pick(others))
    if (
        not isinstance(type_, ItemType)
        or type_.kind.items[right[1]].copies > 1
        or type_.kind.items[wrong[1]].copies > 1
    ):
        # Equal things cannot be told apart, so one of each is tried.
        if guilty := [at for at, token in enumerate(draws) if token == wrong]:
            draws[stream.pick(guilty)] = right
    else:
        draws[:] = [right if token == wrong else wrong if token == right else token for token in draws]
    found = [[cell for cell in cells if cell[1][cell[2]] == value] for _, value in (right, wrong)]
    chosen = [stream.pick(places) if places else None for places in found]
    is_one_pile = chosen[0] and chosen[1] and chosen[0][1] is chosen[1][1]
    for cell, (_, value) in zip(chosen, (wrong, right), strict=True):
        if cell and (is_one_pile or not (cell[0] and value in cell[1])):
            cell[1][cell[2]] = value
