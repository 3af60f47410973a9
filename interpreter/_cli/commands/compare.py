"""`charon compare`."""

from argparse import Namespace

from ..._base.diagnostics import UsageError
from ..common import contenders_of
from ..studies import run_study


def main(options: Namespace) -> int:
    if not options.sweep and len(options.rules) < 2:
        raise UsageError("Name two games or more, or one and a --sweep.")
    return run_study(options, contenders_of(options))
