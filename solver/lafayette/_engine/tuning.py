"""Every number that steers the searches. None of them can change a verdict.

Each has one value for unlimited passes and one for limited passes, where turning the stock has a
price. `experiments/tune.py` fits them to the CPU time of checked deals. Lengths are in nodes, and
shares in sixteenths of a round. A move with more points is tried sooner.
"""

from typing import Any, NamedTuple

from lafayette._game.rules import Rules
from lafayette._kernel.context import TUNING


class Tunable(NamedTuple):
    """The least value, a step that is worth trying, and the value for each kind of stock."""

    least: int
    step: int
    unlimited: int
    limited: int


_ANY = -100_000
TUNABLES = {
    # The schedule.
    "trying_nodes": Tunable(100, 300, 1580, 1790),  # For all dives of the first try.
    "first_dive": Tunable(100, 100, 520, 720),  # Each later one may be this much longer.
    "quick_dives": Tunable(0, 1, 6, 2),  # Before the dives become thorough.
    "first_round": Tunable(50, 120, 630, 380),  # Each later one is twice as long.
    "hopeful_round": Tunable(0, 1000, 20000, 3000),  # Beyond this, searches for wins get less.
    "dive_share": Tunable(0, 6, 36, 0),
    "beam_from": Tunable(0, 1000, 8000, 0),  # The first round that has the beam.
    "beam_share": Tunable(0, 4, 8, 32),
    "restart_share": Tunable(0, 60, 400, 200),  # Only with wrap.
    "shortest_restart": Tunable(100, 600, 3000, 3000),
    "restart_noise": Tunable(1, 250, 1000, 1000),  # The most random points for a card's move.
    "restart_delay": Tunable(0, 500, 2000, 2000),  # Points off for a move home.
    "few_redeals": Tunable(0, 1, 4, 4),  # With no more than these, only the real game is searched.
    "wrap_ladder": Tunable(0, 500, 1500, 1500),  # The longest round of relaxed games with wrap.
    "ghost_share": Tunable(1, 5, 25, 16),
    "ladder_share": Tunable(1, 4, 16, 16),
    "loose_from": Tunable(1, 2000, 4000, 4000),  # The first round that has that ladder.
    "loose_share": Tunable(1, 3, 4, 8),
    "shortest_attempt": Tunable(50, 600, 930, 20000),  # Then the real game starts again,
    "attempt_noise": Tunable(0, 250, 1300, 0),  # with up to these random points.
    "root_ghost_turns": Tunable(1, 1, 4, 4),  # The ghost game's front for the whole deal,
    "ghost_turns": Tunable(1, 1, 2, 2),  # and for each state.
    # A dive's points. A stock card that is built has 0 to start with.
    "shy_home": Tunable(_ANY, 150, 160, 1080),
    "waiting_build": Tunable(_ANY, 200, 1440, 470),  # A bottom or the reserve's top.
    "worry_back": Tunable(_ANY, 200, -260, -400),
    "space": Tunable(_ANY, 200, -370, 860),
    "uncover": Tunable(_ANY, 200, 1250, 520),  # A run leaves a card that is of use.
    "parent": Tunable(_ANY, 150, 650, -210),  # The card would take a waiting card,
    "grandparent": Tunable(_ANY, 100, 330, 240),  # or such a parent.
    "shows_home": Tunable(_ANY, 100, 510, 580),  # It lies on one that can go home.
    "shifts_home": Tunable(_ANY, 60, 300, 180),  # For each such one out of reach.
    "place_home": Tunable(_ANY, 12, 37, 26),  # For each card before one that goes home,
    "place": Tunable(_ANY, 8, 21, -67),  # and before any other.
    "redeal": Tunable(_ANY, 100, -140, -2740),
    "early_home": Tunable(_ANY, 15, 21, -32),  # For each rank from where its suit meets,
    "early_build": Tunable(_ANY, 15, -39, -14),  # for a card that is built.
    "jitter": Tunable(0, 250, 840, 760),  # A later dive's luck for each card.
    "shy_share": Tunable(0, 24, 62, 99),  # Of 256 cards, how many that makes shy.
    # The beam's points for a position.
    "per_reserve": Tunable(_ANY, 30, -150, 20),  # For each card left there.
    "per_bottom": Tunable(_ANY, 30, -60, -10),  # For each column in use.
    "per_ready": Tunable(_ANY, 15, 35, 45),  # A talon card that waits for no unfreed card.
    "per_playable": Tunable(_ANY, 25, 70, 40),  # A bottom or the reserve's top that can move.
    "per_shown": Tunable(_ANY, 15, 40, 35),  # A playable talon card that turning shows.
    "per_idle_top": Tunable(_ANY, 20, -30, 0),  # A top card that no unfreed card fits on.
    "per_bottom_rank": Tunable(_ANY, 6, 10, 15),
    "per_lag": Tunable(_ANY, 2, -5, -6),  # Times the square of a suit's cards left.
    "per_awkward": Tunable(_ANY, 30, -100, -100),  # A built card that must go down, or that wraps.
    "per_tangled": Tunable(_ANY, 20, -60, -120),  # A card of columns that block each other.
    "per_turned": Tunable(_ANY, 20, 0, -80),  # For each card in the waste,
    "per_turn": Tunable(_ANY, 30, 0, -60),  # each turn that put them there,
    "per_redeal": Tunable(_ANY, 200, 0, 600),  # and each pass left, beyond its cards.
    "per_last_turned": Tunable(_ANY, 30, 0, -100),  # More for the waste in the last pass,
    "per_burying": Tunable(_ANY, 30, 0, -30),  # and if it buries a card that it waits for.
    # The prover's points for a move.
    "patience": Tunable(0, 4, 7, 0),  # Nodes spent on a state before its ghost is tried.
    "column_home": Tunable(_ANY, 100, 1220, 780),
    "column_build": Tunable(_ANY, 100, 580, 730),
    "reserve_home": Tunable(_ANY, 100, 860, 630),
    "reserve_build": Tunable(_ANY, 100, 620, 580),
    "stock_home": Tunable(_ANY, 100, 610, 420),
    "stock_build": Tunable(_ANY, 100, 380, 490),
    "useful": Tunable(_ANY, 80, 140, 240),  # The card would take a waiting card.
    "later": Tunable(_ANY, 100, 400, 320),
    "home_place": Tunable(_ANY, 6, 6, 15),
    "build_place": Tunable(_ANY, 6, -7, 5),
    "turning": Tunable(_ANY, 6, -7, 45),  # Less, for each card that is turned,
    "last_turning": Tunable(_ANY, 12, 0, 57),  # and in the last pass.
    "home_policy": Tunable(_ANY, 8, 2, 5),
    "build_height": Tunable(_ANY, 8, -15, 26),
}


def tuning_for(rules: Rules) -> Any:
    """Return a TUNING record with the values for these rules."""
    values = {
        name: row.limited if rules.passes else row.unlimited for name, row in TUNABLES.items()
    }
    return TUNING(**values)


def set_values(tuning: Any, values: dict[str, int]) -> None:
    for name, value in values.items():
        setattr(tuning, name, value)
