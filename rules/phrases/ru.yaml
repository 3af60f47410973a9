# Русские слова, которые связывают фразы игры. Подключаются строкой `include: [phrases/ru]`.
# The Russian words that join a game's own phrases.
format: 1

inflections:                              # так же может изменяться любое другое слово; остальное пишется в `forms`
  карта: [карты, карте, карту, картой, карт, картам, картами, картах]
  фишка: [фишки, фишке, фишку, фишкой, фишек, фишкам, фишками, фишках]
  книга: [книги, книге, книгу, книгой, книг]
  жетон: [жетона, жетону, жетоном, жетоне, жетоны, жетонов, жетонам, жетонами, жетонах]
  игрок: [игрока, игроку, игроком, игроке, игроки, игроков]
  рубль: [рубля, рублю, рублём, рубле, рубли, рублей]
  слово: [слова, слову, словом, слове, слов]
  здание: [здания, зданию, зданием, здании, зданий]
  красный: [красного, красному, красным, красном, красная, красной, красную, красное, красные, красных, красными]
  синий: [синего, синему, синим, синем, синяя, синей, синюю, синее, синие, синих, синими]
  берёт: берут

joining_words:                            # пишутся как `phrases`; если подходят оба раздела, побеждает фраза игры
  # Числа
  один|одна|одно|одну|одного|одной: {int: 1}
  два|две|двух: {int: 2}
  три|трёх: {int: 3}
  четыре|четырёх: {int: 4}
  пять|пяти: {int: 5}
  шесть|шести: {int: 6}
  семь|семи: {int: 7}
  восемь|восьми: {int: 8}
  девять|девяти: {int: 9}
  десять|десяти: {int: 10}
  одиннадцать|одиннадцати: {int: 11}
  двенадцать|двенадцати: {int: 12}
  +{int n}: {int: n}
  -{int n}: {int: -n}
  число|количество {set s}: {int: count(s)}

  # Одно за другим
  "{effect a} и (затем) {effect b} | {effect a}, (а) затем|потом {effect b} | {effect a}, {effect b} | {effect a}; {effect b}": do a; do b
  "{effect a}. Затем|Потом {effect b}": do a; do b
  также|сразу|немедленно {effect e}: do e

  # Несколько раз
  "{effect e} дважды | дважды {effect e}": "repeat 2: do e"
  "{effect e} {int n} раз(а)": "repeat n: do e"
  "{effect e} за каждый {set s} | за каждый {set s} {effect e}": "for it in s: do e"

  # Кто это делает
  вы {effect e}: do e for you
  он|она|они {effect e}: do e for they
  каждый игрок {effect e} | все игроки {effect e}: |
    for p in starting_with(owner, players): try: do e for p
  каждый другой игрок {effect e} | каждый соперник|противник {effect e} | (все) остальные|другие игроки {effect e}: |
    for p in starting_with(owner, players) - [owner]: try: do e for p

  # Условия
  если {bool c}, (то) {effect e} | {effect e}, если {bool c}: if c then do e
  если {bool c}, (то) {effect a}. Иначе {effect b} | если {bool c}, (то) {effect a}. Если нет, (то) {effect b}: |
    if c then do a else do b
  "{bool a} и {bool b}": {bool: a and b}
  "{bool a} или {bool b}": {bool: a or b}

  # Выбор. Предлагается только то, что можно сделать.
  "{effect a} или {effect b} | либо {effect a}, либо {effect b} | выберите одно: {effect a} или {effect b}": |
    try:
      owner chooses:
        a: try: do a
        b: try: do b
  "{effect a}, {effect b} или {effect c} | выберите одно: {effect a}, {effect b} или {effect c}": |
    try:
      owner chooses:
        a: try: do a
        b: try: do b
        c: try: do c
  можете|может|могут|можно {effect e}: "owner may: do e"
  можете|может|могут|можно {effect a}, чтобы {effect b}: |
    owner may: do a
    if did then do b
  можете|может|могут|можно {effect a}. Если (вы|он|они) (это) сделал(и) (это), (то) {effect b}: |
    owner may: do a
    if did then do b
  можете|может|могут|можно {effect a}. Если (вы|он|они) (этого) не сделал(и) (этого), (то) {effect b}: |
    owner may: do a
    if not did then do b
  можете|может|могут|можно {effect a}. Если (вы|он|они) (это) сделал(и) (это), (то) {effect b}. Иначе {effect c}: |
    owner may: do a
    if did then do b else do c

  # То, что может не получиться
  "{effect e}, если можете|возможно": "try: do e"
  "{effect a}. Если (вы) (это) сделали (это), (то) {effect b} | {effect a}, чтобы {effect b}": |
    try: do a
    if did then do b
  "{effect a}. Если (вы) не можете, (то) {effect b}": |
    try: do a
    if not did then do b

  # Ограничения, отложенные и временные действия. Период — это фаза, шаг или процедура, по имени или по подписи.
  игра: {period: game}
  (один) раз за|в {period t}, {effect e} | {effect e} (один) раз за|в {period t}: "once per t: do e"
  до {int n} раз за|в {period t}, {effect e} | {effect e} до {int n} раз за|в {period t}: "up to n times per t: do e"
  в конце этого|этой {period t}, {effect e} | {effect e} в конце (этого|этой) {period t}: "at end of t: do e"
  в начале следующего {period t}, {effect e} | {effect e} в начале следующего {period t}: "at start of t: do e"
  до конца (этого|этой) {period t}, {effect e} | {effect e} до конца (этого|этой) {period t}: "until end of t: do e"
