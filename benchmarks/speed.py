"""Speed against OpenSpiel, on one core, with uniformly random complete games.

Name a part to run only that: bundled or boards.
"""

import random
import statistics
import sys
import tempfile
from pathlib import Path

import open_spiel.python.games  # noqa: F401  (registers python_tic_tac_toe)
import pyspiel
import yaml
from measuring import Work, finish, heading, playouts, python_loop, rates, report

import charon

GAMES = ("tic_tac_toe", "connect_four", "hex", "mancala", "pig", "leduc_poker", "hearts")
BOARDS = {"othello": 6, "breakthrough": 4, "chess": 3, "go": 1}
SPELLINGS = {"breakthrough_lists": 6, "breakthrough_adding": None}
"""The spellings that have a target of their own, or none."""
ROOT = Path(__file__).parent.parent


def their_playouts(name: str) -> Work:
    """Two simulations of n rollouts each, from the first decision."""
    game = pyspiel.load_game(name)
    state = game.new_initial_state()
    while state.is_chance_node():
        state.apply_action(state.chance_outcomes()[-1][0])

    def work(n: int) -> None:
        evaluator = pyspiel.RandomRolloutEvaluator(max(1, n // 2), 1)
        pyspiel.MCTSBot(game, evaluator, 2.0, 2, 1000, False, 1, False).step(state)

    return work


def their_loop(name: str) -> Work:
    """Every draw in these games is uniform, so the same loop serves for draws."""
    game = pyspiel.load_game(name)

    def work(n: int) -> None:
        choice = random.Random(1).choice
        for _ in range(n):
            state = game.new_initial_state()
            while not state.is_terminal():
                state.apply_action(choice(state.legal_actions()))

    return work


def their_hearts() -> Work:
    """As OpenSpiel's examples play from Python: each draw is sampled from its probabilities."""
    game = pyspiel.load_game("hearts")

    def work(n: int) -> None:
        stream = random.Random(1)
        for _ in range(n):
            state = game.new_initial_state()
            while not state.is_terminal():
                if state.is_chance_node():
                    state.apply_action(stream.choices(*zip(*state.chance_outcomes(), strict=True))[0])
                else:
                    state.apply_action(stream.choice(state.legal_actions()))

    return work


def row(title: str, ours: Work, theirs: Work, least: float | None) -> float:
    mine, other = rates(ours, theirs)
    report([title, f"{mine:,.0f}", f"{other:,.0f}", f"{mine / other:.2f}×"], mine / other, least)
    return mine / other


def copies() -> tuple[Work, Work]:
    ours = charon.load("charon", 4, engine="native").start(1)
    theirs = pyspiel.load_game("hearts").new_initial_state()
    for _ in range(80):
        ours.apply(ours.legal_moves()[0])
        theirs.apply_action(theirs.legal_actions()[0])
    return lambda n: [ours.copy() and None for _ in range(n)], lambda n: [theirs.clone() and None for _ in range(n)]


def of_boards() -> None:
    """As the examples have them, and as the drafts in the tests spell them."""
    heading("work", "ours, a second", "OpenSpiel", "ratio")
    folder = Path(tempfile.mkdtemp(prefix="charon-speed-"))
    for name, least in BOARDS.items():
        example = ROOT / ("rules" if name == "chess" else "examples") / f"{name}.yaml"
        paths = [example]
        for draft in sorted((ROOT / "tests/data/spellings").glob(f"{name}_*.yaml")):
            rules = yaml.safe_load(example.read_text()) | yaml.safe_load(draft.read_text())
            paths.append(folder / draft.name)
            paths[-1].write_text(yaml.safe_dump(rules, sort_keys=False))
        for path in paths:
            ours = playouts(charon.load(path, engine="native"))
            row(f"{path.stem}, native playouts", ours, their_playouts(name), SPELLINGS.get(path.stem, least))


def of_bundled_games() -> None:
    heading("work", "ours, a second", "OpenSpiel", "ratio")
    native = {name: charon.load(name, engine="native") for name in GAMES}
    ratios = [row(f"{name}, native playouts", playouts(native[name]), their_playouts(name), 0.7) for name in GAMES]
    mean = statistics.geometric_mean(ratios)
    report(["native playouts, geometric mean", "", "", f"{mean:.2f}×"], mean, 2)
    for name in GAMES:
        row(f"{name}, native, from a Python loop", python_loop(native[name]), their_loop(name), 0.5)
    in_python = charon.load("tic_tac_toe", engine="python")
    row(
        "tic_tac_toe, Python engine, against python_tic_tac_toe",
        python_loop(in_python),
        their_loop("python_tic_tac_toe"),
        2,
    )
    hearts = their_hearts()
    row(
        "Charon for 4, native playouts, against hearts from Python",
        playouts(charon.load("charon", 4, engine="native")),
        hearts,
        5,
    )
    row(
        "Charon for 4, Python engine, against the same",
        python_loop(charon.load("charon", 4, engine="python")),
        hearts,
        0.2,
    )
    row("Charon, native `copy()`, against `clone()` in hearts", *copies(), 1)


PARTS = {"bundled": of_bundled_games, "boards": of_boards}

if __name__ == "__main__":
    for part in [name for name in sys.argv[1:2] if name in PARTS] or PARTS:
        PARTS[part]()
    finish()
