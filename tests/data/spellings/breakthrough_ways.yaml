play: |
  loop:
    for p in players:
      p chooses:
        move(a in cell where a.pawn == p, d in direction where can_go(a, d, p)):
          let b = step(a, d)
          a.pawn = none
          b.pawn = p
          if b.row == far_row(p) or not any(c.pawn == next(p) for c in cell):
            winner = p
            end game
functions:
  can_go(cell a, direction d, player p): |
    let b = step(a, d)
    b != none and d in ([south, south_west, south_east] if p == p1 else [north, north_west, north_east]) and b.pawn != p and (b.pawn == none or d not in [north, south])
  far_row(player p): 1 if p == p1 else 8
