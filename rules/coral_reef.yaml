# Settle sea creatures in three zones. Each visit to a zone sets off the creatures that live there, so your turns grow.
# To add a creature, add a row to coral_reef_creatures.csv. Its text is its rule, and `phrases` says what the words mean.
format: 1
name: Coral Reef
doc: A tableau builder with 132 sea creatures. Feed them, let them spawn, and chain their powers.
credit: Written for this project, in the genre of Elizabeth Hargrave's Wingspan. We are not affiliated with her.
players: 2-4
include: [phrases/en]

params:
  rounds: {default: 4, min: 1, max: 6}
  first_turns: {default: 7, min: 6, doc: Turns for each player in the first round. Each later round has one less}
  opening_hand: {default: 4, min: 0, max: 10}
  opening_food: {default: 3, min: 0, doc: Each player picks this many}
  row_length: {default: 5, min: 1, max: 6, doc: The most creatures in one zone}
  tide_size: {default: 5, min: 1, doc: Food that the tide brings when it has run out}
  market_size: {default: 3, min: 0, max: 6}
  survey_points: {default: 4, min: 0, doc: For leading a round's survey. Second place scores half}

kinds:
  food: {items: [plankton, kelp, shrimp, worm, sprat]}
  family: {items: [fish, shark, crab, mollusc, drifter, voyager]}
  zone:
    items:
      lagoon: {doc: "Take 2 food from the tide, and 1 more for every 2 creatures here."}
      reef: {doc: "Lay 2 eggs, and 1 more for every 2 creatures here."}
      deep: {doc: "Take 2 cards from the market or the deck, and 1 more for every 2 creatures here."}
  creature:
    fields:
      family: family
      zones: set of zone
      cost: bag of food
      points: int
      nest: {type: int, doc: The most eggs that it holds}
      size: {type: int, doc: In centimetres}
    held_by: self.keeper
    effect_order: {players: "starting_with(current, players)"}
    text_runs: on activated(it)           # a sentence that names no moment runs at each visit to the creature's zone
    items: {from: coral_reef_creatures.csv}
  survey:
    doc: Each round has one. It scores when the round ends.
    items:
      census: {text: Have the most creatures.}
      lagoon_watch: {text: Have the most creatures in your lagoon.}
      reef_watch: {text: Have the most creatures in your reef.}
      deep_watch: {text: Have the most creatures in your deep.}
      nursery: {text: Have the most creatures with eggs.}
      shoal_count: {text: Have the most fish.}
      small_wonders: {text: Have the most creatures under 20 cm.}
      giants: {text: Have the most creatures over 50 cm.}

state:
  game:
    round: int
    current: {type: player, start: p1}
    surveys: list of survey
    spare_surveys: {type: set of survey, start: survey}
    tide: bag of food
    market: set of creature
    deck: {type: set of creature, start: creature, seen_by: nobody}
    discards: {type: set of creature, seen_by: nobody}
  player:
    larder: bag of food
    hand: {type: set of creature, seen_by: owner}
    rows: {type: list of creature, for_each: zone, size: 6}
    bonus: {type: int, doc: Points from surveys and powers}
  creature:
    keeper: optional player
    eggs: {type: int, doc: A point each}
    stored: {type: int, doc: Food that it has put by. A point each}
    tucked: {type: int, doc: Cards behind it. A point each}

play: |
  run setup
  for round in 1..rounds: run round

phases:
  setup: |
    deal rounds from spare_surveys to surveys
    refill_tide(); refill_market()
    for p in players: draw_cards(p, opening_hand)
    for p in players: gain_any(p, opening_food)
  round:
    turns: |
      repeat first_turns + 1 - round:
        for current in starting_with(next(p1, round - 1), players): run turn
    survey: |                             # tied players all score the higher place
      for p in players where tally(p, surveys[round]) > 0:
        let ahead = count(q in players where tally(q, surveys[round]) > tally(p, surveys[round]))
        if ahead < 2 then p.bonus += survey_points / (ahead + 1)
  turn: |
    current chooses:
      play(c in current.hand, z in c.zones where fits(current, c, z)): settle(current, c, z)
      visit(z in zone): dive(current, z)
    refill_market()

functions:
  creatures(player p): "[c in creature where c.keeper == p]"
  home(creature c): first(z in zone where c in c.keeper.rows[z])
  eggs(player p): sum(c.eggs for c in creatures(p))
  room(creature c): max(0, nest(c.keeper, c) - c.eggs)
  missing(player p, creature c): sum(max(0, price(p, c, f) - p.larder[f]) for f in food)
  fits(player p, creature c, zone z): |   # any two foods may stand in for one that is missing
    count(p.rows[z]) < row_length and allowed(p, c) and eggs(p) >= egg_price(p, z)
    and count(p.larder) >= sum(price(p, c, f) for f in food) + missing(p, c)
  # Cards change these.
  price(player p, creature c, food f): c.cost[f]
  egg_price(player p, zone z): (count(p.rows[z]) + 1) / 2
  nest(player p, creature c): c.nest
  allowed(player p, creature c): true
  is_copyable(creature c): true
  worth(player p, creature c): c.points
  tally(player p, survey s): 0

procedures:
  dive(player p, zone z): |               # the newest creature acts first
    let n = 2 + count(p.rows[z]) / 2
    if z == lagoon then forage(p, n)
    else if z == reef then spawn(p, creatures(p), n)
    else: scout(p, n)
    for c in reversed(p.rows[z]): trigger activated(c) on c for p
  settle(player p, creature c, zone z): |
    let owed = 2 * missing(p, c)
    for f in food: remove min(price(p, c, f), p.larder[f]) of f from p.larder
    remove c from p.hand
    show c
    pay_any(p, owed); pay_eggs(p, egg_price(p, z))
    add c to p.rows[z]; c.keeper = p
    trigger played(c) on c for p
  settle_another(player p, set of zone zones): |
    p chooses:
      play(c in p.hand, z in c.zones where z in zones and fits(p, c, z)): settle(p, c, z)
      pass
  forage(player p, int n): |
    repeat n:
      p chooses:
        take(f in tide): move f from tide to p.larder
      refill_tide()
  spawn(player p, set of creature parents, int n): |
    repeat n:
      p chooses:
        lay(c in parents where room(c) > 0): lay_on(p, c)
      else: return
  lay_on(player p, creature c): c.eggs += min(1, room(c))
  scout(player p, int n): |
    repeat n:
      p chooses:
        pick(c in market): move c from market to p.hand
        draw: draw_cards(p, 1)
  gain_any(player p, int n): |
    repeat n:
      p chooses:
        take(f in food): add f to p.larder
  draw_cards(player p, int n): "repeat n: if any(deck): deal 1 from deck to p.hand; refill_deck()"
  tuck_from_deck(creature c, int n): "repeat n: if any(deck): draw x from deck; c.tucked += 1; refill_deck()"
  hunt(player p, creature c, int size): |
    need any(deck)
    draw prey from deck
    show prey
    if prey.size >= size then add prey to discards
    refill_deck()
    need prey.size < size
    c.tucked += 1
  mimic(player p, set of creature models, optional creature copier): |
    p chooses:
      use(c in models where is_copyable(c)):
        if copier == none then trigger activated(c) on c for p
        else: trigger activated(copier) on c as copier for p
    else: skip
  # A cost that cannot be paid ends the card's text.
  pay(player p, food f, int n): need p.larder[f] >= n; remove n of f from p.larder
  pay_any(player p, int n): |
    need count(p.larder) >= n
    repeat n:
      p chooses:
        spend(f in p.larder): remove f from p.larder
  pay_eggs(player p, int n): |
    need eggs(p) >= n
    repeat n:
      p chooses:
        spend_egg(c in creatures(p) where c.eggs > 0): c.eggs -= 1
  discard(player p, int n): |
    need count(p.hand) >= n
    repeat n:
      p chooses:
        discard(secret c in p.hand): move c from p.hand to discards; refill_deck()
  tuck(player p, creature c, int n): |
    need count(p.hand) >= n
    repeat n:
      p chooses:
        tuck(secret x in p.hand): remove x from p.hand; c.tucked += 1
  refill_tide: "if not any(tide): repeat tide_size: roll f from food; add f to tide"
  refill_market: "while count(market) < market_size and any(deck): deal 1 from deck to market; refill_deck()"
  refill_deck: if not any(deck) then move all from discards to deck

phrases:
  # What a creature does
  Gain|Take {int n} {food f} (from the supply): add n of f to owner.larder
  Gain|Take {int n} {food f} and {int m} {food g}: add n of f to owner.larder; add m of g to owner.larder
  Gain|Take {int n} {food f} or {int m} {food g}: |
    owner chooses:
      take(x in [f, g]): add (n if x == f else m) of x to owner.larder
  Gain|Take {int n} food (of your choice|of their choice) (from the supply): gain_any(owner, n)
  Gain|Take {int n} food from the tide: forage(owner, n)
  Gain|Take {int n} {food f} from the tide: "try: move n of f from tide to owner.larder; refill_tide()"
  Gain|Take all (the) {food f} from|in the tide: move tide[f] of f from tide to owner.larder; refill_tide()
  Store {int n} food on {creature c}: c.stored += n
  Store {int n} food on each {set of creature s}: "for c in s: c.stored += n"
  Draw {int n} card(s) (from the deck): draw_cards(owner, n)
  Draw|Take {int n} card(s) from the market or the deck: scout(owner, n)
  Lay {int n} egg(s): spawn(owner, creatures(owner), n)
  Lay {int n} egg(s) on {creature c}: "if room(c) > 0: repeat min(n, room(c)): lay_on(c.keeper, c)"
  Lay {int n} egg(s) on a|an|any {set of creature s}: spawn(owner, s, n)
  Lay {int n} egg(s) on another {sort t}: spawn(owner, [it in creatures(owner) - [self] where t], n)
  Lay {int n} egg(s) on each {set of creature s}: "for c in s: repeat min(n, room(c)): lay_on(c.keeper, c)"
  Tuck {int n} card(s) (from your hand) (behind this creature): tuck(owner, self, n)
  Tuck {int n} card(s) from the deck (behind this creature): tuck_from_deck(self, n)
  Hunt (for) prey under {int n} cm: "try: hunt(owner, self, n)"
  Score|Gain {int n} point(s): owner.bonus += n
  Lose {int n} point(s): owner.bonus -= n
  Move this creature to another zone: |
    try:
      owner chooses:
        swim(z in self.zones - [home(self)] where count(owner.rows[z]) < row_length):
          move self from owner.rows[home(self)] to owner.rows[z]
  Play another creature: settle_another(owner, zone)
  Play another creature in your|the {zone z}: settle_another(owner, [z])
  Repeat the power of another creature in this zone: {effects: {on activated: "mimic(owner, owner.rows[home(self)], none)"}, modifies: {own is_copyable: false}}
  Copy the power of a creature of the next player: {effects: {on activated: "mimic(owner, creatures(next(owner)), self)"}, modifies: {own is_copyable: false}}
  "{effect e} for every {int m} {set s}": "repeat count(s) / m: do e"
  # What it costs
  Pay|Discard|Spend {int n} {food f}: pay(owner, f, n)
  Pay|Discard|Spend {int n} food: pay_any(owner, n)
  Pay|Discard|Spend {int n} egg(s): pay_eggs(owner, n)
  Pay|Discard|Spend|Remove {int n} egg(s) from {creature c}: need c.eggs >= n; c.eggs -= n
  Pay|Discard|Spend|Remove {int n} (stored) food from {creature c}: need c.stored >= n; c.stored -= n
  Discard {int n} card(s) (from your hand|from their hand): discard(owner, n)
  Give you {int n} {food f}: "try: move n of f from owner.larder to you.larder"
  Give you {int n} food: |
    repeat min(n, count(owner.larder)):
      owner chooses:
        give(f in owner.larder): move f from owner.larder to you.larder
  # When
  When activated, {effect e}: do e
  When played, {effect e} | When you play this creature, {effect e}: {effects: {on played(it): do e}}
  When|Whenever {someone s} play(s) a|an|another {sort t}, {effect e}: {effects: {"after settle(they, it, z)": if s and t and it != self then do e}}
  When|Whenever {someone s} visit(s) the|your|their {zone x}, {effect e}: {effects: {"after dive(they, z)": if s and z == x then do e}}
  When|Whenever {someone s} play(s) a|an|another {sort t} in the|your|their {zone x}, {effect e}:
    effects: {"after settle(they, it, z)": if s and t and z == x and it != self then do e}
  When|Whenever {someone s} catch(es) prey, {effect e}: {effects: {"after hunt(they, c, size)": if s then do e}}
  When|Whenever {someone s} lay(s) an egg, {effect e}: {effects: {"after lay_on(they, it)": if s then do e}}
  When|Whenever {someone s} lay(s) an egg on a|an {sort t}, {effect e}: {effects: {"after lay_on(they, it)": if s and t then do e}}
  When|Whenever {someone s} lay(s) an egg on this creature, {effect e}: {effects: {"after lay_on(they, it)": if s and it == self then do e}}
  At the start of each|every round, {effect e}: {effects: {before turns: do e}}
  At the end of each|every round, {effect e}: {effects: {after turns: do e}}
  you: {someone: they == owner}
  another player | an opponent: {someone: they != owner}
  any player | anyone: {someone: true}
  # What holds all the time
  (Your) {sort t} cost(s) (you) {int n} {food f} less | (Your) {sort t} cost(s) (you) {int n} less {food f}:
    modifies: {"price(p, it, x)": "max(0, value - n) if t and x == f else value"}
  Pay {int n} egg(s) less to play a creature in your|the {zone x}: {modifies: {"egg_price(p, z)": "max(0, value - n) if z == x else value"}}
  (Your) {sort t} (can) hold(s) {int n} more egg(s): {modifies: {"nest(p, it)": value + n if t else value}}
  Play this only if {bool b}: {modifies: {own allowed: value and b}}
  At the end of the game, {score x}: {modifies: {own worth: value + x}}
  score|gain {int n} point(s): {score: n}
  score|gain {int n} point(s) for each|every {set s} | score|gain {int n} point(s) per {set s}: {score: n * count(s)}
  score|gain {int n} point(s) for every {int m} {set s}: {score: n * (count(s) / m)}
  lose {int n} point(s): {score: -n}
  lose {int n} point(s) for each|every {set s}: {score: -n * count(s)}
  "{score x} if {bool b} | if {bool b}, {score x}": {score: x if b else 0}
  Have the most {set s}: {modifies: {own tally: count(s)}}
  # Things and conditions. A `sort` is a test of the creature `it`, and a `quantity` a test of the number `it`.
  this creature: {creature: self}
  it: {creature: it}
  creature: {sort: true}
  "{family f}": {sort: it.family == f}
  "{sort t} under {int n} cm": {sort: t and it.size < n}
  "{sort t} over {int n} cm": {sort: t and it.size > n}
  "{sort t} with (an) egg(s)": {sort: t and it.eggs > 0}
  "{sort t} that eat(s) {food f}": {sort: t and f in it.cost}
  "{sort t} (you have)": {set of creature: "[it in creatures(owner) where t]"}
  other {sort t} (you have): {set of creature: "[it in creatures(owner) - [self] where t]"}
  "{sort t} in your|the {zone z}": {set of creature: "[it in owner.rows[z] where t]"}
  "{sort t} in their {zone z}": {set of creature: "[it in they.rows[z] where t]"}
  other {sort t} in this zone: {set of creature: "[it in self.keeper.rows[home(self)] - [self] where t]"}
  (different) family (you have) | kind(s) of creature (you have): {set of family: distinct(c.family for c in creatures(owner))}
  (different) family in this zone | kind(s) of creature in this zone: {set of family: "distinct(c.family for c in self.keeper.rows[home(self)])"}
  (different) family in your {zone z} | kind(s) of creature in your {zone z}: {set of family: "distinct(c.family for c in owner.rows[z])"}
  "{sort t} in this zone": {set of creature: "[it in self.keeper.rows[home(self)] where t]"}
  card(s) in your hand: {set of creature: owner.hand}
  egg(s) on {creature c}: {set of int: 1..c.eggs}
  egg(s) in this zone: {set of int: "1..sum(c.eggs for c in self.keeper.rows[home(self)])"}
  egg(s) (you have): {set of int: 1..eggs(owner)}
  card(s) (tucked) behind this creature: {set of int: 1..self.tucked}
  food (stored) on this creature: {set of int: 1..self.stored}
  food (you have): {set of int: 1..count(owner.larder)}
  "{food f} (you have)": {set of int: "1..owner.larder[f]"}
  "{food f} in the tide": {set of int: "1..tide[f]"}
  there is {food f} in the tide: {bool: f in tide}
  you have {quantity q} {set s}: {bool: "any(q for it in [count(s)])"}
  there is|are {quantity q} {set s}: {bool: "any(q for it in [count(s)])"}
  "{creature c} has {quantity q} egg(s) (on it)": {bool: "any(q for it in [c.eggs])"}
  "{creature c} is in your|the {zone z}": {bool: "c in c.keeper.rows[z]"}
  "{creature c} is a|an {sort t}": {bool: "any(t for it in [c])"}
  you have more {sort t} than any|each|every other player | you have the most {sort t}:
    bool: all(count(it in creatures(q) where t) < count(it in creatures(owner) where t) for q in players - [owner])
  at least {int n} | {int n} or more: {quantity: it >= n}
  at most {int n} | {int n} or fewer: {quantity: it <= n}
  more than {int n}: {quantity: it > n}
  fewer|less than {int n}: {quantity: it < n}
  exactly {int n}: {quantity: it == n}
  a|an|any: {quantity: it > 0}
  "no": {quantity: it == 0}

invariants:
  no creature has more eggs than it holds: all(c.eggs <= nest(p, c) for p in players for c in creatures(p))

result:
  score: player.bonus + sum(worth(player, c) + c.eggs + c.stored + c.tucked for c in creatures(player))
  ties: [count(player.larder)]

strategies:
  sensible:
    doc: Plays what it can, fetches what it lacks, and lays eggs at the end.
    play(c, z): 12 + 2 * c.points + count(c.cost) - 3 * egg_price(me, z) - 3 * missing(me, c)
    visit(z): |
      let space = sum(room(c) for c in creatures(me))
      let is_late = round == rounds
      count(me.rows[z]) + (
        3 * min(space, 3) + (4 if is_late or eggs(me) < 2 and space > 1 else -4) if z == reef
        else (10 if any(me.hand) and count(me.larder) < 4 else 0) if z == lagoon
        else (11 if count(me.hand) < 1 else 6 if count(me.hand) < 3 else 0) - (5 if is_late else 0))
    take(f): 3 * sum(max(0, c.cost[f] - me.larder[f]) for c in me.hand) - me.larder[f]
    spend(f): me.larder[f] - sum(c.cost[f] for c in me.hand)
    pick(c): c.points - 2 * missing(me, c)
    draw: 1
    discard(c): 2 * missing(me, c) - c.points
    tuck(c): 2 * missing(me, c) - c.points
    pass: -9
    accept: 1

display:
  guide:
    goal: |
      Have the most points after {rounds} rounds. They come from your creatures, and from each egg, stored food and tucked card on them.
      Each round ends with a survey, from the first in their row to the last. Its leader scores {survey_points}, and second place half as many.
      A tie for the game goes to the most food in the larder.
    turn: |
      Play a creature from your hand, or visit a zone: the lagoon for food, the reef for eggs, or the deep for cards.
      A visit gives 2, and 1 more for every 2 of your creatures there. Then those creatures act, the newest first.
      A power that names no moment works at each such visit, and not when the creature is played.
      You have {first_turns} turns in the first round, and one less in each later round.
    hunting: To hunt, turn up the top card of the deck. If that creature is small enough, tuck it behind the hunter.
  sentences:
    play: play {c} in the {z}
    visit: visit the {z}
    lay: lay an egg on {c}
    spend_egg: spend an egg from {c}
    use: use the power of {c}
    draw: draw from the deck
  questions:
    take: Which food do you take?
    spend: Which food do you pay with?
    pick: Which card do you take?
  reasons:
    fits: you lack the food or the eggs, the zone is full, or the card's own condition does not hold
    room: its nest is full
  counters:
    count for this round's survey: tally(player, surveys[max(1, round)])
  hide: [keeper, current, spare_surveys]
  faces: {creature: {cost: cost, tags: [family, zones], gives: [nest, size], points: points}}
  capacity: {rows: row_length}
  labels: {surveys: "surveys, from the first round's to the last", size: size in cm, lay: lay an egg, spend: pay a food, spend_egg: pay an egg, take: take a food}
  colors: {plankton: "#9fd3c7", kelp: "#4f8a3c", shrimp: "#f08a6c", worm: "#a9743f", sprat: "#7f9fc4", fish: "#f2b134",
           shark: "#6f7a85", crab: "#d9532c", mollusc: "#a57fc0", drifter: "#7cc7e8", voyager: "#3c8a76"}
  help:
    play: Pay a creature's food, and put it in a zone. Any two foods stand in for one. A zone's 2nd and 3rd creatures also cost an egg, and later ones two. A power that names no moment works at each later visit there.
    visit: Take 2 food, eggs or cards, and 1 more for every 2 of your creatures there. Then each creature there acts, the newest first.
    take: Take one food. It pays for the creatures in your hand.
    spend: Pay one food from your larder.
    spend_egg: Pay with an egg.
    discard: Give up a card from your hand.
    use: Let that creature's power work for you once.
    pass: Play no further creature.
    decline: Leave it this time.
    lay: Put an egg on a creature that has room. Each is a point.
    pick: Take a face-up card.
    draw: Take the top card of the deck.
    tuck: Put a card behind the creature. Each is a point.
    accept: Do what the card offers.
