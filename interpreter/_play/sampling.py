"""A whole memory that fits what a seat sees.

Hidden state is dealt afresh. Where a local holds a secret (an answer not yet revealed, a card in mid-air), the deal is
made at the last stop before that, and the game is played forward until the seat would have seen the same.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from .._base.chance import Stream, by_weight
from .._base.diagnostics import RulesError, refuse
from .._check.types import Type
from .._engine.batch import numbers_in
from .._ir import code as ir
from .._ir.expr import Area
from .._lower.values import entries
from .dealing import Deal
from .moves import HIDDEN
from .sight import Hidden
from .witness import Changed, Event, Log, Moved, Resumed, Shown, Witness, witness_of

if TYPE_CHECKING:
    from .game import Game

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


def _outsets(game: Game, memory: list[int], log: Log, seat: int) -> list[_Outset]:
    """The nearest comes first. A later one forgets less, and serves if that finds no sample."""

    def outset(witness: Witness) -> _Outset:
        base = witness.base
        return _Outset(base.memory, [*filter(_is_news, witness.events[base.events :])], base.is_start)

    if memory[ir.STOP] < 0 or not game._secrets.at_stop[memory[ir.STOP]].secrets:
        return [_Outset(memory)]
    far = outset(witness := game._witness(seat, log))
    game._remember(witness)
    # The witness of a manual game has stopped at its draws already.
    if memory[ir.MANUAL] or len(far.events or ()) <= _MOST_EVENTS_OF_A_SHORT_REPLAY:
        return [far]
    near = outset(witness_of(game, seat, log, at_draws=True))
    return [far] if near.events == far.events else [near, far]


class Sampler:
    def __init__(self, game: Game, memory: list[int], log: Log, seat: int) -> None:
        self.game = game
        self.seat = seat
        self.stop, self.to_move = memory[ir.STOP], memory[ir.SEAT]
        self.manual = memory[ir.MANUAL]
        self.patience = _MOST_EVENTS
        self.legal = numbers_in(game._python.offers(memory[:])) if self.to_move == seat else None
        self.secrets = list(game._sight.places(game._sight.secret_fields))
        self.seen = self.secrets_in(memory)
        self.outsets = _outsets(game, memory, log, seat)
        self.take_next_outset()

    def take_next_outset(self) -> None:
        game, (memory, events, self.from_start) = self.game, self.outsets.pop(0)
        self.events, self.is_behind = events or [], events is not None
        self.blank, self.supplies = game._dealer.forgotten(memory, self.seat)
        self.blank[ir.ANSWER] = self.blank[ir.TICKS] = self.blank[ir.RANDOM] = 0
        self.blank[ir.MANUAL] = 1
        stop = memory[ir.STOP]
        for local in (
            game._secrets.at_stop[stop].dead if stop >= 0 and not self.from_start else game._program.blocks.kept
        ):
            assert local.address
            size = local.size if isinstance(local, Area) else 1
            self.blank[local.address : local.address + size] = [0] * size

    def secrets_in(self, memory: list[int]) -> list[object]:
        return [self.game._sight.read(memory, self.seat, *place) for place in self.secrets]

    def sample(self, stream: Stream, same_moves: bool = True, patience: int = _MOST_EVENTS) -> list[int]:
        fallback, deal, self.patience = None, None, patience
        for attempt in range(_MOST_DEALS):
            if self.patience < 0:
                break
            deal = deal if deal and attempt % _REPAIRS_OF_MOVES else self.game._dealer.deal(self.supplies, stream)
            if not (found := self.attempt(deal, stream)):
                deal = None
                continue
            memory, legal = found
            if not same_moves or self.legal in (None, legal):
                return memory
            fallback = fallback or memory
            wanted, got = (
                self.named_in(self.game._moves.move(n).split(" ") for n in ns) for ns in (self.legal or [], legal)
            )
            deal = deal if _repair(deal, [], wanted, got, stream) else None
        if self.outsets:
            self.take_next_outset()
            return self.sample(stream, same_moves, patience)
        if fallback:
            return fallback
        hint = "Keep hidden things in `state`, with `seen_by`, rather than in a name that outlives a decision."
        span = self.game._program.stops[self.stop].span
        raise refuse("no-sample", span, "no game was found that fits what the seat sees here", hint)

    def world(self, stream: Stream) -> list[int]:
        """A sample for a bot to play in, which makes its own draws."""
        memory = self.sample(stream)
        memory[ir.MANUAL] = 0
        return memory

    def attempt(self, deal: Deal, stream: Stream) -> tuple[list[int], list[int]] | None:
        """The memory and its legal moves, if the seat would see the same in it."""
        try:
            memory = self.replayed(deal, stream) if self.is_behind else self.game._dealer.filled(self.blank, deal)
            offers = self.game._python.offers(memory) if memory else ()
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
            origin = (0, True) if self.from_start else Resumed(self.game._dealer.filled(self.blank, deal))
            witness = Witness(self.game, self.seat, origin)
            slip = self.follow(witness, draws, stream)
            self.patience -= len(witness.events) + len(draws) + len(self.game._sight.holders)
            if slip is None:
                return witness.memory if witness.memory[ir.STOP] == self.stop else None
            if self.patience < 0 or not _repair(deal, draws, *slip, stream):
                return None
        return None

    def follow(
        self, witness: Witness, draws: list[_Token], stream: Stream
    ) -> tuple[Counter[_Token], Counter[_Token]] | None:
        """Plays until the events are used up. At the first that differs, gives what it should and does hold."""
        matched = read = drawn = 0
        while True:
            for event in filter(_is_news, witness.events[read:]):
                if matched == len(self.events):
                    return Counter(), Counter()
                if _plain(event) != _plain(self.events[matched]):
                    return _tokens(self.events[matched]), _tokens(event)
                matched += 1
            read, seat = len(witness.events), witness.memory[ir.SEAT]
            if matched == len(self.events) and (seat != ir.CHANCE or witness.memory[ir.STOP] == self.stop):
                return None
            if seat == ir.CHANCE:
                type_ = self.game._program.stops[witness.memory[ir.STOP]].drawn
                assert type_
                if drawn == len(draws) or draws[drawn] not in ((type_, value) for value, _ in witness.offers):
                    draws[drawn : drawn + 1] = [(type_, by_weight(witness.offers, stream.cells, 0))]
                self.patience -= len(witness.offers) // 20
                witness.feed(draws[drawn][1])
                drawn += 1
            elif seat == ir.OVER or not isinstance(self.events[matched], Moved):
                return Counter(), Counter()
            else:
                words = self.words_of(matched)
                moves = self.game._moves
                fitting = [n for n in numbers_in(witness.offers) if _fits(moves.move(n).split(" "), words)]
                if not fitting:
                    return self.named_in([words]), Counter()
                witness.feed(stream.pick(fitting))

    def words_of(self, at: int) -> list[str]:
        """What the seat knows by now of the move in an event."""
        move = self.events[at]
        assert isinstance(move, Moved)
        if move.text == HIDDEN:
            own = [(n, e) for n, e in enumerate(self.events) if isinstance(e, Moved) and e.seat == move.seat]
            asked, told = [n for n, e in own if e.text == HIDDEN], [e.text for _, e in own if e.revealed]
            return told[asked.index(at)].split(" ") if asked.index(at) < len(told) else []
        return move.text.split(" ")

    def named_in(self, moves: Iterable[list[str]]) -> Counter[_Token]:
        kinds, words = self.game._rules.kinds.values(), [word for move in moves for word in move[1:]]
        return Counter((kind.type, kind.index[word]) for word in words for kind in kinds if word in kind.index)


def _fits(move: list[str], known: list[str]) -> bool:
    return not known or len(move) == len(known) and all(k in (HIDDEN, m) for m, k in zip(move, known, strict=True))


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
            tokens[type_.required, value] += 1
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
    piles = [
        (f.type.shape == "set", pile) for (f, _), pile in deal.items() if type_ in (f.type.required, *f.type.parts)
    ]
    cells = [(is_set, pile, at) for is_set, pile in piles for at in range(len(pile))]
    others = [pile[at] for _, pile, at in cells] + [value for other, value in draws if other == type_]
    if wrong is None and not others:
        return
    wrong = wrong or (type_, stream.pick(others))
    if type_.shape != "item" or type_.kind.items[right[1]].copies > 1 or type_.kind.items[wrong[1]].copies > 1:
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
