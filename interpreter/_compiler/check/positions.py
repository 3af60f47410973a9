"""Finds the position in a list that an entry was read from. Of several equal entries, that is the one to remove."""

from ..._model import terms as t
from ..._model.terms import Local, Term

_MOST_DEFINITIONS_FOLLOWED = 200


class Positions:
    def __init__(self) -> None:
        self.values: dict[Local, Term] = {}
        """The term that a `let` or a call bound to each local."""
        self.sources: dict[Local, Term] = {}
        """The collection that each loop variable goes through."""

    def _definition(self, term: Term) -> Term:
        """Follows locals, conversions and calls back to the term that defines this one."""
        for _ in range(_MOST_DEFINITIONS_FOLLOWED):  # functions that call each other are reported, but still get here
            match term:
                case t.Widen() | t.Unwrap() | t.Convert():
                    term = term.inner
                case t.Read() if term.local in self.values and not term.local.changed:
                    term = self.values[term.local]
                case t.Call() if not term.function.modifiers:
                    self.values |= zip(term.function.params, term.args, strict=True)
                    term = term.function.body
                case t.LetIn():
                    self.values[term.local] = term.value
                    term = term.body
                case _:
                    break
        return term

    def _unfiltered(self, things: Term) -> Term:
        things = self._definition(things)
        return self._definition(kept.source) if (kept := t.as_filter(things)) else things

    def _is_part_of(self, things: Term, pile: Term) -> bool:
        return t.place_of(self._unfiltered(things)) is t.place_of(pile)

    def is_from_the_bottom(self, what: Term, pile: Term) -> bool:
        """Whether the entry is found from the bottom, as in `last(pile)` or a loop over `reversed(pile)`."""
        what = self._definition(what)
        if isinstance(what, t.Read) and what.local in self.sources:
            what = self._definition(self.sources[what.local])
        if isinstance(what, t.BuiltIn) and what.name == "last":
            return self._is_part_of(what.args[0], pile)
        what = self._unfiltered(what.args[0] if isinstance(what, t.BuiltIn) and what.name == "first" else what)
        return isinstance(what, t.BuiltIn) and what.name == "reversed" and self._is_part_of(what.args[0], pile)

    def position(self, what: Term, pile: Term) -> Term | None:
        """The position that the entry was read at, such as the `3` of `pile[3]`."""
        entry = self._definition(what)
        if not isinstance(entry, t.Entry) or not self._is_part_of(entry.left, pile):
            return None
        position = entry.right
        while isinstance(position, t.Read) and position.local.name and position.local not in what.free:
            if position.local not in self.values:
                return None
            position = self.values[position.local]
        # `let` keeps the position under an empty name, which stays in scope as long as the entry does.
        is_kept = isinstance(position, t.Read) and not position.local.name
        return position if is_kept or position.free <= what.free else None
