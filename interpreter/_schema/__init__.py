"""Stage 3: the shape of a document, checked against the JSON Schema."""
