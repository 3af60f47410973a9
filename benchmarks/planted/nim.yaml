format: 1
name: Nim
doc: Take any number from one heap. Whoever takes the last wins, and with these heaps that is the second player.
players: 2
kinds:
  heap: {numbered: 1..4}
state:
  game: {last: optional player}
  heap: {size: {type: int, start: 2 * self.number - 1}}
play: |
  loop:
    for p in players:
      p chooses:
        take(h in heap, n in 1..h.size): h.size -= n
      last = p
      if all(h.size == 0 for h in heap) then end game
result:
  wins: player == last
