"""What the full-size games cost to check and to play."""

import tempfile
from pathlib import Path

from measuring import Work, command, disable_caches, finish, heading, playouts, rates, report

import charon

GAMES = (
    "mosaic",
    "coach_roads",
    "countryside",
    "trade_isle",
    "three_ages",
    "spell_duel",
    "chess",
    "coral_reef",
    "hill_farm",
)
DRAFTS = Path(__file__).resolve().parent.parent / "tests" / "data" / "drafts"
_MARCH = """
players: 2
board: {cell: {hex: {columns: 20, rows: 20}}}
state: {player: {at: {type: cell, start: A1}}, cell: {toll: int}}
play: |
  repeat 20:
    for p in players:
      p chooses:
        march(c in cell where %s): p.at = c
result: {score: 0}
"""


def marching(folder: str, condition: str) -> Work:
    (path := Path(folder) / "march.yaml").write_text(_MARCH % condition)
    return playouts(charon.load(path, engine="native"))


def main() -> None:
    disable_caches()
    heading("cost", "measured")
    for name in GAMES:
        own, usual = rates(*(command("-m", "charon", "check", game) for game in (name, "charon")), rounds=3)
        report([f"`check {name}`, against `check charon`", f"{usual / own:.2f}×"], usual / own, most=3)
    for name, draft in (("coach_roads", "routes"), ("countryside", "tiles")):
        ours, theirs = rates(
            *(playouts(charon.load(one, 4, engine="native")) for one in (name, DRAFTS / draft / "game.yaml"))
        )
        title = f"speed of native playouts of {name} for 4, against `tests/data/drafts/{draft}`"
        report([title, f"{ours / theirs:.2f}×"], ours / theirs, least=1)
    with tempfile.TemporaryDirectory() as folder:
        # The second searches once, to a far corner, and then reads a number of each candidate.
        conditions = ("distance(p.at, c) <= 3", "distance(p.at, A1 if p.at.row > 10 else T20) > 0 and c.toll == 0")
        many, one = rates(*(marching(folder, condition) for condition in conditions))
    report(["`distance` to each of 400 hexes, against one search of them", f"{one / many:.2f}×"], one / many, most=3)
    finish()


if __name__ == "__main__":
    main()
