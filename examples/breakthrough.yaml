format: 1
name: Breakthrough
doc: Pawns step forwards or aslant, and capture only aslant. Reach the far row, or capture them all.
credit: Invented by Dan Troyka. This project is not affiliated with him.
players: 2

board:
  cell:
    grid: {columns: 8, rows: 8, first_row: bottom, letters: small}

state:
  game: {winner: optional player}
  cell:
    pawn: {type: optional player, start: p1 if self.row >= 7 else p2 if self.row <= 2 else none}

play: |
  loop:
    for p in players:
      p chooses:
        move(a in cell where a.pawn == p, b in cell where can_move(a, b, p)):
          a.pawn = none
          b.pawn = p
          if b.row == far_row(p) or not any(c.pawn == next(p) for c in cell):
            winner = p
            end game

functions:
  ahead(player p): south if p == p1 else north
  aslant(player p): "[south_west, south_east] if p == p1 else [north_west, north_east]"
  far_row(player p): 1 if p == p1 else 8
  can_move(cell a, cell b, player p): |
    if b == step(a, ahead(p)) then return b.pawn == none
    b.pawn != p and any(b == step(a, d) for d in aslant(p))

result:
  score: 1 if player == winner else 0

display:
  labels: {p1: Black, p2: White}
