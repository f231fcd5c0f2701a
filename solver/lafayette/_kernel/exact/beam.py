"""A beam search for a short line that brings many cards home. If it fails, that proves nothing.

States are sorted into *cells*, by their detours so far and their cards at home. The cells with no
detour are searched first, then those with one, and so on, so the first win has few card moves.
A cell is a hash table of `width` rows, and of two states for one row it keeps the more promising.

The cells with one count of detours are a *level*. The stack holds three levels, which are reused in
turn, and after them the *trail*, from which the line is read back. It has a *link* for each state
that was expanded: the place of its parent in the trail, and the step from there.
"""

from lafayette._kernel.budget import spend_node, start_attempt
from lafayette._kernel.cardsets import LANE, STEP_BITS, STEP_MASK, STRIDE, card_of
from lafayette._kernel.context import ALL_HOME, Context, Layout
from lafayette._kernel.exact.detours import blocked_cards, detours_of
from lafayette._kernel.exact.moves import BUILDING, HOMEWARD, push_children
from lafayette._kernel.exact.stack import (
    FRAME,
    forget_visits,
    frame_key,
    frame_step,
    hash_below,
    note_visit,
    was_visited,
)
from lafayette._kernel.exact.state import Exact, Key, cards_left, exact_state, key_of, state_of
from lafayette._kernel.machine import Words, compiled, count_bits, inlined, words_at
from lafayette._kernel.stock import load_piles, place_in_stock, places_this_pass

_LINK, _TURNS, _COST, _ROW = range(3, 7)  # The words of a row, after the three of its key.
_CELLS, _LEVELS = ALL_HOME + 1, 3

# What a state costs for each turn of the stock so far, and for each card in these places.
_TURN, _IN_RESERVE, _IN_STOCK, _BLOCKED = 8, 20, 18, 8
_MUST_GO_DOWN = 100  # Such a card is awkward, since in a column it covers those that go before it.


@compiled
def beam_to_most_home(ctx: Context, layout: Layout, width: int, most_detours: int) -> int:
    """Return the most cards that the beam brings home. The line to them is on the stack."""
    start_attempt(ctx, ctx.max_nodes)
    forget_visits(ctx)
    ctx.out_of_memory, ctx.beam_detours = False, most_detours
    ctx.beam_width = min(width, ctx.stack_words // (4 * _LEVELS * _CELLS * _ROW))
    for level in range(_LEVELS):
        _clear(ctx, level)
    ctx.top = _LEVELS * _CELLS * ctx.beam_width * _ROW
    _offer(ctx, 0, key_of(ctx, exact_state(ctx, layout, load_piles(ctx, layout))), 0, 0)
    most_home, last_link, idle_levels, level = 0, 0, 0, 0
    while idle_levels < _LEVELS:
        before = ctx.nodes
        for at in range(_CELLS * ctx.beam_width):
            row = _row(ctx, level, at)
            if row[0] and _visit(ctx, row):
                if at // ctx.beam_width > most_home:
                    most_home, last_link = at // ctx.beam_width, row[_LINK]
                _expand(ctx, level, row, HOMEWARD)
        if most_home == ALL_HOME or level == most_detours or ctx.cut_off:
            break
        for at in range(_CELLS * ctx.beam_width):
            if _row(ctx, level, at)[0]:
                _expand(ctx, level, _row(ctx, level, at), BUILDING)
        _clear(ctx, level)
        idle_levels, level = 0 if ctx.nodes > before else idle_levels + 1, level + 1
    _keep_line(ctx, last_link)
    return most_home


@inlined
def _row(ctx: Context, level: int, at: int) -> Words:
    return words_at(ctx.stack + 8 * _ROW * (level % _LEVELS * _CELLS * ctx.beam_width + at))


@compiled
def _clear(ctx: Context, level: int) -> None:
    for at in range(_CELLS * ctx.beam_width):
        _row(ctx, level, at)[0] = 0


@inlined
def _visit(ctx: Context, row: Words) -> bool:
    """Add a row's state to the trail, and link the row to that place. Drop a state seen before."""
    key = row[0], row[1], row[2]
    if was_visited(ctx, key) or not spend_node(ctx):
        row[0] = 0
        return False
    note_visit(ctx, key)
    words_at(ctx.stack)[ctx.top], row[_LINK] = row[_LINK], ctx.top << STEP_BITS
    ctx.top += 1
    return True


@compiled
def _expand(ctx: Context, level: int, row: Words, kinds: int) -> None:
    state, first = state_of(ctx, (row[0], row[1], row[2])), ctx.top
    # Where `beam_plays` names a card for this size of the talon, no other may leave the waste.
    only = ctx.beam_plays[count_bits(state.stock)]
    barred = state.stock & ~only if only else 0
    push_children(ctx, state, kinds)
    for at in range(first, ctx.top, FRAME):
        step = frame_step(ctx, at)
        later = level + min(detours_of(ctx, state, step), _LEVELS - 1)
        turns = row[_TURNS] + _turns_to(ctx, state, card_of(step))
        if later <= ctx.beam_detours and not barred >> card_of(step) & 1:
            _offer(ctx, later, frame_key(ctx, at), row[_LINK] | step, turns)
    ctx.top = first


@inlined
def _turns_to(ctx: Context, state: Exact, card: int) -> int:
    """Count the draws and redeals that bring a card to the top of the waste, if they matter."""
    if not state.stock >> card & 1 or not (ctx.counting_turns or ctx.passes):
        return 0
    place = place_in_stock(ctx, state.stock, card)
    if places_this_pass(ctx, state.stock, state.waste) >> place & 1:
        return _draws(ctx, place + 1 - state.waste)
    return _draws(ctx, count_bits(state.stock) - state.waste) + 1 + _draws(ctx, place + 1)


@inlined
def _draws(ctx: Context, cards: int) -> int:
    return count_bits(ctx.every_turn & (1 << cards) - 1)


@compiled
def _offer(ctx: Context, level: int, key: Key, link: int, turns: int) -> None:
    """Put a state in its row, unless one of lower cost is there."""
    state = state_of(ctx, key)
    left = cards_left(ctx, state)
    cell = ALL_HOME - count_bits(left)
    row = _row(ctx, level, cell * ctx.beam_width + hash_below(key, ctx.beam_width))
    cost = _TURN * turns + _IN_RESERVE * state.reserve + _IN_STOCK * count_bits(state.stock)
    cost += _MUST_GO_DOWN * count_bits(left & ctx.only_down)
    for lane in range(4):  # A suit that lags far behind is worse than several that lag a little.
        cost += count_bits(left >> STRIDE * lane & LANE) ** 2
    if (row[0] and row[_COST] <= cost) or was_visited(ctx, key):
        return
    blocked = blocked_cards(ctx, state)
    cost += _BLOCKED * count_bits(blocked)
    is_hopeless = blocked != 0 and level == ctx.beam_detours
    if not is_hopeless and (not row[0] or cost < row[_COST]):
        row[0], row[1], row[2] = key
        row[_LINK], row[_TURNS], row[_COST] = link, turns, cost


@compiled
def _keep_line(ctx: Context, link: int) -> None:
    """Write the steps that lead to a place of the trail. The root's link is 0."""
    stack = words_at(ctx.stack)
    while link and stack[link >> STEP_BITS]:
        link = stack[link >> STEP_BITS]
        ctx.line_start -= 1
        stack[ctx.line_start] = link & STEP_MASK
