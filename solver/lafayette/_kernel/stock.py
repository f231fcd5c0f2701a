"""The stock and the reserve, whose order is fixed for a deal. Both kernels share this.

A state holds the set of cards left in stock and waste, and the waste's length. With unlimited
redeals, "play any card that turning can reach" replaces the draws. Proof: Folded stock.
"""

from lafayette._kernel.context import Context, Layout
from lafayette._kernel.jit import compiled, inlined
from lafayette._kernel.machine import count_bits


@compiled
def load_piles(ctx: Context, layout: Layout) -> int:
    """Note the order of the deal's reserve and stock, and return the stock's cards."""
    for depth in range(layout.reserve_size):
        ctx.reserve_card[depth] = layout.reserve[depth]
        ctx.reserve_cards[depth + 1] = ctx.reserve_cards[depth] | 1 << layout.reserve[depth]
    stock = 0
    for place in range(35):
        if place < layout.talon_size:
            ctx.stock_before[layout.talon[place]] = stock
            stock |= 1 << layout.talon[place]
        ctx.stock_front[place + 1] = stock
    return stock


@inlined
def place_in_stock(ctx: Context, stock: int, card: int) -> int:
    """How many cards are drawn before this one: the waste's length once it is played."""
    return count_bits(stock & ctx.stock_before[card])


@inlined
def reachable_places(ctx: Context, stock: int, waste: int) -> int:
    """A mask of the places that turning can bring to the top of the waste."""
    from_the_start: int = ctx.every_turn << ctx.draw
    from_here: int = ctx.every_turn << waste
    last = 1 << count_bits(stock)
    return (from_the_start | from_here | last) >> 1


@inlined
def plain_waste(ctx: Context, stock: int, waste: int) -> int:
    """The waste's length, or 0 where that reaches the same cards."""
    same_as_none = ctx.every_turn >> waste & 1 or waste >= count_bits(stock)
    return 0 if same_as_none and not ctx.counting_turns else waste


@inlined
def front_length(ctx: Context, stock: int, size: int) -> int:
    """How many places of the deal's stock hold the first `size` cards of this one."""
    wanted = places = min(size, count_bits(stock))
    while count_bits(stock & ctx.stock_front[places]) < wanted:
        places += wanted - count_bits(stock & ctx.stock_front[places])
    return places
