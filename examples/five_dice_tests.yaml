format: 1
rules: five_dice.yaml
tests:
  dice that are picked up are rolled again, twice at most:
    given: throw(p1)
    steps: [chance one, chance two, chance two, chance six, chance six, pick_up one, illegal stand, roll, chance two, pick_up six, roll, chance six, over, "expect worth(p1, full_house) == 25"]
  runs and the bonus:
    given: |
      dice = [two, three, four, five, five]
      p1.upper = 63
    steps: ["expect worth(p1, short_run) == 30 and worth(p1, long_run) == 0 and worth(p1, fives) == 10", scores 98]
  a further five alike earns 100, and is a joker once its upper box is filled:
    given: |
      add 5 of four to dice
      fill_in(p1)
      fill_in(p1)
      fill_in(p1)
    steps: [fill five_alike, illegal fill long_run, fill fours, illegal fill ones, fill long_run, scores 310]
