# The buildings and cards of Charon Inc., included by charon.yaml.
# The names and costs are STAND-INS that we made up: type the real ones over them.
format: 1

kinds:
  building:                               # a building may have `effects`, `modifies` and `moves`, like an action area
    fields: {points: int}
    held_by: "[p for p in players where has_built(p, self)]"
    items:
      beacon: {points: 2}
      depot: {points: 3}
      greenhouse: {points: 4}
      habitat: {points: 5}
      workshop: {points: 6}
      refinery: {points: 7}
      laboratory: {points: 8}
      reactor: {points: 9}
      foundry: {points: 10}
      spaceport: {points: 11}
      headquarters: {points: 12}
  card:
    doc: The names and costs are stand-ins for the printed ones.
    fields: {building: building, cost: bag of gem}
    items:
      beacon_a: {building: beacon, cost: {yellow: 1, green: 1}}
      beacon_b: {building: beacon, cost: {green: 1, blue: 1}}
      beacon_c: {building: beacon, cost: {blue: 1, black: 1}}
      beacon_d: {building: beacon, cost: {black: 1, purple: 1}}
      beacon_e: {building: beacon, cost: {purple: 1, yellow: 1}}
      depot_a: {building: depot, cost: {yellow: 2, blue: 1}}
      depot_b: {building: depot, cost: {green: 2, black: 1}}
      depot_c: {building: depot, cost: {blue: 2, purple: 1}}
      depot_d: {building: depot, cost: {black: 2, yellow: 1}}
      depot_e: {building: depot, cost: {purple: 2, green: 1}}
      greenhouse_a: {building: greenhouse, cost: {yellow: 2, green: 1, black: 1}}
      greenhouse_b: {building: greenhouse, cost: {green: 2, blue: 1, purple: 1}}
      greenhouse_c: {building: greenhouse, cost: {blue: 2, black: 1, yellow: 1}}
      greenhouse_d: {building: greenhouse, cost: {black: 2, purple: 1, green: 1}}
      greenhouse_e: {building: greenhouse, cost: {purple: 2, yellow: 1, blue: 1}}
      habitat_a: {building: habitat, cost: {yellow: 3, purple: 1}}
      habitat_b: {building: habitat, cost: {green: 3, yellow: 1}}
      habitat_c: {building: habitat, cost: {blue: 3, green: 1}}
      habitat_d: {building: habitat, cost: {black: 3, blue: 1}}
      habitat_e: {building: habitat, cost: {purple: 3, black: 1}}
      workshop_a: {building: workshop, cost: {yellow: 2, green: 2, blue: 1}}
      workshop_b: {building: workshop, cost: {green: 2, blue: 2, black: 1}}
      workshop_c: {building: workshop, cost: {blue: 2, black: 2, purple: 1}}
      workshop_d: {building: workshop, cost: {black: 2, purple: 2, yellow: 1}}
      workshop_e: {building: workshop, cost: {purple: 2, yellow: 2, green: 1}}
      refinery_a: {building: refinery, cost: {yellow: 3, blue: 2, black: 1}}
      refinery_b: {building: refinery, cost: {green: 3, black: 2, purple: 1}}
      refinery_c: {building: refinery, cost: {blue: 3, purple: 2, yellow: 1}}
      refinery_d: {building: refinery, cost: {black: 3, yellow: 2, green: 1}}
      refinery_e: {building: refinery, cost: {purple: 3, green: 2, blue: 1}}
      laboratory_a: {building: laboratory, cost: {yellow: 4, black: 2}}
      laboratory_b: {building: laboratory, cost: {green: 4, purple: 2}}
      laboratory_c: {building: laboratory, cost: {blue: 4, yellow: 2}}
      laboratory_d: {building: laboratory, cost: {black: 4, green: 2}}
      laboratory_e: {building: laboratory, cost: {purple: 4, blue: 2}}
      reactor_a: {building: reactor, cost: {yellow: 3, green: 2, purple: 2}}
      reactor_b: {building: reactor, cost: {green: 3, blue: 2, yellow: 2}}
      reactor_c: {building: reactor, cost: {blue: 3, black: 2, green: 2}}
      reactor_d: {building: reactor, cost: {black: 3, purple: 2, blue: 2}}
      reactor_e: {building: reactor, cost: {purple: 3, yellow: 2, black: 2}}
      foundry_a: {building: foundry, cost: {yellow: 4, green: 3, black: 1}}
      foundry_b: {building: foundry, cost: {green: 4, blue: 3, purple: 1}}
      foundry_c: {building: foundry, cost: {blue: 4, black: 3, yellow: 1}}
      foundry_d: {building: foundry, cost: {black: 4, purple: 3, green: 1}}
      foundry_e: {building: foundry, cost: {purple: 4, yellow: 3, blue: 1}}
      spaceport_a: {building: spaceport, cost: {yellow: 4, blue: 3, purple: 2}}
      spaceport_b: {building: spaceport, cost: {green: 4, black: 3, yellow: 2}}
      spaceport_c: {building: spaceport, cost: {blue: 4, purple: 3, green: 2}}
      spaceport_d: {building: spaceport, cost: {black: 4, yellow: 3, blue: 2}}
      spaceport_e: {building: spaceport, cost: {purple: 4, green: 3, black: 2}}
      headquarters_a: {building: headquarters, cost: {yellow: 3, green: 2, blue: 2, black: 1, purple: 1}}
      headquarters_b: {building: headquarters, cost: {green: 3, blue: 2, black: 2, purple: 1, yellow: 1}}
      headquarters_c: {building: headquarters, cost: {blue: 3, black: 2, purple: 2, yellow: 1, green: 1}}
      headquarters_d: {building: headquarters, cost: {black: 3, purple: 2, yellow: 2, green: 1, blue: 1}}
      headquarters_e: {building: headquarters, cost: {purple: 3, yellow: 2, green: 2, blue: 1, black: 1}}
