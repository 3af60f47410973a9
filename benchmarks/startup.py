"""How long a command takes to start, in processor time, the first time and once its results are cached."""

import os
import statistics
import tempfile
from pathlib import Path

from measuring import finish, heading, report, run_python

_ROUNDS = 7
_IMPORTS = ("-c", "import lark, yaml, jsonschema")
_CHECK = ("-m", "charon", "check", "charon")
_START = "import charon; charon.load({!r}, {}, engine='native').start(1)"
_CHARON = ("-c", _START.format("charon", 4))
_DUEL = ("-c", _START.format("spell_duel", 2))

_RUNS = {
    "importing lark, yaml and jsonschema": _IMPORTS,
    "a first `check charon`": _CHECK,
    "`check charon` again": _CHECK,
    "a first `check charon --games 0`": (*_CHECK, "--games", "0"),
    "a first native start of Charon": _CHARON,
    "a first native start of spell_duel": _DUEL,
    "a second native start of spell_duel": _DUEL,
}
"""In the order in which they run."""
_TARGETS = [
    ("a first `check charon`", "importing lark, yaml and jsonschema", 3),
    ("`check charon` again", "importing lark, yaml and jsonschema", 3),
    ("a first `check charon --games 0`", "importing lark, yaml and jsonschema", 3),
    ("a first native start of Charon", "a first `check charon --games 0`", 5),
    ("a second native start of spell_duel", "a first native start of spell_duel", 0.4),
]


def one_round(cache: Path) -> dict[str, float]:
    os.environ["XDG_CACHE_HOME"] = str(cache)
    return {title: run_python(*words).processor_seconds for title, words in _RUNS.items()}


def main(folder: Path) -> None:
    rounds = [one_round(folder / str(number)) for number in range(_ROUNDS)]
    heading("start-up", "seconds", "against", "ratio")
    for title, baseline, most in _TARGETS:
        seconds = statistics.median(times[title] for times in rounds)
        value = statistics.median(times[title] / times[baseline] for times in rounds)
        report([title, f"{seconds:.2f}", baseline, f"{value:.2f}×"], value, most=most)
    finish()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
