"""The intermediate representation: what lowering writes and the engines run."""
