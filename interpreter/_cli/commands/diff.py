"""`charon diff` says what differs between two games."""

from argparse import Namespace

from ..._authoring.variants import diff as rule_diff
from ..._base.diagnostics import UsageError
from ..._compiler.checked import checked
from ..._source.merge.files import Files, find
from ..._ui.terminal.screen import say_lines
from ..common import checked_rules, emit


def main(options: Namespace) -> int:
    if not (options.game or options.set or options.variants):
        raise UsageError("Name two games, as in `charon diff charon my_variant.yaml`.")
    base = checked(find(options.base), files=Files(options.allow))
    found = rule_diff.differences(base, checked_rules(options, options.game or options.base))
    if options.format == "json":
        emit({"differences": [one._asdict() for one in found]})
    else:
        say_lines((rule_diff.as_markdown if options.format == "markdown" else rule_diff.as_text)(found))
    return 0
