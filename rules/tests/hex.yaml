format: 1
rules: hex
tests:
  the first player joins top and bottom:
    params: {size: 2}
    steps: [place B1, place A1, place A2, scores 1 0]
  the other diagonal does not touch, and the second player joins left and right:
    params: {size: 2}
    steps: [place A1, place B1, place B2, place A2, scores 0 1]
