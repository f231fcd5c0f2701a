"""The page of `solve --html`: a win step by step, or a loss with its knot marked."""

from collections.abc import Collection
from html import escape
from string import Template
from typing import TYPE_CHECKING

from lafayette._engine.flags import WINNABLE
from lafayette._game.cards import Card
from lafayette._game.position import Position
from lafayette._present.pages.assets import asset
from lafayette._present.pages.board import board
from lafayette._present.verdicts import terms, win_length
from lafayette._text.narration import narrate

if TYPE_CHECKING:
    from lafayette._solve.solve import Result


def replay_page(position: Position, result: "Result", seed: int | None = None) -> str:
    opening = win_length(result) if result.verdict == WINNABLE else result.reason
    steps = narrate(position, result.moves)
    frames = [_frame(escape(opening), position, result.knot)]
    for number, step in enumerate(steps, 1):
        caption = f"<b>Step {number} of {len(steps)}:</b> {escape(step.text)}"
        frames.append(_frame(caption, step.position, step.cards))
    return Template(asset("replay.html")).substitute(
        title=escape(f"{f'Seed {seed}' if seed else 'This position'}: {result.verdict}"),
        summary=escape(f"Under {terms(result)}."),
        first_frame=frames[0],
        frames="\n".join(f"<template>{frame}</template>" for frame in frames),
        footer=_legend(result),
        board_style=asset("board.css"),
        script=asset("replay.js"),
    )


def _frame(caption: str, position: Position, marked: Collection[Card]) -> str:
    return f'<p id="caption" aria-live="polite">{caption}</p>{board(position, marked)}'


def _legend(result: "Result") -> str:
    if result.moves:
        return "The cards just moved are yellow. Keys: ← and → step, Home and End jump."
    return "The cards behind the reason are yellow." if result.knot else ""
