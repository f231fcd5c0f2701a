"""Hints: the fair player's plan, ranked among alternatives, or a proof that the game is lost."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field
from itertools import islice
from numbers import Integral
from typing import Any, Literal

from lafayette._analysis.losses import Explanation, Knot, explain_loss, explanation
from lafayette._engine.flags import UNWINNABLE, VERDICTS, WINNABLE
from lafayette._engine.samples import decide_orders, sample_count, sample_orders
from lafayette._engine.threads import interruptible
from lafayette._errors import InputError, quoted
from lafayette._formats.json_form import position_from_dict
from lafayette._formats.layout import position_from_text
from lafayette._game.cards import UNSEEN, Card
from lafayette._game.game import after
from lafayette._game.moves import Move
from lafayette._game.piles import next_turn, talon
from lafayette._game.position import Position
from lafayette._game.rules import Rules
from lafayette._game.validity import require_valid
from lafayette._game.view import deduced, shows_unseen, unseen_cards
from lafayette._players.fair_player import FairPlayer
from lafayette._players.looks import free_look
from lafayette._players.shortest_plans import ShortestPlans, cut_at, is_irreversible
from lafayette._worded import Worded

Status = Literal["won", "lost", "open"]

DEFAULT_SAMPLES = 100
MAX_SAMPLES = 100_000

_MOST_ALTERNATIVES = 5
_ALTERNATIVE_POSITIONS = 40  # How many positions to search for alternatives.
_RESCUE_POSITIONS = 1000  # How many to search for any plan, if the fair player has none.
_PROOF_ORDERS = 720  # A loss is proved order by order for up to six unseen cards.
_NODES_AN_ALTERNATIVE = 100_000
_LEAST_NODES_A_SAMPLE = 2000


@dataclass(frozen=True, kw_only=True)
class Alternative:
    """One way to continue, with the solver's verdicts on samples of the unseen cards after it."""

    line: list[Move]
    """The moves up to the first that cannot be undone."""
    plan: list[Move]
    """The line, continued until an unseen card turns up."""
    winnable: int
    """How many samples can be won after the plan, by a player who sees every card."""
    unwinnable: int
    """How many samples cannot be won after the plan."""
    unknown: int
    """How many samples a short search left undecided."""


@dataclass(frozen=True, kw_only=True, repr=False)
class Hint(Worded):
    """Advice for a player who has not seen every card."""

    status: Status
    """``won``, ``lost`` if that is proved, and otherwise ``open``."""
    reason: str | None = None
    """For a loss, what proves it."""
    notes: dict[Card, str] = field(default_factory=dict)
    """For a loss, the cards that the reason is about, each with its part in it."""
    moves: list[Alternative] = field(default_factory=list)
    """The ways to continue, best first."""
    samples: int
    """How many orders of the unseen cards each alternative was tested on."""
    unseen: int
    """How many cards are unseen."""
    position: Position
    """The position that the advice is for."""

    @property
    def line(self) -> list[Move]:
        """The moves to make. There are none if the game is over, or no way on was found."""
        return self.moves[0].line if self.moves else []

    @property
    def next_turn(self) -> list[Card]:
        """The cards of the stock's next turn, after a redeal if need be. The last is on top."""
        if not next_turn(self.position):
            return []
        cards = self.position.stock[::-1] or talon(self.position)
        return list(cards[: self.position.rules.draw])

    def to_dict(self) -> dict[str, Any]:
        """Return the fields that ``hint --json`` prints."""
        return {
            "status": self.status,
            "reason": self.reason,
            "notes": self.notes,
            "line": [str(move) for move in self.line],
            "moves": [asdict(way) for way in self.moves],
            "samples": self.samples,
            "unseen": self.unseen,
            "next_turn": self.next_turn,
            "rules": self.position.rules.to_dict(),
        }


def hint(position: Position | Mapping[str, Any] | str, *, samples: int = DEFAULT_SAMPLES) -> Hint:
    """Suggest the next moves in a position that has ``??`` for each unseen card.

    The position may also be given in its JSON form or as a text layout. Every card that is named
    counts as seen. Each alternative is tested on `samples` orders of the unseen cards.
    """
    if isinstance(position, str):
        position = position_from_text(position, {}, allow_unseen=True)
    elif isinstance(position, Mapping):
        position = position_from_dict(position, {}, allow_unseen=True)
    require_valid(position, allow_unseen=True)
    return Adviser(position.rules).hint(position, samples)


class Adviser:
    """Gives hints under one set of rules, on one thread at a time, and keeps its searcher."""

    def __init__(self, rules: Rules) -> None:
        self._player = FairPlayer(rules)

    def hint(self, view: Position, samples: int = DEFAULT_SAMPLES) -> Hint:
        """Return the hint for a valid view. Inside `Stop.guard` the search can be cancelled."""
        if not isinstance(samples, Integral) or not 1 <= int(samples) <= MAX_SAMPLES:
            cause = f"samples must be a number from 1 to {MAX_SAMPLES}, not {quoted(samples)}"
            raise InputError(cause)
        question = _Question(self._player, deduced(view), int(samples))
        return interruptible(question.answer)


class _Question:
    """Works out one hint."""

    def __init__(self, player: FairPlayer, view: Position, samples: int) -> None:
        self._player, self._searcher, self._view = player, player.searcher, view
        self._unseen = unseen_cards(view)
        self._samples = sample_count(len(self._unseen), samples)
        self._orders = sample_orders(len(self._unseen), samples)
        self._look = free_look(view)

    def answer(self) -> Hint:
        if self._view.is_won:
            return self._hint("won")
        if not shows_unseen(self._view):
            return self._from_samples() if self._unseen else self._from_verdict()
        if not self._look or UNSEEN in self._view.reserve[-1:]:
            pile = "reserve" if UNSEEN in self._view.reserve[-1:] else "waste"
            raise InputError(f"name the top card of the {pile}, which lies face up")
        return self._hint("open", moves=[self._alternative(self._look)])

    def _from_verdict(self) -> Hint:
        verdict = self._searcher.solve(self._view, check=True).verdict
        if verdict == UNWINNABLE:
            why = explain_loss(self._searcher, self._view)
            return self._lost("Every card is known, and no line of play wins.", why)
        if verdict != WINNABLE:
            return self._from_any_plan()
        line = cut_at(is_irreversible, self._view, self._player.plan(self._view))
        return self._ranked(Alternative(line=line, plan=line, winnable=1, unwinnable=0, unknown=0))

    def _from_samples(self) -> Hint:
        plan = self._player.plan(self._view)
        advice = self._ranked(self._alternative(plan)) if plan else self._from_any_plan()
        is_in_doubt = advice.status == "open" and not any(way.winnable for way in advice.moves)
        if is_in_doubt and self._every_order_loses():
            return self._hint("lost", reason="No order of the unseen cards can be won.")
        return advice

    def _from_any_plan(self) -> Hint:
        search = ShortestPlans(self._view, _RESCUE_POSITIONS)
        if plan := next(iter(search), None):
            return self._ranked(self._alternative(plan))
        if not search.exhausted:
            return self._hint("open")
        why = explanation(self._view, Knot(None, search.unmoved()))
        return self._lost("No line of play reaches the cards that are left.", why)

    def _every_order_loses(self) -> bool:
        count = math.factorial(len(self._unseen))
        if count > _PROOF_ORDERS:
            return False
        orders = sample_orders(len(self._unseen), count)
        workspace, nodes = self._searcher.workspace, self._nodes(count)
        verdicts = decide_orders(workspace, self._view, self._unseen, orders, nodes, check=True)
        return all(verdict == UNWINNABLE for verdict in verdicts)

    def _ranked(self, own: Alternative) -> Hint:
        """Rank the fair player's plan among the shortest other plans. It wins a tie."""
        others = list(map(self._alternative, islice(self._others(own), _MOST_ALTERNATIVES - 1)))
        # A free look gives up nothing, so it stays first even if fewer samples were decided.
        fixed, ranked = ([own], others) if self._look else ([], [own, *others])
        ranked.sort(key=lambda way: (-way.winnable, way.unwinnable == self._samples))
        return self._hint("open", moves=[*fixed, *ranked])

    def _others(self, own: Alternative) -> Iterator[list[Move]]:
        """Yield the shortest plans whose lines lead to different positions, and not to `own`'s."""
        reached = {after(self._view, own.line)}
        for plan in ShortestPlans(self._view, _ALTERNATIVE_POSITIONS):
            end = after(self._view, self._line(plan))
            if end not in reached:
                reached.add(end)
                yield plan

    def _line(self, plan: list[Move]) -> list[Move]:
        return plan if plan == self._look else cut_at(is_irreversible, self._view, plan)

    def _alternative(self, plan: list[Move]) -> Alternative:
        end, nodes = after(self._view, plan), self._nodes(self._samples)
        workspace = self._searcher.workspace
        counts = Counter(decide_orders(workspace, end, self._unseen, self._orders, nodes))
        verdicts = {verdict: counts[verdict] for verdict in VERDICTS}
        return Alternative(line=self._line(plan), plan=plan, **verdicts)

    def _nodes(self, samples: int) -> int:
        least = _LEAST_NODES_A_SAMPLE // (1 if self._view.redeals is None else 2)
        return max(_NODES_AN_ALTERNATIVE // samples, least)

    def _lost(self, proof: str, why: Explanation) -> Hint:
        return self._hint("lost", reason=f"{proof} {why.reason}", notes=why.notes)

    def _hint(self, status: Status, **fields: Any) -> Hint:
        unseen = len(self._unseen)
        return Hint(
            status=status, samples=self._samples, unseen=unseen, position=self._view, **fields
        )
