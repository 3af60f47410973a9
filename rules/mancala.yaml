format: 1
name: Mancala
doc: Sow seeds round the board, and gather the most on your side.
credit: The Kalah rules, by William Julius Champion Jr. This project is not affiliated with him.
players: 2

params:
  seeds_per_pit: {default: 4, min: 1}

board:
  pit:
    track:
      places: [a1, a2, a3, a4, a5, a6, store_a, b1, b2, b3, b4, b5, b6, store_b]
      loop: true
    fields: {side: player, is_store: bool, opposite: optional pit}
    maps:
      side: p1 p1 p1 p1 p1 p1 p1 p2 p2 p2 p2 p2 p2 p2
      is_store: . . . . . . true . . . . . . true
      opposite: b6 b5 b4 b3 b2 b1 . a6 a5 a4 a3 a2 a1 .

state:
  pit:
    seeds: {type: int, start: 0 if self.is_store else seeds_per_pit}

play: |
  let p = p1
  while has_seeds(p1) and has_seeds(p2):
    p chooses:
      sow(start in pits_of(p) where start.seeds > 0):
        let hand = start.seeds
        let here = start
        start.seeds = 0
        repeat hand:
          here = next(here)
          if here.is_store and here.side != p then here = next(here)
          here.seeds += 1
        if not here.is_store:             # ending in your own store earns another turn
          if here.side == p and here.seeds == 1 and here.opposite.seeds > 0 then capture(p, here)
          p = next(p)

functions:
  pits_of(player p): "[x for x in pit where x.side == p and not x.is_store]"
  store_of(player p): first(x in pit where x.side == p and x.is_store)
  has_seeds(player p): any(x.seeds > 0 for x in pits_of(p))

procedures:
  capture(player p, pit last_sown): |
    store_of(p).seeds += last_sown.seeds + last_sown.opposite.seeds
    last_sown.seeds = 0
    last_sown.opposite.seeds = 0

invariants:
  no seed is lost: sum(x.seeds for x in pit) == 12 * seeds_per_pit

result:
  score: sum(x.seeds for x in pit where x.side == player)

display:
  guide:
    goal: Have the most seeds on your side, in your pits and your store, when one side's pits are empty.
    turn: |
      Take all the seeds from one of your pits, and sow them one by one anticlockwise. Pass over the other store.
      If the last seed falls in your store, you move again.
      If it falls in an empty pit of yours, and the pit opposite has seeds, both go to your store.
  positions:
    store_b: [0, 1]
    a1: [1, 2]
    a2: [2, 2]
    a3: [3, 2]
    a4: [4, 2]
    a5: [5, 2]
    a6: [6, 2]
    store_a: [7, 1]
    b1: [6, 0]
    b2: [5, 0]
    b3: [4, 0]
    b4: [3, 0]
    b5: [2, 0]
    b6: [1, 0]
