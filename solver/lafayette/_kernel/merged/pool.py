"""The pool games: the rungs of the ladder. Proof: Pool games.

Rung k keeps the first 3k cards of the deal's stock in their order. The later ones are *soft*:
they lie in a pool and can be played at any time. So that the states stay few, a soft card moves
only when it must:

- it goes home together with a hard card that needs it there, and is in the pool again when that
  card comes back;
- it serves as a parent from the pool, if it could go home afterwards;
- if it could not, it is *trapped*, and is committed to the tableau as soon as it is needed there.

A state's `stock` holds the pool too. With no soft cards, this is the real game.
"""

from lafayette._kernel.cardsets import KINGS, above, below, spread_down, spread_up
from lafayette._kernel.context import Context
from lafayette._kernel.jit import compiled, inlined
from lafayette._kernel.merged.slots import Slots, cards_in, count_by_class, exceeds
from lafayette._kernel.merged.state import TOP_RUNG, Merged, cards_left, pack, with_cards
from lafayette._kernel.stock import plain_waste
from lafayette._kernel.table import Key

_RUNG_CARDS = 3


@inlined
def set_up_rungs(ctx: Context) -> None:
    for rung in range(TOP_RUNG + 1):
        ctx.soft[rung] = ctx.stock_front[35] & ~ctx.stock_front[min(_RUNG_CARDS * rung, 35)]


@inlined
def rung_keeping(places: int) -> int:
    """The lowest rung that keeps this many places of the deal's stock in order."""
    return (places + _RUNG_CARDS - 1) // _RUNG_CARDS


@inlined
def _waiting(ctx: Context, state: Merged, soft: int) -> int:
    reserve: int = ctx.reserve_cards[state.reserve]
    return state.stock & ~soft | reserve


@inlined
def goal_is_freed(ctx: Context, state: Merged, soft: int) -> bool:
    """A relaxed game is won once the goal's cards are out. Only a search for a knot narrows it."""
    return not (_waiting(ctx, state, soft) & ctx.goal_waiting or state.bottoms & ctx.goal_bottoms)


@inlined
def _cut_off_from_home(ctx: Context, state: Merged, soft: int) -> int:
    pinned = _waiting(ctx, state, soft) | state.bottoms
    return above(pinned) if ctx.up_only else above(pinned) & below(pinned)


@inlined
def joined_to(cards: int, soft: int) -> int:
    """The soft cards that adjoin these in rank, directly or through each other."""
    return (spread_up(cards, soft) | spread_down(cards, soft)) & soft


@inlined
def released(ctx: Context, state: Merged, soft: int) -> Merged:
    """The state with the soft cards that are no longer trapped back in the pool."""
    cards = state.tableau & soft
    if cards:
        cards &= ~_cut_off_from_home(ctx, state, soft)
    return with_cards(state, state.tableau ^ cards, state.stock | cards)


@compiled
def on_rung(ctx: Context, state: Merged, rung: int) -> Key:
    """The key of a state of the real game or of a higher rung, as this rung sees it."""
    soft, left = ctx.soft[rung], cards_left(ctx, state)
    soft_at_home = soft & ~left
    tops_of_finished_suits = KINGS & soft_at_home if ctx.up_only else 0
    pool = joined_to(left | tops_of_finished_suits, soft_at_home)
    waste = plain_waste(ctx, state.stock & ~soft, state.waste)
    relaxed = Merged(state.tableau, state.bottoms, state.stock | pool, waste, state.reserve)
    return pack(released(ctx, relaxed, soft), rung)


@inlined
def cards_to_commit(ctx: Context, state: Merged, slots: Slots, soft: int) -> int:
    """One or two trapped twins of which the tableau needs one more, or 0 if it needs none."""
    pool = state.stock & soft
    if not pool:
        return 0
    trapped = pool & _cut_off_from_home(ctx, state, soft)
    short = exceeds(slots.needed, count_by_class(state.tableau | pool & ~trapped))
    return cards_in(short & -short) & trapped
