play: |
  while can_move(p1) or can_move(p2):
    for p in players:
      if can_move(p1) or can_move(p2):
        p chooses:
          place(c in cell where c.disc == none and any(brackets(c, d, p) for d in direction)):
            let turned = [x for d in direction where brackets(c, d, p) for x in ray(c, d) where position(x, ray(c, d)) < position(closer(c, d, p), ray(c, d))]
            for x in turned: x.disc = p
            c.disc = p
          pass if not can_move(p)
functions:
  closer(cell c, direction d, player p): first(x in ray(c, d) where x.disc != next(p))
  brackets(cell c, direction d, player p): |
    let e = closer(c, d, p)
    e != none and e.disc == p and e != step(c, d)
  can_move(player p): any(c.disc == none and any(brackets(c, d, p) for d in direction) for c in cell)
phases: {}
