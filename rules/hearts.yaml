format: 1
name: Hearts
doc: One hand of the trick-taking game. Avoid hearts and the queen of spades, or take them all.
credit: Traditional.
players: 4

params:
  cards_passed: {default: 3, min: 1, max: 13}

kinds:
  rank: {items: [two, three, four, five, six, seven, eight, nine, ten, jack, queen, king, ace]}
  suit: {items: [clubs, diamonds, hearts, spades]}
  card: {combine: [rank, suit]}

state:
  game:
    deck: {type: set of card, start: card, seen_by: nobody}
    pass_distance: int                    # seats to the left; 0 is a hand without passing
    leader: optional player
    trick: {type: list of card, size: 4}
    led: optional suit
    tricks_played: int
    hearts_broken: bool
  player:
    hand: {type: set of card, seen_by: owner}
    taken: set of card

play: |
  run deal
  if pass_distance > 0 then run passing
  leader = first(p in players where two_clubs in p.hand)
  repeat 13: run trick

phases:
  deal: |
    roll pass_distance from 0..3
    repeat 13:
      for p in players: deal 1 from deck to p.hand
  passing: |
    each p in players chooses secretly:
      pass(secret cards in cards_passed of p.hand): move cards from p.hand to next(p, pass_distance).hand
  trick:
    play_cards: |
      for p in starting_with(leader, players):
        p chooses:
          play(c in (may_lead(p.hand) if led == none else may_follow(p.hand))):
            move c from p.hand to trick
            if led == none then led = c.suit
            if penalty(c) > 0 then hearts_broken = true
    take_trick: |
      let winning = best(c in trick where c.suit == led by c.rank)
      leader = next(leader, position(winning, trick) - 1)
      move all from trick to leader.taken
      led = none
      tricks_played += 1

functions:
  penalty(card c): 13 if c == queen_spades else 1 if c.suit == hearts else 0
  if_any(set of card wanted, set of card otherwise): wanted if any(wanted) else otherwise
  may_lead(set of card hand): |
    let allowed = [c for c in hand where hearts_broken or c.suit != hearts]
    if_any([c for c in hand where c == two_clubs], if_any(allowed, hand))
  may_follow(set of card hand): |         # no penalty card on the first trick, unless there is no other
    let allowed = [c for c in hand where tricks_played > 0 or penalty(c) == 0]
    if_any([c for c in hand where c.suit == led], if_any(allowed, hand))
  taken_points(player p): sum(penalty(c) for c in p.taken)
  points(player p): |                     # taking all 26 gives them to everyone else instead
    let shooter = first(q in players where taken_points(q) == 26)
    taken_points(p) if shooter == none else 0 if p == shooter else 26

invariants:
  every card is in one place: count(deck) + count(trick) + sum(count(p.hand) + count(p.taken) for p in players) == 52

result:
  score: points(player)
  best: lowest
  payoff: 26 - points(player)

display:
  guide:
    goal: |
      Take the fewest points. Each heart is 1 point, and the queen of spades 13.
      If you take all 26, you get none, and everyone else gets 26.
    turn: |
      In most games, everyone first passes {cards_passed} cards to another player, and gets as many. Then the two of clubs leads.
      Everyone plays one card, in the suit that was led if they can. The highest card of that suit takes the trick, and leads next. Aces are high.
      No points may be played to the first trick, and no heart led until points have been played, unless you hold nothing else.
  reasons:
    may_follow: you have to follow suit, and the first trick takes no points
    may_lead: the two of clubs leads first, and hearts only once points have been played
  labels: {led: suit led}
  hide: [pass_distance]
  help:
    play: Follow suit if you can. The highest card of the suit led takes the trick. Each heart in it costs 1 point, and the queen of spades 13.
    pass: Everyone passes at once, so you get {cards_passed} cards for these.
