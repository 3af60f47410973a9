format: 1
rules: ../pig.yaml
tests:
  stopping banks the turn's total, and a 1 loses it:
    steps: [roll, chance 4 1/6, roll, chance 6, stop, p2 roll, chance 5, roll, chance 1, expect p1.banked == 10 and p2.banked == 0, p1 to move]
  with enough to win, a player must stop:
    params: {goal: 5}
    steps: [roll, chance 5, illegal roll, stop, scores 1 0]
  a game that drags on is drawn:
    params: {move_limit: 2}
    steps: [stop, stop, ranks 1 1]
