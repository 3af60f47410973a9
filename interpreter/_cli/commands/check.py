"""`charon check` finds the mistakes in rule files."""

from argparse import Namespace

from ... import __version__
from ..._authoring.check.check import Check, Request
from ..._base.diagnostics import as_data
from ..._base.wording import counted
from ..common import emit, settings, variants


def main(options: Namespace) -> int:
    seed = 1 if options.seed is None else options.seed
    check = Check(
        options.paths,
        Request(variants(options), settings(options), options.allow, options.players, options.games, seed),
    )
    found = check.report.diagnostics
    mistakes = [one for one in found if one.severity != "note"]
    notes = [one for one in found if one.severity == "note"]
    errors = sum(one.severity == "error" for one in mistakes)
    if options.format == "json":
        emit({"diagnostics": [as_data(one) for one in mistakes], "notes": [as_data(one) for one in notes]})
    elif options.format == "sarif":
        from ..._authoring.check.formats import sarif

        emit(sarif(check.annotations(), __version__))
    else:
        if options.format == "github":
            from ..._authoring.check.formats import annotation

            for one in check.annotations():
                print(annotation(one))
        else:
            for one in found:
                print(f"{one}\n")
        print(f"Checked {counted(len(check.checked), 'file')}: {_tally(errors, len(mistakes) - errors, len(notes))}.")
        if found and options.format == "text":
            print(f"For an example of a mistake and its fix, run: charon explain {found[0].code}")
    return 1 if errors or (mistakes and options.strict) else 0


def _tally(errors: int, warnings: int, notes: int) -> str:
    tally = f"{counted(errors, 'error')}, {counted(warnings, 'warning')}" if errors or warnings else "no mistakes"
    return f"{tally}, {counted(notes, 'note')}" if notes else tally
