extends: market_town
name: Market Town, with a planted pair
add:
  kinds:
    card:
      items:
        beekeeper:
          {cost: 3, helper: true, copies: 6, doc: Take 1 coin and a honeycomb., effects: {on played: "owner.purse += 1; owner.combs += 1"}}
        chandler:
          cost: 3
          helper: true
          copies: 6
          doc: Take 1 coin. Turn each of your honeycombs into 4 points.
          effects: {on played: "owner.purse += 1; owner.favours += 4 * owner.combs; owner.combs = 0"}
  state:
    player: {combs: int}
