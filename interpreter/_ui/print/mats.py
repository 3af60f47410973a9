"""A mat for each player and one for the table, with a track for each number and a space for each pile."""

from collections.abc import Iterator

from ..._model.types import BOOL, INT, Field, Kind, entry_type
from ..._model.visibility import is_never_seen, is_public
from .decks import is_a_pile_of_cards
from .dice import holds_dice
from .model import TOKEN_SIDE, Area, Mat, Size, Space, Track
from .packing import shelves
from .roles import Analysis, Role, is_named
from .survey import Peak

_LARGEST = Size(190, 255)
"""It fits on A4 and on US Letter."""
_HEADING, _TRACK_LABEL, _GAP = 10, 6, 0.5
_SMALL_SPACE, _LOCATION = Size(63, 30), Size(63, 50)
_LARGEST_CARD_SPACE = Size(94, 120)
_MOST_SPACES_A_FIELD = 30
_TABLE_COLOUR = "#d8d2bf"


def has_a_track(game: Analysis, state: Field) -> bool:
    is_a_die = is_named(state.name, "die") and any(roll.local.type == INT for roll in game.flow.rolls)
    return state.type == INT and state.holder in (None, game.rules.player) and not is_a_die


def track(game: Analysis, state: Field) -> Track:
    """One row for a number that stays small in every game. Any other has a row for each digit, with room to treble."""
    peaks = game.survey.peaks(
        [state], lambda contents: [(0, max((abs(value) for own in contents.values() for value in own), default=0))]
    )
    peak = peaks.get(0, Peak())
    is_signed = any(
        value < 0 for (contents,) in game.survey.states(state) for own in contents.values() for value in own
    )
    if peak.is_steady and peak.most <= 10 and not is_signed:
        rows = [list(range(11))]
    else:
        digits = max(2, len(str(3 * peak.most)))
        rows = [[digit * 10**power for digit in range(10)] for power in range(digits)]
    label = game.rules.label(state.name) if is_public(state) else f"{game.rules.label(state.name)} (keep it covered)"
    return Track(state.name, f"{game.rules.display.symbols.get(state.name, '')} {label}".strip(), rows, is_signed)


def mats(game: Analysis, state: list[Field], card_size: Size) -> list[Mat]:
    """For those pieces of state."""
    player = game.rules.player
    common = _contents(game, [one for one in state if not one.owner], card_size)
    common += [
        space
        for kind in game.kinds(Role.LOCATION)
        if not game.faces.has_faces(kind)
        for space in _locations(game, kind)
    ]
    found = _laid_out(common, "The table", None, _TABLE_COLOUR)
    own = _contents(game, [one for one in state if one.owner is player], card_size)
    for seat in range(game.game.players):
        found += _laid_out(own, game.looks.label(player, seat), seat, game.looks.colour(player, seat))
    return found


def _contents(game: Analysis, state: list[Field], card_size: Size) -> list[Track | Space]:
    tracks: list[Track | Space] = [track(game, one) for one in state if has_a_track(game, one)]
    spaces = [space for one in state if not has_a_track(game, one) for space in _spaces(game, one, card_size)]
    return tracks + sorted(spaces, key=lambda space: -space.size.height)


def _spaces(game: Analysis, state: Field, card_size: Size) -> Iterator[Space]:
    kind = entry_type(state.type).item_kind
    role = game.roles.get(kind) if kind else None
    has_cards = role is Role.CARD or is_a_pile_of_cards(game, state)
    is_a_marker = role in (Role.PLACE, Role.LOCATION) and not has_cards
    is_passed_round = kind is game.rules.player and state.type.is_scalar and not state.holder
    if is_a_marker or is_passed_round or (state.each and state.each.topology and state.each.topology.columns):
        return  # its tokens lie on a board, or in front of a player

    notes = [game.rules.display.help.get(state.name) or state.doc]
    size = _SMALL_SPACE
    if is_never_seen(state):
        notes.append("Face down.")
    elif not is_public(state):
        notes.append("Hidden from the others.")
    if has_cards and not is_named(state.name, "hand"):
        size = Size(*map(min, card_size, _LARGEST_CARD_SPACE))
    elif role is Role.TILE:
        size = _LOCATION
    elif state.type.is_collection and state.type.element in (INT, BOOL) and not (has_cards or holds_dice(game, state)):
        notes.append("Write it here.")
    text = game.faces.card_text.plain("\n".join(filter(None, notes)))

    holders = game.items(state.each) if state.each else [0]
    if state.each and len(holders) > _MOST_SPACES_A_FIELD:
        yield Space(state.name, f"{game.rules.label(state.name)}, for each {state.each.name}", text, _LOCATION)
    else:
        yield from (Space(state.name, game.rules.label(state.own_name(holder)), text, size) for holder in holders)


def _locations(game: Analysis, kind: Kind) -> Iterator[Space]:
    held = ", ".join(game.rules.label(state.name) for state in kind.state.values() if state in game.shown)
    if len(items := game.items(kind)) > _MOST_SPACES_A_FIELD:
        yield Space(kind.name, f"{held}, for each {game.rules.label(kind.name)}", "Write it here.", _LOCATION)
    else:
        yield from (Space(kind.name, game.looks.label(kind, item), held, _LOCATION) for item in items)


def size_of_area(content: Track | Space) -> Size:
    if isinstance(content, Space):
        return content.size
    return Size(_LARGEST.width, _TRACK_LABEL + TOKEN_SIDE * len(content.rows) + 2)


def _laid_out(contents: list[Track | Space], label: str, seat: int | None, colour: str) -> list[Mat]:
    """As several mats, if one would not fit on a page."""
    parts: list[list[Track | Space]] = []
    for content in contents:
        fits = parts and shelves(map(size_of_area, [*parts[-1], content]), _LARGEST.width, _GAP)[1].height
        if not fits or fits > _LARGEST.height - _HEADING:
            parts.append([])
        parts[-1].append(content)
    found = []
    for number, part in enumerate(parts, 1):
        corners, size = shelves(map(size_of_area, part), _LARGEST.width, _GAP)
        areas = [Area(content, x, y + _HEADING) for content, (x, y) in zip(part, corners, strict=True)]
        title = f"{label} ({number} of {len(parts)})" if len(parts) > 1 else label
        found.append(Mat(title, seat, colour, Size(max(size.width, _SMALL_SPACE.width), size.height + _HEADING), areas))
    return found
