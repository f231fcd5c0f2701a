"""The records and the numbers that Python and the kernel share.

All that a search needs lives in one record, the context, so a function takes one pointer.
"""

from enum import IntEnum
from typing import Any

from lafayette._kernel.cardsets import CARD_BITS
from lafayette._kernel.machine import inlined, record, record_at

WON, LOST, OPEN = range(3)
POLICIES = ("meeting-point", "balanced", "up-first", "down-first")


class Method(IntEnum):
    """The stage that decided a deal, or the limit that left it undecided."""

    FIRST_TRY = 0
    RESTARTS = 1
    GHOST = 2
    LADDER = 3
    MERGED = 4
    EXACT = 5
    NODE_LIMIT = 6
    MEMORY_LIMIT = 7

    @property
    def label(self) -> str:
        return self.name.lower().replace("_", "-")


class Stage(IntEnum):
    """A kind of work on a deal, which has counters of its own."""

    DEALING = 0
    FIRST_TRY = 1
    DIVES = 2
    BEAM = 3
    RESTARTS = 4
    GHOST = 5
    SOFT_LADDER = 6
    LOOSE_LADDER = 7
    REAL_GAME = 8
    EXACT = 9
    REPLAY = 10
    CERTIFY = 11


Context = Any  # One record of CONTEXT.
Layout = Any  # One record of LAYOUT.
Dealer = Any  # One record of DEALER.

MOST_IN_RESERVE, MOST_COLUMNS, MOST_IN_TALON = 20, 7, 51
UNLIMITED = 63  # Redeals: more than a talon can use.
LONGEST_DIVE = 255  # Steps.
MOST_DETOURS = 63  # What the exact search's key has room for.
ALL_HOME = 52
ANY_LENGTH = -1  # For the exact search: no bound on detours.


# One position. Piles run bottom first; the talon is the waste and then the stock, as drawn.
LAYOUT = record(
    "Layout",
    up=(4,),
    down=(4,),
    reserve=(MOST_IN_RESERVE,),
    reserve_size=(),
    columns=(MOST_COLUMNS, 52),
    column_sizes=(MOST_COLUMNS,),
    talon=(MOST_IN_TALON,),
    talon_size=(),
    waste_size=(),
    redeals=(),
    # The cards that the rules allow on only one foundation.
    only_up=(),
    only_down=(),
    # The redeals, and the cards that may go up and down, as the checker's reader gives them.
    checkers_limits=(3,),
    # What a user's own policy says of it: see order.py.
    has_own_policy=(),
    meeting_height=(4,),
)

OUTCOME = record("Outcome", verdict=(), method=(), nodes=())

DEALING_BLOCK, TWISTER_SIZE = 32, 624
DEALER = record(
    "Dealer",
    first_strong_seed=(),
    decks=(2, 52),  # Before the shuffle, with Aces low: for the weak seeds, and for the others.
    first_goes_home=(),  # Then its rank is the base.
    base=(),
    start_home=(),  # The cards that start at home in every deal.
    only_up=(),
    only_down=(),
    redeals=(),
    checkers_limits=(3,),
    # Where each pile's cards lie in the shuffled deck, without those that start at home.
    reserve=(52,),
    reserve_size=(),
    columns=(52,),
    columns_size=(),
    talon=(52,),
    talon_size=(),
    # A column for each seed of a block: see dealing.py.
    key=(6, DEALING_BLOCK),
    twister=(TWISTER_SIZE, DEALING_BLOCK),
    swaps=(52, DEALING_BLOCK),
    deck=(52,),
)

# Room for a replay: see checking.py.
MOST_PILES = 11 + MOST_COLUMNS
PILE = record("Pile", size=(), total=(), cards=(52,))
MOVES_A_STEP = 24  # The stock's turns, a suit's transfers, a few hops, and the card's own move.

# The numbers that steer the searches and decide no verdict. _engine/tuning.py gives their meanings
# and values.
_TUNABLES = """
    trying_nodes first_dive quick_dives first_round hopeful_round dive_share beam_from beam_share
    restart_share shortest_restart restart_noise restart_delay few_redeals wrap_ladder ghost_share
    ladder_share loose_from loose_share shortest_attempt attempt_noise root_ghost_turns ghost_turns

    shy_home waiting_build worry_back space uncover parent grandparent shows_home shifts_home
    place_home place redeal early_home early_build jitter shy_share

    per_reserve per_bottom per_ready per_playable per_shown per_idle_top per_bottom_rank per_lag
    per_awkward per_tangled per_turned per_turn per_redeal per_last_turned per_burying

    patience column_home column_build reserve_home reserve_build stock_home stock_build useful
    later home_place build_place turning last_turning home_policy build_height
"""
TUNING = record("Tuning", **dict.fromkeys(_TUNABLES.split(), ()))

CONTEXT = record(
    "Context",
    # The rules.
    draw=(),
    worry_back=(),
    transfer=(),
    whole_columns=(),
    any_space=(),
    passes=(),  # 0 if unlimited. What counts is the layout's redeals.
    columns=(),
    build=(),
    space_runs=(),
    wrap=(),
    refill=(),
    waste_spaces=(),
    run_moves=(),
    has_base=(),
    # What follows from them: see rules.py.
    every_turn=(),
    wrapping=(),
    space_cards=(),
    returning=(),  # The cards that may leave a foundation.
    can_hop=(),
    lists_all=(),
    # The same rules as the checker's reader gives them: see checking.py.
    checkers_rules=(16,),
    # The search flags.
    max_nodes=(),
    policy=(),
    plain=(),
    check=(),
    tuning=(),  # The address of a TUNING.
    variation=(),  # Which of several workers on one deal this is, from 1. Alone, it is 0.
    # What is asked: see prover/sketch.py and exact/search.py.
    goal_waiting=(),
    goal_bottoms=(),
    goal_tableau=(),
    counting_moves=(),
    counting_turns=(),
    beam_width=(),
    beam_detours=(),
    beam_plays=(MOST_IN_TALON + 1,),
    most_home=(),
    least_home=(),
    # The deal, as sets of cards: see stock.py.
    reserve_card=(MOST_IN_RESERVE,),
    reserve_cards=(MOST_IN_RESERVE + 1,),
    stock_before=(CARD_BITS,),
    stock_front=(MOST_IN_TALON + 1,),
    only_up=(),
    only_down=(),
    # The move order: see order.py.
    meeting_height=(4,),
    bonus=(3, CARD_BITS),
    luck=(2, CARD_BITS),
    random=(),
    # The first try: see first_try/.
    points=(2, CARD_BITS),
    shy=(),
    meant_for_up=(),
    facts_before=(2, CARD_BITS, 2),
    parent=(CARD_BITS,),
    line=(LONGEST_DIVE,),
    forks=(LONGEST_DIVE, 10),
    buriers=(4,),
    noise=(),
    delay=(),
    # Real moves: see realise.py and checking.py.
    moves=(),
    move_count=(),
    piles=(),
    talon_left=(),
    column_of=(CARD_BITS,),
    depth_of=(CARD_BITS,),
    # The prover: see prover/.
    root=(12,),
    rungs=(2,),
    ghost_front=(),
    ghost_hints=(),
    member_chains=(256,),
    cuts_in_use=(1024,),
    probe=(8,),
    branches=(6 * CARD_BITS + 2,),  # The first stays 0. No pivot repeats on the way down.
    buckets=(),
    bucket_count=(),
    entries=(),
    entry_bytes=(),
    entry_count=(),
    entry_room=(),
    has_dropped=(),
    alive=(),
    alive_count=(),
    alive_places=(),
    proof_words=(),
    # The budget: see budget.py.
    nodes=(),
    node_limit=(),
    cut_off=(),
    out_of_memory=(),
    stop=(),  # The address of a word that another thread sets.
    # The result: see decide.py.
    method=(),
    finished=(),
    was_full=(),
    # The counters of each stage: see budget.py.
    stage=(),
    clock=(),  # Which of the system's clocks times them, or 0 for none.
    stage_began=(2,),
    stage_nodes=(len(Stage),),
    stage_time=(len(Stage),),
    stage_deals=(len(Stage),),
    # The tables: see exact/stack.py and prover/dead.py.
    arena=(),
    arena_words=(),
    table=(),
    table_size=(),
    table_room=(),
    # The stack: see exact/stack.py and prover/groups.py.
    stack=(),
    stack_words=(),
    top=(),
    line_start=(),
)


@inlined
def tuning(ctx: Context) -> Any:
    return record_at(TUNING, ctx.tuning, 0)
