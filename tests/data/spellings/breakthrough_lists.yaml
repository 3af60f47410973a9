# A function gives a pawn's targets as a list, which it makes from other lists.
play: |
  loop:
    for p in players:
      p chooses:
        move(a in cell where a.pawn == p, b in targets(a, p)):
          a.pawn = none
          b.pawn = p
          if b.row == (1 if p == p1 else 8) or not any(c.pawn == next(p) for c in cell):
            winner = p
            end game
functions:
  targets(cell a, player p): |
    let ways = [south_west, south, south_east] if p == p1 else [north_west, north, north_east]
    let ahead = [step(a, d) for d in ways where step(a, d) != none]
    [b for b in ahead where b.pawn == none or (b.pawn != p and b.column != a.column)]
