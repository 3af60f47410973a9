"""`items: {from: ...}`: a designer's own sheet as the items of a kind."""
