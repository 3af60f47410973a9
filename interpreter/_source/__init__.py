"""The reader: from rule files and sheets to one document, whose every node keeps its file, line and column.

`read/` turns bytes into YAML nodes or rows, `sheets/` turns rows into items, and `merge/` joins a game's files and
variants. `schema` validates the result against a JSON Schema. `parse/` turns each effect's text into a syntax tree when
the checker asks for it, and `phrases/` turns the text on a card into such effects.
"""
