format: 1
rules: charon_russian
tests:
  маяк решает ничью, а теплица даёт кристалл:
    given: |
      p2.built = [beacon_a, greenhouse_a]
      road_B2_B3.flag = p1
      road_B2_C2.flag = p2
      add blue to B2.stock
    run: mine
    steps: ["expect p2.gems == [green, blue]"]
  склад, завод, мастерская, литейная и штаб действуют всегда:
    given: |
      order = [p1]
      p1.built = [depot_a, refinery_a, workshop_a, foundry_a, headquarters_a]
      row = [beacon_a, greenhouse_a]
      p1.gems = [yellow, green, green, black, blue, blue]
    run: [construct, drop_gems]
    steps: [build beacon_a, build greenhouse_a, trade purple, give blue, give blue, done, expect p1.gem_limit == 4, scores 51 0]
  общежитие, реактор и космодром срабатывают при постройке, а лаборатория даёт новый ход:
    given: |
      order = [p1, p2]
      p1.built = [laboratory_a]
      p1.hand = [habitat_a, reactor_a, spaceport_a]
      deck = [depot_a]
      for c in p1.hand: add c.cost to p1.gems
      p2.gems = [green, black]
      add 2 of clear to vault
    run: construct
    steps: [
      build habitat_a, build spaceport_a, p2 pay black, build reactor_a, study depot_a blue,
      "expect p1.gems == [blue, black, clear]",
    ]
