"""Where in a pile an entry was found. Of several equal entries, that is the one to take out."""

from .terms import Local, Term

_LONGEST_CHAIN = 200


class Positions:
    def __init__(self) -> None:
        self.values: dict[Local, Term] = {}
        """What each name was given by `let`, or by a call."""
        self.sources: dict[Local, Term] = {}
        """What each loop goes through."""

    def _meaning(self, term: Term) -> Term:
        """The term that gives this one its value, through names and functions."""
        for _ in range(_LONGEST_CHAIN):  # functions that call each other are reported, but still get here
            if term.op in ("same", "unwrap", "convert"):
                term = term.args[0]
            elif term.op == "local" and term.data in self.values and not term.data.changed:
                term = self.values[term.data]
            elif term.op == "call" and not term.data.modifiers:
                self.values |= zip(term.data.params, term.args, strict=True)
                term = term.data.body
            elif term.op == "let":
                self.values[term.data] = term.args[0]
                term = term.args[1]
            else:
                break
        return term

    def _is_part_of(self, things: Term, pile: Term) -> bool:
        things = self._meaning(things)
        if things.is_filter:
            things = self._meaning(things.args[0])
        return things.op == pile.op and things.data is pile.data

    def is_from_the_bottom(self, what: Term, pile: Term) -> bool:
        """As in `last(pile)`, `first(reversed(pile), 2)`, or a loop over `reversed(pile)`."""
        what = self._meaning(what)
        if what.op == "local" and what.data in self.sources:
            what = self._meaning(self.sources[what.data])
        if what.op == "last":
            return self._is_part_of(what.args[0], pile)
        if what.op == "first":
            what = self._meaning(what.args[0])
        if what.is_filter:
            what = self._meaning(what.args[0])
        return what.op == "reversed" and self._is_part_of(what.args[0], pile)

    def position(self, what: Term, pile: Term) -> Term | None:
        """The `3` of `pile[3]`."""
        entry = self._meaning(what)
        if entry.op != "entry" or not self._is_part_of(entry.args[0], pile):
            return None
        position = entry.args[1]
        while position.op == "local" and position.data.name and position.data not in what.free:
            if position.data not in self.values:
                return None
            position = self.values[position.data]
        # `let` keeps the position under an empty name, which stays in sight as long as the entry does.
        is_kept = position.op == "local" and not position.data.name
        return position if is_kept or position.free <= what.free else None
