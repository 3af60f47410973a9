# The English words that join a game's own phrases. Bring them in with `include: [phrases/en]`.
# For another language, copy this file and translate the words on the left.
format: 1

inflections:                              # any other word may change as these do
  card: cards
  box: boxes
  berry: berries
  wolf: wolves
  a: an

joining_words:                            # written like `phrases`, which win where both fit
  # Numbers
  one|a|an: {int: 1}
  two: {int: 2}
  three: {int: 3}
  four: {int: 4}
  five: {int: 5}
  six: {int: 6}
  seven: {int: 7}
  eight: {int: 8}
  nine: {int: 9}
  ten: {int: 10}
  eleven: {int: 11}
  twelve: {int: 12}
  +{int n}: {int: n}
  -{int n}: {int: -n}
  the number of {set s}: {int: count(s)}

  # One thing after another
  "{effect a} and (then) {effect b} | {effect a}, then {effect b} | {effect a}, {effect b} | {effect a}; {effect b}": do a; do b
  "{effect a}. Then {effect b}": do a; do b
  also|immediately {effect e}: do e

  # More than once
  "{effect e} twice": "repeat 2: do e"
  "{effect e} {int n} times": "repeat n: do e"
  "{effect e} for each|every {set s} | {effect e} per {set s} | for each {set s}, {effect e}": "for it in s: do e"

  # Who does it
  you {effect e}: do e for you
  they {effect e} | that player {effect e}: do e for they
  each|every player {effect e} | all players {effect e} | everyone {effect e}: |
    for p in starting_with(owner, players): try: do e for p
  each|every other player {effect e} | all other players {effect e} | each opponent {effect e}: |
    for p in starting_with(owner, players) - [owner]: try: do e for p

  # Conditions
  if {bool c}, {effect e} | {effect e} if {bool c}: if c then do e
  unless {bool c}, {effect e} | {effect e} unless {bool c}: if not c then do e
  if {bool c}, {effect a}. Otherwise, {effect b} | if {bool c}, {effect a}. If not, {effect b}: if c then do a else do b
  "{bool a} and {bool b}": {bool: a and b}
  "{bool a} or {bool b}": {bool: a or b}

  # Choices. Only what can be done is offered.
  "{effect a} or {effect b} | either {effect a} or {effect b} | choose one: {effect a} or {effect b}": |
    try:
      owner chooses:
        a: try: do a
        b: try: do b
  "{effect a}, {effect b} or {effect c} | choose one: {effect a}, {effect b} or {effect c}": |
    try:
      owner chooses:
        a: try: do a
        b: try: do b
        c: try: do c
  may {effect e}: "owner may: do e"
  may {effect a}. If you|they do, {effect b} | may {effect a} to {effect b}: |
    owner may: do a
    if did then do b
  may {effect a}. If you|they don't, {effect b} | may {effect a}. If you|they do not, {effect b}: |
    owner may: do a
    if not did then do b
  may {effect a}. If you|they do, {effect b}. Otherwise, {effect c} | may {effect a}. If you|they do, {effect b}. If you|they don't, {effect c}: |
    owner may: do a
    if did then do b else do c

  # What may turn out not to be possible
  "{effect e} if able|possible|available | {effect e} if you can": "try: do e"
  "{effect a}. If you do, {effect b} | {effect a} to {effect b}": |
    try: do a
    if did then do b
  "{effect a}. If you can't|cannot, {effect b}": |
    try: do a
    if not did then do b

  # Limits, and what waits or lasts. A period is a phase, a step or a procedure of the game.
  once per|a|each {period t}, {effect e} | {effect e} once per|a|each {period t}: "once per t: do e"
  (up to) twice per|a|each {period t}, {effect e}: "up to 2 times per t: do e"
  (up to) {int n} times per|a|each {period t}, {effect e} | {effect e} up to {int n} times per|a|each {period t}: |
    up to n times per t: do e
  at (the) end of this {period t}, {effect e} | {effect e} at (the) end of this|the {period t}: "at end of t: do e"
  at (the) start of the next {period t}, {effect e} | {effect e} at (the) start of the next {period t}: "at start of t: do e"
  until (the) end of (this|the) {period t}, {effect e} | {effect e} until (the) end of (this|the) {period t}: |
    until end of t: do e
