"""`host`."""

import asyncio
import ipaddress
import os
import re
import socket
from argparse import Namespace
from contextlib import suppress
from pathlib import Path

from .._api import Game, source_of
from .._base import extras, output
from .._base.chance import fresh_seed
from .._base.diagnostics import UsageError
from .._base.shell import command_line
from .._bots.own import HUMAN, entrants
from .._compiler.checked import checked
from .._source.merge.files import Files, find
from .._tools.host.debrief import debrief
from .._tools.host.links import HOST, WATCHERS, Links
from .._tools.host.party import Party
from .._tools.terminal.record import Record, fingerprint, read_record
from .._tools.terminal.screen import say_lines, say_wrapped
from .._tools.words.words import columns
from .common import checked_rules, player_count, settings, variants

_LOOPBACK = "127.0.0.1"
_EXPOSED = (
    "It listens on {}, so any machine that can reach this one there can connect. Without a link, it gets nothing. The "
    "traffic is not encrypted: whoever can read the network can read the links and the hands. Beyond a home network, "
    "put a proxy with TLS in front."
)
_FOR_A_NEW_GAME = "For a new game, name another --record, or add --overwrite."


def _address_in(text: str) -> tuple[str, int]:
    found = re.fullmatch(r"(\[[^]]+\]|[^:]*)(?::([0-9]{1,5}))?", text)
    if not found and text.count(":") > 1:
        return text, 0
    if not found or found[1].isdigit():
        raise UsageError("--listen takes an address and perhaps a port, as in `--listen 0.0.0.0:8000`.")
    return found[1].strip("[]") or _LOOPBACK, int(found[2] or 0)


def _new_party(options: Namespace, rules: Path, path: Path) -> Party:
    game = Game(checked_rules(options, options.game), player_count(options), options.engine)
    seats, seed = entrants(options.bots or [HUMAN], game, people=True), options.seed
    output.check(path, options.overwrite)
    seed = fresh_seed() if seed is None else seed
    record = Record(rules, variants(options), fingerprint(source_of(game)), game.players, seed, settings(options), [])
    return Party(path, record, game, seats, "")


def _stored_party(options: Namespace, rules: Path, path: Path) -> Party:
    record, text = read_record(path), path.read_text(encoding="utf-8", errors="replace")
    given = {name: str(value).lower() for name, value in settings(options).items()}
    same = [record.rules.resolve() == rules.resolve(), player_count(options) in (None, record.players)]
    same.append(options.seed in (None, record.seed))
    same.append(not given or given == {name: str(value).lower() for name, value in record.params.items()})
    same.append([one.resolve() for one in variants(options)] in ([], [one.resolve() for one in record.variants]))
    if not all(same) or "\n# take_backs " not in text:
        raise UsageError(f"{path} is there already, and holds another game. {_FOR_A_NEW_GAME}")
    if own := [name for name in record.bots if ".py" in name and name not in (options.bots or ())]:
        raise UsageError(f"This game has a bot of your own, {own[0]}. To run it, name it again with --bots.")
    source = checked(record.rules, record.variants, record.params, Files(options.allow))
    game = Game(source, record.players, options.engine)
    return Party(path, record, game, entrants(record.bots, game, people=True), text)


def _name_for_guests(address: str) -> str:
    if address in ("0.0.0.0", "::"):
        with suppress(OSError):
            if not ipaddress.ip_address(own := socket.gethostbyname(socket.gethostname())).is_loopback:
                return own
        return socket.gethostname()
    return f"[{address}]" if ":" in address else address


def host(options: Namespace) -> int:
    extras.require("host", "charon host", "starlette", "uvicorn")
    from .._tools.host.server import Host
    from .._tools.table.serving import listen

    (address, port), rules = _address_in(options.listen or ""), find(options.game)
    if options.url and not re.fullmatch(r"https?://\S+", options.url):
        raise UsageError("--url takes the address that guests use, as in `--url https://games.example.org/`.")
    path = options.record or Path(f"{rules.stem}.record")
    is_new = options.overwrite or not os.path.lexists(path)
    party = (_new_party if is_new else _stored_party)(options, rules, path)
    links = Links(path, party.match.game.players, is_new)
    listener = listen(address, options.port or port or links.port)
    links.port = listener.getsockname()[1]
    party.store()
    links.store()
    root = (options.url or f"http://{_name_for_guests(address)}:{links.port}").rstrip("/")
    holders = [*(f"p{seat + 1}" for seat in party.people), WATCHERS, HOST]
    say_lines(columns([[holder, f"{root}/{links.tokens[holder]}/"] for holder in holders], left=2))
    lines = ["Send each player their own link. The host's link withdraws links, and hands seats to bots."]
    if ipaddress.ip_address(listener.getsockname()[0]).is_loopback:
        lines.append("Only this machine can connect, or a proxy on it. For a home network, add --listen 0.0.0.0.")
    else:
        lines.append(_EXPOSED.format(address))
    for line in lines + [f"This goes on with the game that was stored. {_FOR_A_NEW_GAME}"] * (not is_new):
        say_wrapped(line, hanging=0)
    print(f"The game is stored in {path}. Ctrl-C stops, and the same command goes on.", flush=True)

    def sum_up() -> None:
        say_lines(["", *debrief(party)])
        print(f"To open the game at each note: {command_line(['charon', 'serve', str(path)])}", flush=True)

    with suppress(KeyboardInterrupt):
        asyncio.run(Host(party, links, sum_up).run(listener))
    if not party.match.state.over:
        sum_up()
    return 0
