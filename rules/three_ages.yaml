# Everyone plays a card at the same time and passes the rest on: six turns in each of three ages. Your left neighbour
# is the next seat. The published game's variant for two players is left out.
format: 1
name: Three Ages
doc: A card-drafting game. Build a city and its wonder, trade with your neighbours, and outdo their armies.
credit: Written for this project, in the genre of Antoine Bauza's 7 Wonders. We are not affiliated with him.
players: 3-7

params:
  starting_coins: {default: 3, min: 0}
  sale_coins: {default: 3, min: 0, doc: Coins for discarding a card}
  left_price: {default: 2, min: 1, doc: Coins for a raw good from the left neighbour}
  right_price: {default: 2, min: 1, doc: Coins for a raw good from the right neighbour}
  fine_price: {default: 2, min: 1, doc: Coins for a fine good from either}
  set_points: {default: 7, doc: For each set of the three studies}
  coins_a_point: {default: 3, min: 1}

kinds:
  good: {items: [timber, stone, brick, copper, dye, linen, ink]}      # four raw goods, and three fine ones
  study: {items: [stars, herbs, numbers, any_field]}
  colour: {items: [raw, craft, civic, trade, army, science, guild, site, stage]}
  side: {items: [dawn, dusk]}
  wonder: {items: {from: {file: three_ages_cards.csv, distinct: Wonder}}}
  card:                                   # a wonder's site and stages join the city just as cards do
    fields:
      age: int
      colour: colour
      joins_at: {type: list of int, doc: The player counts at which a copy joins the deck}
      wonder: optional wonder
      sides: set of side
      fee: {type: int, doc: Coins paid to the bank}
      cost: bag of good
      free_with: {type: set of card, doc: Any one of these makes it free}
      makes: {type: set of good, doc: "Each turn, each of its `units` is any one of these"}
      units: int
      points: int
      shields: int
      study: optional study
      coins: int
      counts: {type: set of colour, doc: "Pays `coins_each` and `points_each` for these, `at_home` or `next_door`"}
      at_home: bool
      next_door: bool
      coins_each: int
      points_each: int
    copies: count(n in self.joins_at where n <= player_count)
    held_by: "[p for p in players where self in p.city]"
    items:
      from: three_ages_cards.csv
      left_wharf: {doc: Raw goods from the left cost 1., modifies: {left_price: 1}}
      right_wharf: {doc: Raw goods from the right cost 1., modifies: {right_price: 1}}
      pedlars_row: {doc: "Fine goods (dye, linen and ink) cost 1.", modifies: {fine_price: 1}}
      ransomers:
        doc: A point for each defeat of a neighbour.
        modifies: {card_points: value + left(owner).defeats + right(owner).defeats}
      throne_dawn_2:
        doc: Once in each age, build a card for nothing.
        moves:
          turn: |
            decree(c in owner.hand where c not in owner.city) if owner.decreed_in < age:
              owner.decreed_in = age
              remove c from owner.hand
              found(owner, c)
      throne_dusk_1: {doc: Raw goods cost 1., modifies: {left_price: 1, right_price: 1}}
      throne_dusk_3:
        doc: At the end, copy a neighbour's guild.
        effects:
          after war: |
            if age == 3:
              owner chooses:
                copy(c in left(owner).city + right(owner).city where c.colour == guild): add c to owner.city
              else: skip
      garden_dusk_2:
        doc: Play the last card of each age too.
        effects:
          before draft.discard_last: |
            if count(owner.hand) == 1:
              collect(owner)
              take_turn(owner)
      tomb_dawn_2: &salvage {doc: Build a discarded card for nothing., effects: {on built: salvage(owner)}}
      tomb_dusk_1: *salvage
      tomb_dusk_2: *salvage
      tomb_dusk_3: *salvage

state:
  game:
    age: int
    discards: {type: bag of card, seen_by: nobody}
  player:
    coins: {type: int, start: starting_coins}
    hand: {type: bag of card, seen_by: owner}
    city: set of card
    new: {type: list of card, size: 2, doc: "Built this turn, and yet to pay out"}
    plans: {type: list of card, size: 4, doc: The stages of the wonder that are still to be built}
    victories: {type: int, doc: Points from wars won}
    defeats: int
    decreed_in: {type: int, doc: The age of the player's last decree}

play: |
  run setup
  for age in 1..3:
    run deal
    repeat 6: run draft
    run war

phases:
  setup: |
    let boards = wonder
    for p in players:
      draw w from boards
      p.city = [c for c in card where c.wonder == w and c.colour == site]
    each p in players at once:
      p chooses:
        face(s in side):
          p.plans = [c for c in card where c.wonder == first(p.city).wonder and c.colour == stage and s in c.sides]
  deal: |
    let deck = copies(c in card where c.age == age and c.colour != guild)
    let guilds = [c for c in card where c.colour == guild]
    if age == 3 then deal player_count + 2 from guilds to deck
    for p in players: deal 7 from deck to p.hand
  draft:
    act: |                                # so goods and coins that arrive this turn cannot be used until the next
      each p in players at once: take_turn(p)
    discard_last: |
      for p in players where count(p.hand) == 1: move all from p.hand to discards
    pay_out: |
      for p in players: collect(p)
    pass_hands: |                         # to the left, but to the right in the second age
      each p in players at once: p.hand = (left(p) if age == 2 else right(p)).hand
  war: |
    for p in players:
      for q in [left(p), right(p)] where strength(p) > strength(q):
        p.victories += 2 * age - 1
        q.defeats += 1

procedures:
  take_turn(player p): |
    p chooses as turn:
      build(c in p.hand where c not in p.city and (is_chained(p, c) or price(p, c) <= p.coins)):
        if not is_chained(p, c) then pay_for(p, c)
        remove c from p.hand
        found(p, c)
      raise(secret c in p.hand) if any(p.plans) and price(p, p.plans[1]) <= p.coins:
        remove c from p.hand              # it goes face down under the wonder
        draw next_stage from p.plans
        pay_for(p, next_stage)
        found(p, next_stage)
      sell(secret c in p.hand):
        move c from p.hand to discards
        p.coins += sale_coins
  pay_for(player p, card c): |            # buy what is missing, a unit at a time, from whichever neighbour you like
    p.coins -= c.fee
    let have = output(p)
    let lefts = for_sale(left(p))
    let rights = for_sale(right(p))
    while missing(c, have) > 0:
      p chooses as shopping:
        buy_left(x in lefts where helps(x, c, have)
                 and rate(p, left(p), x) + bill(p, c, have + [x], lefts - [x], rights) <= p.coins):
          move x from lefts to have
          pay(p, left(p), x)
        buy_right(x in rights where helps(x, c, have)
                  and rate(p, right(p), x) + bill(p, c, have + [x], lefts, rights - [x]) <= p.coins):
          move x from rights to have
          pay(p, right(p), x)
  pay(player p, player seller, card x): |
    p.coins -= rate(p, seller, x)
    seller.coins += rate(p, seller, x)
  found(player p, card c): |
    add c to p.city
    add c to p.new
  collect(player p): |                    # only now, since what the neighbours built this turn counts too
    while any(p.new):
      draw c from p.new
      p.coins += c.coins + c.coins_each * tally(p, c)
      trigger built on c for p
  salvage(player p): |
    show discards to p
    p chooses:
      restore(c in discards where c not in p.city):
        remove c from discards
        found(p, c)
      decline

functions:
  left(player p): next(p)
  right(player p): next(p, -1)
  is_chained(player p, card c): any(x in c.free_with where x in p.city)
  output(player p): "[c for c in p.city for unit in 1..c.units]"
  for_sale(player p): "[c for c in output(p) where c.colour in [raw, craft, site]]"
  rate(player p, player seller, card x): |              # the fine goods are those from dye on
    p.fine_price if first(x.makes) >= dye else p.left_price if seller == left(p) else p.right_price
  missing(card c, list of card units): shortfall(c.cost, x in units by x.makes)
  helps(card x, card c, list of card have): missing(c, have + [x]) < missing(c, have)
  # The least that the neighbours must be paid: a coin for each good that is lacking, another for each that cannot be
  # had for 1, and so on. 999 is for what cannot be had at all.
  bill(player p, card c, list of card have, list of card lefts, list of card rights): |
    if missing(c, have) == 0 then return 0
    if missing(c, have + lefts + rights) > 0 then return 999
    missing(c, have) + sum(missing(c, have + [x for x in lefts where rate(p, left(p), x) <= n]
                                           + [x for x in rights where rate(p, right(p), x) <= n])
                           for n in 1..max(left_price, right_price, fine_price) - 1)
  price(player p, card c): c.fee + bill(p, c, output(p), for_sale(left(p)), for_sale(right(p)))
  strength(player p): sum(c.shields for c in p.city)
  tally(player p, card c): |
    count([x for q in [left(p), p, right(p)] where (c.at_home if q == p else c.next_door)
             for x in q.city where x.colour in c.counts])
  card_points(player p): sum(c.points + c.points_each * tally(p, c) for c in p.city)
  studied(player p, study s): count(c in p.city where c.study == s)
  learning(int a, int b, int c): a * a + b * b + c * c + set_points * min(a, b, c)
  science_points(player p): |             # the free choices go wherever they score most
    let free = studied(p, any_field)
    max(learning(studied(p, stars) + a, studied(p, herbs) + b, studied(p, numbers) + free - a - b)
        for a in 0..free for b in 0..free - a)
  appeal(player p, card c): |             # only for the strategy
    let arms = 2 * age if c.shields > 0 and strength(p) <= max(strength(left(p)), strength(right(p))) else 0
    let goods = (3 - age) * (c.units + count(c.makes) / 2)
    c.points + c.points_each * tally(p, c) + c.coins / 3 + arms + goods + (age + 2 if c.study != none else 0)

invariants:
  nobody is in debt: all(p.coins >= 0 for p in players)
  each age has seven cards a player: |
    all(count(copies(c in card where c.age == a and c.colour != guild)) + (player_count + 2 if a == 3 else 0)
        == 7 * player_count for a in 1..3)

result:
  score: card_points(player) + science_points(player) + player.victories - player.defeats + player.coins / coins_a_point
  ties: [player.coins]

strategies:
  sensible:
    doc: Produces early, scores late, and sells only when it must.
    build(c): 3 * appeal(me, c) - (0 if is_chained(me, c) else price(me, c))
    raise: 3 * appeal(me, me.plans[1]) - price(me, me.plans[1])
    decree(c): 3 * appeal(me, c)
    restore(c): appeal(me, c)
    buy_left(x): -rate(me, left(me), x)
    buy_right(x): -rate(me, right(me), x)

display:
  guide:
    goal: |
      Have the most points after three ages. They come from your cards and stages, from wars, and from coins: 1 for every {coins_a_point}.
      Each study scores the square of your cards of it, and each set of all three studies scores {set_points} more. "Any field" counts as the study that scores most.
      Guilds are the purple cards of the third age. A tie goes to the most coins.
    turn: |
      Everyone plays one card at the same time, and passes the rest on: to the left, but to the right in the second age.
      You can build the card, give it up to raise the next stage of your wonder, or sell it for {sale_coins} coins.
      Your city makes its goods anew each turn. What it lacks, you buy from a neighbour. Your left neighbour is the next seat.
      Timber, stone, brick and copper are raw goods, and dye, linen and ink are fine ones. A card's coins are paid once.
      After six turns comes a war. Against each neighbour, more shields win 1, 3 or 5 points, by the age. A defeat costs 1.
  sentences:
    face: take the {s} side
    raise: raise a stage with {c}
    buy_left: buy from {x}, on the left
    buy_right: buy from {x}, on the right
  questions:
    face: Which side of your wonder will you build?
    shopping: You lack goods for {c}. Whose producer do you pay for?
  reasons:
    price: you lack goods that your neighbours do not sell, or the coins to pay for it
    helps: it makes nothing that you lack
    bill: you could not pay for the rest
  counters:
    shields: strength(player)
    coins due after this turn: sum(c.coins + c.coins_each * tally(player, c) for c in player.new)
  notices:
    One pick is left in this age. The card that remains after it is discarded, and then comes war.: count(player.hand) == 2
  now:
    card:                                 # with what the neighbours have to be paid
      fee: |
        let is_ahead = self in owner.plans or self not in owner.city and self in owner.hand
        self.fee if not is_ahead or price(owner, self) >= 999 else 0 if is_chained(owner, self) else price(owner, self)
  hide: [new, decreed_in]
  labels: {raise: raise a stage, plans: stages to build, makes: makes any of, units: each turn, counts: for each, fee: coins in all,
           buy_left: buy on the left, buy_right: buy on the right, coins_each: coins, points_each: points,
           at_home: in your city, next_door: in your neighbours' cities}
  faces:
    card:
      cost: [fee, cost]
      gives: [makes, units, shields, study, coins, coins_each, points_each, counts, at_home, next_door, free_with]
      points: points
  help:
    face: Choose which side of your wonder to build.
    build: Pay the card's cost, or nothing if your city has a card that leads to it. Its coins come after the turn, and score only then. No city has two of a name.
    raise: Give up a card, face down, and pay for the next stage of your wonder.
    sell: Discard a card, face down, for coins.
    restore: Build one of the discarded cards, for free.
    decline: Build none of them.
    buy_left: &buying Buy one good from it, for this turn. You buy until you lack nothing.
    buy_right: *buying
    fee: All the coins that you would pay for it now, with those for goods that you must buy.
    study: Your cards of one study score their number squared. Each set of all three studies scores {set_points} more.
    counts: It gives its coins or points for each card of these sorts, in the cities that it names.
    shopping: Buy the use of a neighbour's producer. The neighbour cannot refuse, and can still use it.
  colors: {raw: "#8a5a2b", craft: "#8d8d93", civic: "#3a76c4", trade: "#d9a521", army: "#c83c3c", science: "#3c9a56",
           guild: "#8455b0", timber: "#2f7d46", brick: "#c0622f", copper: "#d98f3d", dye: "#8455b0", linen: "#e8dcc0", ink: "#2b2b33"}
