"""Small games whose truth is known, for the lab, `balance` and `tune`."""

# Each player gets their own offers, so the seats are fair. A card is worth its points less its price, which is the same
# for all of them.
BAZAAR = """
name: Bazaar
players: 2
params: {head_start: 0, rounds: 5}
kinds:
  card:
    fields: {cost: int, points: int}
    items:
      anvil: {cost: 1, points: 6}
      basket: {cost: 1, points: 6}
      candle: {cost: 2, points: 7}
      drum: {cost: 2, points: 7}
      easel: {cost: 3, points: 8}
      fiddle: {cost: 3, points: 8}
      goblet: {cost: 4, points: 9}
      harp: {cost: 4, points: 9}
      inkwell: {cost: 5, points: 10}
      jug: {cost: 5, points: 10}
      kettle: {cost: 6, points: 11}
      lantern: {cost: 6, points: 11}
state:
  player: {coins: {type: int, start: 60}, offer: set of card, shelf: bag of card, luck: int}
play: |
  p1.luck = head_start
  repeat rounds:
    for p in players:
      p.offer = []
      repeat 3:
        roll c from card - p.offer
        add c to p.offer
      p chooses:
        buy(c in p.offer where c.cost <= p.coins):
          p.coins -= c.cost
          add c to p.shelf
        nap
      roll gift from 0..6
      p.luck += gift
result:
  score: player.coins + player.luck + sum(c.points for c in player.shelf)
"""
PLANTED = ("--set", "drum.points=12", "--set", "kettle.cost=2", "--set", "goblet.points=4")
