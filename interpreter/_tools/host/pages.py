"""What each holder of a link is sent. A seat's page is made from that seat's view and from nothing else."""

import json
from collections.abc import Iterator
from typing import Any

from ..._api import rules_of
from ..._bots.named import EXAMPLES
from ..._bots.own import HUMAN
from ..._knowledge.sight import ONLOOKER
from ..table.view import view
from ..words.words import plain_words
from .links import HOST, WATCHERS, Links
from .party import Party

Data = dict[str, Any]


def _table(party: Party, viewer: int, asked: list[int]) -> Data:
    match = party.match
    own = party.position_of(viewer) if viewer in asked else None
    players = [party.names.get(seat, "") if one.name == HUMAN else one.name for seat, one in enumerate(match.seats)]
    table, lines = view(own or match.state, viewer, players, may_move=own is not None)
    for seat in table["seats"]:
        seat["standing"] = "to move" if seat["seat"] in asked else ""
    # Of the others' secret answers, a seat that answers ahead has seen only stand-ins.
    log = [{"role": one.role, "text": one.text, "seat": one.seat} for one in lines if not one.is_a_secret_answer]
    return table | {"log": log, "player": None, "moves_made": 0}


def pages(party: Party, links: Links) -> Iterator[tuple[str, bytes]]:
    """The seats that have to move come first."""
    game, proposer = party.match.game, party.proposer
    asked = [seat for seat in range(game.players) if party.position_of(seat)]
    common: Data = {"title": game.name, "doc": rules_of(game).doc, "has_failed": bool(party.failure)}
    common["take_back"] = None if proposer is None else {"seat": proposer, "name": party.name_of(proposer)}
    for seat in sorted(party.people, key=lambda seat: seat not in asked):
        if seat in asked:
            party.start_clock(seat)
        own: Data = {"role": "seat", "name": party.names.get(seat, ""), "turn": party.turn_of(seat)}
        own["waiting"] = list(map(plain_words, party.waiting[seat]))
        own["notes"] = [note.text for note in party.notes if note.seat == seat]
        own["has_agreed"] = proposer is not None and seat in party.agreed
        yield f"p{seat + 1}", _bytes(common | own | {"table": _table(party, seat, asked)})
    public = common | {"table": _table(party, ONLOOKER, asked)}
    watching = _bytes(public | {"role": "watcher"})
    yield WATCHERS, watching
    yield from ((f"p{seat + 1}", watching) for seat in range(game.players) if seat not in party.people)
    yield HOST, _bytes(public | {"role": "host"} | _for_the_host(party, links))


def _for_the_host(party: Party, links: Links) -> Data:
    """The host may be playing too. So the notes and the times, which can tell of a hand, wait for the end."""
    match, is_over = party.match, party.match.state.over
    seats = []
    for seat, entrant in enumerate(match.seats):
        seconds = [one.seconds for one in party.times if one.seat == seat and is_over]
        seats.append(
            {"holder": f"p{seat + 1}", "name": party.name_of(seat), "player": entrant.name, "seconds": seconds}
        )
    return {
        "seats": seats,
        "links": {holder: token for holder, token in links.tokens.items() if holder != HOST},
        "bots": [HUMAN, *rules_of(match.game).strategies, *EXAMPLES],
        "record": party.path.name,
        "note_count": len(party.notes),
        "all_notes": [note._asdict() for note in party.notes if is_over],
    }


def _bytes(data: Data) -> bytes:
    return json.dumps(data, separators=(",", ":")).encode()
