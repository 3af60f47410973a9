"""`--bots learned`: a bot that is learned once for each set of rules, and kept in the user's cache."""

import os
import sys
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from .._api import Game, machine_of
from .._base import output
from .._base.cores import local_cores
from .._base.diagnostics import UsageError
from .._base.wording import printable
from .bot_file import parse_bot
from .league.league import USUAL_SECONDS, LeagueConfig, learn


def _folder() -> Path:
    home = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA") or os.path.expanduser("~/.cache")
    return Path(home, "charon", "bots")


@lru_cache(maxsize=8)
def kept_or_learned(game: Game) -> bytes:
    path = _folder() / f"{machine_of(game).fingerprint}.bot"
    with suppress(OSError, UsageError):
        parse_bot(str(path), content := path.read_bytes())
        return content
    print(printable(f"charon: Learning {game.name} for {USUAL_SECONDS} seconds, into {path}"), file=sys.stderr)
    outcome = learn(game, LeagueConfig(seconds=USUAL_SECONDS, jobs=local_cores()))
    if outcome.was_interrupted:  # half a bot must not pass for a whole one next time
        raise KeyboardInterrupt
    content = outcome.bot_file().text().encode()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        output.write_bytes(path, content, overwrite=True)
    except (OSError, UsageError):
        print(printable(f"charon: {path} cannot be written, so the bot is not kept."), file=sys.stderr)
    return content
