"""Every number that steers the searches, for each family of rules. None can change a verdict.

`experiments/tune.py` fits them to the CPU time of checked deals. Lengths are in nodes, and shares
in sixteenths of a round. A move with more points is tried sooner.
"""

from typing import Any, NamedTuple

from lafayette._game.rules import Rules
from lafayette._kernel.context import TUNING

_FEW_PASSES = 4


class Tunable(NamedTuple):
    """The least value, a step that is worth trying, and the value for each family."""

    least: int
    step: int
    standard: int
    one_way: int
    few_passes: int


_ANY = -100_000
TUNABLES = {
    # The schedule.
    "trying_nodes": Tunable(100, 300, 1580, 1710, 1790),  # For all dives of the first try.
    "first_dive": Tunable(100, 100, 520, 390, 720),  # Each later one may be this much longer.
    "quick_dives": Tunable(0, 1, 6, 3, 2),  # Before the dives become thorough.
    "first_round": Tunable(50, 120, 630, 350, 380),  # Each later one is twice as long.
    "dive_share": Tunable(0, 10, 31, 54, 0),
    "ghost_share": Tunable(1, 5, 25, 17, 16),
    "ladder_share": Tunable(1, 4, 16, 19, 16),
    "loose_share": Tunable(1, 3, 8, 2, 8),
    "loose_from": Tunable(1, 2000, 4000, 6800, 4000),  # The round that first has that ladder.
    "hints_from": Tunable(1, 4000, 8000, 1150, 8000),  # And that takes hints for the ghost.
    "ladders_from": Tunable(0, 0, 0, 0, 100000),  # Shorter rounds have only the real game.
    "shortest_attempt": Tunable(50, 600, 930, 2540, 2000),  # Then the real game starts again,
    "jitter_real": Tunable(100, 250, 1300, 1570, 1000),  # with up to these points of luck.
    "root_ghost_turns": Tunable(1, 1, 4, 5, 4),  # The ghost game's front for the whole deal,
    "ghost_turns": Tunable(1, 1, 2, 3, 2),  # and for each state.
    "rung_turns": Tunable(1, 1, 1, 2, 1),
    "first_beam": Tunable(0, 6, 0, 0, 14),  # The beam's width after the first round,
    "beam_growth": Tunable(17, 4, 32, 32, 32),  # its growth each round, in sixteenths,
    "widest_beam": Tunable(0, 0, 0, 0, 4096),  # and the last.
    "x1": Tunable(0, 1, 2, 2, 2),
    "x2": Tunable(0, 1, 8, 8, 8),
    "x3": Tunable(0, 1, 0, 0, 0),
    "x4": Tunable(0, 1, 0, 0, 0),
    "x5": Tunable(0, 1, 0, 0, 0),
    "x6": Tunable(0, 1, 0, 0, 0),
    "group": Tunable(0, 1, 12, 12, 12),
    "safe": Tunable(0, 1, 1, 1, 1),
    "e_reserve": Tunable(_ANY, 10, -100, -100, -100),
    "ghost e_reserve": Tunable(_ANY, 10, 64, 64, 64),
    "e_bottoms": Tunable(_ANY, 10, -60, -60, -60),
    "ghost e_bottoms": Tunable(_ANY, 10, -30, -30, -30),
    "e_built": Tunable(_ANY, 10, 0, 0, 0),
    "ghost e_built": Tunable(_ANY, 10, 0, 0, 0),
    "e_held": Tunable(_ANY, 10, -10, -10, -10),
    "ghost e_held": Tunable(_ANY, 10, 0, 0, 0),
    "e_blocked": Tunable(_ANY, 10, 0, 0, 0),
    "ghost e_blocked": Tunable(_ANY, 10, 0, 0, 0),
    "e_ready": Tunable(_ANY, 10, 30, 30, 30),
    "ghost e_ready": Tunable(_ANY, 10, 48, 48, 48),
    "e_fits": Tunable(_ANY, 10, 10, 10, 10),
    "ghost e_fits": Tunable(_ANY, 10, 5, 5, 5),
    "e_top": Tunable(_ANY, 10, 80, 80, 80),
    "ghost e_top": Tunable(_ANY, 10, 20, 20, 20),
    "e_second": Tunable(_ANY, 10, 30, 30, 30),
    "ghost e_second": Tunable(_ANY, 10, 10, 10, 10),
    "e_rfits": Tunable(_ANY, 10, 10, 10, 10),
    "ghost e_rfits": Tunable(_ANY, 10, 0, 0, 0),
    "e_rready": Tunable(_ANY, 10, 20, 20, 20),
    "ghost e_rready": Tunable(_ANY, 10, 0, 0, 0),
    "e_bmoves": Tunable(_ANY, 10, 60, 60, 60),
    "ghost e_bmoves": Tunable(_ANY, 10, 20, 20, 20),
    "e_stuck": Tunable(_ANY, 10, -80, -80, -80),
    "ghost e_stuck": Tunable(_ANY, 10, -30, -30, -30),
    "e_near": Tunable(_ANY, 10, 30, 30, 30),
    "ghost e_near": Tunable(_ANY, 10, 10, 10, 10),
    "e_deadtop": Tunable(_ANY, 10, -30, -30, -30),
    "ghost e_deadtop": Tunable(_ANY, 10, -10, -10, -10),
    "e_luck": Tunable(_ANY, 10, 0, 0, 0),
    "ghost e_luck": Tunable(_ANY, 10, 0, 0, 0),
    "e_distance": Tunable(_ANY, 10, -10, -10, -10),
    "ghost e_distance": Tunable(_ANY, 10, 0, 0, 0),
    "e_rdistance": Tunable(_ANY, 10, -10, -10, -10),
    "ghost e_rdistance": Tunable(_ANY, 10, 0, 0, 0),
    "e_height": Tunable(_ANY, 10, 10, 10, 10),
    "ghost e_height": Tunable(_ANY, 10, 24, 24, 24),
    "e_lag": Tunable(_ANY, 10, -20, -20, -20),
    "ghost e_lag": Tunable(_ANY, 10, -64, -64, -64),
    "e_awkward": Tunable(_ANY, 10, -30, -30, -30),
    "ghost e_awkward": Tunable(_ANY, 10, -30, -30, -30),
    "e_wrapped": Tunable(_ANY, 10, -50, -50, -50),
    "ghost e_wrapped": Tunable(_ANY, 10, -50, -50, -50),
    "e_tangled": Tunable(_ANY, 10, -40, -40, -40),
    "ghost e_tangled": Tunable(_ANY, 10, -40, -40, -40),
    "e_tangle": Tunable(_ANY, 10, -100, -100, -100),
    "ghost e_tangle": Tunable(_ANY, 10, -100, -100, -100),
    "e_shows_home": Tunable(_ANY, 10, 30, 30, 30),
    "ghost e_shows_home": Tunable(_ANY, 10, 10, 10, 10),
    "e_shows": Tunable(_ANY, 10, 10, 10, 10),
    "ghost e_shows": Tunable(_ANY, 10, 10, 10, 10),
    "e_redeal": Tunable(_ANY, 10, 3200, 3200, 3200),
    "ghost e_redeal": Tunable(_ANY, 10, 0, 0, 0),
    "e_waste": Tunable(_ANY, 10, -96, -96, -96),
    "ghost e_waste": Tunable(_ANY, 10, -200, -200, -200),
    "e_burying": Tunable(_ANY, 10, 0, 0, 0),
    "ghost e_burying": Tunable(_ANY, 10, -60, -60, -60),
    "e_early": Tunable(_ANY, 10, -10, -10, -10),
    "ghost e_early": Tunable(_ANY, 10, -10, -10, -10),
    "e_wheld": Tunable(_ANY, 10, 0, 0, 0),
    "ghost e_wheld": Tunable(_ANY, 10, -30, -30, -30),
    "e_wready": Tunable(_ANY, 10, 0, 0, 0),
    "ghost e_wready": Tunable(_ANY, 10, 30, 30, 30),
    "e_wfits": Tunable(_ANY, 10, 0, 0, 0),
    "ghost e_wfits": Tunable(_ANY, 10, 10, 10, 10),
    # A dive's points. A stock card that is built has 0 to start with.
    "shy_home": Tunable(_ANY, 150, 160, 360, 1080),
    "waiting_build": Tunable(_ANY, 200, 1440, 1810, 470),  # A bottom or the reserve's top.
    "worry_back": Tunable(_ANY, 200, -260, -400, -400),
    "space": Tunable(_ANY, 200, -370, -300, 860),
    "uncover": Tunable(_ANY, 200, 1250, 1500, 520),  # A run leaves a card that is of use.
    "parent": Tunable(_ANY, 150, 650, 510, -210),  # The card would take a waiting card,
    "grandparent": Tunable(_ANY, 100, 330, 200, 240),  # or such a parent.
    "shows_home": Tunable(_ANY, 100, 510, 420, 580),  # It lies on one that can go home.
    "shifts_home": Tunable(_ANY, 60, 300, 260, 180),  # For each such one out of reach.
    "place_home": Tunable(_ANY, 12, 37, 37, 26),  # For each card before one that goes home,
    "place": Tunable(_ANY, 8, 21, 18, -67),  # and before any other.
    "redeal": Tunable(_ANY, 100, -140, 0, -2740),
    "early_home": Tunable(_ANY, 15, 21, 35, -32),  # For each rank from where its suit meets,
    "early_build": Tunable(_ANY, 15, -39, -29, -14),  # for a card that is built.
    "jitter": Tunable(0, 250, 840, 1390, 760),  # A later dive's luck for each card.
    "shy_share": Tunable(0, 24, 62, 69, 99),  # Of 256 cards, how many that makes shy.
    # The prover's points.
    "patience": Tunable(0, 4, 7, 10, 0),  # Nodes spent on a state before its ghost is tried.
    "column_home": Tunable(_ANY, 100, 1220, 660, 780),
    "column_build": Tunable(_ANY, 100, 580, 660, 730),
    "reserve_home": Tunable(_ANY, 100, 860, 890, 630),
    "reserve_build": Tunable(_ANY, 100, 620, 560, 580),
    "stock_home": Tunable(_ANY, 100, 610, 610, 420),
    "stock_build": Tunable(_ANY, 100, 380, 300, 490),
    "useful": Tunable(_ANY, 80, 140, 190, 240),  # The card would take a waiting card.
    "later": Tunable(_ANY, 100, 400, 80, 320),
    "home_place": Tunable(_ANY, 6, 6, 8, 15),
    "build_place": Tunable(_ANY, 6, -7, 9, 5),
    "turning": Tunable(_ANY, 6, -7, 3, 45),  # Less, for each card that is turned,
    "last_turning": Tunable(_ANY, 12, 0, 6, 57),  # and in the last pass.
    "home_policy": Tunable(_ANY, 8, 2, 15, 5),
    "build_height": Tunable(_ANY, 8, -15, -33, 26),
    # The same in the ghost game.
    "ghost patience": Tunable(0, 4, 4, 16, 0),
    "ghost column_home": Tunable(_ANY, 100, 1070, 790, 820),
    "ghost column_build": Tunable(_ANY, 100, 450, 480, 460),
    "ghost reserve_home": Tunable(_ANY, 100, 710, 890, 810),
    "ghost reserve_build": Tunable(_ANY, 100, 460, 730, 600),
    "ghost stock_home": Tunable(_ANY, 100, 600, 860, 610),
    "ghost stock_build": Tunable(_ANY, 100, 320, 340, 230),
    "ghost useful": Tunable(_ANY, 80, 340, 190, 200),
    "ghost later": Tunable(_ANY, 100, 70, 70, 500),
    "ghost home_place": Tunable(_ANY, 6, 9, 10, 19),
    "ghost build_place": Tunable(_ANY, 6, -2, -6, 6),
    "ghost turning": Tunable(_ANY, 6, -4, -8, 55),
    "ghost last_turning": Tunable(_ANY, 12, 0, -6, 62),
    "ghost home_policy": Tunable(_ANY, 8, 33, 3, -19),
    "ghost build_height": Tunable(_ANY, 8, -15, 0, -10),
}


def family_of(rules: Rules) -> str:
    """The field of `Tunable` that these rules use."""
    if rules.passes and rules.passes <= _FEW_PASSES:
        return "few_passes"
    return "one_way" if rules.up_only or rules.meet is not None else "standard"


def tuning_for(rules: Rules) -> Any:
    """A TUNING record with the values for these rules."""
    tuning, family = TUNING(), family_of(rules)
    set_values(tuning, {name: getattr(row, family) for name, row in TUNABLES.items()})
    return tuning


def set_values(tuning: Any, values: dict[str, int]) -> None:
    for name, value in values.items():
        field = name.removeprefix("ghost ")
        if TUNING.shapes[field]:
            getattr(tuning, field)[field != name] = value
        else:
            setattr(tuning, field, value)
