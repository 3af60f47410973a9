format: 1
rules: connect_four
tests:
  a disc falls to the lowest free cell, and four in a column win:
    steps: [drop 1, expect A6.disc == p1, drop 2, drop 1, drop 2, drop 1, drop 2, drop 1, scores 1 0]
  a full column takes no disc, and a full grid is a draw:
    params: {columns: 2, rows: 2}
    steps: [drop 1, drop 1, illegal drop 1, drop 2, drop 2, ranks 1 1]
