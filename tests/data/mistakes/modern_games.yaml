players: 2
board:
  cell: {tiles: {of: tile}}
  plot: {grid: {columns: 2, rows: 2}}
kinds:
  tile: {pieces: true, items: {bend: {copies: 2}}}
  card:
    held_by: p1
    items:
      ace:
        effects:
          after pay: "instead: skip"                    # error: syntax at instead
          on cast(a, b): skip                           # error: argument-count at cast
          before pay(p): skip                           # error: argument-count at pay
state:
  player: {coins: int, farm: {type: int, for_each: plot}}
functions:
  greedy: |
    p1.coins += 1                                       # error: not-changeable at p1
    return 1
procedures:
  pay(player p, int n): p.coins -= n
play: |
  p1.coins = p1.farm                                    # error: wrong-type at p1.farm
  p1.coins = pay(p1, 1)                                 # error: wrong-type at pay
  lay bend on cell_1                                    # error: wrong-type at bend
  lay bend_1 on A1                                      # error: wrong-type at A1
  cell_1.turn = 1                                       # error: not-changeable at cell_1
  p1.coins = longest_path(plot)                         # error: wrong-type at plot
  p1.coins = count(region(cell_1))                      # error: wrong-type at cell_1
  if greedy > 0 then pay(p1, 1); pay(p2, 1)             # error: syntax at ;
  trigger cast(1) on ace for p1
  trigger cast on ace for p1                            # error: argument-count at cast
result: {score: player.coins + greedy}
