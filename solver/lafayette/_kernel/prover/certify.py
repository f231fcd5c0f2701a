"""Builds a certificate from what the search has learnt. Nothing here is trusted.

Starting from the opening sketch, it asks the checker what may follow, and looks up a dead entry
for each. Only the entries that this reaches are listed.
"""

from typing import NamedTuple

from lafayette import checker
from lafayette._kernel.budget import is_stopped
from lafayette._kernel.checking import checkers_rules, lay_out
from lafayette._kernel.context import UNLIMITED, Context, Layout
from lafayette._kernel.machine import compiled, inlined, words_at
from lafayette._kernel.prover.dead import (
    cases_of,
    find_dead,
    forget_numbers,
    give_number,
    number_of,
    sketch_of,
)
from lafayette._kernel.prover.sketch import Sketch, awaits_refill, refilled


class Proof(NamedTuple):
    states: list[checker.Sketch]
    hints: list[int]  # Those of the state in hand.
    missing: list[Sketch]  # Sketches whose entries were dropped, and must be learnt again.
    output: int
    room: int


@compiled
def certify_loss(ctx: Context, layout: Layout, output: int, room: int) -> list[Sketch]:
    """Have the checker accept the loss that was refuted last, or return the sketches it lacks.

    A refusal raises `ValueError`. The proof goes to `output`, as far as it has room, and takes
    `ctx.proof_words`: the start's hints and then each state and its hints, every list after its
    length.
    """
    rules, redeals = checkers_rules(ctx, layout)
    piles = [[0][:0] for _ in range(checker.COLUMN + rules.columns)]
    lay_out(rules, layout, piles)
    deal, start = checker.opening(rules, piles, redeals)
    proof = Proof([start][:0], [0][:0], [_ours(start)][:0], output, room)
    forget_numbers(ctx)
    ctx.proof_words, done = 0, 0
    _settle(ctx, deal, [start], proof)
    while done < len(proof.states) and not is_stopped(ctx):
        state, done = proof.states[done], done + 1
        checker.check_form(deal, state)
        for word in (*state[:-1], *state.on):
            _write(ctx, proof, word)
        _settle(ctx, deal, checker.successors(deal, state), proof)
    return proof.missing


@inlined
def _write(ctx: Context, proof: Proof, word: int) -> None:
    if ctx.proof_words < proof.room:
        words_at(proof.output)[ctx.proof_words] = word
    ctx.proof_words += 1


@compiled
def _settle(ctx: Context, deal: checker.Deal, owed: list[checker.Sketch], proof: Proof) -> None:
    """Find a hint for each sketch that is owed, and have the checker follow them at once."""
    proof.hints.clear()
    _add_hints(ctx, deal, owed.copy(), proof)
    if not proof.missing:
        checker.discharge(deal, owed, proof.states, proof.hints)
    _write(ctx, proof, len(proof.hints))
    for hint in proof.hints:
        _write(ctx, proof, hint)


@compiled
def _add_hints(ctx: Context, deal: checker.Deal, owed: list[checker.Sketch], proof: Proof) -> None:
    while owed:
        theirs = owed.pop()
        state = _ours(theirs)
        dead = _entry_for(ctx, state)
        if not dead:
            proof.missing.append(state)
        elif cases_of(dead):
            cases = cases_of(dead) & checker.free_cards(deal, theirs)
            proof.hints.append(~cases)
            for card in checker.cards_of(cases):
                owed.append(theirs._replace(tableau=theirs.tableau | card))
        else:
            if number_of(dead) < 0:
                give_number(dead, len(proof.states))
                proof.states.append(_theirs(sketch_of(ctx, dead)))
            proof.hints.append(number_of(dead))


@inlined
def _entry_for(ctx: Context, state: Sketch) -> int:
    """Return an entry that covers the state, or else one with cases of which none holds yet."""
    whole = refilled(ctx, state) if awaits_refill(ctx, state) else state
    dead = find_dead(ctx, whole, -1) or find_dead(ctx, state, state.tableau)
    return dead or find_dead(ctx, whole, state.tableau)


@compiled
def _ours(s: checker.Sketch) -> Sketch:
    notes = s.on[0] | s.up, s.on[1] | s.down, s.on[2], s.on[3]
    redeals = min(s.redeals, UNLIMITED)
    return Sketch(
        s.reserve, s.front, s.later, s.waste, redeals, s.bottoms, s.tableau, s.home, notes
    )


@inlined
def _theirs(s: Sketch) -> checker.Sketch:
    up, down = s.notes[0] & s.home, s.notes[1] & s.home
    on = s.notes[0] ^ up, s.notes[1] ^ down, s.notes[2], s.notes[3]
    redeals = checker.UNLIMITED if s.redeals == UNLIMITED else s.redeals
    return checker.Sketch(
        s.reserve, s.front, s.later, s.waste, redeals, s.bottoms, s.tableau, s.home, up, down, on
    )
