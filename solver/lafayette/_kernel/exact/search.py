"""Depth-first search of the exact state, without recursion: lines run to 100,000s of moves."""

from lafayette._kernel.budget import spend_node, start_attempt
from lafayette._kernel.cardsets import (
    ALL_CARDS,
    CARD_BITS,
    TO_DOWN,
    TO_UP,
    above,
    below,
    card_of,
    target_of,
)
from lafayette._kernel.context import (
    ANY_LENGTH,
    COMPLETE,
    LOST,
    MOST_DETOURS,
    OPEN,
    WON,
    Context,
    Layout,
)
from lafayette._kernel.exact.moves import push_children
from lafayette._kernel.exact.stack import (
    FRAME,
    enter_frame,
    forget_visits,
    frame_key,
    frame_step,
    keep_entered_line,
    note_visit,
    push_frame,
    rank_frames,
    was_visited,
)
from lafayette._kernel.exact.state import Exact, cards_left, exact_state, key_of, state_of
from lafayette._kernel.machine import compiled, count_bits, inlined, lowest_bit, words_at
from lafayette._kernel.order import apply_policy, deal_bonuses
from lafayette._kernel.stock import load_piles


@compiled
def search_exact(ctx: Context, root: Exact, probing: bool) -> int:
    """WON, with its line; LOST, if no state is left to visit; or OPEN. A probe is never LOST."""
    forget_visits(ctx)
    forget_facts(ctx)
    push_frame(ctx, key_of(ctx, root), 0, 0)
    while ctx.top:
        at = ctx.top - FRAME
        key = frame_key(ctx, at)
        if not enter_frame(ctx, at) or was_visited(ctx, key):
            ctx.top = at
            continue
        state = state_of(ctx, key)
        home = ALL_CARDS & ~cards_left(ctx, state)
        if home == ALL_CARDS:
            keep_entered_line(ctx)
            return WON
        facts, moved = (state.built, state.bottoms, home), 1 << card_of(frame_step(ctx, at))
        if probing and at and not note_if_novel(ctx, facts, moved):
            continue
        if not spend_node(ctx):
            return OPEN
        note_visit(ctx, key)
        push_children(ctx, state)
        if ctx.counting_moves:
            charge_detours(ctx, at, state.up, home & ~state.up)
        rank_frames(ctx, at + FRAME)
    return OPEN if probing else LOST


_JITTER_STEP = 150


@compiled
def search_layout(ctx: Context, layout: Layout, detours: int, variation: int) -> int:
    """The verdict on a win with at most these detours: by a probe in this order, or if any."""
    ctx.counting_moves, ctx.max_detours = detours != ANY_LENGTH, detours
    ctx.counting_turns = probing = variation != COMPLETE
    ctx.out_of_memory, ctx.random = False, 2 * max(variation, 0) + 1
    stock = load_piles(ctx, layout)
    apply_policy(ctx, layout)
    deal_bonuses(ctx, _JITTER_STEP * (max(variation, 0) % 8))
    start_attempt(ctx, ctx.max_nodes)
    verdict = search_exact(ctx, exact_state(ctx, layout, stock), probing)
    ctx.counting_moves = ctx.counting_turns = False
    return verdict


# Counting card moves, for the search for a short win.
#
# Every card left must go home once. Any other card move is a detour, and a worry-back is two,
# since that card must go home again. Proof: Shortest wins.


@compiled
def charge_detours(ctx: Context, parent: int, up: int, down: int) -> None:
    """Add the detours so far to each child's key, and drop the children that have too many."""
    stack, end = words_at(ctx.stack), parent + FRAME
    so_far = frame_key(ctx, parent)[0] >> CARD_BITS & MOST_DETOURS
    for at in range(end, ctx.top, FRAME):
        detours = so_far + _detours_of(frame_step(ctx, at), up, down)
        if detours <= ctx.max_detours:
            for word in range(FRAME):
                stack[end + word] = stack[at + word]
            stack[end] |= detours << CARD_BITS
            end += FRAME
    ctx.top = end


@inlined
def _detours_of(step: int, up: int, down: int) -> int:
    if target_of(step) == TO_UP or target_of(step) == TO_DOWN:
        return 0
    card = 1 << card_of(step)
    if not card & (up | down):
        return 1
    transfers = count_bits(up & above(card) if card & up else down & below(card))
    return 2 + transfers


# What keeps a probe from drowning in harmless rearrangements.
#
# A probe is a short search for a win. It goes on from a state only if that state shows a pair of
# facts that no earlier state of the probe did, such as "the 6♣ is home and the J♦ is a bottom".
# That bounds it to a few thousand states, spread over the whole game. This is width-two search,
# from automated planning. It is incomplete, so a probe that fails proves nothing.

# Three sets of cards: those built on another, the columns' bottoms, and those at home.
Facts = tuple[int, int, int]


@compiled
def forget_facts(ctx: Context) -> None:
    for kind in range(3):
        for card in range(CARD_BITS):
            for other in range(3):
                ctx.seen_with[kind][card][other] = 0


@compiled
def note_if_novel(ctx: Context, facts: Facts, moved: int) -> bool:
    """Whether a fact about a moved card is new, or in new company. If so, all pairs are noted."""
    novel = 0
    for kind in range(3):
        cards = facts[kind] & moved
        while cards:
            card = lowest_bit(cards)
            cards &= cards - 1
            for other in range(3):
                novel |= facts[other] & ~ctx.seen_with[kind][card][other]
    if not novel:
        return False
    for kind in range(3):
        cards = facts[kind]
        while cards:
            card = lowest_bit(cards)
            cards &= cards - 1
            for other in range(3):
                ctx.seen_with[kind][card][other] |= facts[other]
    return True
