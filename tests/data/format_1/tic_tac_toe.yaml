format: 1
name: Tic-tac-toe
doc: Take turns to mark a cell. Three in a line win.
credit: Traditional.
players: 2

board:
  cell:
    grid: {columns: 3, rows: 3}

state:
  game: {winner: optional player}
  cell: {mark: optional player}

play: |
  loop:
    for p in players:
      p chooses:
        mark(c in cell where c.mark == none):
          c.mark = p
          if line(c, [x for x in cell where x.mark == p]) >= 3 then winner = p
      if winner != none or all(c.mark != none for c in cell) then end game

result:
  score: 1 if player == winner else 0
