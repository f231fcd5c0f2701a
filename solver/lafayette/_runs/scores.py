"""How a player did on many deals, and two players side by side."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from lafayette._errors import InputError
from lafayette._game.narration import counted
from lafayette._game.rules import Rules
from lafayette._players.dealer import player_name, terms
from lafayette._plugins import Plugin
from lafayette._statistics import (
    from_to,
    interval,
    level,
    observed,
    paired_interval,
    valid_confidence,
)

if TYPE_CHECKING:
    import pandas as pd

_EXAMPLES = 5


class GameRow(NamedTuple):
    seed: int
    won: bool
    moves: int
    cards_home: int


@dataclass(frozen=True, kw_only=True)
class Series:
    """One player's games. Printed, it is what ``autoplay --seeds`` prints."""

    player: str
    rules: Rules
    confidence: float
    rows: list[GameRow] = field(default_factory=list, repr=False)

    @property
    def games(self) -> int:
        return len(self.rows)

    @property
    def wins(self) -> int:
        return sum(row.won for row in self.rows)

    @property
    def rate(self) -> float:
        return self.wins / max(self.games, 1)

    @property
    def low(self) -> float:
        return interval(self.wins, self.games - self.wins, 0, self.confidence)[0]

    @property
    def high(self) -> float:
        return interval(self.wins, self.games - self.wins, 0, self.confidence)[1]

    @property
    def seeds(self) -> str | None:
        """``A..B``, or None if the seeds are no range."""
        seeds = [row.seed for row in self.rows]
        in_a_row = seeds and seeds == list(range(seeds[0], seeds[0] + len(seeds)))
        return f"{seeds[0]}..{seeds[-1]}" if in_a_row else None

    def versus(self, other: "Series") -> "Match":
        """This player's rate minus the other's, on the seeds that both have played."""
        theirs = {row.seed: row.won for row in other.rows}
        pairs = [(row.seed, row.won, theirs[row.seed]) for row in self.rows if row.seed in theirs]
        if not pairs:
            raise InputError("the two players have no seed in common")
        only_a = [seed for seed, a, b in pairs if a and not b]
        only_b = [seed for seed, a, b in pairs if b and not a]
        both = sum(a and b for _, a, b in pairs)
        low, high = paired_interval(len(only_a), len(only_b), len(pairs), self.confidence)
        return Match(
            a=self,
            b=other,
            pairs=len(pairs),
            only_a=len(only_a),
            only_b=len(only_b),
            both=both,
            neither=len(pairs) - len(only_a) - len(only_b) - both,
            difference=(len(only_a) - len(only_b)) / len(pairs),
            low=low,
            high=high,
            confidence=self.confidence,
            first_only_a=[str(seed) for seed in only_a[:_EXAMPLES]],
            first_only_b=[str(seed) for seed in only_b[:_EXAMPLES]],
        )

    def to_pandas(self) -> "pd.DataFrame":
        """A row a game: `seed`, `won`, `moves` and `cards_home`."""
        import pandas as pd

        return pd.DataFrame(self.rows, columns=list(GameRow._fields))

    def to_dict(self) -> dict[str, Any]:
        names = ("games", "wins", "rate", "low", "high", "confidence", "player", "seeds")
        return {**{name: getattr(self, name) for name in names}, "rules": self.rules.to_dict()}

    def __str__(self) -> str:
        seeds = f"Seeds {self.seeds}. " if self.seeds else ""
        return (
            f"won {self.wins:,} of {counted(self.games, 'game')} "
            f"under {terms(self.rules, self.player)}\n"
            f"{seeds}Win rate: {observed(self.rate, self.low, self.high)}, "
            f"{from_to(self.low, self.high)} ({level(self.confidence)} Wilson)."
        )


@dataclass(frozen=True, kw_only=True)
class Match:
    """Two series deal by deal. `low` and `high` bound `difference`, A's rate minus B's."""

    a: Series
    b: Series
    pairs: int
    only_a: int
    only_b: int
    both: int
    neither: int
    difference: float
    low: float
    high: float
    confidence: float
    first_only_a: list[str]
    first_only_b: list[str]

    def to_dict(self) -> dict[str, Any]:
        a, b = self.a.to_dict(), self.b.to_dict()
        return {**vars(self), "a": a, "b": b, "rules": {"a": a["rules"], "b": b["rules"]}}

    def __str__(self) -> str:
        ends = (self.low, self.high, "points", "+")
        lines = [
            f"A {self.a}",
            f"B {self.b}",
            "",
            f"A minus B:      {observed(self.difference, *ends)}",
            f"Interval:       {from_to(*ends)} ({level(self.confidence)} Tango)",
            f"Pairs:          {self.pairs:,}",
            f"Won only by A:  {self.only_a:,}{_first(self.first_only_a)}",
            f"Won only by B:  {self.only_b:,}{_first(self.first_only_b)}",
            f"Won by both:    {self.both:,}",
            f"Won by neither: {self.neither:,}",
        ]
        return "\n".join(lines)


def new_series(player: str | Plugin, rules: Rules, confidence: float) -> Series:
    return Series(player=player_name(player), rules=rules, confidence=valid_confidence(confidence))


def _first(seeds: Sequence[str]) -> str:
    return f" (first: {', '.join(seeds)})" if seeds else ""
