"""The fair player's plans: lines from a view that end when an unseen card is on top, or in a win.

The view is a layout whose unseen places hold the `hidden` cards in some order. No plan moves one
of them, so a plan is the same for every order. Each plan keeps the layout at its end. A plan is a
list of *steps*, each a card and where it goes, and `lay_out` turns those into real moves.
"""

from ctypes import sizeof
from typing import Any

from lafayette._kernel.cardsets import (
    ALL_CARDS,
    TO_DOWN,
    TO_SPACE,
    TO_TABLEAU,
    TO_UP,
    card_of,
    step_of,
    target_of,
)
from lafayette._kernel.context import LAYOUT, LONGEST_DIVE, UNLIMITED, Context, Layout
from lafayette._kernel.first_try.choice import can_come_back, can_show, next_home, spelled_out
from lafayette._kernel.first_try.state import (
    Dive,
    after_step,
    dive_state,
    fitting_cards,
    parents_showing,
    pinned,
)
from lafayette._kernel.machine import (
    compiled,
    count_bits,
    inlined,
    lowest_bit,
    record,
    record_at,
    variable,
    words_at,
    wrapping_product,
)
from lafayette._kernel.playouts import NO_STEP, playout_step
from lafayette._kernel.realise import begin_line, realise_step
from lafayette._kernel.rules import movable_bottoms, movable_parts, parts_for_space, space_takers
from lafayette._kernel.stock import (
    load_piles,
    place_in_stock,
    places_this_pass,
    plain_waste,
    reachable_places,
    top_of_reserve,
)

Plans = Any  # One record of PLANS.

MOST_PLANS, LONGEST_PLAN = 128, LONGEST_DIVE
VIEW, SCRATCH, FIRST_PLAN = range(3)  # Indices of layouts. The first two belong to no plan.
TURN = step_of(0, TO_TABLEAU + 1)  # Turn the stock until an unseen card is on top.

_ILLEGAL = -1
_QUEUE = 2048
_LAYOUT_WORDS = sizeof(LAYOUT) // 8

PLANS = record(
    "Plans",
    hidden=(),
    layouts=(),  # The address of MOST_PLANS layouts.
    count=(),
    steps=(MOST_PLANS, LONGEST_PLAN),
    lengths=(MOST_PLANS,),
    keys=(MOST_PLANS,),
    # A line that may become a plan, and the steps of it that `_follow` could play.
    draft=(LONGEST_PLAN,),
    kept=(LONGEST_PLAN,),
    stock=(),
    # The breadth-first search's queue. Each line is an earlier line and one more step.
    expanded=(),
    queued=(),
    earlier=(_QUEUE,),
    last_step=(_QUEUE,),
    endings=(_QUEUE, 3),  # For each kind of step, the cards whose move would end a plan.
    seen=(2 * _QUEUE,),  # A hash table of their keys.
)


@inlined
def layout_of(plans: Plans, plan: int) -> Layout:
    return record_at(LAYOUT, plans.layouts, plan)


@compiled
def clear_plans(plans: Plans) -> None:
    plans.count, plans.expanded, plans.queued = FIRST_PLAN, 0, 1
    for at in range(2 * _QUEUE):
        plans.seen[at] = 0


@compiled
def _load_view(ctx: Context, plans: Plans) -> None:
    plans.stock = load_piles(ctx, layout_of(plans, VIEW))
    ctx.meant_for_up, ctx.shy = ALL_CARDS, 0  # Or `spelled_out` would recall the last dive.


@inlined
def _view_state(ctx: Context, plans: Plans) -> Dive:
    return dive_state(ctx, layout_of(plans, VIEW), plans.stock)


@compiled
def _hidden_places(ctx: Context, plans: Plans, state: Dive) -> int:
    cards, places = state.stock & plans.hidden, 0
    while cards:
        places |= 1 << place_in_stock(ctx, state.stock, lowest_bit(cards))
        cards &= cards - 1
    return places


@compiled
def _movers(ctx: Context, state: Dive, target: int) -> int:
    """Return the cards that the target takes: home, a column or a space. Any stock card counts."""
    left, shown = state.tableau | pinned(ctx, state), can_show(ctx, state)
    waiting = state.stock | top_of_reserve(ctx, state.reserve)
    if target == TO_UP:
        return (waiting | shown) & next_home(ctx, left)
    waiting |= can_come_back(ctx, left) if ctx.worry_back else 0
    built = state.tableau & ~state.bottoms
    if target == TO_TABLEAU:
        # Where runs can hop between parents, `realise_step` makes those moves as they are needed.
        parts = 0 if ctx.can_hop else movable_parts(ctx, built, shown)
        runs = parts | movable_bottoms(ctx, state.bottoms, state.tops)
        return (waiting | runs) & fitting_cards(ctx, state)
    if count_bits(state.bottoms) == ctx.columns:
        return 0
    return waiting & space_takers(ctx, state.stock) | parts_for_space(ctx, built, shown)


@compiled
def _as_played(ctx: Context, plans: Plans, state: Dive, step: int) -> int:
    """Return the step with its exact target; TURN if an unseen card shows first; or _ILLEGAL."""
    card, target = card_of(step), target_of(step)
    hidden = _hidden_places(ctx, plans, state)
    reachable = reachable_places(ctx, state.stock, state.waste, state.redeals)
    if step == TURN:
        return TURN if hidden & reachable else _ILLEGAL
    kind = TO_UP if target == TO_DOWN else TO_TABLEAU if target < TO_SPACE else target
    if not _movers(ctx, state, kind) >> card & 1:
        return _ILLEGAL
    if state.stock >> card & 1:
        place = place_in_stock(ctx, state.stock, card)
        if not reachable >> place & 1:
            return _ILLEGAL
        this_pass, up_to = places_this_pass(ctx, state.stock, state.waste), (2 << place) - 1
        on_the_way = this_pass & up_to
        if not this_pass >> place & 1:
            on_the_way = this_pass | places_this_pass(ctx, state.stock, variable(0)) & up_to
        if hidden & on_the_way:
            return TURN
    if target < TO_SPACE and not ctx.can_hop and parents_showing(ctx, state, card) >> target & 1:
        return step
    return spelled_out(ctx, state, state.tableau | pinned(ctx, state), step_of(card, kind))


@compiled
def _after(ctx: Context, plans: Plans, state: Dive, step: int) -> Dive:
    if step != TURN:
        return after_step(ctx, state, step)
    tableau, bottoms, tops, held, stock, waste, redeals, reserve = state
    hidden = _hidden_places(ctx, plans, state)
    if not hidden & places_this_pass(ctx, stock, waste):
        waste, redeals = 0, redeals - (redeals != UNLIMITED)
    waste = lowest_bit(hidden & places_this_pass(ctx, stock, waste)) + 1
    return Dive(tableau, bottoms, tops, held, stock, waste, redeals, reserve)


@compiled
def _ends_plan(ctx: Context, plans: Plans, state: Dive, step: int) -> bool:
    """Tell whether the step that led to this state has turned up an unseen card, or won."""
    if step == TURN or top_of_reserve(ctx, state.reserve) & plans.hidden:
        return True
    uncovers = _hidden_places(ctx, plans, state) << 1 >> state.waste & 1
    return bool(uncovers or not state.tableau | pinned(ctx, state))


@compiled
def _key(ctx: Context, plans: Plans, state: Dive) -> int:
    waste = state.waste
    if not state.stock & plans.hidden:
        waste = plain_waste(ctx, state.stock, waste, state.redeals)
    key = (waste << 6 | state.redeals) << 6 | state.reserve
    tops = 0 if ctx.can_hop else state.tops
    for cards in (state.tableau, state.bottoms, state.stock & ~plans.hidden, tops):
        key = wrapping_product(key ^ cards, 0x2545F4914F6CDD1D)
        key ^= key >> 32 & 0xFFFFFFFF
    return key


@compiled
def _follow(ctx: Context, plans: Plans, length: int, left_out: int) -> tuple[int, Dive]:
    """Play the draft, skipping the step `left_out` and any illegal ones, and write it to `kept`.

    Returns the length of the plan that results, or 0 if none does, and the state at its end.
    """
    state, count = _view_state(ctx, plans), 0
    for at in range(length):
        step = _ILLEGAL if at == left_out else _as_played(ctx, plans, state, plans.draft[at])
        if step != _ILLEGAL:
            plans.kept[count], count = step, count + 1
            state = _after(ctx, plans, state, step)
            if _ends_plan(ctx, plans, state, step):
                return count, state
    return 0, state


@compiled
def lay_out(ctx: Context, plans: Plans, plan: int, length: int, slot: int, moves: int) -> int:
    """Write to `slot` the layout after `length` steps of a plan, and return the number of moves.

    The moves are written at the address `moves`, unless it is 0. A TURN adds none.
    """
    _load_view(ctx, plans)
    words, table = words_at(plans.layouts), layout_of(plans, slot)
    for at in range(_LAYOUT_WORDS):
        words[slot * _LAYOUT_WORDS + at] = words[at]
    begin_line(ctx, table)
    state, count = _view_state(ctx, plans), 0
    for index in range(length):
        step = plans.steps[plan][index]
        state = _after(ctx, plans, state, step)
        if step != TURN and realise_step(ctx, table, step) and moves:
            for at in range(ctx.move_count):
                words_at(moves)[count + at] = words_at(ctx.moves)[at]
            count += ctx.move_count
    size = 0
    for place in range(table.talon_size):
        table.talon[size] = table.talon[place]
        size += state.stock >> table.talon[place] & 1
    table.talon_size, table.waste_size, table.redeals = size, state.waste, state.redeals
    return count


@compiled
def _enter(ctx: Context, plans: Plans, length: int) -> None:
    """Add the plan that the draft starts with, unless an earlier one has the same end."""
    length, end = _follow(ctx, plans, length, variable(-1))
    key, plan = _key(ctx, plans, end), plans.count
    if not length or plan == MOST_PLANS:
        return
    for other in range(FIRST_PLAN, plan):
        if plans.keys[other] == key:
            return
    for at in range(length):
        plans.steps[plan][at] = plans.kept[at]
    plans.lengths[plan], plans.keys[plan], plans.count = length, key, plan + 1
    lay_out(ctx, plans, plan, length, plan, variable(0))


@compiled
def _pare(ctx: Context, plans: Plans, length: int, first: int) -> int:
    """Drop the draft's steps, from `first` on, that its last one does not need."""
    last = card_of(plans.draft[length - 1])
    for left_out in range(length - 2, first - 1, -1):
        count, _ = _follow(ctx, plans, length, left_out)
        if count and (card_of(plans.kept[count - 1]) == last or not plans.hidden):
            length = _keep(plans, count)
    return length


@inlined
def _keep(plans: Plans, count: int) -> int:
    for at in range(count):
        plans.draft[at] = plans.kept[at]
    return count


@compiled
def enter_win(ctx: Context, plans: Plans, plan: int, stage: int) -> None:
    """Add plans from the win on the stack, which follows `stage` steps of a plan.

    The plans are the win's start without its needless steps, and then as it is. Earlier plans win
    a tie.
    """
    _load_view(ctx, plans)
    length = min(stage + ctx.stack_words - ctx.line_start, LONGEST_PLAN)
    line, first = words_at(ctx.stack), 0
    while first <= length:
        for at in range(length):
            step = plans.steps[plan][at] if at < stage else line[ctx.line_start + at - stage]
            plans.draft[at] = step
        count, _ = _follow(ctx, plans, length, variable(-1))
        if count:
            _enter(ctx, plans, _pare(ctx, plans, _keep(plans, count), min(first, count)))
        first = stage if first < stage else length if first < length else length + 1


@compiled
def enter_shortest(ctx: Context, plans: Plans, lines: int, more: int) -> None:
    """Continue the breadth-first search until it has expanded `lines` or found `more` plans."""
    _load_view(ctx, plans)
    enough = min(plans.count + more, MOST_PLANS)
    while plans.expanded < min(plans.queued, lines) and plans.count < enough:
        _expand(ctx, plans, plans.expanded)
        plans.expanded += 1


@compiled
def enter_playouts(ctx: Context, plans: Plans, lines: int) -> None:
    """Add the plans that begin with one of the first `lines` queued, and go on as a playout."""
    _load_view(ctx, plans)
    for line in range(min(plans.queued, lines)):
        state, length = _draft_line(ctx, plans, line)
        step = playout_step(ctx, state)
        while step != NO_STEP and length < LONGEST_PLAN - 1:
            plans.draft[length], length = step, length + 1
            state = after_step(ctx, state, step)
            step = playout_step(ctx, state)
        plans.draft[length] = TURN
        _enter(ctx, plans, length + 1)


@compiled
def _expand(ctx: Context, plans: Plans, line: int) -> None:
    """Try each step after a queued line. A last step that was possible sooner is skipped."""
    state, length = _draft_line(ctx, plans, line)
    for kind, target in enumerate((TO_UP, TO_TABLEAU, TO_SPACE)):
        cards, plans.endings[line][kind] = _movers(ctx, state, target) & ~plans.hidden, 0
        while cards:
            card, cards = lowest_bit(cards), cards & cards - 1
            is_exact = target == TO_TABLEAU and not ctx.can_hop
            targets = parents_showing(ctx, state, card) if is_exact else 1 << target
            while targets:
                step = _as_played(ctx, plans, state, step_of(card, lowest_bit(targets)))
                targets &= targets - 1
                if step in (_ILLEGAL, TURN) or not _try_step(ctx, plans, line, length, state, step):
                    continue
                plans.endings[line][kind] |= 1 << card
                if not line or not plans.endings[plans.earlier[line]][kind] >> card & 1:
                    plans.draft[length], parent = step, ctx.parent[card]
                    _enter(ctx, plans, length + 1)
                    ctx.parent[card] = parent
    if not line or plans.stock >> card_of(plans.last_step[line]) & 1:
        plans.draft[length] = TURN
        _enter(ctx, plans, length + 1)


@compiled
def _try_step(ctx: Context, plans: Plans, line: int, length: int, state: Dive, step: int) -> bool:
    """Tell whether a step after a line ends a plan. If it does not, queue the longer line."""
    parent = ctx.parent[card_of(step)]
    child = _after(ctx, plans, state, step)
    ctx.parent[card_of(step)] = parent
    if _ends_plan(ctx, plans, child, step):
        return True
    if length + 1 < LONGEST_PLAN:
        _queue(plans, line, step, _key(ctx, plans, child))
    return False


@compiled
def _draft_line(ctx: Context, plans: Plans, line: int) -> tuple[Dive, int]:
    """Write a line of the queue to the draft. Returns the state at its end, and its length."""
    length, earlier = 0, line
    while earlier:
        length, earlier = length + 1, plans.earlier[earlier]
    for at in range(length - 1, -1, -1):
        plans.draft[at], line = plans.last_step[line], plans.earlier[line]
    state = _view_state(ctx, plans)
    for at in range(length):
        state = _after(ctx, plans, state, plans.draft[at])
    return state, length


@inlined
def _queue(plans: Plans, line: int, step: int, key: int) -> None:
    at = key % (2 * _QUEUE)
    while plans.seen[at] not in (0, key):
        at = (at + 1) % (2 * _QUEUE)
    if plans.queued < _QUEUE and not plans.seen[at]:
        plans.seen[at] = key
        plans.earlier[plans.queued], plans.last_step[plans.queued] = line, step
        plans.queued += 1
