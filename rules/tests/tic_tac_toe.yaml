format: 1
rules: tic_tac_toe
tests:
  three on a diagonal win:
    steps: [p1 mark A1, illegal mark A1, p2 mark B1, mark B2, mark C1, mark C3, scores 1 0]
  a full board without a line is a draw:
    steps: [mark A1, mark B1, mark C1, mark B2, mark A2, mark C2, mark B3, mark A3, mark C3, ranks 1 1]
