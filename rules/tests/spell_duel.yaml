format: 1
rules: spell_duel
tests:
  a secret draft, and one chance to swap the opening hand:
    params: {deck_size: 8, offered: 1}
    steps: [
      illegal become marshal_2, become marshal_1,
      chance hare_1, pick hare_1, chance hare_3, pick hare_3, chance ox_1, pick ox_1, chance ox_3, pick ox_3,
      chance echo_1, pick echo_1, chance smith_1, pick smith_1, chance goose_1, pick goose_1,
      chance troll_1 1/157, pick troll_1,                   # 63 + 15 commons twice and 7 + 1 legends, less 7 picked
      p2 become marshal_2,
      chance hare_2, pick hare_2, chance hare_4, pick hare_4, chance ox_2, pick ox_2, chance ox_4, pick ox_4,
      chance echo_2, pick echo_2, chance smith_2, pick smith_2, chance goose_2, pick goose_2,
      chance troll_2, pick troll_2,
      chance hare_1 1/8, chance ox_1, chance troll_1, swap troll_1, keep, chance echo_1 1/5,
      expect troll_1 in p1.deck, p2 keep, expect count(p1.hand) == 4 and count(p2.hand) == 5 and spark_1 in p2.hand,
      illegal summon ox_1 1, summon hare_1 1, illegal attack hare_1, end_turn,
      illegal power, cast spark_1, power, expect p2.mana == 0 and p2.armour == 1, end_turn,
      expect p1.mana == 2, attack hare_1, hit marshal_2, expect p2.armour == 0 and life(marshal_2) == 29,
    ]
  mana, targets, guards and the other keywords:
    params: {board_limit: 4}
    given: |
      p1.hero = abbess_1
      p2.hero = marshal_2
      p1.hand = [outrider_1, hare_1, cinder_1, finish_off_1, pitfall_1, pitfall_3, hatchet_1]
      for c in [footpad_1, whirligig_1, adder_1]: enter(p1, c, 1)
      for c in [glass_knight_2, footpad_2, mist_stag_2]: enter(p2, c, 1)
      for p in players: p.crystals = 10
      loop:
        for current in players: run turn
    steps: [
      expect p1.mana == 10, illegal cast finish_off_1,      # no creature is wounded
      summon outrider_1 2, "expect p1.board[2] == outrider_1", illegal summon hare_1 1,
      set_trap pitfall_1, illegal set_trap pitfall_3, power, aim abbess_1, illegal power,
      cast cinder_1, illegal aim footpad_2, illegal aim mist_stag_2, aim glass_knight_2,
      expect life(glass_knight_2) == 5 and shield not in glass_knight_2.marks,
      attack adder_1, illegal hit marshal_2, illegal hit mist_stag_2, hit glass_knight_2,
      expect glass_knight_2 in p2.graveyard and adder_1 in p1.graveyard,
      attack outrider_1, illegal hit footpad_2, hit marshal_2, illegal attack outrider_1,
      attack whirligig_1, hit marshal_2, attack whirligig_1, hit marshal_2, illegal attack whirligig_1,
      attack footpad_1, hit marshal_2, expect life(marshal_2) == 18 and hidden not in footpad_1.marks,
      illegal attack abbess_1, cast hatchet_1, attack abbess_1, hit mist_stag_2,
      expect life(abbess_1) == 27 and life(mist_stag_2) == 2 and life(hatchet_1) == 1,      # 1 fatigue, 2 healed
      do add frozen to footpad_2.marks, end_turn, illegal attack footpad_2,
      power, attack marshal_2, hit abbess_1, expect life(marshal_2) == 17,      # a weapon does not strike back
      end_turn, expect frozen not in footpad_2.marks,
    ]
  deaths cause deaths, and heroes who fall together draw:
    given: |
      p1.hero = marshal_1
      p2.hero = marshal_2
      current = p1
      p1.board = [powder_keg_1, colossus_1, pedlar_1]
      p2.board = [powder_keg_2, colossus_2]
      silence(pedlar_1)
      for c in [powder_keg_2, colossus_1, colossus_2]: c.wounds = c.health - (4 if c.rarity == legend else 2)
      for p in players: p.hero.wounds = 25
      destroy(powder_keg_1)
      settle()
      p1.mana = 1
    steps: [over, expect not any(creatures) and p1.fatigue == 0 and p1.mana == 0, ranks 1 1]
  a full hand loses the card, and fatigue grows until it kills:
    params: {hand_limit: 5}
    given: |
      p1.hero = marshal_1
      p2.hero = marshal_2
      p1.hand = [hare_1, hare_3, ox_1, ox_3, golem_1]
      p1.deck = [troll_1]
      marshal_2.wounds = 24
      loop:
        for current in players: run turn
    steps: [expect troll_1 not in p1.hand + p1.deck, end_turn, expect life(marshal_2) == 5, end_turn, end_turn,
            expect life(marshal_2) == 3, end_turn, end_turn, over, scores 27 0]
  each card does what it says:
    doc: One table serves all cards. `try` sets it afresh and plays a card for p1, between the ox and the golem.
    given: |
      p1.hero = marshal_1
      p2.hero = marshal_2
      current = p1
      loop:
        p1 chooses:
          try(c in card):
            for x in creatures: leave(x)
            for p in players:
              strip(p.hero); p.hero.wounds = 10; p.hero.attacks = 0; p.weapon = none; p.armour = 0
              p.crystals = 5; p.mana = 5; p.hand = []; p.traps = []; p.graveyard = []
            p1.deck = [hare_3, drake_3, cinder_3]
            p2.deck = [hare_4]
            p1.board = [ox_1, golem_1]    # 2/7 with 3 wounds, and 4/5
            p2.board = [ox_2, troll_2]    # 2/7 and 6/6
            ox_1.wounds = 3
            play(p1, c, 2)
          also(c in card): play(p1, c, 1)
          buy(c in card): spend(p1, c, 1)
          foe(c in card): current = p2; play(p2, c, 1)
          fight(a in everyone, t in defenders(next(side(a)))): current = side(a); fight(a, t)
          slay(c in creatures): destroy(c)
          wound(c in everyone, n in 1..3): hurt(c, n)
          morning: run turn.wake
          evening: run turn.rest
        settle()
        current = p1
    steps: [
      # heroes
      try pyromancer_1, expect sum(c.wounds for c in foes(p1)) == 12,
      try beastcaller_1, expect last(p1.board) == pup_1,
      try abbess_1, aim ox_1, expect life(ox_1) == 6,
      try hexer_1, aim ox_1, expect life(ox_1) == 3 and count(p1.hand) == 1,
      try marshal_1, expect p1.armour == 1 and force(p1.hero) == 1,
      # no school
      try slinger_1, aim troll_2, expect life(troll_2) == 5,
      try herbalist_1, aim ox_1, expect life(ox_1) == 7,
      try courier_1, expect count(p1.hand) == 1,
      try drummer_1, aim ox_1, expect force(ox_1) == 4, evening, expect force(ox_1) == 2,
      try farrier_1, aim ox_1, expect force(ox_1) == 3 and life(ox_1) == 6,
      try librarian_1, aim ox_2, expect silenced in ox_2.marks,
      try ferryman_1, aim ox_1, expect ox_1 in p1.hand and ox_1.wounds == 0,
      try giant_killer_1, illegal aim golem_1, aim troll_2, expect troll_2 in p2.graveyard,
      try rust_beetle_1, foe hatchet_2, also rust_beetle_3, expect p2.weapon == none,
      try dog_handler_1, expect count(p1.board) == 5 and pup_2 in p1.board,
      try mason_1, expect life(ox_1) == 6 and life(golem_1) == 7 and life(mason_1) == 3,
      try ringleader_1, expect force(ringleader_1) == 4 and life(ringleader_1) == 4,
      try hermit_1, expect life(hermit_1) == 5,
      try innkeeper_1, expect count(p1.hand) == 1 and count(p2.hand) == 1,
      try egg_thief_1, "expect p1.hand == [drake_3]",
      try usher_1, decline, "do p1.hand = [courier_1, troll_1]", also usher_3, illegal add_on troll_1, add_on courier_1,
        expect courier_1 in p1.board and count(p1.deck) == 2 and p1.mana == 5,
      try mimic_1, aim troll_2, expect force(mimic_1) == 7,
      try sapper_1, expect life(ox_1) == 2 and life(golem_1) == 3,
      try bailiff_1, foe pitfall_2, also bailiff_3, expect not any(p2.traps),
      try pedlar_1, slay pedlar_1, expect count(p1.hand) == 1,
      try powder_keg_1, slay powder_keg_1, expect life(ox_1) == 2 and life(troll_2) == 4,
      try hornet_1, slay hornet_1, expect sum(c.wounds for c in foes(p1)) == 11,
      try speckled_egg_1, slay speckled_egg_1, expect whelp_1 in p1.board,
      try old_mentor_1, slay old_mentor_1, expect force(ox_1) == 3 and life(golem_1) == 6,
      try goose_1, slay goose_1, expect p2.crystals == 6,
      try siege_wagon_1, slay siege_wagon_1, expect count(p1.board) == 5 and recruit_3 in p1.board,
      try sapling_1, morning, expect force(sapling_1) == 1 and life(sapling_1) == 4,
      try catapult_1, morning, expect ox_2.wounds + troll_2.wounds == 3,
      try hourglass_1, morning, expect not any(creatures),
      try miller_1, morning, expect p1.mana == 7 and p1.crystals == 6,
      try nurse_1, evening, expect life(ox_1) == 6,
      try sergeant_1, evening, expect recruit_1 in p1.board,
      try badger_1, wound badger_1 2, expect force(badger_1) == 3,
      try slime_1, wound slime_1 2, expect blob_1 in p1.board,
      try apprentice_1, also spark_1, foe spark_2, expect force(apprentice_1) == 2,
      try toll_keeper_1, foe hare_2, expect life(p2.hero) == 19 and life(p1.hero) == 20,
      try tinker_1, also golem_3, expect force(golem_3) == 5 and life(golem_3) == 6,
      try vulture_1, slay ox_2, slay ox_1, expect force(vulture_1) == 3,
      try tortoise_1, wound tortoise_1 3, expect life(tortoise_1) == 3,
      try bodyguard_1, wound marshal_1 3, expect life(bodyguard_1) == 4 and life(p1.hero) == 20,
      try jester_1, fight ox_2 jester_1, expect life(jester_1) == 4 and life(ox_1) == 2,
      try porcupine_1, fight ox_2 porcupine_1, expect life(ox_2) == 4,
      try pickpocket_1, fight pickpocket_1 marshal_2, expect count(p1.hand) == 1,
      try flag_bearer_1, fight ox_1 ox_2, expect life(ox_2) == 4 and life(ox_1) == 2 and force(flag_bearer_1) == 1,
      try piper_1, fight ox_1 ox_2, expect life(ox_2) == 3 and force(golem_1) == 6 and force(p1.hero) == 0,
      try lone_wolf_1, expect force(lone_wolf_1) == 2, slay ox_1, slay golem_1, fight lone_wolf_1 ox_2,
        expect life(ox_2) == 2,
      try scribe_1, also cinder_1, aim troll_2, expect life(troll_2) == 3,
      try mechanic_1, buy golem_3, "expect p1.mana == 2 and price(p1, ox_3) == 4",
      try glutton_1, buy hare_1, "expect p1.mana == 2 and price(p2, ox_4) == 4",
      try wall_builder_1, "expect defenders(p1) == [ox_1, golem_1]",
      try tide_queen_1, "expect creatures == [tide_queen_1] and p2.hand == [ox_2, troll_2]",
      try ash_wyrm_1, evening, expect life(p2.hero) == 18 and life(ox_2) == 5,
      try astronomer_1, morning, expect count(p1.hand) == 2,
      try brood_mother_1, slay brood_mother_1, expect whelp_1 in p1.board and whelp_2 in p1.board,
      try time_keeper_1, fight ox_1 marshal_2, expect not is_ready(ox_1), also time_keeper_2, expect is_ready(ox_1),
      try echo_1, also spark_1, expect p1.mana == 7,
      try colossus_1, slay colossus_1, expect life(p1.hero) == 15,
      try spark_1, expect p1.mana == 6,
      # flame
      try cinder_1, aim marshal_2, expect life(p2.hero) == 18,
      try sun_lance_1, aim marshal_2, expect life(p2.hero) == 13,
      try cold_snap_1, aim ox_2, "expect is(ox_2, frozen) and count(p1.hand) == 1",
      try ember_rain_1, expect sum(c.wounds for c in foes(p1)) == 15,
      try firestorm_1, expect life(p2.hero) == 17 and life(troll_2) == 3 and life(ox_1) == 4,
      try wild_arc_1, aim ox_2, expect life(ox_2) == 4 and life(troll_2) == 3,
      try deep_winter_1, "expect all(is(c, frozen) for c in foes(p1))",
      try puddle_curse_1, aim ox_2, "expect p2.board == [blob_1, troll_2] and not any(p2.graveyard)",
      try last_ember_1, aim ox_2, expect life(ox_2) == 2 and p1.mana == 0,
      try chain_spell_1, do add cinder_1 to p1.hand, add_on cinder_1, aim ox_2,
        expect life(ox_2) == 5 and count(p1.hand) == 1,
      try fizzle_1, foe cinder_2, aim ox_1, expect life(ox_1) == 4 and not any(p1.traps),
      try mirror_veil_1, fight ox_2 marshal_1, fight troll_2 marshal_1,
        expect life(p1.hero) == 18 and life(p2.hero) == 14,
      try salamander_1, also spark_1, expect life(p2.hero) == 19,
      try frost_hound_1, fight frost_hound_1 ox_2, "expect is(ox_2, frozen) and not is(frost_hound_1, frozen)",
      try lamplighter_1, buy smoke_1, expect p1.mana == 5,
      try firebird_1, slay firebird_1, "expect p1.hand == [firebird_1] and not any(p1.graveyard)",
      # wild
      try deep_roots_1, expect p1.crystals == 6 and p1.armour == 3,
      try thick_hide_1, aim ox_1, "expect life(ox_1) == 7 and force(ox_1) == 3 and is(ox_1, guard)",
      try stampede_1, expect force(ox_1) == 5 and force(golem_1) == 7,
      try litter_1, expect count(p1.board) == 5,
      try pack_hunt_1, aim troll_2, expect life(troll_2) == 4,
      try follow_tracks_1, "expect p1.hand == [hare_3]",
      try gale_1, illegal aim ox_1, aim troll_2, "expect p2.hand == [troll_2]",
      try overgrow_1, aim golem_1, expect force(golem_1) == 8 and life(golem_1) == 10,
      try pitfall_1, do ox_2.wounds = 3, fight ox_2 marshal_1, expect ox_2 in p2.graveyard and life(p1.hero) == 20,
      try snare_1, fight troll_2 marshal_1, "expect p2.hand == [troll_2] and life(p1.hero) == 20",
      try hidden_den_1, fight troll_2 ox_1, "expect p1.board == [golem_1, whelp_1]",
      try boar_spear_1, fight marshal_1 marshal_2, expect life(p2.hero) == 18 and pup_1 in p1.board,
      try pack_leader_1, also hare_1, expect is_ready(hare_1) and not is_ready(pack_leader_1),
      try mother_bear_1, slay ox_2, slay ox_1, expect force(mother_bear_1) == 6 and life(mother_bear_1) == 7,
      try snake_charmer_1, aim ox_1, "expect is(ox_1, venom)",
      try world_tree_1, evening, expect force(ox_1) == 3 and force(world_tree_1) == 4,
      # dawn
      try mend_1, aim marshal_1, expect life(p1.hero) == 26,
      try halo_1, "expect is(ox_1, shield) and not is(golem_1, shield)",
      try anoint_1, aim golem_1, expect force(golem_1) == 7 and life(golem_1) == 8,
      try rebuke_1, illegal aim golem_1, aim ox_2, "expect p2.board == [troll_2]",
      try vow_of_peace_1, aim troll_2, expect force(troll_2) == 0,
      try hush_1, "expect is(ox_2, silenced) and is(troll_2, silenced) and not is(ox_1, silenced)",
      try convert_1, aim troll_2, expect side(troll_2) == p1 and not is_ready(troll_2), also dog_handler_1, also hare_1,
        also convert_3, aim ox_2, expect ox_2 in p2.graveyard,
      try second_dawn_1, slay ox_1, also second_dawn_3, "expect p1.board == [golem_1, ox_1] and life(ox_1) == 7",
      try judgement_1, "expect p2.board == [ox_2] and life(ox_2) == 5 and life(golem_1) == 1",
      try guardian_angel_1, do p1.hero.wounds = 24, fight troll_2 marshal_1, expect life(p1.hero) == 10,
      try volunteer_1, fight troll_2 marshal_1, expect life(p1.hero) == 20 and life(troll_2) == 5,
      try sun_mace_1, fight marshal_1 marshal_2, expect life(p1.hero) == 23 and life(p2.hero) == 17,
      try chaplain_1, also herbalist_1, aim marshal_1, expect life(p1.hero) == 26,
      try novice_1, also mend_1, aim ox_1, expect count(p1.hand) == 1,
      try templar_1, also hare_1, "expect is(hare_1, shield) and not is(templar_1, shield)",
      try seraph_1, fight troll_2 marshal_1, expect life(p1.hero) == 19,
      # shade
      try siphon_1, aim ox_2, expect life(ox_2) == 4 and life(p1.hero) == 23,
      try dark_bargain_1, expect life(p1.hero) == 16 and count(p1.hand) == 3,
      try nightshade_1, aim troll_2, "expect p2.board == [ox_2]",
      try plague_1, expect life(ox_1) == 1 and life(troll_2) == 3,
      try offering_1, aim golem_1, "expect p1.board == [ox_1] and life(troll_2) == 2",
      try mind_moth_1, "do p2.hand = [hare_2, ox_4]", also mind_moth_3, expect count(p2.hand) == 1,
      try last_words_1, aim ox_1, also pedlar_1, also last_words_3, aim pedlar_1,
        expect count(p1.hand) == 1 and pedlar_1 in p1.board,
      try betrayal_1, aim troll_2, expect life(p2.hero) == 14,
      try smoke_1, "expect defenders(p1) == [p1.hero]",
      try black_needle_1, fight marshal_1 ox_2, expect ox_2 in p2.graveyard and life(p1.hero) == 18,
      try greedy_imp_1, "do p1.hand = [hare_1]", also greedy_imp_3, expect not any(p1.hand),
      try crystal_eater_1, expect p1.crystals == 4,
      try imp_lord_1, also greedy_imp_1, fight greedy_imp_1 ox_2, expect life(ox_2) == 1 and force(imp_lord_1) == 4,
      try grave_bell_1, slay ox_1, slay ox_2, expect life(p2.hero) == 18,
      try vengeful_ghost_1, slay vengeful_ghost_1, "expect p2.board == [ox_2]",
      try pale_king_1, foe mend_2, aim marshal_2, expect life(p2.hero) == 14,
      # iron
      try bulwark_1, expect p1.armour == 6,
      try shield_rush_1, aim ox_2, do p1.armour = 3, also shield_rush_3, aim ox_2, expect life(ox_2) == 2,
      try finish_off_1, illegal aim ox_2, aim ox_1, expect ox_1 in p1.graveyard,
      try shrapnel_1, expect life(ox_1) == 2 and life(troll_2) == 4,
      try whetstone_1, also hatchet_1, also whetstone_3, expect force(p1.hero) == 4 and life(hatchet_1) == 3,
      try battle_cry_1, aim ox_1, "expect is(ox_1, fury)",
      try war_stories_1, expect count(p1.hand) == 2,
      try last_stand_1, "expect creatures == [ox_2]",
      try great_flail_1, fight marshal_1 ox_2, expect life(ox_2) == 3 and life(troll_2) == 4,
      try brittle_blade_1, fight marshal_1 marshal_2, expect p1.weapon == none and life(troll_2) == 5,
      try twin_sabres_1, fight marshal_1 marshal_2, expect is_ready(p1.hero), fight marshal_1 marshal_2,
        expect not is_ready(p1.hero),
      try smith_1, fight ox_1 ox_2, expect p1.armour == 1,
      try berserker_1, fight berserker_1 ox_2, fight berserker_1 ox_2, expect life(ox_2) == 1,
      try squire_1, "do p1.hand = [hatchet_1]", add_on hatchet_1, expect p1.weapon == hatchet_1,
      try warlord_1, fight ox_1 ox_2, expect life(ox_2) == 3 and life(ox_1) == 2,
    ]
