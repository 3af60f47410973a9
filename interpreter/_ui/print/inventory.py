"""Puts a game's kit together."""

from collections.abc import Iterator
from dataclasses import replace

from ..._api import Game
from ..._base.diagnostics import UsageError
from ..._model.types import Field, entry_type
from ..._model.visibility import is_public
from .boards import boards
from .decks import decks, is_a_pile_of_cards
from .dice import dice, stand_in
from .mats import mats
from .model import Die, Kit, LeftOut, Size, Token
from .reference import reference
from .roles import Analysis, Role, is_named
from .tokens import tokens

_MOST_CARDS = 5_000
_MOST_TOKENS_OF_A_SORT = 2_000


def kit_of(played: Game, card_size: Size, seed: int = 0, is_virtual: bool = False) -> Kit:
    """A virtual tabletop has dice and bags, which the players of a paper kit must bring."""
    game = Analysis(played, seed)
    needless = {field: why for field in game.state if (why := _why_needless(game, field))}
    state = [field for field in game.state if field not in needless]
    own_boards, boards_left_out = boards(game, card_size)
    own_dice, rolls_left_out = dice(game)
    own_tokens, tokens_left_out = _within_limit(tokens(game, state))
    own_decks = decks(game, card_size, own_boards)
    if (total := sum(deck.copies for deck in own_decks)) > _MOST_CARDS:
        raise UsageError(f"The kit would have {total:,} cards, and the most is {_MOST_CARDS:,}. Look at `copies`.")

    left_out = [*boards_left_out, *tokens_left_out, *_kinds_left_out(game), *rolls_left_out]
    drawn = {kind.name for kind in game.kinds(Role.TOKEN) if game.is_dealt_from_state(kind.type)}
    bags = [source for source in dict.fromkeys(token.source for token in own_tokens) if source in drawn]
    if not is_virtual:
        left_out += _dice_to_bring(own_dice)
        left_out += [LeftOut(f"{source} bag", "bring a bag or a cup, to draw those tokens from") for source in bags]
    left_out += [LeftOut(field.name, why) for field, why in needless.items()]
    left_out += _secret_places(game, state)
    if game.survey.failure:
        why = f"a trial game stopped, so what is needed after that may be missing: {game.survey.failure}"
        left_out.append(LeftOut("the rest of the game", why))
    kit = Kit(
        title=played.name,
        players=played.players,
        pictures=game.rules.display.pictures,
        decks=own_decks,
        tokens=own_tokens,
        bags=bags,
        dice=own_dice,
        boards=own_boards,
        mats=mats(game, state, card_size),
        left_out=left_out,
    )
    return replace(kit, reference=reference(game, kit))


def _why_needless(game: Analysis, field: Field) -> str:
    if field not in game.shown:
        return "it is under display.hide, so it only keeps the books"
    names_a_player = field.type.item_kind is game.rules.player and not field.holder
    if names_a_player and game.survey.is_set_only_at_the_end(field):
        return "it is set only as the game ends"
    has_tiles = any(game.grid_under(kind) is field.holder for kind in game.kinds(Role.TILE))
    if field.holder and has_tiles and is_named(field.name, "turn", "turns", "turned", "rotation", "facing"):
        return "the tile itself shows how it is turned"
    return ""


def _within_limit(found: list[Token]) -> tuple[list[Token], list[LeftOut]]:
    totals = {token.source: 0 for token in found}
    for token in found:
        totals[token.source] += token.quantity.copies
    left_out = [
        LeftOut(source, f"it needs {total:,} tokens, and a kit has at most {_MOST_TOKENS_OF_A_SORT:,} of a sort")
        for source, total in totals.items()
        if total > _MOST_TOKENS_OF_A_SORT
    ]
    return [token for token in found if totals[token.source] <= _MOST_TOKENS_OF_A_SORT], left_out


def _kinds_left_out(game: Analysis) -> Iterator[LeftOut]:
    """What only names a field's values or numbers some state, as suits and rounds do, is no component."""
    for kind in game.kinds(Role.TERM):
        is_a_label = game.is_a_value(kind) or any(field.each is kind for field in game.state)
        is_a_part = any(part.type == kind.type for other in game.roles for part in other.parts)
        if not is_a_part and (game.faces.has_faces(kind) or not is_a_label):
            yield LeftOut(kind.name, "no state on the table holds its items, so the reference sheet only lists them")


def _dice_to_bring(own_dice: list[Die]) -> Iterator[LeftOut]:
    for die in own_dice:
        why = f"bring {die.count} d{stand_in(die)}"
        yield LeftOut(die.name, why if die.is_ordinary else f"{why}, and read the table on the reference sheet")


def _secret_places(game: Analysis, state: list[Field]) -> Iterator[LeftOut]:
    for field in state:
        kind = entry_type(field.type).item_kind
        is_a_marker = kind and game.roles.get(kind) is Role.PLACE and not is_a_pile_of_cards(game, field)
        if is_a_marker and not is_public(field):
            yield LeftOut(field.name, "its markers would give it away on a shared board: note it on paper")
