"""A sketch: an abstract state, which stands for every position that has its facts. Proof: Sketches.

It says which cards are in the tableau, but not which lies on which. A card that it does not place
is *free*: it may be in the tableau, at home, or in the stock after the front. A sketch with no
free card and no later one is a state of the real game. It means something in one deal only.
"""

from typing import NamedTuple

from lafayette._kernel.cardsets import ALL_CARDS, STRIDE
from lafayette._kernel.context import Context, Layout
from lafayette._kernel.machine import compiled, count_bits, inlined, wrapping_product
from lafayette._kernel.rules import is_refilled
from lafayette._kernel.stock import first_cards, plain_redeals, plain_waste

# What only stricter rules need to know. Where runs cannot hop, set k holds the cards that lie on
# their parent in lane k. Without transfers, sets 0 and 1 also hold the cards up and down.
Notes = tuple[int, int, int, int]


class Sketch(NamedTuple):
    reserve: int
    front: int  # The first cards of the stock, in their order.
    later: int  # Cards somewhere after those, which may be played at any time.
    waste: int
    redeals: int
    bottoms: int
    tableau: int
    home: int
    notes: Notes


class Facts(NamedTuple):
    """The parts of a sketch that a proof keeps.

    It always keeps the reserve and required bottoms.
    """

    cut: int  # How many places of the deal's stock are kept in order.
    cards: int  # The other cards whose pile is kept.
    noted: int  # Those whose note is kept too.


@inlined
def kept_notes(notes: Notes, cards: int) -> Notes:
    return notes[0] & cards, notes[1] & cards, notes[2] & cards, notes[3] & cards


@inlined
def with_note(notes: Notes, cards: int, note: int) -> Notes:
    return (
        notes[0] | (cards if note == 0 else 0),
        notes[1] | (cards if note == 1 else 0),
        notes[2] | (cards if note == 2 else 0),
        notes[3] | (cards if note == 3 else 0),
    )


@inlined
def noted_cards(state: Sketch) -> int:
    return state.notes[0] | state.notes[1] | state.notes[2] | state.notes[3]


@inlined
def optional_bottoms(ctx: Context, reserve: int) -> int:
    """Return the cards that a sketch need not list if they are bottoms."""
    cards: int = 0 if ctx.lists_all or is_refilled(ctx, reserve) else ctx.space_cards
    return cards


@inlined
def required_bottoms(ctx: Context, state: Sketch) -> int:
    """Return the bottoms that every sketch which covers this one lists too."""
    return state.bottoms & ~optional_bottoms(ctx, state.reserve)


@inlined
def has_loose_cards(ctx: Context, redeals: int) -> bool:
    """Tell whether a sketch with these redeals can forget single cards of its front."""
    return bool(ctx.draw == 1 or not redeals)


@inlined
def waste_cards(ctx: Context, state: Sketch) -> int:
    """Return the cards of the front that have been turned."""
    return first_cards(ctx, state.front, state.waste)


@inlined
def loose_cards(ctx: Context, state: Sketch) -> int:
    """Return the cards of the front that can be forgotten without shifting another's turn."""
    return state.front if ctx.draw == 1 else 0 if state.redeals else waste_cards(ctx, state)


@inlined
def reduced(ctx: Context, state: Sketch, facts: Facts) -> Sketch:
    """Return the sketch that keeps only these facts, and so covers this one."""
    loose, waste = loose_cards(ctx, state), state.waste
    front: int = state.front & ~loose & ctx.stock_front[facts.cut] | loose & facts.cards
    later = (state.front ^ front | state.later) & facts.cards
    if loose:
        waste = count_bits(front & waste_cards(ctx, state))
    redeals = plain_redeals(front, state.redeals)
    waste = plain_waste(ctx, front, min(waste, count_bits(front)), redeals)
    noted = facts.cards & facts.noted
    bottoms = required_bottoms(ctx, state) | state.bottoms & noted
    tableau, home = state.tableau & facts.cards | bottoms, state.home & facts.cards
    notes = kept_notes(state.notes, noted)
    return Sketch(state.reserve, front, later, waste, redeals, bottoms, tableau, home, notes)


@inlined
def cut_short(ctx: Context, state: Sketch, cut: int, cards: int) -> Sketch:
    """Return the sketch that keeps the front up to this cut, and the piles of these cards."""
    return reduced(ctx, state, Facts(cut, cards | state.front & ctx.stock_front[cut], 0))


@inlined
def joined(one: Facts, other: Facts) -> Facts:
    return Facts(max(one.cut, other.cut), one.cards | other.cards, one.noted | other.noted)


@inlined
def waiting_cards(ctx: Context, state: Sketch) -> int:
    reserve: int = ctx.reserve_cards[state.reserve]
    return reserve | state.front | state.later


@inlined
def free_cards(ctx: Context, state: Sketch) -> int:
    return ALL_CARDS & ~(waiting_cards(ctx, state) | state.tableau | state.home)


@inlined
def reaches_goal(ctx: Context, state: Sketch) -> bool:
    """Tell whether no card waits and the tableau can all go up, or a knot's card has moved."""
    unmet = waiting_cards(ctx, state) & ctx.goal_waiting | state.bottoms & ctx.goal_bottoms
    return not unmet | state.tableau & ctx.goal_tableau


@inlined
def notes_sides(ctx: Context) -> bool:
    return bool(ctx.worry_back and not ctx.transfer and ctx.only_up | ctx.only_down != ALL_CARDS)


@inlined
def listed(ctx: Context, bottoms: int, reserve: int) -> int:
    """Return the bottoms worth listing: where runs hop, those that no space would take back."""
    return bottoms & ~optional_bottoms(ctx, reserve) if ctx.can_hop else bottoms


@inlined
def stuck_bottoms(ctx: Context, state: Sketch) -> int:
    """Return the bottoms whose leaving is progress: the reserve refills, or no space takes them."""
    if is_refilled(ctx, state.reserve):
        return state.bottoms
    stuck: int = state.bottoms & ~ctx.space_cards
    return stuck


@inlined
def awaits_refill(ctx: Context, state: Sketch) -> bool:
    return bool(is_refilled(ctx, state.reserve) and count_bits(state.bottoms) < ctx.columns)


@inlined
def refilled(ctx: Context, state: Sketch) -> Sketch:
    reserve = state.reserve - 1
    card: int = 1 << ctx.reserve_card[reserve]
    bottoms = listed(ctx, state.bottoms | card, reserve)
    return state._replace(reserve=reserve, bottoms=bottoms, tableau=state.tableau | card)


@compiled
def opening_sketch(ctx: Context, layout: Layout, stock: int) -> Sketch:
    tableau, bottoms, home, notes = 0, 0, 0, (0, 0, 0, 0)
    for index in range(ctx.columns):
        for depth in range(layout.column_sizes[index]):
            card = 1 << layout.columns[index][depth]
            tableau |= card
            if depth == 0:
                bottoms |= card
            elif not ctx.can_hop:
                notes = with_note(notes, card, layout.columns[index][depth - 1] // STRIDE)
    for lane in range(4):
        up = (1 << layout.up[lane]) - 1 << STRIDE * lane
        down = (1 << layout.down[lane]) - 1 << STRIDE * lane + 13 - layout.down[lane]
        home |= up | down
        if notes_sides(ctx):
            notes = with_note(with_note(notes, up, 0), down, 1)
    reserve, redeals = layout.reserve_size, plain_redeals(stock, layout.redeals)
    waste = plain_waste(ctx, stock, layout.waste_size, redeals)
    bottoms = listed(ctx, bottoms, reserve)
    return Sketch(reserve, stock, 0, waste, redeals, bottoms, tableau, home, notes)


# Hashes of sketches. No verdict rests on one.


@inlined
def mixed(one: int, other: int) -> int:
    """Return a number from 0 up, all of whose bits depend on both."""
    bits = wrapping_product(one ^ one >> 30, 0x2545F4914F6CDD1D) ^ other
    bits = wrapping_product(bits ^ bits >> 32, 0x369DEA0F31A53F85)
    return (bits ^ bits >> 29) & (1 << 62) - 1


@inlined
def hash_of_table(state: Sketch) -> int:
    """Return a hash of the parts that a move which can be undone changes."""
    notes = state.notes[1] ^ state.notes[2] << 1 ^ state.notes[3] << 2
    return mixed(mixed(state.tableau, state.bottoms ^ notes << 3), state.home)


@inlined
def hash_of(state: Sketch) -> int:
    piles = state.reserve << 16 | state.waste << 8 | state.redeals
    return mixed(hash_of_table(state), mixed(mixed(state.front, piles), state.later))
