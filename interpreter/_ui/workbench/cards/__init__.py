"""The Cards tab. A *card* here is an item of any kind, and a change goes where its value lives.

- `catalogue`: the cards and their values, read from the merged document, so that it works while the rules have errors.
- `editor`: finds the place for a change, tries it, and keeps it only if the game then differs in just that value.
- `sheet_edits`: finds the cells for the unsaved changes to CSV files. `cells`: writes them.
- `listing`: what the page is sent.

A change to a rule file is an edit of its draft, like typing.
"""
