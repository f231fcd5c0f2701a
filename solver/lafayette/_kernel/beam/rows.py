"""The beam's memory. It is all on the stack, so the prover's tables outlast it.

    seen       hashes of states, of which a newer takes an older one's place
    group      rows of the states that undoable moves reach from the one in hand
    2 layers   each a heap of `points << 20 | row number`, the worst first, and then the rows
    trail      up to `ctx.top`, the link of each state that has been looked at

A *row* is a state and its link. A *link* is `place in the trail of its parent << 12 | step`.
"""

from typing import NamedTuple

from lafayette._kernel.context import Context
from lafayette._kernel.jit import compiled, inlined
from lafayette._kernel.machine import highest_bit, words_at
from lafayette._kernel.prover.groups import prepend_step
from lafayette._kernel.prover.hashing import hash_of
from lafayette._kernel.prover.sketch import Sketch
from lafayette._kernel.steps import STEP_BITS, STEP_MASK

LARGEST_GROUP = 12
NO_ROW = 0

_LINK, _HOMEWARD, _BUILDERS, _ROW = range(11, 15)  # Words. Only a group uses the middle two.
_NUMBER_BITS = 20
_NUMBER_MASK = (1 << _NUMBER_BITS) - 1
_EMPTY = -1 << 60
_WORDS_A_WIDTH = 1024  # Most go to the trail.


class Beam(NamedTuple):
    width: int
    seen_mask: int
    group: int  # Addresses.
    layer: int
    next_layer: int


@inlined
def new_beam(ctx: Context, width: int) -> Beam:
    """As wide as asked, if the stack has the room. Its next layer is empty."""
    width = min(width, ctx.stack_words // _WORDS_A_WIDTH, _NUMBER_MASK)
    places = 32 << highest_bit(width)
    for at in range(places):
        words_at(ctx.stack)[at] = -1
    group = ctx.stack + 8 * places
    layer, layer_bytes = group + 8 * _ROW * LARGEST_GROUP, 8 * (1 + _ROW) * width
    ctx.top = (layer + 2 * layer_bytes - ctx.stack) // 8
    return moved_on(Beam(width, places - 1, group, layer, layer + layer_bytes))


@inlined
def moved_on(beam: Beam) -> Beam:
    for number in range(beam.width):
        words_at(beam.layer)[number] = _EMPTY | number
    return Beam(beam.width, beam.seen_mask, beam.group, beam.next_layer, beam.layer)


@inlined
def is_new(ctx: Context, beam: Beam, state: Sketch) -> bool:
    """The next time, it is not."""
    key, seen = hash_of(state), words_at(ctx.stack)
    before, seen[key & beam.seen_mask] = seen[key & beam.seen_mask], key
    return bool(before != key)


@inlined
def offer(ctx: Context, beam: Beam, state: Sketch, link: int, points: int) -> None:
    """The state takes the place of the next layer's worst, if it is better and new."""
    heap = words_at(beam.next_layer)
    if points << _NUMBER_BITS <= heap[0] or not is_new(ctx, beam, state):
        return
    write_row(_row_of(beam, beam.next_layer, heap[0]), state, link)
    entry, at, child = points << _NUMBER_BITS | heap[0] & _NUMBER_MASK, 0, 1
    while child < beam.width:
        child += heap[min(child + 1, beam.width - 1)] < heap[child]
        if entry <= heap[child]:
            break
        heap[at] = heap[child]
        at, child = child, 2 * child + 1
    heap[at] = entry


@inlined
def _row_of(beam: Beam, layer: int, entry: int) -> int:
    return layer + 8 * (beam.width + _ROW * (entry & _NUMBER_MASK))


@inlined
def layer_row(beam: Beam, at: int) -> int:
    entry = words_at(beam.layer)[at]
    return _row_of(beam, beam.layer, entry) if entry > _EMPTY | _NUMBER_MASK else NO_ROW


@inlined
def group_row(beam: Beam, at: int) -> int:
    return beam.group + 8 * _ROW * at


@inlined
def write_row(row: int, state: Sketch, link: int, homeward: int = 0, builders: int = 0) -> None:
    words = words_at(row)
    words[0], words[1], words[2], words[3] = state.reserve, state.front, state.waste, state.redeals
    words[4], words[5], words[6] = state.bottoms, state.tableau, state.home
    words[7], words[8], words[9], words[10] = state.notes
    words[_LINK], words[_HOMEWARD], words[_BUILDERS] = link, homeward, builders


@inlined
def state_in(row: int) -> Sketch:
    words = words_at(row)
    notes = words[7], words[8], words[9], words[10]
    return Sketch(words[0], words[1], 0, words[2], words[3], words[4], words[5], words[6], notes)


@inlined
def link_in(row: int) -> int:
    link: int = words_at(row)[_LINK]
    return link


@inlined
def earlier_movers(row: int) -> tuple[int, int]:
    """The cards that could go home, and to a column, somewhere on the group's way to this row."""
    return words_at(row)[_HOMEWARD], words_at(row)[_BUILDERS]


@inlined
def add_to_trail(ctx: Context, link: int) -> int:
    """The link of this state's children, but for their step."""
    words_at(ctx.stack)[ctx.top] = link
    ctx.top += 1
    parent: int = ctx.top - 1 << STEP_BITS
    return parent


@compiled
def prepend_trail(ctx: Context, link: int) -> None:
    """Put before the line the steps that led to a state. The root's link is 0."""
    while link:
        prepend_step(ctx, link & STEP_MASK)
        link = words_at(ctx.stack)[link >> STEP_BITS]
