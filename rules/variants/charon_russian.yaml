# «Харон» по-русски, со свойствами зданий. Свойства придуманы нами: в изданной игре их нет.
# A Russian edition of charon_powers. It plays the same game, move for move.
format: 1
extends: charon
name: Харон, со свойствами зданий
doc: Занимайте шахты на спутнике Плутона и превращайте кристаллы в здания.
credit: Авторы игры — Emanuele Ornella и Fred Binkitani. Этот проект с ними не связан.
include: [phrases/ru]
remove: [display.counters, display.notices]   # their keys are English words

params:
  rounds: {doc: Раундов в партии}
  flags_placed: {doc: Сколько флагов игрок ставит на поле за раунд}
  trade_rate: {doc: Сколько кристаллов отдают за один}
  gem_limit: {doc: Сколько кристаллов остаётся между раундами}
  clear_gems: {doc: Прозрачных кристаллов в хранилище в начале игры}
  starting_cards: {doc: Карт у игрока в начале игры}
  cards_per_round: {doc: Сколько карт игрок получает между раундами}
  row_builds: {doc: Сколько карт игрок может построить из общего ряда за раунд}
  bag_per_color: {doc: Сколько кристаллов каждого цвета добавляют в мешок}
  action_capacity: {doc: "Наибольшее число флагов, при котором действие ещё работает"}

phrases:
  # Когда и кто
  При постройке {effect e}: do e
  После добычи {effect e}: {effects: {after mine: do e}}
  Каждый соперник {effect e}: "for p in order where p != owner: do e for p"
  # Что происходит
  возьмите|берёт {int n} {gem g} кристалл(а|ов): take_gems(owner, g, n)
  возьмите|берёт {gem g} кристалл: take_gems(owner, g, 1)
  возьмите|берёт {int n} прозрачный кристалл(а|ов) из хранилища: take_gems(owner, clear, n)
  возьмите|берёт {int n} карт(у|ы): deal min(n, count(deck)) from deck to owner.hand
  отдаёт вам {int n} кристалл(а|ов) по своему выбору: |
    repeat min(n, count(owner.gems)):
      owner chooses:
        pay(g in owner.gems): move g from owner.gems to you.gems
  Во время строительства можно сбрасывать карты и брать по {int n} кристаллу за каждую:
    moves:
      build_turn: |
        study(secret c in owner.hand, g in colors):
          move c from owner.hand to discard
          add n of g to owner.gems
  # Что действует всегда
  При ничьей в зоне, где есть ваш флаг, считайте на {int n} дорог(у|и) больше:
    modifies: {tie_break: "value + n if flags_at(p, z) > 0 else value"}
  Оставляйте между раундами на {int n} кристалл(а|ов) больше: {modifies: {gem_limit: value + n}}
  Карты стоят на {int n} {gem color} кристалл(а|ов) меньше: {modifies: {price: "max(0, value - n) if g == color else value"}}
  Отдавайте при обмене на {int n} кристалл(а|ов) меньше, но не меньше {int least}:
    modifies: {trade_rate: "max(value - n, min(value, least))"}
  В каждом раунде стройте из общего ряда на {int n} карт(у|ы) больше: {modifies: {row_builds: value + n}}
  В конце игры каждое ваше здание приносит на {int n} очко|очка|очков больше:
    modifies: {points: value + n * count(owner.built)}

kinds:
  gem:
    items:
      yellow: {label: жёлтый}
      green: {label: зелёный}
      blue: {label: синий}
      black: {label: чёрный}
      purple: {label: фиолетовый}
      clear: {label: прозрачный}
  area:
    items:
      stolen_intelligence:
        label: Разведка
        doc: После заявок переставьте свой флаг на свободное место, которое не касается зон с тремя шахтами.
      rare_mineral: {label: Редкий минерал, doc: После добычи возьмите прозрачный кристалл из хранилища.}
      engineering: {label: Инженеры, doc: После добычи возьмите карту из сброса или из общего ряда.}
      synchrotron: {label: Синхротрон, doc: Раз в раунд превратите сколько угодно кристаллов одного цвета в другой.}
      warehouse: {label: Ангар, doc: Меняйте два кристалла на один и оставляйте шесть.}
  building:
    text_runs: on built
    items:                                # текст карты и есть её правило
      beacon: {label: Маяк, text: "При ничьей в зоне, где есть ваш флаг, считайте на одну дорогу больше."}
      depot: {label: Склад, text: "Оставляйте между раундами на два кристалла больше."}
      greenhouse: {label: Теплица, text: "После добычи возьмите зелёный кристалл."}
      habitat: {label: Общежитие, text: "При постройке возьмите одну карту."}
      workshop: {label: Мастерская, text: "Карты стоят на один жёлтый кристалл меньше."}
      refinery: {label: Завод, text: "Отдавайте при обмене на один кристалл меньше, но не меньше двух."}
      laboratory: {label: Лаборатория, text: "Во время строительства можно сбрасывать карты и брать по 1 кристаллу за каждую."}
      reactor: {label: Реактор, text: "При постройке возьмите один прозрачный кристалл из хранилища."}
      foundry: {label: Литейная, text: "В каждом раунде стройте из общего ряда на одну карту больше."}
      spaceport: {label: Космодром, text: "При постройке каждый соперник отдаёт вам один кристалл по своему выбору."}
      headquarters: {label: Штаб, text: "В конце игры каждое ваше здание приносит на одно очко больше."}
  card:
    doc: Названия и цены условные, на изданных картах они другие.
    items:
      beacon_a: {label: Маяк А}
      beacon_b: {label: Маяк Б}
      beacon_c: {label: Маяк В}
      beacon_d: {label: Маяк Г}
      beacon_e: {label: Маяк Д}
      depot_a: {label: Склад А}
      depot_b: {label: Склад Б}
      depot_c: {label: Склад В}
      depot_d: {label: Склад Г}
      depot_e: {label: Склад Д}
      greenhouse_a: {label: Теплица А}
      greenhouse_b: {label: Теплица Б}
      greenhouse_c: {label: Теплица В}
      greenhouse_d: {label: Теплица Г}
      greenhouse_e: {label: Теплица Д}
      habitat_a: {label: Общежитие А}
      habitat_b: {label: Общежитие Б}
      habitat_c: {label: Общежитие В}
      habitat_d: {label: Общежитие Г}
      habitat_e: {label: Общежитие Д}
      workshop_a: {label: Мастерская А}
      workshop_b: {label: Мастерская Б}
      workshop_c: {label: Мастерская В}
      workshop_d: {label: Мастерская Г}
      workshop_e: {label: Мастерская Д}
      refinery_a: {label: Завод А}
      refinery_b: {label: Завод Б}
      refinery_c: {label: Завод В}
      refinery_d: {label: Завод Г}
      refinery_e: {label: Завод Д}
      laboratory_a: {label: Лаборатория А}
      laboratory_b: {label: Лаборатория Б}
      laboratory_c: {label: Лаборатория В}
      laboratory_d: {label: Лаборатория Г}
      laboratory_e: {label: Лаборатория Д}
      reactor_a: {label: Реактор А}
      reactor_b: {label: Реактор Б}
      reactor_c: {label: Реактор В}
      reactor_d: {label: Реактор Г}
      reactor_e: {label: Реактор Д}
      foundry_a: {label: Литейная А}
      foundry_b: {label: Литейная Б}
      foundry_c: {label: Литейная В}
      foundry_d: {label: Литейная Г}
      foundry_e: {label: Литейная Д}
      spaceport_a: {label: Космодром А}
      spaceport_b: {label: Космодром Б}
      spaceport_c: {label: Космодром В}
      spaceport_d: {label: Космодром Г}
      spaceport_e: {label: Космодром Д}
      headquarters_a: {label: Штаб А}
      headquarters_b: {label: Штаб Б}
      headquarters_c: {label: Штаб В}
      headquarters_d: {label: Штаб Г}
      headquarters_e: {label: Штаб Д}

add:
  procedures:
    take_gems(player p, gem g, int n): |
      if g == clear then move min(n, vault[clear]) of clear from vault to p.gems else add n of g to p.gems

display:
  guide:
    goal: "Наберите больше всех очков за здания. Раундов в партии: {rounds}. Каждое здание можно построить только один раз."
    turn: |
      Предложение: каждый втайне кладёт одну карту с руки в общий ряд.
      Заявки: на каждом действии стоит ваш флаг. Игроки по очереди переносят флаги на поле, каждый по {flags_placed}.
      Действия: оставшийся флаг даёт вам это действие на раунд, если там осталось не слишком много флагов.
      Добыча: кристаллы зоны получает тот, у кого больше флагов в ней и вокруг неё. При ничьей решает центр, затем дороги.
      Строительство: платите кристаллы за карты с руки или из общего ряда (не больше {row_builds}). Прозрачный заменяет любой цвет.
      В конце раунда сбросьте лишние кристаллы: обычно оставить можно {gem_limit}.
  sentences:
    lift: "снять флаг: {a}"
    place: "поставить флаг: {s}"
    steal: "переставить флаг: {old}"
    trade: выменять {g} кристалл
    swap: "превратить {a} в {b}: {n} шт."
  questions:
    offer: Какую карту вы кладёте в общий ряд?
    lift: От какого действия вы откажетесь, чтобы снять с него флаг?
    steal: "Разведка: переставите свой флаг?"
    take: "Инженеры: возьмёте карту?"
    give: Какой кристалл вы отдаёте за {g}?
    drop: У вас слишком много кристаллов. Какой сбросите?
    pay: Какой кристалл вы отдаёте сопернику?
  counters:
    курс обмена: player.trade_rate
    можно хранить: player.gem_limit
    действий при таких флагах: count(a in player.home where count(p in players where a in p.home) <= action_capacity)
    кристаллов при таких флагах: |
      sum(count(z.stock) for z in zone where sole_best(p in players by (flags_at(p, z), tie_break(p, z))) == player)
  notices: {Это последний раунд.: round == rounds}
  labels: {
    setup: подготовка, draw_order: очерёдность, put_out_pieces: фишки, first_refill: кристаллы, make_piles: колода,
    first_deal: раздача, first_offer: предложение, claim: заявки, place_flags: флаги, award_actions: действия,
    mine: добыча, collect: сбор, reorder: новая очерёдность, by_gems: по кристаллам, construct: строительство,
    turns: строительство, build_turn: строительство, prepare: между раундами, drop_gems: лишние кристаллы,
    clear_row: сброс ряда, next_deal: раздача, next_offer: предложение, return_flags: возврат флагов, next_refill: кристаллы,
    round: раунд, order: очерёдность, bag: мешок, vault: хранилище, deck: колода, discard: сброс, row: общий ряд,
    home: флаги на действиях, gems: кристаллы, hand: рука, built: здания, stock: кристаллы, flag: флаг, winners: владельцы,
    cost: цена, points: очки, building: здание, mines: шахты,
    lift: снять флаг, place: поставить флаг, steal: переставить флаг, pass: пропустить, take: взять, offer: предложить,
    build: построить, trade: обменять, give: отдать, swap: превратить, drop: сбросить, done: закончить ход,
    study: сбросить за кристалл, pay: отдать сопернику,
  }
  help:
    lift: Снимите свой флаг с одного из действий. Последний оставшийся флаг даёт вам это действие.
    place: Поставьте флаг на свободное место. Кристаллы зоны берёт тот, у кого вокруг неё больше флагов.
    offer: Втайне выберите карту для общего ряда.
    build: Заплатите цену карты и получите её очки.
    trade: Отдайте несколько кристаллов за один кристалл этого цвета.
    steal: Снимите свой флаг с поля и поставьте его на свободное место, не касающееся зон с тремя шахтами.
    take: Карта идёт вам в руку. Если такое здание вы уже построили, построить её нельзя.
    pass: Отказаться от этого действия.
    swap: Превратите кристаллы одного цвета в столько же кристаллов другого.
    study: Сбросьте карту с руки и возьмите кристалл этого цвета.
    pay: Отдайте этот кристалл владельцу космодрома.
    done: Закончить ход.
