format: 1
rules: three_ages
# Of three players, p2 is on p1's left and p3 on the right.
tests:
  each player gets a wonder, picks its side, and plays six of seven cards in an age:
    steps: [chance colossal_stair 1/7, chance bronze_gate 1/6, face dusk, face dawn, face dawn,
            "expect p1.city == [stair_site] and count(p1.plans) == 4 and p2.plans[1] == gate_dawn_1",
            expect all(count(p.hand) == 7 and p.coins == 3 for p in players),
            do add ditch to p1.city, "do p1.hand = [well for n in 1..7]", sell well,
            "do p2.hand = [well for n in 1..7]", sell well, "do p3.hand = [well for n in 1..7]", sell well,
            sell well, sell well, sell well, sell well, sell well, sell well, sell well, sell well,
            sell well, sell well, sell well, sell well, sell well, sell well, sell well,
            expect age == 2 and count(discards) == 21 and p1.coins == 21 and p1.victories == 2]
  the third age has two more guilds than players:
    players: 7
    given: age = 3
    run: deal
    steps: ["expect count([c for p in players for c in p.hand where c.colour == guild]) == 9"]
  hands go left, and right in the second age:
    given: |
      p1.hand = [well]
      age = 2
      run draft.pass_hands
      p2.hand = [inn]
      age = 3
    run: draft.pass_hands
    steps: ["expect p1.hand == [well] and p3.hand == [inn]"]
  a producer gives only one of its goods, and is used where it is needed:
    given: |
      p1.city = [wooded_crag, river_copse, woodlot]
      p1.hand = [cistern, woodlot, cloth_fair]
      take_turn(p1)
    steps: [illegal build cistern, illegal build woodlot, build cloth_fair, over, expect p1.coins == 3]
  a chain is free, a fee goes to the bank, and a sale brings three coins:
    given: |
      p1.city = [well]
      for p in players: p.hand = [cistern, smelter]
    run: draft
    steps: [build cistern, illegal build cistern, build smelter, sell smelter,
            "expect [p.coins for p in players] == [3, 2, 6] and count(discards) == 4"]
  the buyer picks the neighbour, but must be able to finish paying:
    given: |
      p1.city = [left_wharf]
      p2.city = [wooded_crag]
      p3.city = [woodlot, mud_bank]
      p1.hand = [cloth_fair]
      take_turn(p1)
    steps: [build cloth_fair, illegal buy_right woodlot, buy_left wooded_crag, buy_right mud_bank, over,
            "expect [p.coins for p in players] == [0, 4, 5]"]
  each discount has its goods and its side, and trade cards sell nothing:
    given: |
      p1.city = [right_wharf, pedlars_row, stone_cut]
      p2.city = [flax_shed, throne_dusk_1]
      p3.city = [great_cut, barge_dock]
      for p in players: p.hand = [star_tower, night_watch]
    run: draft.act
    steps: [build star_tower, buy_right great_cut, buy_left flax_shed, illegal build night_watch,
            build star_tower, buy_left great_cut, buy_right stone_cut, build star_tower, buy_right flax_shed,
            "expect [p.coins for p in players] == [2, 4, 3]"]
  what arrives this turn cannot be used, but counts for income:
    given: |
      p1.city = [stone_cut]
      p3.coins = 1
      p3.city = [mud_bank]
      p1.hand = [woodlot]
      p2.hand = [slingers, toll_bridge]
      p3.hand = [inn]
    run: draft
    steps: [build woodlot, illegal build slingers, build toll_bridge, build inn,
            "expect [p.coins for p in players] == [3, 6, 6]"]
  a stage takes a card, and the tomb restores one that was discarded in the same turn:
    given: |
      p1.city = [log_flume]
      p1.plans = [tomb_dusk_1, tomb_dusk_2]
      for p in players: p.hand = [well, inn]
    run: draft
    steps: [raise inn, illegal raise inn, sell well, sell well, restore inn,
            "expect p1.coins == 8 and p1.plans == [tomb_dusk_2] and count(discards) == 4"]
  every such stage of the tomb may be declined:
    given: |
      p1.new = [tomb_dawn_2, tomb_dusk_2]
      collect(p1)
      found(p1, tomb_dusk_3)
      collect(p1)
    steps: [decline, decline, decline, over]
  the throne decrees once in each age:
    given: |
      p1.city = [throne_dawn_2]
      p1.hand = [citadel, orrery, mint]
      for age in [2, 2, 3]: take_turn(p1)
    steps: [decree citadel, illegal decree mint, sell orrery, decree mint]
  the garden plays its last card, with the coins from the one before:
    given: |
      p1.city = [garden_dusk_2]
      p1.coins = 0
      for p in players: p.hand = [inn, smelter]
    run: draft
    steps: [build inn, sell inn, sell inn, p1 build smelter, over, expect p1.coins == 4]
  wars are worth 1, 3 and 5, a defeat costs 1, and the throne then copies a guild:
    given: |
      p1.city = [ditch, throne_dusk_3]
      p2.city = [ransomers, slingers]
      for age in 1..3: run war
    steps: [copy ransomers, scores 16 16 -5]
  with no guild next door there is none to copy:
    given: |
      p1.city = [throne_dusk_3]
      age = 3
    run: war
    steps: [scores 1 1 1]
  science scores squares and sets, with the best use of free choices:
    given: |
      p1.city = [sundial, star_tower, orrery, herb_garden, sages]
      p2.city = [sundial, star_tower, orrery, sages, garden_dawn_2]
      p3.city = [sundial, herb_garden, tally_house]
    steps: [scores 19 26 11]
  guilds count next door, trade cards at home, and coins break ties:
    given: |
      p1.city = [carters, woodlot, masons, stair_dawn_1]
      p2.city = [woodlot, mud_bank, grand_harbour, gate_dawn_1]
      p3.city = [stone_cut, fountain]
      p3.coins = 11
    steps: [scores 10 6 6, ranks 1 3 2]
