# Draw a tile, add it to the map, and perhaps put a follower on it. Roads, towns and shrines score when they are
# finished, and fields at the end. This is the whole basic game, with farmers.
format: 1
name: Countryside
doc: A tile-laying game. Grow a map of roads, towns, shrines and fields, and claim them with your followers.
credit: Written for this project, in the genre of Klaus-Jürgen Wrede's Carcassonne. We are not affiliated with him.
players: 2-5

params:
  followers: {default: 7, min: 1, doc: Followers for each player}
  road_points: {default: 1, doc: For each tile of a road}
  town_points: {default: 2, doc: For each tile and each market of a finished town}
  open_town_points: {default: 1, doc: "The same, for a town that is never finished"}
  shrine_points: {default: 1, doc: For a shrine's tile and each of the eight round it}
  field_points: {default: 3, doc: For each finished town that a field touches}

kinds:
  terrain: {items: [road, town, shrine, field]}
  tile:
    pieces: true
    fields:
      parts: {type: list of terrain, doc: The separate stretches on the tile}
      rim: {type: list of int, doc: "Which part is at the edge: three for each side, clockwise from the north-west"}
      market: {type: bool, doc: Its town counts this tile twice}
    items: {from: countryside_tiles.csv}

board:
  cell: {tiles: {of: tile}}
  part: {parts: {of: cell}}               # parts that meet across tiles make a region: one road, town or field

state:
  game:
    stack: {type: set of tile, start: "tile - [home_farm_1]", seen_by: nobody}
    drawn: optional tile
  player:
    claims: {type: set of part, doc: Where the player's followers stand}
    points: int

play: |
  lay home_farm_1 on cell_1
  loop:
    for p in players:
      take_turn(p)
      if not any(stack):
        run final_scoring
        end game

procedures:
  take_turn(player p): |
    while any(stack):
      draw drawn from stack
      p chooses:
        place(c in cell where c.is_open, turn in 0..3 where fits(drawn, c, turn)):
          lay drawn on c turned turn
          send_follower(p)
          score_finished()
          return
      else: skip                          # a tile that fits nowhere leaves the game, and the player draws again
  send_follower(player p): |
    p chooses:
      claim(x in drawn.features where is_free(x)) if count(p.claims) < followers: add x to p.claims
      pass
  score_finished: |
    for p in players:
      for x in p.claims where x in p.claims and is_finished(x): score(x)
  score(part x): |                        # the most followers take all the points, tied or not; then all go home
    let area = region(x)
    let most = max(strength(p, area) for p in players)
    for p in players where strength(p, area) > 0:
      if strength(p, area) == most then p.points += worth(x)
      p.claims = p.claims - area

phases:
  final_scoring: |
    for p in players:
      while any(p.claims): score(first(p.claims))

functions:
  strength(player p, set of part area): count(x in p.claims where x in area)
  is_free(part x): |
    let area = region(x)
    not any(y in area for p in players for y in p.claims)
  is_finished(part x): |                  # a field never is, so farmers stay to the end
    if x.terrain == shrine then return surroundings(x) == 9
    x.terrain != field and is_closed(x)
  surroundings(part x): 1 + count(c in around(x.tile.place) where c.tile != none)   # its own tile too
  worth(part x): |
    if x.terrain == shrine then return shrine_points * surroundings(x)
    if x.terrain == field then return field_points * count(towns_fed(x))
    let tiles = distinct(y.tile for y in region(x))     # a tile counts once, however often the region crosses it
    if x.terrain == road then return road_points * count(tiles)
    (town_points if is_closed(x) else open_town_points) * (count(tiles) + count(t in tiles where t.market))
  towns_fed(part x): |                    # each town is known by its first part
    distinct(first(region(t)) for y in region(x) for t in y.beside where t.terrain == town and is_closed(t))

invariants:
  nobody has too many followers out: all(count(p.claims) <= followers for p in players)
  followers stand on the map: all(x.tile.place != none for p in players for x in p.claims)

result:
  score: player.points

strategies:
  sensible:
    doc: Builds next to its own roads, towns and shrines, and keeps a few followers back from the fields.
    place(c, turn): |
      count([x for x in me.claims where x.terrain != field
             and any(abs(y.tile.place.column - c.column) + abs(y.tile.place.row - c.row) == 1 for y in region(x))])
    claim(x): |
      let is_last = count(me.claims) == followers - 1 and not is_finished(x)
      worth(x) + (-5 if x.terrain == field or is_last else 2 if x.terrain == town else 0)

display:
  guide:
    goal: |
      Have the most points when the tiles run out. Whoever has the most followers on a road, town, shrine or field scores it, and so do all who tie.
      A road is {road_points} for each tile, and a finished town {town_points} for each tile and each market (★). An open town is {open_town_points} for each at the end.
      A shrine is {shrine_points} for its own tile and each of the eight round it. At the end, a field is {field_points} for each finished town that it touches.
      A road or a town is finished when it has no open end, and a shrine when it is surrounded. The rest score at the end.
    turn: |
      Lay the tile in hand next to the map, so that every side matches.
      Then you may put a follower on that tile, on a road, town, shrine or field that nobody has claimed.
      Whatever is now finished scores, and its followers come home. Those on a field stay to the end.
  sentences:
    place: lay the tile on {c}
    claim: put a follower on {x}
  questions:
    place: Where do you lay this tile?
    claim: Do you put a follower on the new tile?
  reasons:
    is_free: a follower already stands on that road, town or field
  counters:
    followers left: followers - count(player.claims)
    points waiting on the map: |
      sum(worth(x) for x in player.claims where x == first(y in player.claims where y in region(x))
          and all(strength(player, region(x)) >= strength(p, region(x)) for p in players))
  notices:
    This is the last tile. After it, all that is open scores, and the game ends.: not any(stack)
  labels: {claims: claims, drawn: tile in hand, claim: put a follower}
  help:
    place: Pick an open place, and then how the tile is turned. Every side must match.
    claim: >-
      It scores and comes home when its road ({road_points} a tile), town ({town_points} a tile or market) or shrine
      ({shrine_points} for each of nine tiles) is finished. If it never is, it scores at the end, a town only {open_town_points} a tile.
      On a field it stays to the end, and scores {field_points} for each finished town there.
    pass: Keep your followers.
  symbols: {market: ★}
  colors: {road: "#e8dcc0", town: "#c0763c", shrine: "#b0413e", field: "#86b35a"}
