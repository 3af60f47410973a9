"""`charon print`: a prototype to cut out, from the same faces and boards as the table has."""
