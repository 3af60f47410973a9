"""How well the bots play, with 95% intervals. A draw counts as half a point."""

import json
import subprocess
import sys
import time

import pyspiel
from measuring import finish, heading, rates, report
from speed import their_hearts

import charon
from charon._agents.specs import BotSpec
from charon._study.running.batch import Study, play_batch
from charon._study.statistics import wilson_interval

BEST_SEARCH = "mcts:400:steady"


def share(title: str, points: float, games: int, least: float) -> None:
    value, low, high = wilson_interval(points, games)
    report([title, str(games), f"{value:.1%} ({low:.1%} to {high:.1%})"], 100 * value, least, unit="%")


def against_openspiel(games: int, playouts: int, is_timed: bool) -> float:
    """When timed, our bot gets the mean time that theirs has taken for a move so far."""
    ours, theirs, points, spent = (
        charon.load("connect_four", engine="native"),
        pyspiel.load_game("connect_four"),
        0.0,
        [],
    )
    for seed in range(games):
        rival = pyspiel.MCTSBot(theirs, pyspiel.RandomRolloutEvaluator(1, seed), 2.0, playouts, 1000, True, seed, False)
        state, mirror, seat = ours.start(seed), theirs.new_initial_state(), 1 - seed % 2
        while not state.over:
            if state.player == seat:
                name = f"mcts:{sum(spent) / len(spent):.5f}s" if is_timed else f"mcts:{playouts}"
                column = (
                    int(charon.bot(name, 100 * seed + mirror.move_number()).choose(state.observe(seat)).arguments[0])
                    - 1
                )
            else:
                began, column = time.perf_counter(), rival.step(mirror)
                spent.append(time.perf_counter() - began)
            state.apply(f"drop {column + 1}")
            mirror.apply_action(column)
        points += state.result.wins[seat]
    return points


def simulated(game: str, bots: str, games: int, *flags: str) -> dict:
    words = ["-m", "charon", "simulate", game, "--bots", bots, "--games", str(games), "--format", "json", *flags]
    return json.loads(subprocess.run([sys.executable, *words], capture_output=True, check=True).stdout)


def losses_at_tic_tac_toe(games: int) -> int:
    """Against a search that proves every position, and so plays perfectly, and against a random player."""
    game, losses = charon.load("tic_tac_toe", engine="native"), 0
    for seed in range(games):
        state, seat = game.start(seed), seed % 2
        bots = [charon.bot("mcts:2000", seed), charon.bot("random" if seed % 4 < 2 else "mcts:20000", ~seed)][
            :: 1 - 2 * seat
        ]
        while not state.over:
            state.apply(bots[state.player].choose(state.observe(state.player)))
        losses += state.result.ranks[seat] > 1
    return losses


def pace_of_the_search(name: str) -> None:
    """At every fifth decision of a game between random players, each with its samples."""
    game, states, chooser = charon.load(name, engine="native"), [], charon.bot("random", 1)
    state, searches = game.start(1), 0
    while not state.over:
        if len(state.legal_moves()) > 1 and (searches := searches + 1) % 5 == 1:
            states.append(state.copy())
        state.apply(chooser.choose(state.observe(state.player)))
    # A search that proves its position stops early, so only those that run to the end are timed.
    states = [state for state in states if simulations(state) == 5_000]
    ours, raw = rates(
        lambda n: [simulations(state) for _ in range(n) for state in states],
        lambda n: [state.playouts(5_000, 1) for _ in range(n) for state in states],
    )
    report(
        [f"{name}: iterations a second of `mcts:5000`, against raw playouts", "", f"{ours / raw:.2f}×"], ours / raw, 0.5
    )


def simulations(state: charon.State) -> int:
    (bot := charon.bot("mcts:5000", 1)).choose(state.observe(state.player))
    return bot.simulations


def main() -> None:
    heading("match", "games", "result")
    share("connect_four: `mcts:1000` against `MCTSBot` with 1,000", against_openspiel(200, 1000, False), 200, 45)
    share(
        "connect_four: `mcts` against `MCTSBot` with 2,000, at equal time", against_openspiel(200, 2000, True), 200, 70
    )
    for name in ("connect_four", "charon"):
        pace_of_the_search(name)
    report(
        ["tic_tac_toe: games that `mcts:2000` loses", "200", str(losses := losses_at_tic_tac_toe(200))],
        losses,
        most=0,
        unit="",
    )
    for bots, games, least in (("mcts:200,random", 100, 95), (f"{BEST_SEARCH},steady", 100, 65)):
        one, other = bots.split(",")
        share(
            f"Charon for 2: `{one}` against `{other}`",
            simulated("charon", bots, games)["bots"][0]["win_rate"] * games,
            games,
            least,
        )
    score = simulated("charon", "steady", 10_000, "--players", "4")["figures"][0]
    text = "{:.2f} ({:.2f} to {:.2f})".format(score["value"], *score["value_interval"])
    report(["Charon for 4: mean score of `steady`", "10000", text], score["value"], 27, unit="")

    study = Study([charon.load("charon", 4, engine="native")], [BotSpec("steady")] * 4, 1, 0)
    ours, theirs = rates(lambda n: play_batch(study, range(n), native=True), their_hearts())
    text = f"{ours:,.0f} against {theirs:,.0f}: {ours / theirs:.2f}×"
    report(
        ["four `steady` bots with all statistics, against hearts from Python, games a second", "", text],
        ours / theirs,
        0.25,
    )
    finish()


if __name__ == "__main__":
    main()
