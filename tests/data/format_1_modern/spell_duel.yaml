# Draft a secret deck, then spend your growing mana on creatures, spells, weapons and traps until a hero falls.
# Left out: decks brought from home, and auras that give health. Simplified: a token cannot return to a hand, and
# effects that answer the same deed run in the order of the sheet, not in the order in which their cards came into play.
format: 1
name: Spell Duel
doc: A duel of drafted decks, with 150 different cards. Bring the other hero's health to 0.
credit: Written for this project, in the genre of Blizzard Entertainment's Hearthstone. We are not affiliated with them.
players: 2

params:
  deck_size: {default: 30, min: 8, max: 60}
  offered: {default: 3, min: 1, max: 9, doc: Cards to pick from at each step of the draft}
  opening_hand: {default: 3, min: 0, max: 3, doc: The second player gets one more and the spark}
  hand_limit: {default: 10, min: 5, doc: A card that does not fit is lost}
  board_limit: {default: 7, min: 1, max: 10}
  most_crystals: {default: 10, min: 1}
  spell_power: {default: 0, doc: Added to the damage of each spell}

kinds:
  school: {items: [flame, wild, dawn, shade, iron]}
  type: {items: [hero, creature, spell, weapon, trap]}
  rarity: {items: [common, legend, token]}
  tribe: {items: [beast, machine, imp, dragon]}
  keyword:
    items:
      guard: {doc: Enemies must attack a guard first.}
      swift: {doc: May attack in the turn in which it arrives.}
      fury: {doc: May attack twice in a turn.}
      venom: {doc: Destroys any creature that it wounds in a fight.}
      drain: {doc: Heals its hero by the damage that it deals in a fight.}
      shield: {doc: Is lost in place of the next damage.}
      hidden: {doc: Enemies cannot aim at it until it attacks.}
      warded: {doc: No spell or hero's power can aim at it.}
      frozen: {doc: Misses its next chance to attack.}
      silenced: {doc: Has lost its text.}
      doomed: {doc: Dies whatever its health.}
  reach: {items: [anyone, any_creature, friend, enemy, wounded, weak, mighty]}
  card:
    doc: A hero's cost and effect are those of its power. A weapon's health is the number of blows that it lasts.
    pieces: true
    # Each player has a collection: two of each card, but one of a legend or a hero. Tokens are shared.
    copies: 2 * board_limit if self.rarity == token else 2 if self.rarity == legend else 4
    fields: {school: optional school, type: type, rarity: {type: rarity, default: common}, cost: int, attack: int,
             health: int, tribe: optional tribe, keywords: set of keyword, reach: optional reach}
    held_by: "[p for p in players where is_active(p, self) and silenced not in self.marks]"
    items: {from: spell_duel_cards.csv}

state:
  game: {current: optional player}
  player:
    hero: optional card
    armour: int
    crystals: int
    mana: int
    fatigue: int
    deck: {type: set of card, seen_by: owner}         # you know what is left, but each draw is random
    hand: {type: set of card, seen_by: owner}
    traps: {type: set of card, seen_by: owner}
    weapon: optional card
    board: {type: list of card, size: 10}
    graveyard: set of card
  card:
    wounds: int
    extra_attack: int
    extra_health: int
    surge: {type: int, doc: Attack that lasts until the end of the turn}
    marks: {type: set of keyword, doc: The keywords that it has now}
    attacks: {type: int, doc: Attacks made in this turn}
    asleep: bool

play: |
  run setup
  loop:
    for current in players: run turn

phases:
  setup:
    draft: |                              # the odd copies are p1's collection, and the even ones p2's
      for p in players:
        let collection = [c for c in card where c.rarity != token and c.copy % 2 == position(p) % 2]
        p chooses:
          become(h in collection where h.type == hero): p.hero = h
        repeat deck_size:
          let pool = [c in collection - p.deck where c.type != hero and (c.school == none or c.school == p.hero.school)]
          let offer: set of card = []
          repeat offered:
            roll c from [x in pool where not any(o.design == x.design for o in offer)]
            add c to offer
          show offer to p
          p chooses:
            pick(secret c in offer): add c to p.deck
    opening_hands: |                      # what you put back cannot be drawn again at once
      for p in players:
        deal opening_hand + position(p) - 1 from p.deck to p.hand
        let unwanted: set of card = []
        loop:
          p chooses:
            swap(secret c in p.hand): move c from p.hand to unwanted
            keep: break
        deal count(unwanted) from p.deck to p.hand
        add unwanted to p.deck
      add spark_1 to p2.hand
  turn:
    wake: |
      grow(current, 1)
      current.mana = current.crystals
      for c in current.board: c.asleep = false
      for c in current.board where silenced not in c.marks: trigger morning on c for current
      settle(); draw_cards(current, 1); settle()
    act: |
      let p = current
      let power_used = false
      loop:
        p chooses as action:
          summon(c in playable(p, creature), slot in 1..count(p.board) + 1): spend(p, c, slot)
          cast(c in playable(p, spell) + playable(p, weapon)): spend(p, c, 0)
          set_trap(secret c in playable(p, trap)): spend(p, c, 0)
          power if not power_used and price(p, p.hero) <= p.mana and may_play(p, p.hero):
            power_used = true; spend(p, p.hero, 0)
          attack(c in allies(p) where is_ready(c) and might(p, c) > 0):
            p chooses:
              hit(t in defenders(next(p))): fight(c, t)
          end_turn: break
        settle()
    rest: |
      for c in current.board where silenced not in c.marks: trigger evening on c for current
      for c in allies(current) where has_attack_left(c): c.marks = c.marks - [frozen]
      for c in everyone: c.surge = 0; c.attacks = 0
      settle()

functions:
  allies(player p): "[p.hero] + p.board"
  foes(player p): allies(next(p))
  enemies(player p): next(p).board
  everyone: allies(p1) + allies(p2)
  creatures: p1.board + p2.board
  is_active(player p, card c): c in p.board or c == p.weapon or (c in p.traps and p != current)
  room(player p): board_limit - count(p.board)
  side(card c): p1 if c in allies(p1) else p2
  beside(card c): "[x in side(c).board where abs(position(x, side(c).board) - position(c, side(c).board)) == 1]"
  life(card c): c.health + c.extra_health - c.wounds
  living(list of card cards): "[c in cards where life(c) > 0 and doomed not in c.marks]"
  # Auras modify these three, and `spell_power`.
  price(player p, card c): c.cost
  might(player p, card c): |
    let armed = c == p.hero and p == current and p.weapon != none
    c.attack + c.extra_attack + c.surge + (p.weapon.attack + p.weapon.extra_attack if armed else 0)
  has(player p, card c, keyword k): k in c.marks or (c == p.hero and p.weapon != none and k in p.weapon.marks)
  is(card c, keyword k): has(side(c), c, k)
  force(card c): might(side(c), c)
  # What may be played, and what may be attacked.
  playable(player p, type t): "[c in p.hand where c.type == t and price(p, c) <= p.mana and may_play(p, c)]"
  may_play(player p, card c): |           # a creature may come without a target, but a spell may not
    if any(t.design == c.design for t in p.traps) then return false
    room(p) > 0 if c.type == creature else c.reach == none or any(targets(p, c))
  targets(player p, card c): |
    [t in everyone where reaches(p, c.reach, t) and (side(t) == p or not is(t, hidden))
      and (c.type == creature or not is(t, warded))]
  reaches(player p, optional reach r, card t): |
    r == anyone or t.type == creature and (r == any_creature or r == (friend if side(t) == p else enemy)
      or r == wounded and t.wounds > 0 or r == weak and force(t) <= 3 or r == mighty and force(t) >= 5)
  has_attack_left(card c): c.attacks < (2 if is(c, fury) else 1) and (not c.asleep or is(c, swift))
  is_ready(card c): has_attack_left(c) and frozen not in c.marks
  defenders(player p): |
    let seen = [c in allies(p) where not is(c, hidden)]
    [c in seen where is(c, guard) or not any(is(g, guard) for g in seen)]

procedures:
  spend(player p, card c, int slot): p.mana -= max(0, price(p, c)); play(p, c, slot)
  play(player p, card c, int slot): |
    p.hand = p.hand - [c]
    let target: optional card = none
    if any(targets(p, c)):
      p chooses:
        aim(t in targets(p, c)): target = t
    if c.type == creature then enter(p, c, slot)
    else if c.type == weapon: disarm(p); c.marks = c.keywords; p.weapon = c
    else if c.type == trap then add c to p.traps
    if c.reach == none or target != none then resolve(p, c, target)
  resolve(player p, card c, optional card target): trigger played(target) on c for p
  fight(card a, card t): |                # both strike at once, but a hero never strikes back
    a.attacks += 1; a.marks = a.marks - [hidden]
    if count(living([a, t])) < 2 then return          # a trap got there first
    let answer = force(t)
    strike(a, t, force(a)); strike(t, a, answer)
    if a == current.hero and current.weapon != none:
      current.weapon.wounds += 1
      if life(current.weapon) <= 0 then disarm(current)
  strike(card a, card t, int n): |
    let dealt = hurt(t, n)
    if is(a, drain) then heal(side(a).hero, dealt)
    if is(a, venom) and dealt > 0 and t.type == creature then destroy(t)
  settle: |                               # the dead leave together, and their last words may kill others
    let dead = [c in allies(current) + foes(current) - living(everyone) where c.type == creature]
    let mine = current.board
    let speaking = [c in dead where silenced not in c.marks]
    for c in dead: leave(c)
    for c in dead:
      let p = current if c in mine else next(current)
      bury(p, c)
      if c in speaking then trigger died on c for p
    if any(dead) then settle()
    if any(life(p.hero) <= 0 for p in players) then end game

  # The words in which the cards are written.
  hurt(card t, int n): |
    if n <= 0 then return 0
    if shield in t.marks: remove shield from t.marks; return 0
    let blocked = min(n, side(t).armour) if t.type == hero else 0
    side(t).armour -= blocked; t.wounds += n - blocked
    if silenced not in t.marks then trigger wounded on t for side(t)
    return n
  burn(card t, int n): hurt(t, n + current.spell_power)
  snipe(list of card cards, int n): "if any(living(cards)): roll t from living(cards); hurt(t, n)"
  heal(card t, int n): t.wounds = max(0, t.wounds - n)
  buff(card t, int attack, int health): t.extra_attack += attack; t.extra_health += health
  give(card t, keyword k): add k to t.marks
  destroy(card t): give(t, doomed)
  strip(card t): t.extra_attack = 0; t.extra_health = 0; t.surge = 0; t.marks = []
  silence(card t): t.wounds = max(0, t.wounds - t.extra_health); strip(t); give(t, silenced)      # it never kills
  grow(player p, int n): p.crystals = min(most_crystals, p.crystals + n)
  draw_cards(player p, int n): |
    repeat n:
      if any(p.deck) then seek(p, p.deck)
      else: p.fatigue += 1; hurt(p.hero, p.fatigue)
  seek(player p, set of card cards): "if any(cards): roll c from cards; remove c from p.deck; take(p, c)"
  take(player p, card c): if count(p.hand) < hand_limit then add c to p.hand else show c
  discard(player p): "if any(p.hand): draw c from p.hand; show c"
  play_free(player p, type t, int most): |            # you are asked even if you hold none, so nothing is given away
    p chooses:
      add_on(c in p.hand where c.type == t and c.cost <= most and may_play(p, c)): play(p, c, count(p.board) + 1)
      decline
  enter(player p, card c, int slot): c.marks = c.keywords; c.asleep = true; add c to p.board at slot
  call(player p, card_design d, int n): |
    for c in first(d.pieces - creatures, min(n, room(p))): enter(p, c, count(p.board) + 1)
  revive(player p): "if any(p.graveyard) and room(p) > 0: draw c from p.graveyard; enter(p, c, count(p.board) + 1)"
  leave(card c): remove c from side(c).board; strip(c); c.wounds = 0; c.attacks = 0; c.asleep = false
  bury(player p, card c): if c.rarity != token then add c to p.graveyard
  bounce(card t): |
    if t.rarity != token then take(side(t), t)
    leave(t)
  morph(card t, card_design d): |
    let p = side(t); let slot = position(t, p.board)
    leave(t); enter(p, first(d.pieces - creatures), slot)
  seize(player p, card t): |
    if room(p) > 0: move t from next(p).board to p.board; t.asleep = true
    else: destroy(t)
  disarm(player p): "if p.weapon != none: let old = p.weapon; p.weapon = none; trigger died on old for p"
  spring(player p, card c): remove c from p.traps; show c

invariants:
  mana is never overspent: all(p.mana >= 0 for p in players)
  hands and boards keep to their limits: all(count(p.hand) <= hand_limit and room(p) >= 0 for p in players)
  no creature is in play twice: count(distinct(creatures)) == count(creatures)

result:
  score: max(0, life(player.hero))

strategies:
  sensible:
    doc: Spends its mana on the dearest card, makes good trades, and otherwise goes for the hero.
    pick(c): c.attack + c.health - 2 * abs(c.cost - 3)
    swap(c): c.cost - 4
    summon(c, slot): 20 + c.cost
    cast(c): 15 + c.cost
    add_on(c): 1 + c.cost
    set_trap: 12
    power: 5
    attack: 10
    aim(t): (10 + t.cost) * (1 if side(t) != me else -1)
    hit(t): 5 if t.type == hero else 2 * t.attack - life(t)

display:
  hide: [attacks]
  faces: {card: {cost: cost, tags: [type, tribe, keywords], gives: [attack, health]}}
  symbols: {attack: ⚔, health: ♥}
  labels: {add_on: play for free}
  help:
    summon: Play a creature into this slot of your row, counted from the left.
    cast: Play a spell or a weapon.
    set_trap: Lay a trap face down. It springs by itself in the enemy's turn.
    power: Use your hero's power, once in a turn.
    attack: Choose who attacks. The target comes next.
    swap: Put a card back, and draw another when you keep the rest.
  colors: {flame: "#d9532c", wild: "#3c8a56", dawn: "#d9b23c", shade: "#6b4a9e", iron: "#6f7a85"}
