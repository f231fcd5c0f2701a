"""`hint`: the fair player's advice, with the alternatives and how each fares."""

from collections.abc import Mapping
from itertools import chain, islice
from numbers import Integral
from typing import Any

import numpy as np

from lafayette._engine.flags import UNWINNABLE, VERDICTS, SearchFlags
from lafayette._engine.searcher import Searcher
from lafayette._engine.threads import interruptible
from lafayette._errors import InputError, quoted
from lafayette._game.json_form import from_dict
from lafayette._game.layout import parse_layout
from lafayette._game.position import Position
from lafayette._game.rules import Rules
from lafayette._game.validity import require_valid
from lafayette._game.view import deduced, is_one_way, reveals, unseen_cards
from lafayette._players.advice import DEFAULT_SAMPLES, MAX_SAMPLES, Alternative, Hint, Status
from lafayette._players.detours import straightened
from lafayette._players.fair_player import SAMPLE_FLAGS, FairPlayer
from lafayette._players.plans import Plan, ShortestPlans, cut, free_look
from lafayette._players.samples import Samples

_MOST_ALTERNATIVES = 5
_ALTERNATIVE_POSITIONS = 40  # How far to look for alternatives,
_RESCUE_POSITIONS = 1000  # and for any way on when no sample shows one.
_PROOF_ORDERS = 720
_NODES_AN_ALTERNATIVE = 100_000


def hint(position: Position | Mapping[str, Any] | str, *, samples: int = DEFAULT_SAMPLES) -> Hint:
    """Advice for a position, its JSON form or its layout, with ``??`` for each unseen card.

    Every card that is named counts as seen. `samples` is how many orders of the unseen cards
    each alternative is tried on.
    """
    view = _read(position)
    return Adviser(view.rules).hint(view, samples)


class Adviser:
    """Gives hints under one set of rules, on one thread at a time, and keeps its searchers."""

    def __init__(self, rules: Rules) -> None:
        self._player = FairPlayer(rules)

    def hint(self, view: Position, samples: int = DEFAULT_SAMPLES) -> Hint:
        """Advice for a valid view. Inside `Stop.guard` it can be cancelled."""
        _require_samples(samples)
        return interruptible(_Adviser(self._player, deduced(view), int(samples)).hint)


def _require_samples(samples: int) -> None:
    if not isinstance(samples, Integral) or not 1 <= int(samples) <= MAX_SAMPLES:
        raise InputError(f"samples must be a number from 1 to {MAX_SAMPLES}, not {quoted(samples)}")


def _read(position: Position | Mapping[str, Any] | str) -> Position:
    if isinstance(position, str):
        return parse_layout(Position, position, {}, allow_unseen=True)
    if isinstance(position, Mapping):
        return from_dict(Position, position, {}, allow_unseen=True)
    require_valid(position, allow_unseen=True)
    return position


def _rank(way: Alternative) -> tuple[int, int]:
    """Most wins first; with none, most hope."""
    return -way.winnable, 0 if way.winnable else -way.unknown


class _Adviser:
    def __init__(self, player: FairPlayer, view: Position, samples: int) -> None:
        self._view, self._unseen = view, len(unseen_cards(view))
        self._samples = Samples(view, samples)
        self._player = player
        nodes = max(_NODES_AN_ALTERNATIVE // len(self._samples), SAMPLE_FLAGS.max_nodes)
        self._searcher = Searcher(view.rules, SearchFlags(max_nodes=nodes, memory=16))
        self._look = free_look(view)
        # With nothing left to turn up, a plan is no longer than a hint's line.
        self._ends = reveals if self._unseen else is_one_way

    def hint(self) -> Hint:
        if self._view.is_won:
            return self._hint("won", [])
        return self._hint_from_samples() if self._unseen else self._hint_from_verdict()

    def _hint_from_verdict(self) -> Hint:
        decision = self._player.endgame_searcher.solve(self._view)
        if decision.verdict == UNWINNABLE:
            return self._hint("lost", [], "Every card is known, and no line of play wins.")
        if not decision.moves:
            return self._hint_from_any_plan()
        win = straightened(self._view, decision.moves)
        line = list(cut(self._view, win, is_one_way).moves)
        return self._ranked(Alternative(line=line, plan=line, winnable=1, unwinnable=0, unknown=0))

    def _hint_from_samples(self) -> Hint:
        plan = self._player.plan(self._view)
        advice = self._ranked(self._alternative(plan)) if plan else self._hint_from_any_plan()
        if not any(way.winnable for way in advice.moves) and self._every_order_loses():
            return self._hint("lost", [], "No order of the unseen cards can be won.")
        return advice

    def _hint_from_any_plan(self) -> Hint:
        search = ShortestPlans(self._view, _RESCUE_POSITIONS, self._ends)
        if plan := next(iter(search), None):
            return self._ranked(self._alternative(plan))
        if search.exhausted:
            return self._hint("lost", [], "No line of play reaches the cards that are left.")
        return self._hint("open", [])

    def _every_order_loses(self) -> bool:
        orders = Samples(self._view, _PROOF_ORDERS)
        return orders.complete and self._counts(orders, self._view)[UNWINNABLE] == len(orders)

    def _ranked(self, own: Alternative) -> Hint:
        """The player's own choice among the quickest others. It comes first among equals."""
        plans: dict[Position, Plan] = {}
        for plan in ShortestPlans(self._view, _ALTERNATIVE_POSITIONS, self._ends):
            plans.setdefault(self._line(plan).end, plan)
        plans.pop(cut(self._view, own.line, is_one_way).end, None)
        others = map(self._alternative, islice(plans.values(), _MOST_ALTERNATIVES - 1))
        # A free look gives up nothing, so only the solver's limit could count against it.
        fixed, ranked = ([own], others) if self._look else ([], chain([own], others))
        return self._hint("open", [*fixed, *sorted(ranked, key=_rank)])

    def _line(self, plan: Plan) -> Plan:
        return plan if plan == self._look else cut(self._view, plan.moves, is_one_way)

    def _alternative(self, plan: Plan) -> Alternative:
        counts = self._counts(self._samples, plan.end)
        return Alternative(line=list(self._line(plan).moves), plan=list(plan.moves), **counts)

    def _counts(self, samples: Samples, end: Position) -> dict[str, int]:
        verdicts = samples.outcomes(self._searcher, end, np.arange(len(samples)))["verdict"]
        return {name: int((verdicts == code).sum()) for code, name in enumerate(VERDICTS)}

    def _hint(self, status: Status, ways: list[Alternative], reason: str | None = None) -> Hint:
        return Hint(
            status=status,
            reason=reason,
            moves=ways,
            samples=len(self._samples),
            unseen=self._unseen,
            position=self._view,
        )
