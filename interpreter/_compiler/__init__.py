"""From a file to checked rules, and from those to a `Program`."""
