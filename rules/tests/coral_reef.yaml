format: 1
rules: coral_reef
tests:
  the opening, and the three zones:
    params: {opening_hand: 1, opening_food: 2, market_size: 1, rounds: 1, tide_size: 2}
    steps: [
      chance census, chance kelp 1/5, chance worm, chance sardine, chance goatfish, chance orca,
      p1 take worm, take worm, p2 take sprat, take sprat,
      illegal play goatfish deep, p1 play goatfish reef, expect not any(p1.larder),
      illegal play orca deep, p2 visit lagoon, take kelp, illegal take kelp, take worm, expect count(tide) == 2,
      p1 visit reef, lay goatfish, lay goatfish, take shrimp, "expect goatfish.eggs == 2 and p1.larder == [shrimp]",
      p2 visit deep, pick sardine, draw, expect count(p2.hand) == 3 and count(market) == 1,
      p1 visit reef, take worm,                                       # the nest is full
      p2 play sardine deep, spend sprat, spend kelp, "expect p2.larder == [worm, sprat]",       # two foods for a plankton
    ]
  later creatures cost eggs, and make the zone's action stronger:
    params: {row_length: 3}
    given: |
      deck = creature - [sand_goby, rabbitfish, silverside, mudskipper]
      p1.rows[lagoon] = [sand_goby]
      sand_goby.keeper = p1
      p1.hand = [rabbitfish, silverside, mudskipper]
      p1.larder = food
      tide = food
      loop: run turn
    steps: [
      illegal play rabbitfish lagoon, do sand_goby.eggs = 3,
      play rabbitfish lagoon, spend_egg sand_goby, play silverside lagoon, spend_egg sand_goby, illegal play mudskipper lagoon,
      "do p1.larder = []", visit lagoon, take sprat, take shrimp, take worm,
      "expect p1.larder == [sprat, shrimp, worm, plankton, kelp, worm]",
    ]
  the discards become the deck:
    given: |
      deck = [krill]
      discards = [orca]
      draw_cards(p1, 3)
    steps: ["expect p1.hand == [krill, orca]"]
  surveys, and the final score:
    players: 3
    given: |
      p1.rows[reef] = [clownfish, boxfish]
      p2.rows[deep] = [orca]
      p3.rows[lagoon] = [limpet]
      for p in players: for z in zone: for c in p.rows[z]: c.keeper = p
      orca.eggs = 1; orca.tucked = 2
      surveys = [census]
      round = 1
      for s in survey where tally(p3, s) > 0: limpet.stored += 1
    run: round.survey
    steps: [
      "expect [tally(p1, s) for s in survey] == [2, 0, 2, 0, 0, 2, 1, 0]",
      "expect [tally(p2, s) for s in survey] == [1, 0, 0, 1, 1, 0, 0, 1]",
      scores 9 13 7,
    ]
  a round ends with its survey:
    given: |
      surveys = [census, census, census, census, census, census, census, giants]
      orca.keeper = p2
      round = 8                           # it has no turns left
    run: round
    steps: [expect p2.bonus == 4 and p1.bonus == 0]
  a player who cannot pay does not spare the next:
    players: 3
    given: |
      orca.keeper = p3; orca.eggs = 1
      trigger played(box_jelly) on box_jelly for p1
    steps: [p3 spend_egg orca, expect orca.eggs == 0]
  each creature does what its text says:
    # `meet` sets a fresh table, with one of each food in each larder and in the tide. p1 has an angelfish with one egg,
    # and two cards in hand. The creature joins the angelfish, as if it had been played and then visited.
    given: |
      loop:
        p1 chooses:
          meet(c in creature):
            for x in creature: x.keeper = none; x.eggs = 0; x.stored = 0; x.tucked = 0
            for p in players:
              p.larder = food; p.bonus = 0; p.hand = []
              for z in zone: p.rows[z] = []
            tide = food; market = []; discards = []
            p1.hand = [boxfish, blue_button] - [c]
            deck = creature - p1.hand - [c, angelfish]
            for x in distinct([angelfish, c]): add x to p1.rows[first(c.zones)]; x.keeper = p1
            angelfish.eggs = 1
            trigger played(c) on c for p1
            trigger activated(c) on c for p1
            # Coverage does not count what only an `expect` works out.
            p2.bonus = price(p1, c, kelp) + egg_price(p1, reef) + nest(p1, c) + worth(p1, c) + (1 if allowed(p1, c) else 0)
          again(c in creature): trigger activated(c) on c for p1
          arrival(p in players, c in creature, z in zone): add c to p.hand; add c.cost to p.larder; settle(p, c, z)
          visitor(p in players, z in zone): dive(p, z)
          kill(p in players): hunt(p, orca, 5000)
          new_round: round = 8; run round
    steps: [
      do surveys = survey,
      # Food
      meet sand_goby, "expect p1.larder[worm] == 2", meet glass_shrimp_goby, "expect p1.larder[shrimp] == 2",
      meet rabbitfish, "expect p1.larder[kelp] == 2", meet silverside, "expect p1.larder[plankton] == 2",
      meet needlefish, "expect p1.larder[sprat] == 2", meet boxfish, "expect p1.larder[worm] == 2",
      meet mullet, take kelp, expect kelp not in tide, meet goatfish, illegal take kelp, take worm,
      meet bonefish, take kelp, "expect p1.larder[kelp] == 2 and kelp in tide",
      meet mudskipper, accept mudskipper, discard boxfish, "expect p1.larder[worm] == 3",
      meet parrotfish, expect p1.larder == food, "do p1.larder = []", again parrotfish, "expect p1.larder == [kelp, plankton]",
      meet flounder, take kelp, take worm, again flounder, expect count(p1.larder) == 7,
      meet whale_shark, "expect p1.larder[plankton] == 2", meet dugong, "expect p1.larder[kelp] == 2 and kelp not in tide",
      meet cookiecutter_shark, "expect p1.larder[sprat] == 2 and sprat not in p2.larder",
      meet manta_ray, "expect p2.larder[plankton] == 2 and count(p1.hand) == 3 and not any(p2.hand)",
      meet pistol_shrimp, "expect p1.larder - food == [shrimp, worm] and p2.larder - food == [shrimp]",
      meet blue_crab, accept blue_crab, spend_egg angelfish, take kelp, take worm, again blue_crab,
      meet cowrie, take kelp, take worm, meet comb_jelly, accept comb_jelly, discard boxfish, take kelp,
      meet chiton, expect p1.larder == food, "do add orca to p1.rows[lagoon]", again chiton, "expect p1.larder[kelp] == 2",
      meet monk_seal, "expect p1.larder - food == [sprat, shrimp]", meet humpback_whale, "expect p2.larder[shrimp] == 2",
      meet archerfish, "do tide = [kelp]", again archerfish, expect archerfish.stored == 1,
      meet ghost_crab, expect ghost_crab.stored == 1, meet giant_clam, expect giant_clam.stored == 1,
      meet decorator_crab, accept decorator_crab, again decorator_crab, expect decorator_crab.stored == 2,
      meet queen_conch, accept queen_conch, spend worm, expect queen_conch.stored == 2,
      # Eggs
      meet pipefish, expect pipefish.eggs == 1, meet seahorse, expect seahorse.eggs == 1,
      meet clownfish, illegal lay clownfish, lay angelfish, meet porcelain_crab, illegal lay angelfish, lay porcelain_crab,
      meet damselfish, accept damselfish, lay angelfish, lay damselfish, expect kelp not in p1.larder,
      meet king_crab, expect eggs(p1) == 2, meet green_turtle, expect eggs(p1) == 3, meet horseshoe_crab, expect eggs(p1) == 4,
      meet spiny_lobster, lay angelfish, "expect nest(p1, spiny_lobster) == 4 and nest(p1, angelfish) == 3",
      meet catshark, "expect nest(p1, catshark) == 5", meet sea_hare, lay angelfish,
      meet spanish_dancer, lay angelfish, expect spanish_dancer.eggs == 1,
      meet cuttlefish, lay_1_egg, lay angelfish, again cuttlefish, draw_1_card, expect count(p1.hand) == 3,
      meet reef_squid, accept reef_squid, discard boxfish, lay angelfish, lay angelfish,
      meet box_jelly, expect angelfish.eggs == 1,
      # Cards
      meet angelfish, expect count(p1.hand) == 3, meet blue_button, expect count(p1.hand) == 2,
      meet lanternfish, expect count(p1.hand) == 3, meet oarfish, expect count(p1.hand) == 4,
      meet gulper_eel, accept gulper_eel, spend_egg angelfish, expect count(p1.hand) == 4,
      meet vampire_squid, accept vampire_squid, spend kelp, expect count(p1.hand) == 4,
      meet sea_spider, "do p1.hand = []", again sea_spider, again sea_spider, expect count(p1.hand) == 2,
      meet sea_angel, "expect count(p2.hand) == 1 and p1.larder[plankton] == 2", meet nautilus, draw, draw,
      meet butterflyfish, accept butterflyfish, tuck boxfish, expect butterflyfish.eggs == 1 and butterflyfish.tucked == 1,
      meet sardine, accept sardine, tuck boxfish, expect count(p1.hand) == 2,
      meet herring, accept herring, tuck boxfish, "expect p1.larder[plankton] == 2",
      meet krill, accept krill, tuck boxfish, tuck blue_button, expect count(p1.hand) == 2 and krill.tucked == 2,
      meet anthias, accept anthias, expect anthias.tucked == 2, meet mackerel, expect mackerel.tucked == 1,
      meet lions_mane, expect lions_mane.tucked == 2,
      meet flying_fish, play blue_button lagoon, spend_egg angelfish, expect blue_button.keeper == p1,
      meet scallop, illegal play boxfish reef, pass, meet spinner_dolphin, pass, expect count(p1.hand) == 3,
      meet coelacanth, "expect allowed(p1, coelacanth) and not allowed(p2, coelacanth)",
      meet sperm_whale, "expect count(p1.hand) == 3 and not allowed(p1, sperm_whale)",
      # Hunts. Krill is 4 cm long, and an angelfish 35.
      meet triggerfish, chance krill, again triggerfish, chance sardine, expect triggerfish.tucked == 1 and sardine in discards,
      meet lionfish, chance krill, again lionfish, chance orca, "expect p1.larder[sprat] == 2",
      meet epaulette_shark, chance krill, expect p1.larder == food, again epaulette_shark, chance orca, "expect p1.larder[worm] == 2",
      meet thresher_shark, chance orca, chance krill, expect thresher_shark.tucked == 1,
      meet mantis_shrimp, chance krill, expect p1.bonus == 1, meet cone_snail, chance krill, expect cone_snail.eggs == 1,
      meet moray_eel, chance krill, meet grouper, chance krill, meet barracuda, chance krill, meet anglerfish, chance krill,
      meet nurse_shark, chance krill, meet blacktip_shark, chance krill, meet hammerhead, chance krill,
      meet tiger_shark, chance krill, meet giant_squid, chance krill, meet orca, chance tuna, expect orca.tucked == 1,
      # Copies
      meet cleaner_wrasse, use angelfish, "do add pipefish to p1.rows[reef]", do pipefish.keeper = p1,
      again cleaner_wrasse, illegal use cleaner_wrasse, use pipefish, expect pipefish.eggs == 1,
      meet mimic_octopus, illegal use mimic_octopus, use angelfish,
      meet remora, do pipefish.keeper = p2, again remora, use pipefish, expect remora.eggs == 1 and pipefish.eggs == 0,
      meet hermit_crab, do remora.keeper = p2, again hermit_crab, expect not is_copyable(hermit_crab),
      # On other players' turns, and later on your own
      meet pufferfish, kill p1, kill p2, p1 take kelp, meet giant_isopod, kill p2, expect giant_isopod.stored == 1,
      meet goblin_shark, kill p2, kill p1, expect count(p1.hand) == 3, meet stingray, kill p1, expect stingray.stored == 1,
      meet frogfish, arrival p2 tuna deep, arrival p2 limpet lagoon, expect frogfish.tucked == 1,
      meet harlequin_shrimp, arrival p2 krill deep, "expect p1.larder[shrimp] == 2 and count(p1.hand) == 3",
      meet man_o_war, arrival p2 sawfish lagoon, expect man_o_war.tucked == 2,
      meet sea_nettle, arrival p2 limpet lagoon, p1 lay sea_nettle,
      meet leatherback, arrival p2 salp deep, expect leatherback.stored == 2,
      meet saltwater_crocodile, arrival p2 tuna deep, arrival p2 limpet lagoon, expect p1.bonus == 1,
      meet boxer_crab, arrival p1 pyrosome deep, lay angelfish, lay angelfish,
      meet barnacle, arrival p1 orca deep, expect barnacle.stored == 2, meet pea_crab, arrival p1 giant_squid deep, take kelp,
      meet salp, arrival p1 limpet lagoon, expect limpet.eggs == 1 and salp.eggs == 0,
      meet wobbegong, visitor p2 reef, chance krill, expect wobbegong.tucked == 1,
      meet moon_jelly, visitor p2 reef, visitor p2 reef, expect moon_jelly.eggs == 1,
      meet fiddler_crab, visitor p2 lagoon, take kelp, take worm, p1 accept fiddler_crab, spend kelp, lay angelfish,
      meet mussel, visitor p2 lagoon, take kelp, take worm, visitor p2 lagoon, take sprat, take shrimp, "expect p1.larder[plankton] == 2",
      meet blanket_octopus, visitor p2 deep, draw, draw, visitor p2 deep, draw, draw, visitor p2 deep, draw, draw, expect count(p1.hand) == 4,
      meet sea_krait, visitor p1 deep, draw, draw, "expect p1.larder[sprat] == 2",
      meet marine_iguana, visitor p1 reef, lay angelfish, lay angelfish, "expect p1.larder[kelp] == 2",
      meet little_penguin, visitor p1 lagoon, take kelp, take worm, take sprat, expect little_penguin.eggs == 1,
      # Between rounds
      meet cardinalfish, new_round, expect cardinalfish.eggs == 1, meet coconut_crab, new_round, expect coconut_crab.stored == 1,
      meet yeti_crab, new_round, "expect p1.larder[plankton] == 2", meet upside_down_jelly, new_round, take kelp,
      meet pearl_oyster, new_round, accept pearl_oyster, expect p1.bonus == 3,
      meet immortal_jelly, new_round, "do p1.larder = []", new_round, take kelp, take kelp,
      meet albatross, new_round, "expect count(p1.hand) == 3 and p1.larder[sprat] == 2",
      # Prices
      meet surgeonfish, "expect price(p1, dugong, kelp) == 2 and price(p2, dugong, kelp) == 3",
      meet crystal_jelly, "expect price(p1, krill, plankton) == 0",
      meet eagle_ray, "expect price(p1, hammerhead, sprat) == 2 and price(p1, tuna, sprat) == 3",
      meet limpet, "expect egg_price(p1, lagoon) == 0", meet slipper_lobster, "expect egg_price(p1, reef) == 0",
      meet dumbo_octopus, "expect egg_price(p1, deep) == 0",
      # Points at the end
      meet sunfish, do sunfish.eggs = 5, "expect worth(p1, sunfish) == 4 + 2",
      meet garden_eel, "expect worth(p1, garden_eel) == 3 + 2", meet tuna, "expect worth(p1, tuna) == 6 + 1",
      meet lemon_shark, "expect worth(p1, lemon_shark) == 4 + 2", meet sawfish, "expect worth(p1, sawfish) == 6 + 1",
      meet spider_crab, "expect worth(p1, spider_crab) == 5 + 1", meet abalone, "expect worth(p1, abalone) == 3 + 1",
      meet pyrosome, "expect worth(p1, pyrosome) == 3 + 2", meet siphonophore, "expect worth(p1, siphonophore) == 3 + 1",
      meet hawksbill_turtle, "expect worth(p1, hawksbill_turtle) == 6",
      "do add [orca, tuna] to p1.rows[reef]", "expect worth(p1, hawksbill_turtle) == 6 + 3",
      meet loggerhead, do loggerhead.eggs = 1, "expect worth(p1, loggerhead) == 3 + 1",
      meet sea_otter, "expect worth(p1, sea_otter) == 5 + 2",
    ]
  a card that is owed is discarded when the turn ends:
    given: |
      p1.rows[deep] = [hatchetfish]
      hatchetfish.keeper = p1
    run: turn
    steps: [visit deep, draw, chance krill, draw, expect count(p1.hand) == 4, discard krill, expect count(p1.hand) == 3]
