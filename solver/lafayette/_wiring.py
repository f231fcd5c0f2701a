"""Gives positions and results their text forms, which are written in the layers above them.

The package calls `connect` as it is imported. Each form is loaded when it is first used.
"""

from collections.abc import Mapping
from typing import Any

from lafayette._formats.json_form import position_from_dict, to_dict
from lafayette._game.position import Position
from lafayette._worded import Worded


class _PositionForms:
    to_dict = staticmethod(to_dict)
    from_dict = staticmethod(position_from_dict)

    def to_text(self, position: Position) -> str:
        from lafayette._formats.layout import layout

        return layout(position)

    def from_text(self, text: str, rule_overrides: Mapping[str, Any]) -> Position:
        from lafayette._formats.layout import position_from_text

        return position_from_text(text, rule_overrides)


def _drawn_for_jupyter(position: Position) -> str:
    from lafayette._present.pages.board import standalone_board

    return standalone_board(position)


def _text(result: Worded) -> str:
    from lafayette._present.printing import words_of

    return words_of(result).text(result)


def _summary(result: Worded) -> str:
    from lafayette._present.printing import words_of

    return words_of(result).summary(result)


def connect() -> None:
    """Attach the forms to the classes."""
    Position._forms = _PositionForms()
    Position._repr_html_ = _drawn_for_jupyter  # type: ignore[attr-defined]
    Worded.__str__, Worded.__repr__ = _text, _summary  # type: ignore[assignment,method-assign]
