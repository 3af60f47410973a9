"""What the seat to move is being asked."""

from collections.abc import Sequence

from ...._api import State, knowledge_of, machine_of, rules_of, run_of
from ...._knowledge.history import Entered, Event, Moved
from ...._model.types import Kind
from ...._program.moves import Told
from ..preview.choices import choice_index
from ..preview.trial import Trials
from .sentences import filled, holes, thing_words
from .words import plain_words


def _effect_at_work(state: State) -> str:
    """The name of the item whose effect asks the question, unless that is a secret."""
    run = run_of(state)
    effects = [routine for routine in machine_of(state.game).program.within(run.memory) if routine.role == "effect"]
    if not effects:
        return ""
    with knowledge_of(state.game).histories.of(run.player, run.log) as tracker:
        return effects[-1].name.partition(" ")[0] if effects[-1] in tracker.named else ""


def subject(state: State, trials: Trials) -> tuple[Kind, int] | None:
    """The item whose effect asks the question, or else one that the question's sentence names."""
    name = _effect_at_work(state)
    found = [(kind, kind.index[name]) for kind in rules_of(state.game).kinds.values() if name in kind.index]
    if named := holes(_sentence_as_written(state)):
        for local, item in trials.locals.items():
            if local.name in named and (kind := local.type.item_kind) and isinstance(item, int) and item >= 0:
                found.append((kind, item))
    return next(iter(found), None)


def question(state: State) -> str:
    rules = rules_of(state.game)
    run = run_of(state)
    names = [*knowledge_of(state.game).visibility.phase(run.memory), run.yield_point.choice, _effect_at_work(state)]
    topics = dict.fromkeys(rules.label(name) for name in names if name)
    return ", ".join(topics) + (" (in secret)" if run.yield_point.secret else "")


def legal_moves(state: State) -> list[Told]:
    run = run_of(state)
    return [run.table.told(number) for number in run.legal_numbers()]


def _sentence_as_written(state: State) -> str:
    questions = rules_of(state.game).display.questions
    yield_point = run_of(state).yield_point
    return next((questions[key] for key in (yield_point.choice, *yield_point.options) if key in questions), "")


def question_sentence(state: State, trials: Trials) -> str:
    """As `display` words it. It is empty if there is none, or if the seat does not know a value in it."""
    rules = rules_of(state.game)
    text = _sentence_as_written(state)
    values = {name: str(value) for name, value in state.game.params.items()}
    if set(holes(text)) <= values.keys():
        return filled(text, values)
    known = trials.known
    layout = machine_of(state.game).program.layout
    for name, field in rules.game_state.items():
        if field.type.is_scalar and isinstance(value := known[layout.address(field, 0)], int):
            values[name] = thing_words(field.type, value)
    for local, number in trials.locals.items():
        if local.type.is_scalar and isinstance(number, int):
            values[local.name] = thing_words(local.type, number)
    return plain_words(filled(text, values)) if set(holes(text)) <= values.keys() else ""


def move_being_answered(state: State, events: Sequence[Event]) -> Moved | None:
    """The move that this question is a part of, such as an offer, or an attack that needs a target."""
    index = choice_index(state.game)
    yield_point = run_of(state).yield_point
    leading_here = index.moves_leading_to(yield_point.span)
    for event in reversed(events) if leading_here else ():
        if isinstance(event, Moved) and event.move:
            if event.move.name in leading_here:
                return event
            if not index.is_a_follow_up(event.move.name):
                return None
        elif isinstance(event, Entered) and event.routine.role == "phase" and not event.is_nested:
            return None
    return None
