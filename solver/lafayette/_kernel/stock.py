"""The stock and the reserve, whose order is fixed for a deal. Every search shares this.

A state holds the set of cards left in stock and waste, the waste's length, and the redeals left.
"Play any card that turning can reach" replaces the draws. Proof: Folded stock.
"""

from lafayette._kernel.cardsets import ALL_CARDS, KING
from lafayette._kernel.context import MOST_IN_TALON, UNLIMITED, Context, Layout
from lafayette._kernel.machine import compiled, count_bits, inlined


@compiled
def load_piles(ctx: Context, layout: Layout) -> int:
    """Note the deal's heights and the order of its reserve and stock. Returns the stock's cards."""
    ctx.only_up, ctx.only_down = layout.only_up, layout.only_down
    # A tableau without these cards can all go up, from its lowest card.
    awkward = layout.only_down | ctx.wrapping >> KING
    ctx.goal_tableau = awkward if ctx.goal_waiting == ALL_CARDS else 0
    for depth in range(layout.reserve_size):
        ctx.reserve_card[depth] = layout.reserve[depth]
        ctx.reserve_cards[depth + 1] = ctx.reserve_cards[depth] | 1 << layout.reserve[depth]
    stock = 0
    for place in range(MOST_IN_TALON):
        if place < layout.talon_size:
            ctx.stock_before[layout.talon[place]] = stock
            stock |= 1 << layout.talon[place]
        ctx.stock_front[place + 1] = stock
    return stock


@inlined
def top_of_reserve(ctx: Context, reserve: int) -> int:
    """Return the top card of a reserve of this size as a set, which is empty if the reserve is."""
    top: int = ctx.reserve_cards[reserve] ^ ctx.reserve_cards[max(reserve - 1, 0)]
    return top


@inlined
def place_in_stock(ctx: Context, stock: int, card: int) -> int:
    """Count the cards drawn before this one, which is the waste's length once it is played."""
    return count_bits(stock & ctx.stock_before[card])


@inlined
def places_this_pass(ctx: Context, stock: int, waste: int) -> int:
    """Return a mask of the places that drawing alone can bring to the top of the waste."""
    from_here: int = ctx.every_turn << waste
    return (from_here | 1 << count_bits(stock)) >> 1


@inlined
def reachable_places(ctx: Context, stock: int, waste: int, redeals: int = UNLIMITED) -> int:
    """Return a mask of the places that turning can bring to the top of the waste."""
    from_the_start: int = ctx.every_turn << ctx.draw - 1 if redeals else 0
    return places_this_pass(ctx, stock, waste) | from_the_start


@inlined
def redeals_after(ctx: Context, stock: int, waste: int, redeals: int, place: int) -> int:
    """Return the most redeals that can be left when the card at this reachable place shows."""
    is_free = redeals == UNLIMITED or places_this_pass(ctx, stock, waste) >> place & 1
    return redeals if is_free else redeals - 1


@inlined
def plain_redeals(stock: int, redeals: int) -> int:
    """Return the redeals left, or `UNLIMITED` if there is one for each card, which is enough."""
    return UNLIMITED if redeals >= count_bits(stock) else redeals


@inlined
def plain_waste(ctx: Context, stock: int, waste: int, redeals: int = UNLIMITED) -> int:
    """Return the waste's length, or 0 where that reaches the same cards at no cost."""
    same_as_none = ctx.every_turn >> waste & 1 or waste >= count_bits(stock)
    return 0 if same_as_none and redeals == UNLIMITED and not ctx.counting_turns else waste


@inlined
def front_length(ctx: Context, stock: int, size: int) -> int:
    """Return how many places of the deal's stock hold the first `size` cards of this one."""
    wanted = places = min(size, count_bits(stock))
    while count_bits(stock & ctx.stock_front[places]) < wanted:
        places += wanted - count_bits(stock & ctx.stock_front[places])
    return places


@inlined
def first_cards(ctx: Context, stock: int, size: int) -> int:
    """Return the first `size` cards of the stock."""
    cards: int = stock & ctx.stock_front[front_length(ctx, stock, size)]
    return cards
