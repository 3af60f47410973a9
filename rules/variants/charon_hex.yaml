# The same zones as hexagons: a zone has up to six roads, and a crossing touches three zones.
format: 1
extends: charon
name: Charon, on a hex map

board:
  zone:
    hex: {columns: 5, rows: 4}
