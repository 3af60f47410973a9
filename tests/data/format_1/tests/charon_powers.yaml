format: 1
rules: ../variants/charon_powers.yaml
tests:
  a beacon breaks a tie, but wins nothing without a flag:
    given: |
      p2.built = [beacon_a]
      road_B2_B3.flag = p1
      road_B2_C2.flag = p2
      add blue to B2.stock
      add green to D4.stock
    run: mine
    steps: ["expect p2.gems == [blue]"]
  a depot keeps two more gems, on top of the warehouse:
    given: |
      p1.built = [depot_a]
      p2.built = [depot_b]
      warehouse.winners = [p2]
    steps: [expect p1.gem_limit == 4 and p2.gem_limit == 8]
  a greenhouse gives a gem every round:
    given: p1.built = [greenhouse_a]
    run: [mine, mine]
    steps: ["expect p1.gems == [green, green] and not any(p2.gems)"]
  a habitat draws a card, and a reactor takes a clear gem, when built:
    given: |
      order = [p1]
      p1.hand = [habitat_a, reactor_a]
      deck = [depot_a]
      add habitat_a.cost to p1.gems
      add reactor_a.cost to p1.gems
      add 2 of clear to vault
    run: construct
    steps: [build habitat_a, build reactor_a, "expect p1.hand == [depot_a] and p1.gems == [clear]"]
  a workshop takes a yellow gem off each cost:
    given: |
      order = [p1]
      p1.built = [workshop_a]
      p1.hand = [depot_a]
      p1.gems = [yellow, blue]
    run: construct
    steps: [build depot_a, expect not any(p1.gems)]
  a refinery trades at two, and no lower:
    given: |
      order = [p1]
      p1.built = [refinery_a]
      p1.gems = [blue, blue]
    run: construct
    steps: [trade green, give blue, give blue, "expect p1.gems == [green]", "do warehouse.winners = [p1]", expect p1.trade_rate == 2]
  a laboratory turns a card into a gem:
    given: |
      order = [p1, p2]
      p1.built = [laboratory_a]
      p1.hand = [depot_a]
      p2.hand = [depot_b]
    run: construct
    steps: [study depot_a blue, "expect p1.gems == [blue] and discard == [depot_a]", done, illegal study depot_b blue]
  a foundry builds twice from the row:
    given: |
      order = [p1]
      p1.built = [foundry_a]
      row = [beacon_a, depot_a, greenhouse_a]
      add 20 of clear to p1.gems
    run: construct
    steps: [build beacon_a, build depot_a, illegal build greenhouse_a]
  a spaceport makes the others choose a gem to pay:
    players: 3
    given: |
      order = [p1, p2, p3]
      p1.hand = [spaceport_a]
      p1.gems = spaceport_a.cost
      p3.gems = [green, black]
    run: construct
    steps: [p1 build spaceport_a, p3 pay black, p1 to move, "expect p1.gems == [black]"]
  a headquarters scores a point for each building:
    given: |
      p1.built = [headquarters_a, beacon_a]
      p2.built = [spaceport_a, depot_a]
    steps: [scores 16 14]
  a depot's limit is the one that gems are dropped to:
    given: |
      order = [p1]
      p1.built = [depot_a]
      add 5 of blue to p1.gems
    run: drop_gems
    steps: [drop blue, over]
