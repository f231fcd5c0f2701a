"""The records that Python and the kernel share.

All that a search needs lives in one NumPy record, the context. Numba passes a record as a bare
pointer, where each array argument would cost a reference count on every call.
"""

from typing import Any

import numpy as np

from lafayette._kernel.cardsets import CARD_BITS

Context = Any  # One record of CONTEXT.
Layout = Any  # One record of LAYOUT.


def _record(**shapes: tuple[int, ...]) -> np.dtype[Any]:
    return np.dtype((np.record, [(name, np.int64, shape) for name, shape in shapes.items()]))


# One position. Piles run bottom first; the talon is the waste and then the stock, as drawn.
LAYOUT = _record(
    up=(4,),
    down=(4,),
    reserve=(13,),
    reserve_size=(),
    columns=(4, 13),
    column_sizes=(4,),
    talon=(35,),
    talon_size=(),
    waste_size=(),
)

OUTCOME = _record(verdict=(), method=(), nodes=())

CONTEXT = _record(
    # The rules.
    draw=(),
    worry_back=(),
    transfer=(),
    whole_columns=(),
    any_space=(),
    up_only=(),
    # The search flags.
    max_nodes=(),
    policy=(),
    plain=(),
    trust=(),
    # What is asked: see tasks.py.
    task=(),
    without=(),
    front=(),
    goal_waiting=(),
    goal_bottoms=(),
    counting_moves=(),
    counting_turns=(),
    max_detours=(),
    variation=(),
    # The deal, as sets of cards: see stock.py.
    reserve_card=(13,),
    reserve_cards=(14,),
    stock_before=(CARD_BITS,),
    stock_front=(36,),
    every_turn=(),
    # The move order: see order.py.
    meeting_height=(4,),
    bonus=(3, CARD_BITS),
    random=(),
    # What a probe has seen: see novelty.py.
    seen_with=(3, CARD_BITS, 3),
    # The ladder: see merged/pool.py.
    soft=(15,),
    rung=(),
    test_rungs=(),
    # The budget: see budget.py.
    nodes=(),
    node_limit=(),
    cut_off=(),
    out_of_memory=(),
    stop=(),
    # The table: see table.py.
    arena=(),
    arena_size=(),
    table=(),
    table_size=(),
    table_room=(),
    # The stack: see frames.py.
    stack=(),
    stack_words=(),
    top=(),
    line_start=(),
)
