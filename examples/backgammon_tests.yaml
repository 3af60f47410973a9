format: 1
rules: backgammon.yaml
tests:
  a tied opening is thrown again, and the higher die starts with both:
    steps: [chance die_2, chance die_2, chance die_1, chance die_3, p2 move point_17 die_3, p2 move point_19 die_1,
            "expect point_20.checkers[p2] == 2", chance die_6, chance die_5, p1 to move]
  doubles are played four times:
    steps: [chance die_3, chance die_1, move point_8 die_3, move point_6 die_1, chance die_2, chance die_2,
            p2 move point_12 die_2, p2 move point_12 die_2, p2 move point_12 die_2, p2 move point_12 die_2, p1 to move]
  two enemies block a point, and one is hit:
    given: |
      point_10.checkers = [p1, p1]
      point_8.checkers = [p2, p2]
      point_7.checkers = [p2]
      dice = [die_2, die_3]
      play_dice(p1)
    steps: [illegal move point_10 die_2, move point_10 die_3, "expect p2.bar == 1 and point_7.checkers == [p1]"]
  the bar comes first:
    given: |
      run setup
      remove p1 from point_6.checkers
      p1.bar = 1
      dice = [die_6, die_2]
      play_dice(p1)
    steps: [illegal move point_13 die_2, illegal enter die_6, enter die_2, move point_13 die_6, over]
  a throw that cannot be played is lost:
    given: |
      run setup
      remove p1 from point_6.checkers
      p1.bar = 1
      dice = [die_6, die_6, die_6, die_6]
      play_dice(p1)
    steps: [over, expect p1.bar == 1 and not any(dice)]
  both dice must be played if they can be:
    given: |
      point_24.checkers = [p1]
      point_10.checkers = [p1]
      point_18.checkers = [p2, p2]
      point_17.checkers = [p2, p2]
      point_3.checkers = [p2, p2]
      dice = [die_6, die_1]
      play_dice(p1)
    steps: [illegal move point_10 die_1, move point_24 die_1, move point_10 die_6, over]
  if only one die can be played, it is the higher:
    given: |
      point_24.checkers = [p1]
      point_17.checkers = [p2, p2]
      dice = [die_6, die_1]
      play_dice(p1)
    steps: [illegal move point_24 die_1, move point_24 die_6, over]
  bearing off waits until all are home, and a high die takes the rearmost:
    given: |
      point_7.checkers = [p1]
      point_2.checkers = [p1]
      dice = [die_2, die_6]
      play_dice(p1)
    steps: [illegal bear_off point_2 die_2, move point_7 die_2, illegal bear_off point_2 die_6, bear_off point_5 die_6]
  the last checker wins a game:
    given: &last_checker |
      point_1.checkers = [p1]
      p1.off = 14
      dice = [die_1, die_2]
      play_dice(p1)
    steps: [do p2.off = 1, bear_off point_1 die_2, scores 1 0]
  it is a gammon if the loser has borne none off:
    given: *last_checker
    steps: [do add p2 to point_7.checkers, bear_off point_1 die_2, scores 2 0]
  it is a backgammon if the loser is also still in the winner's home:
    given: *last_checker
    steps: [do add p2 to point_6.checkers, bear_off point_1 die_2, scores 3 0]
