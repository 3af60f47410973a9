# Each turn you play helpers, spend your coins on better cards, and draw a new hand. Land scores at the end.
format: 1
name: Market Town
doc: A small deck-builder. Hire helpers, grow your purse, and buy the most land.
credit: Written for this project, in the genre that Donald X. Vaccarino's Dominion began. We are not affiliated with him.
players: 2-4

params:
  rounds: {default: 20, min: 1, doc: The game ends after this round if it has not before}
  hand_size: {default: 5, min: 1}
  buys_per_turn: {default: 1, min: 1}
  empty_piles_to_end: {default: 3, min: 1}

kinds:
  card:
    fields:
      cost: int
      coins: {type: int, default: 0}
      points: {type: int, default: 0}
      helper: bool
    held_by: "[p for p in players for c in p.table where c == self]"      # a power works once for each copy in play
    items:
      penny: {cost: 0, coins: 1, copies: 40}
      shilling: {cost: 3, coins: 2, copies: 20}
      crown: {cost: 6, coins: 3, copies: 15}
      cottage: {cost: 2, points: 1, copies: 20}
      farm: {cost: 5, points: 3, copies: 8}
      manor: {cost: 8, points: 6, copies: 8}
      debt: {cost: 0, points: -1, copies: 10}
      watchman:
        <<: &helper {helper: true, copies: 6}
        cost: 2
        doc: Draw 2 cards. When you are attacked, you may show it from your hand to be spared.
        effects: {on played: "draw_cards(owner, 2)"}
      bonfire:
        <<: *helper
        cost: 2
        doc: Before you go shopping, you may burn up to two cards from your hand. They leave the game.
        effects: {on played: owner.burns += 2}
        moves:
          helper_turn: |
            burn(c in owner.hand) if owner.burns > 0:
              move c from owner.hand to ashes
              owner.burns -= 1
      pawnshop:
        <<: *helper
        cost: 2
        doc: Before you go shopping, you may discard any cards for 1 coin each.
        moves:
          helper_turn: |
            pawn(c in owner.hand):
              move c from owner.hand to owner.discard
              owner.purse += 1
      well:
        <<: *helper
        cost: 3
        doc: Draw a card, and play up to two more helpers.
        effects:
          on played: |
            draw_cards(owner, 1)
            owner.actions += 2
      stall:
        <<: *helper
        cost: 3
        doc: Take 2 coins, and buy one more card this turn.
        effects: {on played: owner.purse += 2}
        modifies: {buys_per_turn: value + 1}
      scout:
        <<: *helper
        cost: 3
        doc: Look at the top three cards of your deck, or as many as it has, and take one; the others stay on top. Play one more helper.
        effects:
          on played: |
            owner.actions += 1
            reshuffle_if_empty(owner)
            show first(owner.deck, 3) to owner
            if any(owner.deck):
              owner chooses:
                keep(secret c in first(owner.deck, 3)): move c from owner.deck to owner.hand
      haggler:
        <<: *helper
        cost: 3
        doc: Cards cost 1 less this turn. Play one more helper.
        effects: {on played: owner.actions += 1}
        modifies: {price: "max(0, value - 1)"}
      forge:
        <<: *helper
        cost: 4
        doc: Draw 3 cards.
        effects: {on played: "draw_cards(owner, 3)"}
      bandit:
        <<: *helper
        cost: 4
        doc: Take 2 coins. Attack. The others discard down to three cards.
        effects:
          on played: |
            owner.purse += 2
            attack(owner)
            for victim in victims where count(victim.hand) > 3:
              victim chooses:
                discard(cards in count(victim.hand) - 3 of victim.hand): move cards from victim.hand to victim.discard
      patron:
        <<: *helper
        cost: 4
        doc: Take 1 coin. Each card that you buy this turn earns a point.
        effects:
          on played: owner.purse += 1
          after buy: owner.favours += 1
      mint:
        <<: *helper
        cost: 5
        doc: Your pennies are worth 1 more this turn.
        modifies: {worth: value + 1 if c == penny else value}
      taxman:
        <<: *helper
        cost: 5
        doc: Draw 2 cards. Attack. The others take a debt.
        effects:
          on played: |
            draw_cards(owner, 2)
            attack(owner)
            for victim in victims:
              if debt in supply then move debt from supply to victim.discard

state:
  game:
    round: int
    supply: {type: bag of card, start: copies(card)}
    ashes: bag of card
    victims: list of player               # whom the latest attack reached
  player:
    deck: {type: list of card, seen_by: nobody}
    hand: {type: bag of card, seen_by: owner}
    table: bag of card
    discard: bag of card
    actions: int
    purse: int
    burns: int
    favours: int

play: |
  run setup
  for round in 1..rounds:
    for p in players:
      play_helpers(p)
      go_shopping(p)
      clean_up(p)
    if supply[manor] == 0 or count(c in card where c not in supply) >= empty_piles_to_end then end game

phases:
  setup: |
    for p in players:
      move 7 of penny from supply to p.discard
      move 3 of cottage from supply to p.discard
      draw_cards(p, hand_size)

procedures:
  play_helpers(player p): |
    p.actions = 1
    loop:
      p chooses as helper_turn:
        play(c in p.hand where c.helper) if p.actions > 0:
          p.actions -= 1
          move c from p.hand to p.table
          trigger played on c for p
        shop: break
  go_shopping(player p): |
    let money = [c for c in p.hand where c.coins > 0]
    move money from p.hand to p.table
    p.purse += sum(worth(p, c) for c in money)
    repeat p.buys_per_turn:
      p chooses:
        buy(c in supply where price(p, c) <= p.purse):
          p.purse -= price(p, c)
          move c from supply to p.discard
        done: break
  clean_up(player p): |
    move all from p.table to p.discard
    move all from p.hand to p.discard
    p.purse = 0
    p.burns = 0
    draw_cards(p, hand_size)
  draw_cards(player p, int number): |
    repeat number:
      reshuffle_if_empty(p)
      if any(p.deck) then deal 1 from p.deck to p.hand
  reshuffle_if_empty(player p): |
    if not any(p.deck):
      move all from p.discard to p.deck
      shuffle p.deck
  attack(player attacker): |              # everyone is asked, so that being asked gives nothing away
    victims = []
    for p in starting_with(attacker, players) where p != attacker:
      p chooses:
        show_watchman if watchman in p.hand
        suffer: add p to victims

functions:
  price(player p, card c): c.cost
  worth(player p, card c): c.coins
  owned(player p, card c): p.hand[c] + p.table[c] + p.discard[c] + count(x in p.deck where x == c)

invariants:
  no card is lost: all(supply[c] + ashes[c] + sum(owned(p, c) for p in players) == copies(card)[c] for c in card)

result:
  score: player.favours + sum(c.points * owned(player, c) for c in card where c.points != 0)

strategies:
  big_money:
    doc: Buys coins, a forge or two, and then land.
    play: 1
    show_watchman: 1
    discard(c): -c.coins
    keep(c): c.coins
    burn(c): -1
    pawn(c): 2 if c.coins == 0 else -1
    buy(c): |
      let late = supply[manor] <= 4 or round > rounds - 4
      10 * c.points if c == manor or late and c.points > 0
      else 8 * c.coins - 9 if c.coins > 0
      else 8 if c == forge and round <= 4
      else -1

display:
  guide:
    goal: |
      Have the most points among all your cards. Cottages, farms and manors give points, and a debt takes one away.
      The game ends with the round in which the manors or any {empty_piles_to_end} piles run out, or after round {rounds}.
    turn: |
      You may play one helper from your hand, and do what it says. Some helpers let you play more.
      Go shopping: the money in your hand fills your purse, and you may buy one card from the supply.
      All that you played, held and bought goes to your discard pile, and you draw {hand_size} cards.
      When your deck runs out, your discard pile is shuffled into a new one.
  questions:
    buy: Do you buy a card?
    keep: Which of the top cards of your deck do you take?
    suffer: "{attacker} attacks you."
  help:
    play: Play a helper from your hand, and do what its card says.
    shop: Put the money from your hand into your purse, and then buy. After this you can play no more helpers, and neither burn nor pawn.
    burn: The card leaves the game, and so do its points.
    ashes: The cards that were burnt. They are out of the game.
    favours: Each is a point.
    buy: The card goes to your discard pile, and comes round later.
    done: Buy nothing more, and draw a new hand.
    show_watchman: Show the watchman in your hand, and be spared.
    suffer: Take the attack.
    keep: The card goes to your hand.
    purse: The coins that you can spend in this turn.
    actions: How many more helpers you may play in this turn.
  notices:
    This is the last round.: round == rounds or supply[manor] == 0 or count(c in card where c not in supply) >= empty_piles_to_end
  hide: [victims, burns]
  labels: {favours: points from patrons, helper_turn: play helpers, shop: go shopping, purse: coins, done: end turn}
  colors: {penny: "#c98a4b", shilling: "#b8c0c8", crown: "#f2c230", cottage: "#9ccf8a", farm: "#5fae5c", manor: "#2f7d46", debt: "#8b4a8f"}
