"""Decides what sort of component the items of each kind are."""

import re
from enum import Enum, auto

from ..._api import Game, machine_of, rules_of
from ..._model.types import INT, BagType, Field, ItemType, Kind, Type, entry_type
from ..._model.visibility import is_public
from ..._program.evaluate import members
from ..render.svg.faces import faces_of
from ..render.svg.looks import looks_of
from ..render.svg.maps import routes_of
from ..render.svg.tiles import art_of
from .flow import Flow
from .survey import Peak, Survey

_MOST_FACES, _MOST_GOODS, _MOST_LOCATIONS = 20, 12, 24


class Role(Enum):
    CARD = auto()
    TILE = auto()
    TOKEN = auto()
    DIE_FACE = auto()
    PLACE = auto()
    """On a board."""
    LOCATION = auto()
    """It never moves and has state of its own, so it is a card that lies on the table, or a space on a mat."""
    TERM = auto()
    """No state holds it: a suit, say. It is only on the reference sheet."""


def is_named(name: str, *words: str) -> bool:
    return not set(words).isdisjoint(re.split(r"[_\d]", name.lower()))


class Analysis:
    """What the makers of components share: the game, the flow analysis, the survey, and each kind's role."""

    def __init__(self, game: Game, seed: int) -> None:
        self.game = game
        self.rules = rules = rules_of(game)
        self.faces = faces_of(rules)
        self.looks = looks_of(rules)
        self.flow = Flow(rules)
        self.survey = Survey(game, seed)
        self.state = [field for field in rules.state if not field.generated]
        self.shown = [field for field in self.state if rules.is_displayed(field)]
        self._on_maps = {kind for routes in routes_of(rules) for kind in (routes.kind, routes.places)}
        generated = {rules.player, rules.direction, *(kind.designs for kind in rules.kinds.values())}
        kinds = [kind for kind in rules.kinds.values() if kind not in generated and self.items(kind)]
        if self.fields_of(rules.direction.type):
            kinds.append(rules.direction)
        self.roles = {kind: self._role(kind) for kind in kinds}

    def kinds(self, role: Role) -> list[Kind]:
        return [kind for kind, own in self.roles.items() if own is role]

    def items(self, kind: Kind) -> list[int]:
        """Those that are in play."""
        return members(machine_of(self.game).program.in_play[kind])

    def holders(self, field: Field) -> list[int]:
        return self.items(field.holder) if field.holder else [0]

    def fields_of(self, element: Type) -> list[Field]:
        return [field for field in self.state if entry_type(field.type) == element]

    def is_on_things(self, field: Field) -> bool:
        """Whether it is state of places or items, and not of the game or a player."""
        return field.owner not in (None, self.rules.player) or bool(field.each and field.each.topology)

    def has_copies(self, kind: Kind) -> bool:
        """Whether the rules say how many there are."""
        return any(copies != 1 for copies in kind.as_written.copies(self.game.players))

    def is_a_value(self, kind: Kind) -> bool:
        """Whether other items have it as a field, as cards have a suit."""
        others = (other for other in self.rules.kinds.values() if other.as_written is not kind.as_written)
        return any(entry_type(field.type) == kind.type for other in others for field in other.fields.values())

    def is_dealt_from_state(self, element: Type) -> bool:
        return any(field in self.flow.dealt_from for field in self.fields_of(element))

    def has_number_cards(self) -> bool:
        piles = [field for field in self.fields_of(INT) if field.type.is_collection]
        return bool(piles) and INT in self.flow.dealt

    def peak_in_all(self, fields: list[Field]) -> Peak:
        """Of the number of entries that they have together."""
        peaks = self.survey.peaks(
            fields, lambda *all_: ((0, sum(own.values())) for contents in all_ for own in contents.values())
        )
        return peaks.get(0, Peak())

    def _role(self, kind: Kind) -> Role:
        if kind.topology or kind.tiling or kind in self._on_maps:
            return Role.PLACE
        if art_of(self.rules, kind) or any(
            one.tiling and one.tiling.tiles is kind for one in self.rules.kinds.values()
        ):
            return Role.TILE
        if is_named(kind.name, "card", "cards"):
            return Role.CARD
        if self._is_a_die(kind):
            return Role.DIE_FACE
        has_faces = self.faces.has_faces(kind)
        if self._is_a_location(kind):
            return Role.LOCATION
        is_dealt = kind.type in self.flow.dealt
        fields = [field for field in self.fields_of(kind.type) if field in self.shown or is_dealt]
        if fields:
            return self._role_in_state(kind, fields)
        if is_dealt or kind.designs or self.has_copies(kind) or (has_faces and not self.is_a_value(kind)):
            return Role.CARD if has_faces or is_dealt else Role.TOKEN
        return Role.TERM

    def _role_in_state(self, kind: Kind, fields: list[Field]) -> Role:
        is_dealt, has_faces = kind.type in self.flow.dealt, self.faces.has_faces(kind)
        is_secret = any(not is_public(field) for field in fields)
        if all(map(self.is_on_things, fields)) and not self.is_dealt_from_state(kind.type):
            is_terrain = is_dealt and has_faces and self.grid_under(kind)
            return Role.TILE if is_terrain else Role.TOKEN
        if self._is_a_good(kind) and kind.name not in self.rules.display.faces:
            return Role.CARD if is_secret and (is_dealt or self.has_copies(kind)) else Role.TOKEN
        is_a_deck = is_dealt and (has_faces or not (self.has_copies(kind) or kind.type in self.flow.added_singly))
        if is_secret or is_a_deck or (has_faces and self._has_much_to_say(kind)):
            return Role.CARD
        return Role.TOKEN

    def grid_under(self, kind: Kind) -> Kind | None:
        """The grid or hex board on whose places its items lie, one to a place."""
        places = (field.each or field.holder for field in self.fields_of(kind.type) if field.type.is_scalar)
        return next((place for place in places if place and place.topology and place.topology.columns), None)

    def _is_a_die(self, kind: Kind) -> bool:
        is_rolled = any(roll.local.type == kind.type for roll in self.flow.rolls)
        if not is_rolled or kind.type in self.flow.dealt or len(kind.items) > _MOST_FACES or kind.state:
            return False
        fields = self.fields_of(kind.type)
        names = [kind.name, *(field.name for field in fields)]
        if not fields or any(is_named(name, "die", "dice", "face", "faces") for name in names):
            return True
        has_text = any(self.faces.text_of(kind, item) for item in self.items(kind))
        draws_in_play = (draw for trial in self.survey.trials for draws in trial.draws[1:] for draw in draws)
        if has_text and not any(draw.type == kind.type for draw in draws_in_play):
            return False  # such as a goal that is picked at random for the whole game
        # Goods that a roll brings in pile up, whereas dice are always as many.
        peak = self.peak_in_all(fields)
        return not self.flow.has_stock(kind.type) and peak.is_steady and peak.most <= _MOST_FACES

    def _is_a_location(self, kind: Kind) -> bool:
        if not any(field in self.shown for field in kind.state.values()) or kind.designs or self.has_copies(kind):
            return False
        is_handled = kind.type in self.flow.moved or any(
            not is_public(field) or self.is_on_things(field) for field in self.fields_of(kind.type)
        )
        return not is_handled and (len(kind.items) <= _MOST_LOCATIONS or not self.faces.has_faces(kind))

    def _is_a_good(self, kind: Kind) -> bool:
        fields = (field for other in self.rules.kinds.values() for field in other.fields.values())
        is_a_price = any(field.type == BagType(kind.type) for field in fields)
        has_a_price = any(self.faces.of(kind, item)["cost"] for item in self.items(kind))
        is_by_amount = kind.type in self.flow.by_amount and not (has_a_price and kind.type in self.flow.dealt)
        return len(kind.items) <= _MOST_GOODS and (is_a_price or is_by_amount)

    def _has_much_to_say(self, kind: Kind) -> bool:
        """More than a token has room for."""
        written = kind.as_written
        has_numbers = any(
            not (isinstance(field.type, ItemType) or field.generated) for field in written.fields.values()
        )
        faces = (self.faces.of(kind, item) for item in self.items(kind))
        has_more = any(face["text"] or face["picture"] or face["rank"] for face in faces)
        return has_numbers or has_more or kind.name in self.rules.display.faces
