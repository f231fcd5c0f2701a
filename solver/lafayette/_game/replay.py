"""Plays the moves that a person gives, as far as they are legal."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from lafayette._errors import IllegalMoveError
from lafayette._game.game import Game
from lafayette._game.move_reader import Entry, moves_on
from lafayette._game.moves import Move
from lafayette._game.position import Position
from lafayette._game.sentences import Sentence
from lafayette._game.typed import typed_lines


@dataclass(frozen=True)
class Replay:
    position: Position
    """Where the legal moves lead."""
    moves: list[Move]
    """The legal moves, with each turn of the stock spelled out."""
    places: list[str]
    """Where each of them stands in the file."""
    fault: str | None = None
    """The place in the file and the cause, if a move was illegal."""

    @property
    def status(self) -> str:
        return "illegal" if self.fault else "won" if self.position.is_won else "unfinished"

    def to_dict(self) -> dict[str, Any]:
        return {
            "status": self.status,
            "index": len(self.moves),
            "reason": self.fault,
            "position": self.position.to_dict(),
            "legal_moves": [str(move) for move in self.position.legal_moves()],
            "rules": self.position.rules.to_dict(),
        }


def replay(position: Position, entries: Iterable[Entry]) -> Replay:
    table = Game(position)
    places: list[str] = []
    for entry in entries:
        position = table.position
        try:
            _play(table, entry.move)
        except IllegalMoveError as error:
            return Replay(position, table.moves[: len(places)], places, f"{entry.place}: {error}")
        places += [entry.place] * (len(table.moves) - len(places))
    return Replay(table.position, table.moves, places)


def said_moves(position: Position, text: str) -> list[Move]:
    """The moves that a typed line means here. Raises `InputError` with the reason if none."""
    table = Game(position)
    for _, line in typed_lines(text):
        for move in moves_on(line):
            _play(table, move)
    return table.moves


def _play(table: Game, move: Move | Sentence) -> None:
    for clause in [move] if isinstance(move, Move) else move:
        if isinstance(clause, Move):
            table.play(clause)
        else:
            clause.play(table)
