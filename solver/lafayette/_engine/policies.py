"""Asking a user's own policy where each suit should meet."""

from collections.abc import Mapping
from numbers import Integral

from lafayette._engine.flags import OwnPolicy
from lafayette._errors import InputError, quoted
from lafayette._game.cards import SUITS
from lafayette._game.position import Position
from lafayette._kernel.cardsets import LANE_SUITS
from lafayette._plugins import FAILURES, failure


def meeting_heights(policy: OwnPolicy, position: Position, seed: int | None) -> list[int]:
    """The policy's answer, by lane."""

    def error(cause: str) -> InputError:
        place = f"seed {seed}" if seed else f"the position {position.to_dict()}"
        return InputError(f"policy {policy}: {cause}, at {place}")

    function = policy.function
    try:
        answer = function(position)
    except FAILURES as raised:
        raise error(failure(raised)) from raised
    if not isinstance(answer, Mapping) or set(answer) != set(SUITS):
        example = dict.fromkeys(SUITS, 7)
        raise error(f"it must return a count for each suit, as {example}, not {quoted(answer, 60)}")
    for suit, count in answer.items():
        if isinstance(count, bool) or not isinstance(count, Integral) or not 0 <= int(count) <= 13:
            raise error(f"{suit} must be a whole number from 0 to 13, not {quoted(count)}")
    return [answer[suit] for suit in LANE_SUITS]
