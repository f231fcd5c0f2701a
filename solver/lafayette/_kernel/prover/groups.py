"""The stack of the search. A group is the states that undoable moves join, each in a frame:

    words 0..6    for each way, the cards that can go there
    words 7..13   those of them that have not been tried
    words 14..20  bottoms, tableau, home and the notes: the rest is the group's
    then          the facts that it was last held to, how it was reached, and the next of its hash

A winning line is written backwards from the far end of the stack.
"""

from lafayette._kernel.cardsets import STRIDE
from lafayette._kernel.context import Context, tuning
from lafayette._kernel.machine import compiled, inlined, lowest_bit, words_at
from lafayette._kernel.order import UNDOABLE
from lafayette._kernel.prover.moves import (
    DOWN,
    SPACE,
    UP,
    WAYS,
    Moves,
    movers,
    moves_of,
    reachable_cards,
    step_of_move,
)
from lafayette._kernel.prover.sketch import (
    Facts,
    Sketch,
    free_cards,
    hash_of_table,
    loose_cards,
    required_bottoms,
)
from lafayette._kernel.prover.slots import Slots
from lafayette._kernel.rules import parents_of
from lafayette._kernel.stock import place_in_stock, top_of_reserve

_UNTRIED = WAYS
_BOTTOMS, _TABLEAU, _HOME, _NOTES = range(2 * WAYS, 2 * WAYS + 4)
_ROUND, _PARENT, _STEP, _CHAIN, _NEXT, FRAME = range(_NOTES + 4, _NOTES + 10)


@compiled
def clear_groups(ctx: Context) -> None:
    for at in range(len(ctx.member_chains)):
        ctx.member_chains[at] = -1


@inlined
def _frame(ctx: Context, at: int) -> int:
    address: int = ctx.stack + 8 * at
    return address


@compiled
def add_member(ctx: Context, state: Sketch, slots: Slots, parent: int, step: int) -> None:
    frame = words_at(_frame(ctx, ctx.top))
    moves = moves_of(ctx, state, slots, free_cards(ctx, state))
    reachable = reachable_cards(ctx, state, movers(moves))
    for way in range(WAYS):
        frame[way] = frame[_UNTRIED + way] = moves[way] & reachable
    frame[_BOTTOMS], frame[_TABLEAU], frame[_HOME] = state.bottoms, state.tableau, state.home
    for note in range(4):
        frame[_NOTES + note] = state.notes[note]
    frame[_ROUND], frame[_PARENT], frame[_STEP], frame[_CHAIN] = -1, parent, step, -1
    if parent >= 0:  # Most groups have one member, and need no hash.
        chain = frame[_CHAIN] = hash_of_table(state) % len(ctx.member_chains)
        frame[_NEXT], ctx.member_chains[chain] = ctx.member_chains[chain], ctx.top
    ctx.top += FRAME


@inlined
def close_group(ctx: Context, first: int) -> None:
    while ctx.top > first:
        ctx.top -= FRAME
        frame = words_at(_frame(ctx, ctx.top))
        if frame[_CHAIN] >= 0:
            ctx.member_chains[frame[_CHAIN]] = frame[_NEXT]


@inlined
def member_at(ctx: Context, at: int, group: Sketch) -> Sketch:
    frame = words_at(_frame(ctx, at))
    notes = frame[_NOTES], frame[_NOTES + 1], frame[_NOTES + 2], frame[_NOTES + 3]
    return group._replace(
        bottoms=frame[_BOTTOMS], tableau=frame[_TABLEAU], home=frame[_HOME], notes=notes
    )


@compiled
def is_member(ctx: Context, first: int, state: Sketch) -> bool:
    at = ctx.member_chains[hash_of_table(state) % len(ctx.member_chains)]
    while at > first and member_at(ctx, at, state) != state:
        at = words_at(_frame(ctx, at))[_NEXT]
    return bool(at > first or member_at(ctx, first, state) == state)


@inlined
def moves_at(ctx: Context, at: int) -> Moves:
    frame = words_at(_frame(ctx, at))
    return frame[0], frame[1], frame[2], frame[3], frame[4], frame[5], frame[6]


@inlined
def round_at(ctx: Context, at: int) -> int:
    """Return the last round of facts for which the member was found closed."""
    number: int = words_at(_frame(ctx, at))[_ROUND]
    return number


@inlined
def mark_closed(ctx: Context, at: int, number: int) -> None:
    words_at(_frame(ctx, at))[_ROUND] = number


@compiled
def take_best_move(ctx: Context, at: int, state: Sketch, facts: Facts) -> tuple[int, int]:
    """Mark the best untried move that matters as tried, and return its card and way, or -1."""
    frame = words_at(_frame(ctx, at))
    untried = frame[_UNTRIED]
    for way in range(1, WAYS):
        untried |= frame[_UNTRIED + way]
    among, placed = _cards_that_matter(ctx, state, facts)
    if not untried & among:
        return -1, 0
    waiting = state.bottoms | top_of_reserve(ctx, state.reserve)
    useful = parents_of(ctx, waiting)
    best, best_card, best_way = 0, -1, 0
    for way in range(WAYS):
        is_home_or_listed = way <= DOWN or (way == SPACE and ctx.lists_all)
        cards = frame[_UNTRIED + way] & (among if is_home_or_listed else placed)
        while cards:
            card = lowest_bit(cards)
            cards &= cards - 1
            if way <= DOWN:
                score = _home_score(ctx, state, card)
                upward = ctx.meeting_height[card // STRIDE] - card % STRIDE
                score += tuning(ctx).home_policy * (upward if way == UP else -upward)
            else:
                score = _build_score(ctx, state, card)
                score += tuning(ctx).useful * (useful >> card & 1)
                score += tuning(ctx).build_height * (card % STRIDE)
            score += ctx.luck[0 if way <= DOWN else 1][card]
            if best_card < 0 or score > best:
                best, best_card, best_way = score, card, way
    if best_card >= 0:
        frame[_UNTRIED + best_way] ^= 1 << best_card
    return best_card, best_way


@inlined
def _cards_that_matter(ctx: Context, state: Sketch, facts: Facts) -> tuple[int, int]:
    """Return the cards that the facts speak of, and those whose move to a column alters a fact."""
    always = ctx.reserve_cards[state.reserve] | required_bottoms(ctx, state)
    in_order = state.front & ctx.stock_front[facts.cut] & ~loose_cards(ctx, state)
    cards: int = always | free_cards(ctx, state) | in_order | facts.cards
    return cards, cards & (always | ~state.tableau | facts.noted)


@inlined
def _home_score(ctx: Context, state: Sketch, card: int) -> int:
    points, place = tuning(ctx), place_in_stock(ctx, state.front, card)
    in_stock = points.stock_home + points.home_place * place
    in_stock += points.later * (state.later >> card & 1) - _turning(ctx, state, place)
    on_view = points.column_home if state.tableau >> card & 1 else points.reserve_home
    score: int = in_stock if (state.front | state.later) >> card & 1 else on_view
    return score


@inlined
def _build_score(ctx: Context, state: Sketch, card: int) -> int:
    points, place = tuning(ctx), place_in_stock(ctx, state.front, card)
    in_stock = points.stock_build + points.build_place * place
    in_stock -= _turning(ctx, state, place)
    on_view = points.column_build if state.bottoms >> card & 1 else UNDOABLE
    if ctx.reserve_cards[state.reserve] >> card & 1:
        on_view = points.reserve_build
    score: int = in_stock if (state.front | state.later) >> card & 1 else on_view
    return score


@inlined
def _turning(ctx: Context, state: Sketch, place: int) -> int:
    """Return the points that it costs to turn the stock until the card at this place shows."""
    ahead = place + 1 - state.waste
    is_this_pass = ctx.every_turn << state.waste >> place + 1 & 1
    points = tuning(ctx).turning if state.redeals else tuning(ctx).last_turning
    cost: int = points * (ahead if is_this_pass else 35 + ahead)
    return cost


@inlined
def prepend_step(ctx: Context, step: int) -> None:
    ctx.line_start -= 1
    words_at(ctx.stack)[ctx.line_start] = step


@compiled
def finish_line(ctx: Context, state: Sketch) -> None:
    """Finish a state that has reached the goal: its tableau goes up from the lowest card."""
    for height in range(12, -1, -1):
        for lane in range(4):
            if state.tableau >> STRIDE * lane + height & 1:
                prepend_step(ctx, step_of_move(ctx, STRIDE * lane + height, UP))


@compiled
def keep_path(ctx: Context, at: int, step: int) -> None:
    """Put before the line the steps from the group's first member to this one, and one more."""
    while at >= 0:
        prepend_step(ctx, step)
        frame = words_at(_frame(ctx, at))
        at, step = frame[_PARENT], frame[_STEP]
