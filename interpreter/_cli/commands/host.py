"""`charon host`."""

import ipaddress
import os
import re
import socket
from argparse import Namespace
from contextlib import suppress
from pathlib import Path

from ..._agents.specs import HUMAN, bot_specs
from ..._api import Game, playable, source_of
from ..._base import extras, output, record_files
from ..._base.diagnostics import RulesError, UsageError
from ..._base.shell import command_line
from ..._base.termination import tidying_when_terminated
from ..._base.wording import listed
from ..._compiler.checked import checked
from ..._match.match import Match
from ..._match.record import Record, fingerprint, read_record
from ..._match.recorder import resume_in_place
from ..._source.merge.files import Files, find
from ..._ui.host.again import carry_over, next_seats
from ..._ui.host.hosted_match import HostedMatch
from ..._ui.host.links import HOST, WATCHERS, Links
from ..._ui.host.summary import summary_lines
from ..._ui.render.text.words import columns
from ..._ui.terminal.screen import say_lines, say_wrapped
from ..common import player_count, settings, variants
from ..matches import new_match, recorded_game

_LOOPBACK = "127.0.0.1"
_EXPOSED = (
    "It listens on {}, so any machine that can reach this one there can connect. Without a link, it gets nothing. The "
    "traffic is not encrypted: whoever can read the network can read the links and the hands. Beyond a home network, "
    "put a proxy with TLS in front."
)
_FOR_A_NEW_GAME = "For a new game at the same links, add --again. For one with new links, add --overwrite."


def _address_in(text: str) -> tuple[str, int]:
    found = re.fullmatch(r"(\[[^]]+\]|[^:]*)(?::([0-9]{1,5}))?", text)
    if not found and text.count(":") > 1:
        return text, 0
    if not found or found[1].isdigit():
        raise UsageError("--listen takes an address and perhaps a port, as in `--listen 0.0.0.0:8000`.")
    return found[1].strip("[]") or _LOOPBACK, int(found[2] or 0)


def _new_match(options: Namespace, path: Path) -> HostedMatch:
    match, record = new_match(options, lambda game: [HUMAN], people=True)
    output.check(path, options.overwrite)
    return HostedMatch(path, record, match)


def _asks_for(options: Namespace, rules: Path, record: Record) -> bool:
    """Whether the flags, as far as they are given, describe the record's game."""

    def spelt(params: dict[str, object]) -> dict[str, str]:
        return {name: str(value).lower() for name, value in params.items()}

    return (
        record.rules.resolve() == rules.resolve()
        and player_count(options) in (None, record.players)
        and (options.seed in (None, record.seed) or bool(record.annotations.earlier))  # it is for the first game
        and spelt(settings(options)) in ({}, spelt(record.params))
        and [one.resolve() for one in variants(options)] in ([], [one.resolve() for one in record.variants])
    )


def _was_hosted(record: Record) -> bool:
    return record.annotations.take_backs is not None


def _refuse_unnamed_code(options: Namespace, record: Record) -> None:
    if own := [name for name in record.seats if ".py" in name and name not in (options.bots or ())]:
        raise UsageError(f"This game has a bot of your own, {own[0]}. To run it, name it again with --bots.")


def _next_match(options: Namespace, rules: Path, path: Path) -> HostedMatch:
    """What the flags do not say is as in the last game."""
    ended = read_record(path)
    if not _was_hosted(ended):
        raise UsageError(f"{path} holds no hosted game. Name another --record, or leave --again out.")
    if not options.bots:
        _refuse_unnamed_code(options, ended)
    wanted = Namespace(**vars(options))
    if player_count(options) in (None, ended.players):
        wanted.players = ended.players
        wanted.bots = options.bots or next_seats(ended)
    if ended.rules.resolve() == rules.resolve():
        wanted.set = options.set or [f"{name}={value}" for name, value in ended.params.items()]
        wanted.variants = options.variants or [str(variant) for variant in ended.variants]
    match, record = new_match(wanted, lambda game: [HUMAN], people=True)
    verdict = ""
    with suppress(UsageError, RulesError):  # the rules may have changed
        _refuse_unnamed_code(options, ended)
        verdict = _replayed(options, path, read_record(path)).verdict()
    carry_over(path, ended, verdict, match)
    return HostedMatch(path, record, match)


def _stored_match(options: Namespace, rules: Path, path: Path) -> HostedMatch:
    record = read_record(path)
    if not (_asks_for(options, rules, record) and _was_hosted(record)):
        advice = _FOR_A_NEW_GAME if _was_hosted(record) else "Name another --record, or add --overwrite."
        raise UsageError(f"{path} is there already, and holds another game. {advice}")
    _refuse_unnamed_code(options, record)
    return _replayed(options, path, record)


def _replayed(options: Namespace, path: Path, record: Record) -> HostedMatch:
    game = recorded_game(record, options)
    match = Match(game, record.seed, bot_specs(record.seats, game, people=True))
    hint = _FOR_A_NEW_GAME
    if not record.result_lines:
        hint += f" To go on under the new rules, write `fingerprint {fingerprint(source_of(game))}` in the record."
    resume_in_place(path, record, match, hint)
    return HostedMatch(path, record, match)


def _own_addresses() -> list[str]:
    """Those that other machines may reach. A home network's come first, before those of containers and tunnels."""
    import ifaddr

    found = [ipaddress.IPv4Address(one.ip) for adapter in ifaddr.get_adapters() for one in adapter.ips if one.is_IPv4]
    usable = [str(one) for one in found if not (one.is_loopback or one.is_link_local)]
    return sorted(usable, key=lambda one: (not one.startswith("192.168."), not one.startswith("10.")))


def _names_for_guests(address: str, listener: socket.socket) -> list[str]:
    if ipaddress.ip_address(listener.getsockname()[0]).is_unspecified:
        return _own_addresses() or [socket.gethostname()]
    return [f"[{address}]" if ":" in address else address]


def main(options: Namespace) -> int:
    extras.require("host", "charon host", "starlette", "uvicorn", "ifaddr", "limits")
    rules = find(options.game)
    if options.url and not re.fullmatch(r"https?://[^\s?#]+", options.url):
        raise UsageError("--url takes the address that guests use, as in `--url https://games.example.org/`.")
    if options.again and options.overwrite:
        raise UsageError("--again keeps the links, and --overwrite makes new ones. Leave one out.")
    path = options.record or Path(f"{rules.stem}.record")
    with tidying_when_terminated(), output.reserving(path):
        _host(options, rules, path)
    return 0


def _host(options: Namespace, rules: Path, path: Path) -> None:
    from ..._ui.host.server import HostServer
    from ..._ui.host.session import HostSession
    from ..._ui.serving import listen

    address, port = _address_in(options.listen or "")
    is_new = options.overwrite or not os.path.lexists(path)
    if is_new:
        hosted = _new_match(options, path)
    else:
        hosted = (_next_match if options.again else _stored_match)(options, rules, path)
    links = Links(path, hosted.match.game.players, is_new)
    listener = listen(address, options.port or port or links.port)
    links.port = listener.getsockname()[1]
    record_files.name_writer(path, links.port)
    if is_new:
        output.write_text(path, hosted.text(), options.overwrite)
    else:
        hosted.store()
    links.store()
    name, *other_names = _names_for_guests(address, listener)
    links.root = (options.url or f"http://{name}:{links.port}").rstrip("/")
    links.is_root_given = bool(options.url)
    recipients = [*(f"p{seat + 1}" for seat in hosted.match.people), WATCHERS, HOST]
    say_lines(columns([[recipient, f"{links.root}/{links.tokens[recipient]}/"] for recipient in recipients], left=2))
    lines = ["Send each player their own link. The host's link takes moves back, seats bots, and starts the next game."]
    if ipaddress.ip_address(listener.getsockname()[0]).is_loopback:
        lines.append("Only this machine can connect, or a proxy on it. For a home network, add --listen 0.0.0.0.")
    else:
        lines.append(_EXPOSED.format(address))
    if other_names and not options.url:
        lines.append(f"Guests on another of this machine's networks put {listed(other_names, 'or')} for {name}.")
    if not (is_new or options.again):
        lines.append(f"This goes on with the game that was stored. {_FOR_A_NEW_GAME}")
    for line in lines:
        say_wrapped(line, hanging=0)
    flag = "--overwrite" if options.overwrite else "--again" if options.again else ""
    again = f"the same command without {flag}" if flag else "the same command"
    print(f"The game is stored in {path}. Ctrl-C stops, and {again} goes on.", flush=True)

    def print_summary() -> None:
        say_lines(["", *summary_lines(hosted)])
        print(f"To open the game at each note: {command_line(['charon', 'serve', str(path)])}", flush=True)

    def read_rules(record: Record) -> Game:
        source = checked(record.rules, record.variants, record.params, Files(options.allow))
        return playable(source, record.players, options.engine)

    with suppress(KeyboardInterrupt):
        HostServer(HostSession(hosted, links, read_rules, print_summary)).run(listener)
    if not hosted.is_over:
        print_summary()
