"""`charon serve`: a match beside an editor for its rules. A change of the rules replays the match as far as it fits.

- `server`: the routes, and the guard that keeps other sites out. `actions`: all that the page can ask for.
- `workbench`: the state that the actions change, and the snapshot of it that the page is sent.
- `match`: stepping back and forward, and who is at the screen. `seating`: who may take a seat. `records`: saved games.
- `workspace`: the rules as they stand, with the values that are set. `folder`: their files. `draft`: the revisions and
  conflicts of one file. `merging`: a three-way merge.
- `cards`: the Cards tab. `row_edits`: its unsaved changes to CSV files. `saving`: Save. `yaml_edit` and `raw_text`:
  changing a file, and nothing else in it.
- `persistence`: the state file that outlives a restart. `recovery`: what goes into it, and how that comes back.
- `lab`: the study that is running. `studies`: those that are kept.
- `why`, `completion`, `forms`: explanations, the editor's help, and the forms for values.
"""
