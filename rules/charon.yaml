# Charon Inc., a game of mining claims on Pluto's moon.
# The board map below and the cards in buildings.yaml are STAND-INS that we made up: type the real ones over them.
# A "Ruling" settles a point that the rules leave open.
format: 1
name: Charon Inc.
doc: Claim mines on Pluto's moon, and turn their gems into buildings.
credit: Designed by Emanuele Ornella and Fred Binkitani. This project is not affiliated with them.
players: 2-5
include: [buildings.yaml]

params:
  rounds: {default: 4, min: 1, doc: Rounds in a game}
  flags_placed: {default: 4, min: 0, max: 5, doc: Flags that each player moves to the board in a round}
  trade_rate: {default: 3, min: 1, doc: Gems given for one gem}
  gem_limit: {default: 2, min: 0, doc: Gems kept between rounds}
  clear_gems: {default: 6, min: 0, doc: Clear gems in the vault at the start}
  starting_cards: {default: 3, min: 0, doc: Cards dealt to each player at set-up}
  cards_per_round: {default: 2, min: 0, doc: Cards dealt to each player between rounds}
  row_builds: {default: 1, min: 0, doc: Cards that a player may build from the common row in a round}
  bag_per_color: {by_players: {2: 3, 3-4: 4, 5: 5}, min: 0, doc: Gems of each colour added to the bag at a refill}
  action_capacity: {by_players: {2-3: 1, 4-5: 2}, min: 0, doc: The most flags with which an action still works}

board:
  zone:
    doc: The map is a stand-in for the printed one.
    grid: {columns: 5, rows: 4}
    fields: {mines: int, min_players: int}
    maps:                                 # STAND-IN
      mines: |
        1 2 2 2 1
        2 3 3 3 2
        2 3 3 3 2
        1 2 2 2 1
      min_players: |
        3 2 2 2 5
        2 2 2 2 4
        2 2 2 2 4
        3 2 2 2 5
    in_play: player_count >= self.min_players
  spot:                                   # Ruling: a road or a crossing is open with two of its zones in play
    sites: {of: zone, cell: centre, edge: road, corner: crossing}
    in_play: count(self.cells) >= (1 if self.site == centre else 2)

kinds:
  gem:
    items: [yellow, green, blue, black, purple, clear]
  area:                                   # the action areas, in the order in which they resolve
    held_by: self.winners
    items:
      stolen_intelligence:
        doc: After the claims, move one of your flags to a free spot that touches no three-mine zone.
        effects:
          after claim: |
            let targets = [s for s in spot where s.flag == none and all(z.mines < 3 for z in s.cells)]
            owner chooses:
              steal(old in spot where old.flag == owner) if any(targets):
                old.flag = none
                owner chooses:
                  place(s in targets): s.flag = owner
              pass
      rare_mineral:
        doc: After mining, take a clear gem from the vault.
        effects:
          after mine: if clear in vault then move clear from vault to owner.gems
      engineering:
        doc: After mining, take a card from the discard pile or the common row.
        effects:
          after mine: |
            browsing = owner
            owner chooses:
              take(secret c in discard + row):
                if c in row then move c from row to owner.hand
                else move c from discard to owner.hand
              pass
            browsing = none
      synchrotron:
        doc: Once a round, turn any number of gems of one colour into another.
        effects:
          before construct: owner.may_swap = true
          after construct: owner.may_swap = false
        moves:
          build_turn: |
            swap(a in colors, b in colors where a != b, n in 1..owner.gems[a]) if owner.may_swap:
              remove n of a from owner.gems
              add n of b to owner.gems
              owner.may_swap = false
      warehouse:
        doc: Trade at two for one, and keep six gems.
        modifies:
          trade_rate: min(value, 2)
          gem_limit: max(value, 6)

state:
  game:
    round: int
    order: list of player
    bag: bag of gem                       # Ruling: anyone can work out what is in it, so it is public
    vault: bag of gem
    deck: {type: set of card, seen_by: nobody}
    discard: {type: set of card, seen_by: viewer == browsing}
    row: set of card
    browsing: optional player             # who is looking through the discard pile
  player:
    home: set of area                     # the flags that are still on the action areas
    gems: bag of gem
    hand: {type: set of card, seen_by: owner}
    built: set of card
    from_row: int                         # cards built from the common row this round
    may_swap: bool
  zone: {stock: bag of gem}
  spot: {flag: optional player}
  area: {winners: list of player}

play: |
  run setup
  for round in 1..rounds:
    run claim
    run mine
    run reorder
    run construct
    if round < rounds then run prepare

phases:
  setup:
    draw_order: |
      order = players
      shuffle order
    put_out_pieces: |
      add clear_gems of clear to vault
      for p in players: p.home = area
    first_refill: run refill
    make_piles: |
      add card to deck
      move [c for c in deck where c.building.points == 12] from deck to discard
      deal 2 from deck to discard
    first_deal: deal_cards(starting_cards)
    first_offer: run offer_cards
  claim:
    place_flags: |
      repeat flags_placed:
        for p in order:
          p chooses:
            lift(a in p.home): remove a from p.home
          p chooses:
            place(s in spot where s.flag == none): s.flag = p
    award_actions: |
      for a in area:
        let there = [p for p in reversed(order) where a in p.home]
        a.winners = there if count(there) <= action_capacity else []
  mine:
    collect: |
      for z in zone:
        let leader = sole_best(p in players by (flags_at(p, z), tie_break(p, z)))
        if leader != none then move all from z.stock to leader.gems
  reorder:
    by_gems: order = sorted(p in order by -count(p.gems))
  construct:
    turns: |
      for p in order:
        p.from_row = 0
        loop:
          p chooses as build_turn:
            build(c in p.hand + row where shortfall(p, c) <= p.gems[clear] and may_build(p, c)):
              pay_for(p, c)
              if c in row:
                p.from_row += 1
                move c from row to p.built
              else move c from p.hand to p.built
              trigger built on c.building for p
            trade(g in colors) if count(p.gems) >= p.trade_rate:    # Ruling: a clear gem cannot be bought
              repeat p.trade_rate:
                p chooses:
                  give(x in p.gems): give_back(p, x, 1)
              add g to p.gems
            done: break
  prepare:
    drop_gems: |
      for p in order:
        while count(p.gems) > p.gem_limit:
          p chooses:
            drop(g in p.gems): give_back(p, g, 1)
    clear_row: move all from row to discard
    next_deal: deal_cards(cards_per_round)
    next_offer: run offer_cards
    return_flags: |
      for s in spot where s.flag != none: s.flag = none
      for p in players: p.home = area
      for a in area: a.winners = []
    next_refill: run refill

functions:
  colors: gem - [clear]
  flags_at(player p, zone z): count(s in z.sites where s.flag == p)
  tie_break(player p, zone z): |          # the centre beats any number of roads
    10 * count(s in z.sites where s.flag == p and s.site == centre)
    + count(s in z.sites where s.flag == p and s.site == road)
  has_built(player p, building b): any(c in p.built where c.building == b)
  price(player p, card c, gem g): c.cost[g]
  shortfall(player p, card c): sum(max(0, price(p, c, g) - p.gems[g]) for g in colors)
  may_build(player p, card c): not has_built(p, c.building) and (c not in row or p.from_row < p.row_builds)
  points(player p): sum(c.building.points for c in p.built)
  # The rest serve the strategies below.
  spare(player p, card c): sum(max(0, p.gems[g] - price(p, c, g)) for g in colors)
  aim(player p, int slack): |             # the best card that trading can pay for
    best(c in p.hand + row where may_build(p, c)
      and (shortfall(p, c) - p.gems[clear]) * p.trade_rate <= spare(p, c) + slack by c.building.points)
  excess(player p, gem g, optional card c): -9 if g == clear else p.gems[g] - (0 if c == none else price(p, c, g))
  gain(player p, spot s, zone z): |       # how much a flag there helps to win the zone
    let lead = flags_at(p, z) - max(0, [flags_at(q, z) for q in players where q != p])
    count(z.stock) * (4 if lead == 0 else 1 if lead == 1 else 0 if lead != -1 else 5 - count(s.cells))

procedures:
  refill: |
    for g in colors: add bag_per_color of g to bag
    for z in zone where not any(z.stock):
      if any(bag):                        # Ruling: when the bag is empty, the remaining zones stay empty
        draw g from bag
        add z.mines of g to z.stock
  deal_cards(int number): |
    for p in order:
      repeat number:
        if any(deck):
          draw c from deck
          receive(p, c)
        else if any(discard):             # Ruling: the discard pile stands in for an empty deck
          draw c from discard
          receive(p, c)
  receive(player p, card c): |            # Ruling: a card is replaced once, and only if there is a replacement
    if has_built(p, c.building) and any(discard):
      show c
      deal 1 from discard to p.hand
      add c to discard
    else add c to p.hand
  offer_cards: |
    each p in players where any(p.hand) chooses secretly:
      offer(c in p.hand): move c from p.hand to row
  pay_for(player p, card c): |            # Ruling: colours first, and clear gems for what is missing
    give_back(p, clear, shortfall(p, c))
    for g in colors: give_back(p, g, min(price(p, c, g), p.gems[g]))
  give_back(player p, gem g, int n): |    # Ruling: the supply of coloured gems never runs out
    if g == clear then move n of g from p.gems to vault
    else remove n of g from p.gems

invariants:
  clear gems are never lost: vault[clear] + sum(p.gems[clear] for p in players) == clear_gems
  every card is in one place: |
    count(deck) + count(discard) + count(row) + sum(count(p.hand) + count(p.built) for p in players) == count(card)
  nobody builds a number twice: all(count(distinct(c.building for c in p.built)) == count(p.built) for p in players)

result:
  score: points(player)
  ties: [descending(c.building.points for c in player.built)]

measures:
  buildings: count(player.built)
  gems left: count(player.gems)

strategies:                               # bots, for `--bots`: each plays the move that it values most
  steady:
    doc: Claims the most gems, and trades towards the best card in reach.
    lift(a): count(p in players where a in p.home)
    place(s): sum(gain(me, s, z) for z in s.cells)
    steal: -1
    offer(c): -c.building.points if may_build(me, c) else 0
    take(c): 20 + c.building.points - 3 * shortfall(me, c) if may_build(me, c) else -1
    build(c): 100 + c.building.points if c == aim(me, 0) else c.building.points
    swap(a, b, n): 70 + n if n <= min(excess(me, a, aim(me, 4)), -excess(me, b, aim(me, 4))) else -1
    trade(g): 50 if excess(me, g, aim(me, 0)) < 0 else -1
    give(g): excess(me, g, aim(me, me.trade_rate - 1))
    drop(g): -9 if g == clear else -me.gems[g]
  hasty:
    doc: Builds whatever it can at once, before any trading.
    like: steady
    build(c): 100 - c.building.points
  ambitious:
    doc: Holds out for big buildings, and keeps the small ones for the last round.
    like: steady
    build(c): 100 + c.building.points if c == aim(me, 0) and (c.building.points >= 6 or round == rounds) else -1

display:
  guide:
    goal: |
      Have the most points in buildings after {rounds} rounds. You can build each building only once, whichever of its cards you use.
      A tie goes to the best building, and then to the next best.
    turn: |
      Offer: everyone puts one card from their hand into the common row, in secret.
      Claim: you have a flag on each action area. {flags_placed} times, in turn, you move one of them to the map.
      Actions: a flag that stays home wins you that area's action for the round, but nobody wins it if more than {action_capacity} stay there.
      Mine: a zone's gems go to whoever has the most flags on it and round it. The centre breaks a tie, and then roads. If it is still tied, the gems stay.
      Reorder: whoever now has the most gems goes first, for building and in the next round.
      Construct: pay gems for cards from your hand, or for {row_builds} from the common row. A clear gem is of any colour.
      At the end of a round, you keep gems up to your gem limit, which is {gem_limit} to begin with. The common row is cleared.
  sentences:
    lift: lift the flag from {a}
    place: place a flag on {s}
    steal: move the flag from {old}
    trade: trade for 1 {g}
    swap: turn {n} {a} into {b}
  questions:
    offer: Which card do you offer to the common row?
    lift: Which action do you give up? An action fails if more flags than {action_capacity} stay on it.
    steal: "Stolen intelligence: do you move one of your flags?"
    take: "Engineering: do you take a card?"
    give: Which gem do you give for 1 {g}?
    drop: You have too many gems. Which do you drop?
  counters:
    trade rate: player.trade_rate
    gem limit: player.gem_limit
    actions won as the flags stand: count(a in player.home where count(p in players where a in p.home) <= action_capacity)
    gems won as the flags stand: |
      sum(count(z.stock) for z in zone where sole_best(p in players by (flags_at(p, z), tie_break(p, z))) == player)
  notices: {This is the last round.: round == rounds}
  labels: {give: give a gem, home: flags at home, build_turn: construct, turns: construct, winners: holders, row: common row,
           built: buildings, stock: gems, order: turn order}
  hide: [from_row, may_swap, browsing]
  colors: {yellow: "#f2c230", green: "#3fa35b", blue: "#3d7fd9", black: "#33333b", purple: "#9655c9", clear: "#e4f3f7"}
  help:
    lift: >-
      Take one of your flags off an action area. Your last flag gets you its action, unless too many flags stay on
      that area, yours included: then nobody gets it.
    place: Put the flag on a free spot. The most flags round a zone take its gems. Its centre breaks a tie, and then roads.
    offer: Anyone may build it from there, until the row is next cleared.
    build: Pay a card's cost and score its points. You can then build no other card of that building. As a rule, only {row_builds} a round may come from the common row.
    trade: Pick the colour that you get. You must then give as many gems as your trade rate.
    take: The card goes to your hand. It is of no use if you have built that building.
    steal: Take one of your flags off the map, and then place it on a free spot that touches no zone with three mines.
    pass: Do without this action.
    swap: Turn gems of one colour into as many of another.
    done: End your turn. You take no more gems into another round than your gem limit. Gems score nothing.
