# Each building gets a power. These powers are our own invention, and no part of the published game.
format: 1
extends: ../charon.yaml
name: Charon, with building powers

kinds:
  building:
    items:
      beacon:
        doc: In a tied zone where you have a flag, you count one more road.
        modifies:
          tie_break: value + 1 if flags_at(p, z) > 0 else value
      depot:
        doc: Keep two more gems between rounds.
        modifies: {gem_limit: value + 2}
      greenhouse:
        doc: After mining, take a green gem.
        effects:
          after mine: add green to owner.gems
      habitat:
        doc: When built, draw a card.
        effects:
          on built: if any(deck) then deal 1 from deck to owner.hand
      workshop:
        doc: Cards cost one yellow gem less.
        modifies:
          price: max(0, value - 1) if g == yellow else value
      refinery:
        doc: Trade for one gem less, but never for less than two.
        modifies:
          trade_rate: value - 1 if value > 2 else value
      laboratory:
        doc: While constructing, you may discard cards for a gem each.
        moves:
          build_turn: |
            study(secret c in owner.hand, g in colors):
              move c from owner.hand to discard
              add g to owner.gems
      reactor:
        doc: When built, take a clear gem from the vault.
        effects:
          on built: if clear in vault then move clear from vault to owner.gems
      foundry:
        doc: Build one more card from the common row each round.
        modifies: {row_builds: value + 1}
      spaceport:
        doc: When built, each other player pays you a gem of their choice.
        effects:
          on built: |
            for p in order where p != owner and any(p.gems):
              p chooses:
                pay(g in p.gems): move g from p.gems to owner.gems
      headquarters:
        doc: At the end, each of your buildings scores one more point.
        modifies: {points: value + count(owner.built)}
