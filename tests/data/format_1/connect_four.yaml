format: 1
name: Connect Four
doc: Drop discs into an upright grid. Four in a line win.
credit: Designed by Howard Wexler and Ned Strongin. This project is not affiliated with them or the publisher.
players: 2

params:
  columns: {default: 7, min: 1, max: 50}
  rows: {default: 6, min: 1, max: 50}
  to_win: {default: 4, min: 2, doc: Discs in a winning line}

board:
  cell:
    grid: {columns: columns, rows: rows}

state:
  game: {winner: optional player}
  cell: {disc: optional player}

play: |
  loop:
    for p in players:
      p chooses:
        drop(column in 1..columns where any(free_cells(column))):
          let lowest = last(free_cells(column))
          lowest.disc = p
          if line(lowest, [c for c in cell where c.disc == p]) >= to_win then winner = p
      if winner != none or all(c.disc != none for c in cell) then end game

functions:
  free_cells(int column): "[c for c in cell where c.column == column and c.disc == none]"

result:
  score: 1 if player == winner else 0
