"""The reference sheet: what the rules declare, with their own `doc` and `help` texts and no others."""

from ..._api import Game, rules_of, source_of
from ..._model import statements as s
from ..._model.types import BOOL
from ..table.faces import Data, faces_of
from ..table.looks import looks_of
from .components import copies_of, is_counted, kinds_in_the_box

_MOST_NAMED = 12


def _phases(block: s.Block, depth: int, seen: set[s.Routine]) -> list[tuple[int, str]]:
    """In the order in which they first run, each with its depth."""
    found: list[tuple[int, str]] = []
    for statement in s.statements_in(block):
        if isinstance(statement, s.Run) and (routine := statement.routine) not in seen:
            seen.add(routine)
            is_told = routine.role in ("phase", "step")
            found += [(depth, routine.name.rpartition(".")[2])] * is_told + _phases(routine.body, depth + is_told, seen)
    return found


class Reference:
    """`untold` lists what has no text yet."""

    def __init__(self, game: Game) -> None:
        self.game, self.rules, self.document = game, rules_of(game), source_of(game).document
        self.looks, self.untold = looks_of(self.rules), dict[str, list[str]]()

    def _text(self, group: str, name: str, text: str) -> str:
        if not text:
            self.untold.setdefault(group, []).append(name)
        return text

    def _components(self) -> list[list[str]]:
        rows = []
        for kind in kinds_in_the_box(self.game):
            copies, has_copies = copies_of(self.game, kind), is_counted(self.game, kind)
            names = [f"{n} " * has_copies + self.looks.label(kind.as_written, item) for item, n in copies.items()]
            which = ", ".join(names) if len(names) <= _MOST_NAMED else f"{len(names)} different"
            total = str(sum(copies.values())) if has_copies or faces_of(self.rules).has_faces(kind) else ""
            rows.append([self.rules.label(kind.name), total, which, kind.doc])
        return rows

    def _parameters(self) -> list[list[str]]:
        rows = []
        for name, param in self.rules.params.items():
            values = [("yes" if one else "no") if param.type == BOOL else str(one) for one in param.values.values()]
            rows.append([name.replace("_", " "), *values, param.doc])
        return rows

    def _powers(self) -> list[list[str]]:
        """Those of a large deck stand only on its cards."""
        rows, on_cards = [], kinds_in_the_box(self.game)
        designs = [kind.designs for kind in self.rules.kinds.values()]
        for name, kind in (pair for pair in self.rules.kinds.items() if pair[1] not in designs):
            declared = self.document.mapping("kinds").mapping(name).mapping("items")
            for at, item in enumerate(kind.as_written.items):
                label = self.looks.label(kind.as_written, at)
                has_a_power = any(key in declared.mapping(item.name) for key in ("effects", "modifies", "moves"))
                if has_a_power:
                    self._text("Powers", label, item.doc)
                is_a_card = kind in on_cards and bool(kind.fields)
                is_told = (
                    has_a_power and len(kind.as_written.items) <= 2 * _MOST_NAMED if is_a_card else not kind.topology
                )
                rows += [[label, item.doc]] * bool(item.doc and is_told)
        return rows

    def data(self) -> Data:
        rules, helps, parameters = self.rules, self.rules.display.help, self._parameters()
        phases = [
            [depth, rules.label(name), self._text("Phases", rules.label(name), helps.get(name, ""))]
            for depth, name in _phases(rules.play.body, 0, set())
        ]
        actions = [
            [rules.label(name), text]
            for name in dict.fromkeys(option.name for option in rules.options)
            if (text := self._text("Actions", rules.label(name), helps.get(name, "")))
        ]
        return {
            "doc": rules.doc,
            "credit": self.document.text("credit"),
            "components": self._components(),
            "counts": [str(count) for count in rules.players],
            "tables": [row for row in parameters if len(set(row[1:-1])) > 1],
            "numbers": [[row[0], row[1], row[-1]] for row in parameters if len(set(row[1:-1])) == 1],
            "phases": phases,
            "actions": actions,
            "powers": self._powers(),
            "untold": [[group, ", ".join(dict.fromkeys(names))] for group, names in self.untold.items()],
        }
