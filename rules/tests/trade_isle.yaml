# Most tests are set round the middle land, C3.
format: 1
rules: trade_isle
tests:
  the first hamlets go round and back, and at the round limit the leader wins:
    params: {rounds: 1}
    steps:
      - expect count(land) == 19 and count(s in spot where s.site == corner) == 54 and count(spot) == 54 + 72
      - expect bandit.terrain == heath and bandit.number == 0 and sum(l.number for l in land) == 126
      - expect not any(odds(l) == 5 and odds(k) == 5 for l in land for k in l.neighbours)
      - expect count(q in quays where q.harbour == market) == 4 and count(deck) == 25
      - expect all(count(q.cells) == 1 for q in quays) and count(distinct(c for q in quays for c in q.ends)) == 18
      - "do for l in land: l.terrain = woods"
      - do B3.terrain = heath
      - p1 settle corner_C3_north
      - illegal pave path_C3_east
      - pave path_C3_north_east
      - illegal settle corner_C3_north_east
      - p2 settle corner_C3_south_east
      - pave path_C3_south_east
      - p3 settle corner_B1_north
      - pave path_B1_north_east
      - p3 settle corner_C3_south_west
      - pave path_C3_west
      - p2 settle corner_D5_south
      - pave path_D5_south_east
      - p1 settle corner_B2_north_west
      - pave path_B2_north_west
      - expect p1.hand[timber] == 3 and p2.hand[timber] == 1 and p3.hand[timber] == 2
      - do put(p2, town, corner_D5_south)
      - p1 roll
      - chance 1
      - chance 1
      - done
      - p2 roll
      - chance 1
      - chance 1
      - done
      - p3 roll
      - chance 1
      - chance 1
      - done
      - scores 2 3 2
  a hamlet gets one, a town two, and the bandit's land yields nothing:
    given: |
      for l in [C3, C2]:
        l.terrain = crags
        l.number = 8
      bandit = C2
      put(p1, hamlet, corner_C3_north)
      put(p2, town, corner_C3_south)
    run: turn.roll_dice
    steps: [chance 3 1/6, chance 5, "expect p1.hand == [iron] and p2.hand == [iron, iron] and bank[iron] == 16"]
  a short bank pays nobody, unless only one is owed:
    given: |
      dice = 8
      for l in [C3, C4]: l.number = 8
      C3.terrain = crags
      C4.terrain = downs
      put(p1, hamlet, corner_C3_north)
      put(p2, town, corner_C3_south)
      move 17 of iron from bank to p3.hand
      move 18 of wool from bank to p3.hand
    run: harvest
    steps: ["expect not any(p1.hand) and p2.hand == [wool]"]
  a seven halves large hands, and the bandit moves and robs:
    given: |
      current = p1
      bandit = B1
      move 7 of wool from bank to p1.hand
      move 9 of clay from bank to p2.hand
      move iron from bank to p3.hand
      put(p2, hamlet, corner_C3_north)
    run: [turn.roll_dice, raid]
    steps: [chance 3, chance 4, p2 discard clay, discard clay, discard clay, discard clay, illegal send_bandit B1,
            p1 send_bandit C3, illegal rob p3, rob p2, send_bandit D5, over,
            "expect count(p1.hand) == 8 and p2.hand[clay] == 4 and bank[clay] == 14"]
  building costs goods, and keeps to your own roads:
    given: |
      current = p1
      for g in good: move 4 of g from bank to p1.hand
      put(p1, hamlet, corner_C3_north)
      put(p2, hamlet, corner_C3_south)
      put(p1, road, path_C3_south_east)
    run: turn.trade_and_build
    steps:
      - illegal build road path_C3_south_west       # through a rival's hamlet
      - illegal build hamlet corner_C3_south_east
      - illegal build hamlet corner_B1_north
      - illegal build town corner_C3_south
      - build road path_C3_north_east
      - illegal build road path_C3_north_east
      - build road path_C2_south_east
      - build hamlet corner_C2_south_east
      - build town corner_C3_north
      - illegal build town corner_C2_south_east
      - expect p1.hand == [timber, clay, wool, wool, wool, barley, iron] and points(p1) == 3
      - "do move [barley, iron, iron] from bank to p1.hand"
      - "do for s in [corner_C1_north, corner_D5_south, corner_B5_south]: put(p1, town, s)"
      - illegal build town corner_C2_south_east     # all four towns are built
  the bank asks four, a harbour three, and its own good two:
    given: |
      current = p1
      move 9 of wool from bank to p1.hand
      move 19 of clay from bank to p2.hand
      path_A2_west.harbour = market
      path_B1_north_east.harbour = wool_dock
    run: turn.trade_and_build
    steps: [illegal exchange wool clay, exchange wool iron, "expect p1.hand[wool] == 5",
            "do put(p1, hamlet, first(path_A2_west.ends))", exchange wool iron, illegal exchange wool iron,
            "do put(p1, hamlet, corner_B1_north)", exchange wool iron,
            "expect p1.hand == [iron, iron, iron]"]
  you pick among those who accept, and offers run out:
    players: 4
    given: |
      current = p1
      move 3 of wool from bank to p1.hand
      for p in [p2, p4]: move iron from bank to p.hand
    run: turn.trade_and_build
    steps: [offer 2 wool 1 iron, p2 accept, illegal accept, p3 decline, p4 accept, illegal trade_with p3,
            p1 trade_with p4, "expect p1.hand == [wool, iron] and p4.hand == [wool, wool]",
            illegal offer 2 wool 1 iron, offer 1 wool 2 iron, illegal accept, decline, decline, decline,
            illegal offer 1 wool 1 iron, p1 done, over]
  a card waits a turn, and you play only one:
    given: |
      current = p1
      move card_cost from bank to p1.hand
      run turn.trade_and_build
      run turn.tidy_up
      add windfall to p1.cards
    run: turn.trade_and_build
    steps: [buy_card, chance levy 2/25, illegal buy_card, illegal play levy, done,
            "do for p in [p2, p3]: move 2 of wool from bank to p.hand", play levy, demand wool,
            "expect p1.hand[wool] == 4 and count(p1.hand) == 4", illegal play windfall]
  a windfall takes two goods, or what the bank has:
    given: |
      current = p1
      p1.cards = [windfall, windfall]
      repeat 2: play_card(windfall)
    steps: [take iron, take wool, "do move bank - [clay] from bank to p2.hand", take clay, over]
  a surveyor builds two roads, or as many as are left:
    given: |
      current = p1
      p1.cards = [surveyor, surveyor]
      put(p1, hamlet, corner_C3_north)
      for s in first([r in spot where r.site == path], 12): put(p1, road, s)
      repeat 2: play_card(surveyor)
    steps: [illegal pave path_C3_east, pave path_C3_north_east, pave path_C3_east, pave path_C3_south_east, over]
  three guards are the largest army, until another is larger:
    given: |
      p1.army = 1
      for current in [p1, p1, p2, p2]:
        add guard to current.cards
        play_card(guard)
    steps: [expect largest_army == none, send_bandit B1, expect largest_army == p1, do p2.army = 2, send_bandit C1,
            expect largest_army == p1, send_bandit B1, expect largest_army == p2]
  the longest road needs five, stays on a tie, and can be cut:
    given: |
      current = p1
      for s in [path_C3_north_east, path_C3_east, path_C3_south_east, path_C3_south_west, path_D3_south_west]:
        put(p1, road, s)
      for s in first([r in B1.sites where r.site == path], 4): put(p2, road, s)
    run: turn.trade_and_build
    steps:
      - expect road_length(p1) == 4 and longest_road == none      # a branch does not count
      - do put(p1, road, path_C3_west)
      - expect longest_road == p1 and points(p1) == 2
      - do put(p2, road, path_B1_north_west)
      - expect road_length(p2) == 5 and longest_road == p1
      - do put(p3, hamlet, corner_C3_south)
      - expect road_length(p1) == 3 and longest_road == p2
      - "do for r in D5.sites where r.site == path: put(p3, road, r)"
      - expect road_length(p3) == 6 and longest_road == p3
  a relic wins at once, and only the player whose turn it is can win:
    params: {goal: 3}
    given: |
      current = p1
      put(p1, town, corner_C3_north)
      add 4 of relic to p2.cards
      move card_cost from bank to p1.hand
    run: [turn.trade_and_build, turn]
    steps: [buy_card, chance relic 1/5, over, ranks 1 2 3]
  the goal may be reached between your turns:
    params: {goal: 3}
    given: |
      current = p2
      add 3 of relic to p2.cards
    run: turn
    steps: [over, ranks 2 1 2]
  a guard may win before the roll:
    params: {goal: 3}
    given: |
      current = p1
      p1.army = 2
      p1.cards = [guard, relic]
    run: turn
    steps: [illegal play relic, play guard, send_bandit C3, over, scores 3 0 0]
