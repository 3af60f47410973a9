"""Tools for whoever writes rules: `diff`, `show`, `new` and `export`."""
