# Take all the tiles of one color from a kiln, and stack them on a rack. Each full rack sets one tile in your wall.
# Left out: the variant with a blank wall. Added: the game also ends if no loose tile fits any rack.
format: 1
name: Mosaic
doc: A tile-drafting game. Fill your racks without breaking tiles, and set them side by side in your wall.
credit: Written for this project, in the genre of Michael Kiesling's Azul. We are not affiliated with him.
players: 2-4

params:
  kilns: {by_players: {2: 5, 3: 7, 4: 9}, min: 1, max: 9}
  batch: {default: 4, min: 1, doc: Tiles fired in each kiln}
  tiles_per_color: {default: 20, min: 1}
  row_bonus: 2
  column_bonus: 7
  color_bonus: {default: 10, doc: For all five tiles of one color}

kinds:
  color: {items: [cobalt, ochre, coral, jade, slate], copies: tiles_per_color}
  source:                                 # what is left in a kiln goes to the yard
    items: [yard, kiln_1, kiln_2, kiln_3, kiln_4, kiln_5, kiln_6, kiln_7, kiln_8, kiln_9]
    in_play: position(self) <= 1 + kilns
  rack: {numbered: 1..5, doc: "Holds as many tiles as its number, and serves that row of the wall."}

board:
  cell:
    grid: {columns: 5, rows: 5}
    fields: {color: color}
    maps:
      color: |
        cobalt ochre  coral  jade   slate
        ochre  coral  jade   slate  cobalt
        coral  jade   slate  cobalt ochre
        jade   slate  cobalt ochre  coral
        slate  cobalt ochre  coral  jade

state:
  game:
    sack: {type: bag of color, start: copies(color), doc: Drawn from blindly. Anyone can count what is in it.}
    discard: bag of color
    starter: {type: player, start: p1}
    bell: {type: optional player, doc: "Goes to the first who takes from the yard, who starts the next round."}
  source: {tiles: bag of color}
  player:
    racks: {type: bag of color, for_each: rack}
    wall: {type: optional color, for_each: cell}
    broken: bag of color
    points: int

play: |
  while not any(full_rows(p) > 0 for p in players) and any_tile_fits:
    run firing
    run drafting
    run setting

phases:
  firing: |
    for kiln in source where kiln != yard:
      repeat batch:
        if not any(sack) then move all from discard to sack
        if any(sack) then deal 1 from sack to kiln.tiles
  drafting: |
    let p = starter
    while any(s in source where any(s.tiles)):
      p chooses:
        take(s in source, c in s.tiles, r in rack where accepts(p, r, c)):
          move min(s.tiles[c], room(p, r)) of c from s.tiles to p.racks[r]
          break_rest(p, s, c)
        smash(s in source, c in s.tiles): break_rest(p, s, c)
      p = next(p)
  setting:
    set_tiles: |                          # from the top, so a tile scores with those just set above it
      for p in players:
        for r in rack where room(p, r) == 0:
          draw c from p.racks[r]
          move all from p.racks[r] to discard
          p.wall[spot(r, c)] = c
          p.points += worth(p, spot(r, c))
    pay_for_breakage: |
      for p in players:
        p.points = max(0, p.points - fine(count(p.broken) + (1 if bell == p else 0)))
        move all from p.broken to discard
    return_bell: |
      if bell != none then starter = bell
      bell = none

procedures:
  break_rest(player p, source s, color c): |
    move s.tiles[c] of c from s.tiles to p.broken
    if s != yard then move all from s.tiles to yard.tiles
    else if bell == none then bell = p

functions:
  room(player p, rack r): r.number - count(p.racks[r])
  spot(rack r, color c): first(x in cell where x.row == r.number and x.color == c)
  accepts(player p, rack r, color c): room(p, r) > 0 and all(t == c for t in p.racks[r]) and p.wall[spot(r, c)] == none
  any_tile_fits: any(accepts(p, r, c) for p in players for r in rack for c in distinct(sack + discard))
  tiled(player p): "[x in cell where p.wall[x] != none]"
  worth(player p, cell x): |              # the unbroken runs through the tile; a lone tile scores 1
    let across = count(group(x, [y in tiled(p) where y.row == x.row]))
    let down = count(group(x, [y in tiled(p) where y.column == x.column]))
    across + down if across > 1 and down > 1 else max(across, down)
  fine(int n): sum(first([1, 1, 2, 2, 2, 3, 3], n))
  full_rows(player p): count(n in 1..5 where count(x in tiled(p) where x.row == n) == 5)
  full_columns(player p): count(n in 1..5 where count(x in tiled(p) where x.column == n) == 5)
  full_colors(player p): count(c in color where count(x in tiled(p) where x.color == c) == 5)
  bonus(player p): row_bonus * full_rows(p) + column_bonus * full_columns(p) + color_bonus * full_colors(p)

invariants:
  a rack holds one color: all(count(distinct(p.racks[r])) <= 1 and room(p, r) >= 0 for p in players for r in rack)
  no tile is lost: |
    count(copies(color)) == (count(sack + discard) + sum(count(s.tiles) for s in source)
      + sum(count(tiled(p)) + count(p.broken) + sum(count(p.racks[r]) for r in rack) for p in players))

result:
  score: player.points + bonus(player)
  ties: [full_rows(player)]

strategies:
  sensible:
    doc: Takes as many tiles as fit, likes to fill a rack, and breaks as few as it can.
    take(s, c, r): |
      let spare = s.tiles[c] - room(me, r)
      2 * s.tiles[c] + spare if spare < 0 else 2 * room(me, r) + worth(me, spot(r, c)) - 3 * spare
    smash(s, c): -3 * s.tiles[c]

display:
  guide:
    goal: |
      Have the most points. The game ends after the round in which someone fills a row of their wall.
      A tile that you set scores the length of the unbroken row through it, plus that of the column. A line of one tile does not count, but a lone tile scores 1.
      Broken tiles cost points, but never take you below 0.
      Each full row adds {row_bonus}, each full column {column_bonus}, and all five tiles of a color {color_bonus}. A tie goes to the most full rows.
    turn: |
      Take all the tiles of one color from a kiln or from the yard. The rest of a kiln's tiles go to the yard.
      Put them on one rack. A rack holds as many as its number, all of one color, and those that do not fit are broken.
      The first to take from the yard gets the bell: it counts as a broken tile, and starts the next round.
      When all tiles are taken, each full rack sets one tile in its row of your wall. A row takes each color once.
  sentences:
    take: take {c} from {s} to {r}
    smash: smash {c} from {s}
  counters:
    least points for full racks: |          # as `worth`, for tiles that are not yet set
      sum(across + down if across > 1 and down > 1 else max(across, down)
          for r in rack where room(player, r) == 0 for x in [spot(r, first(player.racks[r]))]
          for across in [count(group(x, [y in cell where y.row == x.row and (y == x or player.wall[y] != none)]))]
          for down in [count(group(x, [y in cell where y.column == x.column and (y == x or player.wall[y] != none)]))])
    points to lose for breakage: fine(count(player.broken) + (1 if bell == player else 0))
  notices:
    A full rack will complete a row, so this is the last round.: |
      any(room(p, r) == 0 and count(x in tiled(p) where x.row == r.number) == 4 for p in players for r in rack)
  labels: {points: points so far, bell: bell and next start}
  capacity: {racks: self.number}
  reasons: {accepts: "that rack is full, holds another color, or serves a row that has this color"}
  help:
    take: Take every tile of one color, and put them on one rack. It holds as many as its number, and the rest are broken. A full rack scores when the round ends.
    smash: Take every tile of one color, and break them all. Your first seven cost 1 to 3 points each when the round ends.
    bell: The first to take from the yard gets it. It counts as a broken tile, and starts the next round.
    broken: The first two cost 1 point each, the next three 2, and the next two 3. The bell counts as one.
  colors: {cobalt: "#2f5fc4", ochre: "#d9a521", coral: "#e0604c", jade: "#3c9a72", slate: "#555b66"}
