format: 1
rules: ../wildfire.yaml
tests:
  each player takes a different role, and six fires start:
    players: 2
    steps: [p1 become pumper, illegal become pumper, p2 become runner, expect count(blown) == 6 and count(wind) == 24, p1 to move]
  a turn has three actions, along the links:
    given: current = p1
    run: act
    steps: [illegal walk mill, walk village, illegal douse, walk station, walk bridge, over]
  dousing puts out one flame:
    given: |
      current = p1
      station.flames = 2
    run: act
    steps: [douse, expect station.flames == 1, rest, over]
  the runner has four actions:
    given: |
      current = p1
      p1.role = runner
    run: act
    steps: [walk village, walk mill, walk pinewood, walk summit, over]
  the pumper puts out two:
    given: |
      current = p1
      p1.role = pumper
      station.flames = 2
    run: act
    steps: [douse, expect station.flames == 0]
  only the pilot flies, and only to a fire:
    players: 2
    given: |
      p1.role = pilot
      summit.flames = 1
      for current in players: run act
    steps: [illegal fly ridge, fly summit, expect p1.at == summit, rest, illegal p2 fly summit]
  the wind blows from the top of its deck:
    given: wind = [mill, ridge, chapel]
    run: blow
    steps: ["expect mill.flames == 1 and ridge.flames == 1 and wind == [chapel]"]
  the lookout may put the top card at the bottom:
    given: |
      current = p1
      p1.role = lookout
      wind = [mill, ridge, chapel]
    run: [blow, blow]
    steps: [delay, "expect wind == [mill] and chapel.flames == 1", accept, expect mill.flames == 1]
  a flare spreads in a chain, and each place flares once:
    given: |
      summit.flames = 2
      ridge.flames = 2
      ignite(summit)
    steps: [expect flares == 2 and pinewood.flames == 1 and meadow.flames == 1 and chapel.flames == 1]
  too many flares lose the game for everyone:
    players: 2
    params: {flares_to_lose: 1}
    given: |
      summit.flames = 2
      ignite(summit)
      ridge.flames = 2
    steps: [over, expect ridge.flames == 0, scores -1 -1]
  the rain comes when the wind deck runs out:
    params: {gusts: 24, most_flames: 9}
    steps: [become runner, rest, over, scores 30]
