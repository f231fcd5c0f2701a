"""The moves of the merged state, in the real game and in the relaxed ones.

One-way moves take a card from the stock or the reserve, or a listed bottom from its column; with
no worry-back, every move home is one. The other moves can be undone. Proof: Groups.
"""

from typing import NamedTuple

from lafayette._kernel import order
from lafayette._kernel.cardsets import ALL_CARDS, KINGS, above, below, parents_of, suits_of
from lafayette._kernel.context import Context
from lafayette._kernel.frames import push_frame
from lafayette._kernel.jit import compiled, inlined
from lafayette._kernel.machine import lowest_bit
from lafayette._kernel.merged.pool import joined_to, released
from lafayette._kernel.merged.slots import Slots, find_slots
from lafayette._kernel.merged.state import Merged, cards_left, listed, next_home, pack, with_cards
from lafayette._kernel.steps import TO_DOWN, TO_TABLEAU, TO_UP, step_of
from lafayette._kernel.stock import place_in_stock, plain_waste, reachable_places


class Offer(NamedTuple):
    """What a state's piles would take, in one game."""

    game: int
    soft: int
    up: int
    down: int
    open: int
    fits: int


@inlined
def make_offer(ctx: Context, state: Merged, slots: Slots, game: int) -> Offer:
    soft = ctx.soft[game]
    up, down = next_home(ctx, cards_left(ctx, state) & ~(state.stock & soft))
    return Offer(game, soft, up, down, slots.open, slots.fits)


@inlined
def ready_to_go_home(state: Merged, offer: Offer) -> int:
    """The tableau cards, bottoms aside, that can go home now."""
    return state.tableau & ~state.bottoms & (offer.up | offer.down) & offer.open


@compiled
def push_one_way_moves(ctx: Context, state: Merged, offer: Offer) -> None:
    wanted = state.bottoms
    if state.reserve:
        card = ctx.reserve_card[state.reserve - 1]
        wanted |= 1 << card
        reserve = state.reserve - 1
        bottoms = listed(ctx, state.bottoms, reserve)
        lifted = Merged(state.tableau, bottoms, state.stock, state.waste, reserve)
        _push_placings(ctx, lifted, offer, card, order.RESERVE_HOME, order.RESERVE_BUILD)
    _push_bottom_moves(ctx, state, offer)
    _push_stock_moves(ctx, state, offer, parents_of(wanted))
    if not ctx.worry_back:
        _push_column_tops(ctx, state, offer)


@compiled
def push_undoable_moves(ctx: Context, state: Merged, offer: Offer) -> None:
    """Only for rules with worry-back."""
    _push_column_tops(ctx, state, offer)
    left = cards_left(ctx, state)
    finished = ALL_CARDS & ~suits_of(left)
    tops = (left << 1 | left >> 1 | finished & (KINGS if ctx.up_only else ALL_CARDS)) & ALL_CARDS
    cards = tops & ~left & ~offer.soft & offer.fits
    while cards:
        card = lowest_bit(cards)
        cards &= cards - 1
        pool = joined_to(1 << card, offer.soft & ~left)
        child = with_cards(state, state.tableau | 1 << card, state.stock | pool)
        _push_child(ctx, child, offer, step_of(card, TO_TABLEAU), order.UNDOABLE)
    if offer.soft and not ctx.up_only:
        _push_transfers(ctx, state, offer, left)


@inlined
def _push_bottom_moves(ctx: Context, state: Merged, offer: Offer) -> None:
    cards = state.bottoms & ((offer.up | offer.down) & offer.open | offer.fits)
    while cards:
        card = lowest_bit(cards)
        cards &= cards - 1
        reserve = max(state.reserve - 1, 0)
        refill = ctx.reserve_cards[state.reserve] ^ ctx.reserve_cards[reserve]
        bottoms = listed(ctx, state.bottoms ^ 1 << card | refill, reserve)
        tableau = state.tableau ^ 1 << card | refill
        lifted = Merged(tableau, bottoms, state.stock, state.waste, reserve)
        if offer.open >> card & 1:
            _push_homes(ctx, lifted, offer, card, order.COLUMN_HOME)
        _push_build(ctx, lifted, offer, card, order.COLUMN_BUILD)


@inlined
def _push_stock_moves(ctx: Context, state: Merged, offer: Offer, useful: int) -> None:
    in_order = state.stock & ~offer.soft
    reachable = reachable_places(ctx, in_order, state.waste)
    cards = in_order & (offer.up | offer.down | offer.fits)
    while cards:
        card = lowest_bit(cards)
        cards &= cards - 1
        place = place_in_stock(ctx, in_order, card)
        if reachable >> place & 1:
            waste = plain_waste(ctx, in_order ^ 1 << card, place)
            lifted = Merged(
                state.tableau, state.bottoms, state.stock ^ 1 << card, waste, state.reserve
            )
            home = order.stock_home(ctx, state.waste, place)
            build = order.stock_build(ctx, state.waste, place, useful >> card & 1)
            _push_placings(ctx, lifted, offer, card, home, build)


@inlined
def _push_column_tops(ctx: Context, state: Merged, offer: Offer) -> None:
    cards = ready_to_go_home(state, offer)
    while cards:
        card = lowest_bit(cards)
        cards &= cards - 1
        lifted = with_cards(state, state.tableau ^ 1 << card, state.stock)
        _push_homes(ctx, lifted, offer, card, order.COLUMN_HOME)


@inlined
def _push_transfers(ctx: Context, state: Merged, offer: Offer, left: int) -> None:
    """A suit with only pool cards left can be finished, and opened again at any other soft card."""
    pool = state.stock & offer.soft
    only_pool = pool & ~suits_of(left & ~pool)
    cards = only_pool | offer.soft & ~suits_of(left)
    while cards:
        stretch = joined_to(cards & -cards, cards)
        cards &= ~stretch
        _push_child(ctx, with_cards(state, state.tableau, state.stock ^ stretch), offer, 0, 0)


@inlined
def _push_placings(
    ctx: Context, lifted: Merged, offer: Offer, card: int, home: int, build: int
) -> None:
    _push_homes(ctx, lifted, offer, card, home)
    _push_build(ctx, lifted, offer, card, build)


@inlined
def _push_homes(ctx: Context, lifted: Merged, offer: Offer, card: int, score: int) -> None:
    """The pool cards between the card and its foundation go home beneath it."""
    pool = lifted.stock & offer.soft
    if offer.up >> card & 1:
        child = with_cards(lifted, lifted.tableau, lifted.stock & ~(pool & below(1 << card)))
        _push_child(ctx, child, offer, step_of(card, TO_UP), score)
    if offer.down >> card & 1:
        child = with_cards(lifted, lifted.tableau, lifted.stock & ~(pool & above(1 << card)))
        _push_child(ctx, child, offer, step_of(card, TO_DOWN), score)


@inlined
def _push_build(ctx: Context, lifted: Merged, offer: Offer, card: int, score: int) -> None:
    if offer.fits >> card & 1:
        child = with_cards(lifted, lifted.tableau | 1 << card, lifted.stock)
        _push_child(ctx, child, offer, step_of(card, TO_TABLEAU), score)


@compiled
def push_commitments(ctx: Context, state: Merged, offer: Offer, cards: int) -> None:
    while cards:
        card = cards & -cards
        cards ^= card
        _push_child(ctx, with_cards(state, state.tableau | card, state.stock ^ card), offer, 0, 0)


@compiled
def _push_child(ctx: Context, child: Merged, offer: Offer, step: int, score: int) -> None:
    if offer.soft:
        child = released(ctx, child, offer.soft)
        if not find_slots(ctx, child, child.stock & offer.soft).possible:
            return
    push_frame(ctx, pack(child, offer.game), 0, step, score + order.bonus(ctx, step))
