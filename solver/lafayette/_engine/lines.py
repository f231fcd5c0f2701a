"""From the kernel's steps to real moves. Each is played in the plain engine as it is made."""

from collections.abc import Iterable

from lafayette._engine.packing import numbered_cards
from lafayette._errors import IllegalMoveError
from lafayette._game.cards import Card
from lafayette._game.moves import Move
from lafayette._game.position import Position
from lafayette._game.table import Table
from lafayette._kernel.steps import TO_DOWN, TO_SPACE, TO_UP, card_of, target_of


class SolverError(RuntimeError):
    """The kernel claimed a win that does not replay. This is a bug, never a verdict."""


def replay_steps(position: Position, steps: Iterable[int]) -> list[Move]:
    """The moves of a winning line."""
    table, cards = Table(position), numbered_cards(position.base)
    try:
        for step in steps:
            target = target_of(step)
            _play_step(table, cards[card_of(step)], target, cards.get(target))
    except IllegalMoveError as error:
        raise SolverError(f"a win does not replay ({error}) in {position.to_dict()}") from error
    if not table.position.is_won:
        raise SolverError(f"a win ends with cards left in {position.to_dict()}")
    return table.moves


def _play_step(table: Table, card: Card, target: int, parent: Card | None) -> None:
    if target in (TO_UP, TO_DOWN):
        table.uncover(card)
        table.move(card, "up" if target == TO_UP else "down")
    elif parent or target == TO_SPACE:
        table.move(card, table.column_showing(parent))
    else:
        table.build(card)
