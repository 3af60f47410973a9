# On your turn you walk and douse, and then the wind spreads the fire. Hold out together until the rain comes.
format: 1
name: Wildfire
doc: A small co-operative game. Keep the valley's fires from flaring until the wind deck runs out.
credit: Written for this project, in the genre of Matt Leacock's Pandemic. We are not affiliated with him.
players: 1-4

params:
  actions: {default: 3, min: 1, doc: Actions in a turn}
  water: {default: 1, min: 1, doc: Flames put out by one dousing}
  gusts: {default: 2, min: 1, doc: Wind cards drawn after each turn}
  most_flames: {default: 2, min: 1, doc: A place with this many flames flares instead of taking another}
  flares_to_lose: {default: 6, min: 1}

board:
  place:
    graph:                                # a link runs both ways
      station: [village, orchard, bridge]
      village: [mill, meadow]
      orchard: [meadow, chapel]
      bridge: [mill, quarry]
      mill: [pinewood]
      meadow: [ridge]
      chapel: [ridge]
      quarry: [pinewood]
      pinewood: [summit]
      ridge: [summit]
      summit: []

kinds:
  role:
    held_by: "[p for p in players where p.role == self]"
    items:
      runner:
        doc: Has one more action.
        modifies: {actions: value + 1}
      pumper:
        doc: Puts out two flames at once.
        modifies: {water: value + 1}
      pilot:
        doc: May fly to any burning place.
        moves:
          action: |
            fly(x in place where x.flames > 0 and x != owner.at): owner.at = x
      lookout:
        doc: Before the wind blows, sees its top card and may put it at the bottom.
        effects:
          before blow: |
            if current == owner and any(wind):
              show first(wind)
              owner chooses:
                delay: move first(wind) from wind to wind
                accept

state:
  game:
    wind: {type: list of place, size: 40, seen_by: nobody}
    blown: bag of place
    flares: int
    current: optional player
  player:
    role: optional role
    at: {type: place, start: station}
  place: {flames: int}

play: |
  run setup
  loop:
    for current in players:
      run act
      run blow
      if not any(wind) then end game      # the rain comes

phases:
  setup:
    pick_roles: |
      for p in players:
        p chooses:
          become(r in role where not any(q.role == r for q in players)): p.role = r
    make_wind: |
      repeat 3: add place - [station] to wind
      shuffle wind
    first_fires: |
      repeat 6: gust()
  act: |
    let actions_left = current.actions
    while actions_left > 0:
      current chooses as action:
        walk(x in current.at.neighbours): current.at = x
        douse if current.at.flames > 0: current.at.flames = max(0, current.at.flames - current.water)
        rest: break
      actions_left -= 1
  blow: |
    repeat gusts:
      if any(wind) then gust()

procedures:
  gust: |
    draw x from wind
    add x to blown
    ignite(x)
  ignite(place start): |                  # a flare sets its neighbours alight; each place flares once in a chain
    let catching = [start]
    let flared: set of place = []
    while any(catching):
      draw x from catching
      if x.flames < most_flames then x.flames += 1
      else if x not in flared:
        add x to flared
        add x.neighbours to catching
        flares += 1
        if flares >= flares_to_lose then end game

invariants:
  no place holds too many flames: all(x.flames <= most_flames for x in place)

result:
  wins: flares < flares_to_lose
  score: count(blown) - flares            # how long the valley held out, and how well

strategies:
  nearest_fire:
    doc: Douses where it stands, or else heads for the worst fire nearby.
    douse: 100 * me.at.flames
    walk(x): max(0, [30 * y.flames * y.flames / (1 + distance(x, y)) for y in place])
    fly(x): 30 * x.flames * x.flames

display:
  guide:
    goal: You all win if the wind deck runs out before {flares_to_lose} places have flared.
    turn: |
      Take {actions} actions. Each is a walk to a linked place, or a dousing where you stand.
      Then {gusts} wind cards each add a flame to a place.
      A place that already has {most_flames} flames flares instead, and adds a flame to each of its neighbours.
  questions: {become: "Which role do you take?", delay: "Do you put this wind card at the bottom of the deck?"}
  sentences: {walk: "walk to {x}", fly: "fly to {x}"}
  labels: {at: place}
  help: {rest: End your turn., delay: Put it at the bottom., accept: Leave it on top.}
  hide: [current]
  symbols: {flames: ▲}
  positions:
    {station: [0, 2], village: [2, 2], orchard: [1, 4], bridge: [1, 0], mill: [3, 1], meadow: [3, 3],
     chapel: [4, 4], quarry: [4, 0], pinewood: [5, 1], ridge: [5, 3], summit: [6, 2]}
