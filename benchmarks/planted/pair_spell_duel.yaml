extends: spell_duel
name: Spell Duel, with a planted pair
add:
  kinds:
    card:
      items:
        bell_ringer:
          {type: creature, cost: 2, attack: 2, health: 2, effects: {on played(target): owner.has_a_ringer = true; toll(owner)}}
        belfry:
          {type: creature, cost: 2, attack: 1, health: 3, effects: {on played(target): owner.has_a_belfry = true; toll(owner)}}
  state:
    player: {has_a_ringer: bool, has_a_belfry: bool}
  procedures:
    toll(player p): if p.has_a_ringer and p.has_a_belfry then hurt(next(p).hero, 30)
