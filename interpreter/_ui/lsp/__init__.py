"""`charon lsp`: a server for the Language Server Protocol, on pygls.

`analysis`, `completion` and `card_text` work on the checker's results and know nothing of the protocol, so the
workbench's editor uses them too. `server` has the protocol's requests, `documents` its columns, and `lifecycle` its
start and its end.
"""
