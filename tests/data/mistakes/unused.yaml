players: 2
params:
  prize: 3                                              # error: unused at prize
  kept: 1                                               # charon: ignore unused
kinds:
  gem:
    items:
      - red
      - blue                                            # error: unused at blue
board:
  town:
    graph:
      port: [fort]
      fort: []
      mine: []                                          # error: unconnected-place at mine
state:
  player: {coins: int}
phases:
  income: p1.coins += 1                                 # error: unused at income
functions:
  double: 2                                             # error: unused at double
play: p1.coins = position(red)
result: {score: player.coins}
