format: 1
rules: market_town
tests:
  everyone starts with seven pennies and three cottages, and holds five:
    steps:
      - expect all(owned(p, penny) == 7 and owned(p, cottage) == 3 and count(p.hand) == 5 for p in players)
      - expect supply[penny] == 26 and supply[forge] == 6
  coins buy one card, which goes to the discards:
    given: |
      p1.hand = [penny, shilling, cottage]
      go_shopping(p1)
    steps: [illegal buy forge, buy well, over, "expect p1.discard == [well] and supply[well] == 5"]
  a player's own discards are shuffled when their deck runs out:
    given: |
      p1.deck = [crown]
      p1.discard = [penny, farm]
      p2.discard = [manor]
      draw_cards(p1, 2)
    steps: [chance farm 1/2, "expect p1.hand == [crown, farm] and p1.deck == [penny] and p2.discard == [manor]"]
  one helper is played, and a forge draws three:
    given: |
      p1.hand = [forge, forge, penny]
      p1.deck = [crown, farm, manor, debt]
      play_helpers(p1)
    steps: [illegal play penny, play forge, "expect p1.deck == [debt]", illegal play forge, shop]
  a well draws one and allows two more, and a watchman draws two:
    given: |
      p1.hand = [well, watchman, watchman]
      p1.deck = [penny, penny, penny, penny, penny, debt]
      play_helpers(p1)
    steps: [play well, play watchman, play watchman, "expect p1.hand[penny] == 5 and p1.actions == 0"]
  a bonfire burns two cards:
    given: |
      p1.hand = [bonfire, debt, debt, debt]
      play_helpers(p1)
    steps: [illegal burn debt, play bonfire, burn debt, burn debt, illegal burn debt, "expect ashes[debt] == 2"]
  a pawnshop turns cards into coins:
    given: |
      p1.hand = [pawnshop, farm, farm]
      play_helpers(p1)
    steps: [illegal pawn farm, play pawnshop, pawn farm, pawn farm, expect p1.purse == 2]
  a stall brings two coins and a second buy:
    given: |
      p1.hand = [stall]
      play_helpers(p1)
      go_shopping(p1)
    steps: [play stall, shop, buy cottage, buy penny, over]
  a scout takes one of the top three cards:
    given: |
      p1.hand = [scout]
      p1.deck = [penny, crown, farm, manor]
      play_helpers(p1)
    steps: [play scout, illegal keep manor, keep crown, "expect p1.deck == [penny, farm, manor] and p1.actions == 1"]
  hagglers add up, and never make a price negative:
    given: |
      p1.hand = [haggler, haggler]
      play_helpers(p1)
      go_shopping(p1)
    steps: [play haggler, play haggler, shop, "expect price(p1, manor) == 6 and price(p1, penny) == 0", buy cottage]
  a patron earns a point for each card bought:
    given: |
      p1.hand = [patron]
      play_helpers(p1)
      go_shopping(p1)
    steps: [play patron, shop, buy penny, scores 1 0]
  a mint makes pennies worth two:
    given: |
      p1.hand = [mint, penny, penny, shilling]
      play_helpers(p1)
      go_shopping(p1)
    steps: [play mint, shop, expect p1.purse == 6, done]
  a bandit makes the others discard to three, unless they answer with a watchman:
    players: 3
    given: |
      p2.hand = [bandit]
      p3.hand = [watchman, penny, penny, penny, penny]
      p1.hand = [farm, farm, penny, penny, crown]
      play_helpers(p2)
    steps:
      - p2 play bandit
      - p3 show_watchman
      - illegal p1 show_watchman
      - p1 suffer
      - p1 discard farm
      - p1 discard farm
      - expect count(p1.hand) == 3 and count(p3.hand) == 5 and p2.purse == 2
  a taxman gives a debt, which costs a point:
    given: |
      p1.hand = [taxman]
      play_helpers(p1)
    steps: [play taxman, p2 suffer, shop, scores 0 -1]
  a turn ends with a new hand and an empty purse:
    given: |
      p1.hand = [farm]
      p1.table = [stall]
      p1.purse = 3
      add 5 of penny to p1.deck
      clean_up(p1)
    steps: ["expect p1.discard == [farm, stall] and p1.hand[penny] == 5 and p1.purse == 0"]
  the game ends with the round in which the manors run out:
    steps: ["do move 8 of manor from supply to p2.discard", shop, done, shop, done, scores 3 51]
  it also ends with three empty piles:
    steps: ["do for c in [well, stall, mint]: move 6 of c from supply to ashes", shop, done, shop, done, over]
  or else after the last round:
    params: {rounds: 1}
    steps: [shop, done, shop, done, ranks 1 1]
