"""`charon explain` explains a diagnostic's code."""

from argparse import Namespace

from ..._authoring.check.codes import codes, explanation


def main(options: Namespace) -> int:
    summaries = (f"{name:<18} {code.says.partition('. ')[0].rstrip('.')}." for name, code in codes().items())
    print(explanation(options.code.strip("[]")) if options.code else "\n".join(summaries))
    return 0
