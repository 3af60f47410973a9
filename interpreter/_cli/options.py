"""The command line's flags and help. The manual's page on the commands is made from this."""

import argparse
import re
from pathlib import Path
from typing import Any, NoReturn

from .. import __version__
from .._agents.registry import EXAMPLES
from .._base.diagnostics import UsageError
from .._base.wording import closest

_EXAMPLES = """\
examples:
  charon run charon --players 4             watch bots play a game
  charon play tic_tac_toe                   play against a bot
  charon new my_game                        start a game of your own
  charon new my_game --cards cards.xlsx     start one from your card list
  charon new longer --from charon           start a variant
  charon check my_game                      find mistakes
  charon simulate charon --players 4        see who wins, and what gets chosen
  charon balance charon --players 4         find what is unfair between strong bots
  charon learn charon --output strong.bot   make a bot that has taught itself
  charon serve charon                       play and edit in the browser
  charon host charon --players 3            play with friends, each in their own browser
  charon print charon --output kit.pdf      make a prototype to cut out

exit status: 0 all is well, 1 the rules or their tests are wrong, 2 the command was misused"""


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options, allow_abbrev=False, formatter_class=argparse.RawDescriptionHelpFormatter)

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message[0].upper()}{message[1:]}. See `{self.prog} --help`.")


def _count(least: int) -> Any:
    def number(text: str) -> int:
        if not (text.isascii() and text.isdigit() and len(text) < 19 and int(text) >= least):
            raise argparse.ArgumentTypeError(f"it takes a whole number of {least} or more, not `{text}`")
        return int(text)

    return number


def _whole(text: str) -> int:
    try:
        return int(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"it takes a whole number, not `{text}`") from None


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",")]


_CARD_SIZES = {"poker": (63, 88), "bridge": (56, 87), "mini": (41, 63), "tarot": (70, 120)}
_LEAST_CARD_SIDE, _MOST_CARD_SIDE, _MOST_BLEED = 20, 300, 10
_LENGTH = r"\s*([0-9]{1,4}(?:[.,][0-9]{1,4})?|[.,][0-9]{1,4})\s*(mm|cm|in|\"|)\s*"
_MILLIMETRES = {"": 1, "mm": 1, "cm": 10, "in": 25.4, '"': 25.4}


def _in_millimetres(number: str, unit: str) -> float:
    return round(float(number.replace(",", ".")) * _MILLIMETRES[unit], 3)


def _card_size(text: str) -> tuple[float, float]:
    if size := _CARD_SIZES.get(text.strip().lower()):
        return size
    if not (found := re.fullmatch(f"{_LENGTH}[x×х*]{_LENGTH}", text.lower())):
        raise argparse.ArgumentTypeError(
            f"it takes a width and a height, such as 70x70 or 2.5x3.5in, or {', '.join(_CARD_SIZES)}; not `{text}`"
        )
    size_given = _in_millimetres(found[1], found[2] or found[4]), _in_millimetres(found[3], found[4] or found[2])
    if min(size_given) < _LEAST_CARD_SIDE or max(size_given) > _MOST_CARD_SIDE:
        raise argparse.ArgumentTypeError(
            f"each side is from {_LEAST_CARD_SIDE} to {_MOST_CARD_SIDE} mm, not `{text}`. Inches are written 2.5x3.5in"
        )
    return size_given


def _bleed(text: str) -> float:
    found = re.fullmatch(_LENGTH, text.lower())
    if not found or (bleed := _in_millimetres(found[1], found[2])) > _MOST_BLEED:
        raise argparse.ArgumentTypeError(f"it takes 0 to {_MOST_BLEED} mm, such as 3 or 0.125in, not `{text}`")
    return bleed


_FLAGS: dict[str, dict[str, Any]] = {
    "--players": {"type": _whole, "metavar": "N", "help": "the player count (default: one for each bot, or the least)"},
    "--seed": {"type": _whole, "metavar": "N", "help": "the same seed gives the same games"},
    "--set": {
        "action": "append",
        "default": [],
        "metavar": "NAME=VALUE",
        "help": "change a parameter, or an item's field: ITEM.FIELD=VALUE",
    },
    "--with": {
        "action": "append",
        "default": [],
        "dest": "variants",
        "metavar": "VARIANT",
        "help": "apply a variant too",
    },
    "--allow": {
        "action": "append",
        "default": [],
        "type": Path,
        "metavar": "FOLDER",
        "help": "let the rules read files there",
    },
    "--engine": {"choices": ["python", "native"], "help": "default: the one that finishes sooner"},
    "--bots": {
        "type": _names,
        "metavar": "A,B,...",
        "help": f"one for each seat, or one for all: {', '.join(EXAMPLES)}, a strategy, learned, FILE.bot "
        "or FILE.py:Class",
    },
    "--quiet": {"action": "store_true", "help": "print only the result"},
    "--seat": {"type": str, "metavar": "SEAT", "help": "tell only what this seat saw, such as p2"},
    "--record": {"type": Path, "metavar": "FILE", "help": "save the game as it goes"},
    "--overwrite": {"action": "store_true", "help": "replace an output file that is there; a record is moved aside"},
    "--jobs": {"type": _count(1), "metavar": "N", "help": "processes to use (default: one a core)"},
    "--cluster": {"metavar": "ADDRESS", "help": "play on a Dask cluster"},
    "--require": {
        "action": "append",
        "default": [],
        "metavar": "RULE",
        "help": 'fail unless it holds, such as "order_wins <= 30%%"',
    },
    "--csv": {"type": Path, "metavar": "FILE", "help": "write a row for each game"},
    "--html": {"type": Path, "metavar": "FILE", "help": "write a report with charts"},
}
_RULES = "--set --with --allow"
_PLAYS = f"--players --seed {_RULES} --engine"
_STUDY = f"{_PLAYS} --bots --jobs --cluster --require --csv --html --overwrite"
_GAME: dict[str, Any] = {"metavar": "GAME", "help": "a rule file, or a bundled game's name"}


def _length(sub: argparse.ArgumentParser, seconds: str, games: str) -> None:
    length = sub.add_mutually_exclusive_group()
    length.add_argument("--seconds", type=_count(1), metavar="N", help=seconds)
    length.add_argument("--games", type=_count(1), metavar="N", help=f"{games}, for a run that can be repeated")


def parser() -> tuple[argparse.ArgumentParser, dict[str, argparse.ArgumentParser]]:
    top = _Parser(
        prog="charon",
        description="Check, play and measure board games that are written as rule files.",
        epilog=_EXAMPLES,
    )
    top.add_argument("--version", action="version", version=f"charon {__version__}")
    commands = top.add_subparsers(dest="command", metavar="COMMAND", title="commands")

    def command(name: str, summary: str, example: str, flags: str = "", formats: str = "") -> argparse.ArgumentParser:
        description = f"{summary[0].upper()}{summary[1:]}."
        sub = commands.add_parser(
            name, help=summary, description=description, epilog=f"example:\n  charon {name} {example}".rstrip()
        )
        for flag in flags.split():
            sub.add_argument(flag, **_FLAGS[flag])
        if formats:
            sub.add_argument("--format", choices=["text", *formats.split()], default="text", help="default: text")
        return sub

    sub = command(
        "run",
        "watch bots play one game",
        "hearts --bots mcts:50",
        f"{_PLAYS} --bots --quiet --seat --record --overwrite",
        "json",
    )
    sub.add_argument("game", **_GAME)
    sub = command("play", "play in the terminal", "hex --bots human,mcts:1s", f"{_PLAYS} --bots --record --overwrite")
    sub.add_argument("game", nargs="?", **_GAME)
    sub.add_argument("--resume", type=Path, metavar="FILE", help="go on from a record")
    sub = command(
        "replay",
        "repeat a recorded game",
        "game.record --to 40 --seat p2",
        "--allow --engine --quiet --seat --overwrite",
        "json",
    )
    sub.add_argument("record", type=Path, metavar="FILE", help="a record")
    sub.add_argument("--to", type=_count(0), metavar="N", help="stop after this many moves and draws")
    sub.add_argument("--rules", metavar="GAME", help="replay it under other rules")
    sub.add_argument("--as-test", type=Path, metavar="FILE", help="write it as a rule test")
    sub = command("serve", "play and edit in the browser", "my_game/my_game.yaml", f"{_PLAYS} --bots")
    sub.add_argument("game", metavar="GAME", help="a rule file, its folder, a bundled game's name, or a record")
    sub.add_argument("--port", type=_count(0), default=0, metavar="N", help="default: the last, or any that is free")
    sub.add_argument("--no-browser", action="store_true", help="only print the address")
    sub = command(
        "host",
        "play with friends, each in their own browser",
        "charon --bots human,human,random --listen 0.0.0.0",
        f"{_PLAYS} --bots --overwrite",
    )
    sub.add_argument("game", **_GAME)
    sub.add_argument("--record", type=Path, metavar="FILE", help="where the game is stored (default: GAME.record)")
    sub.add_argument(
        "--again", action="store_true", help="start the next game, at the same links and with the same names"
    )
    sub.add_argument("--listen", metavar="ADDRESS", help="such as 0.0.0.0 or 0.0.0.0:8000 (default: this machine only)")
    sub.add_argument("--port", type=_count(0), default=0, metavar="N", help="default: the last, or any that is free")
    sub.add_argument("--url", metavar="URL", help="the address that guests use, behind a proxy")
    sub = command(
        "print",
        "make a prototype, for paper or a virtual tabletop",
        "charon --players 4 --output kit.pdf",
        f"--seed {_RULES} --overwrite",
        "json",
    )
    sub.add_argument("game", **_GAME)
    sub.add_argument("--players", type=_whole, metavar="N", help="the player count (default: the most)")
    sub.add_argument(
        "--output",
        type=Path,
        required=True,
        metavar="FILE",
        help="a .pdf file, a .png file for image sheets, a .vtt file, or a folder for Tabletop Simulator",
    )
    sub.add_argument(
        "--for",
        dest="tabletop",
        choices=["tts", "vtt"],
        type=str.lower,
        help="export to Tabletop Simulator or to VirtualTabletop",
    )
    sub.add_argument("--paper", choices=["a4", "letter"], type=str.lower, default="a4", help="default: a4")
    sub.add_argument(
        "--size",
        type=_card_size,
        default="poker",
        metavar="WxH",
        help="of the cards, in mm, such as 70x70; or poker (the default), bridge, mini or tarot",
    )
    sub.add_argument(
        "--bleed", type=_bleed, default=0, metavar="MM", help="print this far beyond each card's cut (default: 0)"
    )
    sub.add_argument("--backs", action="store_true", help="lay the PDF out for printing on both sides, with the backs")
    sub.add_argument("--changed-from", metavar="BASE", help="only the cards that differ from that game's")
    sub = command(
        "check", "find the mistakes in rule files", "--strict rules/", f"--players --seed {_RULES}", "json sarif github"
    )
    sub.add_argument("paths", nargs="+", metavar="PATH", help="files, folders or bundled games")
    sub.add_argument(
        "--games", type=_count(0), default=2, metavar="N", help="games to play at each player count (default: 2)"
    )
    sub.add_argument("--strict", action="store_true", help="fail on warnings too")
    sub = command("test", "run rule tests", "charon --coverage", "--allow --overwrite", "json")
    sub.add_argument(
        "paths", nargs="*", default=["."], metavar="PATH", help="test files, folders or games (default: this folder)"
    )
    sub.add_argument("--coverage", action="store_true", help="list the lines of the rules that never ran")
    sub.add_argument("--junit", type=Path, metavar="FILE", help="write the results as JUnit XML")
    command("explain", "explain a message's code", "unquoted-text").add_argument(
        "code", nargs="?", metavar="CODE", help="default: list them all"
    )
    for name, summary, example in (
        ("simulate", "play many games and report on balance", "charon --players 4 --html report.html"),
        ("compare", "play variants on the same seeds", "pig --sweep goal=50,100"),
    ):
        sub = command(name, summary, example, _STUDY, "json")
        sub.add_argument("--games", type=_count(1), default=1000, metavar="N", help="games to play (default: 1000)")
    commands.choices["simulate"].add_argument("game", **_GAME)
    thorough = f"--players --seed {_RULES} --jobs --cluster --overwrite"
    sub = command(
        "balance",
        "find what is unfair, with bots that learn the game",
        "charon --players 4 --html report.html",
        f"{thorough} --require --html",
        "json",
    )
    _length(sub, "how long to take (default: 300 for each game)", "games to learn from and to play, in all")
    sub.add_argument(
        "--keep", type=Path, metavar="FOLDER", help="write the bots, and a record for each plan and combination"
    )
    for sub in (commands.choices["compare"], commands.choices["balance"]):
        sub.add_argument("rules", nargs="+", metavar="GAME", help="the base game, and then its variants")
        sub.add_argument(
            "--sweep",
            metavar="NAME=A..B",
            help="compare the values of a parameter or an item's field: a range, or a list with commas",
        )
    sub = command(
        "tune",
        "search for values that meet your goals",
        'my_game --vary start_coins=0..6 --goal "order_wins <= 53%" --output fair.yaml',
        thorough,
        "json",
    )
    sub.add_argument("game", **_GAME)
    sub.add_argument(
        "--vary",
        action="append",
        required=True,
        metavar="NAME=LO..HI",
        help="a parameter or an item's field that may change",
    )
    sub.add_argument(
        "--goal",
        action="append",
        required=True,
        metavar="RULE",
        help='as for --require, or "ITEM is fair", or "worth(ITEM) <= 3%%"',
    )
    sub.add_argument("--output", type=Path, required=True, metavar="FILE", help="where to write the variant")
    _length(sub, "how long to take (default: 300)", "games to learn from and to play, in all")
    sub = command(
        "learn",
        "make a bot that teaches itself the game",
        "charon --players 4 --output strong.bot",
        f"--players --seed {_RULES} --cluster --overwrite",
        "json",
    )
    sub.add_argument("game", **_GAME)
    sub.add_argument("--output", type=Path, required=True, metavar="FILE.bot", help="where to write the bot")
    _length(sub, "how long to practise (default: 60)", "games to practise")
    sub.add_argument("--from", dest="start", metavar="FILE.bot", help="go on from this bot")
    sub.add_argument("--jobs", type=_count(1), metavar="N", help="cores to use (default: all, up to 16)")
    sub = command("new", "start a game or a variant", "longer --from charon")
    sub.add_argument("name", metavar="NAME", help="the folder to make")
    sub.add_argument("--from", dest="base", metavar="GAME", help="start a variant of this game")
    sub.add_argument(
        "--cards", type=Path, metavar="FILE", help="start from a card list: a .csv, .tsv, .xlsx, .ods or .xls file"
    )
    sub.add_argument(
        "--answer",
        action="append",
        default=[],
        metavar="TOPIC=ANSWER",
        help="answer a question about the card list, as in copies=Num; may be repeated",
    )
    sub = command("show", "print the merged rules as one file", "charon --params", _RULES, "json")
    sub.add_argument("game", **_GAME)
    instead = sub.add_mutually_exclusive_group()
    instead.add_argument("--params", action="store_true", help="list the parameters instead")
    instead.add_argument("--ir", action="store_true", help="print the compiled program instead")
    sub.add_argument("--players", type=_whole, metavar="N", help="the player count for --ir (default: the least)")
    sub = command("diff", "say what differs between two games", "charon charon_short", _RULES, "json markdown")
    sub.add_argument("base", **_GAME)
    sub.add_argument(
        "game", nargs="?", metavar="OTHER", help="default: the first, with --set and --with, which apply to this one"
    )
    sub = command(
        "export", "write a kind's items as a sheet", "charon card --output cards.csv", "--with --allow --overwrite"
    )
    sub.add_argument("game", **_GAME)
    sub.add_argument("kind", metavar="KIND", help="such as card")
    sub.add_argument(
        "--output", type=Path, metavar="FILE", help="a .csv, .tsv or .xlsx file (default: CSV on standard output)"
    )
    command("games", "list the bundled games and variants", "", formats="json")
    command("schema", "print the JSON Schema of rule files", "").add_argument(
        "--tests", action="store_true", help="of rule tests instead"
    )
    command("lsp", "run the language server for an editor", "").add_argument(
        "--stdio", action="store_true", help="the default, which some editors name"
    )
    return top, dict(commands.choices)


def parse(argv: list[str]) -> argparse.Namespace:
    top, commands = parser()
    if argv and argv[0] not in commands and not argv[0].startswith("-"):
        guess = closest(argv[0], commands)
        hint = f"Did you mean `{guess}`? " if guess else ""
        raise UsageError(f"There is no command `{argv[0]}`. {hint}The commands are: {', '.join(commands)}.")
    if not argv or argv[0] not in commands:
        top.parse_args(argv or ["--help"])
        top.error("name a command")
    sub = commands[argv[0]]
    options, unknown = sub.parse_known_intermixed_args(argv[1:], argparse.Namespace(command=argv[0]))
    if unknown:
        guess = closest(unknown[0].partition("=")[0], [flag for one in sub._actions for flag in one.option_strings])
        sub.error(f"`{unknown[0]}` has no meaning here{f': did you mean `{guess}`?' if guess else ''}".rstrip("?"))
    return options
