# A function adds a pawn's targets to a list, one by one.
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
    let found: list of cell = []
    for d in ([south_west, south, south_east] if p == p1 else [north_west, north, north_east]):
      let b = step(a, d)
      if b != none and (b.pawn == none or (b.pawn != p and b.column != a.column)) then add b to found
    found
