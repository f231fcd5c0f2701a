"""The complete search, which learns a dead sketch from each state that it refutes.

It starts from no facts about a state, and tries only the moves of the sketch that they leave. A
fact is added when a refuted child needs it, or to bar a move that the state does not have. When
nothing is left to add, the sketch is dead, whatever the other cards do. Proofs: Learning, and
Groups.

Three games are played by the same moves. The *real* one starts with no free card. A *relaxed* one
starts with the stock cut short. The *ghost* game also forgets each card that goes home, and so has
few states. Proof: Relaxed games.
"""

from lafayette._kernel.budget import spend_node
from lafayette._kernel.cardsets import ALL_CARDS, STRIDE, above, below, children_of, parents_of
from lafayette._kernel.context import Context
from lafayette._kernel.jit import compiled, inlined, recursive, spliced, variable
from lafayette._kernel.machine import count_bits, lowest_bit
from lafayette._kernel.prover.alive import is_alive, note_alive
from lafayette._kernel.prover.dead import covers, facts_of, find_dead, learn_dead
from lafayette._kernel.prover.groups import (
    FRAME,
    add_member,
    close_group,
    is_member,
    keep_path,
    mark_closed,
    member_at,
    moves_at,
    prepend_step,
    round_at,
    take_best_move,
)
from lafayette._kernel.prover.hashing import hash_of
from lafayette._kernel.prover.moves import (
    DOWN,
    UP,
    after_move,
    neighbours,
    next_home,
    settled_by,
    step_of_move,
    uncovered,
)
from lafayette._kernel.prover.reasons import (
    NO_LAYOUT,
    cut_with,
    with_reasons,
    with_reasons_for_cases,
)
from lafayette._kernel.prover.sketch import (
    Facts,
    Sketch,
    awaits_refill,
    free_cards,
    joined,
    lists_all,
    reaches_goal,
    reduced,
    refilled,
    takes_space,
    waiting_cards,
)
from lafayette._kernel.prover.slots import Slots, find_slots
from lafayette._kernel.stock import front_length

REAL, RELAXED, GHOST = map(variable, range(3))


@recursive
def refute(ctx: Context, state: Sketch, game: int) -> int:
    """A dead entry that covers the state, until the next is learnt. Or 0: the state is won, or
    the attempt was cut off. A win of the real game leaves its line on the stack."""
    state, slots, cases = _looked_at(ctx, state, game)
    if _is_won(ctx, state, game) and not cases:
        if game == REAL:
            _finish_line(ctx, state)
        return 0
    key = hash_of(state) + game if game != REAL else 0
    if game != REAL and is_alive(ctx, key):
        return 0

    card, way = _automatic_move(ctx, state, slots) if game != GHOST and not cases else (-1, 0)
    if card >= 0:
        dead = refute(ctx, after_move(ctx, state, card, way), game)
        if not dead and game == REAL and not ctx.cut_off:
            prepend_step(ctx, step_of_move(ctx, card, way))
        if not dead or covers(ctx, dead, state):
            return dead

    dead = find_dead(ctx, state, state.tableau)
    if dead or not spend_node(ctx):
        return dead
    if cases:
        dead = _refute_cases(ctx, state, cases, game)
    else:
        easier = _easier_ghost(ctx, state, game)
        dead = refute(ctx, easier, GHOST) if game != GHOST or easier != state else 0
        if not dead and not ctx.cut_off:
            dead = _refute_group(ctx, state, slots, game)
    if not dead and not ctx.cut_off and game != REAL:
        note_alive(ctx, key)
    return dead


@spliced
def _refute_cases(ctx: Context, state: Sketch, cases: int, game: int) -> int:
    """The tableau needs one of some free cards, so try each there."""
    facts, cards, nodes = Facts(0, 0, 0), cases & ALL_CARDS, ctx.nodes
    while cards:
        card = cards & -cards
        cards ^= card
        dead = refute(ctx, state._replace(tableau=state.tableau | card), game)
        if not dead or not facts_of(ctx, dead).cards & card:
            return dead
        facts = joined(facts, facts_of(ctx, dead))
    return _learn_cases(ctx, state, facts, cases, ctx.nodes - nodes)


@spliced
def _refute_group(ctx: Context, state: Sketch, slots: Slots, game: int) -> int:
    """Close the state, and those that its undoable moves lead to, under one set of facts."""
    first, nodes = ctx.top, ctx.nodes
    add_member(ctx, state, slots, -1, 0)
    facts = Facts(0, 0, 0)
    ghost_tried, facts_round, at, dead = Facts(-1, 0, 0), 0, first, 0
    while at < ctx.top and not dead:
        member, known = member_at(ctx, at, state), facts
        if round_at(ctx, at) == facts_round:
            at += FRAME
            continue
        card, way = take_best_move(ctx, at, member, _cards_that_matter(ctx, member, facts))
        if card < 0:
            facts = with_reasons(ctx, member, facts, moves_at(ctx, at))
            mark_closed(ctx, at, facts_round)
        else:
            child = _child(ctx, member, card, way, game)
            refuted = 0
            if _can_undo(ctx, member, child, card, way, game):
                if is_member(ctx, first, child):
                    continue
                refuted = find_dead(ctx, child, child.tableau)
                if not refuted and _joins(ctx, at, child, step_of_move(ctx, card, way), game):
                    continue
            refuted = refuted or refute(ctx, child, game)
            if not refuted:
                if game == REAL and not ctx.cut_off:
                    keep_path(ctx, at, step_of_move(ctx, card, way))
                break
            needs = facts_of(ctx, refuted)
            facts = joined(facts, _needs_before(ctx, member, child, card, way, needs))
            if covers(ctx, refuted, state):
                dead = refuted
            elif ctx.ghost_hints and game != GHOST and needs.cards & (child.tableau | child.home):
                # The part of the stock that killed the child may kill the state by itself.
                needs = Facts(needs.cut, needs.cards & (state.front | state.later), 0)
                if needs != ghost_tried:
                    ghost_tried = needs
                    dead = refute(ctx, _ghost_of(ctx, state, needs), GHOST)
        if facts != known:
            facts_round, at = facts_round + 1, first
    if at == ctx.top:
        dead = _learn_group(ctx, first, state, facts, ctx.nodes - nodes)
    close_group(ctx, first)
    return dead


@inlined
def _is_won(ctx: Context, state: Sketch, game: int) -> bool:
    # Where every free card could take a space, a relaxed game would only drown.
    gives_up = game != REAL and lists_all(ctx) and ctx.any_space and not state.reserve
    return bool(reaches_goal(ctx, state) or gives_up)


@compiled
def _finish_line(ctx: Context, state: Sketch) -> None:
    for height in range(12, -1, -1):
        for lane in range(4):
            if state.tableau >> STRIDE * lane + height & 1:
                prepend_step(ctx, step_of_move(ctx, STRIDE * lane + height, UP))


@compiled
def _looked_at(ctx: Context, state: Sketch, game: int) -> tuple[Sketch, Slots, int]:
    """The state to search, its slots, and the cases to split it into, if any.

    Cases come before a refill, which may bring a parent that the tableau did not have till then.
    """
    while True:
        free, simpler = free_cards(ctx, state), state
        slots = find_slots(ctx, state, free)
        cases = _cases(ctx, state, slots, game)
        if awaits_refill(ctx, state) and not cases:
            simpler = refilled(ctx, state)
        elif game == GHOST and not cases:
            simpler = _lighter_ghost(ctx, state, slots)
        if simpler == state:
            break
        state = simpler
    return state, slots, cases


@inlined
def _cases(ctx: Context, state: Sketch, slots: Slots, game: int) -> int:
    """The free cards of one class that the tableau needs more of. Those that could never go home
    from there come first, since they are likelier to matter."""
    if not slots.possible:
        return NO_LAYOUT
    short = slots.short & free_cards(ctx, state)
    if game == GHOST or not short:
        return 0
    pinned = waiting_cards(ctx, state) | state.bottoms
    hopeful = short & ~(above(pinned) & (ALL_CARDS if ctx.up_only else below(pinned)))
    doomed = short & ~_classmates(ctx, hopeful)
    card = (doomed or short) & -(doomed or short)
    return _classmates(ctx, card) & short | NO_LAYOUT


@inlined
def _classmates(ctx: Context, cards: int) -> int:
    """Only a card with children is ever short."""
    return parents_of(children_of(cards, ctx.build), ctx.build)


@inlined
def _lighter_ghost(ctx: Context, state: Sketch, slots: Slots) -> Sketch:
    """Forget what could go home, from the tableau or the end of the front: this only relaxes."""
    up, down = next_home(ctx, state, 0)
    ready = state.tableau & ~state.bottoms & slots.open & (up | down)
    if ready or not state.front & (up | down):
        return state._replace(tableau=state.tableau ^ ready)
    cut = front_length(ctx, state.front, count_bits(state.front) - 1)
    if state.front & (up | down) & ~ctx.stock_front[cut]:
        return reduced(ctx, state, Facts(cut, state.tableau | state.later, 0))
    return state


@inlined
def _ghost_of(ctx: Context, state: Sketch, stock: Facts) -> Sketch:
    return reduced(ctx, state, Facts(stock.cut, stock.cards | state.tableau, 0))


@compiled
def _easier_ghost(ctx: Context, state: Sketch, game: int) -> Sketch:
    """A short front shows most dead ends at a fraction of the cost."""
    # In the last pass the waste is a stack, and most dead ends lie in it.
    size = ctx.ghost_front if state.redeals else state.waste
    if game == GHOST:
        if state.later or not state.front or not state.redeals:
            return state
        size = (count_bits(state.front) - 1) // size * size
    return _ghost_of(ctx, state, Facts(front_length(ctx, state.front, size), 0, 0))


@compiled
def _automatic_move(ctx: Context, state: Sketch, slots: Slots) -> tuple[int, int]:
    """A card that can go home from the tableau and come straight back. Proof: Automatic moves."""
    up, down = next_home(ctx, state, free_cards(ctx, state))
    ready = state.tableau & ~state.bottoms & uncovered(ctx, state, slots) & (up | down)
    if not ready or not ctx.worry_back:
        return -1, 0
    return lowest_bit(ready), UP if ready & -ready & up else DOWN


@inlined
def _cards_that_matter(ctx: Context, state: Sketch, facts: Facts) -> int:
    always = ctx.reserve_cards[state.reserve] | state.bottoms | free_cards(ctx, state)
    cards: int = always | state.front & ctx.stock_front[facts.cut] | facts.cards
    return cards


@inlined
def _child(ctx: Context, state: Sketch, card: int, way: int, game: int) -> Sketch:
    child = after_move(ctx, state, card, way)
    return child._replace(home=0, notes=(0, 0, 0, 0)) if game == GHOST else child


@inlined
def _can_undo(ctx: Context, state: Sketch, child: Sketch, card: int, way: int, game: int) -> bool:
    """Whether play might come back to the state. Any other move is progress, and is recursed on."""
    stuck_bottoms = state.bottoms if state.reserve else state.bottoms & ~takes_space(ctx)
    if (waiting_cards(ctx, state) | stuck_bottoms) >> card & 1:
        return False
    same_free = child.tableau | child.home == state.tableau | state.home
    return bool(game == GHOST or (same_free and (ctx.worry_back or way > DOWN)))


@compiled
def _joins(ctx: Context, parent: int, child: Sketch, step: int, game: int) -> bool:
    """False if the child is not to join the group: it is decided at once, or split into cases."""
    slots = find_slots(ctx, child, free_cards(ctx, child))
    if _cases(ctx, child, slots, game) or reaches_goal(ctx, child):
        return False
    if (game != REAL and is_alive(ctx, hash_of(child) + game)) or not spend_node(ctx):
        return False
    add_member(ctx, child, slots, parent, step)
    return True


@compiled
def _needs_before(
    ctx: Context, state: Sketch, child: Sketch, card: int, way: int, needs: Facts
) -> Facts:
    """The facts that give the child what it needs, less those that the move itself shows."""
    shown = settled_by(ctx, card, way) | 1 << card
    cut, cards, noted = needs.cut, needs.cards & ~shown, needs.noted & ~shown
    if way > DOWN:  # A parent keeps its own note.
        noted |= needs.noted & ~(1 << card)
        cards |= noted
    if state.home >> card & 1 and needs.cards & child.home & ~state.home:
        cards |= neighbours(1 << card)  # They are what shows that the suit is finished.
    if cut and child.redeals < state.redeals:  # And only the order shows that a pass was spent.
        cut = max(cut, cut_with(ctx, count_bits(ctx.stock_before[card]) + 1, state.front))
    return Facts(cut, cards & ~ctx.reserve_cards[state.reserve], noted)


@compiled
def _learn_cases(ctx: Context, state: Sketch, facts: Facts, cases: int, nodes: int) -> int:
    facts = with_reasons_for_cases(ctx, state, facts, cases)
    return learn_dead(ctx, reduced(ctx, state, facts), cases, nodes)


@compiled
def _learn_group(ctx: Context, first: int, state: Sketch, facts: Facts, nodes: int) -> int:
    """The first member comes last, so that its entry is still there."""
    dead = 0
    for at in range(ctx.top - FRAME, first - 1, -FRAME):
        dead = learn_dead(ctx, reduced(ctx, member_at(ctx, at, state), facts), 0, nodes)
    return dead
