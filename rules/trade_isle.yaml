# The dice say which lands yield. Trade what you get, build with it, and be the first to have 10 points on your turn.
# Unlike at a table, there is no haggling: an offer is of one good for one other, and a turn has only a few offers.
# Bots may never reach the goal, so after `rounds` rounds the leader wins.
format: 1
name: Trade Isle
doc: Settle an island, trade its goods with your rivals, and keep the bandit off your land.
credit: Written for this project, in the genre of Klaus Teuber's Catan. We are not affiliated with him.
players: 3-4

params:
  goal: {default: 10, min: 3, doc: Points that win the game}
  rounds: {default: 30, min: 1, doc: After this many rounds the leader wins}
  supply: {default: 19, min: 12, doc: Cards of each good}
  safe_hand: {default: 7, min: 1, doc: "On a 7, whoever holds more goods than this loses half"}
  bank_rate: {default: 4, min: 3, doc: What the bank asks for one good if you have no harbour}
  offers: {default: 2, min: 0, doc: Offers to the other players in a turn}
  largest_lot: {default: 2, min: 1, doc: The most goods on either side of an offer}
  least_road: {default: 5, min: 1, doc: Roads in a row that can be the longest road}
  least_army: {default: 3, min: 1, doc: Guards that can be the largest army}
  title_points: {default: 2, min: 0, doc: "Points for the longest road, and for the largest army"}

board:
  land:
    hex: {columns: 5, rows: 5}
    in_play: distance(self, C3) <= 2
  spot:
    sites: {of: land, edge: path, corner: corner, rim: true}

kinds:
  good: {items: [timber, clay, wool, barley, iron], copies: supply}
  terrain:
    fields: {yields: optional good}
    items:
      woods: {yields: timber, copies: 4}
      pits: {yields: clay, copies: 3}
      downs: {yields: wool, copies: 4}
      farms: {yields: barley, copies: 4}
      crags: {yields: iron, copies: 3}
      heath: {yields: none}
  harbour:
    doc: Lies on a path by the sea, and serves the corners at both its ends.
    fields: {takes: set of good, rate: {type: int, default: 2}}
    items:
      timber_dock: {takes: [timber]}
      clay_dock: {takes: [clay]}
      wool_dock: {takes: [wool]}
      barley_dock: {takes: [barley]}
      iron_dock: {takes: [iron]}
      market: {takes: [timber, clay, wool, barley, iron], rate: 3, copies: 4}
  piece:
    fields:
      cost: bag of good
      stock: {type: int, doc: How many each player has}
      size: {type: int, doc: "Its points, and the goods that it gets from a land"}
    items:
      road: {cost: [timber, clay], stock: 15, size: 0}
      hamlet: {cost: [timber, clay, wool, barley], stock: 5, size: 1}
      town: {cost: {barley: 2, iron: 3}, stock: 4, size: 2}
  card:
    items:
      guard:
        doc: Move the bandit, and rob a player there. The guard joins your army.
        copies: 14
        effects:
          on played: |
            owner.army += 1
            if owner.army >= least_army and all(p.army < owner.army for p in rivals(owner)) then largest_army = owner
            run raid
      surveyor:
        doc: Builds two roads for nothing.
        copies: 2
        effects:
          on played: |
            repeat 2:
              owner chooses:
                pave(s in spot where has_spare(owner, road) and may_build(owner, road, s)): put(owner, road, s)
              else: break
      windfall:
        doc: Takes any two goods from the bank.
        copies: 2
        effects:
          on played: |
            repeat 2:
              owner chooses:
                take(g in bank): move g from bank to owner.hand
              else: break
      levy:
        doc: Takes all of one good from the other players.
        copies: 2
        effects:
          on played: |
            owner chooses:
              demand(g in good):
                for p in rivals(owner): move p.hand[g] of g from p.hand to owner.hand
      relic: {doc: "Is never played, and is worth a secret point.", copies: 5}

state:
  game:
    round: int
    current: optional player
    dice: int
    bandit: optional land
    bank: {type: bag of good, start: copies(good)}
    deck: {type: bag of card, start: copies(card), seen_by: nobody}
    played: {type: optional card, doc: The one card of this turn}
    longest_road: optional player
    largest_army: optional player
  player:
    hand: {type: bag of good, seen_by: owner}
    cards: {type: bag of card, seen_by: owner}
    new_cards: {type: bag of card, seen_by: owner, doc: "Bought this turn, and so not yet to be played"}
    army: int
  land: {terrain: optional terrain, number: int}
  spot: {piece: optional piece, owner: optional player, harbour: optional harbour}

play: |
  run setup
  for round in 1..rounds:
    for current in players: run turn

phases:
  setup:
    lay_island: |
      let tiles = copies(terrain)
      for l in land: draw l.terrain from tiles
      bandit = first(l in land where l.terrain == heath)
      let harbours = copies(harbour)
      for q in quays: draw q.harbour from harbours
    number_lands: |                       # the likeliest numbers go first, so that no two of them touch
      for n in [6, 6, 8, 8]:
        roll l from [k in unnumbered where all(j.number == 0 for j in k.neighbours)]
        l.number = n
      for n in [2, 3, 3, 4, 4, 5, 5, 9, 9, 10, 10, 11, 11, 12]:
        roll l from unnumbered
        l.number = n
    first_hamlets: |
      for p in players: found(p, false)
      for p in reversed(players): found(p, true)
  turn:
    before_the_roll: |
      if has_won then end game            # the longest road may have fallen to you since your last turn
      current chooses:
        roll
        play(c in current.cards where c != relic): play_card(c)
      if has_won then end game
    roll_dice: |
      roll a from 1..6
      roll b from 1..6
      show [a, b]
      dice = a + b
      if dice == 7 then run seven
      else: run harvest
    trade_and_build: |
      let offers_left = offers
      while not has_won:
        current chooses:
          build(x in piece where can_pay(x.cost) and has_spare(current, x), s in spot where may_build(current, x, s)):
            move x.cost from current.hand to bank
            put(current, x, s)
          buy_card if can_pay(card_cost) and any(deck):
            move card_cost from current.hand to bank
            deal 1 from deck to current.new_cards
          play(c in current.cards where c != relic) if played == none: play_card(c)
          exchange(g in current.hand where current.hand[g] >= rate(current, g), wanted in bank where wanted != g):
            move rate(current, g) of g from current.hand to bank
            move wanted from bank to current.hand
          offer(n in 1..largest_lot, g in current.hand where current.hand[g] >= n,
                m in 1..largest_lot, wanted in good where wanted != g) if offers_left > 0:
            offers_left -= 1
            propose(n, g, m, wanted)
          done: return
      end game
    tidy_up: |
      move all from current.new_cards to current.cards
      played = none
  harvest: |
    for g in good:                        # a bank that cannot pay everyone pays nobody, unless only one is owed
      let owed = [p in players where income(p, g) > 0]
      if count(owed) == 1 or sum(income(p, g) for p in owed) <= bank[g]:
        for p in owed: move min(income(p, g), bank[g]) of g from bank to p.hand
  seven: |
    for p in starting_with(current, players) where count(p.hand) > safe_hand:
      p chooses:
        discard(goods in count(p.hand) / 2 of p.hand): move goods from p.hand to bank
    run raid
  raid: |
    current chooses:
      send_bandit(l in land where l != bandit): bandit = l
    current chooses:
      rob(p in rivals(current) where any(p.hand) and presence(p, bandit) > 0): deal 1 from p.hand to current.hand
    else: skip

procedures:
  found(player p, bool with_goods): |
    p chooses:
      settle(s in spot where has_room(s)):
        put(p, hamlet, s)
        for l in s.cells where with_goods and l.terrain != heath: move l.terrain.yields from bank to p.hand
        p chooses:
          pave(r in s.neighbours where r.site == path): put(p, road, r)
  put(player p, piece x, spot s): |       # a hamlet can cut a road; its holder keeps the title on a tie
    s.piece = x
    s.owner = p
    let longest = max(road_length(q) for q in players)
    if longest < least_road then longest_road = none
    else if longest_road == none or road_length(longest_road) < longest:
      longest_road = sole_best(q in players by road_length(q))
  play_card(card c): |
    remove c from current.cards
    played = c
    trigger played on c for current
  propose(int n, good given, int m, good wanted): |
    let willing: set of player = []
    for p in rivals(current):
      p chooses as answer:
        accept if p.hand[wanted] >= m: add p to willing
        decline
    current chooses:
      trade_with(p in willing):
        move n of given from current.hand to p.hand
        move m of wanted from p.hand to current.hand
    else: skip

functions:
  rivals(player p): starting_with(p, players) - [p]
  quays: |
    [path_B1_north_east, path_D1_north_west, path_D2_north_east, path_E3_south_east, path_D5_east,
     path_C5_south_east, path_B5_west, path_A3_south_west, path_A2_west]
  unnumbered: "[l in land where l.number == 0 and l.terrain != heath]"
  presence(player p, land l): sum(s.piece.size for s in l.sites where s.owner == p)
  income(player p, good g): |
    sum(presence(p, l) for l in land where l.number == dice and l != bandit and l.terrain.yields == g)
  rate(player p, good g): |
    min(bank_rate, [q.harbour.rate for q in quays where any(c.owner == p for c in q.ends) and g in q.harbour.takes])
  card_cost: "[wool, barley, iron]"
  can_pay(bag of good cost): not any(cost - current.hand)
  built(player p, piece x): "[s in spot where s.owner == p and s.piece == x]"
  has_spare(player p, piece x): count(built(p, x)) < x.stock
  has_room(spot s): |                     # neither this corner nor any next to it is built on
    s.site == corner and all(c.owner == none for r in s.neighbours for c in r.ends)
  reaches(player p, spot c): c.owner == p or c.owner == none and any(r.owner == p for r in c.neighbours)
  may_build(player p, piece x, spot s): |
    if x == road then return s.site == path and s.owner == none and any(reaches(p, c) for c in s.ends)
    if x == hamlet then return reaches(p, s) and has_room(s)
    s.owner == p and s.piece == hamlet
  road_length(player p): longest_path(built(p, road), [c in spot where c.owner == none or c.owner == p])
  points(player p): |
    let titles = (1 if p == longest_road else 0) + (1 if p == largest_army else 0)
    sum(s.piece.size for s in spot where s.owner == p) + titles * title_points + p.cards[relic] + p.new_cards[relic]
  has_won: points(current) >= goal
  # The rest serve the strategy and the display.
  odds(land l): 0 if l.number == 0 else 6 - abs(7 - l.number)
  worth(spot c): sum(odds(l) for l in c.cells) + count(distinct(l.terrain for l in c.cells))
  prospect(spot r): |                     # the best free corner on this path, or a step beyond
    max(0, [worth(c) * (3 if c in r.ends else 1) for e in r.ends for k in e.neighbours for c in k.ends if has_room(c)])
  plan(player p): |
    if has_spare(p, hamlet) and any(may_build(p, hamlet, s) for s in spot) then return hamlet
    town if any(built(p, hamlet)) and (p.hand[iron] > 1 or not has_spare(p, hamlet)) else road
  need(player p, good g): plan(p).cost[g] - p.hand[g]

invariants:
  no goods are lost: all(bank[g] + sum(p.hand[g] for p in players) == supply for g in good)
  no two buildings share a path: all(any(c.owner == none for c in r.ends) for r in spot where r.site == path)
  nobody builds more than they have: all(count(built(p, x)) <= x.stock for p in players for x in piece)

result:
  score: min(points(player), goal)        # only on your own turn can you win, whatever the others have
  ties: [player == current and has_won]

strategies:
  sensible:
    doc: Settles where the dice are kind, saves for one piece at a time, and trades what that piece does not need.
    settle(s): worth(s)
    pave(r): prospect(r)
    build(x, s): 100 + worth(s) if x != road else 20 + prospect(s) if plan(me) == road else -1
    buy_card: 15
    play: 50
    exchange(g, wanted): 5 if need(me, wanted) > 0 and need(me, g) <= -rate(me, g) else -1
    offer(n, g, m, wanted): 10 if m == 1 and need(me, wanted) > 0 and need(me, g) <= -n else -1
    accept: 1 if count(me.hand) > 3 else -1
    take(g): need(me, g)
    demand(g): -bank[g] - me.hand[g]
    send_bandit(l): odds(l) * (sum(presence(p, l) for p in rivals(me)) - 3 * presence(me, l))

display:
  guide:
    goal: |
      Be the first to have {goal} points on your turn. A hamlet or a relic is 1 point, and a town 2.
      The longest road, of {least_road} or more, and the largest army, of {least_army} or more, are {title_points} each.
    turn: |
      First everyone puts two hamlets on corners, each with a road.
      Roll the dice. Each land with that number gives its good to the hamlets on its corners, and two to each town.
      On a 7, whoever holds more than {safe_hand} goods loses half of them. Then you move the bandit, and rob a player there.
      Then trade and build as often as you like. A harbour gives a better rate to the two corners that it is tied to.
  sentences:
    build: build a {x} on {s}
    exchange: exchange {g} for 1 {wanted}
    offer: offer {n} {g} for {m} {wanted}
    send_bandit: send the bandit to {l}
  questions:
    settle: Where do you put a hamlet?
    pave: Where do you put a road?
    answer: "{current} offers you {n} {given} for {m} of your {wanted}."
    trade_with: With whom do you trade {n} {given} for {m} {wanted}?
    take: Which good do you take from the bank?
    demand: Which good do you take from everyone?
  reasons:
    has_room: a hamlet needs a free corner, with no building on the next corners
    reaches: none of your roads leads there
    has_spare: you have built all of yours
  labels: {take: take a good from the bank, demand: take all of one good from everyone, pave: put a road, settle: put a hamlet, played: card played, answer: answer to the offer, done: end turn, hand: goods}
  counters:
    goods expected in 36 rolls: sum(presence(player, l) * odds(l) for l in land where l != bandit)
    road length: road_length(player)
    goods with a harbour rate: count(g in good where rate(player, g) < bank_rate)
  notices: {You hold so many goods that a 7 would cost you half.: count(player.hand) > safe_hand}
  hide: [current]
  faces: {piece: {cost: cost, points: size}}
  symbols: {hamlet: ⌂, town: ♜, bandit: ♟, market: "3:1"}
  colors:
    {timber: "#2f7d46", clay: "#c0622f", wool: "#9fd07a", barley: "#e8c547", iron: "#7b8594",
     woods: "#2f7d46", pits: "#c0622f", downs: "#9fd07a", farms: "#e8c547", crags: "#7b8594", heath: "#d9c9a3"}
  help:
    roll: Roll the dice, to see which lands yield.
    decline: Keep your goods.
    done: Let the next player roll.
    accept: Say that you are willing. The other player picks among those who are.
    discard: You hold too many goods for a 7. Half of them go back to the bank.
    rob: Take one of that player's goods, at random.
    settle: Put a hamlet on a corner with no building next to it. Your second gets a good from each of its lands. A dock there trades the good that it names 2 for 1, and a market any 3 for 1.
    build: A road costs timber and clay; a hamlet those, wool and barley; a town 2 barley and 3 iron.
    buy_card: >-
      Pay wool, barley and iron for a card. It moves the bandit, builds two roads, takes two goods, takes all of one good
      from the others, or is 1 point. You may play one card a turn, from your next turn on.
    exchange: Give the bank {bank_rate} of one good for 1 of any other, or 3 or 2 with a harbour.
    offer: Offer some of your goods for goods that you want. If any accept, you must trade with one of them.
    send_bandit: The bandit's land yields nothing, and you rob one player who has built there.
