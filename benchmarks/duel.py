"""A duel with any number of one-line cards, whose effects share five procedures. Run it to print one."""

import argparse

FEW = 24
_RULES = """
state:
  game: {{deck: {{type: set of card, start: "{deck}", seen_by: nobody}}, grave: set of card}}
  card: {{wounds: int}}
  player: {{life: int, hand: {{type: set of card, seen_by: owner}}, table: set of card}}
procedures:
  draw_cards(player p, int n): |
    repeat n:
      if any(deck): deal 1 from deck to p.hand
  destroy(player p, card c): |
    move c from p.table to grave
    trigger died on c for p
  damage(player p, card c, int n): |
    c.wounds += n
    if c in p.table and c.wounds >= c.hp then destroy(p, c)
  attack(player p, int n): |
    p chooses:
      hit(c in next(p).table): damage(next(p), c, n)
      face: next(p).life -= n
  sweep(player p, int n): |
    for c in next(p).table: damage(next(p), c, n)
play: |
  repeat 10:
    for p in players:
      draw_cards(p, 1)
      p chooses:
        play(c in p.hand):
          move c from p.hand to p.table
          trigger played on c for p
        pass
result: {{score: player.life}}
"""
_HEAD = """players: 2
kinds:
  card:
    held_by: "[p for p in players where self in p.table]"
    fields: {hp: int}
    items:
"""


def _card(at: int) -> list[str]:
    amount = at % 3 + 1
    played = [f"attack(owner, {amount})", "draw_cards(owner, 2)", "sweep(owner, 1)", f"owner.life += {amount}"]
    lines = [f"c{at}:", f"  hp: {at % 4 + 1}", "  effects:", f"    on played: {played[at % 4]}"]
    if at % 5 == 0:
        lines.append("    on died: draw_cards(owner, 1)")
    if at % 10 == 1:
        lines.append("    after draw_cards: owner.life += 1")
    return lines


def duel(cards: int, few: bool = False) -> str:
    """With `few`, only the first `FEW` cards are in the deck, so duels of every size play the very same games."""
    deck = f"[{', '.join(f'c{at}' for at in range(min(cards, FEW)))}]" if few else "card"
    items = "\n".join(f"      {line}" for at in range(cards) for line in _card(at))
    return _HEAD + items + _RULES.format(deck=deck)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cards", type=int)
    parser.add_argument("--few", action="store_true", help=f"deal from the first {FEW} cards only")
    request = parser.parse_args()
    print(duel(request.cards, request.few), end="")
