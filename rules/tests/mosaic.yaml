format: 1
rules: mosaic
tests:
  two players have five kilns of four tiles:
    steps: [chance jade 1/5, chance jade 19/99, p1 to move, expect count(sack) == 80 and count(kiln_5.tiles) == 4]
  four players have nine:
    players: 4
    steps: [expect count(sack) == 64 and not any(yard.tiles)]
  the discard refills the sack, and then the kilns stay short:
    given: |
      sack = [jade]
      discard = [coral, coral, coral, coral]
    run: firing
    steps: ["expect kiln_1.tiles == [jade, coral, coral, coral] and kiln_2.tiles == [coral] and not any(kiln_3.tiles)"]
  a color is taken whole, the rest goes to the yard, and the first there takes the bell:
    given: kiln_1.tiles = [jade, jade, coral, slate]
    run: [drafting, setting.return_bell]
    steps:
      - p1 take kiln_1 jade rack_1
      - expect p1.racks[rack_1] == [jade] and p1.broken == [jade] and yard.tiles == [coral, slate] and bell == none
      - p2 smash yard coral
      - expect bell == p2 and p2.broken == [coral]
      - p1 take yard slate rack_2
      - expect starter == p2 and bell == none
  a rack takes one color, while it has room, and none that its row has:
    given: |
      kiln_1.tiles = [jade, coral]
      p1.racks[rack_1] = [jade]
      p1.racks[rack_2] = [coral]
      p1.wall[B3] = jade
      p1.racks[rack_4] = [jade]
    run: drafting
    steps:
      - illegal take kiln_1 jade rack_1
      - illegal take kiln_1 jade rack_2
      - illegal take kiln_1 jade rack_3
      - take kiln_1 jade rack_4
      - expect p1.racks[rack_4] == [jade, jade]
  full racks are set from the top, and the others wait:
    given: |
      p1.racks[rack_1] = [cobalt]
      p1.racks[rack_2] = [ochre, ochre]
      p1.racks[rack_3] = [jade, jade]
    run: setting
    steps: ["expect p1.wall[A2] == ochre and discard == [ochre] and p1.racks[rack_3] == [jade, jade]", scores 3 0]
  a tile scores both its runs, up to a gap:
    given: |
      for x in [A3, B3, E3, C2, C5, D2]: p1.wall[x] = x.color
      p1.racks[rack_3] = [slate, slate, slate]
    run: setting
    steps: [scores 5 0]
  broken tiles and the bell cost at most 14, and never go below 0:
    players: 3
    given: |
      for p in [p1, p2]: p.points = 20
      p1.broken = [jade, jade]
      bell = p1
      add 9 of coral to p2.broken
      p3.broken = [slate]
    run: setting
    steps: [expect count(discard) == 12, scores 16 6 0]
  a row, a column and a color earn bonuses:
    given: "for x in cell where x.row == 1 or x.column == 1 or x.color == jade: p1.wall[x] = x.color"
    steps: [scores 19 0]
  full rows break a tie:
    given: |
      p1.points = 2
      for x in cell where x.row == 2: p2.wall[x] = x.color
    steps: [scores 2 2, ranks 2 1]
  the game ends after the round in which a row is filled:
    params: {kilns: 1, batch: 1}
    steps:
      - chance cobalt
      - "do for x in [B1, C1, D1, E1]: p1.wall[x] = x.color"
      - do remove [ochre, coral, jade, slate] from sack
      - take kiln_1 cobalt rack_1
      - scores 7 0
  it also ends when no loose tile is left:
    params: {kilns: 1, batch: 5, tiles_per_color: 1}
    steps:
      - take kiln_1 jade rack_2
      - take yard coral rack_2
      - take yard slate rack_3
      - take yard ochre rack_3
      - take yard cobalt rack_1
      - scores 1 0
