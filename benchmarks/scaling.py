"""How time and memory grow with the size of the rules, the number of games and the number of cores."""

import tempfile
from pathlib import Path

from measuring import disable_caches, finish, heading, playouts, rates, ratio, report, run_python

import charon
from charon._authoring.check.check import Request, check_game
from charon._authoring.variants.export import sheet_bytes
from charon._source.merge.files import Files, find


def tenfold(folder: Path, cards: bool) -> Path:
    """Charon on 200 zones, with a bag to fill them and, if asked, 550 cards."""
    rows = "".join(f"        {'2 ' * 20}\n" for _ in range(10))
    text = "extends: charon\nparams: {bag_per_color: 40}\nboard:\n  zone:\n    grid: {columns: 20, rows: 10}\n"
    text += f"    maps:\n      mines: |\n{rows}      min_players: |\n{rows}"
    if cards:
        text += "add:\n  kinds:\n    card:\n      items:\n"
        text += "".join(f"        extra_{at}: {{building: depot, cost: {{blue: 2, green: 1}}}}\n" for at in range(495))
    (path := folder / f"tenfold_{cards}.yaml").write_text(text)
    return path


def with_a_sheet(folder: Path, rows: int, suffix: str) -> Path:
    """A card list with short forms, a kind from a column's values, and a column that names other cards."""
    table: list[list[object]] = [["Title", "Qty", "Cost", "PV", "Needs", "Guild", "Text"]]
    for at in range(rows):
        cost = f"{at % 4 + 1}R {at % 3 + 1}S"
        table.append([f"Card {at}", at % 3 + 1, cost, at % 7, f"Card {at // 2}", f"Guild {at // 10}", f"Text {at}"])
    (sheet := folder / f"cards_{rows}{suffix}").write_bytes(sheet_bytes(table, suffix))
    (path := folder / f"{sheet.name}.yaml").write_text(
        f"""
players: 2
kinds:
  good: {{items: [reed, slate]}}
  guild: {{items: {{from: {{file: {sheet.name}, distinct: Guild}}}}}}
  card:
    fields: {{cost: bag of good, points: int, needs: optional card, guild: guild}}
    items: {{from: {{file: {sheet.name}, columns: {{points: PV}}}}}}
state: {{game: {{deck: {{type: bag of card, start: copies(card)}}}}}}
play: skip
result: {{score: "sum(c.points + c.cost[reed] for c in deck where c.needs != none)"}}
"""
    )
    return path


def refusals(folder: Path) -> None:
    base = "players: 2\nstate: {player: {coins: int}}\nresult: {score: player.coins}\n"
    doubling = "".join(f"  d{at}: |\n    d{at + 1}()\n    d{at + 1}()\n" for at in range(45))
    texts = [
        "name: " + "[" * 1_000_000,
        "a0: &a0 [x, x]\n" + "".join(f"a{at + 1}: &a{at + 1} [*a{at}, *a{at}]\n" for at in range(30)),
        "board: {cell: {grid: {columns: 100000, rows: 100000}}}",
        f"procedures:\n{doubling}  d45: p1.coins = 1\nplay: d0()",
        "play: |\n" + "  p1.coins = 1\n" * 100_000,
        "play: 'loop: p1.coins = 1'",
        "play: 'loop: roll d from 1..6'",
        "play: |\n  loop:\n    p1 chooses:\n      wait",
        "play: |\n  p1 chooses:\n    bid(a in 1..900000, b in 1..900000)",
        "#" * 50_000_000,
    ]
    found = []
    for text in texts:
        (path := folder / "refused.yaml").write_text(base + text)
        found.append(run_python("-m", "charon", "check", str(path), status=1))
    seconds = max(cost.seconds for cost in found)
    megabytes = max(cost.megabytes for cost in found)
    report([f"slowest refusal of {len(texts)} files past a limit", f"{seconds:.1f} s"], seconds, most=5, unit=" s")
    report(["most memory for one of them", f"{megabytes:.0f} MB"], megabytes, most=500, unit=" MB")


def main(folder: Path) -> None:
    disable_caches()
    heading("cost", "measured")
    checks = (
        lambda n, p=path: [check_game(p, Request(), Files()) for _ in range(n)]
        for path in (find("charon"), tenfold(folder, True))
    )
    small, large = rates(*checks, rounds=3)
    ratio("checking Charon with ten times the cards and zones", small / large, most=10)
    for suffix in (".csv", ".xlsx"):
        paths = (with_a_sheet(folder, rows, suffix) for rows in (300, 3000))
        small, large = rates(*(lambda n, p=path: [charon.load(p) for _ in range(n)] for path in paths))
        ratio(f"loading a {suffix} sheet of 3,000 rows, against 300", small / large, most=12)
    for engine in ("python", "native"):
        games = (("charon", 4), ("charon", 40), (tenfold(folder, False), 4))
        usual, longer, wider = rates(
            *(playouts(charon.load(name, 5, {"rounds": n}, engine=engine)) for name, n in games)
        )
        ratio(f"a game with ten times the rounds, {engine}", usual / longer, most=11)
        ratio(f"a game with ten times the zones, {engine}", usual / wider, most=10)
    script = "import charon; charon.load('charon', 4, engine='native').start(1).playouts({}, 1)"
    few, many = (run_python("-c", script.format(n)).megabytes for n in (1000, 1_000_000))
    ratio("memory for a million playouts, against a thousand", many / few, most=1.05)
    simulate = ("-m", "charon", "simulate", "--engine", "native")
    small_game = (*simulate, "tic_tac_toe", "--jobs", "1", "--games")
    few, many = (run_python(*small_game, str(n)).megabytes for n in (1000, 1_000_000))
    ratio("memory to simulate a million games, against a thousand", many / few, most=1.05)
    study = (*simulate, "charon", "--players", "4", "--games", "60000", "--jobs")
    times = [[run_python(*study, jobs).seconds for jobs in "12"] for _ in range(5)]
    ratio(
        "speed of `--jobs 2` against 1, on 60,000 games of Charon",
        sorted(one / two for one, two in times)[2],
        least=1.7,
    )
    refusals(folder)
    finish()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
