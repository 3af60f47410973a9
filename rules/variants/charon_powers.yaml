# Each building gets a power. These powers are our own invention, and no part of the published game.
format: 1
extends: charon
name: Charon, with building powers
include: [phrases/en]

kinds:
  building:
    text_runs: on built
    items:                                # the text is the rule: change it, and the game changes
      beacon: {text: "In a tied zone where you have a flag, you count one more road."}
      depot: {text: Keep two more gems between rounds.}
      greenhouse: {text: "After mining, take a green gem."}
      habitat: {text: "When built, draw a card."}
      workshop: {text: Cards cost one yellow gem less.}
      refinery: {text: "Trade for one gem less, but never for less than two."}
      laboratory: {text: "While constructing, you may discard cards for a gem each."}
      reactor: {text: "When built, take a clear gem from the vault."}
      foundry: {text: Build one more card from the common row each round.}
      spaceport: {text: "When built, each other player pays you a gem of their choice."}
      headquarters: {text: "At the end, each of your buildings scores one more point."}

phrases:
  # When, and who
  When built, {effect e}: do e
  After mining, {effect e}: {effects: {after mine: do e}}
  Each other player {effect e}: "for p in order where p != owner: do e for p"
  # What happens
  Take {int n} {gem g} gem(s): take_gems(owner, g, n)
  Take {int n} clear gem(s) from the vault: take_gems(owner, clear, n)
  Draw {int n} card(s): deal min(n, count(deck)) from deck to owner.hand
  Pay you {int n} gem(s) of their choice: |
    repeat min(n, count(owner.gems)):
      owner chooses:
        pay(g in owner.gems): move g from owner.gems to you.gems
  While constructing, you may discard cards for {int n} gem(s) each:
    moves:
      build_turn: |
        study(secret c in owner.hand, g in colors):
          move c from owner.hand to discard
          add n of g to owner.gems
  # What holds all the time
  In a tied zone where you have a flag, you count {int n} more road(s):
    modifies: {tie_break: "value + n if flags_at(p, z) > 0 else value"}
  Keep {int n} more gem(s) between rounds: {modifies: {gem_limit: value + n}}
  Cards cost {int n} {gem color} gem(s) less: {modifies: {price: "max(0, value - n) if g == color else value"}}
  Trade for {int n} gem(s) less, but never for less than {int least}:
    modifies: {trade_rate: "max(value - n, min(value, least))"}
  Build {int n} more card(s) from the common row each round: {modifies: {row_builds: value + n}}
  At the end, each of your buildings scores {int n} more point(s): {modifies: {points: value + n * count(owner.built)}}

add:
  procedures:
    take_gems(player p, gem g, int n): |
      if g == clear then move min(n, vault[clear]) of clear from vault to p.gems else add n of g to p.gems
