"""A game at the table in words: what happened, and what the solver answered."""

from collections.abc import Iterator, Sequence

from lafayette._analysis.review import Review
from lafayette._analysis.solve import Result
from lafayette._controller.events import (
    CanFinish,
    CardsWanted,
    Corrected,
    Event,
    Jumped,
    Moved,
    Named,
    Refused,
    Stuck,
    Won,
)
from lafayette._engine.flags import UNKNOWN, WINNABLE
from lafayette._errors import counted
from lafayette._formats.narration import card_moves, narrate, numbered
from lafayette._game.cards import pretty
from lafayette._game.game import Game, Place
from lafayette._game.view import deduced
from lafayette._present.phrases import sentence
from lafayette._present.verdicts import note_lines, review_summary, verdict_line, win_length


def event_text(event: Event) -> str:
    """Return one line that tells the player of an event."""
    match event:
        case Moved(number, step):
            return sentence(f"move {number}: {step.text}" if step.cards else step.text)
        case Refused(reason):
            return f"The rest was not played: {reason}."
        case Jumped(_, number, forward):
            return f"{'Played again' if forward else 'Taken back'}. Move {number + 1} is next."
        case Named(cards):
            return f"Turned up: {' '.join(map(pretty, cards))}."
        case Corrected(wrong, right, swapped=True):
            return f"Corrected: the {pretty(wrong)} and the {pretty(right)} have changed places."
        case Corrected(wrong, right, _):
            return f"Corrected: the {pretty(wrong)} is now {pretty(right)}."
        case CardsWanted(places):
            return question_for(places)
        case Won(moves):
            return f"Won: all 52 cards are home after {counted(moves, 'move')}."
        case CanFinish():
            return "Every card that is left can go straight home."
        case Stuck(can_move):
            if can_move:
                return "No useful move is left: the game is stuck."
            return "No move is left: the game is stuck."


def question_for(places: Sequence[Place]) -> str:
    """Return the question that asks for the real cards that have turned up."""
    if places[0].on_top:
        return f"Top card of the {places[0].pile}?"
    if not places[-1].on_top:
        return f"The {counted(len(places), 'covered card')} of this turn, top last?"
    return f"The {len(places)} new cards on the waste, top last?"


def verdict_lines(game: Game, result: Result) -> Iterator[str]:
    """Yield the win, numbered on from the game's moves, and last the verdict, to stay in sight."""
    position = deduced(game.position)
    yield from numbered(narrate(position, result.moves), first=card_moves(game.moves) + 1)
    yield verdict_line(result)
    if result.verdict == UNKNOWN:  # Its reason advises flags, which a game does not take.
        yield "The search reached its limit. It may get further after a few more moves."
    else:
        yield win_length(result) if result.verdict == WINNABLE else result.reason
    yield from note_lines(result.notes)


def last_chance_lines(game: Game, review: Review) -> Iterator[str]:
    """Yield the lines that say where a lost game went wrong."""
    if review.status != "undecided":
        yield from review_summary(review)
    elif review.last_winnable is None:
        yield "Whether it could ever be won is undecided."
    if review.last_winnable is None:
        return
    steps = narrate(deduced(game.start), game.moves[: review.last_winnable])
    actions = [step.action for step in steps if step.cards]
    when = f"after move {len(actions)}: {actions[-1]}" if actions else "before move 1"
    yield f"It could {'last' if review.move else 'still'} be won {when}."
