format: 1
rules: charon_observatory
tests:
  the observatory stands where the synchrotron stood:
    steps: [expect count(area) == 5 and next(engineering) == observatory and observatory in p1.home]
  it takes the gems of a zone that nobody won, or passes:
    players: 4
    given: |
      observatory.winners = [p2, p1]
      centre_B2.flag = p1
      add blue to B2.stock
      add 2 of green to C2.stock
    run: mine
    steps: [illegal survey B2, p2 survey C2, p1 pass, "expect p2.gems == [green, green]"]
