# Hold one card. On your turn draw a second and play one. The last player in, or else the highest card, wins the round.
format: 1
name: Last Letter
doc: A 16-card game of deduction.
credit: Follows the 16-card game of Love Letter, by Seiji Kanai, in our own words. We are not affiliated with him.
players: 2-4

params:
  rounds_to_win: {by_players: {2: 7, 3: 5, 4: 4}, min: 1}

kinds:
  card:
    fields: {rank: int}
    items:
      sentry:
        {rank: 1, copies: 5, doc: Name a card other than a sentry. A rival who holds it is out.,
         effects: {on played: accuse(owner)}}
      spy:
        rank: 2
        copies: 2
        doc: Look at a rival's hand.
        effects:
          on played: |
            owner chooses:
              spy_on(q in rivals(owner)): show q.hand to owner
            else: skip
      duellist:
        rank: 3
        copies: 2
        doc: Compare hands with a rival in private. The lower is out.
        effects:
          on played: |
            owner chooses:
              duel(q in rivals(owner)):
                show q.hand to owner
                show owner.hand to q
                if held(q) < held(owner) then knock_out(q)
                else if held(owner) < held(q) then knock_out(owner)
            else: skip
      shield:
        rank: 4
        copies: 2
        doc: Nobody may pick you until your next turn.
        effects: {on played: owner.safe = true}
      herald:
        rank: 5
        copies: 2
        doc: A player, who may be you, discards their hand and draws again.
        effects:
          on played: |
            owner chooses:
              recall(q in rivals(owner) + [owner]):
                if heir in q.hand then knock_out(q)
                else:
                  move all from q.hand to q.discards
                  if any(deck) then deal 1 from deck to q.hand
                  else move all from aside to q.hand
      trader:
        rank: 6
        doc: Swap hands with a rival.
        effects:
          on played: |
            owner chooses:
              swap(q in rivals(owner)):
                let mine = owner.hand
                owner.hand = q.hand
                q.hand = mine
            else: skip
      dowager: {rank: 7, doc: Must be played if you also hold a herald or the trader.}
      heir:
        rank: 8
        doc: Whoever discards this is out.
        effects: {on played: knock_out(owner)}

state:
  game:
    deck: {type: bag of card, seen_by: nobody}
    aside: {type: bag of card, seen_by: nobody}
    face_up: bag of card
    opener: {type: player, start: p1}
  player:
    hand: {type: bag of card, seen_by: owner}
    discards: bag of card
    out: bool
    safe: bool
    tokens: int

play: |
  while all(p.tokens < rounds_to_win for p in players):
    run deal
    run turns
    run award

phases:
  deal: |
    deck = copies(card)
    aside = []
    face_up = []
    for p in players:
      p.hand = []
      p.discards = []
      p.out = false
      p.safe = false
    deal 1 from deck to aside
    if player_count == 2 then deal 3 from deck to face_up
    for p in players: deal 1 from deck to p.hand
  turns: |
    let p = opener
    while any(deck) and count(still_in) > 1:
      if not p.out:
        p.safe = false
        deal 1 from deck to p.hand
        p chooses:
          play(c in p.hand where not (dowager in p.hand and c in [herald, trader])):
            move c from p.hand to p.discards
            trigger played on c for p
      p = next(p)
  award: |
    if count(still_in) > 1:
      for p in still_in: show p.hand
    let top = best(p in still_in by standing(p))
    for p in still_in where standing(p) == standing(top): p.tokens += 1
    opener = top

functions:
  still_in: "[p for p in players where not p.out]"
  rivals(player p): "[q for q in still_in where q != p and not q.safe]"
  held(player p): first(p.hand).rank
  standing(player p): (held(p), sum(c.rank for c in p.discards))

procedures:
  accuse(player p): |
    p chooses:
      accuse(q in rivals(p), c in card - [sentry]): if c in q.hand then knock_out(q)
    else: skip
  knock_out(player p): |
    p.out = true
    move all from p.hand to p.discards

result:
  score: player.tokens
