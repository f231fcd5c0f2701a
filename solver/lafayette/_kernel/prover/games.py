"""The real game and its two relaxations, which the prover searches by the same moves.

The *real* one starts with no free card. A *relaxed* one starts with the stock cut short. The
*ghost* game also forgets each card that goes home, and so has few states. Proof: Relaxed games.
"""

from lafayette._kernel.context import Context
from lafayette._kernel.machine import compiled, count_bits, inlined, lowest_bit
from lafayette._kernel.prover.moves import DOWN, UP, after_move, next_home, uncovered
from lafayette._kernel.prover.reasons import NO_LAYOUT
from lafayette._kernel.prover.sketch import (
    Facts,
    Sketch,
    awaits_refill,
    cut_short,
    free_cards,
    reaches_goal,
    reduced,
    refilled,
    required_bottoms,
    stuck_bottoms,
    waiting_cards,
)
from lafayette._kernel.prover.slots import Slots, find_slots
from lafayette._kernel.rules import barred_from_home, is_refilled, rivals_of
from lafayette._kernel.stock import front_length

REAL, RELAXED, GHOST = range(3)
UNCOUNTED = Slots(0, 0, 0, 0, -1)


@inlined
def is_won(ctx: Context, state: Sketch, game: int) -> bool:
    """Tell whether the search stops here, at the goal or because a relaxation gives up."""
    # Where every free card could take a space, a relaxed game would have too many states.
    is_open = ctx.lists_all and ctx.any_space and not is_refilled(ctx, state.reserve)
    gives_up = game != REAL and is_open
    return bool(reaches_goal(ctx, state) or gives_up)


@compiled
def looked_at(ctx: Context, state: Sketch, game: int) -> tuple[Sketch, Slots, int]:
    """Return the state to search, its slots, and the cases to split it into, if any.

    Cases come before a refill, which may bring a parent that the tableau did not have till then.
    Only a relaxed game with free cards has any, and otherwise the slots are left `UNCOUNTED`.
    """
    if game == GHOST or not free_cards(ctx, state):
        state = refilled(ctx, state) if awaits_refill(ctx, state) else state
        return _lightest_ghost(ctx, state) if game == GHOST else state, UNCOUNTED, 0
    while True:
        slots = find_slots(ctx, state, free_cards(ctx, state))
        cases = cases_due(ctx, state, slots, game)
        if cases or not awaits_refill(ctx, state):
            break
        state = refilled(ctx, state)
    return state, slots, cases


@inlined
def counted(ctx: Context, state: Sketch, slots: Slots) -> Slots:
    """Return the state's slots, which are worked out now if they were not before."""
    return find_slots(ctx, state, free_cards(ctx, state)) if slots.possible < 0 else slots


@inlined
def child_in_game(ctx: Context, state: Sketch, card: int, way: int, game: int) -> Sketch:
    """Return the state after a move, less what the ghost game forgets of it."""
    child = after_move(ctx, state, card, way)
    if game != GHOST:
        return child
    tableau = child.tableau & (state.tableau | 1 << card)  # Without the parent that it went to.
    bottoms = required_bottoms(ctx, child)
    return child._replace(bottoms=bottoms, tableau=tableau, home=state.home, notes=(0, 0, 0, 0))


@inlined
def _lightest_ghost(ctx: Context, state: Sketch) -> Sketch:
    """Forget what could go home, from the tableau or the end of the front: this only relaxes."""
    state = state._replace(bottoms=required_bottoms(ctx, state))
    while True:
        up, down = next_home(ctx, state, 0)
        ready = state.tableau & ~state.bottoms & (up | down)
        if ready:
            slots = find_slots(ctx, state, free_cards(ctx, state))
            ready &= slots.open & -slots.possible  # A state with no layout is refuted as it is.
        if ready:
            state = state._replace(tableau=state.tableau ^ ready)
            continue
        if not state.front & (up | down):
            break
        cut = front_length(ctx, state.front, count_bits(state.front) - 1)
        if not state.front & (up | down) & ~ctx.stock_front[cut]:
            break
        state = cut_short(ctx, state, cut, state.tableau | state.later | state.home)
    return state


@inlined
def ghost_cards(ctx: Context, state: Sketch) -> int:
    """Return the cards whose pile a ghost keeps: the tableau, and those that stay at home."""
    cards: int = state.tableau | state.home & ~ctx.returning
    return cards


@inlined
def ghost_of(ctx: Context, state: Sketch, talon: Facts) -> Sketch:
    """Return the state's ghost, which keeps these facts about the talon."""
    return reduced(ctx, state, Facts(talon.cut, talon.cards | ghost_cards(ctx, state), 0))


@compiled
def short_ghost(ctx: Context, state: Sketch) -> Sketch:
    """Return the state's ghost with a short front, which shows most dead ends at little cost."""
    # In the last pass the waste is a stack, and most dead ends lie in it.
    size = ctx.ghost_front if state.redeals else state.waste
    return cut_short(ctx, state, front_length(ctx, state.front, size), ghost_cards(ctx, state))


@inlined
def cases_due(ctx: Context, state: Sketch, slots: Slots, game: int) -> int:
    """Return the free cards of one class of which the tableau needs more, to split the state on.

    Those that could never go home from there come first, since they are likelier to matter.
    """
    if not slots.possible:
        return NO_LAYOUT
    short = slots.short & free_cards(ctx, state)
    if game == GHOST or not short:
        return 0
    pinned = waiting_cards(ctx, state) | state.bottoms
    hopeful = short & ~barred_from_home(ctx, pinned)
    doomed = short & ~rivals_of(ctx, hopeful)
    card = (doomed or short) & -(doomed or short)
    return rivals_of(ctx, card) & short | NO_LAYOUT


@compiled
def automatic_move(ctx: Context, state: Sketch, slots: Slots) -> tuple[int, int]:
    """Return a card and a way home from which it can come straight back, or -1.

    Proof: Automatic moves.
    """
    up, down = next_home(ctx, state, free_cards(ctx, state))
    ready = state.tableau & ~state.bottoms & (up | down) & ctx.returning
    if ready:
        ready &= uncovered(ctx, state, counted(ctx, state, slots))
    if not ready:
        return -1, 0
    return lowest_bit(ready), UP if ready & -ready & up else DOWN


@inlined
def can_undo(ctx: Context, state: Sketch, child: Sketch, card: int, way: int, game: int) -> bool:
    """Tell whether play might come back to the state. Any other move is progress."""
    if (waiting_cards(ctx, state) | stuck_bottoms(ctx, state)) >> card & 1:
        return False
    same_free = child.tableau | child.home == state.tableau | state.home
    return bool(game == GHOST or (same_free and (ctx.returning >> card & 1 or way > DOWN)))
