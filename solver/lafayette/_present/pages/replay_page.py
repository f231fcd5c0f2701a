"""The page of `solve --html`: a win step by step, or a loss with its knot marked."""

from typing import TYPE_CHECKING

from lafayette._engine.flags import WINNABLE
from lafayette._game.position import Position
from lafayette._present.html import render
from lafayette._present.pages.board import drawn
from lafayette._present.verdicts import terms, win_length
from lafayette._text.narration import narrate

if TYPE_CHECKING:
    from lafayette._solve.solve import Result


def replay_page(position: Position, result: "Result", seed: int | None = None) -> str:
    opening = win_length(result) if result.verdict == WINNABLE else result.reason
    steps = narrate(position, result.moves)
    frames = [(opening, drawn(position), result.knot)]
    frames += [(step.text, drawn(step.position), step.cards) for step in steps]
    title = f"{f'Seed {seed}' if seed else 'This position'}: {result.verdict}"
    legend = _legend(result)
    return render(
        "pages/replay.html", title=title, terms=terms(result), frames=frames, legend=legend
    )


def _legend(result: "Result") -> str:
    if result.moves:
        return "The cards just moved are yellow. Keys: ← and → step, Home and End jump."
    return "The cards behind the reason are yellow." if result.knot else ""
