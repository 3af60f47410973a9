"""`charon simulate`."""

from argparse import Namespace

from ..common import Contender
from ..studies import run_study


def main(options: Namespace) -> int:
    return run_study(options, [Contender(options.game, options.game, {})])
