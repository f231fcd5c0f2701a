"""What a caller can ask of the search, and the words that it answers in."""

from dataclasses import dataclass, fields
from numbers import Integral
from typing import Any

from lafayette._errors import InputError, quoted
from lafayette._game.meeting import OwnPolicy as OwnPolicy
from lafayette._game.meeting import Policy as Policy
from lafayette._game.meeting import own_policy
from lafayette._kernel.context import LOST as LOST
from lafayette._kernel.context import OPEN as OPEN
from lafayette._kernel.context import POLICIES as POLICIES
from lafayette._kernel.context import WON as WON
from lafayette._kernel.context import Method as Method

WINNABLE, UNWINNABLE, UNKNOWN = VERDICTS = ("winnable", "unwinnable", "unknown")  # WON, LOST, OPEN.

MAX_NODES = 10**15
MAX_MEMORY = 65_536  # Beyond this the table's index would overflow.


METHODS = tuple(method.label for method in Method)
METHOD_MEANINGS = {
    "first-try": "The first short search found a win.",
    "restarts": "A later search, which looks only for wins, found one.",
    "ghost": "Unwinnable even if all but the first cards of the stock are taken out of the game.",
    "ladder": "Unwinnable even if the later cards of the stock can be played at any time.",
    "merged": "A complete search of the real game, which learns from each dead end.",
    "exact": "A complete search of the exact positions.",
    "node-limit": "Undecided when the budget of nodes ran out.",
    "memory-limit": "Undecided when the plain search, or the proof of a loss, ran out of memory.",
}


def named_policy(policy: Policy) -> str:
    """Return the name of a built-in policy, or a user's own as an `OwnPolicy`."""
    if isinstance(policy, str) and policy in POLICIES:
        return policy
    if not callable(policy) and not (isinstance(policy, str) and ":" in policy):
        choices = f"{', '.join(POLICIES)}, or give your own as module:name"
        raise InputError(f"no policy {quoted(policy)}; choose from {choices}")
    return own_policy(policy)


@dataclass(frozen=True, kw_only=True, slots=True)
class SearchFlags:
    """The search's limits and options. Equal flags give equal node counts on any machine."""

    max_nodes: int = 20_000_000
    memory: int = 768
    policy: Policy = "meeting-point"
    plain: bool = False

    def __post_init__(self) -> None:
        for name, most in (("max_nodes", MAX_NODES), ("memory", MAX_MEMORY)):
            value = getattr(self, name)
            if isinstance(value, float) and value.is_integer():  # Such as 1e6.
                value = int(value)
            if not isinstance(value, Integral) or not 1 <= int(value) <= most:
                wanted = f"a whole number from 1 to {most}"
                raise InputError(f"{name} must be {wanted}, not {quoted(value)}")
            object.__setattr__(self, name, int(value))
        object.__setattr__(self, "policy", named_policy(self.policy))
        if not isinstance(self.plain, bool):
            raise InputError(f"plain must be true or false, not {quoted(self.plain)}")

    def to_dict(self) -> dict[str, Any]:
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return values | {"policy": str(self.policy)}

    def loaded(self) -> "SearchFlags":
        """Import a user's policy now, so that a wrong name is refused before any work is done."""
        if isinstance(self.policy, OwnPolicy):
            _ = self.policy.function
        return self


DEFAULT_FLAGS = SearchFlags()
