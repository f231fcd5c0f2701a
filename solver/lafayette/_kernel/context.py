"""The records that Python and the kernel share.

All that a search needs lives in one NumPy record, the context. Numba passes a record as a bare
pointer, where each array argument would cost a reference count on every call.
"""

from typing import Any

import numpy as np

from lafayette._kernel.cardsets import CARD_BITS

Context = Any  # One record of CONTEXT.
Layout = Any  # One record of LAYOUT.

MOST_IN_RESERVE, MOST_COLUMNS, MOST_IN_TALON = 20, 7, 51
UNLIMITED = 63  # Redeals: more than a talon can use.
LONGEST_DIVE = 255  # Steps.


def record(**shapes: tuple[int, ...]) -> np.dtype[Any]:
    return np.dtype((np.record, [(name, np.int64, shape) for name, shape in shapes.items()]))


# One position. Piles run bottom first; the talon is the waste and then the stock, as drawn.
LAYOUT = record(
    up=(4,),
    down=(4,),
    reserve=(MOST_IN_RESERVE,),
    reserve_size=(),
    columns=(MOST_COLUMNS, 13),
    column_sizes=(MOST_COLUMNS,),
    talon=(MOST_IN_TALON,),
    talon_size=(),
    waste_size=(),
    redeals=(),
    # What a user's own policy says of it: see policies.py.
    has_own_policy=(),
    meeting_height=(4,),
)

OUTCOME = record(verdict=(), method=(), nodes=())

CONTEXT = record(
    # The rules.
    draw=(),
    worry_back=(),
    transfer=(),
    whole_columns=(),
    any_space=(),
    up_only=(),
    passes=(),  # 0 if unlimited. What counts is the layout's redeals.
    columns=(),
    build=(),
    space_runs=(),
    # The search flags.
    max_nodes=(),
    policy=(),
    plain=(),
    variation=(),  # Which of several workers on one deal this is, from 1. Alone, it is 0.
    # What is asked: see prover/sketch.py and exact/tasks.py.
    goal_waiting=(),
    goal_bottoms=(),
    counting_moves=(),
    counting_turns=(),
    max_detours=(),
    # The deal, as sets of cards: see stock.py.
    reserve_card=(MOST_IN_RESERVE,),
    reserve_cards=(MOST_IN_RESERVE + 1,),
    stock_before=(CARD_BITS,),
    stock_front=(MOST_IN_TALON + 1,),
    every_turn=(),
    # The move order: see order.py.
    meeting_height=(4,),
    bonus=(3, CARD_BITS),
    random=(),
    # The first try: see first_try/.
    points=(2, CARD_BITS),
    shy=(),
    meant_for_up=(),
    facts_before=(2, CARD_BITS, 2),
    parent=(CARD_BITS,),
    line=(LONGEST_DIVE,),
    forks=(LONGEST_DIVE, 10),
    # Real moves: see realise.py and replay.py.
    moves=(),
    move_count=(),
    replayed=(),
    # What a probe has seen: see novelty.py.
    seen_with=(3, CARD_BITS, 3),
    # The prover: see prover/.
    root=(12,),
    rungs=(2,),
    ghost_front=(),
    ghost_hints=(),
    member_chains=(256,),
    cuts_in_use=(1024,),
    branches=(3 * CARD_BITS,),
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
    # The budget: see budget.py.
    nodes=(),
    node_limit=(),
    cut_off=(),
    out_of_memory=(),
    stop=(),
    # The tables: see exact/visited.py, and prover/dead.py and alive.py.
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
