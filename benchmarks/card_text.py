"""What card text costs: to check, as the sheet grows, and to play, against the same cards written as code."""

import csv
import random
import tempfile
from pathlib import Path

from measuring import disable_caches, finish, heading, playouts, rates, ratio, run_python

import charon

IN_CODE = Path(__file__).resolve().parent.parent / "tests" / "data" / "format_1_modern" / "spell_duel.yaml"
_GOODS = ("grain", "wood", "clay", "stone", "reed")
_SENTENCES = (
    "Gain {n} {good}.",
    "Draw {n} cards and gain {m} {good}.",
    "You may pay {n} {good}. If you do, score {m} points.",
    "Each other player gains {n} {good}.",
    "When another player builds, gain {n} {good}.",
    "If you have {n} {good}, score {m} points.",
    "Cards cost {n} less.",
)
_RULES = """
players: PLAYERS
include: [phrases/en]
phrases:
  Gain {int n} {good g}: add n of g to owner.goods
  Pay {int n} {good g}: remove n of g from owner.goods
  Draw {int n} card(s): deal min(n, count(deck)) from deck to owner.hand
  Score {int n} point(s): owner.points += n
  you have {int n} {good g}: {bool: "owner.goods[g] >= n"}
  When another player builds, {effect e}: {effects: {after build: if mover != owner then do e}}
  Cards cost {int n} less: {modifies: {price: "max(0, value - n)"}}
kinds:
  good: {items: [grain, wood, clay, stone, reed]}
  card:
    fields: {cost: int}
    text_runs: on played
    held_by: "[p for p in players where self in p.built]"
    items: {from: SHEET}
state:
  game: {deck: {type: set of card, start: card, seen_by: nobody}}
  player: {goods: bag of good, hand: {type: set of card, seen_by: owner}, built: set of card, points: int}
functions:
  price(player p, card c): c.cost
play: |
  for p in players: deal 5 from deck to p.hand
  repeat 10:
    for p in players:
      p chooses:
        build(c in p.hand where price(p, c) <= p.goods[wood]):
          remove price(p, c) of wood from p.goods
          move c from p.hand to p.built
          trigger played on c for p
        gather: add 2 of wood to p.goods
result: {score: player.points}
"""


def game_with(folder: Path, cards: int, players: str) -> Path:
    """Each card has one or two sentences, with numbers of its own, so few texts are alike."""
    stream = random.Random(1)

    def sentence() -> str:
        numbers = {"n": stream.randint(1, 9), "m": stream.randint(1, 9)}
        return stream.choice(_SENTENCES).format(good=stream.choice(_GOODS), **numbers)

    with (folder / f"cards_{cards}.csv").open("w", newline="") as sheet:
        rows = ([f"Card {at}", at % 4, " ".join(sentence() for _ in range(at % 2 + 1))] for at in range(cards))
        csv.writer(sheet).writerows([["Name", "Cost", "Text"], *rows])
    path = folder / f"game_{cards}_for_{players}.yaml"
    path.write_text(_RULES.replace("SHEET", f"cards_{cards}.csv").replace("PLAYERS", players))
    return path


def check_seconds(game: Path | str, runs: int = 3) -> float:
    return min(run_python("-m", "charon", "check", str(game)).processor_seconds for _ in range(runs))


def main(folder: Path) -> None:
    disable_caches()
    heading("cost", "measured")
    usual = check_seconds("charon")
    small, with_more_seats = (check_seconds(game_with(folder, 300, players)) for players in ("2", "2-4"))
    ratio("`check` on 300 cards with text for 2 players, against `check charon`", small / usual, most=2)
    ratio("the same for 2 to 4 players", with_more_seats / usual, most=2)
    large = check_seconds(game_with(folder, 3000, "2"), runs=1)
    ratio("`check` on 3,000 cards with text for 2 players, against 300", large / small, most=10)
    in_text, in_code = rates(*(playouts(charon.load(game, engine="native")) for game in ("spell_duel", IN_CODE)))
    ratio("speed of native playouts of spell_duel, against its cards as code", in_text / in_code, least=0.9)
    finish()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
