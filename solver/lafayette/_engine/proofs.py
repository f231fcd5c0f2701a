"""Under which rules the merged kernel's arguments hold. docs/proofs.md has the arguments."""

from collections.abc import Callable

from lafayette._game.rules import Rules, differences
from lafayette._kernel.codes import Trust

# What stands when a rule differs from the standard. One that only takes moves away keeps losses.
_TRUST: dict[str, Callable[[Rules], Trust]] = {
    "draw": lambda rules: Trust.ALL,
    "worry_back": lambda rules: Trust.ALL,
    "any_space": lambda rules: Trust.ALL,
    "up_only": lambda rules: Trust.ALL,
    "transfer": lambda rules: Trust.LOSSES if rules.worry_back and not rules.up_only else Trust.ALL,
    "whole_columns": lambda rules: Trust.LOSSES,
}


def merged_trust(rules: Rules) -> Trust:
    """A rule that the table does not know leaves the exact search alone."""
    changed = differences(rules)
    return min(
        (_TRUST[name](rules) if name in _TRUST else Trust.NONE for name in changed),
        default=Trust.ALL,
    )
