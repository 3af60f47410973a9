play: |
  loop:
    for p in players:
      p chooses:
        move(a in cell where a.pawn == p, b in around(a) where b.row == a.row + ahead(p) and b.pawn != p and (b.pawn == none or b.column != a.column)):
          a.pawn = none
          b.pawn = p
          if b.row == far_row(p) or not any(c.pawn == next(p) for c in cell):
            winner = p
            end game
functions:
  ahead(player p): -1 if p == p1 else 1
  far_row(player p): 1 if p == p1 else 8
