format: 1
rules: coach_roads
tests:
  the map has 36 towns, 100 routes of which 22 pairs are double, and 30 tickets:
    given: skip
    steps:
      - expect count(town) == 36 and count(route) == 100 and count(ticket) == 30
      - expect count(r in route where any(r.parallel)) == 44 and group(zealby, route) == town
  everyone starts with four cards, and keeps two or three tickets:
    run: setup
    steps:
      - expect count(p1.hand) == 4 and count(p2.hand) == 4 and count(row) == 5
      - p1 keep
      - do p2.offered = [skerrow_to_coldwick, oxlode_to_wickfen, thornby_to_yewdale]
      - p2 put_back oxlode_to_wickfen
      - over
      - expect count(p1.tickets) == 3 and count(p2.tickets) == 2
  later one ticket is enough, and the others go under the pile:
    given: take_turn(p1)
    steps:
      - plan
      - put_back skerrow_to_coldwick
      - put_back gullhaven_to_millbeck
      - expect p1.tickets == [norcombe_to_dunmarrow] and last(ticket_pile) == gullhaven_to_millbeck
  a face-up wild card is a whole turn, and cannot be the second card:
    given: |
      row = [wild, wild, red, red, blue]
      deck = [green, green, green]
      for p in players: take_turn(p)
    steps:
      - p1 take wild
      - p2 take red
      - illegal take wild
      - p2 take green
      - expect p1.hand == [wild] and p2.hand == [red, green] and row == [wild, red, blue, green, green]
  a wild card from the deck is one card, and the discard makes a new deck:
    given: |
      row = [red, red, red, red, red]
      deck = [wild]
      discard = [blue]
      take_turn(p1)
    steps: [draw, draw, "expect p1.hand == [wild, blue]"]
  three wild cards clear the row:
    given: |
      row = [wild, wild, red, red]
      deck = [wild, blue, blue, blue, blue, blue]
      fill_row()
    steps: [chance wild 1/6, "expect row[blue] == 5 and discard == [wild, wild, wild, red, red]"]
  but not for ever:
    given: |
      deck = [wild, wild, wild, red]
      fill_row()
    steps: [over, expect count(row) == 4]
  a route takes its own color, or any one if it has none, and wild cards stand in:
    given: |
      p1.hand = [red, red, red, blue, blue, blue, blue, wild, wild, wild]
      repeat 3: take_turn(p1)
    steps:
      - illegal claim gullhaven_skerrow blue 0
      - illegal claim gullhaven_skerrow red 0
      - claim gullhaven_skerrow red 1
      - illegal claim gullhaven_skerrow wild 2
      - claim fellgate_ravenmoor blue 0
      - claim underdown_zealby wild 0
      - expect p1.hand == [blue] and p1.coaches == 36
      - scores 23 0                       # 7 + 4 + 2, and the longest path
  with three players, half of a double route closes the other:
    players: 3
    given: &double |
      for p in players: p.hand = [red]
      larkhill_millbeck.owner = p1
      for p in players: take_turn(p)
    steps: [draw, draw, p2 to move, illegal claim larkhill_millbeck_2 red 0]
  with four, only for its owner:
    players: 4
    given: *double
    steps: [illegal claim larkhill_millbeck_2 red 0, draw, draw, p2 claim larkhill_millbeck_2 red 0]
  when someone is down to two coaches, everyone has one more turn:
    params: {fleet: 3}
    steps:
      - keep
      - keep
      - do move all from p1.hand to deck
      - do move 4 of red from deck to p1.hand
      - illegal claim gullhaven_skerrow red 0
      - p1 claim hollin_thornby red 0
      - p2 plan
      - keep
      - p1 plan
      - keep
      - over
  a player who can do nothing is passed over:
    given: |
      deck = []
      ticket_pile = []
      p2.hand = [wild]
      for p in players: take_turn(p)
    steps: [expect not can_act(p1) and can_act(p2), p2 claim hollin_thornby wild 0]
  tickets pay if their towns are joined by one's own routes, and cost if not:
    given: |
      for r in [westerby_dunmarrow, dunmarrow_quarrend, foxcote_juniper]: r.owner = p1
      juniper_underdown.owner = p2
      p1.tickets = [westerby_to_quarrend, foxcote_to_underdown]
    steps: [scores 19 2]                  # 2 + 2 + 7, + 4 - 6, + 10
  the longest path may pass a town twice, but not fork:
    given: |
      for r in [skerrow_norcombe, norcombe_thornby, skerrow_thornby, gullhaven_skerrow]: r.owner = p1
      for r in [vinecross_juniper, foxcote_juniper, juniper_underdown]: r.owner = p2
    steps: [expect longest(p1) == 11 and longest(p2) == 10, scores 25 24]
  equal paths share the bonus, and joined tickets break a tie:
    given: |
      for r in [westerby_dunmarrow, dunmarrow_quarrend]: r.owner = p1
      p1.tickets = [westerby_to_quarrend]
      for r in [foxcote_juniper, hollin_thornby]: r.owner = p2
    steps: [scores 18 18, ranks 1 2]
