"""`charon host`: one match at a time, played from several browsers.

Each link has a *recipient*: a seat such as `p2`, the watchers or the host. It is sent only what that recipient may see.

- `links`: the tokens.
- `hosted_match`: what guests add to a match: names, notes, clocks, taking back and resigning.
- `again`: the next game at the same links.
- `session`: the table of actions, and storing each change before it counts.
- `snapshots`: what each recipient's page is sent.
- `server`: the routes and their limits. None of them reaches the workbench.
- `summary`: the times and the notes, for the terminal.
"""
