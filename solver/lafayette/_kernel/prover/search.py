"""The complete search, which learns a dead sketch from each state that it refutes.

It starts from no facts about a state, and tries only the moves of the sketch that they leave. A
fact is added when a refuted child needs it, or to bar a move that the state does not have. When
nothing is left to add, the sketch is dead, whatever the other cards do. Proofs: Learning, and
Groups.
"""

from lafayette._kernel.budget import spend_node
from lafayette._kernel.cardsets import ALL_CARDS
from lafayette._kernel.context import Context, tuning
from lafayette._kernel.machine import compiled, recursive, spliced, variable
from lafayette._kernel.prover.dead import (
    covers,
    facts_of,
    find_dead,
    is_alive,
    learn_dead,
    note_alive,
)
from lafayette._kernel.prover.games import (
    GHOST,
    REAL,
    automatic_move,
    can_undo,
    cases_due,
    child_in_game,
    counted,
    ghost_of,
    is_won,
    looked_at,
    short_ghost,
)
from lafayette._kernel.prover.groups import (
    FRAME,
    add_member,
    close_group,
    finish_line,
    is_member,
    keep_path,
    mark_closed,
    member_at,
    moves_at,
    prepend_step,
    round_at,
    take_best_move,
)
from lafayette._kernel.prover.moves import after_move, step_of_move
from lafayette._kernel.prover.reasons import (
    NO_LAYOUT,
    needs_before,
    with_reasons,
    with_reasons_for_cases,
)
from lafayette._kernel.prover.sketch import (
    Facts,
    Sketch,
    free_cards,
    hash_of,
    joined,
    reaches_goal,
    reduced,
)
from lafayette._kernel.prover.slots import Slots, find_slots


@recursive
def refute(ctx: Context, state: Sketch, game: int) -> int:
    """Search a state, and return a dead entry that covers it, or 0 if it is won or cut off.

    The entry lasts until the next is learnt. A win of the real game leaves its line on the stack.
    """
    state, slots, cases = looked_at(ctx, state, game)
    if is_won(ctx, state, game) and not cases:
        if game == REAL:
            finish_line(ctx, state)
        return 0
    key = hash_of(state) + game if game != REAL else 0
    if game != REAL and is_alive(ctx, key):
        return 0

    card, way = automatic_move(ctx, state, slots) if game != GHOST and not cases else (-1, 0)
    if card >= 0:
        dead = refute(ctx, after_move(ctx, state, card, way), game)
        if not dead and game == REAL and not ctx.cut_off:
            prepend_step(ctx, step_of_move(ctx, card, way))
        if not dead or covers(ctx, dead, state):
            return dead

    dead = find_dead(ctx, state, state.tableau)
    if dead or not spend_node(ctx):
        return dead
    slots = counted(ctx, state, slots)
    if cases or not slots.possible:
        dead = _refute_cases(ctx, state, cases | NO_LAYOUT, game)
    else:
        dead = _refute_group(ctx, state, slots, game)
    if not dead and not ctx.cut_off and game != REAL:
        note_alive(ctx, key)
    return dead


@spliced
def _refute_cases(ctx: Context, state: Sketch, cases: int, game: int) -> int:
    """Refute a state whose tableau needs one of some free cards, by trying each there."""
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
    facts, ghost_tried = Facts(0, 0, 0), Facts(-1, 0, 0)
    facts_round, at, dead = 0, first, 0  # A new fact starts a new round of all the members.
    # With wrap the ghost game is nearly always won, except in the last pass.
    has_ghost = game != GHOST and not (ctx.wrap and state.redeals)
    patience = tuning(ctx).patience if has_ghost else -1
    while at < ctx.top and not dead:
        if 0 <= patience <= ctx.nodes - nodes:  # A state that is soon decided needs no ghost.
            dead, patience = refute(ctx, short_ghost(ctx, state), variable(GHOST)), -1
            continue
        member, known = member_at(ctx, at, state), facts
        if round_at(ctx, at) == facts_round:
            at += FRAME
            continue
        card, way = take_best_move(ctx, at, member, facts)
        if card < 0:
            facts = with_reasons(ctx, member, facts, moves_at(ctx, at))
            mark_closed(ctx, at, facts_round)
        else:
            child = child_in_game(ctx, member, card, way, game)
            refuted = 0
            if can_undo(ctx, member, child, card, way, game):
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
            facts = joined(facts, needs_before(ctx, member, child, card, way, needs))
            if covers(ctx, refuted, state):
                dead = refuted
            elif ctx.ghost_hints and game != GHOST and needs.cards & (child.tableau | child.home):
                # The part of the stock that killed the child may kill the state by itself.
                needs = Facts(needs.cut, needs.cards & (state.front | state.later), 0)
                if needs != ghost_tried:
                    ghost_tried = needs
                    dead = refute(ctx, ghost_of(ctx, state, needs), variable(GHOST))
        if facts != known:
            facts_round, at = facts_round + 1, first
    if at == ctx.top:
        dead = _learn_group(ctx, first, state, facts, ctx.nodes - nodes)
    close_group(ctx, first)
    return dead


@compiled
def _joins(ctx: Context, parent: int, child: Sketch, step: int, game: int) -> bool:
    """Add the child to the group, unless it is decided at once or split into cases."""
    slots = find_slots(ctx, child, free_cards(ctx, child))
    if cases_due(ctx, child, slots, game) or reaches_goal(ctx, child):
        return False
    if (game != REAL and is_alive(ctx, hash_of(child) + game)) or not spend_node(ctx):
        return False
    add_member(ctx, child, slots, parent, step)
    return True


@compiled
def _learn_cases(ctx: Context, state: Sketch, facts: Facts, cases: int, nodes: int) -> int:
    facts = with_reasons_for_cases(ctx, state, facts, cases)
    return learn_dead(ctx, reduced(ctx, state, facts), cases, nodes)


@compiled
def _learn_group(ctx: Context, first: int, state: Sketch, facts: Facts, nodes: int) -> int:
    """Store every member as dead. The first comes last, so that its entry is still there."""
    dead = 0
    for at in range(ctx.top - FRAME, first - 1, -FRAME):
        dead = learn_dead(ctx, reduced(ctx, member_at(ctx, at, state), facts), 0, nodes)
    return dead
