# Every rule and ruling of Charon. `given` starts from an empty table.
format: 1
rules: ../charon.yaml
tests:
  # Components
  two players have 14 zones and 46 spots:
    {players: 2, given: round = 0, steps: [expect count(zone) == 14 and count(spot) == 46]}
  three players have 16 zones and 52 spots:
    {players: 3, given: round = 0, steps: [expect count(zone) == 16 and count(spot) == 52]}
  four players have 18 zones and 57 spots:
    {players: 4, given: round = 0, steps: [expect count(zone) == 18 and count(spot) == 57]}
  five players have 20 zones and 63 spots:
    {players: 5, given: round = 0, steps: [expect count(zone) == 20 and count(spot) == 63]}
  a crossing is open with two zones in play, and a road needs both of its own:
    given: round = 0
    steps:
      - expect crossing_D2_E3 in spot and crossing_D1_E2 in spot
      - expect road_D2_E2 not in spot and centre_E2 not in spot
  there are five cards of each number, each costing the last one shifted by a colour:
    given: round = 0
    steps:
      - expect all(count(c in card where c.building.points == n) == 5 for n in 2..12) and count(card) == 55
      - expect depot_a.cost == [yellow, yellow, blue] and depot_e.cost == [purple, purple, green]
      - expect all(count(c.cost) == count(d.cost) for c in card for d in card where d.building == c.building)

  # Set-up
  the turn order is drawn from first place on:
    players: 3
    run: draw_order
    steps: [chance p3 1/3, chance p1 1/2, "expect order == [p3, p1, p2]"]
  set-up fills the vault and the board, and deals and offers cards:
    players: 4
    run: setup
    steps:
      - expect vault[clear] == 6 and all(count(p.home) == 5 and count(p.hand) == 3 for p in players)
      - expect all(count(z.stock) == z.mines for z in zone) and count(bag) == 2
      - expect count(discard) == 7 and count(c in discard where c.building.points == 12) == 5
      - p1 to move
  a refill adds to what is in the bag, and leaves the gems on the board:
    given: |
      add 2 of blue to bag
      for z in zone where z != B2: add green to z.stock
    run: refill
    steps:
      - chance blue 5/17
      - expect B2.stock == [blue, blue, blue] and C2.stock == [green] and count(bag) == 16
  with an empty bag the remaining zones stay empty:
    params: {bag_per_color: 1}
    run: refill
    steps: ["expect [z for z in zone where any(z.stock)] == [B1, C1, D1, A2, B2]"]
  each player draws all their cards, in turn order:
    given: |
      order = [p2, p1]
      deck = [beacon_a, depot_a, habitat_a, reactor_a]
      deal_cards(2)
    steps:
      - chance depot_a
      - chance reactor_a
      - expect p2.hand == [depot_a, reactor_a] and p1.hand == [beacon_a, habitat_a]
  a number already built is replaced from the discard pile once, whatever comes:
    given: |
      order = [p1]
      p1.built = [beacon_a]
      deck = [beacon_b]
      discard = [beacon_c, depot_a]
      deal_cards(1)
    steps:
      - chance beacon_c 1/2
      - expect p1.hand == [beacon_c] and discard == [beacon_b, depot_a]
  with an empty discard pile the first card is kept:
    given: |
      order = [p1]
      p1.built = [beacon_a]
      deck = [beacon_b]
      deal_cards(1)
    steps: ["expect p1.hand == [beacon_b]"]
  the discard pile stands in for an empty deck, and with both empty nothing is drawn:
    given: |
      order = [p1, p2]
      discard = [depot_a]
      deal_cards(1)
    steps: ["expect p1.hand == [depot_a] and not any(p2.hand)"]
  offers are asked in seat order of those who hold a card, and revealed together:
    players: 3
    given: |
      order = [p3, p2, p1]
      p1.hand = [depot_a]
      p3.hand = [beacon_a, beacon_b]
    run: offer_cards
    steps:
      - p1 offer depot_a
      - expect not any(row)
      - p3 offer beacon_b
      - expect row == [depot_a, beacon_b] and p3.hand == [beacon_a]

  # Claim
  flags go from the areas to free spots, in turn order:
    given: |
      order = [p2, p1]
      run put_out_pieces
    run: place_flags
    steps:
      - p2 lift warehouse
      - p2 place centre_B2
      - p1 lift warehouse
      - illegal place centre_B2
      - p1 place road_B2_C2
      - illegal p2 lift warehouse
      - expect centre_B2.flag == p2 and count(p1.home) == 4
  a crowded action works for nobody:
    given: |
      order = [p1, p2]
      p1.home = [warehouse, engineering]
      p2.home = [warehouse]
    run: award_actions
    steps: ["expect not any(warehouse.winners) and engineering.winners == [p1]"]
  players who share an action use it in reverse turn order:
    players: 4
    given: |
      order = [p3, p1, p4, p2]
      p3.home = [rare_mineral]
      p4.home = [rare_mineral]
      add clear to vault
      run award_actions
    run: mine
    steps: ["expect p4.gems == [clear] and not any(p3.gems)"]
  stolen intelligence moves one's own flag to another spot that touches no three-mine zone:
    params: {flags_placed: 0}
    given: |
      order = [p1, p2]
      p1.home = [stolen_intelligence]
      centre_B1.flag = p1
      centre_C1.flag = p2
    run: claim
    steps:
      - illegal steal centre_C1
      - p1 steal centre_B1
      - illegal place centre_B1
      - illegal place centre_C1
      - illegal place road_B1_B2
      - p1 place centre_D1
      - expect centre_B1.flag == none and centre_D1.flag == p1
  stealing is legal only if there is a spot to go to:
    params: {flags_placed: 0}
    given: |
      order = [p1, p2]
      p1.home = [stolen_intelligence]
      for s in spot where s != centre_B2: s.flag = p1
    run: claim
    steps: [illegal steal centre_B1, p1 pass, over]

  # Mine
  the most flags take a zone's gems:
    given: |
      centre_B2.flag = p1
      crossing_B2_C3.flag = p2
      crossing_A2_B3.flag = p2
      add 3 of blue to B2.stock
    run: mine
    steps: ["expect p2.gems[blue] == 3 and not any(B2.stock)"]
  the centre breaks a tie:
    given: |
      centre_B2.flag = p1
      crossing_B2_C3.flag = p1
      road_B2_C2.flag = p2
      road_B2_B3.flag = p2
      add 3 of blue to B2.stock
    run: mine
    steps: ["expect p1.gems[blue] == 3"]
  without the centre, roads break a tie:
    given: |
      crossing_B2_C3.flag = p1
      road_B2_C2.flag = p2
      add 3 of blue to B2.stock
    run: mine
    steps: ["expect p2.gems[blue] == 3"]
  otherwise the gems stay, as they do where there is no flag:
    given: |
      road_B2_B3.flag = p1
      road_B2_C2.flag = p2
      add blue to B2.stock
      add blue to D4.stock
    run: mine
    steps: [expect any(B2.stock) and any(D4.stock)]
  engineering takes a card from the discard pile:
    given: |
      engineering.winners = [p2]
      discard = [depot_a]
      deck = [depot_b]
    run: mine
    steps:
      - expect browsing == p2
      - illegal take depot_b
      - p2 take depot_a
      - expect p2.hand == [depot_a] and not any(discard) and browsing == none
  engineering takes a card from the row, or passes:
    players: 4
    given: |
      engineering.winners = [p2, p1]
      row = [depot_a, depot_b]
    run: mine
    steps: [p2 take depot_a, p1 pass, "expect p2.hand == [depot_a] and row == [depot_b]"]

  # Reorder
  the most gems go first, clear ones included, and tied players keep their order:
    players: 3
    given: |
      order = [p3, p2, p1]
      add 2 of clear to p1.gems
      add blue to p2.gems
      add green to p3.gems
    run: reorder
    steps: ["expect order == [p1, p3, p2]"]

  # Construct
  a cost is paid in its colours first, and clear gems go back to the vault:
    given: |
      order = [p1]
      p1.hand = [depot_a]
      p1.gems = [yellow, blue, clear, clear]
    run: construct
    steps:
      - p1 build depot_a
      - expect p1.gems == [clear] and vault == [clear] and p1.built == [depot_a]
      - p1 done
      - scores 3 0
  a card must be paid for, and a number is built once:
    given: |
      order = [p1]
      p1.hand = [beacon_a, beacon_b, reactor_a]
      p1.gems = [yellow, green, green, blue]
    run: construct
    steps: [illegal build reactor_a, build beacon_a, illegal build beacon_b]
  any number may come from the hand, and one a round from the row:
    given: |
      order = [p1]
      p1.hand = [habitat_a, workshop_a]
      row = [beacon_a, depot_a]
      add 20 of clear to p1.gems
    run: [construct, construct]
    steps: [build beacon_a, illegal build depot_a, build habitat_a, build workshop_a, done, build depot_a]
  any three gems buy one of a colour, and the supply never runs out:
    given: |
      order = [p1]
      p1.gems = [yellow, blue, clear, green]
    run: construct
    steps:
      - illegal trade clear
      - trade black
      - give yellow
      - illegal give yellow
      - give clear
      - give blue
      - expect p1.gems == [green, black] and vault == [clear]
      - illegal trade black
  the synchrotron swaps once a round, and clear gems take no part:
    given: |
      order = [p1, p2]
      synchrotron.winners = [p1]
      p1.gems = [blue, blue, blue, clear]
      p2.gems = [blue]
    run: construct
    steps:
      - illegal swap clear blue 1
      - illegal swap blue clear 1
      - illegal swap blue blue 1
      - illegal swap blue black 4
      - swap blue black 2
      - expect p1.gems == [blue, black, black, clear]
      - illegal swap blue green 1
      - done
      - illegal p2 swap blue green 1
      - done
  the warehouse trades at two and keeps six:
    given: |
      order = [p1, p2]
      warehouse.winners = [p1]
      add 8 of blue to p1.gems
      add 2 of blue to p2.gems
    run: [construct, drop_gems]
    steps: [trade green, give blue, give blue, done, illegal p2 trade green, done, p1 drop blue, over]
  the warehouse never makes things worse:
    params: {trade_rate: 1, gem_limit: 8}
    given: warehouse.winners = [p1]
    steps: [expect p1.trade_rate == 1 and p1.gem_limit == 8]

  # Prepare
  gems over the limit are dropped one at a time, in turn order, and clear ones count:
    given: |
      order = [p2, p1]
      p1.gems = [blue, blue, blue]
      p2.gems = [green, clear, clear, clear]
    run: drop_gems
    steps: [p2 drop clear, p2 drop green, p1 drop blue, over, "expect vault == [clear]"]
  a new round has a new row, two more cards each, the flags home and a full board:
    given: |
      order = [p1, p2]
      row = [reactor_a]
      p1.hand = [habitat_a, habitat_b, habitat_c, habitat_d]
      deck = [beacon_a, beacon_b, depot_a, depot_b, depot_c]
      centre_B2.flag = p1
      warehouse.winners = [p2]
    run: prepare
    steps:
      - chance beacon_a
      - chance beacon_b
      - chance depot_a
      - chance depot_b
      - p1 offer beacon_a
      - p2 offer depot_a
      - expect discard == [reactor_a] and row == [beacon_a, depot_a] and count(p1.hand) == 5
      - expect centre_B2.flag == none and count(p1.home) == 5 and p2.gem_limit == 2
      - expect all(any(z.stock) for z in zone)

  # The end
  the rounds follow each other, a lone move is still asked, and nothing is prepared after the last:
    params: {rounds: 2, flags_placed: 0, starting_cards: 0, cards_per_round: 0, action_capacity: 0, gem_limit: 0}
    steps:
      - chance p2
      - p2 done
      - p1 done
      - expect round == 2
      - do add blue to p1.gems
      - p2 done
      - p1 done
      - over
      - expect p1.gems == [blue]
  a tie goes to the highest building, and players still tied share the place:
    players: 4
    given: |
      p1.built = [habitat_a, greenhouse_a]
      p2.built = [refinery_a, beacon_a]
      p3.built = [refinery_b, beacon_b]
      p4.built = [laboratory_a]
    steps: [scores 9 9 9 8, ranks 3 1 1 4]
  a tie on the highest building goes to the next highest:
    given: |
      p1.built = [reactor_a, depot_a, beacon_a]
      p2.built = [reactor_b, habitat_a]
    steps: [scores 14 14, ranks 2 1]
