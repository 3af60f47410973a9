format: 1
rules: countryside
# The first tile has a town to the north and a road from west to east. The places round it are cell_2 to cell_5.
tests:
  the game has 72 tiles, and starts with one on the table:
    steps: [expect count(tile) == 72 and count(stack) == 70 and cell_1.tile == home_farm_1, p1 to move]
  sides must match, and a town of two tiles scores at once:
    given: |
      lay home_farm_1 on cell_1
      stack = [wall_1]
      take_turn(p1)
    steps: [illegal place cell_1 0, illegal place cell_2 0, place cell_2 2, claim wall_1_town, scores 4 0,
            expect not any(p1.claims)]
  nobody may join a road that is taken:
    given: |
      lay home_farm_1 on cell_1
      p2.claims = [home_farm_1_road]
      stack = [lane_1]
      take_turn(p1)
    steps: [place cell_3 1, illegal claim lane_1_road, claim lane_1_field_1, scores 0 0]
  with no follower left, a player must pass:
    params: {followers: 1}
    given: |
      lay home_farm_1 on cell_1
      p1.claims = [home_farm_1_town]
      stack = [wall_1]
      take_turn(p1)
    steps: [place cell_2 2, illegal claim wall_1_field, pass, scores 4 0]
  a tile that fits nowhere is put aside, and the same player draws again:
    given: |
      lay market_square_1 on cell_1
      stack = [lane_1, wall_1]
      take_turn(p1)
    steps: [chance lane_1 1/2, p1 to move, expect drawn == wall_1 and lane_1.place == none]
  a road that leaves a tile and comes back counts it once:
    given: |
      lay crossroads_1 on cell_1
      lay bend_1 on offset(cell_1, 1, 0)
      lay bend_2 on step(bend_1.place, south) turned 1
      lay bend_3 on step(cell_1, south) turned 2
      p2.claims = [bend_1_road]
      score_finished()
    steps: [scores 0 4]
  a market counts double, and only the most followers score:
    players: 3
    given: |
      lay market_quarter_1 on cell_1
      lay wall_1 on step(cell_1, north) turned 2
      lay wall_2 on step(cell_1, east) turned 3
      lay wall_3 on step(cell_1, west) turned 1
      p1.claims = [wall_1_town, wall_2_town]
      p2.claims = [wall_3_town]
      score_finished()
    steps: [scores 10 0 0, expect not any(p1.claims + p2.claims)]
  a shrine is finished by the eighth tile round it:
    given: |
      lay shrine_1 on cell_1
      p2.claims = [shrine_1_shrine]
      let t = bend_1
      for d in [north, east, south, west, north_east, south_east, south_west]:
        lay t on step(cell_1, d)
        t = next(t)
      score_finished()
      p1.points = p2.points
      lay t on step(cell_1, north_west)
      score_finished()
    steps: [scores 0 9]
  at the end what is unfinished scores less, and tied players both score:
    players: 4
    given: |
      lay home_farm_1 on cell_1
      lay market_street_1 on step(cell_1, north) turned 1
      lay lane_1 on step(cell_1, east) turned 1
      lay shrine_1 on step(cell_1, south)
      p1.claims = [home_farm_1_town]
      p2.claims = [market_street_1_town]
      p3.claims = [lane_1_road]
      p4.claims = [shrine_1_shrine]
    run: final_scoring
    steps: [scores 3 3 2 3]
  a farmer scores once for each finished town, and a road divides fields:
    given: |
      lay home_farm_1 on cell_1
      lay wall_1 on step(cell_1, north) turned 2
      lay wall_lane_1 on step(cell_1, east)
      lay lane_1 on step(cell_1, west) turned 1
      lay shrine_1 on step(lane_1.place, north)
      lay shrine_2 on step(wall_1.place, north)
      lay shrine_3 on step(shrine_1.place, north)
      p1.claims = [home_farm_1_field_1]
      p2.claims = [home_farm_1_field_2]
    run: final_scoring
    steps: [expect wall_1_field in region(home_farm_1_field_1), scores 3 0]
  the game ends with the last tile:
    steps: [chance wall_1, "do stack = []", place cell_2 2, claim wall_1_field, over, scores 3 0]
