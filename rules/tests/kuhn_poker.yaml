format: 1
rules: kuhn_poker
tests:
  after two passes the higher card wins the ante:
    steps: [chance jack 1/3, chance king 1/2, pass, pass, scores -1 1]
  a called bet doubles the stakes:
    steps: [chance king, chance queen, p1 pass, p2 bet, p1 bet, scores 2 -2]
  passing after a bet folds:
    steps: [chance jack, chance king, bet, pass, scores 1 -1]
