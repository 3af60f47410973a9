format: 1
rules: ../hearts.yaml
tests:
  everyone gets 13 cards, and passes three of them:
    steps: [chance 1 1/4, p1 to move, expect all(count(p.hand) == 13 for p in players)]
  without passing, the two of clubs leads:
    steps: [chance 0, play two_clubs, expect led == clubs]
  cards are passed together, to the seat that the distance names:
    params: {cards_passed: 2}
    given: |
      pass_distance = 3
      p1.hand = [two_clubs, two_hearts]
      p2.hand = [three_clubs, three_hearts]
      p3.hand = [four_clubs, four_hearts]
      p4.hand = [five_clubs, five_hearts, ace_spades]
    run: passing
    steps:
      - p1 pass two_clubs
      - illegal pass two_clubs
      - p1 pass two_hearts
      - pass three_clubs
      - pass three_hearts
      - pass four_clubs
      - pass four_hearts
      - expect two_clubs in p1.hand
      - pass five_clubs
      - pass five_hearts
      - expect p4.hand == [two_clubs, two_hearts, ace_spades]
  suit is followed, no penalty falls on the first trick, and the highest of the suit led takes it:
    given: |
      leader = p1
      p1.hand = [two_clubs, ace_clubs]
      p2.hand = [ten_clubs, ace_diamonds]
      p3.hand = [queen_spades, ace_spades, two_hearts]
      p4.hand = [king_hearts]
    run: trick
    steps:
      - illegal play ace_clubs
      - play two_clubs
      - illegal play ace_diamonds
      - play ten_clubs
      - illegal play queen_spades
      - illegal play two_hearts
      - play ace_spades
      - play king_hearts
      - expect leader == p2 and hearts_broken
      - scores 0 1 0 0
  hearts are not led until they are broken:
    given: |
      leader = p1
      tricks_played = 1
      p1.hand = [two_hearts, five_spades]
    run: trick
    steps: [illegal play two_hearts, do hearts_broken = true, do p2.hand = p1.hand, play two_hearts]
  taking every penalty gives 26 to the others:
    given: p3.taken = [c for c in card where c.suit == hearts or c == queen_spades]
    steps: [scores 26 26 0 26, ranks 2 2 1 2]
