format: 1
name: Othello
doc: Trap lines of the other colour between two of your discs, and turn them over. Whoever has more discs wins.
credit: Goro Hasegawa's form of Reversi. This project is not affiliated with him or his publishers.
players: 2

board:
  cell:
    grid: {columns: 8, rows: 8, letters: small}
    fields: {at_start: optional player}
    maps:
      at_start: |
        . . . .  .  . . .
        . . . .  .  . . .
        . . . .  .  . . .
        . . . p2 p1 . . .
        . . . p1 p2 . . .
        . . . .  .  . . .
        . . . .  .  . . .
        . . . .  .  . . .

state:
  cell:
    disc: {type: optional player, start: self.at_start}

play: run turns

phases:
  turns: |
    loop:
      for p in players:
        if not any(can_move(q) for q in players) then end game
        p chooses:
          place(c in cell where is_legal(c, p)):
            for d in direction:
              for s in trapped(c, d, p):
                s.disc = p
            c.disc = p
          pass if not can_move(p)

functions:
  trapped(cell c, direction d, player p): |   # the other colour's discs, up to one of p's own
    let run: set of cell = []
    for s in ray(c, d):
      if s.disc == none then break
      if s.disc == p then return run
      add s to run
    []
  is_legal(cell c, player p): c.disc == none and any(any(trapped(c, d, p)) for d in direction)
  can_move(player p): any(is_legal(c, p) for c in cell)

result:
  score: count(c in cell where c.disc == player)

display:
  labels: {p1: Black, p2: White}
