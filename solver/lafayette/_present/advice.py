"""The text that `hint` and `autoplay` print."""

from collections.abc import Iterator, Sequence

from lafayette._errors import counted
from lafayette._formats.narration import narrate, numbered
from lafayette._game.cards import UNSEEN, pretty
from lafayette._game.game import after
from lafayette._game.moves import DRAW, REDEAL, Move
from lafayette._game.position import Position
from lafayette._players.dealer import Playthrough
from lafayette._players.hint import Hint
from lafayette._present.verdicts import note_lines

_MOST_STEPS_AHEAD = 4


def game_text(game: Playthrough) -> str:
    """Say how a game ended, and list its moves in a form that `verify` reads."""
    player = f"by the {game.player} player, who sees only face-up cards"
    lines = [f"{'won' if game.won else 'not won'} under {game.rules}, {player}"]
    if not game.won:
        lines.append(
            f"It stopped with {counted(game.cards_home, 'card')} home and {game.cards_left} left."
        )
    lines += ["Turns of the stock that only looked at cards are not listed.", ""]
    return "\n".join([*lines, *numbered(narrate(game.start, game.moves))]).rstrip()


def hint_text(hint: Hint) -> str:
    """Return all that `hint` prints: the advice, the alternatives, and the next turn to check."""
    parts = (advice_lines(hint), _ranking(hint), _next_turn_check(hint))
    return "\n\n".join(filter(None, map("\n".join, parts)))


def hint_repr(hint: Hint) -> str:
    """Return a hint's status and its advice in move notation, on one line."""
    return f"<Hint: {', '.join(filter(None, [hint.status, ' '.join(hint.line)]))}>"


def advice_lines(hint: Hint) -> Iterator[str]:
    """Yield the lines of the advice alone, or of the reason why there is none."""
    position = hint.position
    if hint.status == "won":
        yield f"won: all 52 cards are home ({position.rules})"
    elif hint.status == "lost":
        yield f"lost under {position.rules}. {hint.reason}"
        yield from note_lines(hint.notes)
    elif not hint.moves:
        yield f"No way on was found under {position.rules}, but that is no proof that none exists."
    else:
        unseen = counted(hint.unseen, "card") if hint.unseen else "no card"
        yield f"Advice under {position.rules}, with {unseen} unseen:"
        if _only_turns(hint.line):
            redeal = "turn the waste over when the stock runs out; " if REDEAL in hint.line else ""
            yield f"1. {_turns(hint.line)} ({redeal}note the cards in order)"
        else:
            yield from numbered(narrate(position, hint.line))
        if rest := hint.moves[0].plan[len(hint.line) :]:
            reached = after(position, hint.line)
            steps = sum(bool(move.target) for move in rest)
            if steps > _MOST_STEPS_AHEAD:
                yield f"A new card turns up {steps} steps later. Ask again for the next one."
            else:
                yield f"To turn up a new card after that: {_in_words(reached, rest)}."


def _ranking(hint: Hint) -> Iterator[str]:
    if not hint.moves:
        return
    yield "winnable  unwinnable  unknown"
    for way in hint.moves:
        counts = f"{way.winnable:>8}  {way.unwinnable:>10}  {way.unknown:>7}"
        more = ", and so on" if way.plan != way.line else ""
        yield f"{counts}  {_in_words(hint.position, way.line)}{more}"
    if hint.unseen:
        yield f"The counts are of {counted(hint.samples, 'order')} that the unseen cards may be in."
        yield "The winnable share is optimistic: each order is solved with every card known."
    else:
        yield "Every card is known, so these are the solver's verdicts."
    if not hint.moves[0].winnable:
        yield "No win was found, but that is no proof that none exists."


def _next_turn_check(hint: Hint) -> Iterator[str]:
    if not hint.next_turn:
        return
    when = "The next turn" if hint.position.stock else "After a redeal, the next turn"
    if set(hint.next_turn) == {UNSEEN}:
        yield f"{when} brings cards that you have not seen."
    else:
        cards = [pretty(card) for card in hint.next_turn]
        yield f"{when} should bring {' '.join(cards)}, with {cards[-1]} on top."
        yield "If it does not, check the order in which you typed the stock and the waste."


def _in_words(position: Position, line: Sequence[Move]) -> str:
    if not _only_turns(line):
        return "; ".join(step.text for step in narrate(position, line))
    return f"{_turns(line)}, and note the new cards"


def _turns(line: Sequence[Move]) -> str:
    """Give turns by their number, since the card that they show may be one not seen yet."""
    draws = line.count(DRAW)
    return f"turn the stock {draws} times" if draws > 1 else "turn the stock"


def _only_turns(line: Sequence[Move]) -> bool:
    return not any(move.target for move in line)
