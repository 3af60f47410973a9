play: |
  loop:
    for p in players:
      if not (can_move(p1) or can_move(p2)) then end game
      p chooses:
        place(c in cell where c.disc == none and any(flipped(c, p))):
          for x in flipped(c, p): x.disc = p
          c.disc = p
        pass if not can_move(p)
functions:
  trapped(cell c, direction d, player p): |
    let way = ray(c, d)
    let stop = first(x in way where x.disc != next(p))
    first(way, position(stop, way) - 1 if stop != none and stop.disc == p else 0)
  flipped(cell c, player p): "[x for d in direction for x in trapped(c, d, p)]"
  can_move(player p): any(c.disc == none and any(flipped(c, p)) for c in cell)
phases: {}
