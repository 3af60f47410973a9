# What each code means. An example's sections take the place of those in the smallest game:
#   players: 2
#   state: {player: {coins: int}}
#   play: p1.coins = 1
#   result: {score: player.coins}
ambiguous-name:
  says: A name fits more than one thing. Say which, with its kind or its phase in front.
  wrong: |
    kinds:
      color: {items: [orange]}
      fruit: {items: [orange]}
    play: p1.coins = position(orange)
  right: |
    kinds:
      color: {items: [orange]}
      fruit: {items: [orange]}
    play: p1.coins = position(fruit.orange) + count(color)
ambiguous-text:
  says: The text of an item can be read in two ways. Reword it, or change one of the phrases.
  wrong: |
    phrases:
      Gain {int n} coins: owner.coins += n
      Gain 2 coins: owner.coins += 3
    kinds: {card: {text_runs: on played, items: {mint: {text: Gain 2 coins.}}}}
    play: trigger played on mint for p1
  right: |
    phrases:
      Gain {int n} coins: owner.coins += n
    kinds: {card: {text_runs: on played, items: {mint: {text: Gain 2 coins.}}}}
    play: trigger played on mint for p1
argument-count:
  says: A function, a procedure or a move is given too many or too few arguments.
  wrong: |
    functions: {double(int n): 2 * n}
    play: p1.coins = double(1, 2)
  right: |
    functions: {double(int n): 2 * n}
    play: p1.coins = double(1)
bad-name:
  says: A name is one word of letters, digits and `_` that starts with a letter.
  wrong: |
    kinds: {card: {items: [Solar Farm]}}
    play: p1.coins = count(card)
  right: |
    kinds: {card: {items: {solar_farm: {label: Solar Farm}}}}
    play: p1.coins = count(card)
bad-phrase:
  says: The pattern or the meaning of a phrase is not well formed. A hole has a type and a name.
  wrong: |
    phrases:
      Gain {n} coins: owner.coins += n
  right: |
    phrases:
      Gain {int n} coins: owner.coins += n
bad-value:
  says: A value does not fit its field or its parameter.
  wrong: |
    params: {prize: {default: 0, min: 1}}
    play: p1.coins = prize
  right: |
    params: {prize: {default: 1, min: 1}}
    play: p1.coins = prize
cannot-be-tried:
  says: What `ensuring` or `would` tries out may not draw, ask or start a chain. Do that afterwards.
  wrong: |
    play: |
      p1 chooses:
        gamble ensuring p1.coins >= 0: roll p1.coins from 1..6
  right: |
    play: |
      p1 chooses:
        gamble: roll p1.coins from 1..6
conflict:
  says: >-
    Two variants that are combined with --with change the same thing: keep the change in one of them. Or what a seat does
    in an `at once` block could depend on who goes first: do that before or after the block.
  files:
    long.yaml: |
      extends: charon
      params: {rounds: 6}
  wrong: |
    charon check charon --with long.yaml --with charon_short
  right: |
    charon check charon --with long.yaml --with charon_hex
cut-text:
  says: "YAML drops everything from a ` #` on. Put such a text in quotes, or put a space after a comment's `#`."
  wrong: |
    name: Game #2
  right: |
    name: "Game #2"
division-by-zero:
  says: The rules divide by something that is 0 in play.
  wrong: |
    play: p1.coins = 6 / p2.coins
  right: |
    play: p1.coins = 6 / max(1, p2.coins)
duplicate:
  says: A key or a name is written twice, and only one of the two could count.
  wrong: |
    play: p1.coins = 1
    play: p2.coins = 1
  right: |
    play: |
      p1.coins = 1
      p2.coins = 1
encoding:
  says: The file is saved in an older encoding, which cannot be told from others. Save it as UTF-8.
  wrong: |
    name: Café    # saved as Windows-1252
  right: |
    name: Café    # saved as UTF-8
endless-game:
  says: The players go on choosing, and the game never ends.
  wrong: |
    play: |
      loop:
        p1 chooses:
          wait
  right: |
    play: |
      loop:
        p1 chooses:
          wait
          stop: end game
endless-loop:
  says: A loop goes round and round without reaching its end or a decision.
  wrong: |
    play: "while p1.coins < 3: p2.coins = 1"
  right: |
    play: "while p1.coins < 3: p1.coins += 1"
file-cycle:
  says: Files include or extend each other in a circle.
  files:
    prizes.yaml: |
      params: {prize: 3}
  wrong: |
    include: [game.yaml]    # in game.yaml itself
  right: |
    include: [prizes.yaml]
    play: p1.coins = prize
indentation:
  says: A line of an effect is not lined up with its block. A deeper block follows a line that ends in a colon.
  wrong: |
    play: |
      for p in players:
      p.coins += 1
  right: |
    play: |
      for p in players:
        p.coins += 1
invariant:
  says: A condition under `invariants` was false at a decision or at the end.
  wrong: |
    play: p1.coins -= 1
    invariants: {nobody is in debt: all(p.coins >= 0 for p in players)}
  right: |
    play: if p1.coins > 0 then p1.coins -= 1
    invariants: {nobody is in debt: all(p.coins >= 0 for p in players)}
limit:
  says: Something is larger than one of the named limits. The message says whether `limits` can raise it.
  wrong: |
    play: p1.coins = 1500000000
  right: |
    limits: {integer: 2000000000}
    play: p1.coins = 1500000000
lost-copies:
  says: Copies of an item go into a set, which holds each only once.
  wrong: |
    kinds: {card: {items: {guard: {copies: 3}}}}
    state: {game: {deck: {type: set of card, start: copies(card)}}, player: {coins: int}}
  right: |
    kinds: {card: {items: {guard: {copies: 3}}}}
    state: {game: {deck: {type: bag of card, start: copies(card)}}, player: {coins: int}}
lost-items:
  says: A variant's list or sheet takes the place of a kind's items, and may lose some by mistake. The hint has the line that settles it.
  wrong: |
    extends: kuhn_poker
    kinds: {card: {items: [jack, queen, kign]}}
  right: |
    extends: kuhn_poker
    add: {kinds: {card: {items: [ace]}}}
map-shape:
  says: A map has another number of rows or columns than its board.
  wrong: |
    board:
      cell: {grid: {columns: 3, rows: 1}, fields: {ore: int}, maps: {ore: 1 2}}
  right: |
    board:
      cell: {grid: {columns: 3, rows: 1}, fields: {ore: int}, maps: {ore: 1 2 0}}
missing-file:
  says: A file that the rules name is not there. A path starts from the folder of the file that names it.
  files:
    prizes.yaml: |
      params: {prize: 3}
  wrong: |
    include: [prize.yaml]
  right: |
    include: [prizes.yaml]
    play: p1.coins = prize
missing-key:
  says: Something that the rules need is not written.
  wrong: |
    result: {best: lowest}
  right: |
    result: {score: player.coins, best: lowest}
newer-format:
  says: The file was written for a later version of charon. Upgrade charon.
  wrong: |
    format: 2
  right: |
    format: 1
no-legal-move:
  says: A player is asked to choose, and no option is possible.
  wrong: |
    play: |
      p1 chooses:
        pay if p1.coins > 0: p1.coins -= 1
  right: |
    play: |
      p1 chooses:
        pay if p1.coins > 0: p1.coins -= 1
        pass
no-sample:
  says: >-
    `sample` found no game that fits what the seat has seen. Too few of the hidden draws lead there.
  command: run --bots random,guess.py:Guess --seed 1
  files:
    guess.py: |
      class Guess:
          def choose(self, seen):
              return seen.sample(1).legal_moves()[0]
  wrong: |
    play: |
      let code = 0
      repeat 12:
        roll digit from 0..9
        code = (code * 1009 + digit * 7919) % 900001
      p1.coins = code
      p1 chooses:
        wait
      if p1.coins == code:
        p2 chooses:
          open
  right: |
    play: |
      repeat 12:
        roll digit from 0..9
        show digit
        p1.coins = (p1.coins * 1009 + digit * 7919) % 900001
      p1 chooses:
        wait
      p2 chooses:
        open
none:
  says: An item or a player is needed, and in play there is `none`.
  wrong: |
    play: |
      let richest = sole_best(p in players by p.coins)
      richest.coins += 1
  right: |
    play: |
      let richest = sole_best(p in players by p.coins)
      if richest != none then richest.coins += 1
not-changeable:
  says: The rules change something constant. Only state, and names from `let`, can change.
  wrong: |
    params: {prize: 3}
    play: prize += 1
  right: |
    params: {prize: 3}
    play: p1.coins = prize + 1
not-constant:
  says: Something that is settled before the game, such as `start` or `in_play`, reads the state.
  wrong: |
    state:
      game: {bank: int}
      player: {coins: {type: int, start: bank}}
  right: |
    params: {allowance: 5}
    state:
      player: {coins: {type: int, start: allowance}}
not-rules:
  says: A file is not of the kind that belongs here. Its content is not shown.
  files:
    notes.yaml: |
      shopping: [milk]
    prizes.yaml: |
      params: {prize: 3}
  wrong: |
    include: [notes.yaml]
  right: |
    include: [prizes.yaml]
    play: p1.coins = prize
not-there:
  says: In play, the rules take or read something that is not there.
  wrong: |
    play: |
      let waiting = [p1]
      remove p2 from waiting
  right: |
    play: |
      let waiting = [p1]
      if p2 in waiting then remove p2 from waiting
nothing-to-change:
  says: A variant changes or removes something that its base does not have. New things go under `add`.
  wrong: |
    extends: charon
    params: {round: 5}
  right: |
    extends: charon
    params: {rounds: 5}
odd-character:
  says: A character from a word processor or a web page stands where a plain one belongs.
  wrong: |
    play: p1.coins = 5 – 2
  right: |
    play: p1.coins = 5 - 2
outside-folder:
  says: A file lies outside the game's folder. Move it in, or allow its folder with --allow.
  files:
    prizes.yaml: |
      params: {prize: 3}
  wrong: |
    include: [../prizes.yaml]
  right: |
    include: [prizes.yaml]
    play: p1.coins = prize
peeking:
  says: >-
    Legal moves, their order, a choice's name or a strategy depend on something that the seat cannot see, and so give
    it away. For a choice, the
    hint has a second game, in which the seat sees the same and is asked otherwise.
  wrong: |
    play: |
      roll die from 1..6
      p1 chooses:
        take(n in 1..die): p1.coins += n
  right: |
    play: |
      roll die from 1..6
      show die
      p1 chooses:
        take(n in 1..die): p1.coins += n
player-table:
  says: A table by player count has a gap or an overlap.
  wrong: |
    players: 2-4
    params: {prize: {by_players: {2: 5, 4: 3}}}
    play: p1.coins = prize
  right: |
    players: 2-4
    params: {prize: {by_players: {2-3: 5, 4: 3}}}
    play: p1.coins = prize
record:
  says: A record is damaged, or one of its steps does not fit the rules as they are now.
  files:
    game.record: |
      charon record 1
      rules connect_four
      fingerprint 0
      players 2
      seed 1
      p1 drop 4
  wrong: |
    charon replay game.record --rules tic_tac_toe
  right: |
    charon replay game.record
recursion:
  says: A function uses itself, or a phase starts itself. Use a loop, or a procedure.
  wrong: |
    phases:
      earn: |
        p1.coins += 1
        if p1.coins < 3 then run earn
    play: run earn
  right: |
    play: "while p1.coins < 3: p1.coins += 1"
removed:
  says: A variant removes something that the rules still use.
  wrong: |
    extends: hearts
    remove: [phases.passing]
  right: |
    extends: hearts
    remove: [phases.passing, params.cards_passed]
    play: |
      run deal
      leader = p1
      repeat 13: run trick
reserved-word:
  says: A few words of the language, such as `from`, `to` and `of`, cannot name a variable.
  wrong: |
    play: |
      let to = p2
  right: |
    play: |
      let target = p2
sheet:
  says: A sheet cannot be read as items, or a column or a row of it is in doubt. The hint has the line that settles it.
  files:
    untitled.csv: |
      well,3
    cards.csv: |
      name,cost
      well,3
  wrong: |
    kinds: {card: {fields: {cost: int}, items: {from: untitled.csv}}}
  right: |
    kinds: {card: {fields: {cost: int}, items: {from: cards.csv}}}
    play: p1.coins = well.cost
stale-filter:
  says: A loop gives a turn to a player or an item that fitted its `where` at the start, and no longer does.
  wrong: |
    play: |
      for p in players where p.coins == 0:
        p chooses:
          give: next(p).coins += 1
  right: |
    play: |
      for p in players:
        if p.coins == 0:
          p chooses:
            give: next(p).coins += 1
surprising-power:
  says: A power does not work as it seems to, when its item leaves play, is copied, or acts in turn order. This is a warning or a note.
  wrong: |
    kinds:
      card:
        held_by: "[p for p in players where self in p.cards]"
        items: {urn: {effects: {"after smash(c)": if c == self then owner.coins += 5}}}
    state: {player: {coins: int, cards: {type: set of card, start: card}}}
    procedures: {smash(card c): remove c from p1.cards}
    play: smash(urn)
  right: |
    kinds:
      card:
        held_by: "[p for p in players where self in p.cards]"
        items: {urn: {effects: {after own smash: owner.coins += 5}}}
    state: {player: {coins: int, cards: {type: set of card, start: card}}}
    procedures: {smash(card c): remove c from p1.cards}
    play: smash(urn)
syntax:
  says: A line of an effect is not in a form that the language knows.
  wrong: |
    play: if p1.coins = 0 then p1.coins = 1
  right: |
    play: if p1.coins == 0 then p1.coins = 1
tab:
  says: A line is indented with a tab. Indent with spaces.
  wrong: "result:\n\tscore: player.coins\n"
  right: |
    result:
      score: player.coins
test-failed:
  says: A step of a rule test does not hold, or cannot be taken.
  command: test
  wrong: |
    rules: tic_tac_toe
    tests:
      a mark stays: {steps: [mark B2, expect B2.mark == p2]}
  right: |
    rules: tic_tac_toe
    tests:
      a mark stays: {steps: [mark B2, expect B2.mark == p1]}
unconnected-place:
  says: No link leads to a place of a graph. This is a warning.
  wrong: |
    board: {town: {graph: {port: [fort], fort: [], cave: []}}}
  right: |
    board: {town: {graph: {port: [fort], fort: [cave], cave: []}}}
unknown-hook:
  says: An effect waits for a phase, step, procedure, move or event that the rules do not have.
  wrong: |
    kinds:
      role: {held_by: p1, items: {banker: {effects: {after payday: owner.coins += 1}}}}
    phases: {income: p2.coins += 1}
    play: run income
  right: |
    kinds:
      role: {held_by: p1, items: {banker: {effects: {after income: owner.coins += 1}}}}
    phases: {income: p2.coins += 1}
    play: run income
unknown-key:
  says: A key does not belong where it stands. It may be misspelt, or indented too much or too little.
  wrong: |
    result: {scores: player.coins}
  right: |
    result: {score: player.coins}
unknown-name:
  says: Nothing is declared under this name.
  wrong: |
    play: p1.coin = 1
  right: |
    play: p1.coins = 1
unknown-place:
  says: A link of a graph leads to a place that has no line of its own.
  wrong: |
    board: {town: {graph: {port: [fort]}}}
  right: |
    board: {town: {graph: {port: [fort], fort: []}}}
unquoted-text:
  says: YAML gives a meaning of its own to a colon before a space, and to a bracket, `*` or `!` at the start. Put the effect under a `|`.
  wrong: |
    play: for p in players: p.coins += 1
  right: |
    play: |
      for p in players: p.coins += 1
unread-text:
  says: The text of an item has words that no phrase reads, or uses a phrase that has no meaning yet. With `unfinished` under its kind, this is a note.
  wrong: |
    phrases:
      Gain {int n} coins: owner.coins += n
    kinds: {card: {text_runs: on played, items: {mint: {text: Take 2 coins.}}}}
    play: trigger played on mint for p1
  right: |
    phrases:
      Gain|Take {int n} coins: owner.coins += n
    kinds: {card: {text_runs: on played, items: {mint: {text: Take 2 coins.}}}}
    play: trigger played on mint for p1
unused:
  says: Nothing uses a parameter, item, function, phase or file. This is a warning, except for a power that can never work.
  wrong: |
    params: {prize: 3}
  right: |
    params: {prize: 3}    # charon: ignore unused
wrong-shape:
  says: A key takes another sort of value, such as a number, a list, or keys of its own.
  wrong: |
    params: {prize: 2.5}
  right: |
    params: {prize: 25}
    play: p1.coins = prize / 10
wrong-type:
  says: A value of one type stands where another is needed. A condition must be true or false.
  wrong: |
    play: if p2.coins then p1.coins = 1
  right: |
    play: if p2.coins > 0 then p1.coins = 1
yaml:
  says: The file cannot be read as YAML, often for a bracket or a quote that is not closed.
  wrong: |
    name: "Gold rush
  right: |
    name: "Gold rush"
