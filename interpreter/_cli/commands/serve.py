"""`charon serve`."""

from argparse import Namespace
from pathlib import Path

from ..._base import extras
from ..._base.termination import tidying_when_terminated
from ..._match.record import read_record
from ..common import player_count, settings, variants


def main(options: Namespace) -> int:
    extras.require("serve", "charon serve", "starlette", "uvicorn", "plotly", "merge3", "platformdirs")
    from ..._authoring.check.finding import game_in
    from ..._ui.workbench.server import serve
    from ..._ui.workbench.workspace import LaunchOptions

    path = Path(options.game) if options.game.endswith(".record") else None
    record = read_record(path) if path else None
    launch = LaunchOptions(
        rules=record.rules if record else game_in(options.game),
        variants=record.variants if record else variants(options),
        allowed=options.allow,
        engine=options.engine,
        players=player_count(options),
        seed=options.seed,
        bots=options.bots,
        params=settings(options),
        record=path,
    )
    with tidying_when_terminated():
        return serve(launch, options.port, opens_browser=not options.no_browser)
