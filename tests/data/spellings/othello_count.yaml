play: |
  loop:
    for p in players:
      if count(moves(p1)) == 0 and count(moves(p2)) == 0 then end game
      p chooses:
        place(c in moves(p)):
          for d in direction:
            for x in first(ray(c, d), flips(c, d, p)): x.disc = p
          c.disc = p
        pass if count(moves(p)) == 0
functions:
  flips(cell c, direction d, player p): |
    let n = 0
    let at = step(c, d)
    while at != none and at.disc == next(p):
      n += 1
      at = step(at, d)
    n if at != none and at.disc == p else 0
  moves(player p): "[c for c in cell where c.disc == none and sum(flips(c, d, p) for d in direction) > 0]"
phases: {}
