# Collect horses, and spend them to run your coaches between towns. Secret tickets pay if you join their two towns.
# Added for the rare dead ends: a limit on redealing the row, and a last round when nobody can do anything.
format: 1
name: Coach Roads
doc: A route-building game. Claim roads with sets of cards, and join the towns on your secret tickets.
credit: Written for this project, in the genre of Alan R. Moon's Ticket to Ride. We are not affiliated with him.
players: 2-5

params:
  fleet: {default: 45, min: 1, doc: Coaches for each player}
  last_call: {default: 2, min: 0, doc: The last round begins when someone has no more coaches than this}
  first_hand: {default: 4, min: 0, max: 20}
  row_size: {default: 5, min: 1}
  too_many_wilds: {default: 3, min: 1, doc: A row with this many wild cards is dealt again}
  redeals: {default: 5, min: 0, doc: The most times running that the row is dealt again}
  tickets_drawn: {default: 3, min: 1}
  longest_bonus: {default: 10, doc: For the longest path; all who tie get it}
  doubles_open: {by_players: {2-3: false, 4-5: true}, doc: Whether both halves of a double route can be claimed}

kinds:
  card:
    items: [red, orange, yellow, green, blue, purple, brown, white, wild]
    copies: 14 if self == wild else 12
  town:
    items:
      [gullhaven, skerrow, norcombe, fellgate, ravenmoor, coldwick, saltmere, brackwater, hollin, thornby, ashgarth,
       eskmouth, westerby, larkhill, millbeck, kingsmoot, oxlode, cranmarsh, pebbleton, dunmarrow, yewdale, applegate,
       wickfen, tidesend, quarrend, elmstow, foxcote, barleigh, rushmead, ivyport, landfall, ottersey, vinecross,
       juniper, underdown, zealby]
  route:
    links: town
    fields: {a: town, b: town, length: int, color: {type: optional card, doc: "With none, any one color will do."}}
    items: {from: coach_roads_routes.csv}
  ticket:
    fields: {a: town, b: town, points: {type: int, doc: The length of the shortest way between its towns.}}
    items: {from: coach_roads_tickets.csv}

state:
  game:
    deck: {type: bag of card, start: copies(card), seen_by: nobody}
    row: bag of card
    discard: bag of card
    ticket_pile: {type: list of ticket, start: ticket, seen_by: nobody}
  route: {owner: optional player}
  player:
    coaches: {type: int, start: fleet}
    hand: {type: bag of card, seen_by: owner}
    tickets: {type: set of ticket, seen_by: owner}
    offered: {type: set of ticket, seen_by: owner, doc: Tickets just drawn and not yet kept.}

play: |
  run setup
  loop:
    for p in players:
      take_turn(p)
      if p.coaches <= last_call or not any(can_act(q) for q in players):
        for q in starting_with(next(p), players): take_turn(q)
        end game

phases:
  setup:
    deal_cards: |
      for p in players: deal first_hand from deck to p.hand
      fill_row()
    deal_tickets: |
      shuffle ticket_pile
      for p in players: draw_tickets(p, 2)

procedures:
  take_turn(player p): |
    p chooses as turn:
      take(c in row):
        move c from row to p.hand
        if c != wild then second_card(p)  # a face-up wild card is a whole turn
      draw if can_draw:
        draw_card(p)
        second_card(p)
      claim(r in within_reach(p), c in p.hand where suits(c, r),
            wilds in max(0, r.length - p.hand[c])..spare_wilds(p, r, c)):
        move r.length - wilds of c from p.hand to discard
        move wilds of wild from p.hand to discard
        p.coaches -= r.length
        r.owner = p
      plan if any(ticket_pile): draw_tickets(p, 1)
    else: skip
    fill_row()
  second_card(player p): |
    fill_row()
    p chooses as second_card:
      take(c in row where c != wild): move c from row to p.hand
      draw if can_draw: draw_card(p)
    else: skip
  draw_card(player p): |
    if not any(deck) then move all from discard to deck
    deal 1 from deck to p.hand
  fill_row: |
    repeat 1 + redeals:
      if row[wild] >= too_many_wilds then move all from row to discard
      while count(row) < row_size and can_draw:
        if not any(deck) then move all from discard to deck
        deal 1 from deck to row
      if row[wild] < too_many_wilds then break
  draw_tickets(player p, int least): |
    deal min(tickets_drawn, count(ticket_pile)) from ticket_pile to p.offered
    while count(p.offered) > least:
      p chooses as tickets_to_keep:
        put_back(secret t in p.offered): move t from p.offered to ticket_pile
        keep: break
    move all from p.offered to p.tickets

functions:
  can_draw: any(deck) or any(discard)
  is_open(player p, route r): |           # nobody may have both halves of a double route
    r.owner == none and all(x.owner == none or doubles_open and x.owner != p for x in r.parallel)
  within_reach(player p): |
    let biggest_set = p.hand[wild] + max(p.hand[c] for c in card where c != wild)
    [r in route where r.length <= biggest_set and r.length <= p.coaches and is_open(p, r)]
  suits(card c, route r): r.color == none or c == r.color or c == wild
  spare_wilds(player p, route r, card c): 0 if c == wild else min(p.hand[wild], r.length - 1)
  can_claim(player p): |
    any(p.hand[c] + spare_wilds(p, r, c) >= r.length for r in within_reach(p) for c in p.hand where suits(c, r))
  can_act(player p): can_draw or any(row) or any(ticket_pile) or can_claim(p)
  network(player p): "[r in route where r.owner == p]"
  fare(route r): "[1, 2, 4, 7, 10, 15][r.length]"
  is_joined(player p, ticket t): t.b in group(t.a, network(p))
  longest(player p): longest_path(r in network(p) by r.length)
  has_longest(player p): any(network(p)) and all(longest(p) >= longest(q) for q in players where q != p)

invariants:
  no card is lost: count(deck + row + discard) + sum(count(p.hand) for p in players) == count(copies(card))
  no coach is lost: all(p.coaches + sum(r.length for r in network(p)) == fleet for p in players)

result:
  score: |
    let roads = sum(fare(r) for r in network(player))
    let longest_so_far = longest_bonus if has_longest(player) else 0
    let ticket_points = sum(t.points if is_joined(player, t) else -t.points for t in player.tickets)
    roads + longest_so_far + ticket_points
  ties: ["count(t in player.tickets where is_joined(player, t))", 1 if has_longest(player) else 0]

strategies:
  sensible:
    doc: Keeps its cheapest tickets, claims the routes that bring their towns closer, and then long ones.
    put_back(t): t.points
    plan: 30 if me.coaches > 15 and all(is_joined(me, t) for t in me.tickets) else -1
    draw: 5
    take(c): 4 + me.hand[c]
    claim(r, c, wilds): |
      let usable = [x in route where x.owner == me or is_open(me, x)]
      let due = [t in me.tickets where not is_joined(me, t)]
      let needed = any(t in due where distance(t.a, t.b, usable) == 1 + min(
        distance(t.a, r.a, usable) + distance(t.b, r.b, usable),
        distance(t.a, r.b, usable) + distance(t.b, r.a, usable)))
      20 + r.length - wilds if needed else 0 if any(due) and count(me.hand) < 20 else fare(r) + r.length

display:
  guide:
    goal: |
      Have the most points. A road of 1 to 6 coaches scores 1, 2, 4, 7, 10 or 15, and whoever has the longest path at the end {longest_bonus}.
      A ticket scores its points if your roads join its two towns, and costs them if they do not.
      When someone is down to {last_call} coaches, everyone has one more turn. A tie goes to the most finished tickets, and then to the longest path.
    turn: |
      Do one of three things.
      Take two cards, each from the row or from the deck.
      Claim a road, and pay as many cards of its color as it is long. A grey road takes any one color, and a wild card is any.
      Draw {tickets_drawn} new tickets, and keep at least one. Of your first tickets, keep at least two.
      Nobody may have both roads of a pair. With two or three players, a claim closes the other road to everyone.
  sentences:
    take: take {c}
    claim: claim {r} with {c} and {wilds} wild
  questions:
    second_card: Take your second card.
    tickets_to_keep: Do you keep these tickets, or put one back? You must keep at least {least}.
  counters: {longest path: longest(player)}
  notices:
    The game is ending, and each player has one last turn.: any(p.coaches <= last_call for p in players)
  reasons: {is_open: "it is taken, or the road beside it is"}
  labels: {plan: draw tickets, draw: draw a card, take: take a card, keep: keep them, offered: new tickets}
  help:
    keep: A ticket counts against you until your roads join its towns. Then it counts for you.
    put_back: The ticket goes under the pile.
    take: Take a face-up card, as one of your two cards. A face-up wild card counts as both.
    draw: Take the top card of the deck. Whatever it is, it counts as one of your two cards.
    plan: Spend your turn on drawing {tickets_drawn} tickets, and keep at least one. Each that you keep costs its points unless you finish it.
    claim: Pay a card for each coach. Pick the road, the color, and how many wild cards stand in for it. With two or three players, a road beside it then closes.
  colors:
    {red: "#d23f3f", orange: "#e07b2a", yellow: "#d9b521", green: "#3c8a56", blue: "#2f5fc4", purple: "#8a4fb5",
     brown: "#7a5230", white: "#e8e4da", wild: "#e06fb0"}
  positions:
    {gullhaven: [1, 2], skerrow: [6, 0], norcombe: [9, 0], fellgate: [12, 0], ravenmoor: [16, 1], coldwick: [22, 1],
     saltmere: [1, 5], brackwater: [4, 5], hollin: [7, 4], thornby: [9, 3], ashgarth: [18, 2], eskmouth: [24, 2],
     westerby: [6, 8], larkhill: [14, 6], millbeck: [15, 8], kingsmoot: [17, 6], oxlode: [21, 6], cranmarsh: [24, 6],
     pebbleton: [0, 9], dunmarrow: [3, 9], yewdale: [5, 10], applegate: [8, 10], wickfen: [20, 8], tidesend: [24, 10],
     quarrend: [2, 11], elmstow: [10, 11], foxcote: [16, 12], barleigh: [19, 13], rushmead: [22, 12],
     ivyport: [24, 13], landfall: [0, 16], ottersey: [6, 16], vinecross: [11, 16], juniper: [18, 16],
     underdown: [21, 15], zealby: [24, 16]}
