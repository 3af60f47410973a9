format: 1
name: Pig
doc: Roll as long as you dare. A 1 loses the turn's total, and the first to bank 100 wins.
credit: First described by John Scarne. This project is not affiliated with him.
players: 2-6

params:
  goal: {default: 100, min: 1}
  move_limit: {default: 1000, min: 1, doc: After this many moves the game is drawn}

state:
  game: {die: int, turn_total: int, moves_made: int}
  player: {banked: int}

play: |
  loop:
    for p in players:
      loop:
        if moves_made >= move_limit then end game
        moves_made += 1
        p chooses:
          roll if p.banked + turn_total < goal:
            roll die from 1..6
            if die == 1 then break
            turn_total += die
          stop:
            p.banked += turn_total
            break
      turn_total = 0
      if p.banked >= goal then end game

result:
  score: 1 if player.banked >= goal else 0

strategies:
  hold_at_20:
    doc: Rolls until the turn is worth 20.
    roll: 1 if turn_total < 20 else -1

display:
  guide:
    goal: Be the first to bank {goal}.
    turn: Roll as often as you like, and add the die to the turn's total. Stop to bank that. A 1 loses it, and ends your turn.
  help: {roll: "A 1 loses the turn's total. Any other number adds to it.", stop: Bank the turn's total.}
  hide: [moves_made]
