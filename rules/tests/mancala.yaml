format: 1
rules: mancala
tests:
  ending in your own store earns another turn:
    steps: [p1 sow a3, expect store_a.seeds == 1, illegal sow a3, illegal sow b1, p1 sow a1, p2 to move]
  ending in your own empty pit captures the opposite one:
    steps:
      - do a5.seeds = 0
      - sow a1
      - expect store_a.seeds == 5 and a5.seeds == 0 and b2.seeds == 0
  sowing skips the other store:
    steps: [do a6.seeds = 9, sow a6, expect store_b.seeds == 0 and a1.seeds == 5 and a2.seeds == 5]
  the game ends when a side is empty, and each side keeps its seeds:
    steps: ["do for x in [a1, a2, a3, a4, a5]: x.seeds = 0", sow a6, scores 1 27]
