"""Merges a game's includes, sheets and variants into one document.

`document` is the entry point, and `files` decides which files the rules may read. A variant is an overlay, which
`variants` applies to its base key by key, as `paths` prescribes for each place in the document.
"""
