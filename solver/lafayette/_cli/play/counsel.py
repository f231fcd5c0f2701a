"""What `hint` and `solve` say during a game. The solver is loaded when it is first needed."""

from collections.abc import Iterator
from functools import reduce
from typing import TYPE_CHECKING

import click

from lafayette._engine.flags import UNWINNABLE
from lafayette._errors import InputError
from lafayette._game.game import Game
from lafayette._game.moves import Move
from lafayette._game.narration import narrate
from lafayette._game.position import Position
from lafayette._game.view import deduced, unseen_cards
from lafayette._players.advice import advice_lines

if TYPE_CHECKING:
    from lafayette._analysis.review import Review


def give_hint(view: Position) -> list[Move]:
    """Returns the moves advised."""
    from lafayette._players.hint import hint

    advice = hint(view)
    click.echo("\n".join(advice_lines(advice)))
    if advice.moves and not advice.moves[0].winnable:
        click.echo("No win was found after it, but that is no proof that none exists.")
    return advice.line


def give_verdict(game: Game) -> tuple[list[Move], int | None]:
    """Returns a win from here; or, if the game is lost, the most moves that kept it winnable."""
    start = deduced(game.start)
    if unseen := unseen_cards(start):
        raise InputError(
            f"solve must know every card, and {len(unseen)} have not turned up; try hint"
        )
    from lafayette._analysis.review import review_game
    from lafayette._analysis.solve import solve
    from lafayette._present.verdicts import account_lines, verdict_line

    click.echo("solve looks at every card, the hidden ones too.")
    position = reduce(Position.play, game.moves, start)
    result = solve(position)
    click.echo("\n".join([verdict_line(result), *account_lines(position, result)]).rstrip())
    if result.verdict != UNWINNABLE:
        return result.moves, None
    review = review_game(start, game.moves)
    click.echo("\n".join(_last_chance(start, review)))
    return [], review.last_winnable


def _last_chance(start: Position, review: "Review") -> Iterator[str]:
    from lafayette._present.verdicts import review_summary

    if review.status != "undecided":
        yield from review_summary(review)
    elif review.last_winnable is None:
        yield "Whether it could ever be won is undecided."
    if review.last_winnable is None:
        return
    steps = [step for step in narrate(start, review.line[: review.last_winnable]) if step.cards]
    when = f"after move {len(steps)}: {steps[-1].action}" if steps else "before move 1"
    yield f"It could {'last' if review.move else 'still'} be won {when}."
