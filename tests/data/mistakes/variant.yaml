extends: charon
params:
  trade_rat: 2                                          # error: nothing-to-change at trade_rat
kinds:
  building:
    items:
      depot: {modifies: {gem_limit: valeu + 2}}         # error: unknown-name at valeu
      deopt: {points: 4}                                # error: nothing-to-change at deopt
phases:
  mine:
    colect: vault = []                                  # error: nothing-to-change at colect
add:
  params: {rounds: 2}                                   # error: duplicate at rounds
  phases:
    mine:
      extra: {after: collekt, do: browsing = none}      # error: unknown-name at collekt
remove: [kinds.area.items.warehose]                     # error: nothing-to-change at warehose
