"""`check` and `test`: finding mistakes, and reporting them."""
