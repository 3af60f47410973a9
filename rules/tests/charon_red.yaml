format: 1
rules: charon_red
tests:
  red gems go into the bag:
    run: refill
    steps: [chance red 1/6, "expect B1.stock == [red, red]"]
  the cards come from the sheet, and red gems can be bought and spent:
    given: |
      order = [p1]
      p1.hand = [beacon_f]
      p1.gems = [yellow, blue, blue, blue]
    run: construct
    steps: [expect count(card) == 66, illegal build beacon_f, trade red, give blue, give blue, give blue, build beacon_f]
