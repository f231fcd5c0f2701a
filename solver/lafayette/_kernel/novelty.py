"""What keeps a probe from drowning in harmless rearrangements.

A probe is a short search for a win. It goes on from a state only if that state shows a pair of
facts that no earlier state of the probe did, such as "the 6♣ is home and the J♦ is a bottom".
That bounds it to a few thousand states, spread over the whole game. This is width-two search,
from automated planning. It is incomplete, so a probe that fails proves nothing.
"""

from lafayette._kernel.cardsets import CARD_BITS
from lafayette._kernel.context import Context
from lafayette._kernel.jit import compiled
from lafayette._kernel.machine import lowest_bit

# Three sets of cards: those built on another, the columns' bottoms, and those at home.
Facts = tuple[int, int, int]


@compiled
def forget_facts(ctx: Context) -> None:
    for kind in range(3):
        for card in range(CARD_BITS):
            for other in range(3):
                ctx.seen_with[kind, card, other] = 0


@compiled
def note_if_novel(ctx: Context, facts: Facts, moved: int) -> bool:
    """Whether a fact about a moved card is new, or in new company. If so, all pairs are noted."""
    novel = 0
    for kind in range(3):
        cards = facts[kind] & moved
        while cards:
            card = lowest_bit(cards)
            cards &= cards - 1
            for other in range(3):
                novel |= facts[other] & ~ctx.seen_with[kind, card, other]
    if not novel:
        return False
    for kind in range(3):
        cards = facts[kind]
        while cards:
            card = lowest_bit(cards)
            cards &= cards - 1
            for other in range(3):
                ctx.seen_with[kind, card, other] |= facts[other]
    return True
