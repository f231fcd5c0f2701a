"""Certificates as JSON data. docs/certificates.md has the format."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from lafayette import checker
from lafayette._engine.flags import UNWINNABLE, WINNABLE
from lafayette._engine.packing import card_numbers
from lafayette._game.moves import Move
from lafayette._game.position import Position
from lafayette._kernel.prover.certify import Proof

Certificate = dict[str, Any]

_SETS = ("front", "later", "bottoms", "tableau", "home", "up", "down")


def certificate_of_win(position: Position, moves: Sequence[Move]) -> Certificate:
    return _heading(position, WINNABLE) | {"moves": [str(move) for move in moves]}


def certificate_of_loss(position: Position, proof: Proof) -> Certificate:
    names = {1 << number: card for card, number in card_numbers(position.base).items()}

    def named(cards: int) -> str:
        return " ".join(names[card] for card in checker.cards_of(cards))

    def fields(state: checker.Sketch) -> dict[str, Any]:
        sets = {name: getattr(state, name) for name in _SETS}
        sets |= {f"on{suit}": cards for suit, cards in zip(checker.SUITS, state.on, strict=True)}
        counts = {"reserve": state.reserve} | ({"waste": state.waste} if state.waste else {})
        counts |= {} if state.redeals == checker.UNLIMITED else {"redeals": state.redeals}
        return counts | {name: named(cards) for name, cards in sets.items() if cards}

    hints = [hint if hint >= 0 else named(~hint) for hint in proof.hints]
    start, *others = (hints[first:end] for first, end in pairwise([0, *proof.ends]))
    states = [fields(s) | {"hints": own} for s, own in zip(proof.states, others, strict=True)]
    return _heading(position, UNWINNABLE) | {"start": start, "states": states}


def _heading(position: Position, verdict: str) -> Certificate:
    return {"format": checker.FORMAT, "verdict": verdict, "position": position.to_dict()}
