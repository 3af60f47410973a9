play: |
  loop:
    for p in players:
      p chooses:
        move(a in cell where a.pawn == p, b in targets(a, p)):
          a.pawn = none
          b.pawn = p
          if b.row == far_row(p) or not any(c.pawn == next(p) for c in cell):
            winner = p
            end game
functions:
  targets(cell a, player p): |
    let straight = step(a, south if p == p1 else north)
    let left = step(a, south_west if p == p1 else north_west)
    let right = step(a, south_east if p == p1 else north_east)
    [c for c in cell where (c == straight and c.pawn == none) or ((c == left or c == right) and c.pawn != p)]
  far_row(player p): 1 if p == p1 else 8
