"""Applies a variant to its base: first `remove`, then `add`, then the changes."""

import re

from ..._base.diagnostics import Report
from ..._base.source import Span
from ..._base.wording import suggest
from ..read.nodes import Mapping, Node, Scalar, Sequence, as_mapping, is_empty, scalars, walk
from .lost_items import report_lost, report_stripped
from .paths import PHRASE_SECTIONS, KeyPath, bare, declares, is_whole_value, key_name, matching_key, player_counts

_TOPOLOGIES = ("grid", "hex", "track", "graph", "sites", "tiles", "parts")
_DESCRIPTIONS = (("name",), ("doc",), ("credit",), ("format",))


class Variant:
    """Applies one variant to a document. `touched` lists the places that it changed."""

    def __init__(self, report: Report) -> None:
        self.report = report
        self.touched: dict[KeyPath, Span] = {}
        self.replaced: dict[str, Mapping] = {}
        """For each kind that it gives a sheet, the items that the base had."""

    def apply(self, base: Mapping, variant: Mapping) -> None:
        for section in ("strategies", "display"):
            self.report.inherited |= {node.span for node in walk(base.mapping(section))}
        removals = variant.pop("remove")
        additions = variant.pop("add")
        if removals and not is_empty(removals) and len(scalars(removals)) < _length(removals):
            self.report.error(
                "wrong-shape", removals.span, "`remove` takes a list of paths", "Write `[params.rounds]`."
            )
        for path in scalars(removals):
            self.remove(base, path)
        if isinstance(additions, Mapping):
            self.add(base, additions, ())
        elif additions and not is_empty(additions):
            hint = "Under `add`, write new things as the base would: `params:`, `kinds:`, `phases:`."
            self.report.error("wrong-shape", additions.span, "`add` takes sections of a rule file", hint)
        self.change(base, variant, ())

    def change(self, base: Mapping, changes: Mapping, path: KeyPath) -> None:
        for key, new in changes:
            name = matching_key(base, key.text, path)
            here = (*path, key_name(name or key.text, path))
            noun = declares(path)
            if name is None and noun:
                hint = f"To bring in a new {noun}, write it under `add:`."
                message = f"the base game has no {noun} called `{bare(key.text)}`"
                self.report.error(
                    "nothing-to-change", key.span, message, suggest(here[-1], map(bare, base.entries), hint)
                )
                self.report.excused.add(here[-1])
            elif name is None:
                if len(path) == 2 and path[0] == "board" and key.text in _TOPOLOGIES:
                    for topology in _TOPOLOGIES:
                        base.pop(topology)
                fresh: Node = new
                if isinstance(new, Mapping) and not is_whole_value(here) and "from" not in new:
                    self.change(fresh := Mapping(new.span), new, here)
                else:
                    self.touched[here] = key.span
                base.put(key, fresh)
            else:
                old_key, old = base.entries[name]
                if noun:
                    self.report.overrides.append((key.span, old_key.span))
                _replace_entry(base, name, key if "(" in key.text else old_key, self.changed(old, new, key, here))

    def changed(self, old: Node, new: Node, key: Scalar, path: KeyPath) -> Node:
        if is_empty(new) and (isinstance(old, Mapping) or path[0] in ("phases", "procedures", "play")):
            if len(path) > 1 or path == ("play",):
                hint = f"Write what changes under it, or take it away with `remove: [{'.'.join(path)}]`."
                self.report.error("nothing-to-change", key.span, f"nothing is written under `{key.text}`", hint)
            return old
        if len(path) == 1 and declares(path) and isinstance(old, Mapping) and not isinstance(new, Mapping):
            hint = "Write `name: value` on each line, with a space after the colon and no dash in front."
            self.report.error("wrong-shape", new.span, f"`{key.text}` takes names with values", hint)
            return old
        if short_key := _short_form_key(path):
            old = _long_form(old, short_key)
            new = _long_form(new, short_key)
            if path[0] == "params" and "default" in new and "by_players" not in new:
                old.pop("by_players")
                self.touched[(*path, "by_players")] = key.span
        if declares(path) == "item":
            old = self.changed_items(as_mapping(old), new, key, path[1])
        if isinstance(new, Mapping) and is_empty(old):
            old = Mapping(new.span)
        if old is new or not (isinstance(old, Mapping) and isinstance(new, Mapping)) or is_whole_value(path):
            if isinstance(new, Mapping) and declares(path) == "step":
                message = f"the phase `{key.text}` has no named steps"
                self.report.error("nothing-to-change", key.span, message, "Replace it whole, or `add` a step to it.")
                return old
            if path not in _DESCRIPTIONS:
                self.touched[path] = key.span
            return new
        if path[-1] == "by_players":
            return self.changed_table(old, new, path)
        self.change(old, new, path)
        return old

    def changed_items(self, old: Mapping, new: Node, key: Scalar, kind: str) -> Node:
        """Gives what the new items are merged into. A sheet or a list takes the place of the old ones."""
        if isinstance(new, Mapping) and "from" in new:
            self.replaced[kind] = old
            return new
        if isinstance(new, Sequence):
            report_lost(kind, old, as_mapping(new), key.span, self.report)
            report_stripped(kind, old, as_mapping(new), key.span, self.report)
        return old

    def changed_table(self, old: Mapping, new: Mapping, path: KeyPath) -> Mapping:
        """A row replaces the player counts that it names, even inside a wider row of the base."""
        replaced = {count: key.span for key, _ in new for count in player_counts(key.text) or ()}
        self.touched |= {(*path, str(count)): span for count, span in replaced.items()}
        table = Mapping(new.span)
        for key, value in old:
            counts = player_counts(key.text) or ()
            if replaced.keys().isdisjoint(counts):
                table.put(key, value)
            else:
                for count in sorted(set(counts) - set(replaced)):
                    table.put(Scalar(str(count), key.span), value)
        table.entries |= new.entries
        return table

    def add(self, base: Mapping, additions: Mapping, path: KeyPath) -> None:
        for key, new in additions:
            name = matching_key(base, key.text, path)
            here = (*path, key_name(key.text, path))
            if name is None:
                self.insert(base, key, new, path)
                continue
            old_key, old = base.entries[name]
            if declares(here) == "item" or is_empty(old):
                old = as_mapping(old)
                new = new if isinstance(new, Scalar) else as_mapping(new)
            elif declares(here) == "step" and isinstance(old, Scalar):
                old = _long_form(old, name)
            if (
                isinstance(old, Mapping)
                and isinstance(new, Mapping)
                and not (_short_form_key(here) or path in PHRASE_SECTIONS)
            ):
                self.add(old, new, here)
            elif isinstance(old, Sequence) and isinstance(new, Sequence):
                old.items += new.items
            elif path[-1:] == ("moves",) and isinstance(new, Scalar):
                old = Sequence([*scalars(old), new], new.span)
            else:
                hint = "To change it, write it outside `add:`."
                also = [(old_key.span, "declared here")]
                self.report.error("duplicate", key.span, f"the base game already has `{here[-1]}`", hint, also)
            base.put(old_key, old)

    def insert(self, base: Mapping, key: Scalar, new: Node, path: KeyPath) -> None:
        noun = declares(path)
        here = (*path, bare(key.text))
        if isinstance(new, Mapping) and (noun in (None, "phase") or path == ("kinds",) and "items" not in new):
            if noun == "phase" and any(isinstance(step, Mapping) and "do" in step for _, step in new):
                self.report.unknown(
                    "unknown-name", key.span, key.text, f"no phase is called `{key.text}`", base.entries
                )
                return
            self.add(fresh := Mapping(new.span), new, here)
            base.put(key, fresh)
            return
        self.touched[here] = key.span
        entries = list(base.entries.items())
        index = len(entries)
        if noun in ("step", "item") and isinstance(new, Mapping):
            for side in ("before", "after"):
                if neighbour := new.scalar(side):
                    new.pop(side)
                    if neighbour.text in base:
                        index = list(base.entries).index(neighbour.text)
                        if side == "after":
                            index += 1
                    else:
                        message = f"there is no {noun} called `{neighbour.text}` here"
                        self.report.unknown("unknown-name", neighbour.span, neighbour.text, message, base.entries)
            if noun == "step":
                for other, _ in new:
                    if other.text != "do":
                        message = f"a new step has no key `{other.text}`"
                        self.report.unknown("unknown-key", other.span, other.text, message, ("do", "before", "after"))
                new = new.get("do") or Scalar("", key.span)
        entries.insert(index, (key.text, (key, new)))
        base.entries = dict(entries)

    def remove(self, base: Mapping, path: Scalar) -> None:
        keys = path.text.strip().split(".")
        if len(keys) == 2 and keys[0] == "moves" and keys[1] not in base.mapping("moves"):
            self.remove_move(base, path, keys[1])
            return
        node: Node = base
        start = 0
        for depth, key in enumerate(keys):
            holder = as_mapping(node)
            name = matching_key(holder, key, tuple(keys[:depth])) or ".".join(keys[depth:])
            if name not in holder:
                message = f"there is no `{key}` {f'in `{path.text[: start - 1]}` ' if depth else ''}to remove"
                hint = suggest(key, map(bare, holder.entries))
                self.report.error("nothing-to-change", path.part(start, start + len(key)), message, hint)
                return
            gone = holder.entries[name][1]
            if depth == len(keys) - 1 or name != matching_key(holder, key, tuple(keys[:depth])):
                holder.pop(name)
                if isinstance(node, Sequence):
                    node.items = [item for item in node.items if not (isinstance(item, Scalar) and item.text == name)]
                self.note_removal(path, tuple(keys))
                self.remove_values(base, tuple(keys))
                return
            node = gone
            start = start + len(key) + 1

    def note_removal(self, path: Scalar, keys: KeyPath) -> None:
        self.touched[keys] = path.span
        self.report.removed[keys[-1]] = path.span

    def remove_values(self, base: Mapping, keys: KeyPath) -> None:
        """A field takes its values with it, and a place its links."""
        match keys:
            case (section, kind, "fields", field):
                declaration = base.mapping(section).mapping(kind)
                declaration.mapping("maps").pop(field)
                for _, item in declaration.mapping("items"):
                    as_mapping(item).pop(field)
            case ("board", kind, "graph", place):
                for _, links in base.mapping("board").mapping(kind).mapping("graph"):
                    if isinstance(links, Sequence):
                        links.items = [link for link in scalars(links) if link.text != place]

    def remove_move(self, base: Mapping, path: Scalar, name: str) -> None:
        known: list[str] = []
        for node in list(walk(base)):
            if isinstance(node, Mapping):
                for key, value in node:
                    if isinstance(value, Scalar) and "chooses" in value.text:
                        node.put(key, _without_option(value, name, known, options_at_top=False))
                for key, value in node.mapping("moves"):
                    texts: list[Node] = [_without_option(text, name, known, True) for text in scalars(value)]
                    node.mapping("moves").put(key, texts[0] if len(texts) == 1 else Sequence(texts, value.span))
        if name not in known:
            self.report.error("nothing-to-change", path.span, f"the game has no move `{name}`", suggest(name, known))
        self.touched["moves", name] = self.report.removed[name] = path.span


def _length(node: Node) -> int:
    return len(node.items) if isinstance(node, Sequence) else 1


def _replace_entry(mapping: Mapping, name: str, key: Scalar, value: Node) -> None:
    if name == key.text:
        mapping.put(key, value)
    else:
        pairs = mapping.entries.items()
        mapping.entries = dict((key.text, (key, value)) if old == name else (old, entry) for old, entry in pairs)


def _short_form_key(path: KeyPath) -> str | None:
    """The key that a lone value stands for: `rounds: 4` is `rounds: {default: 4}`."""
    return {"parameter": "default", "piece of state": "type", "field": "type"}.get(declares(path[:-1]) or "")


def _long_form(node: Node, key: str) -> Mapping:
    if isinstance(node, Mapping):
        return node
    mapping = Mapping(node.span)
    mapping.put(Scalar(key, node.span), node)
    return mapping


def _without_option(effect: Scalar, name: str, known: list[str], options_at_top: bool) -> Scalar:
    """Blanks the option's lines, so that all others keep their positions."""
    lines = effect.text.split("\n")
    parents: list[tuple[int, bool, bool]] = [(-1, options_at_top, False)]
    for number, line in enumerate(lines):
        code = line.partition("#")[0]
        if not code.strip():
            continue
        indent = len(line) - len(line.lstrip())
        while parents[-1][0] >= indent:
            parents.pop()
        _, is_option, dropped = parents[-1]
        if is_option and (word := re.match(r"\s*(\w+)", line)):
            known.append(word[1])
            dropped = dropped or word[1] == name
        parents.append((indent, bool(re.search(r"\bchooses\b[^:]*:\s*$", code)), dropped))
        if dropped:
            lines[number] = " " * len(line)
    return effect.with_text("\n".join(lines))
