procedures:
  place_stone(point c, player p): |
    let is_enclosed = all(n.stone == next(p) for n in c.neighbours)
    let captured: set of point = []
    c.stone = p
    for n in c.neighbours:
      if n.stone == next(p) and liberties(n) == 0:
        add chain(n) to captured
    for s in captured:
      s.stone = none
    ko = first(captured) if is_enclosed and count(captured) == 1 else none
functions:
  chain(point c): group(c, [s for s in point where s.stone == c.stone])
  liberties(point c): |
    let stones = chain(c)
    count(e in point where e.stone == none and any(n in stones for n in e.neighbours))
  is_suicide(point c, player p):
    all(n.stone != none and (liberties(n) == 1 if n.stone == p else liberties(n) > 1) for n in c.neighbours)
  is_beside(point c, player p): any(n.stone == p for s in chain(c) for n in s.neighbours)
  area(player p):
    count(c in point where c.stone == p or c.stone == none and is_beside(c, p) and not is_beside(c, next(p)))
