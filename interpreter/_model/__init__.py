"""What checked rules are: types, terms, statements, and the `Rules` that hold them."""
