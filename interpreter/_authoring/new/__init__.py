"""`charon new`: writes a project from templates (`project`), and with `--cards` infers its rules from a spreadsheet.

The inference is heuristic, and asks (`questions`) where a guess could be wrong. `sheet_layout` finds the table, with
`sheet_tabs` and `sheet_header`. `sheet_deck` picks the rows that are cards, `sheet_guess` infers each column's type,
and `sheet_rules` and `sheet_text` write the YAML. `sheet_game` checks those rules, and drops columns until they pass.
"""
