"""`new`, `show`, `diff`, `export` and `games`."""

import sys
from argparse import Namespace

from .._base import output
from .._base.diagnostics import UsageError
from .._base.shell import command_line
from .._base.wording import counted, listed
from .._compiler.checked import checked
from .._source.merge.files import BUNDLED, Files, bundled, find
from .._source.read.sheets import SUFFIXES
from .._tools.new.project import start_project
from .._tools.terminal.screen import say, say_lines
from .._tools.variants import diff as rule_diff
from .._tools.variants.export import sheet_bytes, sheet_of
from .._tools.variants.old_sheet import refuse_to_lose
from .._tools.variants.show import as_yaml, flat, merged, param_rows
from .._tools.words.words import columns
from .common import checked_rules, emit


def new(options: Namespace) -> int:
    if options.base and options.cards:
        raise UsageError("Give --from or --cards, not both. In a variant, write `items: {from: FILE}` under the kind.")
    paths, doubts = start_project(options.name, find(options.base) if options.base else None, options.cards)
    say_lines(f"Wrote {path}" for path in paths)
    if options.cards:
        items = checked(paths[0]).rules.kinds["card"].items
        copies = counted(sum(item.copies for item in items), "card")
        say(f"\nThe sheet gives {copies}, {len(items):,} of them different. {paths[0]} has a comment on each guess.")
        say_lines(f"  Check this one first. {doubt}." for doubt in doubts)
        if (copy := paths[0].parent / options.cards.name) in paths:
            say(f"The game reads the copy, {copy}: make your changes there.")
    say("\nTry:")
    for command, path in (
        ("run", paths[0]),
        ("serve", paths[0]),
        ("check", paths[0].parent),
        ("test", paths[0].parent),
    ):
        say(f"  {command_line(['charon', command, str(path)])}")
    return 0


def show(options: Namespace) -> int:
    source = checked_rules(options, options.game)
    rules, params = source.rules, source.params
    if options.format == "json":
        emit({"params": param_rows(rules)} if options.params else merged(source, list(params)))
    elif options.params:
        rows = [
            [row["name"], flat(row["value"]), row["takes"].removeprefix("a whole number of "), row["doc"]]
            for row in param_rows(rules)
        ]
        say_lines(
            columns([["parameter", "value", "takes", "meaning"], *rows], left=4)
            if rows
            else ["The game has no parameters."]
        )
    else:
        print(as_yaml(merged(source, list(params))), end="")
    return 0


def diff(options: Namespace) -> int:
    if not (options.game or options.set or options.variants):
        raise UsageError("Name two games, as in `charon diff charon my_variant.yaml`.")
    base = checked(find(options.base), files=Files(options.allow))
    found = rule_diff.differences(base, checked_rules(options, options.game or options.base))
    if options.format == "json":
        emit({"differences": [one._asdict() for one in found]})
    else:
        say_lines((rule_diff.as_markdown if options.format == "markdown" else rule_diff.as_text)(found))
    return 0


def export(options: Namespace) -> int:
    suffix = options.output.suffix.lower() if options.output else ".csv"
    if suffix not in SUFFIXES:
        raise UsageError(f"--output takes a file that ends in {listed(SUFFIXES, 'or')}.")
    rows = sheet_of(checked_rules(options, options.game), options.kind)
    data = sheet_bytes(rows, suffix)
    if options.output:
        output.check(options.output, options.overwrite)
        refuse_to_lose(options.output, rows)
        output.write_bytes(options.output, data, options.overwrite)
        say(f"Wrote {len(rows) - 1} items to {options.output}.")
    else:
        sys.stdout.write(data.decode().replace("\r\n", "\n"))
    return 0


def games(options: Namespace) -> int:
    rows = []
    for folder in (BUNDLED, BUNDLED / "variants"):
        for name, path in bundled(folder).items():
            document = checked(path).document
            texts = {key: document.text(key) for key in ("players", "doc", "credit")}
            rows.append({"name": name, "title": document.text("name"), "is_variant": folder != BUNDLED, **texts})
    if options.format == "json":
        emit({"games": rows})
        return 0
    for is_variant, heading, last in ((False, "game", "doc"), (True, "variant", "title")):
        table = [
            [str(row[key]) for key in ("name", "players", last)] for row in rows if row["is_variant"] == is_variant
        ]
        say_lines([""] * is_variant + columns([[heading, "players", ""], *table], left=3))
    return 0
