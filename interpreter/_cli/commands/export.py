"""`charon export` writes a kind's items as a sheet."""

import sys
from argparse import Namespace

from ..._authoring.variants.export import EXPORT_SUFFIXES, sheet_bytes, sheet_of
from ..._authoring.variants.old_sheet import refuse_to_lose
from ..._base import output
from ..._base.diagnostics import UsageError
from ..._base.wording import listed
from ..._ui.terminal.screen import say
from ..common import checked_rules


def main(options: Namespace) -> int:
    suffix = options.output.suffix.lower() if options.output else ".csv"
    if suffix not in EXPORT_SUFFIXES:
        raise UsageError(f"--output takes a file that ends in {listed(EXPORT_SUFFIXES, 'or')}.")
    rows = sheet_of(checked_rules(options, options.game), options.kind)
    with output.naming(options.output):
        data = sheet_bytes(rows, suffix)
    if options.output:
        output.check(options.output, options.overwrite)
        refuse_to_lose(options.output, rows)
        output.write_bytes(options.output, data, options.overwrite)
        say(f"Wrote {len(rows) - 1} items to {options.output}.")
    else:
        sys.stdout.write(data.decode().replace("\r\n", "\n"))
    return 0
