format: 1
rules: hill_farm
tests:
  one round, and its harvest:
    params: {rounds: 1, hand_size: 1}
    steps: [
      chance heir 1/72, chance baker, chance seedbed 1/4, "expect p1.goods[food] == 3",
      illegal place sheepfold, illegal place yard, p1 place forest, illegal place forest, p2 place village_green,
      p1 place granary, p2 place school, hire baker,                  # the first occupation is free
      p1 go_hungry, expect p1.debts == 1 and p2.debts == 0 and grain in p1.goods,
      scores -2 -1,                                                   # 6 for the workers, and -1 for each thing missing
    ]
  goods pile up, and the players take turns to go first, unless one uses the village green:
    given: |
      for round in 1..3: run round
    steps: [
      p1 place inn, p2 place marsh, p1 place granary, p2 place moor,
      p2 place village_green, p1 place inn, p2 place granary, p1 place pond,
      p2 place forest, "expect p2.goods[wood] == 9 and p2.farm[field] == 1", p1 to move,
    ]
  every space:
    players: 4
    given: |
      open = space
      p1.goods = [food, food, grain]
      p1.hand = [baker, butcher, reaper]
      loop:
        run round.supply
        run turn
    steps: [
      illegal place cradle, illegal place seedbed, illegal place workshop, illegal place hedgerow, illegal place lime_kiln,
      place market, place forest, place marsh, place copse, "expect p1.goods[wood] == 14 and p1.goods[reed] == 4",
      place yard, illegal done, build room, build stable, done, "expect p1.goods[wood] == 8 and p1.goods[reed] == 2",
      place cradle, illegal place cradle, place hiring_fair, expect p1.workers == 4,
      place hedgerow, build pasture, build pasture, expect herd_limit(p1) == 9,
      place clay_pit, place lime_kiln, "expect p1.walls == clay and p1.goods[clay] == 6",
      place sheepfold, give_up sheep, give_up sheep, "expect p1.goods[sheep] == 9 and p1.goods[food] == 3",
      place workshop, illegal buy chapel, buy stove, "expect food_value(p1, cow) == 4 and food_value(p1, turnip) == 3",
      place garden, place moor, place seedbed, sow turnip, place terrace, sow grain, "expect p1.sown == [grain, turnip]",
      place school, hire baker, place guildhall, hire reaper, "expect p1.goods[food] == 2",
    ]
  a farm has only so many plots:
    params: {plots: 4}
    given: |
      open = space
      p1.farm[field] = 1
      p1.goods[wood] = 9
      loop:
        run round.supply
        run turn
    steps: [place hedgerow, build pasture, illegal place moor, illegal place yard]
  a worker with nowhere to go stays at home:
    given: |
      p1.at_home = 1
      for s in space: s.worker = p2
    run: turn
    steps: [expect p1.at_home == 0]
  the harvest, and the score:
    given: |
      p1.farm = [room, room, room, field, field, field, pasture, stable, stable]
      p1.walls = stone
      p1.sown = [grain, turnip]
      p1.goods = [sheep, sheep, sheep, pig, pig, cow, cow, cow]
      hearth.buyer = p1
      p2.goods[food] = 4
    run: harvest
    steps: [
      eat cow, "expect p1.goods[food] == 0 and p1.goods[grain] == 3 and p1.goods[turnip] == 2",
      "expect p1.goods[cow] == 3 and p1.goods[pig] == 2",             # there is room for one young animal
      scores 28 -1,                                                   # land 5, produce 10, house 12, the hearth 1
    ]
  each occupation does what its text says:
    # `meet` sets a fresh table, where each player has 5 food, and p1 has just played the card. The other moves do one
    # thing for nothing. A space has one round's goods on it.
    given: |
      open = space
      loop:
        p1 chooses:
          meet(c in occupation):
            for x in occupation: x.employer = none
            for x in improvement: x.buyer = none
            for p in players:
              p.goods = []; p.goods[food] = 5; p.farm = [room, room]; p.sown = []; p.walls = wood
              p.workers = 2; p.hand = []; p.bonus = 0; p.debts = 0
            deck = occupation - [c]; c.employer = p1
            trigger played on c for p1
            # Coverage does not count what only an `expect` works out.
            p2.bonus = price(p1, room, wood) + shop_price(p1, well, wood) + renovation_price(p1, wood) + fee(p1) + beds(p1)
            p2.bonus = herd_limit(p1) + yield_of(p1, grain) + food_value(p1, grain) + appetite(p1) + end_points(p1)
            p2.bonus = count(b in [is_free(p1, sty), allowed(p1, c)] where b)
          use(p in players, s in space): s.pile = s.adds; work(p, s)
          make(p in players, s in structure): erect(p, s)
          learn(p in players): add baker to p.hand; employ(p, baker)
          shop(p in players): add 2 of clay to p.goods; purchase(p, fire_pit)
          rebuild: add [clay, clay, reed] to p1.goods; renovate(p1)
          cook: add sheep to p1.goods; consume(p1, sheep)
          reap: run harvest.reaping
          lamb: run harvest.breeding
          dawn: round += 1; run round.supply
          go: p1.at_home = 1; run turn
    steps: [
      # When you use a space
      meet woodward, use p1 forest, use p2 forest, "expect p1.goods[wood] == 4 and p2.goods[wood] == 3",
      meet clay_digger, use p1 clay_pit, use p1 forest, "expect p1.goods[clay] == 2",
      meet reed_cutter, use p1 marsh, "expect p1.goods[reed] == 2 and p1.goods[food] == 6",
      meet quarryman, use p1 crag, "expect p1.goods[stone] == 2",
      meet eel_catcher, use p1 pond, use p1 marsh, "expect p1.goods[food] == 10",
      meet berry_picker, use p1 forest, "expect p1.goods[food] == 6", meet gleaner, use p1 granary, "expect p1.goods[grain] == 2",
      meet seed_merchant, use p1 granary, accept seed_merchant, "expect p1.goods[turnip] == 1 and p1.goods[food] == 4",
      meet potboy, use p1 inn, illegal take grain, take stone, meet fiddler, use p1 inn, expect grain in p1.goods,
      meet ploughboy, use p1 granary, expect field in p1.farm,
      meet ox_driver, use p1 moor, accept ox_driver, "expect p1.farm[field] == 2 and p1.goods[food] == 4",
      meet market_gardener, use p1 garden, take food, "expect p1.goods[food] == 7",
      meet swineherd, use p1 forest, accept swineherd, "expect pig in p1.goods and p1.goods[food] == 4",
      meet drover, use p1 byre, use p1 forest, "expect p1.goods[food] == 7", meet shepherd, use p1 sheepfold, "expect p1.goods[sheep] == 2",
      meet town_crier, use p1 village_green, expect wood in p1.goods and clay in p1.goods,
      meet cottager, use p1 inn, "do add [wood, wood, wood, wood, reed, reed] to p1.goods",        # not asked before it can be paid
      use p1 inn, accept cottager, "expect p1.farm[room] == 3",
      # When you do something else
      meet broadcaster, make p1 field, do add grain to p1.goods, make p1 field, sow grain,
      meet stone_picker, make p1 field, expect stone in p1.goods, meet hedge_layer, make p1 pasture, expect wood in p1.goods,
      meet stable_hand, make p1 stable, make p1 room, "expect p1.goods[food] == 7", meet housewarmer, make p1 room, "expect p1.goods[food] == 8",
      meet bird_scarer, make p1 field, do add 2 of grain to p1.goods, use p1 terrace, sow grain, done, "expect p1.goods[food] == 6",
      meet plasterer, rebuild, "expect p1.goods[food] == 7 and p1.bonus == 1",
      meet tutor, learn p1, take reed, "expect p1.goods[food] == 4", meet tinker, shop p1, expect wood in p1.goods,
      use p1 school, use p1 workshop,                                 # there is nothing to play or to buy
      meet lambing_hand, "do add [sheep, sheep] to p1.goods", lamb, expect p1.bonus == 0,
      make p1 pasture, lamb, expect p1.bonus == 1,
      meet tanner, cook, expect p1.bonus == 0, shop p1, cook, cook, expect p1.bonus == 1,
      # On other players' turns
      meet midwife, use p2 hiring_fair, "expect p1.goods[food] == 6",
      meet toll_keeper, use p1 forest, use p2 forest, "expect p1.goods[food] == 6", meet ferryman, use p2 marsh, "expect p1.goods[food] == 6",
      meet rag_picker, make p2 room, expect reed in p1.goods and wood in p1.goods,
      meet surveyor, make p2 field, make p2 field, "expect p1.goods[clay] == 1", meet pedlar, shop p2, "expect p1.goods[food] == 7",
      meet gossip, learn p2, p1 accept gossip, expect grain in p1.goods,
      # All the time
      meet carpenter, "expect price(p1, room, wood) == 2 and price(p1, pasture, wood) == 3 and price(p2, room, wood) == 4",
      meet thatcher, "expect price(p1, room, reed) == 1 and renovation_price(p1, reed) == 0",
      meet bricklayer, "expect renovation_price(p1, clay) == 1", do p1.walls = clay, "expect price(p1, room, clay) == 2",
      meet mason, do p1.walls = clay, "expect renovation_price(p1, stone) == 0 and shop_price(p1, well, stone) == 2",
      meet hurdle_maker, "expect price(p1, pasture, wood) == 2", meet stove_setter, "expect shop_price(p1, stove, clay) == 2",
      meet schoolmaster, expect fee(p1) == 0 and count(p1.hand) == 2,
      meet landlady, "expect beds(p1) == 3 and not allowed(p1, landlady)", learn p1, do heir.employer = p1, "expect allowed(p1, landlady)",
      meet goose_girl, expect herd_limit(p1) == 4, meet grazier, make p1 pasture, expect herd_limit(p1) == 6,
      meet reaper, "expect yield_of(p1, grain) == 4 and yield_of(p1, turnip) == 2",
      meet root_grower, "expect yield_of(p1, turnip) == 3",
      meet baker, "expect food_value(p1, grain) == 2", meet butcher, "expect food_value(p1, pig) == 3 and not allowed(p1, butcher)",
      meet housekeeper, expect appetite(p1) == 3,
      meet poacher, use p2 sty, use p2 byre, use p1 sheepfold, "expect is_free(p1, sty) and not is_free(p1, byre) and not is_free(p1, sheepfold)",
      meet nursemaid, use p2 cradle, "expect is_free(p1, cradle)",
      # At harvests, and in each round
      meet dairymaid, "do add [cow, cow, pig] to p1.goods", reap, "expect p1.goods[food] == 7",
      meet shearer, reap, "do p1.goods[sheep] = 3", reap, "expect p1.goods[food] == 6 and p1.bonus == 1",
      meet brewer, reap, do add grain to p1.goods, reap, accept brewer, "expect p1.goods[food] == 9",
      meet basket_weaver, do add reed to p1.goods, reap, accept basket_weaver, "expect p1.goods[food] == 8",
      meet beekeeper, make p1 field, do add grain to p1.sown, reap, "expect p1.goods[food] == 6",
      meet winter_sower, lamb, make p1 field, do add grain to p1.goods, lamb, accept winter_sower, sow grain,
      meet hen_wife, dawn, "expect p1.goods[food] == 5", "do p1.goods = []", dawn, expect food in p1.goods,
      meet steward, dawn, do p1.walls = stone, dawn, "expect p1.goods[food] == 6",
      meet charcoal_burner, "do p1.goods[wood] = 2", go, decline, place inn, go, accept charcoal_burner, place granary,
      go, place moor, "expect p1.goods[wood] == 1 and p1.goods[clay] == 1 and p1.goods[food] == 8",
      meet stone_dealer, "do p1.goods[clay] = 2", go, accept stone_dealer, place garden, expect stone in p1.goods,
      meet tree_planter, dawn, dawn, dawn, dawn, dawn, dawn, "expect p1.goods[wood] == 5",
      # Once
      meet heir, expect count(p1.goods) == 9, meet squatter, expect stable in p1.farm and sheep in p1.goods,
      meet tithe_collector, "expect p1.goods[food] == 6 and p2.goods[food] == 4",
      meet almoner, "expect p2.goods[food] == 6",
      # Points at the end
      meet stock_judge, "do add [cow, cow, pig] to p1.goods", expect end_points(p1) == 2,
      meet chronicler, learn p1, expect end_points(p1) == 1, meet collector, shop p1, expect end_points(p1) == 1,
      meet bailiff, expect end_points(p1) == 0, "do p1.farm[field] = 11", expect end_points(p1) == 4,
    ]
  the almoner pays off debts:
    given: p1.debts = 3; trigger played on almoner for p1
    steps: [expect p1.debts == 1]
  each improvement does what its text says:
    given: |
      for c in improvement: add c.cost to p1.goods; purchase(p1, c)
      add wood to p1.goods
      p1.bonus = end_points(p1)
      p2.bonus = sum(food_value(p1, g) for g in good)
      for round in 1..5: run round.supply
    run: harvest.reaping
    steps: [
      accept sawpit, "expect p1.goods[food] == 4 + 3 + 2 and p1.bonus == 2",
      "expect [food_value(p1, g) for g in [grain, turnip, sheep, pig]] == [4, 3, 2, 4]",
    ]
