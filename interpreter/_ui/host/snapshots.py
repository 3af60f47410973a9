"""What each link's page is sent. A seat's snapshot is made from that seat's view and from nothing else."""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from ..._agents.registry import EXAMPLES, at_each_level, guide_in
from ..._agents.specs import HUMAN
from ..._api import State, rules_of
from ..._base.diagnostics import RulesError, UsageError
from ..._knowledge.visibility import ONLOOKER
from ..._match.annotations import EarlierGame, PlayerNote
from ..._match.match import Match
from ..._match.record import read_record
from ..render.svg.answers import Viewpoint
from ..render.svg.faces import Data
from ..render.svg.view import view
from ..render.text.words import plain_words
from .hosted_match import HostedMatch
from .links import HOST, WATCHERS, Links


def players_on_offer(match: Match) -> list[str]:
    """Those to whom the host can hand a seat. The learned bots are those that have one, and those in the folder."""
    seated = [guide_in(spec.name) for spec in match.seats if spec.learned]
    learned = dict.fromkeys([*seated, *sorted(path.name for path in Path().glob("*.bot"))])
    return [HUMAN, *rules_of(match.game).strategies, *EXAMPLES, *at_each_level(learned)]


def viewpoints(hosted: HostedMatch) -> dict[str, Viewpoint]:
    """What each recipient looks at. Whoever has no seat of their own sees what is public."""
    match = hosted.match
    names = hosted.seat_names
    public = Viewpoint(match.state, ONLOOKER, False, names)
    found = {WATCHERS: public, HOST: public}
    for seat in range(match.game.players):
        position = hosted.position_of(seat)
        own = Viewpoint(position or match.state, seat, position is not None, names)
        found[f"p{seat + 1}"] = own if seat in match.people else public
    return found


def snapshots(hosted: HostedMatch, links: Links) -> Iterator[tuple[str, Data]]:
    """One for each recipient. The seats that have to move come first."""
    match = hosted.match
    positions = {seat: state for seat in range(match.game.players) if (state := hosted.position_of(seat))}
    common = {
        "title": match.game.name,
        "doc": rules_of(match.game).doc,
        "game": hosted.game_number,
        "has_failed": bool(match.failure),
        "is_over": hosted.is_over,
        "verdict": hosted.verdict() if hosted.is_over else "",
        "take_back": _take_back_request(hosted),
        "announcement": hosted.announcement._asdict(),
    }
    for seat in sorted(match.people, key=lambda seat: seat not in positions):
        if seat in positions:
            hosted.start_clock(seat)
        yield f"p{seat + 1}", common | _for_a_seat(hosted, seat) | {"table": _table(hosted, seat, positions)}
    public = common | {"role": "watcher", "table": _table(hosted, ONLOOKER, positions)}
    yield WATCHERS, public
    for seat in range(match.game.players):
        if seat not in match.people:
            yield f"p{seat + 1}", public | _for_a_guest(hosted, seat) | {"role": "replaced"}
    yield HOST, public | _for_the_host(hosted, links)


def _table(hosted: HostedMatch, viewer: int, positions: dict[int, State]) -> Data:
    """`positions` has the seats that are to move."""
    match = hosted.match
    players = ["" if name == HUMAN else name for name in match.seat_names]
    state = positions.get(viewer, match.state)
    table, lines = view(state, viewer, players, may_move=viewer in positions, names=hosted.seat_names)
    table["verdict"] = table["verdict"] and hosted.verdict()
    for seat in table["seats"]:
        seat["status"] = "to move" if seat["seat"] in positions else ""
    # Of the others' secret answers, a seat that is asked early has seen only placeholders.
    log = [{"role": line.role, "text": line.text, "seat": line.seat} for line in lines if not line.is_a_secret_answer]
    return table | {"log": log, "player": None, "moves_made": 0}


def _take_back_request(hosted: HostedMatch) -> Data | None:
    if not (request := hosted.match.annotations.take_back_request):
        return None
    awaited = [hosted.name_of(seat) for seat in hosted.match.people if seat not in request.agreed]
    return {"seat": request.seat, "name": hosted.name_of(request.seat), "awaited": awaited}


def _for_a_guest(hosted: HostedMatch, seat: int) -> Data:
    annotations = hosted.match.annotations
    return {
        "name": annotations.names.get(seat, ""),
        "notes": [note.text for note in annotations.notes if note.seat == seat],
        "has_resigned": seat in hosted.resigned,
    }


def _for_a_seat(hosted: HostedMatch, seat: int) -> Data:
    match = hosted.match
    request = match.annotations.take_back_request
    return _for_a_guest(hosted, seat) | {
        "role": "seat",
        "decision": hosted.decision_id(seat),
        "pending": [plain_words(move) for move in match.pending(seat)],
        "may_take_back": hosted.may_ask_to_take_back(seat),
        "has_agreed": request is not None and seat in request.agreed,
    }


def _for_the_host(hosted: HostedMatch, links: Links) -> Data:
    """The host may be playing too. So the notes and the times, which can tell of a hand, wait for the end."""
    match = hosted.match
    notes = match.annotations.notes
    seats = [
        {
            "recipient": f"p{seat + 1}",
            "name": hosted.name_of(seat),
            "player": player,
            "seconds": hosted.seconds_of(seat) if hosted.is_over else [],
        }
        for seat, player in enumerate(match.seat_names)
    ]
    return {
        "role": "host",
        "seats": seats,
        "links": {recipient: token for recipient, token in links.tokens.items() if recipient != HOST},
        "root": links.root,
        "is_root_given": links.is_root_given,
        "bots": players_on_offer(match),
        "record": hosted.path.name,
        "may_take_back": hosted.may_host_take_back,
        "earlier": [_earlier_game(hosted.path, game) for game in match.annotations.earlier],
        "note_count": len(notes),
        "all_notes": [note._asdict() for note in notes] if hosted.is_over else [],
    }


@lru_cache(maxsize=100)
def _earlier_game(record: Path, game: EarlierGame) -> Data:
    notes: list[PlayerNote] = []
    with suppress(UsageError, RulesError):  # the host may have moved its record away
        notes = read_record(record.with_name(Path(game.file).name), rules=Path()).annotations.notes
    return game._asdict() | {"notes": [note._asdict() for note in notes]}
