format: 1
name: Hex
doc: The first player joins top and bottom with a chain of stones, the second left and right. There is no swap.
credit: Invented by Piet Hein and, independently, John Nash. This project is not affiliated with them.
players: 2

params:
  size: {default: 11, min: 2, max: 26, doc: Cells along each side}

board:
  cell:
    hex: {columns: size, rows: size, shape: rhombus}

state:
  game: {winner: optional player}
  cell: {stone: optional player}

play: |
  loop:
    for p in players:
      p chooses:
        place(c in cell where c.stone == none):
          c.stone = p
          let chain = group(c, [x for x in cell where x.stone == p])
          if (joins_rows(chain) if p == p1 else joins_columns(chain)):
            winner = p
            end game

functions:
  joins_rows(set of cell chain): any(c.row == 1 for c in chain) and any(c.row == size for c in chain)
  joins_columns(set of cell chain): any(c.column == 1 for c in chain) and any(c.column == size for c in chain)

result:
  score: 1 if player == winner else 0
