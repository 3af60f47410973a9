# Area scoring, with no suicide and the simple rule of ko. Dead stones have to be captured. As in OpenSpiel, a game also
# ends after twice as many turns as the board has points.
format: 1
name: Go
doc: Surround more of the board than the other player. A chain of stones with no empty point beside it is captured.
credit: Traditional.
players: 2

params:
  size: {default: 19, min: 2, max: 21, doc: Lines each way}
  komi: {default: 7, doc: "White gets this many points, and a half"}

board:
  point:
    grid: {columns: size, rows: size, first_row: bottom}

state:
  game:
    ko: {type: optional point, doc: Where a stone may not be taken back at once}
    passes: {type: int, doc: Passes in a row}
  point: {stone: optional player}

play: |
  for turn in 1..size * size:
    for p in players:
      p chooses:
        place(c in point where c.stone == none and c != ko and not is_suicide(c, p)):
          place_stone(c, p)
          passes = 0
        pass:
          ko = none
          passes += 1
          if passes == 2 then end game

procedures:
  place_stone(point c, player p): |
    let is_enclosed = all(n.stone == next(p) for n in c.neighbours)
    let captured: set of point = []
    c.stone = p
    for n in c.neighbours:
      if n.stone == next(p) and not any(liberties(n)):
        add chain(n) to captured
    for s in captured:
      s.stone = none
    ko = first(captured) if is_enclosed and count(captured) == 1 else none

functions:
  chain(point c): group(c, [s for s in point where s.stone == c.stone])
  liberties(point c): "distinct([n for s in chain(c) for n in s.neighbours where n.stone == none])"
  is_suicide(point c, player p): |
    not (any(n.stone == none for n in c.neighbours)
      or any(n.stone == p and count(liberties(n)) > 1 for n in c.neighbours)
      or any(n.stone == next(p) and count(liberties(n)) == 1 for n in c.neighbours))
  is_beside(point c, player p): any(n.stone == p for s in chain(c) for n in s.neighbours)
  area(player p):
    count(c in point where c.stone == p or c.stone == none and is_beside(c, p) and not is_beside(c, next(p)))

result:
  score: 2 * area(player) + (2 * komi + 1 if player == p2 else 0)   # in half points

display:
  labels: {p1: Black, p2: White}
