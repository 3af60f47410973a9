"""Counters for goods and amounts, playing pieces, and markers."""

import math
from collections.abc import Iterator
from dataclasses import replace

from ..._model.types import BOOL, INT, BagType, Field, Kind, SetType, entry_type
from .decks import holding_fields, is_a_pile_of_cards, quantities
from .mats import has_a_track, track
from .model import Quantity, Token
from .roles import Analysis, Role
from .survey import SPARES, Contents, Peak

_MOST_SINGLES = 60
_FIVES_TO_SPARE = 4
_MOST_NAMED_HOLDERS = 100
_BLANKS = 6


def tokens(game: Analysis, state: list[Field]) -> list[Token]:
    """For the kinds that are tokens, and for those pieces of state."""
    owners = {field: owner for field in state if (owner := _owner_of(game, field, state))}
    found = [token for kind in game.kinds(Role.TOKEN) for token in _of_kind(game, kind, state, owners)]
    for field in state:
        kind = entry_type(field.type).item_kind
        if has_a_track(game, field):
            found += _track_markers(game, field)
        elif field.type == INT and field.holder not in (None, game.rules.player):
            found += _amounts(game, field)
        elif field.type == BOOL or (kind is game.rules.player and field.type.is_scalar and not field.holder):
            found += _markers(game, field)
        elif kind is game.rules.player and field not in owners.values():
            found += _seat_pieces(game, field)
        elif kind and game.roles.get(kind) in (Role.PLACE, Role.LOCATION) and not is_a_pile_of_cards(game, field):
            found += _markers(game, field)
    if any(token.quantity.is_estimate for token in found):
        found.append(Token("", "blank", "", Quantity(_BLANKS)))
    return found


def _owner_of(game: Analysis, field: Field, state: list[Field]) -> Field | None:
    """The state that says whose a place's piece is, if a place always has both or neither."""
    kind = field.type.item_kind
    if not (kind and game.roles.get(kind) is Role.TOKEN and game.is_on_things(field) and not kind.designs):
        return None
    for owner in (one for one in state if one.holder is field.holder and one.type.item_kind is game.rules.player):
        states = list(game.survey.states(field, owner))
        if any(pieces for pieces, _ in states) and all(pieces.keys() == seats.keys() for pieces, seats in states):
            return owner
    return None


def _of_kind(game: Analysis, kind: Kind, state: list[Field], owners: dict[Field, Field]) -> Iterator[Token]:
    def token(item: int, quantity: Quantity) -> Token:
        written, looks = kind.as_written, game.looks
        label = game.faces.card_text.plain(looks.label(written, item))
        colour = looks.colour(written, item) or (looks.token_colour(written, item) if len(written.items) <= 10 else "")
        return Token(kind.name, written.items[item].name, label, quantity, looks.symbol(written, item), colour)

    fields = [field for field in game.fields_of(kind.type) if field in state]
    for field in (field for field in fields if field in owners):
        for item, quantity in _owned_pieces(game, kind, field, owners[field]).items():
            yield from _for_each_seat(game, token(item, quantity))
    if fields and not (fields := [field for field in fields if field not in owners]):
        return

    # Where the rules count the supply, or deal it, a second mention of a piece is no second piece.
    is_supply = game.has_copies(kind) or kind.type in game.flow.dealt
    counts = quantities(game, kind, holding_fields(game, kind.type) if is_supply else fields)
    piles = sum(len(game.holders(field)) for field in fields)
    if not is_supply and all(map(_has_each_once, fields)):
        counts = _with_spare_pieces(game, fields, counts, piles)
    has_amounts = any(isinstance(field.type, BagType) for field in fields)
    for item, quantity in counts.items():
        if quantity.is_estimate and has_amounts and kind.type not in game.flow.dealt:
            yield from _in_denominations(token(item, quantity), piles)
        else:
            yield token(item, quantity)


def _with_spare_pieces(
    game: Analysis, fields: list[Field], counts: dict[int, Quantity], piles: int
) -> dict[int, Quantity]:
    """If play brings in more of one piece, as promotion does, it may bring in more of any. No pile holds two."""
    if not all(peak.is_steady for peak in game.survey.entry_peaks(fields).values()):
        counts = {item: own if own.is_estimate else Quantity(own.copies + SPARES, True) for item, own in counts.items()}
    return {item: Quantity(piles) if own.copies >= piles > 0 else own for item, own in counts.items()}


def _has_each_once(field: Field) -> bool:
    return field.type.is_scalar or isinstance(field.type, SetType)


def _owned_pieces(game: Analysis, kind: Kind, field: Field, owner: Field) -> dict[int, Quantity]:
    """By item: how many each seat needs."""

    def count(pieces: Contents, seats: Contents) -> Iterator[tuple[tuple[int, int], int]]:
        return (((min(own), min(seats[place])), 1) for place, own in pieces.items())

    peaks = game.survey.peaks([field, owner], count)
    limit = len(game.holders(field))
    return {
        item: max(peaks.get((item, seat), Peak()).quantity(limit=limit) for seat in range(game.game.players))
        for item in game.items(kind)
    }


def _for_each_seat(game: Analysis, token: Token) -> Iterator[Token]:
    for seat in range(game.game.players):
        yield replace(token, seat=seat, colour=game.looks.colour(game.rules.player, seat))


def _state_token(game: Analysis, field: Field, quantity: Quantity) -> Token:
    symbol = game.rules.display.symbols.get(field.name, "")
    return Token(field.name, field.name, game.rules.label(field.name), quantity, symbol)


def _track_markers(game: Analysis, field: Field) -> Iterator[Token]:
    own = track(game, field)
    token = _state_token(game, field, Quantity(len(own.rows) + (1 if own.is_signed else 0)))
    yield from _for_each_seat(game, token) if field.holder else [token]


def _markers(game: Analysis, field: Field) -> Iterator[Token]:
    """For a truth, or for state that names places: a pawn, say. Those of a player have the player's colour."""
    is_a_seats = field.owner is game.rules.player
    holders = game.holders(field)
    if (
        field.type.item_kind
        and field.owner
        and not is_a_seats
        and len(holders) <= _MOST_NAMED_HOLDERS
        and not field.each
    ):
        for holder in holders:
            label = f"{game.looks.label(field.owner, holder)}: {game.rules.label(field.name)}"
            yield replace(_state_token(game, field, Quantity(1)), label=label)
        return

    def count(contents: Contents) -> Iterator[tuple[int, int]]:
        for holder, own in contents.items():
            yield holder // field.places_an_owner if is_a_seats else 0, sum(own.values())

    each = field.places_an_owner if is_a_seats else len(holders)
    limit = each if field.type.is_scalar else None
    if isinstance(field.type, SetType):
        limit = each * len(game.items(field.type.kind))
    peaks = game.survey.peaks([field], count).values() or [Peak()]
    token = _state_token(game, field, max(peak.quantity(limit=limit) for peak in peaks))
    yield from _for_each_seat(game, token) if is_a_seats else [token]


def _seat_pieces(game: Analysis, field: Field) -> Iterator[Token]:
    """For state that names players: the stones on a board, or a turn order."""
    limit = len(game.holders(field)) if _has_each_once(field) else None
    peaks = game.survey.entry_peaks([field]).values() or [Peak()]
    yield from _for_each_seat(game, _state_token(game, field, max(peak.quantity(limit=limit) for peak in peaks)))


def _amounts(game: Analysis, field: Field) -> Iterator[Token]:
    """For a number on each place or item: counters, or tokens that bear the numbers if those never change."""
    if game.survey.is_fixed_at_set_up(field):
        for number, peak in sorted(game.survey.entry_peaks([field]).items()):
            yield replace(_state_token(game, field, peak.quantity()), symbol=str(number), value=number)
        return
    peaks = game.survey.peaks(
        [field], lambda contents: ((1 if n > 0 else -1, abs(n)) for own in contents.values() for n in own)
    )
    piles = game.peak_in_all([field]).most
    for sign, peak in (peaks or {1: Peak()}).items():
        yield from _in_denominations(replace(_state_token(game, field, peak.quantity()), value=sign), piles)


def _in_denominations(token: Token, piles: int) -> Iterator[Token]:
    """Ones, fives, twenty-fives and so on, to make up its quantity in so many piles."""
    total, is_estimate = token.quantity
    if total <= _MOST_SINGLES:
        yield token
        if is_estimate:
            yield replace(token, value=5 * token.value, quantity=Quantity(_FIVES_TO_SPARE, is_estimate))
        return
    value, worth = 1, 0
    while worth < 2 * total and value <= total:
        # No pile needs more than four of any but the greatest.
        copies = min(math.ceil(total / value), max(4 * piles, 10))
        yield replace(token, value=value * token.value, quantity=Quantity(copies, is_estimate))
        worth += copies * value
        value *= 5
