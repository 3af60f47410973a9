players: 2-5
params:
  gap:
    by_players: {2: 1, 4-5: 2}                          # error: player-table at by_players
  overlap:
    by_players: {2-4: 1, 4-5: 2}                        # error: player-table at 4-5
  switch: {default: yes}                                # error: wrong-shape at yes
  odds: 3:1                                             # error: wrong-shape at 3:1
  Rounds: {Default: 1}                                  # error: unknown-key at Default
board:
  cell:
    grid: {columns: 2, rows: 2}
    fields: {ore: int}
    maps:
      ore: |
        1 2
        1 2 3                                           # error: map-shape at 1
  town:
    graph:
      port: [frot]                                      # error: unknown-place at frot
      fort: []
kinds:
  role:
    held_by: p1
    items:
      echo:
        effects:
          after incme: owner.coins = 1                  # error: unknown-hook at incme
          after income(n): owner.coins = 1              # error: unknown-hook at income
          after income: run income                      # error: recursion at run
          when built: owner.coins = 1                   # error: unknown-key at when
        modifies: {gapp: value}                         # error: unknown-name at gapp
        moves: {turn: wait}                             # error: unknown-name at turn
state:
  player: {coins: int}
phases:
  income: p1.coins += 1
functions:
  one: other + 1
  other: one + 1                                        # error: recursion at one
play: run income
result: {score: player.coins}
