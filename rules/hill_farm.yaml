# Send your workers out, one to a space. Enlarge the farm and the family, and have food for them at each harvest.
# To add an occupation, add a row to hill_farm_occupations.csv. Its text is its rule, and `phrases` says what the words mean.
format: 1
name: Hill Farm
doc: A worker-placement game with 72 occupations. Grow a farm with a little of everything, and feed your family.
credit: Written for this project, in the genre of Uwe Rosenberg's Agricola. We are not affiliated with him.
players: 2-4
include: [phrases/en]

params:
  rounds: {default: 13, min: 1, max: 20}
  first_harvest: {default: 4, min: 1, doc: The round that it follows}
  harvest_gap: {default: 3, min: 1, doc: Rounds from one harvest to the next}
  hand_size: {default: 7, min: 0, max: 15, doc: Occupations dealt to each player}
  plots: {default: 13, min: 2, doc: "Each room, field, pasture or stable takes one"}
  largest_family: {default: 5, min: 2, max: 8}
  ration: {default: 2, min: 0, doc: Food for each worker at a harvest}
  debt_points: {default: 3, min: 0, doc: Lost for each food that a family goes without}

kinds:
  good:
    fields:
      raw: {type: int, default: 0, doc: The food that it gives uncooked}
      meat: {type: int, default: 0, doc: The food that an animal gives when it is cooked}
      crop: {type: int, default: 0, doc: What a field of it yields}
      per_point: {type: int, default: 0, doc: "How many score a point, up to 4 points. To have none costs a point"}
    items:
      food: {}
      wood: {}
      clay: {}
      reed: {}
      stone: {}
      grain: {raw: 1, crop: 3, per_point: 2}
      turnip: {raw: 2, crop: 2, per_point: 1}
      sheep: {meat: 2, per_point: 2}
      pig: {meat: 3, per_point: 2}
      cow: {meat: 4, per_point: 1}
  structure:
    fields:
      cost: bag of good
      walling: {type: int, default: 0, doc: It also costs this much of what your house is made of}
      shelter: {type: int, default: 0, doc: The animals that it holds}
    items:
      room: {cost: {reed: 2}, walling: 4, doc: "Houses 1 worker. It scores 1 point in clay, and 2 in stone."}
      field: {doc: "Up to 4 score a point each. To have none costs a point."}
      pasture: {cost: {wood: 3}, shelter: 3, doc: "Up to 4 score a point each. To have none costs a point."}
      stable: {cost: {wood: 2}, shelter: 2, doc: Scores a point if you have a pasture for it.}
  space:
    fields:
      adds: {type: bag of good, doc: "It piles up each round, and a worker takes it all"}
      stage: {type: int, default: 0, doc: "Those of stage 0 are open from the start. Each round opens one more, of the earliest stage left"}
      seats: {type: int, default: 2, doc: The fewest players with whom it is in the game}
    in_play: player_count >= self.seats
    text_runs: on used
    items:
      forest: {adds: {wood: 3}}
      clay_pit: {adds: {clay: 1}}
      marsh: {adds: {reed: 1}}
      pond: {adds: {food: 1}}
      granary: {text: Gain 1 grain.}
      inn: {text: Gain 2 food.}
      village_green: {text: Go first in the next round. Gain 1 food.}
      moor: {text: Plough 1 field., modifies: {own usable: "can_build(owner, field)"}}
      yard: {text: Build any number of rooms or stables., modifies: {own usable: "can_build(owner, room) or can_build(owner, stable)"}}
      school: {text: Play 1 occupation., modifies: {own usable: any(for_hire(owner))}}
      copse: {seats: 3, adds: {wood: 2}}
      riverbank: {seats: 3, adds: {clay: 1}}
      market: {seats: 3, text: "Gain 1 reed, 1 stone and 1 food."}
      guildhall: {seats: 3, text: Play 1 occupation., modifies: {own usable: any(for_hire(owner))}}
      thicket: {seats: 4, adds: {wood: 1, reed: 1}}
      orchard: {seats: 4, adds: {food: 1}}
      workshop: {stage: 1, text: Buy 1 improvement., modifies: {own usable: any(for_sale(owner))}}
      sheepfold: {stage: 1, adds: {sheep: 1}}
      seedbed: {stage: 1, text: Sow any number of fields., modifies: {own usable: can_sow(owner)}}
      hedgerow: {stage: 1, text: Build any number of pastures., modifies: {own usable: "can_build(owner, pasture)"}}
      cradle: {stage: 2, text: Grow your family., modifies: {own usable: can_grow(owner)}}
      quarry: {stage: 2, adds: {stone: 1}}
      lime_kiln: {stage: 2, text: Renovate your house., modifies: {own usable: can_renovate(owner)}}
      garden: {stage: 3, text: Gain 1 turnip.}
      sty: {stage: 3, adds: {pig: 1}}
      byre: {stage: 3, adds: {cow: 1}}
      crag: {stage: 4, adds: {stone: 1}}
      terrace: {stage: 4, text: Plough 1 field. Sow any number of fields.}
      hiring_fair: {stage: 4, text: Grow your family even without room., modifies: {own usable: owner.workers < largest_family}}
  improvement:
    doc: Anyone may buy one at the Workshop.
    fields: {cost: bag of good, points: int}
    held_by: self.buyer
    text_runs: on played
    items:
      fire_pit: {cost: {clay: 2}, points: 1, text: You can cook animals.}
      hearth: {cost: {clay: 3}, points: 1, text: You can cook animals.}
      stove: {cost: {clay: 4}, points: 2, text: You can cook animals. Each turnip is worth 1 more food.}
      smokehouse: {cost: {clay: 2, wood: 3}, points: 2, text: You can cook animals. Each pig is worth 1 more food.}
      bread_oven: {cost: {clay: 3, stone: 1}, points: 2, text: Each grain is worth 2 more food.}
      windmill: {cost: {wood: 3, stone: 2}, points: 3, text: Each grain is worth 1 more food.}
      well: {cost: {wood: 1, stone: 3}, points: 3, text: "At the start of each of the next 4 rounds, gain 1 food."}
      sawpit: {cost: {wood: 2, stone: 2}, points: 2, text: "At each harvest, you may pay 1 wood to gain 3 food."}
      dovecote: {cost: {clay: 2, stone: 2}, points: 2, text: "At each harvest, gain 2 food."}
      chapel: {cost: {reed: 1, stone: 4}, points: 2, text: "At the end of the game, score 1 point for each worker."}
  occupation:
    doc: Your first is free. Each later one costs 1 food.
    held_by: self.employer
    effect_order: {players: "starting_with(current, players)"}
    text_runs: on played                  # a sentence that names no moment happens once, when the card is played
    items: {from: hill_farm_occupations.csv}

state:
  game:
    round: int
    current: {type: player, start: p1}
    starter: {type: player, start: p1, doc: Goes first in the next round}
    open: {type: set of space, start: "[s in space where s.stage == 0]"}
    coming: {type: set of space, doc: The spaces of the present stage that have yet to open}
    deck: {type: set of occupation, start: occupation, seen_by: nobody}
  player:
    goods: bag of good
    farm: {type: bag of structure, start: "[room, room]"}
    sown: {type: bag of good, doc: One for each field with a crop in it}
    walls: {type: good, start: wood}
    workers: {type: int, start: 2}
    at_home: {type: int, doc: "Workers who have yet to go out, besides one who is being sent now"}
    hand: {type: set of occupation, seen_by: owner}
    debts: {type: int, doc: Food that the family went without}
    bonus: {type: int, doc: Points from cards}
  space: {pile: bag of good, worker: optional player}
  improvement: {buyer: optional player}
  occupation: {employer: optional player}

play: |
  run setup
  for round in 1..rounds:
    run round
    if round == rounds or round >= first_harvest and (round - first_harvest) % harvest_gap == 0 then run harvest

phases:
  setup: |
    for p in players:
      deal hand_size from deck to p.hand
      add 3 of food to p.goods
  round:
    supply: |
      if not any(coming): coming = [s in space - open where s.stage == min(x.stage for x in space - open)]
      if any(coming): deal 1 from coming to open
      for s in open: add s.adds to s.pile; s.worker = none
      for p in players: p.at_home = p.workers
    labour: |
      let order = starting_with(starter, players)
      starter = next(starter)             # unless someone uses the Village Green
      while any(p.at_home > 0 for p in players):
        for current in order: if current.at_home > 0 then run turn
  turn: |
    current.at_home -= 1
    current chooses:
      place(s in open where is_free(current, s) and usable(current, s)): work(current, s)
    else: skip
    for p in players: cull(p)
  harvest:
    reaping: |
      for p in players:
        for g in p.sown: add yield_of(p, g) of g to p.goods
        p.sown = []
    feeding: "for p in starting_with(starter, players): feed(p)"
    breeding: |                           # a pair has one young, if there is room
      for p in players:
        for g in reversed(good) where g.meat > 0 and p.goods[g] >= 2:
          if animals(p) < herd_limit(p) then breed(p, g)

functions:
  animals(player p): sum(p.goods[g] for g in good where g.meat > 0)
  hired(player p): "[c in occupation where c.employer == p]"
  bought(player p): "[c in improvement where c.buyer == p]"
  for_hire(player p): "[c in p.hand where allowed(p, c) and p.goods[food] >= fee(p)]"
  for_sale(player p): "[c in improvement where c.buyer == none and all(p.goods[g] >= shop_price(p, c, g) for g in good)]"
  can_build(player p, structure s): count(p.farm) < plots and all(p.goods[g] >= price(p, s, g) for g in good)
  can_sow(player p): count(p.sown) < p.farm[field] and any(g.crop > 0 for g in p.goods)
  can_grow(player p): p.workers < min(largest_family, beds(p))
  can_renovate(player p): p.walls != stone and all(p.goods[g] >= renovation_price(p, g) for g in good)
  better_walls(player p): clay if p.walls == wood else stone
  points_for(int n, int per_point): -1 if n == 0 else min(4, (n + per_point - 1) / per_point)
  # Cards change these.
  is_free(player p, space s): s.worker == none
  usable(player p, space s): true
  price(player p, structure s, good g): s.cost[g] + (s.walling if g == p.walls else 0)
  shop_price(player p, improvement c, good g): c.cost[g]
  renovation_price(player p, good g): p.farm[room] if g == better_walls(p) else 1 if g == reed else 0
  fee(player p): min(1, count(hired(p)))
  beds(player p): p.farm[room]
  herd_limit(player p): 1 + sum(s.shelter for s in p.farm)
  yield_of(player p, good g): g.crop
  food_value(player p, good g): g.raw
  appetite(player p): ration * p.workers
  allowed(player p, occupation c): true
  end_points(player p): 0

procedures:
  work(player p, space s): |
    s.worker = p
    for g in distinct(s.pile): collect(p, s, g, s.pile[g])
    trigger used on s for p
  collect(player p, space s, good g, int n): move n of g from s.pile to p.goods
  erect(player p, structure s): add s to p.farm
  pay_and_build(player p, structure s): |
    need can_build(p, s)
    for g in good: remove price(p, s, g) of g from p.goods
    erect(p, s)
  build_many(player p, set of structure sorts): |
    for n in 1..plots:
      if not any(can_build(p, s) for s in sorts) then return
      p chooses:
        build(s in sorts where can_build(p, s)): pay_and_build(p, s)
        done if n > 1: return
  sow(player p, int most): |
    for n in 1..most:
      if not can_sow(p) then return
      p chooses:
        sow(g in p.goods where g.crop > 0): plant(p, g)
        done if n > 1: return
  plant(player p, good g): move g from p.goods to p.sown
  renovate(player p): |
    need can_renovate(p)
    for g in good: remove renovation_price(p, g) of g from p.goods
    p.walls = better_walls(p)
  grow(player p): need p.workers < largest_family; p.workers += 1
  choose_occupation(player p): |
    p chooses:
      hire(c in for_hire(p)): employ(p, c)
    else: skip
  employ(player p, occupation c): |
    remove fee(p) of food from p.goods
    remove c from p.hand; c.employer = p
    trigger played on c for p
  choose_improvement(player p): |
    p chooses:
      buy(c in for_sale(p)): purchase(p, c)
    else: skip
  purchase(player p, improvement c): |
    for g in good: remove shop_price(p, c, g) of g from p.goods
    c.buyer = p
    trigger played on c for p
  feed(player p): |
    cull(p)
    while p.goods[food] < appetite(p):
      p chooses:
        eat(g in p.goods where food_value(p, g) > 0): consume(p, g)
        go_hungry: break
    p.debts += max(0, appetite(p) - p.goods[food])
    remove min(appetite(p), p.goods[food]) of food from p.goods
  cull(player p): |                       # an animal that cannot be cooked is lost
    while animals(p) > herd_limit(p):
      p chooses:
        give_up(g in p.goods where g.meat > 0): consume(p, g)
  consume(player p, good g): remove g from p.goods; add food_value(p, g) of food to p.goods
  breed(player p, good g): add g to p.goods
  pay(player p, good g, int n): need p.goods[g] >= n; remove n of g from p.goods      # if you cannot, the card's text ends
  gain_any(player p, set of good goods, int n): |
    repeat n:
      p chooses:
        take(g in goods): add g to p.goods

phrases:
  # What a card does
  Gain|Take|Get|Receive {int n} (more|extra|additional) {good g} (from the supply): add n of g to owner.goods
  Gain|Take|Get|Receive {int n} (more|extra) {good g} and {int m} (more|extra) {good h}: add n of g to owner.goods; add m of h to owner.goods
  Gain|Take|Get|Receive {int n} {good g}, {int m} {good h}(,) and {int k} {good i}: |
    add n of g to owner.goods; add m of h to owner.goods; add k of i to owner.goods
  Gain|Take|Get|Receive {int n} {good g} or {int m} {good h}: |
    owner chooses:
      take(x in [g, h]): add (n if x == g else m) of x to owner.goods
  Gain|Take|Get|Receive {int n} {group t} (of your choice|of their choice): gain_any(owner, [it in good where t], n)
  Score|Gain {int n} (bonus) point(s): owner.bonus += n
  Build|Plough|Plow {int n} {structure s}: "if can_build(owner, s): repeat n: try: pay_and_build(owner, s)"
  Build|Plough|Plow {int n} {structure s} for free: "if count(owner.farm) < plots: repeat min(n, plots - count(owner.farm)): erect(owner, s)"
  Build any number of {structure s}: if can_build(owner, s) then build_many(owner, [s])
  Build any number of {structure s} or {structure z}: if can_build(owner, s) or can_build(owner, z) then build_many(owner, [s, z])
  Sow {int n} field(s): if can_sow(owner) then sow(owner, n)
  Sow (any number of fields): if can_sow(owner) then sow(owner, plots)
  Renovate (your house): "try: renovate(owner)"
  Grow your family: if can_grow(owner) then grow(owner)
  Grow your family even without room: "try: grow(owner)"
  Play {int n} occupation(s): "if any(for_hire(owner)): repeat n: choose_occupation(owner)"
  Play another occupation: if any(for_hire(owner)) then choose_occupation(owner)
  Buy {int n} improvement(s): "if any(for_sale(owner)): repeat n: choose_improvement(owner)"
  Draw {int n} occupation(s)|card(s): deal min(n, count(deck)) from deck to owner.hand
  Take {int n} {good g} from the {space z}: "try: move n of g from z.pile to owner.goods"
  Place|Put {int n} {good g} on the {space z}: add n of g to z.pile
  Go first in the next round: starter = owner
  Remove {int n} debt(s): if owner.debts > 0 then owner.debts -= min(n, owner.debts)
  At the start of each of the next {int n} rounds, {effect e}: "for r in 1..n: let due = round + r; at start of supply if round == due: do e"
  "{effect e} for every {int m} {set s}": "repeat count(s) / m: do e"
  # What it costs
  Pay|Spend|Discard {int n} {good g}: pay(owner, g, n)
  Pay|Spend|Discard {int n} {good g} and {int m} {good h}: need owner.goods[h] >= m; pay(owner, g, n); pay(owner, h, m)
  Pay|Spend|Discard {int n} {group t} (of your choice): |
    need sum(owner.goods[it] for it in good where t) >= n
    repeat n:
      owner chooses:
        spend(it in owner.goods where t): remove it from owner.goods
  Exchange|Trade|Swap|Convert|Turn {int n} {good g} for|into {int m} {good h}: "try: pay(owner, g, n); add m of h to owner.goods"
  Exchange|Trade|Swap|Convert|Turn {int n} {good g} for|into {int m} {good h} and {int k} {good i}: |
    try: pay(owner, g, n); add m of h to owner.goods; add k of i to owner.goods
  Lose {int n} point(s): owner.bonus -= n
  Give|Pay you {int n} {good g}: "try: move n of g from owner.goods to you.goods"
  # When
  When played, {effect e} | When you play this (card|occupation), {effect e}: {effects: {on played: do e}}
  When|Whenever {someone s} use(s) {place t}, {effect e}: {effects: {"after work(they, x)": if s and t then do e}}
  When|Whenever {someone s} take(s) {sort t} from a space, {effect e}: {effects: {"after collect(they, x, it, taken)": if s and t then do e}}
  When|Whenever {someone s} take(s) {quantity q} {sort t} from a space, {effect e}:
    effects: {"after collect(they, x, it, taken)": "if s and t and any(q for it in [taken]) then do e"}
  When|Whenever {someone s} build(s)|plough(s)|plow(s) a {structure z}, {effect e}: {effects: {"after erect(they, x)": if s and x == z then do e}}
  When|Whenever {someone s} sow(s) a field, {effect e}: {effects: {"after plant(they, it)": if s then do e}}
  When|Whenever {someone s} sow(s) (a) {good g}, {effect e}: {effects: {"after plant(they, it)": if s and it == g then do e}}
  When|Whenever {someone s} renovate(s) (your house|their house), {effect e}: {effects: {"after renovate(they)": if s then do e}}
  When|Whenever {someone s} grow(s) your|their family, {effect e}: {effects: {"after grow(they)": if s then do e}}
  When|Whenever {someone s} play(s) an|another occupation, {effect e}: {effects: {"after employ(they, x)": if s and x != self then do e}}
  When|Whenever {someone s} buy(s) an improvement, {effect e}: {effects: {"after purchase(they, x)": if s then do e}}
  When|Whenever {someone s} breed(s) a|an {sort t}, {effect e}: {effects: {"after breed(they, it)": if s and t then do e}}
  When|Whenever {someone s} eat(s)|cook(s) a|an {sort t}, {effect e}:
    effects: {"after consume(they, it)": "if s and t and food_value(they, it) > 0 then do e"}
  At the start of each|every round, {effect e}: {effects: {after supply: do e}}
  At the start of round {int n}, {effect e}: {effects: {after supply: if round == n then do e}}
  At the end of each|every round, {effect e}: {effects: {after labour: do e}}
  At|In|During|Before (the start of) each|every harvest, {effect e}: {effects: {before reaping: do e}}
  After each|every harvest, {effect e} | At the end of each|every harvest, {effect e}: {effects: {after breeding: do e; cull(owner)}}
  Once per round (on your turn), {effect e}: {effects: {before turn: "if current == owner: once per round: do e"}}
  you: {someone: they == owner}
  another player | an opponent: {someone: they != owner}
  any player | anyone: {someone: true}
  the {space z}: {place: x == z}
  a|any space: {place: true}
  the {space y} or (the) {space z}: {place: x == y or x == z}
  # What holds all the time
  (Your) {structure s} cost(s) (you) {int n} {good g} less | (Your) {structure s} cost(s) (you) {int n} less {good g}:
    modifies: {"price(p, x, it)": "max(0, value - n) if x == s and it == g else value"}
  (Your) improvements cost (you) {int n} {good g} less | (Your) improvements cost (you) {int n} less {good g}:
    modifies: {"shop_price(p, x, it)": "max(0, value - n) if it == g else value"}
  (Your) renovations cost (you) {int n} {good g} less | (Your) renovations cost (you) {int n} less {good g}:
    modifies: {"renovation_price(p, it)": "max(0, value - n) if it == g else value"}
  (Your) occupations cost (you) {int n} food less: {modifies: {fee: "max(0, value - n)"}}
  Your house holds {int n} more worker(s): {modifies: {beds: value + n}}
  Your farm holds {int n} more animal(s): {modifies: {herd_limit: value + n}}
  Each (of your) {structure s} holds {int n} more animal(s) | Your {structure s} (each) hold {int n} more animal(s):
    modifies: {herd_limit: "value + n * owner.farm[s]"}
  Each (of your) {good g} field(s) yields {int n} more | Your {good g} fields (each) yield {int n} more:
    modifies: {"yield_of(p, it)": value + n if it == g else value}
  Each|Your {sort t} is|are worth {int n} more food: {modifies: {"food_value(p, it)": value + n if t else value}}
  You can cook animals: {modifies: {"food_value(p, it)": "max(value, it.meat)"}}
  Your family eats {int n} food less | Your family eats {int n} less food: {modifies: {appetite: "max(0, value - n)"}}
  You can|may use {place t} even if another player is there: {modifies: {"is_free(p, x)": value or t and x.worker != p}}
  Play this only if {bool b}: {modifies: {own allowed: value and b}}
  At the end of the game, {score x}: {modifies: {end_points: value + x}}
  score|gain {int n} point(s): {score: n}
  score|gain {int n} point(s) for each|every {set s} | score|gain {int n} point(s) per {set s}: {score: n * count(s)}
  score|gain {int n} point(s) for every {int m} {set s}: {score: n * (count(s) / m)}
  lose {int n} point(s): {score: -n}
  lose {int n} point(s) for each|every {set s}: {score: -n * count(s)}
  "{score x} if {bool b} | if {bool b}, {score x}": {score: x if b else 0}
  # Things and conditions. A `sort` or a `group` is a test of the good `it`, and a `quantity` a test of the number `it`.
  animal: {group: it.meat > 0}
  crop: {group: it.crop > 0}
  building material: {group: "it in [wood, clay, reed, stone]"}
  "{group t}": {sort: t}
  "{good g}": {sort: it == g}
  "{sort t} (you have)": {set of int: "1..sum(owner.goods[it] for it in good where t)"}
  kind(s) of {group t} (you have): {set of good: "[it in good where t and it in owner.goods]"}
  "{structure s} (you have)": {set of int: "1..owner.farm[s]"}
  sown field(s) (you have): {set of int: 1..count(owner.sown)}
  empty plot(s) (you have): {set of int: 1..plots - count(owner.farm)}
  worker(s) (you have): {set of int: 1..owner.workers}
  debt(s) (you have): {set of int: 1..owner.debts}
  occupation(s) (you have): {set of occupation: hired(owner)}
  improvement(s) (you have): {set of improvement: bought(owner)}
  card(s)|occupation(s) in your hand: {set of occupation: owner.hand}
  your house is (made of) {good g}: {bool: owner.walls == g}
  it is round {int n} or later: {bool: round >= n}
  you have {quantity q} {set s}: {bool: "any(q for it in [count(s)])"}
  you have more {sort t} than any|each|every other player | you have the most {sort t}:
    bool: all(sum(q.goods[it] - owner.goods[it] for it in good where t) < 0 for q in players - [owner])
  you have more {structure s} than any|each|every other player | you have the most {structure s}:
    bool: all(q.farm[s] < owner.farm[s] for q in players - [owner])
  at least {int n} | {int n} or more: {quantity: it >= n}
  at most {int n} | {int n} or fewer: {quantity: it <= n}
  more than {int n}: {quantity: it > n}
  fewer|less than {int n}: {quantity: it < n}
  exactly {int n}: {quantity: it == n}
  a|an|any: {quantity: it > 0}
  "no": {quantity: it == 0}

invariants:
  every crop has a field: all(count(p.sown) <= p.farm[field] for p in players)
  every structure has a plot: all(count(p.farm) <= plots for p in players)

result:
  score: |
    let land = points_for(player.farm[field], 1) + points_for(player.farm[pasture], 1) + min(player.farm[stable], player.farm[pasture])
    let produce = sum(points_for(player.goods[g], g.per_point) for g in good where g.per_point > 0)
    let house = 3 * player.workers + player.farm[room] * (2 if player.walls == stone else 1 if player.walls == clay else 0)
    let cards = sum(c.points for c in bought(player)) + player.bonus + end_points(player)
    land + produce + house + cards - debt_points * player.debts
  ties: [count(player.goods)]

strategies:
  sensible:
    doc: Keeps food in hand, grows the family early, and fills the gaps in its farm late.
    place(s): |
      let stores = sum(food_value(me, g) for g in me.goods) + me.goods[food] + 3 * count(me.sown)
      let hunger = 5 if stores < appetite(me) else 1
      let cooks = food_value(me, sheep) > 0
      let needs_room = not can_grow(me) and me.workers < largest_family and round < rounds - 2
      let herd = sum(1 for g in s.pile where g.meat > 0)
      let kept = min(herd, herd_limit(me) - animals(me))
      let goods = sum(
        hunger if g == food
        else (3 if needs_room and me.goods[g] < price(me, room, g) else 1 if me.goods[g] < 7 else 0) if g.meat == 0
        else hunger * food_value(me, g) / 2 for g in s.pile)
      goods + 3 * kept + (
        30 if s in [cradle, hiring_fair]
        else (20 if needs_room and can_build(me, room) else 1) if s == yard
        else (7 if count(hired(me)) < 3 and round < 9 else 2) if s in [school, guildhall]
        else (10 if not cooks or round > 8 else 3) if s == workshop
        else (7 if me.farm[field] < 2 else 4 if me.farm[field] < 4 else 0) if s in [moor, terrace]
        else 8 if s == seedbed
        else (9 if me.farm[pasture] < 4 and not needs_room else 4 if me.farm[pasture] == 0 else 0) if s == hedgerow
        else (8 if not needs_room else 0) if s == lime_kiln
        else (6 if grain not in me.goods + me.sown else 2) if s == granary
        else (7 if turnip not in me.goods + me.sown else 3) if s == garden
        else 2 * hunger if s == inn
        else 3 if s in [market, village_green] else 0)
    build(s): 2 if s == pasture and me.farm[s] < 4 or s == room and me.farm[s] <= me.workers else -1
    buy(c): c.points + (5 if c <= smokehouse and food_value(me, sheep) == 0 else 0)
    sow(g): 1 + g.raw
    eat(g): me.goods[g] + food_value(me, g)
    give_up(g): me.goods[g]
    take(g): -me.goods[g]
    accept: 1

display:
  guide:
    goal: |
      Have the most points after {rounds} rounds. Each worker scores 3, and each debt costs {debt_points}. Rooms of clay or stone and some cards score too, and so does a stable if you have a pasture for it.
      Fields, pastures, turnips and cows score 1 each, and grain, sheep and pigs 1 for every 2, rounded up.
      Each of those seven gives 4 points at most, and costs a point if you have none. A tie goes to the most goods.
    turn: |
      Put a worker on an empty space, take what has piled up there, and do what it says. The round ends when all workers are out.
      Each round opens a new space. Your farm has {plots} plots, and holds 1 animal more than its pastures and stables do.
    harvest: |
      One comes after round {first_harvest}, then every {harvest_gap} rounds, and after the last.
      Sown fields give their crops, each worker eats {ration} food, and each pair of animals has one young if there is room.
    cooking: With a card that cooks, a sheep gives 2 food, a pig 3 and a cow 4. Without one, an animal gives none.
    house: A room costs 2 reed and 4 of your house's material, a stable 2 wood, and a pasture 3 wood. A new worker needs a spare room, and works from the next round on. To renovate, from wood to clay or from clay to stone, pay 1 reed, and 1 of the new material for each room.
  sentences:
    place: send a worker to the {s}
    build: build a {s}
    give_up: give up a {g}
    go_hungry: go hungry
  reasons:
    is_free: a worker is there already
    usable: you cannot pay for what it offers, or have no room for it
    can_build: you lack the goods or a plot for it
  counters:
    room for animals: herd_limit(player) - animals(player)
    free plots: plots - count(player.farm)
    food to feed: appetite(player)
    food from a sheep: food_value(player, sheep)
    crops to reap: sum(yield_of(player, g) for g in player.sown)
  notices:
    A harvest ends this round, and your family must be fed.: |
      round == rounds or round >= first_harvest and (round - first_harvest) % harvest_gap == 0
  questions:
    eat: Your family is short of food. What do you turn into food?
    give_up: Your farm cannot hold all your animals. Which do you give up?
  hide: [employer, buyer, current]
  faces: {space: {gives: adds}, structure: {cost: [cost, walling], gives: shelter}}
  labels: {open: in play, coming: opens soon, walling: of your house's material, shelter: holds animals, at_home: workers waiting at home}
  colors: {food: "#e3b23c", wood: "#8a5a33", clay: "#c1683c", reed: "#c9d1a0", stone: "#8d9096", grain: "#e8cf6a",
           turnip: "#b06aa8", sheep: "#e9e6df", pig: "#e8a5a0", cow: "#5b4636"}
  help:
    place: Put a worker on an empty space. Take what has piled up there, and do what it says.
    hire: Play an occupation from your hand. Your first is free, and each later one costs 1 food.
    buy: Pay for an improvement.
    build: Pay for one more. Each takes a plot of your farm.
    sow: Plant a crop in an empty field. At the next harvest it yields 3 grain or 2 turnips.
    eat: Turn a crop or an animal into food. Once you have enough, your family eats it.
    go_hungry: Take a debt for each food that you lack. Each costs 3 points.
    give_up: Your farm cannot hold all your animals. If you can cook, this one becomes food.
    take: Take one from the supply.
    done: Stop here.
    decline: Leave it this time.
    accept: Do what the card offers.
