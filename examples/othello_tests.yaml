format: 1
rules: othello.yaml
tests:
  a disc must trap some of the other colour, which are turned:
    steps: [illegal place c3, illegal pass, place d3, expect d4.disc == p1]
  whoever cannot place passes, and the game ends when nobody can:
    given: |
      for c in cell: c.disc = none
      a1.disc = p2
      b1.disc = p1
    run: turns
    steps: [pass, place c1, scores 0 3]
