"""Shows any game from its declarations alone, as `text` or as data for a page or a printer (`svg`).

All of it starts from what one viewer may know: a `Scene` of the present, and the events of that viewer's history.
"""
