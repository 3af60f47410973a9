# Draft a secret deck, then spend your growing mana on creatures, spells, weapons and traps until a hero falls.
# Left out: decks brought from home, and auras that give health. Simplified: a token cannot return to a hand, and
# effects that answer the same deed run in the order of the sheet, not in the order in which their cards came into play.
format: 1
name: Spell Duel
doc: A duel of drafted decks, with 150 different cards. Bring the other hero's health to 0.
credit: Written for this project, in the genre of Blizzard Entertainment's Hearthstone. We are not affiliated with them.
players: 2
include: [phrases/en]

params:
  deck_size: {default: 30, min: 8, max: 60}
  offered: {default: 3, min: 1, max: 9, doc: Cards to pick from at each step of the draft}
  opening_hand: {default: 3, min: 0, max: 3, doc: Cards to start with. The second player gets one more and the spark}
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
      hidden: {doc: Enemies cannot aim at it until it attacks., forms: hide}
      warded: {doc: No spell or hero's power can aim at it.}
      frozen: {doc: Misses its next chance to attack., forms: freeze}
      silenced: {doc: "Has lost its text, its keywords and its gains."}
      doomed: {doc: Dies whatever its health.}
  reach:
    doc: What a card can be aimed at.
    items:
      anyone:
      any_creature: {forms: a creature}
      friend: {forms: a friend}
      enemy: {forms: an enemy creature}
      wounded: {forms: a wounded creature}
      weak: {forms: a creature with 3 or less attack}
      mighty: {forms: a creature with 5 or more attack}
  moment:
    items:
      died: {forms: [death, when it breaks]}
      morning: {doc: At the start of its owner's turn.}
      evening: {doc: At the end of its owner's turn.}
      wounded: {forms: when damaged}
  stat:
    items: {attack: {}, surge: {forms: attack for this turn}, health: {},
            armour: {doc: A hero loses it before any health.}, mana: {}, crystal: {}}
  card:
    doc: A hero's cost and effect are those of its power. A weapon's health is the number of blows that it lasts.
    pieces: true
    # Each player has a collection: two of each card, but one of a legend or a hero. Tokens are shared.
    copies: 2 * board_limit if self.rarity == token else 2 if self.rarity == legend else 4
    fields: {school: optional school, type: type, rarity: {type: rarity, default: common}, cost: int, attack: int,
             health: int, tribe: optional tribe, keywords: set of keyword, reach: optional reach}
    held_by: "[p for p in players where is_active(p, self) and silenced not in self.marks]"
    text_runs: on played(target)
    items: {from: spell_duel_cards.csv}

phrases:                                  # the words in which the cards are written
  # Who is meant. In a moment, `it` is the other card that takes part.
  it|its|this: {card: self}
  that character|creature|beast|machine | the attacker: {card: it}
  "{reach r}": {card: target, fields: {reach: r}}
  the target: {card: target}
  you|your: {card: owner.hero}
  the enemy: {card: next(owner).hero}
  "{card c}": {set of card: "[c]"}
  "{card c}('s) neighbours": {set of card: beside(c)}
  (every|any) {test t}: {set of card: "[it in everyone where t]"}
  (of|one of) your {test t}: {set of card: "[it in allies(owner) where t]"}
  (every|any|the) enemy {test t}: {set of card: "[it in foes(owner) where t]"}
  your (hero's) weapon: {set of card: "[owner.weapon] if owner.weapon != none else []"}
  "{set of card a} and (to) {set of card b} (again)": {set of card: a + b}
  "{set of card a} but {set of card b}": {set of card: a - b}
  the {set of card s} with the most {stat x}: {set of card: "first(sorted(c in s by -amount(c, x)), 1)"}
  # What sort of card it is.
  character: {test: "true"}
  "{type t}": {test: it.type == t}
  "{tribe t}": {test: it.tribe == t}
  other|another {test t}: {test: it != self and t}
  wounded {test t}: {test: it.wounds > 0 and t}
  # Numbers and conditions.
  "{card c}('s) {stat x}": {int: "amount(c, x)"}
  that much | the damage: {int: n}
  "{int a} plus {int b}": {int: a + b}
  "{int a} is at least {int b}": {bool: a >= b}
  your hand is empty: {bool: not any(owner.hand)}
  # What happens.
  Deal {int n} damage to {set of card s} | Deal damage equal to {int n} to {set of card s}: |
    for c in s:
      if self.type == spell then burn(c, n) else hurt(c, n)
  Deal {int n} damage to a random {set of card s}: snipe(s, n)
  "{set of card s} take(s) {int n} damage | {set of card s} take(s) damage equal to {int n}": "for c in s: hurt(c, n)"
  Fire {int n} sparks: "repeat n + owner.spell_power: snipe(foes(owner), 1)"
  Heal {set of card s} by {int n}: "for c in s: heal(c, n)"
  Give {set of card s} +{int a}/+{int h} | {set of card s} gain(s) +{int a}/+{int h}: "for c in s: buff(c, a, h)"
  Give {set of card s} {int n} {stat x} | {set of card s} gain(s) {int n} {stat x} | {set of card s} gain(s) {stat x} equal to {int n}: |
    for c in s: gain(c, x, n)
  "{set of card s} lose(s) {int n} {stat x} | {set of card s} lose(s) {stat x} equal to {int n}": "for c in s: gain(c, x, -n)"
  Give {set of card s} (a) {keyword k} | {keyword k} {set of card s}: "for c in s: give(c, k)"
  "{procedure deed} {set of card s}": "for c in s: deed(c)"       # such as `silence`, by its name or its label
  Call {int n} {card_design d}: call(owner, d, n)
  Turn {card c} into a {card_design d}: morph(c, d)
  Draw {int n} card(s) | Draw cards equal to {int n}: draw_cards(owner, n)
  Draw {int n} {test t}: "repeat n: seek(owner, [it in owner.deck where t])"
  "{card c} discard(s) a card at random": discard(side(c))
  Play a {type t} that costs {int n} or less for free: play_free(owner, t, n)
  Each player, in seat order, {effect e}: "for p in players: do e for p"
  # What may be done about something that would happen.
  instead {effect e}: "instead: do e"
  reduce that by {int less}: n -= less
  double that: n = 2 * n
  limit that to {int most}: n = min(n, most)
  this takes the damage: it = self
  # When it happens.
  "Arrival: {effect e}": do e
  "{moment m}: {effect e}": {effects: {on m: do e}}
  After {card h} play(s)|cast(s) a {test t}, {effect e}:
    effects: {"after play(p, it, slot)": if p.hero == h and t then do e}
  When (a) {test t} joins you, {effect e}: {effects: {"after enter(p, it, slot)": if p == owner and t then do e}}
  When a {test t} dies, {effect e}: {effects: {"after bury(p, it)": if t then do e}}
  When one of your {test t} dies, {effect e}: {effects: {"after bury(p, it)": if p == owner and t then do e}}
  When {set of card s} would (be) {procedure deed}, {effect e}: {effects: {"before deed(it, n)": if it in s then do e}}
  After {set of card s} is hurt, {effect e}: {effects: {"after hurt(it, n)": if it in s and n > 0 then do e}}
  When a {test t} attacks {set of card s}, {effect e}: {effects: {"before fight(it, d)": if t and d in s then do e}}
  After {card c} attack(s) a {test t}, {effect e}: {effects: {"after fight(a, it)": if a == c and t then do e}}
  After {card c} strike(s) a {test t}, {effect e}: {effects: {"after strike(a, it, n)": if a == c and t then do e}}
  When the enemy's {test t} would take effect, {effect e}: {effects: {"before resolve(p, it, aim)": if t then do e}}
  # What lasts.
  Your {test t} cost {int n} less: {modifies: {"price(p, it)": value - n if t else value}}
  Your {test t} cost {int n} more: {modifies: {"price(p, it)": value + n if t else value}}
  "{set of card s} has|have {int n} more attack": {modifies: {"might(p, c)": value + n if c in s else value}}
  "{set of card s} has|have|is|are {keyword k}": {modifies: {"has(p, c, x)": value or x == k and c in s}}
  Your spells deal {int n} more damage: {modifies: {spell_power: value + n}}
  # Cards that are one of a kind.
  It has {int n} more attack while it is your only creature:
    modifies: {"might(p, c)": value + n if c == self and count(owner.board) == 1 else value}
  It has as much more attack as it has wounds: {modifies: {"might(p, c)": value + self.wounds if c == self else value}}
  Whenever you draw, draw {int more} more: {effects: {"before draw_cards(p, n)": if p == owner then n += more}}
  Attacks on it are turned to its left neighbour:
    effects: {"before fight(a, t)": "if t == self and owner.board[1] != self then t = first(beside(self))"}
  When you are attacked, reveal this, and a {card_design d} steps in:
    effects:
      before fight(a, t): |
        if t == owner.hero and room(owner) > 0: spring(owner, self); call(owner, d, 1); t = last(owner.board)
  Your spells that need no target take effect twice:
    effects:
      after resolve(p, c, target): |
        if p == owner and c.type == spell and c.reach == none then trigger played(target) on c for p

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
  enemies(player p): next(p).board
  foes(player p): "[next(p).hero] + enemies(p)"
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
  amount(card c, stat x): |
    force(c) if x == attack else c.surge if x == surge else life(c) if x == health
    else side(c).armour if x == armour else side(c).mana if x == mana else side(c).crystals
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

  # What the phrases are made of.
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
  gain(card t, stat x, int n): |
    if x == attack then t.extra_attack += n
    else if x == surge then t.surge += n
    else if x == health then t.extra_health += n
    else if x == armour then side(t).armour += n
    else if x == mana then side(t).mana += n
    else grow(side(t), n)
  give(card t, keyword k): add k to t.marks
  strip(card t): t.extra_attack = 0; t.extra_health = 0; t.surge = 0; t.marks = []
  grow(player p, int n): p.crystals = max(0, min(most_crystals, p.crystals + n))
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
  leave(card c): remove c from side(c).board; strip(c); c.wounds = 0; c.attacks = 0; c.asleep = false
  bury(player p, card c): if c.rarity != token then add c to p.graveyard
  morph(card t, card_design d): |
    let p = side(t); let slot = position(t, p.board)
    leave(t); enter(p, first(d.pieces - creatures), slot)
  disarm(player p): "if p.weapon != none: let old = p.weapon; p.weapon = none; trigger died on old for p"
  spring(player p, card c): remove c from p.traps; show c
  revive(player p): "if any(p.graveyard) and room(p) > 0: draw c from p.graveyard; enter(p, c, count(p.board) + 1)"
  seize(player p, card t): |
    if room(p) > 0: move t from next(p).board to p.board; t.asleep = true
    else: destroy(t)

  # Each of these is a verb on the cards, by its name or by its label under `display`.
  destroy(card t): give(t, doomed)
  silence(card t): t.wounds = max(0, t.wounds - t.extra_health); strip(t); give(t, silenced)      # it never kills
  pacify(card t): t.extra_attack = -t.attack
  refresh(card t): t.attacks = 0
  bounce(card t): |
    if t.rarity != token then take(side(t), t)
    leave(t)
  enlist(card t): seize(next(side(t)), t)
  haunt(card t): if silenced not in t.marks then trigger died on t for side(t)
  recall(card c): "for p in players where c in p.graveyard: remove c from p.graveyard; take(p, c)"
  reveal(card c): "for p in players where c in p.traps: spring(p, c)"
  expose(card h): "for c in side(h).traps: spring(side(h), c)"
  shatter(card h): disarm(side(h))
  rally(card h): revive(side(h))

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
  guide:
    goal: Bring the other hero's health to 0.
    turn: |
      First you pick a hero, and draft a deck of {deck_size} cards, one at a time.
      Each turn you get one more crystal, up to {most_crystals}. Your mana fills up to your crystals, and you draw a card. If your deck is empty, your hero is hurt instead: by 1, then 2, and so on.
      Spend mana on cards, and once on your hero's power. The number in a card's corner is its cost.
      Each creature may attack once a turn, from the turn after it came. Two creatures deal their ⚔ to each other's ♥.
      With a weapon, your hero may attack too, with the weapon's ⚔. The weapon's ♥ is the number of blows that it lasts.
  sentences:
    summon: summon {c} in slot {slot}
    aim: aim at {t}
    attack: attack with {c}
  questions:
    become: Which hero do you play? Its text is a power, which you can pay for once a turn. You will draft grey cards, and those of its colour.
    pick: Which card do you draft? Your deck will have {deck_size}.
    swap: Do you keep your opening hand, or swap some of it?
  reasons:
    may_play: it has no target, your row is full, or you have set that trap already
    is_ready: it has attacked, it has only just come, or it is frozen
    defenders: it is hidden, or a guard stands in the way
  now:
    card:
      attack: might(owner, self)
      health: life(self)
  hide: [attacks, current]
  faces: {card: {cost: cost, tags: [type, tribe, keywords], gives: [attack, health]}}
  symbols: {attack: ⚔, health: ♥}
  labels:
    score: health
    might: attack
    aim: aim it at a target
    marks: keywords
    add_on: play for free
    bounce: send home
    enlist: take control of
    haunt: set off the death of
    expose: destroy the traps of
    shatter: break the weapon of
    rally: bring back a random dead creature for
  help:
    summon: Play a creature into your row.
    cast: Play a spell, or a weapon with which your hero can attack.
    fatigue: Each draw from an empty deck adds 1 to this, and then hurts your hero by all of it.
    asleep: It has only just come, so it cannot attack unless it is swift.
    armour: A hero loses it before any health.
    set_trap: Lay a trap face down. It springs by itself in the enemy's turn.
    power: Do what your hero's card says, once in a turn.
    attack: Choose who attacks. The target comes next.
    keep: Start with this hand. Each card that you put back is replaced.
    bounce: The creature goes back to its owner's hand.
    end_turn: Let the enemy play. Mana that you have left is lost.
    swap: Put a card back, and draw another when you keep the rest.
  colors: {flame: "#d9532c", wild: "#3c8a56", dawn: "#d9b23c", shade: "#6b4a9e", iron: "#6f7a85"}
